//! `copy`, `setup`, what tools leave behind, and the clean checkout for `verify`.

use crate::project::Project;
use crate::run::{Run, assert_cause, fields};

#[test]
fn copies_reach_every_worktree_and_no_commit() {
    let project = Project::new();
    project.sh("echo KEY > .env; mkdir -p conf/local; echo KEY > conf/local/unignored");
    let mut run = Run::start(&project).furnished(&[".env", "conf/local", "missing", "a.txt"], "");
    run.complete("t1", "grep KEY .env conf/local/unignored; echo KEY > missing; echo four >> a.txt");
    run.sh("verify", "grep KEY .env conf/local/unignored; grep four a.txt");
    run.complete("t2", "touch two.txt; git add -f .env conf");
    let leak = "git add -f .env conf; git commit -qm Leak";
    run.complete("t3", &format!("touch three.txt; {leak}; git rm -q --cached .env; git commit -qm Undo"));
    run.turn("t4", &format!("touch four.txt; {leak}"));
    assert_eq!(run.close().kept.len(), 1);
    assert_eq!(run.files(), ".gitignore a.txt src/b.txt three.txt two.txt");
    assert_eq!(project.sh("git log --all -m -SKEY --format=%s"), "");
}

#[test]
fn setup_runs_once_in_each_worktree_after_the_copies_and_before_each_check() {
    let project = Project::new();
    project.sh("touch .env");
    let mut run =
        Run::start(&project).furnished(&[".env"], r#"test -e .env; basename "$PWD" >> "$ROOT/ran""#);
    run.turn("t1", "touch one.txt");
    run.turn("t1", "");
    run.complete("t2", "touch two.txt");
    run.complete("t1", "test -e two.txt");
    run.close();
    assert_eq!(project.log("ran"), ["t1", "t2", "verify", "verify"]);
}

#[test]
fn what_setup_leaves_is_not_committed_unless_the_member_changes_a_tracked_file() {
    let project = Project::new();
    let setup =
        r#"mkdir -p deps; touch deps/lib.js; ln -sf "$ROOT" store; echo set >> a.txt; echo set >> src/b.txt"#;
    let mut run = Run::start(&project).furnished(&[], setup);
    run.turn("t2", "touch two.txt; git add -A");
    run.complete("t1", "echo mine > src/b.txt");
    assert_eq!((&*run.files(), &*run.show("src/b.txt")), (".gitignore a.txt src/b.txt", "mine"));
    // The branch has now changed a file that setup changed there too.
    run.complete("t2", "grep mine src/b.txt; test -e deps/lib.js");
    assert_eq!(run.files(), ".gitignore a.txt src/b.txt two.txt");
    assert_eq!((&*run.show("a.txt"), &*run.show("src/b.txt")), ("one\ntwo\nthree", "mine"));
}

#[test]
fn what_tools_leave_is_not_committed_and_is_named() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.turn(
        "t1",
        r#"ln -s "$ROOT" node_modules; ln -s ../../up src/out; mkdir src/__pycache__ target env
        touch src/__pycache__/b.pyc target/CACHEDIR.TAG target/app env/pyvenv.cfg .DS_Store new.txt"#,
    );
    let left_out = fields!(run.commit("t1"), Committed { left_out });
    assert_eq!(left_out, [".DS_Store", "env", "node_modules", "src/__pycache__", "src/out", "target"]);
    run.complete("t1", "git add -A; git commit -qm Everything");
    assert_eq!((&*run.files(), &*run.history()), (".gitignore a.txt new.txt src/b.txt", "Do t1"));
}

#[test]
fn a_setup_that_fails_is_the_owners_to_mend_in_a_new_worktree_and_is_judged_in_a_check() {
    let project = Project::new();
    let mut run = Run::start(&project).furnished(&[], "echo no network; exit 3");
    assert_cause!(run.prepare("t1"), Failed, "no network\n(exit code 3)");
    assert_eq!((run.folder("t1").exists(), project.worktrees()), (false, 0));
    assert_eq!(fields!(run.stage(&run.head.tip), SetupFailed { output }), "no network\n(exit code 3)");
    run.furnishing.setup = vec!["troupe-no-such-program".into()];
    assert_cause!(run.stage(&run.head.tip), Failed, "setup command could not start");
    (run.furnishing.setup, run.furnishing.timeout_ms) = (vec!["sleep".into(), "600".into()], 1);
    assert_cause!(run.prepare("t1"), Failed, "timed out");
}

#[test]
fn a_check_sees_no_ignored_file_and_nothing_of_an_earlier_check() {
    let project = Project::new();
    project.sh("echo KEY > .env");
    let mut run = Run::start(&project).furnished(&[".env"], "");
    run.complete("t1", "mkdir build; touch build/generated new.txt; echo mine > .env");
    let look = "find . -name .git -prune -o -type f -print | sort | xargs tail; git status --short";
    let clean = run.sh("verify", look);
    assert!(clean.contains("KEY") && clean.contains("new.txt") && !clean.contains("generated"), "{clean}");
    for leavings in [
        "mkdir build; touch build/passed report.xml; echo x | tee a.txt .env; rm new.txt; git init -q inner",
        "mkdir -p build/cache; touch build/cache/x; chmod -R a-w build",
        "git checkout -qb left; touch x; git add x; git commit -qm Left",
        "touch x; rm .git",
    ] {
        run.sh("verify", leavings);
        fields!(run.stage(&run.head.tip), Staged { folder });
        assert_eq!(run.sh("verify", look), clean, "{leavings}");
    }
}
