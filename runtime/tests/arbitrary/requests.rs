//! Every tool and request, from every kind of caller, in an engine that has work under way.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::Union;
use serde_json::{Value, json};
use troupe_core::{Config, Engine, Request, Timestamp, parse_request};
use troupe_runtime::Simulation;

use crate::input::*;
use crate::world::{World, config};

const CALLERS: &[&str] = &[
    "main",
    "rex",
    "stranger",
    "@operator",
    "lead",
    "planner",
    "worker",
    "stale",
    "led/api",
    "led/temp",
    "gated/dev",
    "staged/dev",
    "coded/dev",
    "receiver",
    "agent:nova",
];
const COMMANDS: &[&str] = &[
    "list",
    "status led",
    "status r0001",
    "why t0001",
    "stop led",
    "tell r0001 Shorter",
    "approve t0003",
    "reject t0003 Redo",
    "answer t0001 Yes",
    "resume r0001",
    "agents led",
    "logs led/api",
    "stop-agent led/web",
    "start led/web",
    "diff r0005",
    "ship r0005 anyway",
    "resume r0005",
];

#[derive(Debug, Clone)]
struct Step {
    caller: String,
    request: Value,
    command: String,
    faults: Vec<Fault>,
    /// The time that passes first. A clock may also be set back.
    wait_ms: i64,
}

fn samples() -> Vec<(String, Value)> {
    let read = |line: &str| {
        let [caller, tool, json] = Vec::from_iter(line.splitn(3, ' '))[..] else { panic!("{line}") };
        let json: Value = serde_json::from_str(json).unwrap();
        (caller.to_owned(), if tool == "-" { json } else { tool_call(tool, json) })
    };
    include_str!("requests.txt").lines().filter(|line| !line.starts_with('#')).map(read).collect()
}

fn tool_call(tool: &str, args: Value) -> Value {
    json!({ "type": "tool", "origin": "$origin", "tool": tool, "args": args })
}

fn tools() -> Vec<Value> {
    serde_json::from_value(repository_json("docs/tools.json")).unwrap()
}

fn step() -> impl Strategy<Value = Step> {
    let caller = select(CALLERS).prop_map(String::from);
    let of_tool = |tool: Value| {
        let args = prop_oneof![9 => shaped(&tool["parameters"]), 1 => value()];
        args.prop_map(move |args| tool_call(tool["name"].as_str().unwrap(), args))
    };
    let call = prop_oneof![
        6 => select(samples()),
        2 => (caller.clone(), select(samples()).prop_map(|(_, request)| request)),
        2 => (caller, Union::new(tools().into_iter().map(of_tool))),
    ];
    let command = (select(COMMANDS), splices(1)).prop_map(|(command, splices)| spliced(command, &splices));
    let keys = tools().iter().flat_map(|tool| keys_in(&tool["parameters"])).collect();
    let jumps = select(&[3000, 60_000, 1_800_000, -60_000, 1 << 53, i64::MAX, i64::MIN][..]);
    let wait_ms = prop_oneof![30 => Just(0), 1 => jumps];
    (call, command, faults(2, keys), wait_ms).prop_map(|((caller, request), command, faults, wait_ms)| Step {
        caller,
        request,
        command,
        faults,
        wait_ms,
    })
}

impl Step {
    fn filled(&self, value: &Value, world: &World) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|item| self.filled(item, world)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(key, field)| (key.clone(), self.filled(field, world))).collect()
            }
            other => match other.as_str().and_then(|text| text.strip_prefix('$')) {
                Some("origin") => world.origin(&self.caller),
                Some("task") => world.turn(&self.caller)["task"].clone(),
                Some("turn") => world.turn(&self.caller)["id"].clone(),
                Some("command") => json!(self.command),
                Some(name) => world.latest.get(name).unwrap_or(other).clone(),
                None => other.clone(),
            },
        }
    }

    /// Most faults go into a tool's arguments, since a model writes those.
    fn request(&self, world: &World) -> Value {
        let mut request = self.filled(&self.request, world);
        if request["type"] != "tool" {
            return damaged(request, &self.faults);
        }
        let (first, rest) = self.faults.split_at(self.faults.len().min(1));
        request["args"] = damaged(request["args"].take(), first);
        damaged(request, rest)
    }
}

fn label(request: &Value) -> String {
    let parts = [&request["type"], &request["tool"], &request["args"]["action"]];
    Vec::from_iter(parts.into_iter().filter_map(Value::as_str)).join(" ")
}

/// Each type of request that has a sample, and each action that a tool's schema lists.
fn goals() -> Vec<String> {
    let of_tool = |tool: Value| {
        let actions = tool["parameters"]["properties"]["action"]["enum"]
            .as_array()
            .cloned()
            .unwrap_or(vec![json!(null)]);
        actions
            .into_iter()
            .map(move |action| tool_call(tool["name"].as_str().unwrap(), json!({ "action": action })))
    };
    let requests =
        samples().into_iter().map(|(_, request)| request).chain(tools().into_iter().flat_map(of_tool));
    requests.map(|request| label(&request)).collect()
}

/// A twin that never sees the refused requests must go on to do just the same, so a refusal has changed
/// nothing in memory either.
#[test]
fn no_request_panics_and_a_refusal_changes_nothing_and_a_reply_fits_a_model() {
    let (config, goals) = (config(), goals());
    let busy = World::busy(&config);
    check(200, vec(step(), 1..40), &Vec::from_iter(goals.iter().map(String::as_str)), |steps, reached| {
        let mut world = busy.clone();
        let (mut engine, mut twin) = (world.engine(&config), world.engine(&config));
        for step in steps {
            world.now = Timestamp(world.now.0.saturating_add_signed(step.wait_ms));
            if step.wait_ms != 0 {
                drop(world.tick(&mut twin));
                let outcome = world.tick(&mut engine);
                world.absorb(outcome).unwrap();
            }
            let json = step.request(&world);
            let Ok(request) = parse_request::<Request>(&json.to_string()) else { continue };
            let is_due = engine.next_deadline().is_some_and(|deadline| deadline <= world.now);
            let outcome = world.store.feed(&mut engine, request.clone(), world.now);
            if outcome.reply.is_ok() || is_due {
                let same = world.store.feed(&mut twin, request, world.now);
                assert_eq!(
                    (&outcome.reply, &outcome.changes, &outcome.effects),
                    (&same.reply, &same.changes, &same.effects)
                );
            } else {
                assert_eq!((outcome.changes.len(), outcome.effects.len()), (0, 0));
            }
            reached.extend(outcome.reply.is_ok().then(|| label(&json)));
            let reply = world.absorb(outcome).unwrap_or_else(|error| json!({ "error": error })).to_string();
            // The runtime reads such a reply, and gives the model its own.
            let is_look = reply.starts_with(r#"{"worktree":"#);
            let is_for_model = (json["type"] == "tool" && !is_look) || json["type"] == "relay";
            assert!(!is_for_model || reply.encode_utf16().count() <= 12_000, "too long: {reply:.300}");
        }
        world.engine(&config).recover(&world.store, world.now).reply.unwrap();
    });
}

#[test]
fn a_damaged_record_is_read_or_named() {
    let config = config();
    let records = World::busy(&config).store.records();
    let input = (0..records.len(), faults(2, Vec::new()), splices(1));
    check(1000, input, &["read", "named"], |(index, faults, splices), reached| {
        let mut record = records[index].clone();
        record.body =
            spliced(&damaged(serde_json::from_str(&record.body).unwrap(), &faults).to_string(), &splices);
        match Engine::restore(config.clone(), "test", [records[index].clone(), record.clone()]) {
            Ok(_) => reached.insert("read".into()),
            Err(why) => {
                assert!(why.to_string().contains(&format!("the {} record", record.kind)), "{why}");
                reached.insert("named".into())
            }
        };
    });
}

/// This one goes through SQLite, so it also tries what the store makes of extreme numbers.
#[test]
fn every_line_of_a_simulation_gets_an_answer() {
    let more = [
        json!({ "view": { "of": "activity", "run": "r0001", "after": 1, "limit": 5 } }),
        json!({ "view": { "of": "runs", "limit": 5, "before": "r0002" } }),
        json!({ "as": "product/pm", "tool": "team_inbox", "args": { "source": "activity", "since": "2026-01-01", "cursor": "0:18446744073709551615" } }),
        json!({ "finish": "product/api", "result": "Done" }),
        json!({ "advance_ms": 1_800_000 }),
    ];
    let scenarios =
        ["diamond", "dynamic", "gates", "handoff", "review-loop", "room", "switching"].map(|name| {
            let lines = repository_file(&format!("tests/scenarios/{name}/input.jsonl"));
            let lines =
                Vec::from_iter(lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
            (
                [&lines[..2], &more, &lines[2..]].concat(),
                repository_json(&format!("tests/scenarios/{name}/config.json")),
            )
        });
    let shared = tempfile::tempdir().unwrap();
    let edit = (
        faults(1, Vec::new()),
        prop_oneof![9 => Just(Vec::new()), 1 => splices(1)],
        prop::bool::weighted(0.3),
    );
    check(70, (0..scenarios.len(), vec(edit, 30)), &["refused", "effects"], |(index, edits), reached| {
        let (lines, config) = &scenarios[index];
        let config = Config::load(config, &troupe_runtime::FilesIn(shared.path().into()));
        let mut simulation = Simulation::open(config, None).unwrap();
        for (line, (faults, splices, is_skipped)) in lines.iter().zip(edits) {
            let answer = simulation.play(&spliced(&damaged(line.clone(), &faults).to_string(), &splices));
            // The runtime turns a panic or a failure of SQLite into such an error.
            let error = answer["reply"]["error"].as_str().unwrap_or_default();
            assert!(!error.contains("internal error") && !error.contains("database"), "{error}");
            reached.extend((!error.is_empty()).then(|| "refused".into()));
            reached.extend(answer["effects"].get(0).map(|_| "effects".into()));
            if !error.is_empty() && !is_skipped {
                simulation.play(&line.to_string());
            }
        }
    });
}
