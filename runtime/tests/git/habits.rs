//! What tools and members commonly do, which must neither leak nor lose anything.

use crate::project::Project;
use crate::run::{Run, assert_cause, fields};

#[test]
fn a_duplicate_of_a_copied_file_is_not_committed_and_is_named() {
    let project = Project::new();
    project.sh("echo KEY > .env");
    let mut run = Run::start(&project).furnished(&[".env"], "");
    run.turn("t1", "cp .env .env.bak; echo MORE >> .env; cp .env src/sample; echo FOO > same-size");
    assert_eq!(fields!(run.commit("t1"), Committed { left_out }), [".env.bak", "src/sample"]);
    run.complete("t1", "git add -A; git commit -qm Everything");
    assert_eq!(run.files(), ".gitignore a.txt same-size src/b.txt");
    assert_eq!(project.sh("git log --all -m -SKEY --format=%s"), "");
}

#[test]
fn what_setup_made_stays_out_when_the_member_drops_the_rules_that_ignored_it() {
    let project = Project::new();
    let mut run = Run::start(&project).furnished(&[], "mkdir -p build; echo KEY > build/secret; touch lock");
    run.turn("t1", "echo '*.log' > .gitignore; touch -d tomorrow build/own lock");
    assert_eq!(fields!(run.commit("t1"), Committed { left_out }), ["lock"]);
    run.land("t1");
    assert_eq!(run.files(), ".gitignore a.txt build/own src/b.txt");
}

#[test]
fn a_members_own_commit_does_not_bring_in_what_setup_changed() {
    let project = Project::new();
    let mut run = Run::start(&project).furnished(&[], "echo set >> a.txt");
    run.complete("t1", "echo mine > src/b.txt; git commit -qam Everything");
    assert_eq!((&*run.show("a.txt"), &*run.show("src/b.txt")), ("one\ntwo\nthree", "mine"));
}

#[test]
fn setup_leaves_the_owners_hooks_as_they_are() {
    let project = Project::new();
    let run = Run::start(&project).furnished(&[], r#"test "$HUSKY" = 0; git config core.hooksPath .other"#);
    let hooks = || project.sh("git config --get core.hooksPath || echo none");
    run.turn("t1", "");
    assert_eq!(hooks(), "none");
    project.sh("git config core.hooksPath mine");
    run.turn("t2", "");
    assert_eq!(hooks(), "mine");
}

#[test]
fn a_file_that_looks_changed_once_it_is_checked_out_is_neither_committed_nor_in_the_way() {
    let project = Project::with(r"printf 'one\r\n' > run.bat");
    project.sh("echo '*.bat text eol=crlf' > .gitattributes; git add .gitattributes; git commit -qm Endings");
    let mut run = Run::start(&project);
    run.turn("t2", r"printf 'two\r\n' >> run.bat");
    run.turn("t3", "touch three.txt");
    assert_eq!(run.complete("t1", "touch one.txt").files_changed, 1);
    // Git sees the difference only in a file whose time it cannot trust.
    run.sh("verify", "touch -d tomorrow run.bat");
    assert_eq!(run.land("t2").files_changed, 1);
    assert_eq!(run.complete("t3", "grep two run.bat").files_changed, 1);
}

#[test]
fn the_shared_worktree_shows_only_merged_work_and_keeps_what_was_written_there() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.turn("shared", "echo lead > a.txt");
    run.complete("t1", "echo task > a.txt");
    run.turn("shared", r#"test "$(cat a.txt)" = task"#);
    assert_eq!(project.show(&run.close().kept[0].branch, "a.txt"), "lead");
}

#[test]
fn work_that_is_left_in_the_stash_goes_back_once_and_only_to_its_author() {
    let project = Project::new();
    project.sh("echo owner >> a.txt; git stash -q");
    let mut run = Run::start(&project);
    run.turn("t2", "touch two.txt");
    run.turn("t1", "echo mine >> a.txt; touch new.txt; git stash -q");
    assert_cause!(run.commit("t1"), Returned, &format!("git stash apply {}", project.commit_of("stash")));
    run.land("t2");
    run.complete("t1", "git stash apply -q");
    assert_eq!(run.show("a.txt"), "one\ntwo\nthree\nmine");
}

#[test]
fn markers_from_a_members_own_git_command_are_found_though_it_staged_them() {
    let project = Project::new();
    let mut run = Run::start(&project);
    let conflict =
        "echo x > a.txt; git stash -q; echo y > a.txt; git commit -qam Y; git stash pop || git stash drop";
    run.turn("t1", &format!("{conflict}; git add -A"));
    assert_cause!(run.commit("t1"), Returned, "conflict markers: a.txt");
    run.turn("t2", &format!("{conflict}; git commit -qam Resolved"));
    assert_cause!(run.commit("t2"), Returned, "conflict markers: a.txt");
}

#[test]
fn a_hidden_file_beside_the_worktrees_is_taken_for_none_of_them() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.complete("t1", "touch new.txt ../.DS_Store");
    let closed = run.close();
    assert_eq!((closed.kept.len(), closed.left.len(), run.root().exists()), (0, 0, false));
}

#[test]
fn a_worktree_that_is_made_afresh_has_the_branch_and_nothing_of_an_earlier_try() {
    let project = Project::new();
    let mut run = Run::start(&project);
    for (earlier, other) in
        [("echo half > a.txt; touch stray", ""), ("echo half > a.txt", "echo new > a.txt")]
    {
        run.turn("t1", earlier);
        if !other.is_empty() {
            run.complete("t2", other);
        }
        let mut step = run.preparing("t1");
        if let troupe_core::git::GitStep::Prepare { afresh, .. } = &mut step {
            *afresh = true;
        }
        assert!(fields!(run.step(step), Prepared { conflicts }).is_empty());
        assert_eq!(run.sh("t1", "git status --porcelain; test ! -e stray; cat a.txt"), run.show("a.txt"));
    }
    run.complete("t1", "touch made");
    assert_eq!((&*run.files(), &*run.show("a.txt")), (".gitignore a.txt made src/b.txt", "new"));
}
