//! The real engine and store on a virtual clock, with the caller as every agent.

mod chat;
pub(crate) mod git;
mod handoff;
mod lines;
mod spelling;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use troupe_core::calls::{self, Call, TaskState};
use troupe_core::git::GitJob;
use troupe_core::{Attempt, Config, Effect, Origin, PostOutcome, Request, Timestamp, TurnOutcome};

use crate::{Error, Input, Runtime};
use chat::Room;
use handoff::Turns;

/// 2026-01-01T00:00:00Z.
const START: Timestamp = Timestamp(1_767_225_600_000);
/// The end of the year 9998. Later times have no ISO form.
const END: Timestamp = Timestamp(253_370_764_799_999);
const REQUESTER: &str = "main";

/// A test harness: the real engine with no model, in which time passes only when it is told to.
///
/// ```
/// use troupe_core::calls;
/// use troupe_core::settings::{Member, Settings, Team};
/// use troupe_runtime::Simulation;
///
/// let team = Team::of_peers("Writes").member("poet", Member::new("Writes verse"));
/// let mut simulation = Simulation::open(Settings::default().team("muses", team).build()?, None)?;
/// let run = simulation.start("muses", "A haiku")?;
/// assert_eq!(simulation.awake(&run)?, ["poet"]);
/// simulation.finish("muses/poet", "An old pond")?;
/// assert_eq!(simulation.call(calls::run(&run))?.result.as_deref(), Some("An old pond"));
/// # Ok::<(), troupe_runtime::Error>(())
/// ```
///
/// It runs no command. Long hand-offs are really saved in `sharedDir`, so do not simulate them with the folder
/// that your agents use.
pub struct Simulation {
    runtime: Runtime,
    now: Timestamp,
    /// Not yet taken. A release comes with what its turn's model is given.
    effects: Vec<(Effect, Option<Value>)>,
    /// How many of those `confirm_posts` has been through.
    confirmed: usize,
    /// The ids that `effect_done` may name.
    checks: HashSet<String>,
    posts: HashSet<String>,
    git_jobs: HashMap<String, Box<GitJob>>,
    handoff_turns: Turns,
    /// What goes before the prompt of each held turn, besides its briefing.
    held: HashMap<String, Vec<String>>,
    /// The value of the latest button with each label.
    buttons: HashMap<String, String>,
}

impl Simulation {
    /// Starts afresh in memory, or resumes the state in a folder, clock included.
    ///
    /// # Errors
    /// As for [`Service::open`](crate::Service::open).
    pub fn open(config: Config, state: Option<&Path>) -> Result<Self, Error> {
        Self::open_unchecked(config.checked()?, state)
    }

    /// As in the gateway, an invalid team or section is disabled and the rest runs.
    #[doc(hidden)]
    pub fn open_unchecked(config: Config, state: Option<&Path>) -> Result<Self, Error> {
        let mut runtime = Runtime::open_as(state, Arc::new(config), "sim".to_owned())?;
        let now = runtime.engine()?.last_active().max(START);
        let effects = runtime.handle(vec![Input::Recover], now)?.remove(0).effects;
        let (checks, posts, git_jobs, handoff_turns, held, buttons) = Default::default();
        let mut simulation = Self {
            runtime,
            now,
            effects: Vec::new(),
            confirmed: 0,
            checks,
            posts,
            git_jobs,
            handoff_turns,
            held,
            buttons,
        };
        simulation.collect(effects);
        Ok(simulation)
    }

    /// The virtual time. It starts at 2026-01-01.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// The agent `main` in its own session, which [`start`](Self::start) acts as.
    pub fn requester(&self) -> Origin {
        Room::default().origin(REQUESTER)
    }

    /// Makes any call.
    ///
    /// # Errors
    /// It was refused.
    pub fn call<R: DeserializeOwned>(&mut self, call: Call<R>) -> Result<R, Error> {
        Ok(Call::read(self.handle(call.into())?)?)
    }

    /// Starts a run, and gives its id.
    ///
    /// # Errors
    /// It was refused.
    pub fn start(&mut self, team: &str, goal: &str) -> Result<String, Error> {
        Ok(self.call(calls::start_run(&self.requester(), team, goal))?.run)
    }

    /// The members who are in a turn of this run, in the order in which they were woken.
    ///
    /// # Errors
    /// There is no such run.
    pub fn awake(&mut self, run: &str) -> Result<Vec<String>, Error> {
        let turns = self.call(calls::turns(run))?.turns.into_iter();
        Ok(turns.filter(|turn| turn.end.is_none()).map(|turn| turn.member).collect())
    }

    /// The oldest running turn of `team/member`, or of `agent:<id>` in a hand-off. Calls with its origin
    /// are that member's.
    ///
    /// # Errors
    /// It is not in a turn.
    pub fn turn(&mut self, member: &str) -> Result<Attempt, Error> {
        let running = self.attempts(member, None)?.into_iter().find(|attempt| attempt.running);
        running.ok_or_else(|| Error::Misuse(format!("{member} has no turn running.")))
    }

    /// Ends a member's [`turn`](Self::turn) with nothing more said.
    ///
    /// # Errors
    /// It is not in a turn.
    pub fn end_turn(&mut self, member: &str) -> Result<(), Error> {
        let turn = self.turn(member)?.turn;
        self.call(calls::turn_ended(&turn, TurnOutcome::Ok, "", 0)).map(drop)
    }

    /// Has a member complete the task that it was woken to do or to approve, and end its turn.
    ///
    /// # Errors
    /// It has no turn or no task, or a gate refused the result. Then its turn goes on.
    pub fn finish(&mut self, member: &str, result: &str) -> Result<TaskState, Error> {
        if member.starts_with("agent:") {
            return Err(Error::Misuse(format!(
                "{member} is not a team's member. It ends a hand-off with team_handoff."
            )));
        }
        let Attempt { origin, turn, tasks, .. } = self.turn(member)?;
        let task =
            tasks.first().ok_or_else(|| Error::Misuse(format!("{member} was not woken for a task.")))?;
        // A call that shows the member what it had not read hands in nothing.
        let state = loop {
            let reply = self.handle(calls::complete_task(&origin, task, result).into())?;
            if reply.get("unread").is_none() {
                break Call::read(reply)?;
            }
        };
        self.call(calls::turn_ended(&turn, TurnOutcome::Ok, "", 0))?;
        Ok(state)
    }

    /// Has the job of an [`Effect::Git`] go well, with made-up commits. No repository is touched.
    ///
    /// # Errors
    /// There is no such effect, or it has been ended before.
    pub fn end_git(&mut self, effect: &str) -> Result<(), Error> {
        self.end_git_with(effect, Value::Null).map(drop)
    }

    fn end_git_with(&mut self, effect: &str, given: Value) -> Result<Value, Error> {
        let job = self
            .git_jobs
            .get(effect)
            .ok_or_else(|| Error::Misuse(format!("{effect} is no git effect under way.")))?;
        let report = git::report(effect, job, given)
            .map_err(|error| Error::Misuse(format!("\"git\" is malformed: {error}")))?;
        self.git_jobs.remove(effect);
        self.handle(calls::git_ended(effect, report).into())
    }

    /// Lets time pass. It stops at each deadline on the way, so that what one sets off happens at its own time.
    ///
    /// # Errors
    /// The time would be after the year 9998, or the state could not be stored.
    pub fn advance(&mut self, time: Duration) -> Result<(), Error> {
        let end = self.now.plus(u64::try_from(time.as_millis()).unwrap_or(u64::MAX));
        if end > END {
            return Err(Error::Misuse("The clock cannot go past the year 9998.".to_owned()));
        }
        loop {
            self.confirm_posts();
            self.now = self.runtime.next_deadline()?.map_or(end, |deadline| deadline.clamp(self.now, end));
            self.handle(Request::Tick)?;
            if self.now == end {
                return Ok(());
            }
        }
    }

    /// The effects since the last time, in order. A notice counts as delivered at once, and a post once it
    /// is taken or time passes.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        self.deliver().into_iter().map(|(effect, _)| effect).collect()
    }

    fn deliver(&mut self) -> Vec<(Effect, Option<Value>)> {
        self.confirm_posts();
        self.confirmed = 0;
        std::mem::take(&mut self.effects)
    }

    /// Confirming one post may bring the next.
    fn confirm_posts(&mut self) {
        while let Some((effect, _)) = self.effects.get(self.confirmed) {
            self.confirmed += 1;
            if let Effect::Post { id, .. } = effect {
                self.call(calls::post_ended(id, PostOutcome::Sent)).ok();
            }
        }
    }

    fn handle(&mut self, request: Request) -> Result<Value, Error> {
        let response = self.runtime.handle(vec![Input::Request(request)], self.now)?.remove(0);
        self.collect(response.effects);
        Ok(response.reply?)
    }

    fn collect(&mut self, effects: Vec<Effect>) {
        let mut notices = Vec::new();
        for effect in effects {
            if let Effect::Notify { id, buttons, .. } = &effect {
                self.note_buttons(buttons);
                notices.push(calls::notice_posted(id, &[id]));
            }
            let mut context = None;
            match &effect {
                Effect::Check { id, .. } => self.checks.extend([id.clone()]),
                Effect::Git { id, job, .. } => self.git_jobs.extend([(id.clone(), job.clone())]),
                Effect::Notify { id, .. } | Effect::Post { id, .. } => self.posts.extend([id.clone()]),
                Effect::Wake { id, to, .. } if to.starts_with("agent:") => {
                    let turns = self.attempts(to, None).unwrap_or_default();
                    turns
                        .into_iter()
                        .filter(|turn| turn.turn == *id)
                        .for_each(|turn| self.handoff_turns.start(turn));
                }
                Effect::Abort { id, .. } => self.handoff_turns.end(id),
                Effect::Release { id, turn, .. } => context = Some(self.released_context(id, *turn)),
                _ => {}
            }
            self.effects.push((effect, context));
        }
        // Otherwise a question would wait behind another, and be dropped once it is answered.
        notices.into_iter().for_each(|confirmation| drop(self.call(confirmation)));
    }

    fn attempts(&mut self, member: &str, wanted: Option<&str>) -> Result<Vec<Attempt>, Error> {
        let attempts = self.runtime.engine()?.attempts(member, wanted)?;
        let why = match (wanted, attempts.is_empty()) {
            (Some(id), true) => format!("{member} has no attempt {id} in a live run."),
            (None, true) => format!("{member} has no turn. A member acts only after a wake effect."),
            _ => return Ok(attempts),
        };
        Err(Error::Misuse(why))
    }
}
