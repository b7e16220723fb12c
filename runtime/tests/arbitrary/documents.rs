//! Everything that is read from a file: configs, team folders, and what setup, the doctor and import take in.

use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::prelude::*;
use serde_json::{Value, json};
use troupe_core::import::{Conversion, OldFiles, Transfer};
use troupe_core::setup::{self, Receipt};
use troupe_core::{
    Config, ConfigFiles, NoFiles, Origin, Severity, TeamDefinition, Timestamp, calls, doctor, parse_document,
    parse_request,
};

use crate::input::*;
use crate::world::{Store, World, config, host_config};

/// Files by path.
struct Files(BTreeMap<String, String>);

impl Files {
    fn new<const N: usize>(files: [(&str, String); N]) -> Self {
        Self(files.map(|(path, text)| (path.to_owned(), text)).into())
    }
}

impl ConfigFiles for Files {
    fn read(&self, path: &str) -> Result<String, String> {
        self.0.get(path).cloned().ok_or("there is no such file".into())
    }

    fn list(&self, path: &str) -> Result<Option<Vec<String>>, String> {
        let inside =
            self.0.keys().filter_map(|file| file.strip_prefix(path)?.strip_prefix('/')?.split('/').next());
        let mut names = Vec::from_iter(inside.map(String::from));
        names.dedup();
        Ok(Some(names).filter(|names| !names.is_empty()))
    }
}

impl OldFiles for Files {
    fn list(&self, path: &str) -> Result<Vec<String>, String> {
        Ok(ConfigFiles::list(self, path)?.unwrap_or_default())
    }

    fn read(&self, path: &str, _: usize) -> Result<String, String> {
        ConfigFiles::read(self, path)
    }
}

fn config_faults(most: usize) -> BoxedStrategy<Vec<Fault>> {
    faults(most, keys_in(&repository_json("openclaw.plugin.json")["configSchema"]))
}

fn verdict(config: &Config) -> String {
    let has_error = config.problems().iter().any(|problem| problem.severity == Severity::Error);
    if has_error { "invalid" } else { "valid" }.into()
}

#[test]
fn any_text_is_parsed_or_refused_and_json_means_the_same_as_json5() {
    let json5 = "\u{feff}// note\n{a: [1, -0x1F, +.5e3, 'x\\\n\\u00e9', \"\\ud83d\\ude00\"], /* b */ \\u0062: {c: null,},}";
    let sample = prop_oneof![Just(json5.to_owned()), value().prop_map(|value| value.to_string()), text()];
    check(3000, (sample, splices(2)), &["json", "json5", "refused"], |(sample, splices), reached| {
        let text = spliced(&sample, &splices);
        let outcome = match (parse_request::<Value>(&text), parse_document(&text)) {
            (Ok(json), Ok(json5)) => {
                assert!(is_same(&json, &json5), "{json} and {json5}");
                "json"
            }
            (_, Ok(_)) => "json5",
            (_, Err(_)) => "refused",
        };
        reached.insert(outcome.into());
    });
}

/// The two parsers may round a long number differently in its last place.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.iter().all(|(key, a)| is_same(a, &b[key]))
        }
        _ => a.as_f64().zip(b.as_f64()).map_or(a == b, |(a, b)| (a - b).abs() <= a.abs() * 1e-15 + 1e-300),
    }
}

#[test]
fn any_config_loads_and_can_take_over_from_another_with_work_under_way() {
    let before = config();
    let world = World::busy(&before);
    check(100, config_faults(3), &["valid", "invalid", "started"], |faults, reached| {
        let mut host = host_config();
        let own = &mut host["plugins"]["entries"]["troupe"]["config"];
        *own = damaged(own.take(), &faults);
        let alone = Config::load(own, &NoFiles);
        reached.insert(verdict(&alone));
        let config = Arc::new(Config::load(&host, &NoFiles));
        config.summary();
        config.tools_for(&Origin::agent("main"));
        let mut engine = world.engine(&before);
        engine.reconfigure(config.clone(), &world.store, world.now).reply.unwrap();
        for team in config.team_names() {
            let started =
                engine.call(calls::start_run(&Origin::agent("main"), team, "Go"), &world.store, world.now);
            reached.extend(started.reply.ok().map(|_| "started".into()));
        }
    });
}

#[test]
fn any_team_folder_loads_or_names_its_file() {
    let team = repository_json("examples/teams/review/TEAM.json");
    check(
        150,
        (config_faults(3), text(), text()),
        &["valid", "invalid"],
        |(faults, role, skill), reached| {
            let files = Files::new([
                ("teams/review/TEAM.json", damaged(team.clone(), &faults).to_string()),
                ("teams/review/members/orchestrator.md", role),
                ("skills/own/SKILL.md", format!("---\nname:{skill}\n---")),
            ]);
            if let Err(why) = TeamDefinition::from_folder("teams/review", &files) {
                assert!(why.to_string().starts_with("teams/review/TEAM.json"), "{why}");
            }
            reached.insert(verdict(&Config::load(&json!({ "teamDirs": "teams" }), &files)));
        },
    );
}

#[test]
fn setup_and_the_doctor_take_any_host_config_receipt_and_facts() {
    let (config, good) = (config(), host_config());
    let planned = setup::plan(&config, &good, &Receipt::default(), "/ws").unwrap();
    let records = World::busy(&config).store.records();
    let health = json!({ "state": "answering", "pid": 7, "host_version": "2026.9.6", "folder": "/s", "plugins": ["agent-teams"], "ready_teams": ["led"] });
    let facts = json!({
        "host_version": "2026.9.6", "config_faults": ["a: b"], "missing": [{ "kind": "program", "name": "codex" }], "folder": "/s",
        "is_writable": true, "gateway": health, "lock": { "pid": 7 }, "free_bytes": 1000, "database_bytes": 4096, "database_fault": "x",
    });
    let starter = json!({ "text": repository_file("examples/room.json"), "name": null, "fits_room": true });
    let edits = || faults(3, Vec::new());
    let input = (any::<bool>(), config_faults(3), edits(), edits(), edits());
    check(
        50,
        input,
        &["planned", "examined", "started"],
        |(is_set_up, of_host, of_receipt, of_facts, of_starter), reached| {
            let host = damaged(if is_set_up { &planned.config } else { &good }.clone(), &of_host);
            let mut receipt: Receipt =
                serde_json::from_value(damaged(json!(planned.receipt), &of_receipt)).unwrap_or_default();
            let config = Config::load_live(&host, &NoFiles);
            reached.extend(setup::plan(&config, &host, &receipt, "/ws").ok().map(|_| "planned".into()));
            setup::plan_removal(&host, &receipt);
            if let Ok(starter) = serde_json::from_value(damaged(starter.clone(), &of_starter)) {
                reached.extend(
                    setup::plan_starter(&starter, &host, &NoFiles, &receipt, "/ws")
                        .ok()
                        .map(|_| "started".into()),
                );
            }
            receipt.note_host_edits(&host, &planned.config);
            if let Ok(facts) = serde_json::from_value(damaged(facts.clone(), &of_facts)) {
                doctor::needs(&config);
                doctor::examine(&config, &host, &facts, &records);
                reached.insert("examined".into());
            }
        },
    );
}

#[test]
fn import_takes_any_old_config_and_files() {
    let host = json!({ "agents": { "entries": { "main": {}, "rex": {} } }, "plugins": { "entries": repository_json("tests/import/entries.json") } });
    let old = |path: &str, faults: &[Fault], splices: &[Splice]| {
        let sample = repository_json(&format!("tests/import/state/plugins/agent-teams/{path}"));
        spliced(&damaged(sample, faults).to_string(), splices)
    };
    let input = (config_faults(2), any::<bool>(), faults(4, Vec::new()), splices(1), text());
    check(
        40,
        input,
        &["entries", "documents", "failed"],
        |(of_host, is_as_authored, faults, splices, text), reached| {
            let files = Files::new([
                ("roles/clerk.md", "Sells".into()),
                ("kv/shop.json", old("kv/shop.json", &faults, &splices)),
                ("docs/shop/_index.json", old("docs/shop/_index.json", &faults, &splices)),
                ("docs/shop/handbook.md", text),
            ]);
            let resolved = damaged(host.clone(), &of_host);
            let Ok(conversion) =
                Conversion::new(&resolved, if is_as_authored { &resolved } else { &host }, &files)
            else {
                return;
            };
            let transfer = Transfer::new(&conversion, &files, Timestamp(1_772_000_100_000));
            let plan = transfer.rehearse(&files, Vec::new(), &Store::default()).unwrap();
            reached.extend(plan.failed.first().map(|_| "failed".into()));
            for tally in plan.memory {
                reached.extend(
                    [("entries", tally.entries), ("documents", tally.documents)]
                        .into_iter()
                        .filter(|(_, count)| *count > 0)
                        .map(|(kind, _)| kind.into()),
                );
            }
        },
    );
}
