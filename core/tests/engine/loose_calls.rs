//! Calls as real models send them. Each is read where it can mean one thing, and else refused with an example.

use serde_json::{Value, json};

use crate::harness::*;

fn planning() -> World {
    World::running(led(json!({})), json!([]))
}

fn clean(tool: &str, args: Value) -> Result<Value, String> {
    load(&led(json!({}))).normalize_arguments(tool, args).map_err(|why| why.to_string())
}

#[test]
fn other_spellings_mean_the_same_as_the_clean_call() {
    let done = json!({ "action": "update", "status": "COMPLETED", "result": "4417" });
    let with_id = merged(done.clone(), json!({ "task_id": "t0001" }));
    let one = json!({ "action": "create", "tasks": [{ "description": "Add", "assign_to": "web" }] });
    for (tool, loose, meant) in [
        (
            "team_task",
            json!({ "action": "update", "taskId": "t0001", "Status": "done", "answer": 4417 }),
            &with_id,
        ),
        (
            "team_task",
            json!({ "action": "complete", "id": "t0001", "status": "done", "result": "4417" }),
            &with_id,
        ),
        ("team_task", json!({ "status": "Complete", "result": "4417" }), &done),
        ("team_task", json!({ "name": "team_task", "arguments": done.to_string() }), &done),
        ("team_task", json!(format!("```json\n{done}\n```")), &done),
        (
            "team_task",
            merged(
                done.clone(),
                json!({ "run_id": "N/A", "cursor": 0, "learning": "none", "filter": "null", "extra": "" }),
            ),
            &done,
        ),
        ("team_task", json!({ "tasks": "[{'description': 'Add', 'assignee': 'web',}]" }), &one),
        (
            "team_task",
            json!({ "action": "add", "tasks": [{ "task": "Add", "agent": "web" }, { "description": "", "depends_on": [""] }, "none"] }),
            &one,
        ),
        (
            "team_task",
            json!({ "action": "list", "filterStatus": "in_progress, error" }),
            &json!({ "action": "query", "filter_status": ["WORKING", "FAILED"] }),
        ),
        (
            "team_send",
            json!({ "recipient": "qa", "text": "none", "topic": "none", "expectReply": "n/a" }),
            &json!({ "to": "qa", "message": "none" }),
        ),
        (
            "team_run",
            json!({ "action": "status", "id": "r0001" }),
            &json!({ "action": "status", "run_id": "r0001" }),
        ),
        (
            "team_memory",
            json!({ "action": "put", "key": "k", "content": "" }),
            &json!({ "action": "set", "key": "k", "value": "" }),
        ),
        (
            "team_handoff",
            json!({ "action": "send", "recipient": "rex", "task": "Add", "file": "none" }),
            &json!({ "action": "send", "to": "rex", "task": "Add" }),
        ),
    ] {
        assert_eq!(&clean(tool, loose.clone()).unwrap(), meant, "{loose}");
        assert_eq!(&clean(tool, meant.clone()).unwrap(), meant);
    }
}

#[test]
fn what_could_mean_two_things_is_refused_with_a_call_that_works() {
    for (args, cause) in [
        (
            json!({ "action": "create", "tasks": r#"[{"description": "Collect"}, {"description": "Check""# }),
            "broken",
        ),
        (json!({ "action": "create", "tasks": [r#"{"description": "Collect", "#] }), "broken"),
        (json!({ "action": "create", "tasks": "```json\n[{\"description\": \"Collect\"}" }), "broken"),
        (json!({ "action": "create", "description": "Add", "required_skills": r#"["sql", "cha"# }), "broken"),
        (json!({ "action": "update", "id": "t0001", "task_id": "t0002" }), "given twice"),
        (json!({ "action": "complete", "status": "FAILED" }), "not a choice"),
        (json!({ "description": "Add", "status": "PENDING" }), "action: Required"),
        (json!({ "task_id": "t0001", "description": "Add, but shorter" }), "action: Required"),
        (json!({ "description": "Add", "output": "4417" }), "action: Required"),
        (json!({ "action": "status", "status": "COMPLETED", "result": "4417" }), "not a choice"),
        (json!({ "action": "submit", "outcome": "failed" }), "Unknown key"),
    ] {
        let why = clean("team_task", args).unwrap_err();
        has(&why, cause);
        let example: Value =
            serde_json::from_str(why.split_once("A call looks like this: ").unwrap().1).unwrap();
        let mut world = World::running(peers(json!({})), json!([task("web")]));
        world.call("web", "team_task", example).unwrap();
    }
}

#[test]
fn words_in_brackets_are_words() {
    for text in ["[urgent] Collect the figures", "{name} is a blank to fill", "[1] Collect"] {
        let mut world = World::running(led(json!({})), json!(text));
        assert_eq!(world.task("t0001")["description"], text);
    }
}

#[test]
fn padding_changes_nothing() {
    let mut world = World::running(led(json!({})), json!([task("web"), task("api")]));
    world
        .call("api", "team_send", json!({ "to": "web", "message": "Use March", "topic": "", "data": "{}" }))
        .unwrap();
    let padded = json!({ "action": "read", "source": "inbox", "topic": "*", "limit": 0, "since": "", "cursor": "", "team": "none" });
    assert_eq!(
        world.call("web", "team_inbox", padded.clone()).unwrap()["messages"][0]["message"],
        "Use March"
    );
    let of_events = world.call("web", "team_inbox", merged(padded, json!({ "source": "events" })));
    assert_eq!(of_events.unwrap()["source"], "event_queue");
    let blanks = json!([{ "type": "", "path": "" }, { "type": "file", "path": "", "url": "N/A" }, {}]);
    let fields = json!({ "status": "COMPLETED", "result": "none", "deliverables": blanks, "depends_on": ["", "none"], "assign_to": "null" });
    world.update("web", "t0001", fields).unwrap();
    let task = world.task("t0001");
    assert_eq!((&task["result"], &task["deliverables_count"]), (&json!("none"), &json!(0)));
}

#[test]
fn a_word_for_nothing_is_left_out_unless_something_has_that_name() {
    let nothing = json!({ "assign_to": "none", "depends_on": ["N/A"], "required_skills": ["null", "api"] });
    let created = planning().create("pm", nothing.clone()).unwrap();
    assert_eq!(
        (&created["assigned_to"], &created["routing_reason"]),
        (&json!("api"), &json!("skill_exact_match"))
    );
    let mut world = World::running(led(json!({ "members": { "None": { "role": "Writes" } } })), json!([]));
    assert_eq!(world.create("pm", nothing).unwrap()["assigned_to"], "None");
}

#[test]
fn a_list_in_one_text_is_that_list() {
    for skills in ["test, css", "['test', 'css']", "[test, css]", "[\"test, css\"]"] {
        let created = planning().create("pm", json!({ "required_skills": skills })).unwrap();
        assert_eq!(
            (&created["assigned_to"], &created["routing_reason"]),
            (&json!("qa"), &json!("skill_exact_match"))
        );
    }
}

#[test]
fn a_name_from_an_earlier_call_means_that_task() {
    let mut world = planning();
    for name in ["Sums", "add, then check", "twin", "twin"] {
        world.create("pm", json!({ "name": name, "assign_to": "@web" })).unwrap();
    }
    for (written, meant) in [
        ("sums", json!(["t0001"])),
        ("add, then check", json!(["t0002"])),
        ("sums, t0003", json!(["t0001", "t0003"])),
    ] {
        let id = world.create("pm", json!({ "depends_on": written })).unwrap()["task_id"].take();
        assert_eq!(world.task(id.as_str().unwrap())["depends_on"], meant);
    }
    refused(world.create("pm", json!({ "depends_on": "twin" })), "Give one id: t0003, t0004");
    assert_eq!(
        world.update("web", "sums", json!({ "status": "done", "result": "4417" })).unwrap()["task_id"],
        "t0001"
    );
}

#[test]
fn an_update_with_no_id_is_for_the_one_task_in_hand() {
    let mut world =
        World::running(led(json!({})), json!([task("web"), merged(task("web"), json!({ "name": "b" }))]));
    let done = json!({ "action": "update", "status": "COMPLETED", "result": "Made" });
    world.set("web", "t0002", "WORKING").unwrap();
    refused(world.call("web", "team_task", done.clone()), "\"task_id\" is required");
    world.set("web", "t0001", "COMPLETED").unwrap();
    assert_eq!(world.call("web", "team_task", done).unwrap()["task_id"], "t0002");
}

#[test]
fn a_word_for_handing_in_is_never_an_approval() {
    for action in ["submit", "done", "finish", "complete", "hand_in"] {
        let gates = json!({ "gates": { "COMPLETED": { "approver": "qa" } } });
        let mut world = World::running(led(json!({ "workflow": gates })), json!([task("web")]));
        world.call("web", "team_task", json!({ "action": action, "result": "4417" })).unwrap();
        refused(
            world.call("qa", "team_task", json!({ "action": action, "feedback": "Rejected" })),
            "Give your verdict",
        );
        assert_eq!(
            world.call("qa", "team_task", json!({ "action": "approve" })).unwrap()["status"],
            "COMPLETED"
        );

        let mut world = World::running(led(json!({})), json!([task("web")]));
        world.call("web", "team_task", json!({ "action": action, "result": "4417" })).unwrap();
        assert_eq!(world.status("t0001"), "COMPLETED");
    }
}

#[test]
fn an_id_is_never_taken_for_something_new() {
    let mut world = planning();
    refused(
        world.call("requester", "team_run", json!({ "run_id": "r0001", "goal": "In French" })),
        "action: Required",
    );
    refused(
        world.call(
            "pm",
            "team_task",
            json!({ "action": "create", "task": "Write the docs", "note": "urgent" }),
        ),
        "Give \"description\"",
    );
}

#[test]
fn an_approver_that_gives_no_verdict_is_shown_a_call_that_does() {
    let gates = json!({ "gates": { "COMPLETED": { "approver": "qa" } } });
    let mut world = World::running(led(json!({ "workflow": gates })), json!([task("web")]));
    world.finish("web", "4417");
    for fields in [json!({}), json!({ "result": "Wrong" }), json!({ "message": "Looks good" })] {
        refused(world.update("qa", "t0001", fields), "t0001 waits for your approval. Give your verdict");
    }
    assert_eq!(world.task("t0001")["result"], "4417");

    let refusal = world.update("qa", "t0001", json!({})).unwrap_err();
    let shown = refusal[refusal.find('{').unwrap()..].trim_end_matches('.');
    world.call("qa", "team_task", serde_json::from_str(shown).unwrap()).unwrap();
    assert_eq!(world.status("t0001"), "COMPLETED");
}

#[test]
fn a_run_is_looked_up_with_the_words_for_looking_up_a_task() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    for action in ["query", "get"] {
        assert_eq!(world.call("web", "team_run", json!({ "action": action })).unwrap()["run_id"], "r0001");
    }
}
