//! The engine: one request in, one outcome out.

pub(crate) mod config;
mod progress;
pub mod rehearsal;
mod retention;
pub(crate) mod state;
mod step;
pub mod stored;
mod tools;

use std::sync::Arc;

use serde_json::Value;

pub use self::progress::{Input, Progress, Saving};
use crate::base::limits::REPLY_CHARS;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::clip;
use crate::base::time::Timestamp;
use crate::engine::config::Config;
use crate::engine::state::State;
use crate::engine::step::Step;
use crate::protocol::view::Query;
use crate::protocol::{Attempt, Effect, Reply, Request};
use crate::store::ledger::Ledger;
use crate::store::no_archive::NoArchive;
use crate::store::saves::Saves;
use crate::store::storage::{Archive, Change, Record};
use crate::teams;

/// Troupe's rules, as a state machine.
///
/// To drive it:
///
/// 1. [`restore`](Self::restore) it from the stored live records, then call [`recover`](Self::recover).
/// 2. Pass each input to [`call`](Self::call) or [`handle`](Self::handle), with the current time.
/// 3. Store each outcome's changes atomically. Only then give its reply and carry out its effects.
///    If storing fails, discard the engine and `restore` another.
/// 4. Send [`Request::Tick`] at [`next_deadline`](Self::next_deadline), which any call may move.
///
/// Driven like that it saves no files, so it refuses a hand-off that is too long for the chat, and posts a
/// long result in part. To save them, pass each input to [`begin`](Self::begin) instead.
///
/// Bad input is refused and changes nothing. Only a broken invariant panics.
pub struct Engine {
    config: Arc<Config>,
    ledger: Ledger,
    state: State,
}

/// What came of one call to the engine.
#[derive(Debug)]
#[non_exhaustive]
#[must_use = "the changes must be stored and the effects carried out"]
pub struct Outcome<R = Value> {
    /// The answer to the caller.
    pub reply: Result<R>,
    /// What to store. Deadlines that fell due add changes even to a refused request.
    pub changes: Vec<Change>,
    /// What to do once the changes are stored, in order.
    pub effects: Vec<Effect>,
}

impl Engine {
    /// Rebuilds the engine from its live records. With none it starts empty, and takes `instance`, a
    /// few random lower-case letters or digits, to tell its host sessions from any other engine's.
    ///
    /// # Errors
    /// A record is damaged, or was written by a later release.
    pub fn restore(
        config: Arc<Config>,
        instance: &str,
        records: impl IntoIterator<Item = Record>,
    ) -> Result<Self> {
        let ledger = Ledger { instance: instance.to_owned(), ..Ledger::default() };
        let mut engine = Self { config, ledger, state: State::default() };
        for Record { kind, key, body } in records {
            let loaded = if kind == Ledger::KIND {
                serde_json::from_str(&body).map(|ledger| engine.ledger = ledger)
            } else {
                let table = engine.state.table_of(&kind);
                table
                    .ok_or_else(|| refusal!(Storage, "this release knows no \"{kind}\" records"))?
                    .load(&body)
            };
            loaded
                .map_err(|error| refusal!(Storage, "the {kind} record \"{key}\" cannot be read: {error}"))?;
        }
        Ok(engine)
    }

    /// Takes up the work that the last process left: replaces interrupted turns and checks, and
    /// sends unconfirmed notices again, and ends all holds.
    /// The time since the last change counts as downtime.
    pub fn recover(&mut self, archive: &dyn Archive, now: Timestamp) -> Outcome {
        self.begin(Input::Recover, archive, now).without_files()
    }

    /// Counts a stretch of time since the last stored change as downtime, which brings no deadline nearer.
    #[doc(hidden)]
    pub fn discount(&mut self, from: Timestamp, until: Timestamp) {
        self.ledger.advance_to(from);
        self.ledger.now = until;
    }

    /// Switches to a new config, and moves or ends the work that it no longer has a place for.
    pub fn reconfigure(&mut self, config: Arc<Config>, archive: &dyn Archive, now: Timestamp) -> Outcome {
        self.begin(Input::Reconfigure(config), archive, now).without_files()
    }

    /// Acts on the deadlines that have fallen due, then on the request.
    pub fn handle(&mut self, request: Request, archive: &dyn Archive, now: Timestamp) -> Outcome {
        self.begin(Input::Request(request), archive, now).without_files()
    }

    /// Shows part of the state as it is, acting on no deadline.
    ///
    /// # Errors
    /// There is no such run, task or team, or the archive cannot be read.
    #[doc(hidden)]
    pub fn view(&mut self, query: Query, archive: &dyn Archive) -> Result<Value> {
        self.step(archive, &Saves::default(), self.ledger.now, false, |step| {
            step.dispatch(Request::View { query })
        })
        .reply
    }

    /// Answers a request that changes nothing and reads no archive, as most about a chat message do.
    /// For any other it does nothing, and the request must be [handled](Self::handle).
    #[doc(hidden)]
    pub fn answer_from_memory(&mut self, request: Request, now: Timestamp) -> Option<Value> {
        if self.next_deadline().is_some_and(|deadline| deadline <= now) {
            return None;
        }
        let archive = NoArchive::default();
        let outcome = self.step(&archive, &Saves::default(), now, false, |step| {
            let reply = step.dispatch(request)?;
            if archive.was_needed() || step.has_output() {
                refuse!(Storage, "This needs the disk.");
            }
            Ok(reply)
        });
        outcome.reply.ok()
    }

    /// When the engine next has something to do by itself.
    pub fn next_deadline(&self) -> Option<Timestamp> {
        let due = self.state.next_deadline(&self.ledger)?;
        Some(self.ledger.now.plus(due.since(self.ledger.uptime)))
    }

    /// The time of the last stored change or tick.
    pub fn last_active(&self) -> Timestamp {
        self.ledger.now
    }

    /// The config in force.
    pub fn config(&self) -> &Arc<Config> {
        &self.config
    }

    /// The attempt of `team/member` with this id. Without one: those in a turn, oldest first, or else
    /// its latest. Only attempts in live runs are found. For `agent:<id>`, its turns in hand-offs.
    ///
    /// # Errors
    /// There is no such member.
    pub fn attempts(&self, member: &str, id: Option<&str>) -> Result<Vec<Attempt>> {
        if let Some(agent) = member.strip_prefix("agent:") {
            let mut turns = self.state.handoff.attempts(agent, &self.ledger);
            turns.retain(|turn| id.is_none_or(|id| turn.id == id));
            return Ok(turns);
        }
        teams::attempts(self.config.for_teams(), &self.state.teams, &self.ledger, member, id)
    }

    /// Runs `work` as one transaction: all of its changes come out, or none.
    fn step(
        &mut self,
        archive: &dyn Archive,
        saves: &Saves,
        now: Timestamp,
        always_store_clock: bool,
        work: impl FnOnce(&mut Step<'_>) -> Result<Reply>,
    ) -> Outcome {
        let mut ledger = self.ledger.clone();
        ledger.advance_to(now);
        let (config, state, changes, effects) = (&*self.config, &mut self.state, Vec::new(), Vec::new());
        let mut step = Step { config, state, ledger: &mut ledger, archive, saves, changes, effects };
        // A refusal may quote its input, and JSON takes up to six characters to escape one.
        let mut reply = work(&mut step)
            .map(Reply::into_json)
            .map_err(|why| why.reworded(|words| clip(words, REPLY_CHARS / 6 - 10).to_string()));
        if saves.is_waiting() {
            reply = Err(refusal!(Storage, "This needs a file to be saved."));
        }
        if reply.is_err() {
            self.state.roll_back();
            return Outcome { reply, changes: Vec::new(), effects: Vec::new() };
        }
        let Step { mut changes, effects, .. } = step;
        self.state.commit(&mut changes);
        if always_store_clock || !changes.is_empty() {
            changes.push(Change::Put(ledger.record()));
            self.ledger = ledger;
        }
        Outcome { reply, changes, effects }
    }
}
