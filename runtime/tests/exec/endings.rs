//! What ends with a program, and what stays.

use std::time::Duration;

use troupe_runtime::exec::{Cancel, Outcome};

use crate::witness::{Folder, soon};

const FOR_EVER: Duration = Duration::from_secs(3600);

#[test]
fn a_timeout_is_no_success_whatever_the_exit_code() {
    let folder = Folder::new(&[]);
    let script = folder.sh("trap 'exit 0' TERM; sleep 600 & wait").timeout(Duration::from_millis(200));
    assert_eq!(soon(|| script.run()).outcome, Outcome::TimedOut);
}

#[test]
fn a_cancel_lets_the_whole_group_clean_up_and_then_waits_no_longer() {
    let folder = Folder::new(&["child", "grandchild"]);
    let script = "trap 'echo tidied; exit 0' TERM; sh linger child & (sh linger grandchild &); wait";
    let process = folder.sh(script).grace(FOR_EVER).start().unwrap();
    let family = [folder.born("child"), folder.born("grandchild")];
    process.cancel();
    let finished = soon(|| process.wait());
    assert_eq!((finished.outcome, &*finished.stdout.text()), (Outcome::Canceled, "tidied\n"));
    assert!(!family.iter().any(|member| member.is_alive()));
}

#[test]
fn what_outlasts_one_sigterm_is_killed() {
    let folder = Folder::new(&["program", "child"]);
    let process = folder.sh("sh stubborn child & exec sh stubborn program").start().unwrap();
    let family = [folder.born("program"), folder.born("child")];
    process.cancel();
    assert_eq!(soon(|| process.wait()).outcome, Outcome::Canceled);
    for member in family {
        assert!(!member.is_alive());
        assert_eq!(member.last_words(), ["TERM"]);
    }
}

#[test]
fn one_cancel_stops_all_that_share_it_and_no_other() {
    let (folder, cancel) = (Folder::new(&["a", "b", "other"]), Cancel::default());
    let start = |name, cancel| folder.sh(&format!("sh linger {name}")).canceled_by(cancel).start().unwrap();
    let own = Cancel::default();
    let (shared, other) = ([start("a", &cancel), start("b", &cancel)], start("other", &own));
    let [_a, _b, bystander] = ["a", "b", "other"].map(|name| folder.born(name));
    cancel.cancel();
    assert_eq!(soon(|| shared.map(|process| process.wait().outcome)), [Outcome::Canceled, Outcome::Canceled]);
    assert!(bystander.is_alive());
    drop(other);
    bystander.last_words();
}

#[test]
fn an_exit_ends_the_children_that_hold_its_output() {
    let folder = Folder::new(&["a", "b"]);
    let script = "sh linger a & sh stubborn b & sh await a; sh await b; echo done; exit 3";
    let process = folder.sh(script).start().unwrap();
    let family = [folder.born("a"), folder.born("b")];
    let finished = soon(|| process.wait());
    assert_eq!((finished.outcome, &*finished.stdout.text()), (Outcome::Exited(3), "done\n"));
    assert!(!family.iter().any(|member| member.is_alive()));
}

#[cfg(target_os = "linux")]
mod outside_the_group {
    use super::*;

    #[test]
    fn a_stop_ends_a_daemon_that_has_left_its_parent_and_its_variables() {
        let folder = Folder::new(&["daemon"]);
        let script = "setsid --fork env -i sh stubborn daemon > /dev/null 2>&1; sleep 600";
        let process = folder.sh(script).start().unwrap();
        let daemon = folder.born("daemon");
        process.cancel();
        soon(|| process.wait());
        assert!(!daemon.is_alive());
        assert_eq!(daemon.last_words(), ["TERM"]);
    }

    #[test]
    fn an_exit_leaves_a_daemon_alone_unless_it_holds_the_output() {
        for (redirection, stays) in [("> /dev/null 2>&1", true), ("> /dev/null", false)] {
            let folder = Folder::new(&["daemon"]);
            let script = format!("setsid --fork sh linger daemon {redirection}; sh await daemon");
            let process = folder.sh(&script).start().unwrap();
            let daemon = folder.born("daemon");
            assert_eq!(soon(|| process.wait()).outcome, Outcome::Exited(0));
            assert_eq!(daemon.is_alive(), stays);
            if stays {
                daemon.kill();
            }
        }
    }

    #[test]
    fn one_that_cannot_be_found_does_not_keep_the_result_back() {
        let folder = Folder::new(&["hidden"]);
        let script = "setsid --fork prlimit --locks=unlimited sh linger hidden; sh await hidden; echo done";
        let process = folder.sh(script).start().unwrap();
        let hidden = folder.born("hidden");
        assert_eq!(soon(|| process.wait()).stdout.text(), "done\n");
        assert!(hidden.is_alive());
        hidden.kill();
    }

    #[test]
    fn the_id_of_the_group_stays_taken_until_the_last_signal() {
        let folder = Folder::new(&["child"]);
        let process = folder.sh("sh stubborn child & sh await child").grace(FOR_EVER).start().unwrap();
        let child = folder.born("child");
        let stat = std::path::PathBuf::from(format!("/proc/{}/stat", process.id()));
        // Its SIGTERM shows that the supervisor has seen the program's exit.
        let child = child.after_a_line();
        assert!(std::fs::read_to_string(&stat).unwrap().contains(") Z "));
        child.kill();
        soon(|| process.wait());
        assert!(!stat.exists());
    }
}
