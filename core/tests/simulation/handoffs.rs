//! Bots that hand work to each other, ask, answer and give up, in their turn or out of it.

use serde_json::json;
use troupe_core::{Origin, calls};

use crate::configs::{AGENTS, BOTS};
use crate::rooms::in_group;
use crate::world::World;

impl World<'_> {
    pub fn bot_acts(&mut self) {
        let Some(turn) = self.some_turn(true).filter(|_| !self.dice.one_in(8)) else {
            return self.bot_serves_person();
        };
        match self.dice.weighted(&[if turn.has_acted { 10 } else { 40 }, 20, 2, 1]) {
            0 => {
                let action = self.dice.pick(&[
                    "send", "send", "send", "ask", "ask", "answer", "finish", "error", "context", "status",
                ]);
                self.hand_off(&turn.origin, action, turn.task.as_deref());
            }
            1 => self.end_turn_anyhow(&turn.id),
            2 => {
                let args = json!({ "agentId": self.dice.pick(&AGENTS), "message": "Do it" });
                self.send(calls::relay(&turn.origin, args));
            }
            _ => self.start_run(&turn.origin),
        }
    }

    fn bot_serves_person(&mut self) {
        let origin = in_group(BOTS[self.dice.weighted(&[4, 1, 1])], self.dice.one_in(5).then_some("7"));
        match self.dice.weighted(&[10, 3, 1, 1]) {
            0 => self.hand_off(&origin, "send", None),
            1 => self.hand_off(&origin, "answer", None),
            2 => drop(self.send(calls::command(&origin, "stop", "", true))),
            _ => drop(self.send(calls::chats())),
        }
    }

    fn hand_off(&mut self, origin: &Origin, action: &str, own: Option<&str>) {
        let args = json!({
            "action": action,
            "to": self.dice.pick(&AGENTS),
            "task": self.dice.pick(&["Read", "Write", "Check"]),
            "content": self.dice.maybe(4, "More words than some chats are to be shown."),
            "id": self.dice.maybe(3, own),
        });
        self.call(origin, "team_handoff", args);
    }
}
