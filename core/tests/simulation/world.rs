//! One seed's world: the clock, and the way from an input to its effects, on which anything may fail.

use serde_json::Value;
use troupe_core::storage::Change;
use troupe_core::{Origin, Outcome, Request, Timestamp, calls};

use crate::configs::{BOTS, Setup, TYPO};
use crate::coverage::Coverage;
use crate::dice::Dice;
use crate::host::Host;
use crate::machine::{Input, Machine};
use crate::oracle::{Oracle, Step};
use crate::support::Store;

pub const SECOND: u64 = 1000;
pub const DAY: u64 = 86_400 * SECOND;

pub struct World<'a> {
    pub dice: Dice,
    pub now: Timestamp,
    pub setup: &'a Setup,
    pub machine: Machine,
    pub host: Host,
    pub oracle: Oracle,
    pub coverage: &'a mut Coverage,
    /// Each kind of fault strikes one input in so many, if at all.
    pub fault_odds: Option<usize>,
    /// An agent does anything but its job one time in so many.
    pub mischief_odds: usize,
    setups: &'a [Setup],
    is_traced: bool,
}

impl<'a> World<'a> {
    pub fn new(seed: u64, setups: &'a [Setup], coverage: &'a mut Coverage, is_traced: bool) -> Self {
        let mut dice = Dice(seed);
        let setup = &setups[dice.below(setups.len() - 1)];
        let store = Store { files: vec!["/ws/made.txt".into()], ..Store::default() };
        Self {
            now: Timestamp(1_767_225_600_000),
            machine: Machine::open(store, setup),
            host: Host::default(),
            oracle: Oracle::default(),
            fault_odds: dice.pick(&[None, Some(200), Some(60), Some(20)]),
            mischief_odds: dice.pick(&[2, 4, 10]),
            dice,
            setup,
            setups,
            coverage,
            is_traced,
        }
    }

    pub fn start(&mut self) {
        self.restart();
        for bot in BOTS {
            if self.dice.one_in(2) {
                self.send(calls::bot("telegram", bot, [format!("{bot}_bot")]));
            }
        }
    }

    pub fn strikes(&mut self, fault: &str) -> bool {
        let strikes = self.fault_odds.is_some_and(|odds| self.dice.one_in(odds));
        self.coverage.note_if(strikes, fault);
        if strikes && self.is_traced {
            println!("    FAULT: {fault}");
        }
        strikes
    }

    /// The reply, unless the request was refused or a fault came between.
    pub fn send(&mut self, request: impl Into<Request>) -> Option<Value> {
        self.feed(&Input::Request(Box::new(request.into())))
    }

    /// A press or a reply, which the oracle judges as if the person had typed the command that it stands for.
    pub fn send_as(&mut self, request: Request, typed: Request) -> Option<Value> {
        self.feed_as(&Input::Request(Box::new(request)), &Input::Request(Box::new(typed)))
    }

    pub fn call(&mut self, origin: &Origin, tool: &str, args: Value) -> Option<Value> {
        let request = Request::from(calls::tool(origin, tool, args));
        if self.dice.one_in(self.mischief_odds * 5) {
            self.send(request.clone());
        }
        self.send(request)
    }

    /// The host repeats a report until it is acknowledged, and sometimes long after.
    pub fn report(&mut self, request: impl Into<Request>) {
        let request = request.into();
        while self.send(request.clone()).is_none() {}
        self.host.reported.push(request);
    }

    fn feed(&mut self, input: &Input<'a>) -> Option<Value> {
        self.feed_as(input, input)
    }

    fn feed_as(&mut self, input: &Input<'a>, judged: &Input<'a>) -> Option<Value> {
        let was_due = self.machine.next_deadline().is_some_and(|at| at <= self.now);
        if self.is_traced {
            self.trace_input(input);
        }
        self.coverage.note_if(self.machine.has_twin(), "step beside a reopened twin");
        let outcome = self.machine.feed(input, self.now);
        if !outcome.changes.is_empty() && self.strikes("failed commit") {
            self.machine.reopen(self.setup);
            return None;
        }
        if self.is_traced {
            trace_outcome(&outcome);
        }
        if let Input::Reconfigure(setup) = input {
            self.setup = setup;
        }
        let (settings, repository) = (&self.setup.settings, &self.host.git.repository);
        let step = Step { input: judged, now: self.now, was_due, outcome: &outcome, settings, repository };
        self.oracle.judge(&step, self.coverage);
        let Outcome { reply, changes, mut effects, .. } = outcome;
        self.machine.store.apply(changes);
        // A twin doubles the cost of a step, so there is one for about a quarter of them.
        match self.machine.has_twin() {
            true if self.dice.one_in(12) => self.machine.close_twin(),
            false if self.dice.one_in(25) => self.machine.open_twin(self.now),
            _ => {}
        }
        if self.strikes("crash") {
            let kept = self.dice.below(effects.len() + 1);
            self.coverage.note_if(kept < effects.len(), "effect lost");
            effects.truncate(kept);
            self.carry_out(effects);
            self.restart();
            return None;
        }
        self.carry_out(effects);
        reply.ok()
    }

    pub fn restart(&mut self) {
        self.host.lose_work(&mut self.dice);
        self.now = self.now.plus(self.dice.pick(&[0, SECOND, DAY]));
        self.machine.reopen(self.setup);
        while self.feed(&Input::Recover).is_none() {
            // No job goes on beside its own repeat.
            self.host.git.lose_work(false);
            self.machine.reopen(self.setup);
        }
    }

    pub fn fix_config(&mut self) {
        if self.setup.settings["teams"]["dev"].get(TYPO).is_some() {
            self.setup = &self.setups[0];
            self.restart();
        }
    }

    pub fn operator_acts(&mut self) {
        let other = &self.setups[self.dice.below(self.setups.len())];
        match self.dice.below(8) {
            0 | 1 => self.restart(),
            2 => {
                self.setup = other;
                self.restart();
            }
            3 | 4 => {
                self.coverage.note("config changed");
                self.feed(&Input::Reconfigure(other));
            }
            5 => self.machine.store.is_full ^= true,
            _ => drop(self.send(calls::prune(self.now, None))),
        }
    }

    pub fn time_passes(&mut self) {
        let ms = self.dice.pick(&[100, 100, 2000, 2000, 12 * SECOND, 16 * SECOND, 70 * SECOND, 700 * SECOND]);
        if self.dice.one_in(5) {
            // The timer is late, so the next request finds deadlines that have passed.
            self.now = self.now.plus(ms);
            return;
        }
        let end = self.now.plus(ms);
        while self.machine.next_deadline().is_some_and(|at| at <= end) {
            self.tick();
        }
        self.now = self.now.max(end);
    }

    /// Sleeps until the next deadline.
    pub fn tick(&mut self) {
        self.now = self.now.max(self.machine.next_deadline().expect("there is a deadline"));
        if self.send(Request::Tick).is_some() {
            let next = self.machine.next_deadline();
            require!(next.is_none_or(|at| at > self.now), "timers come to rest", "{next:?} is still due");
        }
    }

    fn trace_input(&self, input: &Input<'_>) {
        let text = match input {
            Input::Request(request) => serde_json::to_string(request).expect("a request is plain data"),
            Input::Recover => format!("recover, with {}", self.setup.settings),
            Input::Reconfigure(setup) => format!("reconfigure, to {}", setup.settings),
        };
        println!("{} {text}", self.now.0);
    }
}

fn trace_outcome(outcome: &Outcome) {
    match &outcome.reply {
        Ok(reply) => println!("    reply: {reply}"),
        Err(why) => println!("    refused: {why}"),
    }
    for change in &outcome.changes {
        if let Change::Log(entry) = change {
            let target = entry.target_id.as_deref().unwrap_or_default();
            println!("    log: {} {target}: {}", entry.kind, entry.description);
        }
    }
    for effect in &outcome.effects {
        println!("    effect: {:.240}", serde_json::to_string(effect).expect("an effect is plain data"));
    }
}
