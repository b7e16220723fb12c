//! The command of a `run` stage: what it is given, and what counts as its output.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};
use troupe_core::{CheckOutcome, Config, Effect, Given, MAX_COMMAND_OUTPUT_BYTES, NoticeKind, Origin, calls};
use troupe_runtime::exec::{Cancel, Check, inherited_environment};
use troupe_runtime::{FilesIn, Service};

use crate::witness::{Folder, PATIENCE};

const ODD: &str = "$(touch ran) `touch ran` 'a' \"b\" \\n {{ 7*7 }} * é😀\nline two";

fn check(folder: &Folder, script: &str, timeout: Duration) -> Check {
    let given = json!({ "env": { "VALUE": ODD }, "files": { "VALUE_FILE": format!("{ODD}\0\n") } });
    let given: Given = serde_json::from_value(given).unwrap();
    let words = ["sh", "-c", script].map(str::to_owned);
    Check::new(&words, folder.path(), inherited_environment(), timeout).for_stage(
        given,
        folder.path(),
        &folder.join("state"),
    )
}

fn verdict(script: &str) -> (CheckOutcome, String) {
    let folder = Folder::new(&[]);
    let verdict = check(&folder, script, PATIENCE).run(&Cancel::default());
    assert_eq!(folders_of_values(&folder), 0);
    (verdict.outcome, verdict.output)
}

fn folders_of_values(folder: &Folder) -> usize {
    fs::read_dir(folder.join("state/given")).map_or(0, Iterator::count)
}

fn config(stages: &Value) -> Config {
    let team = json!({
        "description": "d", "coordination": "peer", "members": { "a": { "role": "r" } },
        "workflow": { "inputs": { "part": { "description": "d" } }, "template": { "stages": stages } },
    });
    Config::load(&json!({ "teams": { "t": team } }), &FilesIn(".".into()))
}

#[test]
fn its_values_arrive_as_they_are_and_its_output_is_only_its_stdout() {
    let printed = verdict(r#"echo noise >&2; printf ' %s|' "$VALUE"; cat "$VALUE_FILE""#);
    assert_eq!(printed, (CheckOutcome::Passed, format!(" {ODD}|{ODD}\0\n")));
    assert_eq!(verdict("true"), (CheckOutcome::Passed, String::new()));
    assert_eq!(verdict(r#"ls -ld "${VALUE_FILE%/*}" | cut -c 1-10"#).1, "drwx------\n");
}

#[test]
fn output_that_cannot_be_kept_whole_fails() {
    let print = |bytes: usize| verdict(&format!("yes | head -c {bytes}"));
    assert_eq!(print(MAX_COMMAND_OUTPUT_BYTES), (CheckOutcome::Passed, "y\n".repeat(128 * 1024)));
    for ((outcome, output), cause) in [
        (
            print(MAX_COMMAND_OUTPUT_BYTES + 1),
            "printed 262145 bytes, and a stage's output may have at most 256 KiB",
        ),
        (verdict(r"printf 'caf\351'"), "is not UTF-8 text, from byte 4"),
    ] {
        assert_eq!(outcome, CheckOutcome::Unclear);
        assert!(output.contains(cause), "{output}");
    }
}

#[test]
fn a_failure_has_the_end_of_both_streams_however_long_either_is() {
    let failed = |output: &str| (CheckOutcome::Failed, output.to_owned());
    assert_eq!(
        verdict("echo so far; echo oh >&2; exit 3"),
        failed("stdout:\nso far\nstderr:\noh\n(exit code 3)")
    );
    assert_eq!(
        verdict("echo oh >&2; kill $$"),
        (CheckOutcome::Unclear, "oh\n(killed by SIGTERM)".to_owned())
    );
    let (_, long) = verdict("yes | head -n 200000; echo out; yes | head -n 200000 >&2; echo err >&2; exit 1");
    assert!(long.contains("y\nout\nstderr:\n") && long.ends_with("y\nerr\n(exit code 1)"), "{long}");
    assert!(long.len() < 3000);
}

#[test]
fn its_files_go_when_it_is_stopped_or_runs_out_of_time() {
    let (folder, cancel) = (Folder::new(&["command"]), Cancel::default());
    std::thread::scope(|threads| {
        let running = threads.spawn(|| check(&folder, "sh linger command", PATIENCE).run(&cancel));
        let _alive = folder.born("command");
        assert_eq!(folders_of_values(&folder), 1);
        cancel.cancel();
        assert_eq!(running.join().unwrap().output, "\n(stopped)");
    });
    let late = check(&folder, "exec sleep 600", Duration::from_millis(50)).run(&Cancel::default());
    assert_eq!((late.output.as_str(), folders_of_values(&folder)), ("\n(timed out after 0.05 s)", 0));
}

#[test]
fn it_does_not_start_without_its_files() {
    let folder = Folder::new(&[]);
    fs::write(folder.join("state"), "").unwrap();
    let verdict = check(&folder, ": > ran", PATIENCE).run(&Cancel::default());
    assert_eq!(verdict.outcome, CheckOutcome::NotStarted);
    assert!(verdict.output.contains("values cannot be written"), "{}", verdict.output);
    assert!(!folder.join("ran").exists());
}

#[test]
fn a_service_clears_what_a_crash_left_and_runs_commands_in_a_workspace_that_is_new() {
    let folder = Folder::new(&[]);
    fs::create_dir_all(folder.join("state/given/left")).unwrap();
    let stages = json!([
        { "name": "say", "run": ["sh", "-c", r#"echo noise >&2; printf '%s\n' "$TROUPE_INPUT_PART""#] },
        { "name": "keep", "run": ["sh", "-c", r#"cp "$TROUPE_STAGE_SAY_FILE" kept"#] },
    ]);
    let (troupe, effects) = Service::open(&folder.join("state"), config(&stages)).unwrap();
    assert_eq!(folders_of_values(&folder), 0);
    troupe.call(calls::start_run(&Origin::agent("app"), "t", "g").input("part", ODD)).unwrap();
    let result = loop {
        let effect = effects.recv_timeout(PATIENCE).unwrap();
        troupe.carry_out_check(&effect, &folder.join("new/workspace"));
        match effect {
            Effect::Notify { kind: NoticeKind::Result, text, .. } => break text,
            Effect::Notify { id, .. } => drop(troupe.call(calls::notice_ended(&id, None))),
            _ => {}
        }
    };
    assert!(result.contains("is complete"), "{result}");
    assert_eq!(fs::read_to_string(folder.join("new/workspace/kept")).unwrap(), ODD);
}
