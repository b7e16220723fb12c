//! Repositories that a run cannot start in, and faults that pass.

use troupe_core::git::{EarlierBranch, GitStep};

use crate::project::{Project, contents};
use crate::run::{Run, assert_cause, fields};

#[track_caller]
fn assert_refused(project: &Project, base: Option<&str>, words: &str) {
    let (run, before) = (Run::unopened(project, "r0001"), contents(&project.root));
    assert_cause!(run.open(base), Failed, words);
    run.step(GitStep::Close { tip: None, worktrees: vec![] });
    assert!(contents(&project.root) == before);
}

#[test]
fn the_path_must_be_the_top_of_a_repository_with_a_commit() {
    let mut project = Project::empty();
    assert_refused(&project, None, "is not a git repository");
    project.sh("git init -q; mkdir src");
    assert_refused(&project, None, "has no commit yet");
    project.path.push("src");
    assert_refused(&project, None, "is inside the repository");
    project.path.push("nowhere");
    assert_refused(&project, None, "there is no folder");
}

#[test]
fn the_base_must_be_a_local_branch() {
    let project = Project::with("git branch dev/next; git tag v1");
    for base in ["master", "v1", "main~1", "dev", "m*", "--all"] {
        assert_refused(&project, Some(base), "Set the project's base to one of: dev/next, main");
    }
    project.sh("git checkout -q --detach");
    assert_refused(&project, None, "has no branch checked out");
    let head = fields!(Run::unopened(&project, "r0001").open(Some("dev/next")), Opened { head });
    assert_eq!((&*head.base, head.tip), ("dev/next", project.commit_of("main~1")));
}

#[test]
fn a_branch_whose_name_is_in_the_way_is_left_alone() {
    let project = Project::new();
    for name in ["troupe/r0001", "troupe/r0001-t0002", "troupe/r0001/old", "troupe"] {
        project.sh(&format!("git branch {name}"));
        assert_refused(&project, None, &format!(" {name},"));
        project.sh(&format!("git branch -qD {name}"));
    }
    project.sh("git branch troupe/r00012; git tag troupe/r0001");
    Run::start(&project).complete("t1", "touch new.txt");
    assert!(project.files_in("refs/heads/troupe/r0001").contains("new.txt"));
}

#[test]
fn commits_need_the_owners_identity() {
    let project = Project::new();
    project.sh("git config --global --unset user.email");
    assert_refused(&project, None, "git has no identity");
    project.sh("git config user.email here@example.com");
    Run::start(&project).complete("t1", "touch new.txt");
    assert_eq!(project.sh("git log -1 '--format=%an %ce' troupe/r0001"), "Olive Owner here@example.com");
}

#[test]
fn git_must_be_there_and_recent() {
    let mut project = Project::new();
    project.install("git", r#"case "$*" in *version) echo git version 2.9.5 ;; *) exec "$GIT" "$@" ;; esac"#);
    assert_refused(&project, None, "has git version 2.9.5, and Troupe needs 2.29 or later");
    project.uninstall("git");
    project.hide_other_programs();
    assert_refused(&project, None, "git is not on the gateway's PATH");
}

#[test]
fn the_path_may_itself_be_a_worktree() {
    let mut project = Project::new();
    project.sh("git worktree add -q -b side ../side");
    project.path = project.root.join("side");
    let mut run = Run::start(&project);
    run.complete("t1", "touch new.txt");
    run.close();
    assert_eq!((&*run.head.base, &*run.history(), project.worktrees()), ("side", "Do t1", 1));
}

#[test]
fn a_stale_lock_on_the_branch_is_waited_for_and_one_in_a_worktree_is_removed() {
    let project = Project::new();
    let lock = ".git/refs/heads/troupe/r0001.lock";
    project.sh(&format!("mkdir .git/refs/heads/troupe; touch {lock} .git/index.lock .git/config.lock"));
    assert_cause!(Run::unopened(&project, "r0001").open(None), Blocked, lock);
    project.sh(&format!("rm {lock}"));

    let mut run = Run::start(&project);
    run.turn("t1", r#"touch new.txt; cd "$(git rev-parse --git-dir)"; touch index.lock HEAD.lock"#);
    let (onto, commit) = fields!(run.hand_in("t1"), Merged { onto, commit });
    project.sh(&format!("touch {lock}"));
    assert_cause!(run.advance(&onto, &commit), Blocked, "delete that file");
    project.sh(&format!("rm {lock} .git/index.lock .git/config.lock"));
    run.advance(&onto, &commit);
    assert_eq!(run.history(), "Do t1");
}

#[test]
fn a_resumed_run_takes_the_base_as_it_is_now_only_if_nothing_had_landed() {
    let project = Project::new();
    let first = Run::start(&project);
    project.sh("git commit -q --allow-empty -m Mend; git checkout -qb other");
    let mut second = first.resumed(&first.close());
    assert_eq!((&*second.head.base, &second.head.tip), ("main", &project.commit_of("main")));

    second.complete("t1", "touch new.txt");
    second.close();
    project.sh("git branch -qD troupe/r0002");
    let resume = |id| {
        let resumes = Some(EarlierBranch { branch: second.branch(), head: second.head.clone() });
        Run::unopened(&project, id).step(GitStep::Open { base: None, resumes })
    };
    let (head, diff) = fields!(resume("r0003"), Opened { head, diff });
    assert_eq!((&head, diff.files_changed), (&second.head, 1));
    project.sh("git branch -qD troupe/r0003; git gc -q --prune=now");
    assert_cause!(resume("r0004"), Failed, "is gone, and so is its last commit");
}
