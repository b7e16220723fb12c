//! Every kind of team can be played, under every kind of fault.

use super::*;

/// What is not judged, other than for want of plays.
fn doubts(report: &Value) -> Vec<&str> {
    let all = report["not_judged"].as_array().unwrap().iter().map(|doubt| doubt["words"].as_str().unwrap());
    all.filter(|words| !words.contains("Use --plays")).collect()
}

#[test]
fn the_starters_have_no_findings() {
    let mut played = 0;
    for path in fs::read_dir(examples()).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() || fs::read_to_string(&path).unwrap().contains("\"teams\"") {
            let ran = rehearse_file(&path, &["--json", "--plays=13"]);
            let team = ran.json()["teams"][0].take();
            assert_eq!((ran.code, doubts(&team)), (Some(0), vec![]), "{team:#}");
            assert_eq!(team["never_reached"], json!({ "members": [], "stages": [] }));
            played += 1;
        }
    }
    assert!(played >= 8);
}

#[test]
fn every_kind_of_team_completes_with_no_faults_and_ends_with_many() {
    let dynamic = with(&led_by(&peers(&["chief"]), "chief"), "teams.t.dynamic", json!(true));
    let mut project = led_by(&peers(&["lead", "coder", "judge"]), "lead");
    for (key, value) in [
        ("projects.shop", json!({ "path": "nowhere", "setup": ["npm", "ci"], "verify": ["npm", "test"] })),
        ("teams.t.projects", json!(["shop"])),
        ("teams.t.requesters", json!(["telegram:42"])),
        (
            "teams.t.members.coder",
            json!({ "role": "Codes", "cli": "codex", "cli_options": { "edit": true } }),
        ),
        ("teams.t.workflow.gates.COMPLETED", json!({ "approver": "judge", "require_deliverables": true })),
        ("schedules.often", json!({ "cron": "* * * * *", "team": "t", "goal": "Tidy up" })),
    ] {
        project = with(&project, key, value);
    }
    let stages = json!([
        { "name": "list", "run": ["ls"] },
        { "name": "each", "for_each": "stages.list.output", "instructions": "Read {{ item.name }}" },
        { "name": "send", "run": ["mail"], "gate": { "approver": "human" } },
    ]);
    let commands = with(&workflow(&["ann"], stages), "teams.t.members.ann.tools", json!("none"));
    let host = json!({
        "agents": { "entries": { "main": {}, "rex": {} } },
        "plugins": { "entries": { "troupe": { "config": with(&pipeline(), "teams.t.members.bob.agent", json!("rex")) } } },
    });
    for config in [dynamic, project, commands, host] {
        let calm = report_with(&config, &["--plays=3"]);
        assert_eq!((&calm["endings"]["completed"]["plays"], doubts(&calm)), (&json!(3), vec![]));
        let rough = report_with(&config, &["--plays=10", "--faults=40", "--crashes=15"]);
        assert_eq!((findings(&rough), &rough["endings"]["unfinished"]), (vec![], &Value::Null));
    }
}

#[test]
fn each_kind_of_fault_turns_up_in_a_timeline() {
    let args = |seed: u32| format!("--seed={seed} --faults=70 --crashes=15 --rejections=50");
    let play = |seed| rehearse(&pipeline(), &Vec::from_iter(args(seed).split(' '))).stdout;
    let timelines = String::from_iter((4..=10).map(play));
    for words in [
        "fails with an error",
        "goes silent",
        "stalls",
        "rate limit",
        "asks a question",
        "fails review",
        "is back",
    ] {
        assert!(timelines.contains(words), "{words}");
    }
}

#[test]
fn a_run_that_would_go_round_for_ever_is_broken_off() {
    let config = with(
        &peers(&["ann"]),
        "teams.t.workflow",
        json!({ "max_rounds": 0, "gates": { "COMPLETED": { "verify": ["test"] } } }),
    );
    let report = report_with(&config, &["--plays=4", "--rejections=100", "--faults=0"]);
    assert_eq!(report["endings"]["unfinished"], json!({ "plays": 1, "seed": 4 }));
}

#[test]
fn the_figures_are_those_of_the_plays() {
    let config = with(&pipeline(), "teams.t.workflow.template.stages[2].gate.approver", json!("human"));
    let report = report_with(&config, &["--plays=10", "--faults=0", "--rejections=0", "--crashes=0"]);
    assert_eq!(report["endings"], json!({ "completed": { "plays": 10, "seed": 1 } }));
    assert_eq!(report["turns"], json!({ "least": 3, "usual": 3, "worst": 5 }));
    assert_eq!(report["person"]["needed_for"], json!({ "approval": { "plays": 10, "seed": 1 } }));
    let slowest = &report["slowest"];
    let path = Vec::from_iter(slowest["path"].as_array().unwrap().iter().map(|leg| &leg["what"]));
    assert_eq!(path, ["build", "review", "build", "review", "ship", "approval of ship"]);
    assert_eq!((&slowest["seed"], &slowest["seconds"]), (&json!(2), &json!(5 * 60 + 300)));
    assert!(tells(&replay(&config, &slowest["seed"]), "fails review"));
}

#[test]
fn a_person_approves_and_rejects_a_plan_and_a_result() {
    for team in [led_by(&peers(&["lead", "ann"]), "lead"), workflow(&["ann"], json!([{ "name": "one" }]))] {
        let config = with(&team, "teams.t.workflow.approve", json!(["plan", "result"]));
        let report = report_with(&config, &["--plays=10", "--faults=0", "--rejections=40"]);
        assert_eq!(
            (&report["endings"]["completed"]["plays"], &report["person"]["plays"]),
            (&json!(10), &json!(10))
        );
        let reworks = [2, 12, 22].map(|seed| replay(&config, &json!(seed)));
        for words in ["sent its plan back", "sent its result back"] {
            assert!(reworks.iter().any(|it| tells(it, words) && it["ending"] == "completed"), "{words}");
        }
    }
}
