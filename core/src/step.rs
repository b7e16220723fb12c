//! One transaction of the engine. This is the only place where the features meet.

use serde_json::{Value, json};

use crate::chat::{Inbound, Message, Place, SaidOutcome, Turn, Verdict};
use crate::config::Config;
use crate::ledger::Ledger;
use crate::outbox::Notice;
use crate::protocol::{Effect, Origin, Request};
use crate::refusal::{Result, refuse};
use crate::storage::{Archive, Change};
use crate::table::{AnyTable, Table};
use crate::text::{fold, quoted};
use crate::time::Uptime;
use crate::{switching, teams, turns};

/// All that the engine holds in memory, besides its ledger.
#[derive(Default)]
pub(crate) struct State {
    outbox: Table<Notice>,
    pub teams: teams::State,
    switching: switching::State,
    turns: turns::State,
}

impl State {
    pub fn tables(&mut self) -> impl Iterator<Item = &mut dyn AnyTable> {
        let own: [&mut dyn AnyTable; 2] = [&mut self.outbox, &mut self.switching.switches];
        self.teams.tables().into_iter().chain(own).chain(self.turns.tables())
    }

    pub fn next_deadline(&self) -> Option<Uptime> {
        let of_teams = teams::next_timer(&self.teams, &self.outbox).map(|(at, _)| at);
        of_teams.into_iter().chain(self.turns.next_deadline()).min()
    }
}

pub(crate) struct Step<'a> {
    pub config: &'a Config,
    pub state: &'a mut State,
    pub ledger: &'a mut Ledger,
    pub archive: &'a dyn Archive,
    /// Changes to the archive and the log. Those to live tables are tracked by the tables.
    pub changes: Vec<Change>,
    pub effects: Vec<Effect>,
}

impl Step<'_> {
    pub fn dispatch(&mut self, request: Request) -> Result<Value> {
        let with_text = |text: Option<String>| text.map_or(json!({}), |text| json!({ "text": text }));
        match request {
            Request::Tool { origin, tool, args } => {
                return self.try_teams(|tx| tx.call_tool(&origin, &tool, args));
            }
            Request::Command { name, origin, authorized, args } if fold(&name) == "team" => {
                return self.try_teams(|tx| Ok(json!(tx.team_command(&origin, authorized, &args)?)));
            }
            Request::Command { name, origin, authorized, args } => {
                return Ok(with_text(Some(self.command(&name, &origin, authorized, &args)?)));
            }
            Request::Context { origin } => {
                return self.try_teams(|tx| Ok(with_text(tx.prompt_context(&origin))));
            }
            Request::Chat { origin, message } => return Ok(json!(self.chat(&origin, &message))),
            Request::Briefing { id, history } => return Ok(with_text(self.turns().briefing(&id, &history))),
            Request::Said { origin, ids, outcome, text } => {
                self.turns().said(&origin, &ids, outcome, &text);
                if let Some(place) = Place::of(&origin).filter(|_| outcome == SaidOutcome::Ok) {
                    self.switching().note_given(&place.room, &origin.agent);
                }
            }
            Request::TurnEnded { id, outcome, text, tokens } => {
                self.teams(|tx| tx.end_turn(&id, outcome, &text, tokens));
            }
            Request::CheckEnded { id, outcome, output } => {
                self.teams(|tx| tx.end_check(&id, outcome, &output))
            }
            Request::NoticeEnded { id, error } => self.teams(|tx| tx.end_notice(&id, error.as_deref())),
            Request::PostEnded { .. }
            | Request::Bot { .. }
            | Request::Relay { .. }
            | Request::Outgoing { .. }
            | Request::Tick => {}
        }
        Ok(json!({}))
    }

    pub fn recover(&mut self) {
        self.teams(|tx| tx.recover());
        self.turns().recover();
    }

    pub fn fit_to_config(&mut self) {
        self.teams(|tx| tx.fit_to_config());
        self.turns().fit_to_config();
    }

    pub fn fire_next_timer(&mut self) {
        match self.state.turns.next_deadline() == self.state.next_deadline() {
            true => self.turns().fire_next_timer(),
            false => self.teams(|tx| tx.fire_next_timer()),
        }
    }

    fn command(&mut self, name: &str, origin: &Origin, authorized: bool, args: &str) -> Result<String> {
        match fold(name).as_str() {
            "agent" => self.switching().run_command(origin, authorized, args),
            "agents" => self.switching().run_command(origin, authorized, "list"),
            _ => refuse!("Troupe has no command {}. It has team, agent and agents.", quoted(name)),
        }
    }

    fn chat(&mut self, origin: &Origin, message: &Message) -> Verdict {
        let Some(inbound) = Inbound::new(origin, message) else { return Verdict::go(&origin.agent) };
        let routed = self.switching().route(&inbound);
        let verdict = self.turns().admit(&inbound, routed);
        if verdict.turn == Turn::Go && verdict.note.is_some() {
            self.switching().note_given(&inbound.place.room, &verdict.agent);
        }
        verdict
    }

    fn try_teams<T>(&mut self, work: impl FnOnce(&mut teams::Tx<'_>) -> Result<T>) -> Result<T> {
        let State { teams, outbox, .. } = &mut *self.state;
        let mut tx = teams::Tx::new(self.config, teams, outbox, self.ledger, self.archive);
        let reply = work(&mut tx)?;
        let (changes, effects) = tx.finish();
        self.changes.extend(changes);
        self.effects.extend(effects);
        Ok(reply)
    }

    fn teams(&mut self, work: impl FnOnce(&mut teams::Tx<'_>)) {
        let infallible = |tx: &mut teams::Tx<'_>| {
            work(tx);
            Ok(())
        };
        self.try_teams(infallible).unwrap_or_default();
    }

    fn switching(&mut self) -> switching::Tx<'_> {
        switching::Tx { config: self.config, state: &mut self.state.switching, now: self.ledger.now }
    }

    fn turns(&mut self) -> turns::Tx<'_> {
        turns::Tx {
            config: self.config,
            state: &mut self.state.turns,
            ledger: self.ledger,
            effects: &mut self.effects,
        }
    }
}
