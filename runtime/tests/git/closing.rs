//! A run's worktrees go, and nothing goes with them that is nowhere else.

use std::fs;

use troupe_runtime::maintenance::prune_worktrees;

use crate::engine::in_own_process;
use crate::project::Project;
use crate::run::{Run, assert_cause, fields};

#[test]
fn unmerged_work_is_kept_and_a_resumed_run_goes_on_from_it() {
    let project = Project::new();
    let mut first = Run::start(&project);
    first.turn("shared", "");
    first.turn("t2", "touch handed-in.txt");
    first.hand_in("t2");
    first.turn("t3", "touch committed.txt; git add .; git commit -qm Mine; rm -rf ../t3");
    first.complete("t1", "touch landed.txt");
    first.sh("t2", "touch loose.txt");
    let closed = first.close();
    assert_eq!(project.branches(), "main troupe/r0001 troupe/r0001-t2 troupe/r0001-t3");
    assert_eq!((&closed.left, project.worktrees(), first.root().exists()), (&vec![], 0, false));

    let mut run = first.resumed(&closed);
    run.complete("t2", "ls landed.txt handed-in.txt loose.txt");
    run.complete("t3", "ls loose.txt committed.txt");
    assert_eq!(first.history(), "Do t1");
    assert_eq!(project.sh("git log --first-parent --format=%s troupe/r0002"), "Do t3\nDo t2\nDo t1\nfirst");
}

#[test]
fn a_resumed_task_says_so_if_its_kept_work_has_been_deleted_and_needs_none_that_landed() {
    let project = Project::new();
    let mut first = Run::start(&project);
    first.turn("t1", "touch landed.txt; git add .");
    first.turn("t2", "touch kept.txt");
    first.complete("t3", "touch other.txt");
    first.land("t1");
    let mut run = first.resumed(&first.close());
    project.sh("git branch -qD troupe/r0001-t2; git gc -q --prune=now");
    assert_cause!(run.prepare("t2"), Failed, "is no longer in the repository");
    (run.commits, run.landed) = (first.commits.clone(), first.landed.clone());
    run.turn("t1", "test -e landed.txt");
}

#[test]
fn what_is_written_after_a_task_has_landed_is_kept_too() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.complete("t1", "touch landed.txt");
    run.sh("t1", "touch late.txt");
    assert!(project.files_in(&run.close().kept[0].branch).contains("late.txt"));
}

#[test]
fn a_branch_that_has_the_name_for_kept_work_is_not_replaced() {
    let project = Project::new();
    let run = Run::start(&project);
    run.turn("t1", "touch work.txt");
    project.sh("git commit -q --allow-empty -m Own; git branch troupe/r0001-t1");
    let kept = run.close().kept;
    assert_eq!(project.commit_of("troupe/r0001-t1"), project.commit_of("main"));
    let kept = kept.iter().rfind(|kept| kept.worktree == "t1").unwrap();
    assert!(project.files_in(&kept.branch).contains("work.txt"));
}

#[test]
fn deliverables_that_no_commit_has_are_saved() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.complete(
        "t1",
        r#"mkdir -p build/site docs/build; touch build/app.zip build/other.o build/site/index.html docs/build/a.pdf
        touch docs/guide.md "$ROOT/outside""#,
    );
    let full = run.folder("t1").join("build/site").display().to_string();
    let saved = run
        .close_with(&["build/app.zip", &full, "docs", "a.txt", "../../../../outside", "gone", "."])
        .saved_in;
    assert_eq!(
        project.sh_in(saved.unwrap().as_ref(), r#"find . -type f | sort; test -e "$ROOT/outside""#),
        "./t1/build/app.zip\n./t1/build/site/index.html\n./t1/docs/build/a.pdf"
    );
}

#[test]
fn worktrees_stay_where_they_are_if_the_repository_is_gone() {
    let project = Project::new();
    let run = Run::start(&project);
    run.turn("t1", "touch work.txt");
    fs::rename(&project.path, project.root.join("moved")).unwrap();
    let left = run.close().left;
    assert!(left[0].contains("there is no folder"), "{left:?}");
    assert!(run.folder("t1").join("work.txt").exists());
}

#[test]
fn prune_clears_leftovers_and_keeps_every_commit_that_is_nowhere_else() {
    in_own_process(|project| {
        let run = Run::start(project);
        run.turn("t1", "touch one.txt; git add .; git commit -qm Mine");
        run.turn("t2", "touch two.txt");
        run.turn("t3", "");
        fields!(run.stage(&run.head.tip), Staged { folder });
        project.sh_in(&run.root(), "mkdir ../empty ../unknown; touch ../unknown/notes.txt");

        assert_eq!(prune_worktrees(&project.state, true).unwrap().len(), 3);
        assert_eq!((project.worktrees(), &*project.branches()), (4, "main troupe/r0001"));
        let leftovers = prune_worktrees(&project.state, false).unwrap();
        assert_eq!(leftovers[1].kept, ["troupe/r0001-t1", "troupe/r0001-t2"]);
        assert_eq!(project.sh("git log -1 --format=%s troupe/r0001-t1"), "Mine");
        assert!(leftovers[2].left[0].contains("its repository is not known"));
        assert_eq!(
            project.sh_in(&project.state, "find worktrees -mindepth 2"),
            "worktrees/unknown/notes.txt"
        );
        assert_eq!(project.worktrees(), 0);
    });
}
