//! What a member may do to its worktree, with git or without.

use crate::project::Project;
use crate::run::{Run, assert_cause, fields};

#[test]
fn a_members_own_commits_stay_as_a_second_parent() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.complete("t1", "touch one.txt; git add .; git commit -qm Mine; touch two.txt");
    assert_eq!(run.files(), ".gitignore a.txt one.txt src/b.txt two.txt");
    assert_eq!(project.sh("git log --first-parent --format=%s troupe/r0001"), "Do t1\nfirst");
    assert_eq!(project.sh("git log --format=%s troupe/r0001^2"), "Do t1\nMine\nfirst");
}

#[test]
fn a_hand_in_from_a_damaged_worktree_goes_back_with_all_that_was_left() {
    let committed = "touch one.txt; git add .; git commit -qm Mine; touch two.txt";
    for (damage, left) in [
        ("rm -rf ../t1", "one.txt src/b.txt"),
        ("rm .git", "one.txt src/b.txt two.txt"),
        ("rm .git; git init -q; git add .; git commit -qm New", "one.txt src/b.txt two.txt"),
        (r#"rm -r "$(git rev-parse --git-dir)""#, "one.txt src/b.txt two.txt"),
        ("rm ../t1.json", "one.txt src/b.txt two.txt"),
        ("git worktree remove --force .", "src/b.txt"),
        (r#"cd ..; rm -rf t1; ln -s "$ROOT/my répo" t1"#, "one.txt src/b.txt"),
    ] {
        let project = Project::new();
        let mut run = Run::start(&project);
        run.turn("t1", &format!("{committed}; {damage}"));
        assert_cause!(run.commit("t1"), Returned, "It has been made again");
        run.complete("t1", "git status");
        assert_eq!(run.files(), format!(".gitignore a.txt {left}"), "{damage}");
        assert_eq!((run.close().left, project.worktrees()), (vec![], 0), "{damage}");
        assert_eq!(project.sh("git status --short; ls"), "a.txt\nsrc");
    }
}

#[test]
fn a_worktree_that_was_removed_comes_back_with_its_last_hand_in() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.turn("t1", "touch one.txt");
    run.hand_in("t1");
    run.sh("t1", "git worktree remove --force .");
    run.complete("t1", "test -e one.txt");
    assert!(run.files().contains("one.txt"));
}

#[test]
fn a_rewritten_git_file_does_not_lead_troupe_to_the_owners_index() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.complete("t1", r#"echo "gitdir: $ROOT/my répo/.git" > .git; touch new.txt"#);
    assert!(run.files().contains("new.txt"));
    assert_eq!(project.sh("git status --short; git log --format=%s"), "first");
    assert_eq!(run.sh("t1", "git log -1 --format=%s"), "Do t1");
}

#[test]
fn troupe_commits_to_no_branch_that_a_member_has_switched_to() {
    for switch in
        ["git checkout -q other", "git checkout -q --ignore-other-worktrees main", "git checkout -qb mine"]
    {
        let project = Project::new();
        project.sh("git branch other");
        let mut run = Run::start(&project);
        run.complete("t1", &format!("{switch}; touch new.txt"));
        assert_eq!(run.history(), "Do t1");
        assert_eq!(
            project.sh("git branch --format='%(refname:short)' --contains troupe/r0001"),
            "troupe/r0001"
        );
        assert_eq!(project.sh("git log --format=%s --exclude='troupe/*' --branches"), "first");
    }
}

#[test]
fn work_on_an_orphan_branch_lands_and_undoes_no_other() {
    for rest in ["", "git add .; git commit -qm Root"] {
        let project = Project::new();
        let mut run = Run::start(&project);
        run.turn("t2", &format!("git checkout -q --orphan fresh; touch two.txt; {rest}"));
        run.complete("t1", "touch one.txt");
        run.land("t2");
        assert_eq!(
            (&*run.files(), &*run.history()),
            (".gitignore a.txt one.txt src/b.txt two.txt", "Do t1, Do t2")
        );
    }
}

const COMMIT_ON_BRANCH: &str =
    "git checkout -q troupe/r0001; touch raw.txt; git add .; git commit -qm Unchecked";

#[test]
fn a_members_commit_on_the_runs_branch_waits_for_its_check() {
    for damage in ["", "rm .git"] {
        let project = Project::new();
        let mut run = Run::start(&project);
        run.turn("t1", &format!("{COMMIT_ON_BRANCH}; {damage}"));
        run.commit("t1");
        assert_eq!(run.history(), "");
        run.complete("t1", "");
        assert_eq!(run.history(), "Unchecked, Do t1");
    }
}

#[test]
fn a_member_that_has_the_runs_branch_checked_out_holds_nobody_up() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.turn("t1", "touch one.txt");
    run.turn("t2", "touch two.txt");
    run.turn("shared", COMMIT_ON_BRANCH);
    let (onto, commit) = fields!(run.hand_in("t1"), Merged { onto, commit });
    run.sh("t2", "git checkout -q troupe/r0001");
    fields!(run.advance(&onto, &commit), Advanced { diff });
    assert_eq!(run.files(), ".gitignore a.txt one.txt src/b.txt");
    assert_eq!(run.sh("t2", "git status --short"), "?? two.txt");
    assert_eq!(run.sh("shared", "git status --short; git log -1 --format=%s"), "Unchecked");
}

#[test]
fn a_rebase_that_is_half_done_goes_back_and_loses_no_commit_at_the_end() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.turn("t1", "echo mine > a.txt; git commit -qam One; touch last.txt; git add .; git commit -qm Two");
    run.complete("t2", "echo theirs > a.txt");
    run.sh("t1", "git rebase troupe/r0001 || echo both > a.txt");
    assert_cause!(run.commit("t1"), Returned, "A rebase is under way");
    let kept = run.close().kept;
    assert_eq!(Vec::from_iter(kept.iter().map(|it| project.show(&it.branch, "a.txt"))), ["both", "mine"]);
    assert!(project.files_in(&kept[1].branch).contains("last.txt"));
}

#[test]
fn a_repository_inside_the_worktree_goes_back_and_is_never_deleted() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.turn("t1", "git init -q app; cd app; touch main.c; git add .; git commit -qm App");
    assert_cause!(run.commit("t1"), Returned, "app/ is a git repository of its own");
    run.sh("t1", "git add -A");
    assert_cause!(run.commit("t1"), Returned, "app is a git repository of its own");
    assert!(run.close().left[0].contains("nested repository"));
    run.complete("t1", "rm -rf app/.git; git rm -q --cached -f app");
    assert!(run.files().contains("app/main.c"));
}
