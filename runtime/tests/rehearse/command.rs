//! Arguments, output and exit codes.

use super::*;

#[test]
fn the_same_seeds_give_the_same_output() {
    for args in [&["--plays=20", "--faults=40"][..], &["--seed=7", "--faults=40"]] {
        assert_eq!(rehearse(&pipeline(), args).stdout, rehearse(&pipeline(), args).stdout);
    }
    assert_ne!(replay(&pipeline(), &json!(7)), replay(&pipeline(), &json!(8)));
}

#[test]
fn the_text_has_the_finding_the_assumptions_and_what_is_not_tested() {
    let config = with(&pipeline(), "teams.t.workflow.budget.max_turns", json!(4));
    let ran = rehearse(&config, &["--plays=3", "--turn-seconds=7"]);
    assert_eq!(ran.code, Some(1));
    for words in
        ["teams.t.workflow.budget.max_turns (--seed 2)", "Set it to 5", "up to 7 s", "not the quality"]
    {
        assert!(ran.stdout.contains(words), "{}", ran.stdout);
    }
    let ran = rehearse(&config, &["--seed=2"]);
    assert!(ran.code == Some(0) && ran.stdout.contains("Ending: over budget"), "{}", ran.stdout);
}

#[test]
fn it_plays_each_team_or_the_one_that_is_named() {
    let config = with(&peers(&["ann"]), "teams.other", pipeline()["teams"]["t"].take());
    let played = |args: &[&str]| {
        let report = rehearse(&config, &[args, &["--json", "--plays=1"]].concat()).json();
        Value::from_iter(report["teams"].as_array().unwrap().iter().map(|team| team["team"].clone()))
    };
    assert_eq!((played(&[]), played(&["OTHER"])), (json!(["t", "other"]), json!(["other"])));
}

#[test]
fn bad_input_exits_with_2_and_says_why() {
    let counted = with(&pipeline(), "teams.t.workflow.inputs.size.default", json!(1));
    for (config, args, words) in [
        (with(&pipeline(), "teams.t.members", json!({})), &[][..], "teams.t.members"),
        (json!({ "handoff": {} }), &[], "no teams"),
        (pipeline(), &["u"], "no team \"u\""),
        (pipeline(), &["--plays=0"], "--plays"),
        (pipeline(), &["--plays=100001"], "--plays"),
        (pipeline(), &["--faults=101"], "percentage"),
        (pipeline(), &["--turn-usd=NaN"], "amount"),
        (pipeline(), &["--input", "size=1"], "input \"size\""),
        (counted, &["--input", "size=big"], "must be a number"),
    ] {
        let ran = rehearse(&config, args);
        assert!(ran.code == Some(2) && ran.stdout.is_empty() && ran.stderr.contains(words), "{}", ran.stderr);
    }
    assert_eq!(rehearse_file(&examples().join("missing.json"), &[]).code, Some(2));
}

#[test]
fn a_finding_in_a_team_folder_names_the_file() {
    let folder = tempdir().unwrap();
    let member = |kind| json!({ "type": kind, "provider": "p", "model_id": "m" });
    let workflow = json!({ "task_timeout": 5, "template": { "stages": [{ "name": "one" }] } });
    let team = json!({ "members": [member("orchestrator"), member("spare")], "workflow": workflow });
    fs::write(folder.path().join("TEAM.json"), team.to_string()).unwrap();
    let report = rehearse_file(folder.path(), &["--json", "--plays=1"]).json();
    let keys = findings(&report["teams"][0]).into_iter().filter_map(|(_, key)| key.split_once("TEAM.json: "));
    assert_eq!(Vec::from_iter(keys.map(|(_, key)| key)), ["members[1]", "workflow.task_timeout"]);
}

#[test]
fn it_runs_no_command_and_writes_no_file() {
    let folder = tempdir().unwrap();
    let touch = json!(["touch", folder.path().join("touched")]);
    let config = workflow(&["ann"], json!([{ "name": "one", "run": touch, "gate": { "verify": touch } }]));
    let config = with(&config, "projects.shop", json!({ "path": ".", "setup": touch, "verify": touch }));
    let file = folder.path().join("config.json");
    fs::write(&file, with(&config, "teams.t.projects", json!(["shop"])).to_string()).unwrap();
    assert_eq!(rehearse_file(&file, &FEW).code, Some(0));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn no_control_character_of_a_config_reaches_the_terminal() {
    let text = "\x1b]0;title\x07\u{9b}\u{2028}";
    let stages = json!([{ "name": "one", "output": { "const": text }, "fail_if": "output" }]);
    let config = workflow(&["ann"], stages);
    for args in [&["--plays=1"][..], &["--seed=1"], &["--plays=1", "--json"], &["--seed=1", "--json"]] {
        let ran = rehearse(&config, args);
        assert!(
            ran.stdout.contains("]0;title") && !ran.stdout.contains(['\x1b', '\x07', '\u{9b}']),
            "{args:?}"
        );
    }
    assert!(tells(&replay(&config, &json!(1)), "\u{9b}\u{2028}"));
}
