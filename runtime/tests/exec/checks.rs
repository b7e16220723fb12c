//! A service that is given its checks to carry out.

use std::sync::mpsc::Receiver;
use std::time::Duration;

use serde_json::json;
use troupe_core::view::TaskStatus;
use troupe_core::{CheckOutcome, Config, Effect, Origin, TurnOutcome, calls};
use troupe_runtime::exec::{Cancel, Check, inherited_environment};
use troupe_runtime::{FilesIn, Service};

use crate::witness::{Folder, PATIENCE, soon};

struct Host {
    troupe: Service,
    effects: Receiver<Effect>,
}

impl Host {
    fn open(folder: &Folder, script: &str) -> Self {
        let gate = json!({ "verify": ["sh", "-c", script], "verify_cwd": "." });
        let team = json!({
            "description": "d", "coordination": "peer", "members": { "a": { "role": "r" } },
            "workflow": { "gates": { "COMPLETED": gate } },
        });
        let config = Config::load(&json!({ "teams": { "t": team } }), &FilesIn(".".into()));
        let (troupe, effects) = Service::open(&folder.join("state"), config).unwrap();
        Self { troupe, effects }
    }

    /// Starts a run, and gives the check of its first hand-in.
    fn first_check(&self) -> Effect {
        self.troupe.call(calls::start_run(&Origin::agent("app"), "t", "g")).unwrap();
        self.hand_in();
        self.next(|effect| matches!(effect, Effect::Check { .. }))
    }

    /// Gives the member's briefing.
    fn hand_in(&self) -> String {
        let wake = self.next(|effect| matches!(effect, Effect::Wake { .. }));
        assert!(!self.troupe.carry_out_check(&wake, "/".as_ref()));
        let Effect::Wake { id, agent, session, message, .. } = wake else { unreachable!() };
        let member = Origin::agent(agent).in_session(session);
        self.troupe.call(calls::complete_task(&member, "t0001", "Done.")).unwrap();
        self.troupe.call(calls::turn_ended(&id, TurnOutcome::Ok, "", 0)).unwrap();
        message
    }

    fn next(&self, is_wanted: impl Fn(&Effect) -> bool) -> Effect {
        loop {
            let effect = self.effects.recv_timeout(PATIENCE).unwrap();
            if let Effect::Notify { id, .. } = &effect {
                self.troupe.call(calls::notice_ended(id, None)).unwrap();
            }
            if is_wanted(&effect) {
                return effect;
            }
        }
    }

    fn result(&self) -> String {
        let is_result = |effect: &Effect| json!(effect)["kind"] == "result";
        json!(self.next(is_result))["text"].as_str().unwrap().to_owned()
    }
}

fn runs(folder: &Folder) -> usize {
    std::fs::read_to_string(folder.join("runs")).unwrap_or_default().lines().count()
}

#[test]
fn a_check_runs_once_however_often_it_is_passed_and_its_verdict_counts() {
    let folder = Folder::new(&[]);
    let host = Host::open(&folder, "echo >> runs; [ -e mended ] || { echo \"not yet$CARGO\" >&2; exit 3; }");
    let first = host.first_check();
    let carry_out = |check| assert!(host.troupe.carry_out_check(check, folder.path()));
    carry_out(&first);
    carry_out(&first);
    assert!(host.hand_in().contains("not yet\n(exit code 3)"));
    carry_out(&first);

    std::fs::write(folder.join("mended"), "").unwrap();
    let second = host.next(|effect| matches!(effect, Effect::Check { .. }));
    carry_out(&second);
    assert!(host.result().contains("is complete"));
    host.troupe.close();
    assert_eq!(runs(&folder), 2);
}

#[test]
fn a_host_that_runs_its_own_checks_has_none_run_for_it() {
    let folder = Folder::new(&[]);
    let host = Host::open(&folder, &format!("echo >> '{}'", folder.join("runs").display()));
    let Effect::Check { id, .. } = host.first_check() else { unreachable!() };
    host.troupe.call(calls::check_ended(&id, CheckOutcome::Passed, "")).unwrap();
    assert!(host.result().contains("is complete"));
    host.troupe.close();
    assert_eq!(runs(&folder), 0);
}

#[test]
fn a_missing_workspace_fails_the_run() {
    let folder = Folder::new(&[]);
    let host = Host::open(&folder, "true");
    host.troupe.carry_out_check(&host.first_check(), &folder.join("gone"));
    assert!(host.result().contains("there is no folder"));
}

#[test]
fn a_cancel_ends_the_check_or_keeps_it_from_starting() {
    for is_in_order in [true, false] {
        let folder = Folder::new(&["check"]);
        let host = Host::open(&folder, "echo >> runs; sh linger check");
        let check = host.first_check();
        host.troupe.call(calls::cancel_run(&Origin::agent("app"), "r0001", "No longer needed")).unwrap();
        let cancel = host.next(|effect| matches!(effect, Effect::CancelCheck { .. }));
        let carry_out = |effect| assert!(host.troupe.carry_out_check(effect, folder.path()));
        if is_in_order {
            carry_out(&check);
            let running = folder.born("check");
            carry_out(&cancel);
            running.last_words();
        } else {
            carry_out(&cancel);
            carry_out(&check);
        }
        host.troupe.close();
        assert_eq!(runs(&folder), usize::from(is_in_order));
    }
}

#[test]
fn closing_ends_a_check_without_a_verdict_and_the_next_owner_gets_it_again() {
    let folder = Folder::new(&["check"]);
    let host = Host::open(&folder, "sh stubborn check");
    host.troupe.carry_out_check(&host.first_check(), folder.path());
    let running = folder.born("check");
    soon(|| drop(host));
    assert!(!running.is_alive());

    let host = Host::open(&folder, "true");
    assert_eq!(host.troupe.call(calls::task("t0001")).unwrap().status, TaskStatus::InReview);
    let again = host.next(|effect| matches!(effect, Effect::Check { .. }));
    host.troupe.carry_out_check(&again, folder.path());
    assert!(host.result().contains("is complete"));
}

#[test]
fn a_verdict_has_the_end_of_the_output_in_whole_characters() {
    let verdict = |script: &str, timeout| {
        let words = ["sh", "-c", script].map(str::to_owned);
        let verdict = Check::new(&words, "/", inherited_environment(), timeout).run(&Cancel::default());
        (verdict.outcome, verdict.output)
    };
    let long = verdict("yes 😀 | head -n 20000 | tr -d '\\n'; printf .", Duration::MAX);
    assert_eq!(long, (CheckOutcome::Passed, format!("{}.\n(exit code 0)", "😀".repeat(7999))));
    let late = verdict("exec sleep 600", Duration::from_millis(50));
    assert_eq!(late, (CheckOutcome::Failed, "\n(timed out after 0.05 s)".to_owned()));
}
