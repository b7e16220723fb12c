//! A host for the doctor to examine.

use serde_json::{Value, json};
use troupe_core::doctor::{Report, examine};
use troupe_core::setup::{Receipt, plan};
use troupe_core::storage::Record;
use troupe_core::{Config, NoFiles};

pub fn merged(mut base: Value, over: Value) -> Value {
    let (Value::Object(fields), Value::Object(changes)) = (&mut base, &over) else { return over };
    for (key, change) in changes {
        let old = fields.get(key).cloned().unwrap_or_default();
        fields.insert(key.clone(), merged(old, change.clone()));
    }
    base
}

pub fn entry(entry: Value) -> Value {
    json!({ "plugins": { "entries": { "troupe": entry } } })
}

pub fn agent(id: &str, entry: Value) -> Value {
    json!({ "agents": { "entries": { id: entry } } })
}

pub fn team(changes: Value) -> Value {
    let team = json!({ "description": "d", "coordination": "orchestrator", "orchestrator": "a", "members": { "a": { "role": "A" } } });
    json!({ "teams": { "dev": merged(team, changes) } })
}

pub fn room() -> Value {
    json!({ "turns": { "companions": { "main": {}, "rex": {} } }, "handoff": { "agents": ["main", "rex"] } })
}

#[derive(Clone)]
pub struct Host {
    pub config: Value,
    pub facts: Value,
    pub records: Vec<Record>,
}

impl Host {
    /// Two agents with a bot each that only its owner may talk to, on a healthy machine.
    pub fn before_setup(sections: Value) -> Self {
        let telegram =
            json!({ "groupAllowFrom": [1], "groups": { "*": {} }, "accounts": { "main": {}, "rex": {} } });
        let bind = |id| json!({ "agentId": id, "match": { "channel": "telegram", "accountId": id } });
        let config = json!({
            "agents": { "entries": { "main": {}, "rex": {} }, "defaults": { "model": "p/m" } },
            "channels": { "telegram": telegram },
            "commands": { "ownerAllowFrom": ["telegram:1"] },
            "bindings": [bind("main"), bind("rex")],
        });
        let facts = json!({
            "host_version": "2026.9.6", "config_faults": [], "missing": [], "folder": "/s", "is_writable": true,
            "gateway": { "state": "answering", "pid": 7, "host_version": "2026.9.6", "folder": "/s", "plugins": [], "ready_teams": ["dev"] },
            "lock": { "pid": 7 }, "free_bytes": 1u64 << 40, "database_bytes": 4096,
        });
        let bot = |id: &str| Record {
            kind: "bot".into(),
            key: id.into(),
            body: json!({ "channel": "telegram", "account": id, "handles": [format!("{id}_bot"), "99"] })
                .to_string(),
        };
        Self {
            config: merged(config, entry(json!({ "config": sections }))),
            facts,
            records: vec![bot("main"), bot("rex")],
        }
    }

    pub fn set_up(&self) -> Self {
        let planned = plan(&Config::load(&self.config, &NoFiles), &self.config, &Receipt::default(), "/ws");
        let planned = planned.unwrap();
        Self { config: planned.config, ..self.fact(json!({ "receipt": planned.receipt })) }
    }

    pub fn with(sections: Value) -> Self {
        Self::before_setup(sections).set_up()
    }

    pub fn edit(&self, change: Value) -> Self {
        Self { config: merged(self.config.clone(), change), ..self.clone() }
    }

    pub fn telegram(&self, change: Value) -> Self {
        self.edit(json!({ "channels": { "telegram": change } }))
    }

    pub fn tools(&self, tools: Value) -> Self {
        self.edit(json!({ "tools": tools }))
    }

    pub fn fact(&self, change: Value) -> Self {
        Self { facts: merged(self.facts.clone(), change), ..self.clone() }
    }

    pub fn report(&self) -> Report {
        let facts = serde_json::from_value(self.facts.clone()).unwrap();
        examine(&Config::load(&self.config, &NoFiles), &self.config, &facts, &self.records)
    }

    pub fn said(&self, id: &str) -> Vec<String> {
        let report = self.report();
        let check = report.checks.into_iter().find(|check| check.id == id).unwrap();
        // A way to more tools is a warning if it is open, and a note if it is closed.
        let closed =
            report.notes.into_iter().filter(|note| id == "exposure" && note.contains("only the owner can"));
        check
            .problems
            .iter()
            .map(|found| format!("{:?}: {} Fix: {}", found.severity, found.message, found.fix))
            .chain(closed.map(|note| format!("Note: {note}")))
            .collect()
    }

    /// One problem of the check has all of the parts.
    #[track_caller]
    pub fn fires(&self, id: &str, parts: &[&str]) {
        let said = self.said(id);
        assert!(said.iter().any(|line| parts.iter().all(|part| line.contains(part))), "{said:#?}");
    }

    #[track_caller]
    pub fn quiet(&self, id: &str) {
        assert_eq!(self.said(id), [""; 0]);
    }
}
