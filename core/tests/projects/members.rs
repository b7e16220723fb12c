//! Members of each kind, their deliverables, and `team_files`.

use serde_json::{Value, json};
use troupe_core::git::GitStep;
use troupe_core::{Origin, calls};

use crate::shop::*;

fn with_members(members: Value) -> Value {
    in_shop(peers(json!({ "members": members })))
}

fn has_files_tool(shop: &Shop, origin: &Origin) -> bool {
    shop.engine.config().tools_for(origin).iter().any(|tool| tool.name == "team_files")
}

#[test]
fn a_member_with_no_tools_gets_the_diff_and_no_worktree() {
    let config = with_members(json!({ "qa": { "tools": "none" } }));
    let mut shop = Shop::running(config, json!([task("web"), after("qa", &["web"])]));
    shop.deliver("web", "page", "A form");
    assert_eq!(shop.launch("qa").folder, None);
    has(&shop.turn("qa").message, "+A form");
    shop.end_with("qa", "The form lacks a label, and is otherwise sound.");
    shop.drain();
    assert_eq!((shop.status("r0001"), shop.times_done("prepare")), ("COMPLETED".into(), 1));
    has(shop.result(), "verify (test) passed");
}

#[test]
fn a_member_with_no_tools_does_not_hand_in_the_files_that_another_left() {
    let config = with_members(json!({ "qa": { "tools": "none" } }));
    let mut shop = Shop::running(config, json!([task("web")]));
    shop.deliver("web", "page", "bug");
    shop.update("requester", "t0001", json!({ "assign_to": "qa" })).unwrap();
    shop.end_with("qa", "The page needs no change after all.");
    shop.drain();
    has(shop.result(), "is complete");
    assert_eq!([shop.on(BRANCH), shop.on("troupe/r0001-t0001")], ["", "page=bug"]);
}

#[test]
fn a_command_line_member_works_in_the_worktree_whatever_its_cwd() {
    let config = with_members(json!({ "web": { "cli": "codex" } }));
    let mut shop = Shop::running(config, json!([task("web")]));
    assert!(shop.launch("web").cli.is_some());
    assert!(!has_files_tool(&shop, &shop.turn("web").origin));
    shop.deliver("web", "page", "A form");
    assert_eq!(shop.on(BRANCH), "page=A form");
}

#[test]
fn a_spawned_member_gets_a_worktree_and_may_look_at_its_files() {
    let mut shop = Shop::running(in_shop(led(json!({ "dynamic": { "max_members": 6 } }))), json!([]));
    let spawn = json!({ "action": "spawn_agent", "name": "ann", "type": "coder", "system_prompt": "Codes" });
    shop.call("pm", "team_member", spawn).unwrap();
    shop.create("pm", json!({ "assign_to": "ann" })).unwrap();
    shop.drain();
    assert!(shop.launch("ann").grant.unwrap().tools.contains(&"team_files".to_owned()));
    assert!(has_files_tool(&shop, &shop.turn("ann").origin));
    let query = shop.call("ann", "team_files", json!({ "action": "list" })).unwrap();
    assert_eq!(query["worktree"], shop.folder("ann"));
    shop.hand_in("ann", "page", "A form");
    shop.call("pm", "team_member", json!({ "action": "destroy_agent", "name": "ann" })).unwrap();
    shop.drain();
    assert_eq!([shop.status("t0001"), shop.on(BRANCH)], ["COMPLETED", "page=A form"]);
}

#[test]
fn a_member_that_hands_in_by_its_reply_has_its_files_committed() {
    let mut shop =
        Shop::running(with_members(json!({ "web": { "hand_in": "reply" } })), json!([task("web")]));
    shop.write("web", "page", "A form");
    shop.end_with("web", "I have added the form to the page.");
    shop.drain();
    assert_eq!(shop.on(BRANCH), "page=A form");
}

#[test]
fn a_deliverable_is_looked_for_in_the_worktree_and_named_by_its_path_there() {
    let mut shop = Shop::running(gated(json!({ "require_deliverables": true })), json!([task("web")]));
    let file = format!("{}/out/report.pdf", shop.folder("web"));
    let hand_in = |path: &str| json!({ "status": "COMPLETED", "deliverables": [{ "type": "file", "path": path }], "result": "Done" });
    shop.store.files.push("/ws/out/report.pdf".into());
    refused(shop.update("web", "t0001", hand_in("out/report.pdf")), "does not exist");
    shop.store.files.push(file.clone());
    shop.report("web", hand_in(&file));
    let Work::Git(job) = shop.until("close").work else { panic!("it is a git job") };
    let GitStep::Close { worktrees, .. } = job.step else { panic!("it is the close") };
    assert_eq!(worktrees[0].deliverables, ["out/report.pdf"]);
}

#[test]
fn team_files_is_offered_to_members_of_a_project_who_may_lack_exec() {
    let members = json!({
        "api": { "tools": { "allow": ["read", "exec"] } },
        "qa": { "tools": { "allow": ["read", "exec"], "deny": ["exec"] } },
    });
    let tasks = json!([task("web"), task("api"), task("qa")]);
    let shop = Shop::running(with_members(members), tasks.clone());
    assert_eq!(
        ["web", "api", "qa"].map(|it| has_files_tool(&shop, &shop.turn(it).origin)),
        [true, false, true]
    );
    assert!(!has_files_tool(&shop, &requester()));

    let mut shop = Shop::running(peers(json!({})), tasks);
    assert!(!has_files_tool(&shop, &shop.turn("web").origin));
    refused(shop.call("web", "team_files", json!({ "action": "list" })), "works in no project");
}

#[test]
fn team_files_reaches_only_the_callers_own_worktree_while_its_run_lasts() {
    let mut shop = Shop::running(plain(), json!([task("web"), task("api")]));
    let search = json!({ "action": "search", "text": "login", "path": "src", "task_id": "t0002" });
    let query = json!({ "worktree": shop.folder("web"), "path": "src", "text": "login" });
    assert_eq!(shop.call("web", "team_files", search.clone()), Ok(query));
    refused(shop.call("web", "team_files", json!({ "action": "search" })), "what to search for");
    refused(shop.call("requester", "team_files", search.clone()), "Only members");
    shop.command("stop r0001").unwrap();
    assert!(shop.call("web", "team_files", search).is_err());
}

#[test]
fn a_member_reads_the_diffs_of_its_own_chat_only() {
    let mut shop = Shop::running(plain(), json!([task("web"), task("api")]));
    shop.deliver("web", "page", "A form");
    let of_task = json!({ "action": "diff", "task_id": "t0001" });
    for args in [json!({ "action": "diff" }), of_task.clone()] {
        has(shop.call("api", "team_files", args).unwrap()["diff"].as_str().unwrap(), "+A form");
    }
    let start = json!({ "action": "start", "goal": "Other", "tasks": [task("qa")] });
    shop.send(calls::tool(&stranger(), "team_run", start)).unwrap();
    shop.drain();
    assert!(shop.call("qa", "team_files", of_task).is_err());
}
