//! A tool call, `/team` and a program's call meet one check of rights, and so get one verdict.

use serde_json::{Value, json};
use troupe_core::calls::{self, NewTask, Store};
use troupe_core::{Origin, RefusalKind, Request};

use crate::world::*;

type Verdict = Result<(), RefusalKind>;

const ALLOWED: Verdict = Ok(());
const FORBIDDEN: Verdict = Err(RefusalKind::Forbidden);
const HIDDEN: Verdict = Err(RefusalKind::NotFound);

fn slash(origin: &Origin, line: &str) -> Request {
    calls::command(origin, "team", line, origin.authorized == Some(true)).into()
}

fn tool(origin: &Origin, name: &str, args: Value) -> Request {
    calls::tool(origin, name, args).into()
}

/// Team `t` is open to 7, who has started r0001 in a group, and to 8. It has tools that 9 lacks.
fn started() -> (World, Origin) {
    let mut world = World::new(gateway(team(json!({ "requesters": ["telegram:7", "telegram:8"] }))));
    let member = world.member_for(&in_group(7), "Goal");
    (world, member)
}

#[track_caller]
fn assert_verdict(ways: impl IntoIterator<Item = Request>, expected: Verdict) {
    for request in ways {
        assert_eq!(started().0.verdict(request.clone()), expected, "{request:?}");
    }
}

fn people() -> [(Origin, Verdict); 7] {
    let unauthorised = |origin| with(&origin, json!({ "authorized": false }));
    [
        (unauthorised(in_group(7)), ALLOWED),
        (authorised(&in_private(1)), ALLOWED),
        (authorised(&terminal()), ALLOWED),
        (authorised(&in_group(8)), ALLOWED),
        // It is their chat's run, so they see how it stands, and no more.
        (unauthorised(in_group(8)), FORBIDDEN),
        (authorised(&in_private(8)), HIDDEN),
        (authorised(&in_group(9)), FORBIDDEN),
    ]
}

#[test]
fn a_run_is_canceled_by_the_same_people_in_every_way() {
    for (who, verdict) in people() {
        let args = json!({ "action": "cancel", "run_id": "r0001" });
        let ways = [
            tool(&who, "team_run", args),
            slash(&who, "stop r0001"),
            calls::cancel_run(&who, "r0001", "").into(),
        ];
        assert_verdict(ways, verdict);
    }
}

#[test]
fn a_run_is_told_by_the_same_people_in_every_way() {
    for (who, verdict) in people() {
        let ways = [
            tool(&who, "team_run", json!({ "action": "tell", "run_id": "r0001", "message": "Hurry" })),
            slash(&who, "tell r0001 Hurry"),
            calls::tell_run(&who, "r0001", "Hurry").into(),
        ];
        assert_verdict(ways, verdict);
    }
}

#[test]
fn a_tasks_work_is_read_and_changed_by_the_same_people_in_every_way() {
    for (who, verdict) in people() {
        let note = json!({ "action": "update", "task_id": "t0001", "message": "Mind the dates" });
        let ways = [
            tool(&who, "team_task", json!({ "action": "query", "task_id": "t0001" })),
            slash(&who, "result t0001"),
            tool(&who, "team_task", note),
            calls::update_task(&who, "t0001").message("Mind the dates").into(),
            calls::create_tasks(&who, [NewTask::new("More")]).run("r0001").into(),
        ];
        assert_verdict(ways, verdict);
    }
}

#[test]
fn a_member_and_a_requester_are_kept_from_each_others_commands_in_a_tool_and_a_program() {
    let (member, requester) = (&started().1, &in_group(7));
    let ways = [
        tool(member, "team_run", json!({ "action": "start", "goal": "Another" })),
        calls::start_run(member, "t", "Another").into(),
        tool(member, "team_run", json!({ "action": "cancel" })),
        calls::cancel_run(member, "r0001", "").into(),
        tool(member, "team_member", json!({ "action": "destroy_agent", "name": "ana" })),
        calls::destroy_member(member, "ana").into(),
        tool(requester, "team_send", json!({ "to": "ana", "message": "Hello" })),
        calls::send_message(requester, "ana", "Hello").into(),
    ];
    assert_verdict(ways, FORBIDDEN);
}

#[test]
fn work_is_handed_off_by_the_same_people_in_a_tool_and_a_program() {
    for (who, to, expected) in [(1, "ops", ALLOWED), (7, "desk", ALLOWED), (7, "ops", FORBIDDEN)] {
        let (who, args) = (&in_group(who), json!({ "action": "send", "to": to, "task": "Do it" }));
        for request in [tool(who, "team_handoff", args), calls::hand_off(who, to, "Do it").into()] {
            assert_eq!(
                World::new(gateway(json!({ "handoff": {} }))).verdict(request),
                expected,
                "{who:?} {to}"
            );
        }
    }
}

#[test]
fn a_programs_call_meets_the_same_checks_of_its_input() {
    let (member, requester, long) = (&started().1, &in_group(7), &"x".repeat(256 * 1024 + 1));
    let blank = [
        calls::start_run(requester, "t", " ").into(),
        calls::create_tasks(requester, []).into(),
        calls::create_tasks(requester, [NewTask::new("")]).into(),
        calls::send_message(member, "all", "").into(),
        calls::remember(member, "t", Store::Kv, "", "text").into(),
    ];
    assert_verdict(blank, Err(RefusalKind::Invalid));
    let too_long = [
        calls::start_run(requester, "t", long).into(),
        calls::create_tasks(requester, [NewTask::new(long)]).into(),
        calls::complete_task(member, "t0001", long).into(),
    ];
    assert_verdict(too_long, Err(RefusalKind::Limit));
    assert_verdict([calls::remember(member, "t", Store::Docs, "key", long).into()], ALLOWED);
}

#[test]
fn a_programs_call_can_be_sent_as_json_but_cannot_pass_for_a_persons() {
    let mut request = json!(Request::from(calls::cancel_run(&authorised(&in_group(1)), "r0001", "")));
    assert_verdict([serde_json::from_value(request.clone()).unwrap()], ALLOWED);
    let approve = json!([{ "run": "r0001" }, { "task": { "approve": { "note": "" } } }]);
    for command in
        [json!({ "team": approve }), json!({ "handoff": [null, "stop"] }), json!({ "posts": "drop" })]
    {
        request["command"] = command;
        assert_verdict([serde_json::from_value(request.clone()).unwrap()], FORBIDDEN);
    }
}
