//! What a person or an approver is shown is whole, or names the command that has the rest.

use serde_json::{Value, json};
use troupe_core::{NoticeKind, calls};

use crate::harness::*;

/// Numbered lines, so that a piece that is lost or repeated shows.
fn long(mark: &str, lines: usize) -> String {
    Vec::from_iter((0..lines).map(|line| format!("{mark} {line:05} 🌍 and some more words."))).join("\n")
}

fn approved_by(approver: &str) -> Value {
    peers(json!({ "workflow": { "gates": { "COMPLETED": { "approver": approver } } } }))
}

#[track_caller]
fn fits(text: &str) {
    assert!(text.encode_utf16().count() <= 12_000, "it has {} bytes", text.len());
}

#[test]
fn several_long_results_are_stored_whole_and_come_a_page_at_a_time() {
    let mut world = World::running(peers(json!({})), json!([task("web"), task("api"), task("qa")]));
    let results = ["web", "api", "qa"].map(|member| (member, long(member, 500)));
    results.iter().for_each(|(member, result)| world.finish(member, result));
    fits(world.result());
    assert!(world.result().ends_with("For the next, send /team result r0001 2"));
    let (whole, stored) = (world.whole_result("r0001"), world.send(calls::run("r0001")).unwrap());
    assert_eq!(whole, stored["result"]);
    results.iter().for_each(|(_, result)| has(&whole, result));
    assert_eq!(world.whole_result("t0002"), results[1].1);

    let status = world.command("status r0001").unwrap();
    fits(&status);
    has(&status, "/team result r0001 has it all");
    refused(world.command("result r0001 0"), "There is no page 0");
    refused(world.command("result r0001 99"), "r0001 has 5 pages");
    refused(world.command("result r0001 next"), "not the number of a page");
    refused(world.command("result"), "Say what to show");
}

#[test]
fn a_text_with_no_space_in_it_is_paged_too() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.finish("web", &"🌍語".repeat(9000));
    assert_eq!(world.whole_result("r0001"), "🌍語".repeat(9000));
}

#[test]
fn a_person_who_approves_is_sent_all_the_work_with_its_caveat() {
    let mut world = World::running(approved_by("human"), json!([task("web")]));
    let work = long("Row", 900);
    world.report("web", json!({ "status": "COMPLETED", "result": work, "message": "Row 7 is a guess" }));
    let posts = world.posted(NoticeKind::Question);
    posts.iter().for_each(|post| fits(post));
    let all = posts.concat();
    work.lines().chain(["Row 7 is a guess"]).for_each(|line| assert_eq!(all.matches(line).count(), 1));
    has(posts.last().unwrap(), "/team approve t0001");
}

#[test]
fn a_document_that_was_handed_in_is_part_of_the_work() {
    let mut world = World::running(approved_by("human"), json!([task("web")]));
    let report = json!({ "action": "set", "store": "docs", "key": "report", "value": long("Row", 400) });
    world.call("web", "team_memory", report).unwrap();
    let deliverables = json!([{ "type": "doc", "doc_key": "report" }, { "type": "doc", "doc_key": "lost" }]);
    world.report(
        "web",
        json!({ "status": "COMPLETED", "result": "It is stored", "deliverables": deliverables }),
    );
    has(&world.posted(NoticeKind::Question).concat(), "Row 00399");
    has(&world.posted(NoticeKind::Question).concat(), "There is no document lost");
    world.command("approve").unwrap();
    has(&world.whole_result("t0001"), &long("Row", 400));
}

#[test]
fn work_that_would_flood_the_chat_names_its_next_page() {
    let mut world = World::running(approved_by("human"), json!([task("web")]));
    let work = long("Row", 5000);
    world.finish("web", &work);
    let posts = world.posted(NoticeKind::Question);
    assert_eq!(posts.len(), 5);
    has(posts[4], "send /team result t0001 6");
    assert_eq!(world.whole_result("t0001"), work);
}

#[test]
fn a_member_who_approves_is_briefed_with_all_the_work() {
    let mut world = World::running(approved_by("qa"), json!([task("web")]));
    world.finish("web", &long("Row", 5000));
    has(&world.turn("qa").message, &long("Row", 5000));
}

#[test]
fn a_long_question_and_the_orchestrators_words_on_it_are_whole() {
    let mut world = World::running(led(json!({})), json!([task("web")]));
    world.report("web", json!({ "status": "INPUT_REQUIRED", "message": long("Ask", 120) }));
    world.end_with("pm", &long("Advice", 120));
    for text in [world.posted(NoticeKind::Question).concat(), world.whole_result("t0001")] {
        has(&text, &long("Ask", 120));
        has(&text, &long("Advice", 120));
    }
    has(&world.command("status").unwrap(), "/team result t0001 has it all");
}

#[test]
fn a_run_that_ends_badly_leads_to_its_work_its_failure_and_its_last_feedback() {
    let mut world = World::running(peers(json!({})), json!([task("web"), task("api")]));
    world.finish("web", "The page");
    world.command("stop r0001").unwrap();
    has(world.result(), "/team result r0001 lists the completed work");
    refused(world.command("result r0001"), "Completed tasks: t0001");

    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.report("web", json!({ "status": "FAILED", "message": long("Cause", 50) }));
    has(world.result(), "/team result t0001 has it all");
    has(&world.whole_result("t0001"), &long("Cause", 50));

    let config =
        merged(approved_by("qa"), json!({ "teams": { "dev": { "workflow": { "max_rounds": 1 } } } }));
    let mut world = World::running(config, json!([task("web")]));
    for feedback in ["Again".to_owned(), long("Flaw", 50)] {
        world.finish("web", "Draft");
        world.report("qa", json!({ "status": "REVISION_REQUESTED", "message": feedback }));
    }
    has(world.result(), "/team result t0001 has it all");
    has(&world.whole_result("t0001"), &long("Flaw", 50));
}

#[test]
fn old_runs_that_wait_hide_neither_a_new_one_nor_one_that_has_just_asked() {
    let mut world = World::running(approved_by("human"), json!([task("api")]));
    world.command("stop-agent dev/api").unwrap();
    for _ in 0..8 {
        world.start(json!([task("web")]));
        world.finish("web", "Draft");
        world.advance(DAY);
    }
    world.command("start dev/api").unwrap();
    world.finish("api", "Late");
    world.start(json!([task("web")]));
    let context = world.send(calls::context(&requester())).unwrap()["text"].take();
    has(context.as_str().unwrap(), "run r0010: ");
    has(context.as_str().unwrap(), "/team approve t0001");
    has(context.as_str().unwrap(), "Also: r0006, r0005");
    assert!(world.command("status").unwrap().starts_with("dev r0010 WORKING"));
}

#[test]
fn no_reply_floods_the_chat_however_much_is_under_way() {
    let team = &led(json!({ "description": "d".repeat(200) }))["teams"]["dev"];
    let teams = serde_json::Map::from_iter((0..100).map(|number| (format!("team{number}"), team.clone())));
    let mut world = World::new(json!({ "teams": teams }));
    for number in 0..200 {
        let start =
            json!({ "action": "start", "team": format!("team{}", number % 100), "goal": long("Goal", 5) });
        world.call("requester", "team_run", start).unwrap();
    }
    for command in ["status", "list", "agents"] {
        let reply = world.command(command).unwrap();
        fits(&reply);
        has(&reply, "(Cut short. /team ");
    }
    has(&world.command("status").unwrap(), "200 runs are under way");
}

#[test]
fn the_list_of_agents_leaves_room_for_what_the_host_adds() {
    let member = json!({ "role": "Codes", "cli": "codex" });
    let members =
        serde_json::Map::from_iter((0..60).map(|number| (format!("coder{number}"), member.clone())));
    let mut world = World::new(peers(json!({ "members": members })));
    let reply = world.send(calls::command(&requester(), "team", "agents", true)).unwrap();
    has(reply["text"].as_str().unwrap(), "Some processes are left out");
    assert!((1..40).contains(&reply["processes"].as_array().unwrap().len()));
}

#[test]
fn a_block_of_code_stays_one_on_every_page() {
    let mut world = World::running(peers(json!({})), json!([task("web")]));
    world.finish(
        "web",
        &format!("Here:\n````python\n```\n{}````\nAnd {}", "a * b * c\n".repeat(1500), "more ".repeat(2000)),
    );
    let [first, second, third] =
        [1, 2, 3].map(|page| world.command(&format!("result r0001 {page}")).unwrap());
    has(&first, "a * b * c\n````\n\nPage 1 of 3");
    assert!(second.starts_with("````python\na * b * c") && second.matches("````").count() == 2);
    lacks(&third, "`");
}

#[test]
fn a_document_stays_as_it_is_under_review_and_the_result_leads_to_it() {
    let mut world = World::running(approved_by("human"), json!([task("web"), task("api")]));
    let write = json!({ "action": "set", "store": "docs", "key": "report", "value": "Sound" });
    world.call("web", "team_memory", write.clone()).unwrap();
    let deliverables = json!([{ "type": "doc", "doc_key": "report" }]);
    world.report("web", json!({ "status": "COMPLETED", "result": "Stored", "deliverables": deliverables }));
    for action in ["set", "delete"] {
        refused(
            world.call("api", "team_memory", merged(write.clone(), json!({ "action": action }))),
            "part of t0001",
        );
    }
    world.finish("api", "Done");
    for task in ["t0001", "t0002"] {
        world.command(&format!("approve {task}")).unwrap();
    }
    has(world.result(), "For the documents, send /team result t0001");
}

#[test]
fn canceling_what_a_gate_sent_back_completes_no_run_unless_other_work_passes_after_it() {
    for is_replaced in [false, true] {
        let gated = led(json!({ "workflow": { "gates": { "COMPLETED": { "approver": "human" } } } }));
        let mut world = World::running(gated, json!([task("web"), task("api")]));
        world.finish("web", "An outline");
        world.command("approve").unwrap();
        world.finish("api", "Bad");
        world.command("reject No").unwrap();
        if is_replaced {
            world.create("requester", json!({ "assign_to": "qa" })).unwrap();
        }
        world.set("requester", "t0002", "CANCELED").unwrap();
        if is_replaced {
            world.finish("qa", "Good");
            world.command("approve").unwrap();
        }
        world.call("pm", "team_run", json!({ "action": "complete", "result": "Summed up" })).unwrap();
        assert_eq!(world.status("r0001"), if is_replaced { "COMPLETED" } else { "CANCELED" });
        has(world.result(), "without having passed");
    }
}
