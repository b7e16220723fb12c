//! Members that no task can reach.

use super::*;

const SPARE: (&str, &str) = ("unreachable_member", "teams.t.members.spare");

fn with_spare(config: &Value) -> Value {
    with(config, "teams.t.members.spare", json!({ "role": "Waits", "skills": ["ink"] }))
}

#[test]
fn a_member_with_no_stage_is_found_until_it_gets_one() {
    let overruled = json!([{ "name": "one", "role": "ann", "gate": { "approver": "human" } }]);
    let tied = workflow(&["ann"], json!([{ "name": "one", "skills": ["ink"] }]));
    let gated = |config: &Value, gate| with(config, "teams.t.workflow.gates.COMPLETED", gate);
    for config in [
        pipeline(),
        led_by(&pipeline(), "ann"),
        with(&pipeline(), "teams.t.routing.fallback", json!("spare")),
        with(&tied, "teams.t.members.ann.skills", json!(["ink"])),
        gated(&workflow(&["ann"], overruled), json!({ "approver": "spare" })),
        gated(&pipeline(), json!({ "approver": "human", "reviewer": "spare" })),
    ] {
        let mut config = with_spare(&config);
        let found = report_with(&config, &["--plays=4"]);
        assert_eq!(findings(&found), [SPARE]);
        assert_eq!(found["never_reached"]["members"], json!(["spare"]));
        let stages = &mut config["teams"]["t"]["workflow"]["template"]["stages"];
        stages.as_array_mut().unwrap().push(json!({ "name": "more", "role": "spare" }));
        assert_eq!(findings(&report_with(&config, &["--plays=4"])), []);
    }
}

#[test]
fn a_peer_that_nothing_is_routed_to_is_found_until_the_advice_is_followed() {
    let config = peers(&["ann", "bob"]);
    for (config, key) in [
        (with(&config, "teams.t.members.ann.tools", json!("none")), "teams.t.members.ann.tools"),
        (with(&config, "teams.t.routing.fallback", json!("ann")), "teams.t.members.bob.skills"),
        (with(&config, "teams.t.routing.fallback", json!("bob")), "teams.t.members.ann.skills"),
        (with(&config, "teams.t.routing.fallback", json!("reject")), "teams.t.members.bob.skills"),
    ] {
        let found = report(&config);
        assert_eq!(findings(&found), [("unreachable_member", key)]);
        let mended = report(&with(&config, key, found["findings"][0]["value"].clone()));
        assert_eq!((findings(&mended), &mended["never_reached"]["members"]), (vec![], &json!([])));
    }
}

#[test]
fn a_member_that_has_any_part_is_no_finding() {
    let only = |stage| workflow(&["ann"], json!([{ "name": "one", "role": "ann" }, stage]));
    let shared = only(json!({ "name": "two", "skills": ["ink"], "for_each": [1, 2], "max_parallel": 2 }));
    for config in [
        with(&pipeline(), "teams.t.workflow.gates.COMPLETED.approver", json!("spare")),
        with(&only(json!({ "name": "two" })), "teams.t.routing.fallback", json!("spare")),
        with(&shared, "teams.t.members.ann.skills", json!(["ink"])),
        only(json!({ "name": "two", "role": "spare", "run": ["make"] })),
        led_by(&pipeline(), "spare"),
    ] {
        let report = report_with(&with_spare(&config), &["--plays=3"]);
        assert_eq!((findings(&report), &report["never_reached"]["members"]), (vec![], &json!([])));
    }
}

#[test]
fn a_member_that_only_a_model_can_turn_to_is_not_judged() {
    for (key, value) in [
        ("teams.t.members.ann.can_delegate", json!(true)),
        ("teams.t.members.ann.role", json!("Builds, and asks Spare when in doubt")),
        ("teams.t.workflow.template.stages[0].instructions", json!("Ask spare first.")),
    ] {
        let report = report_with(&with(&with_spare(&pipeline()), key, value), &["--plays=3"]);
        assert_eq!((findings(&report), unjudged(&report)), (vec![], vec![SPARE.1]));
    }
}

#[test]
fn a_member_that_too_few_plays_missed_is_no_finding() {
    let team = peers(&["a", "b", "c", "d", "e", "f"]);
    for config in [led_by(&team, "a"), team] {
        let report = report_with(&config, &["--plays=1"]);
        assert!(findings(&report).is_empty() && !unjudged(&report).is_empty());
    }
}
