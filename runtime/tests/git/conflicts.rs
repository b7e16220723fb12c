//! Conflicts go back to the author, and their markers never reach the branch.

use crate::project::Project;
use crate::run::{Run, assert_cause, fields};

const MARKERS: &str = "still have conflict markers: a.txt.";

/// `t1` has been sent back, and told of its conflict.
fn in_conflict(project: &Project) -> Run<'_> {
    let mut run = Run::start(project);
    run.turn("t1", "echo mine > a.txt");
    run.complete("t2", "echo theirs > a.txt; touch c.txt");
    assert_eq!(fields!(run.hand_in("t1"), Conflicted { files }), ["a.txt"]);
    assert_eq!(run.turn("t1", "grep -q mine a.txt; grep -q theirs a.txt; test -e c.txt"), ["a.txt"]);
    run
}

#[test]
fn markers_go_back_whether_they_are_staged_or_committed_or_neither() {
    let project = Project::new();
    let mut run = in_conflict(&project);
    for script in ["", "git add -A", "git commit -qm Resolved"] {
        run.turn("t1", script);
        assert_cause!(run.commit("t1"), Returned, MARKERS);
    }
    run.complete("t3", "touch d.txt");
    run.complete("t1", "echo both > a.txt");
    assert_eq!((&*run.show("a.txt"), &*run.files()), ("both", ".gitignore a.txt c.txt d.txt src/b.txt"));
}

#[test]
fn a_member_without_git_resolves_a_conflict_by_editing_the_file() {
    let project = Project::new();
    let mut run = in_conflict(&project);
    run.sh("t1", "echo both > a.txt");
    assert_eq!(run.land("t1").files_changed, 1);
    assert_eq!((&*run.show("a.txt"), &*run.history()), ("both", "Do t2, Do t1"));
}

#[test]
fn markers_in_kept_work_still_go_back_after_a_resume() {
    let project = Project::new();
    let first = in_conflict(&project);
    let mut run = first.resumed(&first.close());
    assert_eq!(run.turn("t1", ""), ["a.txt"]);
    assert_cause!(run.commit("t1"), Returned, MARKERS);
    run.complete("t1", "echo both > a.txt");
    assert_eq!(run.history(), "Do t2, Do t1");
}

#[test]
fn markers_from_a_members_own_merge_are_remembered_once_they_are_staged() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.turn("t1", "echo mine > a.txt; git commit -qam Mine");
    run.complete("t2", "echo theirs > a.txt");
    run.sh("t1", "git merge troupe/r0001 || true");
    assert_cause!(run.commit("t1"), Returned, MARKERS);
    run.turn("t1", "git add -A");
    assert_cause!(run.commit("t1"), Returned, MARKERS);
}

#[test]
fn a_file_that_only_shows_what_markers_look_like_lands() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.complete("t1", r"printf '<<<<<<< ours\n=======\n>>>>>>> theirs\n' > guide.md");
    assert!(run.files().contains("guide.md"));
}

#[test]
fn a_conflict_that_has_no_markers_is_named_and_the_authors_choice_counts() {
    let project = Project::with(r"printf '\0base' > logo.png");
    let mut run = Run::start(&project);
    run.turn("t1", r"echo mine > a.txt; printf '\0mine' > logo.png");
    run.complete("t2", r"rm a.txt; printf '\0theirs' > logo.png");
    assert_eq!(fields!(run.hand_in("t1"), Conflicted { files }), ["a.txt", "logo.png"]);
    assert_eq!(run.turn("t1", "rm a.txt"), ["a.txt", "logo.png"]);
    run.land("t1");
    assert_eq!((&*run.files(), &*run.show("logo.png")), (".gitignore logo.png src/b.txt", "\0mine"));
}
