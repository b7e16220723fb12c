//! Random teams whose members call anything, spawn, ask, fail, and go quiet, through restarts and config edits.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use troupe_core::{CheckOutcome, NoticeKind, TurnOutcome};

use crate::harness::*;

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn maybe(&mut self, one_in: usize, value: impl Into<Value>) -> Value {
        if self.below(one_in) == 0 { value.into() } else { Value::Null }
    }
}

pub fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("TROUPE_SEEDS").map_or(300, |count| count.parse().unwrap())
}

const MEMBERS: [&str; 6] = ["web", "api", "qa", "pm", "ann", "bob"];
const SPAWNED: [&str; 3] = ["ann", "bob", "qa"];

fn random_config(dice: &mut Dice) -> Value {
    let stages = json!([{ "name": "a", "role": "web" }, { "name": "b" }, { "name": "c", "skills": "test" }]);
    let template =
        json!({ "stages": stages, "fail_handlers": { "c": dice.pick(&["a", "b", "c"]), "b": "a" } });
    let approver = dice.pick(&["human", "api", "web"]);
    let workflow = json!({
        "template": dice.maybe(3, template),
        "gates": { "COMPLETED": { "approver": dice.maybe(2, approver), "verify": dice.maybe(3, "./check") } },
        "max_rounds": dice.pick(&[2, 10]),
        "max_attempts": dice.pick(&[1, 3]),
        "timeout": dice.maybe(4, 3000),
        "budget": { "max_turns": dice.maybe(4, 12) },
    });
    let mut members = json!({ "web": { "max_parallel": dice.pick(&[1, 2]) }, "api": { "can_delegate": true, "cli": dice.maybe(2, "codex") } });
    if dice.below(4) == 0 {
        members["qa"] = Value::Null;
    }
    let settings = json!({ "workflow": workflow, "members": members });
    match dice.below(4) {
        0 => peers(settings),
        1 => led(settings),
        _ => led(merged(settings, json!({ "dynamic": { "max_members": dice.pick(&[5, 6]) } }))),
    }
}

/// The orchestrator changes the team, from any of its sessions, and gives a new member work.
fn manage(world: &mut World, dice: &mut Dice) {
    let Some(lead) = world.wakes.iter().rfind(|wake| wake.member == "pm").map(|wake| wake.origin.clone())
    else {
        return;
    };
    let action = dice.pick(&["spawn_agent", "spawn_agent", "destroy_agent", "interrupt_agent", "list_team"]);
    let name = dice.pick(&SPAWNED);
    let args = json!({ "action": action, "name": name, "type": dice.maybe(2, "test"), "system_prompt": "p" });
    world.call_from(&lead, "team_member", args).ok();
    world
        .call_from(&lead, "team_task", json!({ "action": "create", "description": "d", "assign_to": name }))
        .ok();
}

fn assert_no_circle_waits(world: &World) {
    let tasks = world
        .store
        .live
        .iter()
        .filter(|((kind, _), body)| kind == "task" && body.contains(r#""waiting":{"member""#));
    let edge = |task: Value| {
        (
            (task["run"].clone(), task["assignee"].clone()),
            (task["run"].clone(), task["waiting"]["member"]["name"].clone()),
        )
    };
    let mut edges: Vec<_> = tasks.map(|(_, body)| edge(serde_json::from_str(body).unwrap())).collect();
    while let Some(last) = edges.iter().position(|(_, asked)| edges.iter().all(|(asker, _)| asker != asked)) {
        edges.remove(last);
    }
    assert_eq!(edges, []);
}

fn act(world: &mut World, dice: &mut Dice) {
    let recent = |world: &World, dice: &mut Dice| {
        let created = world.store.log.iter().rev().filter(|entry| entry.kind == "task_created");
        created.take(6).nth(dice.below(6)).and_then(|entry| entry.target_id.clone())
    };
    let turns = if dice.below(8) == 0 { &world.wakes } else { &world.running };
    let wake = (!turns.is_empty()).then(|| dice.pick(turns));
    let origin =
        wake.as_ref().filter(|_| dice.below(6) > 0).map_or_else(requester, |wake| wake.origin.clone());
    let own = wake.as_ref().and_then(|wake| wake.task.clone()).filter(|_| dice.below(3) > 0);
    let task = own.or(recent(world, dice)).unwrap_or_default();
    let member = dice.pick(&MEMBERS);
    let statuses = [
        "COMPLETED",
        "COMPLETED",
        "COMPLETED",
        "FAILED",
        "INPUT_REQUIRED",
        "WORKING",
        "PENDING",
        "REVISION_REQUESTED",
        "CANCELED",
    ];
    let (tool, args) = match dice.below(27) {
        0..=7 => (
            "team_task",
            json!({ "action": "update", "task_id": task, "status": dice.pick(&statuses), "message": "m", "assign_to": dice.maybe(8, member) }),
        ),
        8..=10 => (
            "team_task",
            json!({ "action": "create", "description": "d", "assign_to": dice.maybe(2, member), "depends_on": dice.maybe(2, task) }),
        ),
        11 | 16 => ("team_send", json!({ "to": member, "message": "m" })),
        17..=19 => ("team_send", json!({ "to": member, "message": "m", "expect_reply": true })),
        20 | 21 => return manage(world, dice),
        22 => {
            return drop(
                world.command(&format!("{} {member}", dice.pick(&["stop-agent", "start", "start"]))),
            );
        }
        12 => ("team_run", json!({ "action": dice.pick(&["start", "start", "complete"]), "goal": "g" })),
        13 => {
            return drop(
                world.command(&format!("{} {task} words", dice.pick(&["approve", "reject", "answer"]))),
            );
        }
        14 if !world.checks.is_empty() => {
            return world.end_check(dice.pick(&[CheckOutcome::Passed, CheckOutcome::Failed]), "");
        }
        14 => return drop(world.command(&format!("resume r000{}", 1 + dice.below(3)))),
        15 => return world.advance(dice.pick(&[5, 30, 1000]) * SECOND),
        _ => {
            let outcome = dice.pick(&[
                TurnOutcome::Ok,
                TurnOutcome::Ok,
                TurnOutcome::Ok,
                TurnOutcome::Error,
                TurnOutcome::NotStarted,
            ]);
            return wake.iter().for_each(|wake| world.end_turn(wake, outcome, "", 1));
        }
    };
    world.call_from(&origin, tool, args).ok();
}

/// Returns the kinds of activity and of wake that came up.
fn play(seed: u64) -> BTreeSet<String> {
    let dice = &mut Dice(seed);
    let mut config = random_config(dice);
    let mut world = World::running(config.clone(), json!([]));
    for _ in 0..150 {
        act(&mut world, dice);
        match dice.below(80) {
            0 => world.restart(config.clone(), DAY),
            1 => {
                config = random_config(dice);
                if dice.below(2) == 0 {
                    world.reconfigure(config.clone())
                } else {
                    world.restart(config.clone(), 0)
                }
            }
            _ => {}
        }
        let mut sessions: Vec<_> = world.running.iter().map(|wake| &wake.attempt).collect();
        sessions.sort();
        assert!(sessions.windows(2).all(|pair| pair[0] != pair[1]), "a session has two turns");
        assert_no_circle_waits(&world);
    }
    world.advance(30 * DAY);
    let started: Vec<_> = world
        .store
        .log
        .iter()
        .filter(|entry| entry.kind == "run_started")
        .filter_map(|entry| entry.target_id.clone())
        .collect();
    for id in started {
        let run = world.run(&id);
        let results = world
            .posted(NoticeKind::Result)
            .iter()
            .filter(|text| text.starts_with(&format!("dev {id} ")))
            .count();
        assert_eq!(results, usize::from(run["status"] != "WORKING"), "{run}");
        assert!(run["status"] != "WORKING" || run["waiting_for_user"].is_array(), "it hangs: {run}");
        assert!(!run["reason"].to_string().contains("nothing under way"), "it stalled: {run}");
        assert!(run["status"] != "COMPLETED" || run["tasks"]["FAILED"] == 0, "{run}");
    }
    for (_, key) in world.store.live.keys().filter(|(kind, _)| kind == "spawned") {
        assert!(world.store.live.contains_key(&("run".into(), key[..5].into())), "{key} outlived its run");
    }
    let reasons = world.wakes.iter().map(|wake| format!("{:?}", wake.reason));
    world.store.log.iter().map(|entry| entry.kind.clone()).chain(reasons).collect()
}

#[test]
fn every_run_ends_once_or_waits_on_a_visible_question() {
    let played =
        seeds().map(|seed| std::panic::catch_unwind(|| play(seed)).unwrap_or_else(|_| panic!("seed {seed}")));
    let seen: BTreeSet<_> = played.flatten().collect();
    for kind in [
        "member_spawned",
        "member_destroyed",
        "member_interrupted",
        "member_stopped",
        "Question",
        "Unanswered",
    ] {
        assert!(seen.contains(kind), "no game came to {kind}");
    }
}
