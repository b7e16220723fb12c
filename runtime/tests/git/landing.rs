//! Work on its way to the run's branch.

use troupe_core::git::GitOutcome;

use crate::project::Project;
use crate::run::{Run, assert_cause, fields};

#[test]
fn two_tasks_that_began_together_each_add_one_commit() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.turn("t1", "echo four >> a.txt");
    run.turn("t2", "echo c > src/c.txt");
    let diff = run.land("t1");
    assert_eq!((diff.files_changed, diff.added, diff.removed), (1, 1, 0));
    assert!(diff.patch.starts_with("diff --git a/a.txt b/a.txt\n") && diff.patch.ends_with("+four\n"));

    let (onto, commit, diff) = fields!(run.hand_in("t2"), Merged { onto, commit, diff });
    assert_eq!(diff.files[0].path, "src/c.txt");
    fields!(run.stage(&commit), Staged { folder });
    assert_eq!(run.sh("verify", "tail -n 1 a.txt; cat src/c.txt"), "four\nc");
    assert_eq!(run.history(), "Do t1");
    assert_eq!(fields!(run.advance(&onto, &commit), Advanced { diff }).files_changed, 2);
    assert_eq!(run.history(), "Do t1, Do t2");

    run.landed = run.commits.clone();
    let closed = run.close();
    assert_eq!((closed.tip, closed.kept, closed.left), (Some(commit), vec![], vec![]));
    assert_eq!((&*project.branches(), project.worktrees()), ("main troupe/r0001", 0));
    assert!(!run.root().exists());
}

#[test]
fn a_later_task_sees_the_earlier_one_and_its_briefing_gets_the_guide_and_a_listing() {
    let project = Project::with("echo 'Use tabs.' > CLAUDE.md");
    let mut run = Run::start(&project);
    let guide = fields!(run.prepare("t1"), Prepared { guide }).unwrap();
    assert_eq!((&*guide.file, &*guide.text), ("CLAUDE.md", "Use tabs."));
    run.complete("t1", "echo 'Use spaces.' > AGENTS.md");
    let (folder, guide, listing) = fields!(run.prepare("t2"), Prepared { folder, guide, listing });
    assert_eq!(run.folder("t2").to_str(), Some(&*folder));
    assert_eq!(guide.unwrap().text, "Use spaces.");
    assert_eq!(listing, [".gitignore", "AGENTS.md", "CLAUDE.md", "a.txt", "src/b.txt"]);
}

#[test]
fn a_guide_is_read_in_any_usual_encoding_but_never_from_outside() {
    let project = Project::with(r#"echo secret > "$ROOT/key"; ln -s "$ROOT/key" AGENTS.md"#);
    let run = Run::start(&project);
    assert_eq!(fields!(run.prepare("t1"), Prepared { guide }), None);
    for bytes in [r"\357\273\277a\r\nb\r\n", r"\377\376a\0\n\0b\0", r"a\rb\r"] {
        run.sh("t1", &format!("printf '{bytes}' > CLAUDE.md"));
        assert_eq!(fields!(run.prepare("t1"), Prepared { guide }).unwrap().text, "a\nb");
    }
}

#[test]
fn work_that_changes_nothing_adds_no_commit() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.turn("t2", "echo same > new.txt");
    run.complete("t1", "echo same > new.txt");
    assert_eq!(run.land("t2").files_changed, 0);
    assert_eq!(run.complete("t3", "mkdir build; touch build/out a.txt").files_changed, 0);
    assert_eq!(run.history(), "Do t1");
}

#[test]
fn a_revision_goes_on_in_its_worktree_and_only_its_last_version_is_on_the_branch() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.turn("t1", "echo wrong > new.txt; mkdir build; echo cache > build/cache");
    run.hand_in("t1");
    run.complete("t2", "echo c > c.txt");
    run.turn("t1", "test -e c.txt; test -e build/cache; test -z \"$(git status -s)\"; echo right > new.txt");
    run.land("t1");
    assert_eq!((&*run.history(), &*run.show("new.txt")), ("Do t2, Do t1", "right"));
}

#[test]
fn a_task_that_is_taken_up_again_after_it_landed_starts_from_the_branch() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.complete("t1", "echo first > new.txt");
    run.complete("t2", "echo second > new.txt");
    assert!(run.turn("t1", "echo third >> new.txt").is_empty());
    run.land("t1");
    assert_eq!(run.show("new.txt"), "second\nthird");
}

#[test]
fn the_branch_waits_while_the_owner_has_it_checked_out() {
    for (check_out, leave) in [
        ("git checkout -q troupe/r0001", "git checkout -q main"),
        ("git worktree add -q ../look troupe/r0001", "git worktree remove ../look"),
    ] {
        let project = Project::new();
        let mut run = Run::start(&project);
        run.turn("t1", "touch new.txt");
        let (onto, commit) = fields!(run.hand_in("t1"), Merged { onto, commit });
        project.sh(check_out);
        assert_cause!(run.advance(&onto, &commit), Blocked, "troupe/r0001 is checked out in");
        assert_eq!(run.history(), "");
        project.sh(leave);
        run.advance(&onto, &commit);
        assert_eq!(run.history(), "Do t1");
    }
}

#[test]
fn a_commit_that_the_owner_adds_to_the_branch_stays() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.turn("t1", "touch new.txt");
    let (onto, commit) = fields!(run.hand_in("t1"), Merged { onto, commit });
    project.sh(
        "git checkout -q troupe/r0001; touch own.txt; git add .; git commit -qm Own; git checkout -q main",
    );
    assert_eq!(run.advance(&onto, &commit), GitOutcome::Moved);
    run.land("t1");
    assert_eq!(run.history(), "Own, Do t1");
}

#[test]
fn a_branch_that_was_deleted_is_made_again() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.complete("t1", "touch one.txt");
    project.sh("git branch -qD troupe/r0001");
    run.complete("t2", "touch two.txt");
    assert_eq!(run.history(), "Do t1, Do t2");
}

#[test]
fn many_worktrees_can_be_made_while_the_branch_moves() {
    let project = Project::new();
    let mut run = Run::start(&project);
    std::thread::scope(|scope| {
        for task in 2..8 {
            let mut same = Run { head: run.head.clone(), ..Run::unopened(&project, "r0001") };
            scope.spawn(move || {
                same.turn(&format!("t{task}"), "touch other.txt");
                fields!(same.commit(&format!("t{task}")), Committed { commit });
            });
        }
        run.complete("t1", "touch new.txt");
    });
    assert_eq!(run.close().kept.len(), 6);
}

#[test]
fn a_long_diff_is_cut_at_a_line_and_still_counts_every_file() {
    let project = Project::new();
    let script = "mkdir many; seq 100000 > big; for n in $(seq 600); do echo $n > many/$n; done";
    let diff = Run::start(&project).complete("t1", script);
    assert_eq!((diff.files_changed, diff.files.len(), diff.added, diff.is_cut), (601, 500, 100_600, true));
    assert!(diff.patch.len() <= 512 << 10 && diff.patch.ends_with('\n'));
}
