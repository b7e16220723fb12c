//! The `troupe` command, as a process.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::tempdir;

fn troupe() -> Command {
    Command::new(env!("CARGO_BIN_EXE_troupe"))
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn files_in(folder: &str) -> Vec<PathBuf> {
    let files: Vec<_> =
        fs::read_dir(in_repository(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    files
}

fn check(file: &Path) -> (Option<i32>, String) {
    let output = troupe().arg("check").arg(file).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn check_lets_no_control_character_of_a_file_reach_the_terminal() {
    let folder = tempdir().unwrap();
    let member =
        json!({ "type": "orchestrator", "provider": "p", "model_id": "m", "tools": ["x\x1b]0;title\x07"] });
    fs::write(folder.path().join("TEAM.json"), json!({ "members": [member] }).to_string()).unwrap();
    for path in [folder.path(), &folder.path().join("\x1b]0;title\x07")] {
        let (_, printed) = check(path);
        assert!(printed.contains("]0;title") && !printed.contains(['\x1b', '\x07']), "{printed:?}");
    }
}

/// Gives the exit code, stdout and stderr.
fn graph(teams: Value, team: &[&str]) -> (Option<i32>, String, String) {
    let folder = tempdir().unwrap();
    let file = folder.path().join("config.json");
    fs::write(&file, json!({ "teams": teams }).to_string()).unwrap();
    let output = troupe().arg("check").arg(file).arg("--graph").args(team).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

fn team_with(workflow: Value) -> Value {
    let members = json!({ "hand": { "role": "Works" } });
    json!({ "description": "Works", "coordination": "peer", "members": members, "workflow": workflow })
}

#[test]
fn check_with_graph_prints_only_mermaid_on_stdout() {
    let stages = json!([
        { "name": "end", "role": "hand", "output": { "type": "array" } },
        { "name": "調べる #1", "role": "nobody", "for_each": "stages.end.output" },
        { "name": "pack", "run": ["echo", "\"<b>\""], "depends_on": ["end"], "when": "stages.end.output" },
    ]);
    let team = team_with(json!({ "template": { "stages": stages, "fail_handlers": { "pack": "end" } } }));
    let (code, stdout, stderr) = graph(json!({ "shop": team, "plain": team_with(json!({})) }), &[]);
    let expected = r#"flowchart LR
    %% Team shop
    s0["end<br>by hand"]
    s1[["調べる #35;1<br>for each of stages.end.output"]]
    s2[/"pack<br>runs echo #34;#60;b#62;#34;<br>when stages.end.output"/]
    s0 --> s1
    s0 --> s2
    s2 -. fails .-> s0
"#;
    assert_eq!((code, stdout.as_str()), (Some(0), expected), "{stderr}");
    assert!(stderr.starts_with("warning: teams.shop.") && stderr.contains("\nValid. "), "{stderr}");
}

#[test]
fn check_with_graph_draws_one_team_or_says_why_not() {
    let staged = |stage: Value| team_with(json!({ "template": { "stages": [stage] } }));
    let good = staged(json!({ "name": "work", "role": "hand" }));
    let several = json!({ "one": good, "two": good, "plain": team_with(json!({})) });
    let (code, stdout, _) = graph(several.clone(), &["TWO"]);
    assert!(code == Some(0) && stdout.contains("Team two") && !stdout.contains("Team one"), "{stdout}");

    let broken = staged(json!({ "name": "work", "role": "hand", "depends_on": ["nothing"] }));
    let cases: [(Value, &[&str], &str); 4] = [
        (several.clone(), &[], "Name one after --graph: one, two."),
        (several, &["plain"], "No team called \"plain\" has a workflow. These have one: one, two."),
        (json!({ "plain": team_with(json!({})) }), &[], "No team has a workflow.template"),
        (json!({ "one": good, "broken": broken }), &["one"], "is not valid"),
    ];
    for (teams, team, cause) in cases {
        let (code, stdout, stderr) = graph(teams, team);
        assert!(code == Some(1) && stdout.is_empty() && stderr.contains(cause), "{stdout}{stderr}");
    }
}

struct Session(Child, BufReader<ChildStdout>);

impl Session {
    fn start(state: &Path) -> Self {
        let mut command = troupe();
        command.arg("simulate").arg(in_repository("examples/pipeline.json")).arg("--state").arg(state);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Self(child, output)
    }

    fn play(&mut self, line: impl std::fmt::Display) -> Value {
        writeln!(self.0.stdin.as_ref().unwrap(), "{line}").unwrap();
        let mut answer = String::new();
        self.1.read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).unwrap()
    }

    fn finish(&mut self, member: &str, task: &str) -> Value {
        let args = json!({ "action": "update", "task_id": task, "status": "COMPLETED", "result": format!("{member} did it") });
        self.play(json!({ "as": format!("release/{member}"), "tool": "team_task", "args": args }))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
fn every_example_is_valid() {
    for example in files_in("examples") {
        let (code, output) = check(&example);
        assert!(
            code == Some(0)
                && output.starts_with("Valid. ")
                && !output.contains("Nothing")
                && output.lines().count() == 1,
            "{output}"
        );
    }
}

#[test]
fn check_lists_every_error_and_reads_files_as_people_save_them() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("config.json5");
    assert_eq!(check(&file).0, Some(1));
    let config = "{teams: {dev: {description: 'Bücher', coordination: 'PEER',\r\nmembers: {a: {role_file: 'a.md'}}}}} // end";
    fs::write(&file, config.replace("description", "descripton")).unwrap();
    let (code, output) = check(&file);
    assert_eq!((code, output.matches("error: teams.dev.").count()), (Some(1), 3), "{output}");

    fs::write(folder.path().join("a.md"), "A role").unwrap();
    let utf16: Vec<_> = format!("\u{feff}{config}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [config.as_bytes(), &utf16] {
        fs::write(&file, bytes).unwrap();
        assert_eq!(check(&file), (Some(0), "Valid. Teams: dev.\n".into()));
    }
    fs::write(&file, config.chars().map(|c| c as u8).collect::<Vec<_>>()).unwrap();
    assert!(check(&file).1.contains("save it as UTF-8"));
}

#[test]
fn simulate_resumes_after_a_kill_with_its_clock_and_posts_the_result_once() {
    let state = tempdir().unwrap();
    let mut session = Session::start(state.path());
    session
        .play(json!({ "as": "requester", "tool": "team_run", "args": { "action": "start", "goal": "Go" } }));
    session.finish("builder", "t0001");
    let before = session.play(json!({ "advance_ms": 5000 }));
    drop(session);

    let mut session = Session::start(state.path());
    let resumed = session.play(json!({ "advance_ms": 0 }));
    assert_eq!(resumed["reply"], before["reply"]);
    let wakes = resumed["effects"].as_array().unwrap().iter().filter(|effect| effect["type"] == "wake");
    assert_eq!(wakes.map(|wake| &wake["to"]).collect::<Vec<_>>(), ["release/reviewer"]);
    let stale = json!({ "as": "release/reviewer", "attempt": "a0002", "tool": "team_task", "args": { "action": "query" } });
    assert!(session.play(stale)["reply"]["error"].as_str().unwrap().contains("replaced"));
    session.finish("reviewer", "t0002");
    assert_eq!(session.finish("shipper", "t0003")["effects"][0]["kind"], "result");
    drop(session);

    let effects = Session::start(state.path()).play(json!({ "advance_ms": 1 }))["effects"].take();
    assert!(effects.as_array().unwrap().iter().all(|effect| effect["type"] == "abort"), "{effects}");
}

#[test]
fn simulate_answers_a_bad_line_and_goes_on() {
    let state = tempdir().unwrap();
    let mut session = Session::start(state.path());
    let cases = [
        ("[]", "needs one of these keys"),
        ("{", "not JSON"),
        (r#"{"advance_ms":-1}"#, "malformed"),
        (r#"{"effect_done":"x"}"#, "takes the id of a check"),
        (r#"{"as":"requester","tool":"team_runn"}"#, "Did you mean \"team_run\""),
        (r#"{"as":"release/bilder","tool":"team_run"}"#, "Did you mean \"builder\""),
        (r#"{"turn_ended":"release/builder"}"#, "has no turn"),
    ];
    for (line, cause) in cases {
        let answer = session.play(line);
        assert!(answer["reply"]["error"].as_str().unwrap().contains(cause), "{answer}");
    }
}

#[test]
fn scenarios_give_their_expected_output() {
    for folder in files_in("tests/scenarios") {
        let input = fs::File::open(folder.join("input.jsonl")).unwrap();
        let output = troupe().arg("simulate").arg(folder.join("config.json")).stdin(input).output().unwrap();
        let (actual, file) = (String::from_utf8(output.stdout).unwrap(), folder.join("output.jsonl"));
        if std::env::var_os("TROUPE_REGENERATE").is_some() {
            fs::write(&file, &actual).unwrap();
        }
        let expected = fs::read_to_string(&file).unwrap();
        let difference = actual.lines().zip(expected.lines()).find(|(actual, expected)| actual != expected);
        assert!(
            actual == expected,
            "{} differs. If that is meant, run scripts/generate.\n{difference:#?}",
            file.display()
        );
    }
}
