//! A job that is cut off anywhere, and then run again, ends as if nothing had happened.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use troupe_core::git::{GitJob, GitOutcome, GitReport};
use troupe_runtime::exec::Cancel;

use crate::project::{Project, contents};
use crate::run::{Run, assert_cause, fields};

/// Copies the repository and the state folder to `images/$1`, as a crash would leave them.
const TAKE_IMAGE: &str =
    r#"take() { mkdir -p "$ROOT/images/$1"; cp -Rp "$ROOT/my répo" "$ROOT/the état" "$ROOT/images/$1"; }"#;
/// Sets `$n` to this call's number, and `$name` to git's command.
const COUNT: &str = r#"read n < "$ROOT/calls"; n=$((n + 1)); echo $n > "$ROOT/calls"
    for name; do case $name in -c | *=*) ;; *) break ;; esac; done"#;
/// A crash after one of these leaves what a crash before it does.
const ONLY_READ: &str =
    "config | rev-parse | for-each-ref | merge-base | log | var | version | symbolic-ref | diff* | ls-*";

/// With fixed dates, equal work gives equal commits.
fn project() -> Project {
    let mut project = Project::new();
    project.sh("echo KEY > .env");
    for name in ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"] {
        project.env.insert(name, "2026-01-01T00:00:00Z".to_owned());
    }
    project
}

/// All that a member or the owner could see.
fn visible(project: &Project) -> (String, BTreeMap<PathBuf, (u32, Vec<u8>)>) {
    let mut files = contents(&project.state);
    files.retain(|path, _| path.extension().is_none_or(|ending| ending != "json"));
    (project.sh("git for-each-ref; git worktree list --porcelain | sort"), files)
}

fn restore(project: &Project, image: &str) {
    let script = format!("rm -rf 'my répo' 'the état'; cp -Rp images/{image}/* .; echo 0 > calls");
    project.sh_in(&project.root, &script);
}

/// Runs a job whole, then again after its end, then after each crash, and then after each death of git.
fn under_every_cut(project: &Project, job: &GitJob) -> GitReport {
    let carry_out = || project.git().carry_out(job, &Cancel::default());
    project.sh(&format!("rm -rf ../images; echo 0 > ../calls; {TAKE_IMAGE}; take start"));
    let record = format!(
        r#"case $name in {ONLY_READ}) exec "$GIT" "$@" ;; esac
        take $n-before; "$GIT" "$@"; code=$?; take $n-after; exit $code"#
    );
    project.install("git", &format!("{TAKE_IMAGE}\n{COUNT}\n{record}"));
    let (report, seen) = (carry_out(), visible(project));
    let assert_repeats = |cut: &str| {
        assert_eq!(carry_out(), report, "{cut} of {:?}", job.step);
        assert_eq!(visible(project), seen, "{cut} of {:?}", job.step);
    };
    let die = r#"read last < "$ROOT/last"; [ $n = "$last" ] || exec "$GIT" "$@"; "$GIT" "$@"; kill -9 $$"#;
    project.install("git", &format!("{COUNT}\n{die}"));
    fs::write(project.root.join("last"), "0\n").unwrap();
    assert_repeats("the end");
    for image in project.sh("ls ../images").lines() {
        restore(project, image);
        assert_repeats(image);
        let Some(call) = image.strip_suffix("-after") else { continue };
        restore(project, "start");
        fs::write(project.root.join("last"), format!("{call}\n")).unwrap();
        let outcome = carry_out().outcome;
        fs::write(project.root.join("last"), "0\n").unwrap();
        assert!(matches!(outcome, GitOutcome::Blocked { .. }) || outcome == report.outcome, "{outcome:?}");
        assert_repeats(&format!("the death of call {call}"));
    }
    project.uninstall("git");
    report
}

fn cut_from_now_on(run: &mut Run<'_>) {
    let project = run.project;
    run.carry_out = Box::new(move |job| under_every_cut(project, job));
}

#[test]
fn opening_and_a_plain_task() {
    let project = project();
    let mut run = Run::unopened(&project, "r0001").furnished(&[".env"], "echo once >> made-by-setup");
    cut_from_now_on(&mut run);
    let mut run = run.opened();
    run.complete("t1", "rm src/b.txt; touch new.txt");
    assert_eq!((&*run.history(), &*run.files()), ("Do t1", ".gitignore a.txt new.txt"));
}

#[test]
fn merging_and_catching_up_with_a_conflict() {
    let project = project();
    let mut run = Run::start(&project);
    run.turn("t1", "echo mine > a.txt");
    run.commit("t1");
    run.complete("t2", "echo theirs > a.txt; touch two.txt");
    cut_from_now_on(&mut run);
    fields!(run.hand_in("t1"), Conflicted { files });
    assert_eq!(run.turn("t1", "echo both > a.txt"), ["a.txt"]);
    assert_eq!(fields!(run.hand_in("t1"), Merged { diff }).files_changed, 1);
}

#[test]
fn mending_what_a_member_did() {
    let project = project();
    let mut run = Run::start(&project).furnished(&[".env"], "");
    run.turn("t1", "touch one.txt; git add .; git commit -qm Mine; touch two.txt; rm .git");
    run.turn("t2", "git checkout -q troupe/r0001; touch two.txt; git add -f .; git commit -qm Leak");
    cut_from_now_on(&mut run);
    assert_cause!(run.commit("t1"), Returned, "made again");
    assert_eq!(
        project.files_in(&fields!(run.commit("t2"), Committed { commit })),
        ".gitignore a.txt src/b.txt two.txt"
    );
    assert_eq!(run.history(), "");
}

#[test]
fn closing_and_going_on_from_kept_work() {
    let project = project();
    let mut first = Run::start(&project);
    first.turn("t1", "echo mine > a.txt; mkdir build; touch build/app");
    first.complete("t2", "echo theirs > a.txt");
    first.turn("t1", "");
    cut_from_now_on(&mut first);
    let closed = first.close_with(&["build/app"]);
    assert_eq!((closed.kept.len(), closed.saved_in.is_some()), (1, true));
    let mut run = first.resumed(&closed);
    cut_from_now_on(&mut run);
    assert_eq!(run.turn("t1", ""), ["a.txt"]);
}

#[test]
fn a_full_disk_holds_each_job_up_and_loses_nothing() {
    let project = Project::new();
    // As git 2.47 has it on a full disk.
    let fail = format!(
        r#"case $name in {ONLY_READ} | status | worktree) exec "$GIT" "$@" ;; esac
        case $name in
        update-ref | branch) echo "fatal: cannot update ref 'refs/heads/b': couldn't write 'b.lock'" ;;
        read-tree | checkout) echo "error: unable to write file a.txt" ;;
        *) echo "fatal: sha1 file 'tmp_$$' write error: No space left on device" ;;
        esac >&2; exit 128"#
    );
    let mut run = Run::unopened(&project, "r0001");
    project.sh("echo 0 > ../calls");
    run.carry_out = Box::new(|job| {
        project.install("git", &format!("{COUNT}\n{fail}"));
        let outcome = project.git().carry_out(job, &Cancel::default()).outcome;
        assert_cause!(outcome, Blocked, "the disk is full. Make room on it");
        project.uninstall("git");
        project.git().carry_out(job, &Cancel::default())
    });
    let mut run = run.opened();
    run.turn("t2", "touch two.txt");
    run.complete("t1", "touch one.txt");
    run.turn("t2", "test -e one.txt; touch more.txt");
    assert_eq!(
        project.files_in(&run.close().kept[0].branch),
        ".gitignore a.txt more.txt one.txt src/b.txt two.txt"
    );
}
