//! `troupe rehearse`, as a process.

mod command;
mod limits;
mod members;
mod stages;
mod teams;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::tempdir;

/// Enough for two plays of each kind that has no faults. A debug build takes some 15 ms for one.
const FEW: [&str; 2] = ["--plays", "13"];

struct Ran {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Ran {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }
}

fn rehearse_file(path: &Path, args: &[&str]) -> Ran {
    let output =
        Command::new(env!("CARGO_BIN_EXE_troupe")).arg("rehearse").arg(path).args(args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

fn rehearse(config: &Value, args: &[&str]) -> Ran {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
    rehearse_file(&folder.path().join("config.json"), args)
}

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples")
}

/// The report on a config's first team. The exit code must agree with it.
fn report_with(config: &Value, args: &[&str]) -> Value {
    let ran = rehearse(config, &[args, &["--json"]].concat());
    let team = ran.json()["teams"][0].take();
    assert_eq!(ran.code, Some((team["findings"] != json!([])).into()), "{team:#}");
    team
}

fn report(config: &Value) -> Value {
    report_with(config, &FEW)
}

/// Each finding's kind and key.
fn findings(report: &Value) -> Vec<(&str, &str)> {
    let all = report["findings"].as_array().unwrap().iter();
    all.map(|finding| (finding["kind"].as_str().unwrap(), finding["key"].as_str().unwrap())).collect()
}

fn unjudged(report: &Value) -> Vec<&str> {
    report["not_judged"].as_array().unwrap().iter().filter_map(|doubt| doubt["key"].as_str()).collect()
}

fn replay(config: &Value, seed: &Value) -> Value {
    rehearse(config, &["--json", "--seed", &seed.to_string()]).json()["teams"][0].take()
}

fn tells(replay: &Value, words: &str) -> bool {
    replay["timeline"]
        .as_array()
        .unwrap()
        .iter()
        .any(|moment| moment["what"].as_str().unwrap().contains(words))
}

/// The config with a value at a key, which is written as in a finding.
fn with(config: &Value, key: &str, value: Value) -> Value {
    let mut config = config.clone();
    *key.split(['.', '[']).fold(&mut config, |parent, key| match key.strip_suffix(']') {
        Some(index) => &mut parent[index.parse::<usize>().unwrap()],
        None => &mut parent[key],
    }) = value;
    config
}

/// A peer team `t`, whose members have tools.
fn peers(members: &[&str]) -> Value {
    let members = Value::from_iter(members.iter().map(|name| (*name, json!({ "role": "Works" }))));
    json!({ "teams": { "t": { "description": "Works", "coordination": "peer", "members": members } } })
}

fn workflow(members: &[&str], stages: Value) -> Value {
    with(&peers(members), "teams.t.workflow.template.stages", stages)
}

fn led_by(config: &Value, lead: &str) -> Value {
    with(&with(config, "teams.t.coordination", json!("orchestrator")), "teams.t.orchestrator", json!(lead))
}

/// Three turns, and five if the review sends the build back.
fn pipeline() -> Value {
    let stages = json!([
        { "name": "build", "role": "ann" },
        { "name": "review", "role": "bob" },
        { "name": "ship", "role": "ann" },
    ]);
    with(&workflow(&["ann", "bob"], stages), "teams.t.workflow.template.fail_handlers.review", json!("build"))
}
