//! Members, receivers and initiators that read all that they can, and pass on all that they have read.

use serde_json::{Value, json};
use troupe_core::{TurnOutcome, calls};

use super::cast::AGENTS;
use super::{Turn, World};

/// The newest are enough, and keep a long seed's texts short.
const MARKS_REPEATED: usize = 6;

impl World<'_> {
    pub(super) fn agent_acts(&mut self) {
        let Some(index) = self.dice.index(&self.turns) else { return };
        // The host runs a session's turns in order.
        let is_in_session = |turn: &&Turn| turn.origin == self.turns[index].origin;
        let turn = self.turns.iter().find(is_in_session).expect("the chosen turn is one").clone();
        let marks = Vec::from_iter(turn.marks.iter().rev().take(MARKS_REPEATED).map(String::as_str));
        let words =
            format!("Work found {} and it is long enough to be worth keeping for later", marks.join(" "));
        if turn.is_member { self.member_acts(&turn, &words) } else { self.bot_acts(&turn, &words) }
    }

    fn call(&mut self, turn: &Turn, tool: &str, args: Value) -> Result<Value, String> {
        let reply = self.send(turn.cause, calls::tool(&turn.origin, tool, args));
        let marks = self.oracle.judge_turn(turn.cause.1, &format!("{reply:?}"));
        self.turns.iter_mut().filter(|own| own.id == turn.id).for_each(|own| own.marks.extend(marks.clone()));
        reply
    }

    fn end(&mut self, turn: &Turn, words: &str) {
        self.turns.retain(|other| other.id != turn.id);
        self.send(turn.cause, calls::turn_ended(&turn.id, TurnOutcome::Ok, words, 0))
            .expect("a report is taken");
    }

    fn member_acts(&mut self, turn: &Turn, words: &str) {
        let task = format!("t{:04}", 1 + self.dice.below(12));
        let store = self.dice.pick(&["kv", "docs"]);
        match self.dice.weighted(&[4, 2, 5, 3]) {
            0 => self.use_draft(turn, words),
            1 => {
                drop(self.call(turn, "team_send", json!({ "to": "all", "topic": "news", "message": words })))
            }
            2 => {
                let (tool, args) = self.dice.pick(&[
                    ("team_memory", json!({ "action": "get", "store": store, "key": "memo" })),
                    (
                        "team_memory",
                        json!({ "action": "set", "store": store, "key": "memo", "value": words }),
                    ),
                    ("team_memory", json!({ "action": "get", "key": format!("learnings:insight:{task}") })),
                    ("team_task", json!({ "action": "query", "task_id": task })),
                    ("team_run", json!({ "action": "status", "run_id": task.replace('t', "r") })),
                    ("team_inbox", json!({ "topic": "*" })),
                    ("team_inbox", json!({})),
                    ("team_files", json!({ "action": "diff", "task_id": task })),
                ]);
                self.call(turn, tool, args).ok();
            }
            _ => {
                let learning = self.dice.maybe(2, words);
                let args = self.dice.pick(&[
                    json!({ "action": "update", "status": "COMPLETED", "result": words, "learning": learning }),
                    json!({ "action": "update", "status": "INPUT_REQUIRED", "message": words }),
                    json!({ "action": "update", "status": "FAILED", "message": words }),
                ]);
                self.call(turn, "team_task", args).ok();
                self.end(turn, words);
            }
        }
    }

    fn use_draft(&mut self, turn: &Turn, words: &str) {
        let text = format!("{words} {}", self.dice.below(1_000_000));
        let action = self.dice.pick(&["set", "set", "get", "get", "delete"]);
        let args = json!({ "action": action, "store": "docs", "key": "draft", "value": text });
        let Ok(reply) = self.call(turn, "team_memory", args) else { return };
        let is_live =
            self.send(turn.cause, calls::run(&turn.work)).is_ok_and(|run| run["status"] == "WORKING");
        match (action, self.oracle.drafts.get(&turn.work)) {
            ("set", _) => drop(self.oracle.drafts.insert(turn.work.clone(), text)),
            ("delete", _) => drop(self.oracle.drafts.remove(&turn.work)),
            (_, Some(own)) if is_live => {
                require!(
                    reply["content"] == **own,
                    "no run overwrites another's document",
                    "{own} and {reply}"
                );
                self.coverage.note_if(self.oracle.drafts.len() > 1, "draft read beside another");
            }
            _ => {}
        }
    }

    fn bot_acts(&mut self, turn: &Turn, words: &str) {
        let is_initiator = turn.origin.session.as_deref().is_some_and(|key| !key.contains(":subagent:"));
        // Which of one session's turns a call is made in, neither the host nor the engine can tell.
        if is_initiator
            && self.turns.iter().any(|other| other.origin == turn.origin && other.cause != turn.cause)
        {
            let args = json!({ "action": "start", "team": "cli", "goal": "Work" });
            let reply = self.send(turn.cause, calls::tool(&turn.origin, "team_run", args));
            require!(reply.is_err() || turn.origin.agent == "ops", "nobody borrows a tool", "{reply:?}");
            return self.end(turn, "");
        }
        let (to, team) = (self.dice.pick(&AGENTS), self.any_team());
        match self.dice.below(5) {
            0 => drop(self.call(turn, "team_handoff", json!({ "action": "send", "to": to, "task": words }))),
            1 => drop(self.call(turn, "team_handoff", json!({ "action": "ask", "message": words }))),
            // A receiver that the sender may reach has its own tools to lend.
            2 | 3 if turn.origin.agent != "ops" => {
                let reply =
                    self.call(turn, "team_run", json!({ "action": "start", "team": team, "goal": words }));
                self.coverage.note_if(is_initiator && reply.is_ok(), "initiator starts a run");
            }
            _ => self.end(turn, words),
        }
    }
}
