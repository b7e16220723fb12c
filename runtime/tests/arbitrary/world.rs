//! An engine with runs, a room and hand-offs under way, on a store in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};
use troupe_core::storage::{Activity, ActivityQuery, Archive, Change, Record};
use troupe_core::{Config, Engine, Input, NoFiles, Outcome, Progress, Request, Timestamp};

pub fn host_config() -> Value {
    let members = json!({
        "pm": { "role": "Plans", "model": "p/m", "max_parallel": 2 },
        "web": { "role": "Front end", "skills": ["css"], "tools": { "allow": ["read"], "deny": ["exec"] } },
        "api": { "role": "Back end", "cli": "codex", "cli_options": { "cwd": "~/api", "env": ["KEY"] }, "max_parallel": 2 },
    });
    let peers = |workflow| json!({ "description": "d", "coordination": "peer", "members": { "dev": { "agent": "nova" } }, "workflow": workflow });
    let stages = json!([{ "name": "build", "role": "dev" }, { "name": "test", "skills": ["qa"] }]);
    let mut coded = peers(json!({}));
    coded["projects"] = json!(["app"]);
    let config = json!({
        "projects": { "app": { "path": "/app", "base": "main", "verify": ["true"], "setup": ["make"], "copy": [".env"], "timeout": 60 } },
        "teams": {
            "coded": coded,
            "led": {
                "description": "d", "coordination": "orchestrator", "orchestrator": "pm", "members": members, "notify": "all",
                "dynamic": { "max_members": 6, "models": ["p/m"] }, "requesters": ["main", "telegram:42"],
                "shared_memory": { "stores": { "kv": { "max_entries": 3 }, "events": { "max_backlog": 2 }, "docs": { "max_size_mb": 0.5 } } },
            },
            "gated": peers(json!({ "gates": { "COMPLETED": { "verify": ["true"], "approver": "human" } } })),
            "staged": peers(json!({ "template": { "stages": stages, "fail_handlers": { "test": "build" } }, "budget": { "max_tokens": 5000 } })),
        },
        "switching": { "rules": [{ "agent": "rex", "prefix": ["legal"], "sticky": ["case"], "conversations": ["-100"] }], "allow": { "rex": ["telegram:42"] } },
        "turns": { "mode": "ordered", "companions": { "main": { "order": 1 }, "rex": { "topics": ["law"] }, "far": { "botId": "7" } }, "rooms": { "#a": "single" } },
        "handoff": { "maxChatWords": 5, "spillLongReplies": true, "identities": { "main": "@aria_bot", "rex": { "telegram": "@rex_bot" } } },
    });
    let bind = |agent, account| json!({ "agentId": agent, "match": { "channel": "telegram", "accountId": account } });
    json!({
        "agents": { "entries": { "main": { "name": "Aria" }, "rex": { "tools": { "allow": ["read"] } }, "nova": {} }, "defaults": { "model": "p/m", "sandbox": { "mode": "all" } } },
        "channels": { "telegram": { "groupAllowFrom": [1], "groups": { "*": {} }, "accounts": { "a": {}, "b": {}, "c": {} } } },
        "bindings": [bind("main", "a"), bind("rex", "b"), bind("nova", "c")],
        "tools": { "profile": "coding", "deny": ["web_*"] },
        "plugins": { "allow": ["telegram"], "entries": { "troupe": { "config": config } } },
    })
}

pub fn config() -> Arc<Config> {
    Arc::new(Config::load(&host_config(), &NoFiles).checked().unwrap())
}

#[derive(Clone, Default)]
pub struct Store {
    live: BTreeMap<(String, String), String>,
    archived: BTreeMap<(String, String), String>,
    log: Vec<Activity>,
}

impl Store {
    pub fn records(&self) -> Vec<Record> {
        self.live.clone().into_iter().map(|((kind, key), body)| Record { kind, key, body }).collect()
    }

    fn apply(&mut self, change: Change) {
        match change {
            Change::Put(Record { kind, key, body }) => drop(self.live.insert((kind, key), body)),
            Change::Delete { kind, key } => drop(self.live.remove(&(kind, key))),
            Change::Archive(Record { kind, key, body }) => drop(self.archived.insert((kind, key), body)),
            Change::Discard { kind, key } => drop(self.archived.remove(&(kind, key))),
            Change::Log(entry) => self.log.push(entry),
            Change::Unlog { run } => self.log.retain(|entry| entry.run.as_ref() != Some(&run)),
        }
    }
}

impl Archive for Store {
    fn record(&self, kind: &str, key: &str) -> Result<Option<String>, String> {
        Ok(self.archived.get(&(kind.into(), key.into())).cloned())
    }

    fn activity(&self, query: &ActivityQuery) -> Result<Vec<Activity>, String> {
        let wanted = self.log.iter().filter(|entry| entry.id >= query.from_id.unwrap_or(0));
        Ok(wanted.take(query.limit).cloned().collect())
    }

    fn file_exists(&self, path: &str) -> bool {
        path.ends_with(".txt")
    }

    fn read_shared(&self, _: &str, path: &str) -> Result<(String, String), String> {
        (path.len() < 4096)
            .then(|| (format!("/shared/{path}"), "Notes\n".repeat(3000)))
            .ok_or("too long".into())
    }
}

impl Store {
    /// Gives the engine a request, and says of each file that it was saved.
    pub fn feed(&self, engine: &mut Engine, request: Request, now: Timestamp) -> Outcome {
        let mut progress = engine.begin(Input::Request(request), self, now);
        loop {
            match progress {
                Progress::Done(outcome) => return outcome,
                Progress::Save(saving) => {
                    let path = format!("/shared/{}", saving.file().name);
                    progress = saving.report(Ok(path));
                }
            }
        }
    }
}

fn report_on(job: &Value) -> Option<Value> {
    let diff = json!({ "from": "c1", "to": "c3", "files_changed": 1, "added": 1, "files": [{ "path": "a", "lines": [1, 0] }], "patch": "+a\n".repeat(9000) });
    Some(match job["step"].as_str()? {
        "open" => {
            json!({ "outcome": "opened", "head": { "base": "main", "base_commit": "c1", "tip": "c1" }, "diff": diff })
        }
        "prepare" => {
            json!({ "outcome": "prepared", "folder": "/w/t", "guide": { "file": "AGENTS.md", "text": "Be brief" }, "listing": ["a"], "stash": ["s1"] })
        }
        "commit" => {
            json!({ "outcome": "committed", "commit": "c2", "left_out": ["node_modules"], "stash": [] })
        }
        "merge" => json!({ "outcome": "merged", "onto": job["tip"], "commit": "c3", "diff": diff }),
        "stage" => json!({ "outcome": "staged", "folder": "/w/verify" }),
        "advance" => json!({ "outcome": "advanced", "diff": diff }),
        "close" => {
            json!({ "outcome": "closed", "tip": job["tip"], "kept": [{ "worktree": "shared", "branch": "b", "commit": "c2" }] })
        }
        _ => {
            json!({ "outcome": "shipped", "remote": "origin", "request": { "state": "opened", "url": "https://h/1" } })
        }
    })
}

/// All that it takes to start an engine where another left off.
#[derive(Clone, Default)]
pub struct World {
    pub store: Store,
    pub now: Timestamp,
    /// Every wake so far.
    pub wakes: Vec<Value>,
    /// The latest id of each type of effect, the latest verdict and cursor, and a good report on the
    /// latest git job.
    pub latest: BTreeMap<String, Value>,
}

impl World {
    pub fn busy(config: &Arc<Config>) -> Self {
        let mut world = Self { now: Timestamp(1_767_225_600_000), ..Self::default() };
        let mut engine = world.engine(config);
        let tasks = json!([{ "description": "Style", "assign_to": "web" }, { "description": "Serve", "assign_to": "api" }]);
        let start = |team| json!({ "action": "start", "team": team, "goal": "Go" });
        let send = |to| json!({ "action": "send", "to": to, "task": "Check it" });
        for (who, tool, args) in [
            ("main", "team_run", start("led")),
            ("lead", "team_task", json!({ "action": "create", "tasks": tasks })),
            (
                "lead",
                "team_member",
                json!({ "action": "spawn_agent", "name": "temp", "system_prompt": "Helps" }),
            ),
            ("worker", "team_memory", json!({ "action": "set", "key": "k", "value": "v" })),
            (
                "worker",
                "team_memory",
                json!({ "action": "set", "store": "docs", "key": "k", "value": "Text" }),
            ),
            ("worker", "team_send", json!({ "to": "all", "topic": "news", "message": "Hello" })),
            ("main", "team_run", start("gated")),
            (
                "gated/dev",
                "team_task",
                json!({ "action": "update", "task_id": "t0003", "status": "COMPLETED", "learning": "Test" }),
            ),
            ("main", "team_run", start("staged")),
            ("main", "team_run", start("led")),
            ("main", "team_handoff", send("rex")),
            ("main", "team_handoff", send("nova")),
            ("agent:nova", "team_handoff", json!({ "action": "ask", "message": "Which?" })),
            ("main", "team_run", start("coded")),
        ] {
            let request = json!({ "type": "tool", "origin": world.origin(who), "tool": tool, "args": args });
            let outcome = world.store.feed(&mut engine, serde_json::from_value(request).unwrap(), world.now);
            world.absorb(outcome).unwrap();
        }
        while world.turn("coded/dev").is_null() {
            let request =
                json!({ "type": "git_ended", "id": world.latest["git"], "report": world.latest["report"] });
            let outcome = world.store.feed(&mut engine, serde_json::from_value(request).unwrap(), world.now);
            world.absorb(outcome).unwrap();
        }
        world
    }

    pub fn engine(&self, config: &Arc<Config>) -> Engine {
        Engine::restore(config.clone(), "test", self.store.records()).unwrap()
    }

    pub fn absorb(&mut self, outcome: Outcome) -> Result<Value, String> {
        outcome.changes.into_iter().for_each(|change| self.store.apply(change));
        for effect in outcome.effects.iter().map(|effect| json!(effect)) {
            self.latest.insert(effect["type"].as_str().unwrap().to_owned(), effect["id"].clone());
            self.latest.extend(report_on(&effect["job"]).map(|report| ("report".into(), report)));
            self.wakes.extend((effect["type"] == "wake").then_some(effect));
        }
        let reply = outcome.reply.map_err(|refusal| refusal.to_string())?;
        self.latest.insert("cursor".into(), reply["cursor"].clone());
        self.latest.extend(reply.get("turn").and(reply.get("id")).map(|id| ("verdict".into(), id.clone())));
        Ok(reply)
    }

    /// The latest turn of a kind of caller, or of a member.
    pub fn turn(&self, who: &str) -> &Value {
        let is_meant = |wake: &&Value| match who {
            "lead" => wake["to"] == "led/pm" && wake["run"] == "r0001",
            "planner" => wake["to"] == "led/pm",
            "worker" => wake["to"] == "led/web",
            "receiver" => wake["to"] == "agent:rex",
            "stale" => wake["attempt"] == "a0002",
            member => wake["to"] == member,
        };
        self.wakes.iter().rfind(is_meant).unwrap_or(&Value::Null)
    }

    pub fn origin(&self, who: &str) -> Value {
        let in_room = |account| json!({ "agent": who, "session": format!("agent:{who}:main"), "channel": "telegram", "account": account, "conversation": "-100", "sender": "42", "owner": true, "group": true });
        match (who, self.turn(who)) {
            ("main", _) => in_room("a"),
            ("rex", _) => in_room("b"),
            (_, Value::Null) => json!({ "agent": who }),
            (_, wake) => json!({ "agent": wake["agent"], "session": wake["session"], "workspace": "/ws" }),
        }
    }

    pub fn tick(&self, engine: &mut Engine) -> Outcome {
        self.store.feed(engine, Request::Tick, self.now)
    }
}
