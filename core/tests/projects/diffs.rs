//! `/team diff`.

use serde_json::json;
use troupe_core::calls;

use crate::shop::*;

#[test]
fn a_runs_diff_has_what_landed_and_a_tasks_its_latest_hand_in() {
    let mut shop = Shop::running(plain(), json!([task("web"), task("api")]));
    assert_eq!(shop.command("diff").unwrap(), "r0001: No file changed.");
    refused(shop.command("diff t0001"), "t0001 has no diff");
    shop.deliver("web", "page", "A form");
    shop.deliver("api", "route", "bug");
    assert_eq!(
        shop.command("diff").unwrap(),
        "r0001: 1 file changed (+1 -0):\n```diff\n+++ b/page\n+A form\n```"
    );
    has(&shop.command("diff t0002").unwrap(), "```diff\n+++ b/route\n+bug\n```");
    shop.deliver("api", "route", "POST");
    shop.kill();
    assert_eq!(
        shop.send(calls::diff("r0001")).unwrap()["patch"],
        "+++ b/page\n+A form\n+++ b/route\n+POST\n"
    );
    assert_eq!(shop.send(calls::diff("t0002")).unwrap()["patch"], "+++ b/route\n+POST\n");
}

#[test]
fn a_long_diff_comes_whole_in_pages_that_each_close_their_fence() {
    let lines = Vec::from_iter((0..3000).map(|number| format!("line {number}")));
    let mut shop = Shop::running(plain(), json!([task("web")]));
    shop.deliver("web", "page", &format!("\n{}", lines.join("\n")));
    let (mut read, mut next) = (Vec::new(), Some("diff r0001".to_owned()));
    while let Some(command) = next {
        let page = shop.command(&command).unwrap();
        assert!(page.len() <= 12_000 && page.matches("```").count() == 2, "{page}");
        read.extend(page.lines().filter(|line| line.starts_with("line")).map(str::to_owned));
        next = page.split_once("send /team ").map(|(_, command)| command.to_owned());
    }
    assert_eq!(read, lines);
    refused(shop.command("diff r0001 9"), "There is no page 9. r0001 has 3 pages");
    refused(shop.command("diff r0001 last"), "not the number of a page");
}

#[test]
fn another_chat_sees_no_diff_and_no_hand_over() {
    let mut shop = Shop::finished();
    for line in ["diff", "diff r0001", "diff t0001", "status r0001", "result t0001"] {
        let reply = format!("{:?}", shop.send(calls::command(&stranger(), "team", line, false)));
        lacks(&reply, "+A form");
        lacks(&reply, "page (+1");
    }
}

#[test]
fn a_run_outside_a_project_has_no_diff() {
    let mut shop = Shop::running(peers(json!({})), json!([task("web")]));
    refused(shop.command("diff r0001"), "works in no project");
    refused(shop.command("diff"), "No recent run from this chat has worked in a project");
    refused(shop.command("diff main"), "Say what to show");
}

#[test]
fn a_bystander_in_the_runs_group_sees_its_board_and_not_its_code() {
    let mut shop = Shop::new(plain());
    let start = json!({ "action": "start", "goal": "Build", "tasks": [task("web")] });
    shop.call_from(&stranger(), "team_run", start).unwrap();
    shop.drain();
    shop.deliver("web", "page", "A form");
    let mut bystander = stranger();
    bystander.sender = Some("100".into());
    let mut ask = |line| shop.send(calls::command(&bystander, "team", line, false));
    for line in ["diff", "diff r0001", "diff t0001"] {
        refused(ask(line), "Only an authorised sender, or the one who started r0001");
    }
    lacks(&ask("status r0001").unwrap().to_string(), "page (+1");
}
