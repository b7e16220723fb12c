//! Workflows from their start to their result.

use serde_json::{Value, json};
use troupe_core::{NoticeKind, Severity, WakeReason};

use super::play::*;

const MANUAL: &str = include_str!("../../../../docs/workflows.md");

fn first_example() -> Value {
    serde_json::from_str(MANUAL.split("```json").nth(1).unwrap().split("```").next().unwrap()).unwrap()
}

#[test]
fn a_job_with_every_kind_of_stage_takes_seven_turns() {
    let mut world = begin(staged(json!([
        plain("needs", "api"),
        stage("stock", "qa", json!({ "depends_on": [] })),
        merged(pick(), json!({ "depends_on": ["needs", "stock"] })),
        quote(json!({ "max_parallel": 3 })),
        stage("customs", "qa", json!({ "when": "stages.pick.output.risky" })),
        { "name": "pack", "run": ["tar", "cf", "quotes.tar", "quotes"] },
        stage("report", "web", json!({ "gate": { "approver": "human" } })),
    ])));
    assert_eq!(world.busy(), [1, 2]);
    world.done(2, "None left");
    world.done(1, "Ten cells");
    world.put_out(3, json!({ "vendors": ["Acme", "Bolt", "Core"], "risky": false }));
    assert_eq!(world.busy(), [8, 9, 10]);
    [10, 8, 9].into_iter().for_each(|item| world.done(item, &format!("Price {item}")));
    assert_eq!(world.check()["command"], json!(["tar", "cf", "quotes.tar", "quotes"]));
    world.print("Packed\n");
    let all = ["Ten cells", "None left", "Acme", "Price 8", "Price 9", "Price 10", "skipped", "Packed"];
    in_order(&world.on(7).message, &all);
    world.done(7, "Buy from Bolt");
    assert_eq!(world.status("r0001"), "WORKING");
    world.command("approve t0007").unwrap();
    assert_eq!(world.result(), "dev r0001 is complete.\n\nBuy from Bolt");
    assert_eq!((world.wakes.len(), world.run("r0001")["usage"]["turns"].take()), (7, json!(7)));
}

#[test]
fn the_manuals_example_does_what_the_manual_says() {
    for is_risky in [true, false] {
        let mut world = World::new(first_example());
        world.start_with(json!({ "part": "18650 cells" })).unwrap();
        has(&world.on(1).message, "Find three vendors of 18650 cells.");
        world.put_out(1, json!({ "vendors": ["Acme", "Bolt", "Core"], "risky": is_risky }));
        // "`customs` runs beside those if the part is risky."
        let busy = world.busy();
        assert_eq!((busy.contains(&3), busy.contains(&6)), (is_risky, true), "{busy:?}");
        while let Some(task) = world.busy().into_iter().find(|task| *task != 4) {
            if task == 7 { world.fail(7, "No website") } else { world.done(task, &format!("Found {task}")) }
        }
        in_order(
            &world.on(4).message,
            &["Found 6", "Found 8", "Bolt", "No website", "Recommend one vendor."],
        );
        world.reply(4, "Buy from Acme");
        assert!(world.checks.is_empty(), "the command waits for the approval");
        world.command("approve t0004").unwrap();
        assert_eq!(world.given().files["TROUPE_STAGE_REPORT_FILE"], "Buy from Acme");
        world.print("");
        has(world.result(), "Buy from Acme");
    }
}

#[test]
fn the_manuals_error_is_the_one_that_its_example_gives() {
    let mut config = first_example();
    config["teams"]["buying"]["workflow"]["template"]["stages"][2]["when"] = json!("stages.quote.output");
    has(MANUAL, &load(&config).problems()[0].to_string());
}

#[test]
fn an_orchestrator_plans_nothing_and_sums_up() {
    let mut world = picked(led(template(json!([pick(), quote(json!({}))]))), &["Acme", "Bolt"]);
    world.done(3, "Five euros");
    world.done(4, "Six euros");
    assert_eq!(
        (world.woken(), world.turn("pm").reason),
        (vec!["web", "api", "api", "pm"], WakeReason::WrapUp)
    );
    in_order(&world.turn("pm").message, &["Five euros", "Six euros"]);
    world.end_with("pm", "Acme is cheaper");
    has(world.result(), "Acme is cheaper");
}

#[test]
fn a_peer_teams_result_is_that_of_its_last_stages() {
    let side = |name, role| stage(name, role, json!({ "depends_on": ["draft"] }));
    let mut world =
        begin(staged(json!([plain("draft", "web"), side("french", "api"), side("german", "qa")])));
    [(1, "Hello"), (3, "Hallo"), (2, "Bonjour")].into_iter().for_each(|(task, text)| world.done(task, text));
    in_order(world.result(), &["Bonjour", "Hallo"]);
    lacks(world.result(), "Hello");

    let mut world =
        picked(staged(json!([pick(), quote(json!({ "max_failures": 1 }))])), &["Acme", "Bolt", "Core"]);
    world.done(3, "Five euros");
    world.fail(4, "No website");
    world.done(5, "Six euros");
    in_order(world.result(), &["Acme", "Five euros", "Core", "Six euros", "Bolt", "No website"]);

    let mut world =
        begin(staged(json!([plain("draft", "web"), stage("post", "api", json!({ "when": "false" }))])));
    world.done(1, "The draft");
    has(world.result(), "The draft");
}

#[test]
fn a_config_in_the_style_of_agent_teams_is_valid_and_warns_of_the_role() {
    let members = json!({
        "lead": { "role": "Leads the team", "can_delegate": true },
        "dev": { "role": "Backend developer", "skills": ["backend", "api"], "cli": "claude" },
        "reviewer": { "role": "Code reviewer", "skills": ["review"] },
    });
    let stages = json!([
        stage("implement", "developer", json!({ "skills": ["backend"] })),
        plain("review", "reviewer")
    ]);
    let workflow = json!({
        "template": { "stages": stages, "fail_handlers": { "review": "implement" } },
        "gates": { "COMPLETED": { "require_deliverables": true, "require_result": true } },
    });
    let team = json!({
        "description": "Builds", "coordination": "orchestrator", "orchestrator": "lead",
        "members": members, "workflow": workflow,
    });
    let config = load(&json!({ "teams": { "dev": team } }));
    let [warning] = config.problems() else { panic!("{:?}", config.problems()) };
    assert_eq!(warning.severity, Severity::Warning);
    in_order(&warning.to_string(), &["stages[0].role", "\"developer\"", "by its skills to dev"]);

    let mut world = World::with(config);
    world.start(json!([]));
    let work =
        json!({ "result": "Built", "deliverables": [{ "type": "url", "url": "https://example.org/1" }] });
    refused(world.submit(1, json!({ "result": "Built" })), "needs a deliverable");
    world.submit(1, work.clone()).unwrap();
    world.fail(2, "No tests");
    world.submit(1, work.clone()).unwrap();
    world.submit(2, work).unwrap();
    assert_eq!(world.woken(), ["dev", "reviewer", "dev", "reviewer", "lead"]);
    assert_eq!(world.posted(NoticeKind::Question), [""; 0]);
}
