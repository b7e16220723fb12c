//! What people ask for, by command and through their bots, of whatever run or file there is.

use serde_json::{Value, json};
use troupe_core::{Message, calls};

use super::World;
use super::cast::{AGENTS, Chat, HELPDESK, PEOPLE, Person, TEAMS};
use super::oracle::signature;

type Cause = (Person, Chat);

impl World<'_> {
    pub(super) fn person_acts(&mut self) {
        let person = self.dice.pick(&PEOPLE);
        let chat = match person {
            Person::Terminal => Chat::None,
            Person::Developer => Chat::Direct(person),
            _ => self.dice.pick(&[Chat::Direct(person), Chat::Group(0), Chat::Group(0), Chat::Group(1)]),
        };
        let cause = (person, chat);
        match self.dice.weighted(&[5, 4, 5, 3, 2, 2]) {
            0 => self.start(cause),
            1 => self.steer(cause),
            2 => self.look(cause),
            3 => self.hand_off(cause),
            4 => self.use_memory(cause),
            _ if chat == Chat::None => {}
            _ => self.write(cause),
        }
    }

    fn words(&mut self, person: Person, chat: Chat) -> String {
        format!("Work {} {}", signature(person), self.oracle.new_mark(chat))
    }

    fn ask(&mut self, cause: Cause, tool: &str, args: Value) -> Result<Value, String> {
        let reply = self.send(cause, calls::tool(&cause.0.origin_in(cause.1), tool, args));
        self.oracle.judge_reply(cause, &format!("{reply:?}"), self.coverage);
        reply
    }

    fn command(&mut self, cause: Cause, line: &str) -> Result<Value, String> {
        let reply = self
            .send(cause, calls::command(&cause.0.origin_in(cause.1), "team", line, cause.0.is_authorized()));
        self.oracle.judge_reply(cause, &format!("{reply:?}"), self.coverage);
        reply
    }

    pub(super) fn any_team(&mut self) -> &'static str {
        TEAMS[self.dice.weighted(&[6, 3, 1, 1, 3])]
    }

    fn start(&mut self, cause: Cause) {
        let (team, goal) = (self.any_team(), self.words(cause.0, cause.1));
        let reply = self.ask(cause, "team_run", json!({ "action": "start", "team": team, "goal": goal }));
        self.coverage.note_if(reply.is_err(), "start refused");
        let needs_no_list =
            team == "safe" || self.oracle.facts.sees_all(cause.0) || cause.0 == Person::Developer;
        let is_listless = !(team == "tools" && self.oracle.facts.has_lists && cause.0 == Person::Terminal);
        require!(
            reply.is_ok() || !(needs_no_list && is_listless),
            "whoever has the tools needs no config",
            "{cause:?} {reply:?}"
        );
    }

    /// Words for a run are given to its chat on purpose.
    fn steer(&mut self, cause: Cause) {
        let Some((run, chat)) = self.dice.any(self.oracle.work('r')) else { return };
        let words = self.words(cause.0, chat);
        let tasks = self.send(cause, calls::tasks(&run)).expect("the run exists");
        let task = tasks["tasks"][0]["id"].as_str().expect("a run has a task").to_owned();
        let has_shipped = self.command(cause, &format!("ship {run}")).is_ok();
        let may_ship = cause.0.is_authorized() && self.oracle.may_change(cause, &run);
        require!(may_ship || !has_shipped, "a run is shipped only by its own", "{cause:?} {run}");
        self.coverage.note_if(has_shipped, "shipped");
        let reply = match self.dice.below(11) {
            0 => self.command(cause, &format!("stop {run}")),
            1 => self.command(cause, &format!("tell {run} {words}")),
            2 => self.command(cause, &format!("answer {task} {words}")),
            3 if chat == cause.1 => self.command(cause, &format!("resume {run}")).inspect(|reply| {
                let resumed =
                    reply["text"].as_str().and_then(|text| text.strip_prefix(&format!("Resumed {run} as ")));
                resumed.into_iter().for_each(|rest| _ = self.oracle.cause_of(&rest[..5], cause));
            }),
            8 => self.command(cause, &format!("pause {task}")),
            9 | 10 if chat == cause.1 => {
                let line = self.dice.pick(&[format!("redo {task} {words}"), format!("skip {task}")]);
                self.command(cause, &line).inspect(|reply| {
                    let new = reply["text"].as_str().and_then(|text| text.split_once(" goes on as "));
                    new.into_iter().for_each(|(_, rest)| _ = self.oracle.cause_of(&rest[..5], cause));
                })
            }
            4 => self.ask(cause, "team_run", json!({ "action": "cancel", "run_id": run })),
            5 => self.ask(cause, "team_run", json!({ "action": "tell", "run_id": run, "message": words })),
            6 => self.ask(
                cause,
                "team_task",
                json!({ "action": "create", "run_id": run, "description": words }),
            ),
            _ => {
                self.ask(cause, "team_task", json!({ "action": "update", "task_id": task, "message": words }))
            }
        };
        require!(
            reply.is_err() || self.oracle.may_change(cause, &run),
            "a run is changed only by its own",
            "{cause:?} {run} {reply:?}"
        );
    }

    fn look(&mut self, cause: Cause) {
        let run = self.dice.any(self.oracle.work('r')).map(|(run, _)| run).unwrap_or_default();
        let (team, task) = (self.any_team(), format!("t{:04}", 1 + self.dice.below(12)));
        let line = self.dice.pick(&[
            "status".to_owned(),
            format!("status {team}"),
            format!("status {run}"),
            format!("result {run}"),
            format!("result {task}"),
            format!("why {task}"),
            format!("show {task}"),
            format!("status {task}"),
            format!("learnings {team}"),
            "diff".to_owned(),
            format!("diff {run}"),
            format!("diff {task}"),
        ]);
        let (tool, args) = self.dice.pick(&[
            ("team_run", json!({ "action": "status", "team": team })),
            ("team_run", json!({ "action": "status", "run_id": run })),
            ("team_task", json!({ "action": "query", "team": team })),
            ("team_task", json!({ "action": "query", "task_id": task })),
            ("team_memory", json!({ "action": "get", "run_id": run, "store": "docs", "key": "draft" })),
            (
                "team_memory",
                json!({ "action": "get", "team": team, "key": format!("learnings:insight:{task}") }),
            ),
        ]);
        let has_diff = self.command(cause, &line).is_ok_and(|reply| reply.to_string().contains("+++"));
        self.coverage.note_if(has_diff, "diff read");
        self.ask(cause, tool, args).ok();
        let context = self.send(cause, calls::context(&cause.0.origin_in(cause.1)));
        self.oracle.judge_reply(cause, &format!("{context:?}"), self.coverage);
    }

    fn use_memory(&mut self, cause: Cause) {
        let (team, value) = (self.any_team(), self.words(cause.0, cause.1));
        let (action, key) =
            self.dice.pick(&[("set", "memo"), ("get", "memo"), ("get", "draft"), ("delete", "memo")]);
        let store = self.dice.pick(&["kv", "docs"]);
        self.ask(
            cause,
            "team_memory",
            json!({ "action": action, "team": team, "store": store, "key": key, "value": value }),
        )
        .ok();
    }

    fn hand_off(&mut self, cause: Cause) {
        let (to, task) = (self.dice.pick(&AGENTS), self.words(cause.0, cause.1));
        let chain = self.dice.any(self.oracle.work('h')).map(|(chain, _)| chain);
        let file = self.dice.any(self.files.clone());
        let args = match self.dice.below(5) {
            0 => json!({ "action": self.dice.pick(&["read", "context", "status"]), "id": chain }),
            1 if file.is_some() => json!({ "action": "read", "file": file }),
            2 => json!({ "action": "answer", "message": task }),
            _ => {
                json!({ "action": "send", "to": to, "task": task, "content": format!("{task} {}", "word ".repeat(30)) })
            }
        };
        let is_file = args.get("file").is_some();
        let reply = self.ask(cause, "team_handoff", args);
        self.coverage.note_if(is_file, if reply.is_ok() { "file read" } else { "file refused" });
        self.files.extend(reply.ok().and_then(|reply| Some(reply["file"].as_str()?.to_owned())));
    }

    fn write(&mut self, (person, chat): Cause) {
        let chat = if person != Person::Developer && self.dice.one_in(3) { HELPDESK } else { chat };
        let mut origin = person.origin_in(chat);
        if chat == HELPDESK {
            "ops".clone_into(&mut origin.agent);
        }
        if self.dice.one_in(2) {
            let target = self.dice.pick(&["ops", "ops", "desk", "off"]);
            self.send((person, chat), calls::command(&origin, "agent", target, person.is_authorized())).ok();
        }
        let mut message = Message::new(self.dice.pick(&["Hello", "deploy"]));
        (message.group, message.authorized) = (origin.group == Some(true), person.is_authorized());
        let verdict =
            self.send((person, chat), calls::chat(&origin, message)).expect("a message has a verdict");
        self.coverage.note_if(verdict["turn"] == "skip", "message turned away");
        if verdict["agent"] == "ops" && verdict["turn"] == "go" {
            // The host itself gives the helpdesk's group that agent, and lets an authorised sender choose it.
            let may =
                self.oracle.facts.may_run_commands(person) || (chat == HELPDESK && person.is_authorized());
            require!(may, "nobody borrows a tool", "{person:?} reached ops in {chat:?}");
            self.coverage.note_if(origin.agent != "ops", "switched to commands");
        }
    }
}
