use serde_json::{Value, json};
use troupe_core::CheckOutcome;

use super::play::*;

fn command(keys: Value) -> Value {
    merged(json!({ "name": "pack", "run": ["tar", "cf"] }), keys)
}

#[test]
fn values_reach_it_as_variables_and_files() {
    let skipped = stage("skipped", "qa", json!({ "when": "false" }));
    let stages = json!([
        plain("pick-vendor", "api"),
        skipped,
        stage("aside", "qa", json!({ "depends_on": [] })),
        command(json!({ "depends_on": ["skipped"], "run_cwd": "out", "run_timeout": 9 }))
    ]);
    let inputs = json!({ "inputs": { "café": {}, "sizes": { "default": [1, 2] } } });
    let mut world = World::new(with_workflow(staged(stages), inputs));
    world.start_with(json!({ "café": "$(date) {{ 7*7 }}" })).unwrap();
    world.done(3, "Aside");
    world.done(1, "Acme");
    let wanted = json!({
        "TROUPE_GOAL": "Restock", "TROUPE_RUN": "r0001", "TROUPE_INPUT_CAFU00E9": "$(date) {{ 7*7 }}",
        "TROUPE_INPUT_SIZES": "[1,2]", "TROUPE_STAGE_PICK_VENDOR": "Acme",
    });
    let (given, check) = (world.given(), world.check());
    assert_eq!(json!(given.env), wanted);
    assert_eq!(given.files, given.env.into_iter().map(|(name, value)| (name + "_FILE", value)).collect());
    assert_eq!(
        [&check["command"], &check["cwd"], &check["timeout_ms"]],
        [&json!(["tar", "cf"]), &json!("out"), &json!(9000)]
    );
}

#[test]
fn a_value_that_does_not_fit_is_only_in_its_file_and_never_cut() {
    let sized = |bytes| "x".repeat(bytes);
    for (values, in_variables) in [
        (vec![sized(16_384)], 1),
        (vec![sized(16_385)], 0),
        (vec!["a\0b".into()], 0),
        (vec![sized(16_000); 5], 4),
    ] {
        let names = (0..values.len()).map(|n| format!("v{n}"));
        let inputs = Value::from_iter(names.clone().map(|name| (name, json!({}))));
        let mut world =
            World::new(with_workflow(staged(json!([command(json!({}))])), json!({ "inputs": inputs })));
        world.start_with(names.zip(values.clone()).collect()).unwrap();
        let given = world.given();
        assert_eq!(given.env.keys().filter(|name| name.contains("INPUT")).count(), in_variables);
        assert!(
            values
                .iter()
                .enumerate()
                .all(|(n, value)| given.files[&format!("TROUPE_INPUT_V{n}_FILE")] == *value)
        );
    }
}

#[test]
fn what_it_prints_is_its_output() {
    for (keys, printed, output) in [
        (json!({}), "  a\nb\n", r#""  a\nb""#),
        (json!({}), "", r#""""#),
        (json!({}), "none\n", r#""none""#),
        (json!({ "output": { "type": "array" } }), "[1, 2]\n", "[1,2]"),
    ] {
        let next = stage("use", "web", json!({ "instructions": "Got {{ [stages.pack.output] }}." }));
        let mut world = begin(staged(json!([command(keys), next])));
        world.print(printed);
        has(&world.on(2).message, &format!("Got [{output}]."));
    }
}

#[test]
fn its_failure_runs_the_handler_unless_it_could_not_start() {
    let endings: [(_, fn(&mut World), _); 6] = [
        (json!({}), |world| world.end_check(CheckOutcome::Failed, "Disk full"), "Disk full"),
        (json!({}), |world| world.advance(400 * SECOND), "timed out"),
        (json!({}), |world| world.print(&"x".repeat(256 * 1024 + 1)), "256 KiB"),
        (json!({ "output": { "type": "array" } }), |world| world.print("{}"), "not of type \"array\""),
        (json!({ "output": { "type": "array" } }), |world| world.print(""), "not JSON"),
        (json!({ "fail_if": "'WARN' in output" }), |world| world.print("WARN: old"), "WARN: old"),
    ];
    let started = |keys| {
        let mut world =
            begin(handled(json!([plain("build", "web"), command(keys)]), json!({ "pack": "build" })));
        world.done(1, "Built");
        world
    };
    for (keys, end, words) in endings {
        let mut world = started(keys);
        end(&mut world);
        has(&world.on(1).message, words);
        world.done(1, "Built again");
        if ["timed out", "256 KiB"].contains(&words) {
            assert_eq!(world.commands_started(), 1, "it may have done its work");
            world.command("answer again").unwrap();
        }
        assert_eq!(
            (world.checks.len(), world.given().env["TROUPE_STAGE_BUILD"].as_str()),
            (1, "Built again")
        );
    }
    let mut world = started(json!({}));
    world.end_check(CheckOutcome::NotStarted, "tar: not found");
    world.failed_with("could not start: tar: not found");
}

#[test]
fn it_runs_where_the_files_are() {
    let agent = |stages: Value| {
        let mut world = begin(with_team(staged(stages), json!({ "members": { "qa": { "tools": "none" } } })));
        while let Some(task) = world.busy().pop() {
            if world.on(task).member == "qa" { world.reply(task, "Fine") } else { world.done(task, "Built") }
        }
        while world.check()["command"][0] != "tar" {
            world.print("");
        }
        world.check()["agent"].as_str().unwrap().to_owned()
    };
    let (pack, named) = (command(json!({})), json!({ "name": "make", "run": ["make"], "role": "api" }));
    has(&agent(json!([pack])), "web");
    has(&agent(json!([plain("a", "web"), plain("b", "api"), plain("c", "qa"), pack])), "api");
    has(&agent(json!([plain("a", "web"), named, pack])), "api");
    has(&agent(json!([plain("a", "api"), command(json!({ "role": "web" }))])), "web");
}

#[test]
fn commands_fan_out_one_at_a_time_unless_more_are_asked_for() {
    for (keys, at_once) in [(json!({}), 1), (json!({ "max_parallel": 2 }), 2)] {
        let each = merged(json!({ "for_each": "stages.pick.output.vendors", "max_failures": 1 }), keys);
        let mut world = begin(staged(json!([pick(), command(each), { "name": "sum", "run": ["jq"] }])));
        world.put_out(1, json!({ "vendors": ["Acme", "Bolt", "Core"], "risky": true }));
        let env = world.given().env;
        assert_eq!(
            (world.checks.len(), &*env["TROUPE_ITEM"], &*env["TROUPE_STAGE_PICK"]),
            (at_once, "Acme", r#"{"risky":true}"#)
        );
        world.print("5\n");
        world.end_check(CheckOutcome::Failed, "No route");
        world.print("7\n");
        assert_eq!(world.given().env["TROUPE_STAGE_PACK"], r#"["5","7"]"#);
        world.print("12");
        assert_eq!((world.wakes.len(), world.status("r0001").as_str()), (1, "COMPLETED"));
    }
}

#[test]
fn no_member_reports_for_a_command() {
    let beside = stage("write", "web", json!({ "depends_on": [] }));
    let mut world = begin(staged(json!([command(json!({ "role": "api" })), beside])));
    for (who, status) in [("web", "COMPLETED"), ("web", "FAILED"), ("requester", "COMPLETED")] {
        refused(world.set(who, "t0001", status), "No member works on t0001");
    }
    refused(world.update("requester", "t0001", json!({ "assign_to": "web" })), "cannot be reassigned");
    assert_eq!((world.commands_started(), world.checks.len()), (1, 1));
}

#[test]
fn commands_alone_cannot_loop_for_ever() {
    let mut world = begin(handled(json!([command(json!({}))]), json!({ "pack": "pack" })));
    while !world.checks.is_empty() && world.commands_started() < 50 {
        world.end_check(CheckOutcome::Failed, "Disk full");
    }
    assert_eq!(world.commands_started(), 11);
    world.failed_with("max_rounds");
}

#[test]
fn no_member_has_a_finished_command_run_again() {
    let beside = stage("write", "api", json!({ "depends_on": [] }));
    let mut world = begin(staged(json!([command(json!({})), beside])));
    world.print("Packed");
    drop(world.set("api", "t0001", "REVISION_REQUESTED"));
    assert_eq!(world.commands_started(), 1);
}

#[test]
fn one_that_may_have_done_its_work_is_not_resumed_unasked() {
    for (outcome, started) in [(CheckOutcome::Unclear, 1), (CheckOutcome::Failed, 2)] {
        let mut world = begin(staged(json!([command(json!({}))])));
        world.end_check(outcome, "(it ended)");
        world.resume();
        assert_eq!(world.commands_started(), started, "{outcome:?}");
    }
}

#[test]
fn an_item_is_not_given_the_input_that_its_list_is() {
    let config = staged(json!([command(json!({ "for_each": "inputs.names" }))]));
    let inputs = json!({ "inputs": { "names": { "default": ["a", "b"] }, "others": { "default": ["c"] } } });
    let given = begin(with_workflow(config, inputs)).given();
    assert_eq!((&*given.env["TROUPE_ITEM"], &*given.env["TROUPE_INPUT_OTHERS"]), ("a", r#"["c"]"#));
    assert!(!given.files.contains_key("TROUPE_INPUT_NAMES_FILE"));
}

#[test]
fn a_number_that_would_be_rounded_fails_it() {
    let config = staged(json!([command(json!({ "output": { "type": "object" } }))]));
    let mut world = begin(config.clone());
    world.print(r#"{"id": 123456789012345678901234}"#);
    world.failed_with("Put it in quotes");
    let mut world = begin(config);
    world.print(r#"{"id": 12345678901234567890, "key": "123456789012345678901234"}"#);
    has(world.last(troupe_core::NoticeKind::Result), "12345678901234567890,");
}

#[test]
fn an_item_that_ran_and_was_canceled_at_its_gate_is_not_run_again_unasked() {
    let mut world =
        begin(staged(json!([command(json!({ "for_each": ["a"], "gate": { "approver": "human" } }))])));
    world.print("sent");
    world.set("requester", "t0002", "CANCELED").unwrap();
    world.resume();
    assert_eq!(world.commands_started(), 1);
    world.command("answer again").unwrap();
    assert_eq!(world.commands_started(), 2);
}

#[test]
fn a_scheduled_runs_command_gets_the_last_result_and_what_only_if_printed() {
    let schedule = json!({
        "cron": "0 * * * *", "timezone": "UTC", "team": "dev", "goal": "Pack", "to": "telegram:7", "only_if": ["look"],
    });
    let config = merged(staged(json!([command(json!({}))])), json!({ "schedules": { "hourly": schedule } }));
    let mut world = World::new(config.clone());
    world.restart(config, 0);
    for (printed, is_first) in [("3 tickets", true), ("", false)] {
        world.advance(3_600_000);
        world.print(printed);
        let given = world.given();
        let (last, only_if) = (&given.env["TROUPE_LAST_RESULT"], &given.env["TROUPE_ONLY_IF"]);
        assert_eq!((last.is_empty(), last.contains("Packed")), (is_first, !is_first), "{last}");
        assert_eq!(only_if, printed);
        assert_eq!(
            [&given.files["TROUPE_LAST_RESULT_FILE"], &given.files["TROUPE_ONLY_IF_FILE"]],
            [last, only_if]
        );
        world.print("Packed");
    }
}
