//! In `single` mode, a message that singles nobody out goes first to the bot that its sender is talking with.

use std::collections::BTreeMap;

use serde_json::Value;
use troupe_core::storage::Change;
use troupe_core::{Origin, Request, Timestamp};

use super::Step;
use crate::coverage::Coverage;

const PLAIN: [&str; 3] = ["hi", "yes", "and then?"];

#[derive(Default)]
pub(super) struct FollowUps {
    /// The open rounds as they were last stored, and who wrote each one's message.
    rounds: BTreeMap<u64, (Value, Option<Talker>)>,
    /// By round: who asked, the only bot that was to answer, and when it did.
    answers: BTreeMap<u64, (Talker, Option<Value>, Timestamp)>,
    window_ms: u64,
    /// Answers from before the window changed may be remembered or not.
    is_unsure: bool,
    latest: Timestamp,
}

/// A person, and their thread.
type Talker = (Option<String>, Option<String>);

fn talker(origin: &Origin) -> Talker {
    (origin.sender.clone(), origin.thread.clone())
}

fn seats(round: &Value) -> &[Value] {
    round["seats"].as_array().map_or(&[], Vec::as_slice)
}

impl FollowUps {
    pub fn watch(&mut self, step: &Step<'_>, coverage: &mut Coverage) {
        let window_ms = step.settings["turns"]["followUpMs"].as_u64().unwrap_or(0);
        self.is_unsure |= !self.answers.is_empty() && (window_ms != self.window_ms || step.now < self.latest);
        (self.window_ms, self.latest) = (window_ms, step.now);
        for change in &step.outcome.changes {
            match change {
                Change::Put(row) if row.kind == "round" => {
                    let round: Value = serde_json::from_str(&row.body).expect("a row is JSON");
                    self.read(round, step, coverage);
                }
                Change::Delete { kind, key } if kind == "round" => {
                    self.rounds.remove(&key.parse().expect("a round has a number"));
                }
                _ => {}
            }
        }
    }

    fn read(&mut self, round: Value, step: &Step<'_>, coverage: &mut Coverage) {
        let id = round["id"].as_u64().expect("a round has a number");
        let (before, who) = self.rounds.remove(&id).unwrap_or_else(|| {
            let Some(Request::Chat { origin, message, .. }) = step.request() else {
                return Default::default();
            };
            let is_single = round["mode"] == "single" && !message.from_bot;
            let is_plain =
                PLAIN.contains(&&*message.text) && message.mentions.is_empty() && !message.mentioned;
            let is_unswitched = step.outcome.reply.as_ref().is_ok_and(|it| it["agent"] == *origin.agent);
            if is_single && is_plain && is_unswitched && !step.was_due && !self.is_unsure {
                self.judge(&round, &talker(origin), step.now, coverage);
            }
            (Value::Null, is_single.then(|| talker(origin)))
        });
        let has_answered = |seat: &&Value| seat["state"] == "answered";
        let is_new = |seat: &&Value| {
            !seats(&before).iter().filter(has_answered).any(|old| old["agent"] == seat["agent"])
        };
        if let (Some(who), Some(seat)) = (&who, seats(&round).iter().filter(has_answered).find(is_new)) {
            let agent = (round["audience"] == "anyone").then(|| seat["agent"].clone());
            self.answers.insert(id, (who.clone(), agent, step.now));
        }
        self.rounds.insert(id, (round, who));
    }

    fn judge(&self, round: &Value, who: &Talker, now: Timestamp, coverage: &mut Coverage) {
        let answered =
            self.answers.iter().filter(|(_, (asker, _, at))| asker == who && at.plus(self.window_ms) > now);
        let answering = self.rounds.iter().filter_map(|(id, (round, asker))| {
            let seat = seats(round).iter().find(|seat| seat["state"]["composing"].is_number())?;
            let agent = (round["audience"] == "anyone").then(|| seat["agent"].clone());
            (asker.as_ref() == Some(who) && self.window_ms > 0).then_some((id, agent))
        });
        let latest = answered
            .map(|(id, (_, agent, _))| (id, agent.clone()))
            .chain(answering)
            .max_by_key(|(id, _)| *id);
        let first = &seats(round)[0];
        match latest.and_then(|(_, agent)| agent) {
            Some(partner) => {
                require!(first["agent"] == partner, "a follow-up goes to the same bot", "{partner}: {round}");
                coverage.note_if(first["order"] != 0, "follow-up out of order");
            }
            None => require!(first["order"] == 0, "any other message keeps the order", "{round}"),
        }
    }
}
