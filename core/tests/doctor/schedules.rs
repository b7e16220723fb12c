//! What schedules need from the host.

use serde_json::{Value, json};
use troupe_core::doctor::needs;
use troupe_core::{Config, NoFiles};

use crate::host::*;

fn scheduled(changes: Value) -> Host {
    let daily =
        json!({ "cron": "@daily", "team": "dev", "goal": "Go", "to": "telegram:-1", "account": "rex" });
    Host::with(merged(team(json!({})), json!({ "schedules": { "daily": merged(daily, changes) } })))
}

#[test]
fn a_schedule_needs_the_bot_that_it_posts_with() {
    let host = scheduled(json!({}));
    host.quiet("schedules");
    scheduled(json!({ "account": "max" })).fires("schedules", &["Error", "\"max\"", "main, rex"]);
    scheduled(json!({ "to": "discord:channel:1" }))
        .fires("schedules", &["Error", "discord, which has no bot"]);
    host.telegram(json!({ "accounts": { "rex": { "enabled": false } } })).fires("schedules", &["\"rex\""]);
    host.telegram(json!({ "enabled": false })).fires("schedules", &["telegram, which has no bot"]);
}

#[test]
fn a_schedules_only_if_is_looked_for_from_its_own_folder() {
    for (program, sought) in [("./bin/poll", "/srv/bin/poll"), ("/opt/poll", "/opt/poll"), ("poll", "poll")] {
        let host = scheduled(json!({ "only_if": [program], "only_if_cwd": "/srv" }));
        host.quiet("schedules");
        let needs = json!(needs(&Config::load(&host.config, &NoFiles)));
        assert_eq!(
            needs,
            json!([{ "kind": "folder", "name": "/srv" }, { "kind": "program", "name": sought }])
        );
        let bare = host.fact(json!({ "missing": needs }));
        bare.fires("schedules", &["Error", sought, "schedules.daily.only_if."]);
        bare.fires("schedules", &["Error", "not a folder", "only_if_cwd"]);
    }
}
