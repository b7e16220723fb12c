//! The host: it keeps the clocks, feeds the engine, carries out its effects, and may be killed at any step.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use troupe_core::calls::{self, Call};
use troupe_core::{CheckOutcome, Config, Effect, Engine, Input, Request, Timestamp};

use crate::calendar::{self, Clock, DAY, HOUR, MINUTE, SECOND};
use crate::coverage::Coverage;
use crate::dice::Dice;
use crate::events::Event;
use crate::footprint::Footprint;
use crate::members::{Spell, Turn};
use crate::oracle::Oracle;
use crate::settings::{Job, Settings};
use crate::support::Store;

/// Something that the host will do.
pub enum Chore {
    Act(Turn),
    Report(Turn),
    Poll(String),
    Deliver(String),
    Mishap,
    Rounds,
}

pub struct World<'c> {
    pub dice: Dice,
    pub clock: Clock,
    pub engine: Engine,
    pub oracle: Oracle<'c>,
    pub settings: Settings,
    pub config: Arc<Config>,
    pub footprint: Footprint,
    /// What ails each model, or did last.
    pub spells: [Option<Spell>; 2],
    /// Until this uptime, the hourly schedule's turns and its `only_if` mostly fail.
    pub flaky_until: u64,
    /// How many times as often as usual things go wrong. With 0, nothing does.
    pub pace: u64,
    /// The days that a month's budget is meant for.
    pub budget_days: u64,
    pub store: Store,
    /// By uptime, and then in the order of their coming.
    pub chores: BTreeMap<(u64, u64), Chore>,
    serial: u64,
    is_traced: bool,
}

impl<'c> World<'c> {
    pub fn new(seed: u64, start: u64, coverage: &'c mut Coverage, is_traced: bool) -> Self {
        let mut dice = Dice(seed);
        let budget_days = if start == calendar::NEW_YEAR { 30 } else { 4 };
        let settings = Settings { prunes: seed % 20 == 10, ..Settings::random(budget_days, &mut dice) };
        let clock = Clock { wall: start, up: 0 };
        let config = settings.load();
        let mut world = Self {
            dice,
            clock,
            engine: Engine::restore(config.clone(), "year", []).unwrap(),
            oracle: Oracle::new(settings, clock, coverage),
            settings,
            config,
            footprint: Footprint::default(),
            spells: [None; 2],
            flaky_until: 0,
            pace: 0,
            budget_days,
            store: Store::default(),
            chores: BTreeMap::new(),
            serial: 0,
            is_traced,
        };
        world.feed(Event::Restart(settings), Input::Recover);
        world.later(HOUR, Chore::Mishap);
        world.later(HOUR, Chore::Rounds);
        world
    }

    pub fn live_until(&mut self, end: u64, pace: u64) {
        self.pace = pace;
        while self.clock.wall < end {
            self.step();
        }
    }

    /// Nothing more goes wrong or starts, so all that is under way must end.
    pub fn wind_down(&mut self) {
        (self.pace, self.settings.broken) = (0, None);
        self.reconfigure();
        Job::ALL.into_iter().for_each(|job| self.steer(Event::Pause(job)));
        let end = self.clock.up + 20 * DAY;
        let is_routine = |chore: &Chore| matches!(chore, Chore::Mishap | Chore::Rounds);
        while !self.oracle.live_runs().is_empty() || !self.chores.values().all(is_routine) {
            require!(self.clock.up < end, "every run ends", "{:?}", self.oracle.live_runs());
            self.step();
        }
        self.live_until(self.clock.wall + DAY, 0);
        self.audit();
        for month in self.oracle.books.months() {
            let costs = self.view(calls::costs().month(&month));
            self.oracle.books.audit(&month, &costs, self.clock.wall);
        }
        let teams = self.view(calls::teams()).teams;
        require!(teams.iter().all(|team| team.working.is_empty()), "every run ends", "{teams:?}");
        self.oracle.require_all_settled();
    }

    /// Goes to the engine's next deadline or the next chore, whichever is first.
    fn step(&mut self) {
        let (&(up, _), _) = self.chores.first_key_value().expect("the rounds never end");
        let deadline = self.engine.next_deadline().map(|at| at.0.saturating_sub(self.clock.wall));
        if let Some(wait) = deadline.filter(|wait| *wait <= up - self.clock.up) {
            self.clock = self.clock.plus(wait);
            return self.send(Event::Tick, Request::Tick);
        }
        self.clock = self.clock.plus(up - self.clock.up);
        self.oracle.pass_time(self.clock);
        match self.chores.pop_first().expect("it was just seen").1 {
            Chore::Act(turn) => self.act(turn),
            Chore::Report(turn) => self.report(turn),
            Chore::Poll(id) => self.answer_poll(id),
            Chore::Deliver(id) => self.send(Event::Delivered, calls::notice_ended(&id, None)),
            Chore::Mishap => {
                let wait = self.span(SECOND, 2 * DAY / self.pace.max(1));
                self.later(wait, Chore::Mishap);
                self.have_mishap();
            }
            Chore::Rounds => {
                let wait = self.span(HOUR, DAY);
                self.later(wait, Chore::Rounds);
                self.audit();
                self.put_things_right();
            }
        }
    }

    pub fn later(&mut self, wait: u64, chore: Chore) {
        self.serial += 1;
        self.chores.insert((self.clock.up + wait, self.serial), chore);
    }

    pub fn span(&mut self, least: u64, most: u64) -> u64 {
        least + self.dice.below((most - least) as usize) as u64
    }

    /// Whether something goes wrong that usually does one time in so many.
    pub fn goes_wrong(&mut self, one_in: usize) -> bool {
        (self.dice.below(one_in) as u64) < self.pace
    }

    pub fn send(&mut self, event: Event, request: impl Into<Request>) {
        self.feed(event, Input::Request(request.into()));
    }

    pub fn feed(&mut self, event: Event, input: Input) {
        self.oracle.pass_time(self.clock);
        let is_due = self.oracle.next_time().is_some_and(|time| time == self.clock.wall);
        let outcome = self.store.feed(&mut self.engine, input, Timestamp(self.clock.wall));
        let is_killed = self.goes_wrong(if is_due { 80 } else { 150 });
        let is_lost = is_killed && self.dice.one_in(2);
        if self.is_traced {
            let lost = if is_lost { " (lost)" } else { "" };
            println!(
                "{} {:?} {event:?}{lost} {:?}",
                calendar::show(self.clock.wall),
                self.clock,
                outcome.reply
            );
        }
        if !is_lost {
            self.store.apply(outcome.changes);
            let log = std::mem::take(&mut self.store.log);
            if self.is_traced {
                log.iter().for_each(|entry| println!("    {} {:?}", entry.kind, entry.run));
                outcome.effects.iter().for_each(|effect| println!("    {:.330}", format!("{effect:?}")));
            }
            self.oracle.observe(&event, outcome.reply.is_ok(), &log, &outcome.effects);
            outcome.effects.into_iter().for_each(|effect| self.carry_out(effect));
        }
        if is_killed {
            let what = if is_lost { "outcome lost" } else { "kill" };
            self.oracle.coverage.note(&format!("{what}{}", if is_due { " at a due time" } else { "" }));
            self.kill();
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Wake { .. } => self.begin_turn(effect),
            Effect::Abort { id, .. } => self.abort_turn(&id),
            Effect::Notify { id, .. } => self.later(0, Chore::Deliver(id)),
            Effect::Check { id, .. } => {
                // The last is an `only_if` that the host loses track of.
                let wait = if self.goes_wrong(500) { 2 * HOUR } else { self.span(10, MINUTE / 2) };
                self.later(wait, Chore::Poll(id));
            }
            // Its report still comes, and must start nothing.
            Effect::CancelCheck { .. } => {}
            other => panic!("unexpected {other:?}"),
        }
    }

    fn answer_poll(&mut self, id: String) {
        let fails = self.goes_wrong(300) || (self.clock.up < self.flaky_until && self.dice.one_in(3));
        let outcome = match fails {
            true => self.dice.pick(&[CheckOutcome::NotStarted, CheckOutcome::Unclear]),
            false if self.dice.one_in(4) => CheckOutcome::Passed,
            false => CheckOutcome::Failed,
        };
        self.send(Event::Polled(id.clone(), outcome), calls::check_ended(&id, outcome, "2 tickets"));
    }

    fn view<R: DeserializeOwned>(&mut self, call: Call<R>) -> R {
        let outcome = self.engine.call(call, &self.store, Timestamp(self.clock.wall));
        assert!(outcome.changes.is_empty() && outcome.effects.is_empty(), "a view changed something");
        outcome.reply.unwrap()
    }

    /// Holds the views to the oracle's books.
    fn audit(&mut self) {
        if self.engine.next_deadline().is_some_and(|at| at.0 <= self.clock.wall) {
            self.send(Event::Tick, Request::Tick);
        }
        let (schedules, costs) = (self.view(calls::schedules()), self.view(calls::costs()));
        self.oracle.audit_schedules(&schedules);
        let month = calendar::month(self.clock.wall);
        self.oracle.books.audit(&month, &costs, self.clock.wall);
        for id in self.oracle.take_settled_runs() {
            let run = self.view(calls::run(&id));
            self.oracle.books.audit_run(&run);
        }
        if self.oracle.live_runs().is_empty() {
            self.footprint.measure(month, &self.store);
        }
    }
}
