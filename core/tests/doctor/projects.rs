//! What the doctor says of a team that works in a repository.

use serde_json::{Value, json};
use troupe_core::setup::{Receipt, plan};
use troupe_core::{Config, NoFiles};

use crate::host::*;

fn in_a_project(members: Value) -> Value {
    let projects = json!({ "projects": { "shop": { "path": "/shop" } } });
    merged(projects, team(json!({ "projects": ["shop"], "members": members })))
}

#[test]
fn what_was_found_in_a_repository_keeps_its_severity_and_names_its_key() {
    let host = Host::with(in_a_project(json!({})));
    host.quiet("projects");
    let finding = |key: &str, is_error| json!({ "path": key, "is_error": is_error, "message": "It is odd." });
    let found = host.fact(
        json!({ "projects": [finding("projects.shop.base", true), finding("projects.shop.verify", false)] }),
    );
    found.fires("projects", &["Error", "projects.shop.base: It is odd.", "config.projects.shop.base"]);
    found.fires("projects", &["Warning", "projects.shop.verify: It is odd."]);
}

#[test]
fn only_a_member_whose_turns_are_sandboxed_cannot_work_in_a_project() {
    let coder = json!({ "role": "B", "cli": "claude", "cli_options": { "edit": true } });
    let members = json!({ "b": coder, "c": { "role": "C", "tools": "none" } });
    let sandbox = json!({ "agents": { "defaults": { "sandbox": { "mode": "non-main" } } } });
    let host = Host::before_setup(in_a_project(members)).edit(sandbox.clone());
    host.fires("projects", &["Error", "dev/a is sandboxed", "agents.entries.at--dev--a.sandbox.mode off"]);
    assert_eq!(host.said("projects").len(), 1);
    let planned =
        plan(&Config::load(&host.config, &NoFiles), &host.config, &Receipt::default(), "/ws").unwrap();
    assert!(planned.notes.iter().any(|note| note.contains("dev/a is sandboxed")));
    host.set_up().edit(agent("at--dev--a", json!({ "sandbox": { "mode": "off" } }))).quiet("projects");
    Host::with(team(json!({}))).edit(sandbox).quiet("projects");
}

#[test]
fn a_command_line_member_that_may_not_edit_is_named_in_a_project() {
    let coder = |edit| {
        in_a_project(json!({ "b": { "role": "B", "cli": "claude", "cli_options": { "edit": edit } } }))
    };
    Host::with(coder(false)).fires("projects", &["Warning", "dev/b may not change files"]);
    Host::with(coder(true)).quiet("projects");
}

#[test]
fn setup_grants_team_files_and_a_member_who_is_denied_it_is_named() {
    let five = json!(["team_run", "team_task", "team_memory", "team_send", "team_inbox"]);
    let rex = Host::before_setup(in_a_project(json!({ "b": { "agent": "rex" } })));
    let lists = [agent("rex", json!({ "tools": { "allow": five } })), json!({ "tools": { "allow": five } })];
    for list in lists {
        let host = rex.set_up().edit(list);
        host.fires("tools", &["Warning", "keeps team_files from dev/b", "troupe setup"]);
        host.set_up().quiet("tools");
    }
    let denial = json!({ "deny": ["team_files"] });
    rex.set_up().tools(denial.clone()).fires("tools", &["Warning", "tools.deny keeps team_files from dev/a"]);
    Host::with(team(json!({}))).tools(denial.clone()).quiet("tools");
    let with_exec = in_a_project(json!({ "a": { "tools": { "allow": ["exec"] } } }));
    Host::with(with_exec).tools(denial).quiet("tools");
}

#[test]
fn a_command_line_members_cwd_is_not_needed_in_a_project() {
    let coder = json!({ "b": { "role": "B", "cli": "claude", "cli_options": { "cwd": "~/shop" } } });
    let missing = json!({ "missing": [{ "kind": "folder", "name": "~/shop" }] });
    Host::with(in_a_project(coder)).fact(missing).quiet("programs");
}
