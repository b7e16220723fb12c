use std::time::Duration;

use super::*;
use crate::CliKind;
use crate::base::shape::{Fitter, Writer};
use crate::engine::config::schema;
use crate::protocol::view::TaskStatus;

const SECOND: Duration = Duration::from_secs(1);

#[rustfmt::skip]
fn with_every_method() -> Settings {
    let cli = CliOptions::default().command("c").cwd("d").edit(true).trust_folder(true).thinking(true)
        .verbose(true).extra_args(["a"]).env(["E"]);
    let member = Member::new("r").role_file("f").agent("a").model("p/m").fallback_models(["p/n"]).skills(["s"]).can_delegate(true)
        .max_parallel(2).hand_in(HandIn::Reply).no_tools().allow_tools(["t"]).deny_tools(["u"]).host_skills(["h"]).cli(CliKind::Codex).cli_options(cli);
    let gate = Gate::default().require_result(true).require_deliverables(true).approver("m").reviewer("m")
        .verify(["v"]).verify_timeout(SECOND).verify_cwd("d").verify_on_host(true);
    let stage = Stage::new("s").role("m").skills(["s"]).instructions("i").instructions_file("f").depends_on(["d"])
        .output(json!({})).for_each("l").max_parallel(1).max_failures(1).when("w").fail_if("f").run(["r"])
        .run_timeout(SECOND).run_cwd("d").run_on_host(true).repeatable(true).gate(gate.clone());
    let team = Team::led_by("m", "d").member("m", member).max_members(3).dynamic_models(["p/m"]).requesters(["main"])
        .projects(["p"]).max_runs(1).max_live_runs(1).extend_on_progress(true).max_usd(1.0).per_day(1.0).per_month(1.0)
        .notify(Notify::All).fallback("reject").shared_memory(true).max_entries(1).entry_ttl(SECOND).max_events(1)
        .event_retention(EventRetention::CurrentTask).max_documents_mb(1.5).document_types(["text/plain"])
        .max_rounds(1).max_attempts(1).timeout(SECOND).task_timeout(SECOND).reply_timeout(SECOND).max_turns(1)
        .max_tokens(1).gate(TaskStatus::Completed, gate).stage(stage).input("i", Input::new("d").or(1))
        .fail_handler("s", "s").consolidation(true).consolidation_timeout(SECOND).notify_leader(true)
        .learning_retention(LearningRetention::CurrentRun).approve(["plan", "result"]);
    let rule = Rule::to("a").id("i").channels(["c"]).conversations(["1"]).senders(["c:1"]).prefix(["p"])
        .keywords(["k"]).sticky(["s"]);
    let turns = Turns::default().channels(["1"]).mode(TurnMode::Ordered).room("1", TurnMode::Single)
        .companion("a", Companion::default().name("A").bot_id("1").order(1).topics(["t"])).recent_window(SECOND)
        .lookback_messages(1).max_hold(SECOND).arrival(SECOND).follow_up(SECOND).emergency_keywords(["e"]).group_addresses(["g"]);
    let handoff = Handoff::default().agents(["a"]).shared_dir("d").max_chat_words(1).max_hops(1).timeout(SECOND)
        .identity("a", "@a").spill_long_replies(true);
    let switching = Switching::default().default_agent("a").rule(rule).allow("a", &["c:1"]);
    let project = Project::at("p").base("main").verify(["v"]).setup(["s"]).copy([".env"]).timeout(SECOND);
    let schedule = Schedule::new("@daily", "t", "g").timezone("UTC").input("i", json!(1)).project("p").to("irc:#a")
        .account("a").overlap(Overlap::Queue).only_if(["c"]).only_if_timeout(SECOND).only_if_cwd("d").max_failures(1);
    let budget = Budget::default().per_day(1.0).per_month(1.0).timezone("UTC");
    Settings::default().schedule("s", schedule).budget(budget).retention_days(1).team("t", team).team_dirs(["d"]).project("p", project)
        .switching(switching).turns(turns).handoff(handoff)
}

fn find_unset(schema: &Value, value: &Value, path: &str, unset: &mut Vec<String>) {
    if value.is_null() {
        return unset.push(path.to_owned());
    }
    for (key, schema) in schema["properties"].as_object().into_iter().flatten() {
        find_unset(schema, &value[key], &format!("{path}.{key}"), unset);
    }
    let first = value.as_object().and_then(|map| map.values().next()).or(value.get(0));
    for schema in [&schema["additionalProperties"], &schema["items"]].into_iter().filter(|it| it.is_object())
    {
        find_unset(schema, first.unwrap_or(&Value::Null), &format!("{path}.*"), unset);
    }
}

#[test]
fn every_key_has_a_method_and_every_method_fits_the_schema() {
    let (mut problems, mut unset) = (Vec::new(), Vec::new());
    let mut fitter = Fitter { writer: Writer::Person, problems: &mut problems };
    let fitted = fitter.fit(json!(with_every_method()), &schema(), "").unwrap();
    assert_eq!(problems, []);
    find_unset(&schema(), &fitted, "", &mut unset);
    // Two are other names for keys, and only the plugin reads the last.
    assert_eq!(unset, [".teams.*.budget", ".teams.*.workflow.notify", ".turns.discordBotToken"]);
}

#[test]
fn a_short_time_does_not_become_no_limit() {
    let team = Team::of_peers("d").timeout(Duration::from_millis(1));
    assert_eq!(json!(team)["workflow"]["timeout"], 1);
    assert_eq!(json!(Turns::default().max_hold(Duration::from_nanos(1))), json!({ "maxHoldMs": 1 }));
}

#[test]
fn every_error_is_reported_with_its_path() {
    let team = Team::led_by("boss", "d").member("a.b", Member::new("r").max_parallel(0));
    let errors = Settings::default().team("t", team).build().err().unwrap().to_string();
    assert!(errors.contains("teams.t.orchestrator") && errors.contains("max_parallel"), "{errors}");
}
