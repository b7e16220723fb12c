//! Replays what a real small model sent. Where it had tools, they were listed in its own chat format.

use serde::Deserialize;
use serde_json::{Value, json};
use troupe_core::{TurnOutcome, WakeReason};

use crate::harness::*;

#[derive(Deserialize)]
struct Transcript {
    config: Value,
    goal: String,
    turns: Vec<Turn>,
}

#[derive(Deserialize)]
struct Turn {
    member: String,
    #[serde(default)]
    calls: Vec<Call>,
    #[serde(default)]
    text: String,
    outcome: TurnOutcome,
}

#[derive(Deserialize)]
struct Call {
    tool: String,
    args: Value,
}

struct Replay {
    world: World,
    texts: Vec<String>,
    replies: Vec<Reply>,
}

fn replay(name: &str) -> Replay {
    let path = format!("{}/tests/transcripts/{name}.json", env!("CARGO_MANIFEST_DIR"));
    let Transcript { config, goal, turns } =
        serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    let mut world = World::new(config);
    world.call("requester", "team_run", json!({ "action": "start", "goal": goal })).unwrap();
    let (mut texts, mut replies) = (Vec::new(), Vec::new());
    for turn in turns {
        let wake = world.running[0].clone();
        assert_eq!(wake.member, turn.member);
        for call in turn.calls {
            replies.push(world.call_from(&wake.origin, &call.tool, call.args));
        }
        world.end_turn(&wake, turn.outcome, &turn.text, 100);
        texts.push(turn.text);
    }
    Replay { world, texts, replies }
}

#[test]
fn two_stages_with_no_tools_take_two_requests() {
    let Replay { world, texts, .. } = replay("two-stages");
    assert_eq!(world.woken(), ["writer", "editor"]);
    has(&world.wakes[1].message, &texts[0]);
    assert_eq!(world.result(), format!("notes r0001 is complete.\n\n{}", texts[1]));
}

#[test]
fn a_hand_in_ends_the_turn() {
    let Replay { world, replies, .. } = replay("hand-in");
    assert_eq!(replies[0].as_ref().unwrap()["ends_turn"], true);
    has(world.result(), "The capital of France is Paris.");
}

#[test]
fn answers_in_plain_words_reach_the_next_attempt_and_the_notice() {
    let Replay { mut world, texts, .. } = replay("plain-words");
    assert_ne!(world.turn("writer").attempt, world.wakes[0].attempt);
    texts.iter().for_each(|text| has(&world.turn("writer").message, text));
    while !world.running.is_empty() {
        world.end("writer");
    }
    texts.iter().for_each(|text| has(world.result(), text));
}

#[test]
fn a_call_to_the_wrong_tool_is_refused_and_the_member_is_nudged() {
    let Replay { world, replies, .. } = replay("wrong-tool");
    refused(replies[0].clone(), "A call looks like this");
    assert_eq!(world.turn("writer").reason, WakeReason::Nudge);
}

#[test]
fn a_bare_status_is_not_taken_for_the_answer() {
    let Replay { mut world, .. } = replay("bare-status");
    assert_eq!(world.status("t0001"), "WORKING");
    assert_eq!(world.turn("writer").reason, WakeReason::Nudge);
}

#[test]
fn of_two_verdicts_the_first_counts_and_leaves_the_result_whole() {
    let Replay { world, replies, .. } = replay("two-verdicts");
    refused(replies[1].clone(), "has ended as COMPLETED");
    assert_eq!(world.result(), "notes r0001 is complete.\n\nParis.");
}
