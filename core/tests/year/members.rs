//! The members' turns, and the providers that serve them.

use serde_json::json;
use troupe_core::{Effect, Origin, TurnOutcome, WakeReason, calls};

use crate::calendar::{DAY, HOUR, MINUTE, SECOND};
use crate::events::{Bill, Deed, Ending, Event, Trouble};
use crate::settings::model_of;
use crate::world::{Chore, World};

/// A time in which a model serves no turn.
#[derive(Clone, Copy)]
pub struct Spell {
    pub trouble: Trouble,
    /// An uptime.
    pub until: u64,
}

pub struct Turn {
    pub id: String,
    member: String,
    reason: WakeReason,
    task: Option<String>,
    origin: Origin,
    ending: Ending,
}

impl World<'_> {
    pub fn begin_turn(&mut self, wake: Effect) {
        let Effect::Wake { id, to, reason, task, agent, session, .. } = wake else { unreachable!() };
        let mut origin = Origin::agent(agent);
        origin.session = Some(session);
        let member = to.split_once('/').expect("it is team/member").1.to_owned();
        let wait = match self.spell_on(&member) {
            Some(_) => self.span(100, MINUTE),
            None if member != "lead" && self.goes_wrong(100) => DAY,
            None if self.dice.one_in(20) => self.span(5 * MINUTE, 8 * MINUTE),
            None => self.span(SECOND, 2 * MINUTE),
        };
        self.later(wait, Chore::Act(Turn { id, member, reason, task, origin, ending: Ending::Well }));
    }

    /// Most turns that are stopped still report what they had cost.
    pub fn abort_turn(&mut self, id: &str) {
        let is_it = |chore: &Chore| matches!(chore, Chore::Act(turn) | Chore::Report(turn) if turn.id == id);
        let key = self.chores.iter().find(|(_, chore)| is_it(chore)).map(|(key, _)| *key);
        if let Some(Chore::Act(turn) | Chore::Report(turn)) = key.and_then(|key| self.chores.remove(&key))
            && !self.dice.one_in(4)
        {
            let wait = self.span(1, MINUTE);
            self.later(wait, Chore::Report(Turn { ending: Ending::Fault, ..turn }));
        }
    }

    fn spell_on(&self, member: &str) -> Option<Spell> {
        self.spells[model_of(member)].filter(|spell| self.clock.up < spell.until)
    }

    pub fn act(&mut self, turn: Turn) {
        if let Some(Spell { trouble, until }) = self.spell_on(&turn.member) {
            let stated =
                (trouble == Trouble::UsageLimit).then(|| (until - self.clock.up).next_multiple_of(MINUTE));
            return self.report(Turn { ending: Ending::Outage(trouble, stated), ..turn });
        }
        let is_flaky = turn.member == "scout" && self.clock.up < self.flaky_until;
        if is_flaky || (turn.member != "lead" && self.goes_wrong(40)) {
            return self.report(Turn { ending: Ending::Fault, ..turn });
        }
        let call = self.choose_call(&turn);
        let (id, wait) = (turn.id.clone(), self.span(1, 15 * SECOND));
        let origin = turn.origin.clone();
        self.later(wait, Chore::Report(turn));
        if let Some((deed, tool, args)) = call {
            self.send(Event::Call(id, deed), calls::tool(&origin, tool, args));
        }
    }

    fn choose_call(&mut self, turn: &Turn) -> Option<(Deed, &'static str, serde_json::Value)> {
        let gives_result = turn.reason == WakeReason::WrapUp || turn.member == "scout";
        let (deed, result) = match gives_result && self.dice.one_in(2) {
            true => (Deed::HandInNothing, "NOTHING_TO_REPORT"),
            // A longer one would be kept as a learning, and those take months to reach their cap.
            false => (Deed::HandIn, "Acme has cut its prices."),
        };
        Some(match turn.reason {
            // A task that has failed is given up.
            WakeReason::Decide => return None,
            WakeReason::Plan if self.oracle.has_plan(&turn.id) => return None,
            WakeReason::Plan => {
                let tasks =
                    ["ann", "bob"].map(|it| json!({ "description": "Read the news", "assign_to": it }));
                (Deed::Plan, "team_task", json!({ "action": "create", "tasks": tasks }))
            }
            WakeReason::WrapUp => (deed, "team_run", json!({ "action": "complete", "result": result })),
            _ if self.dice.one_in(25) => {
                let longest = self.dice.pick(&[HOUR, HOUR, HOUR, 4 * HOUR, 4 * HOUR, 30 * HOUR]);
                let seconds = self.span(MINUTE, longest) / SECOND;
                let args = json!({ "action": "update", "task_id": turn.task, "wait_seconds": seconds, "message": "A build runs" });
                (Deed::Wait(seconds * SECOND), "team_task", args)
            }
            _ => {
                let args = json!({ "action": "update", "task_id": turn.task, "status": "COMPLETED", "result": result });
                (deed, "team_task", args)
            }
        })
    }

    pub fn report(&mut self, Turn { id, member, ending, .. }: Turn) {
        let bill = match ending {
            Ending::Outage(..) if !self.dice.one_in(10) => Bill { micros: Some(0), ..Bill::default() },
            _ => self.bill(&member),
        };
        let (outcome, text) = match ending {
            Ending::Well => (TurnOutcome::Ok, String::new()),
            Ending::Fault => (TurnOutcome::Error, "400 The prompt is too long".to_owned()),
            Ending::Outage(trouble, stated) => (TurnOutcome::Error, words_for(trouble, stated)),
        };
        let mut call = calls::turn_ended(&id, outcome, &text, bill.tokens).cached_tokens(bill.cached);
        if let Some(micros) = bill.micros {
            call = call.usd(micros as f64 / 1e6);
        }
        self.send(Event::Report(id, ending, bill), if bill.is_partial { call.partial() } else { call });
    }

    fn bill(&mut self, member: &str) -> Bill {
        let tokens = self.span(1000, 20_000);
        let micros = if member == "scout" { self.span(1, 60_000) } else { self.span(1, 400_000) };
        let micros = Some(micros).filter(|_| !self.dice.one_in(15));
        Bill {
            tokens,
            cached: self.span(0, tokens),
            micros,
            is_partial: micros.is_some() && self.dice.one_in(30),
        }
    }
}

fn words_for(trouble: Trouble, stated: Option<u64>) -> String {
    let words = match trouble {
        Trouble::RateLimit => "429 Too Many Requests",
        Trouble::UsageLimit => "429 You have hit your usage limit.",
        Trouble::Down => "529 Overloaded",
        Trouble::BadKey => "401 Invalid API key",
        Trouble::NoCredit => "400 Your credit balance is too low",
    };
    format!(
        "{words}{}",
        stated.map(|ms| format!(" Try again in {} minutes.", ms / MINUTE)).unwrap_or_default()
    )
}
