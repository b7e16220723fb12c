//! The rules for runs and their turns.

use std::collections::BTreeMap;

use troupe_core::{Effect, WakeReason};

use super::Oracle;
use super::books::Payer;
use crate::calendar::{Clock, MINUTE, SECOND, show};
use crate::events::{Bill, Deed, Ending, Event};
use crate::settings::{Job, Limit, MAX_ATTEMPTS, TASK_TIMEOUT, model_of};

/// Longer than the pause after a failed attempt, and than the tries of an outage that is not worth a notice.
const LONGEST_STANDSTILL: u64 = 7 * MINUTE;
/// No report comes later than this after its turn was stopped.
const LATEST_REPORT: u64 = 2 * MINUTE;

pub struct Run {
    job: Job,
    due: u64,
    has_ended: bool,
    has_plan: bool,
    is_silent: bool,
    /// Its chat has been told that it is paused for money, since its last turn began.
    has_asked: bool,
    /// For how long it has stood still with no reason.
    idle: u64,
    /// Each task's failed attempts that were not its provider's fault.
    faults: BTreeMap<String, u32>,
    /// The end of each task's wait.
    waits: BTreeMap<String, Clock>,
}

#[derive(Clone)]
pub struct Turn {
    payer: Payer,
    task: String,
    began: Clock,
    stopped: Option<Clock>,
}

impl Oracle<'_> {
    pub fn live_runs(&self) -> Vec<String> {
        self.runs.iter().filter(|(_, run)| !run.has_ended).map(|(id, _)| id.clone()).collect()
    }

    pub fn has_plan(&self, turn: &str) -> bool {
        self.runs[&self.turns[turn].payer.run].has_plan
    }

    /// The ended runs of which nothing more will be reported.
    pub fn take_settled_runs(&mut self) -> Vec<String> {
        self.turns.retain(|_, turn| turn.stopped.is_none_or(|at| self.now.up < at.up + LATEST_REPORT));
        let is_settled =
            |id: &String, run: &Run| run.has_ended && self.turns.values().all(|it| it.payer.run != *id);
        let settled =
            Vec::from_iter(self.runs.iter().filter(|(id, run)| is_settled(id, run)).map(|it| it.0.clone()));
        self.runs.retain(|id, _| !settled.contains(id));
        settled
    }

    fn run_mut(&mut self, id: &str) -> &mut Run {
        self.runs.get_mut(id).expect("the run has started")
    }

    pub(super) fn begin_run(&mut self, job: Job, id: &str) {
        let due = self.times[job as usize].begin_run(id, self.coverage);
        let (has_ended, has_plan, is_silent, has_asked, idle, faults, waits) = Default::default();
        let run = Run { job, due, has_ended, has_plan, is_silent, has_asked, idle, faults, waits };
        self.runs.insert(id.to_owned(), run);
    }

    pub(super) fn end_run(&mut self, id: &str, kind: &str, event: &Event) {
        let run = self.run_mut(id);
        let is_doomed = run.faults.values().any(|faults| *faults >= MAX_ATTEMPTS);
        let (expected, what) = match event {
            Event::Stop(stopped) if stopped == id => ("run_canceled", "run stopped"),
            _ if is_doomed => ("run_failed", "run failed"),
            _ => ("run_completed", if run.is_silent { "run silent" } else { "run completed" }),
        };
        require!(kind == expected, "only a run's own faults fail it", "{id}: {kind} with {:?}", run.faults);
        run.has_ended = true;
        let job = run.job;
        if what != "run silent" {
            self.post.expect(job, format!("result of {id}"));
        }
        self.coverage.note(what);
        self.times[job as usize].end_run(kind, &mut self.post, self.coverage);
    }

    /// Since no turn begins at a limit, only those that were in flight can pass it.
    pub(super) fn wake(&mut self, wake: &Effect) {
        let Effect::Wake { id, to, reason, run: run_id, task, message, system, .. } = wake else {
            unreachable!()
        };
        let (now, task) = (self.now, task.clone().unwrap_or_default());
        let run = self.runs.get_mut(run_id).filter(|run| !run.has_ended).expect("only a live run has turns");
        let reached = self.books.reached(&self.settings, run.job, run_id, now.wall);
        require!(reached.is_empty(), "no turn begins at a limit", "{id}: {reached:?}");
        require!(*reason != WakeReason::Nudge, "nobody who has reported is nudged", "{id}");
        require!(run.faults.get(&task) < Some(&MAX_ATTEMPTS), "max_attempts holds", "{id}");
        if let Some(end) = run.waits.remove(&task) {
            require!(now.has_reached(end), "a wait is waited out", "{id} before {end:?}");
            self.coverage.note("wait over");
        }
        if *reason == WakeReason::Plan || (run.job == Job::Hourly && *reason == WakeReason::Task) {
            let due = show(run.due);
            require!(
                message.contains(&due) || system.contains(&due),
                "a run is for its time",
                "{due}: {message}"
            );
        }
        (run.idle, run.has_asked) = (0, false);
        let member = to.split_once('/').expect("it is team/member").1.to_owned();
        self.providers[model_of(&member)].wake(id, now);
        let payer = Payer { job: run.job, run: run_id.clone(), member };
        self.turns.insert(id.clone(), Turn { payer, task, began: now, stopped: None });
    }

    pub(super) fn call(&mut self, id: &str, deed: Deed) {
        let (Turn { payer, task, .. }, now) = (self.turns[id].clone(), self.now);
        self.providers[model_of(&payer.member)].answer(id, self.coverage);
        let run = self.run_mut(&payer.run);
        match deed {
            Deed::Plan => run.has_plan = true,
            Deed::HandIn => {}
            Deed::HandInNothing => run.is_silent = true,
            Deed::Wait(ms) => drop(run.waits.insert(task, now.plus(ms))),
        }
    }

    pub(super) fn cut_turns(&mut self) {
        for id in Vec::from_iter(self.turns.keys().cloned()) {
            let was_running = self.stop(&id).is_some();
            self.coverage.note_if(was_running, "turn cut short");
        }
    }

    /// Gives the turn if it was under way.
    fn stop(&mut self, id: &str) -> Option<Turn> {
        let turn = self.turns.get_mut(id).filter(|turn| turn.stopped.is_none())?;
        turn.stopped = Some(self.now);
        self.books.count_turn(&turn.payer, self.now.wall);
        self.providers[model_of(&turn.payer.member)].abandon(id, self.coverage);
        Some(turn.clone())
    }

    pub(super) fn abort(&mut self, id: &str, event: &Event) {
        let Some(turn) = self.stop(id).filter(|_| !matches!(event, Event::Stop(_))) else { return };
        // An attempt's earlier turns count toward its time, but no turn that ends by itself is as long as this.
        let has_hung = self.now.up - turn.began.up > TASK_TIMEOUT * SECOND / 3;
        require!(has_hung, "only a turn that hangs is aborted", "{id}");
        *self.run_mut(&turn.payer.run).faults.entry(turn.task).or_default() += 1;
        self.coverage.note("turn timed out");
    }

    pub(super) fn report(&mut self, id: &str, ending: Ending, bill: Bill) {
        let Turn { payer, task, stopped, .. } = self.turns.remove(id).expect("the turn was woken");
        let provider = &mut self.providers[model_of(&payer.member)];
        match ending {
            _ if stopped.is_some() => self.coverage.note("turn reported late"),
            Ending::Well => provider.answer(id, self.coverage),
            Ending::Fault => {
                provider.abandon(id, self.coverage);
                *self.run_mut(&payer.run).faults.entry(task).or_default() += 1;
            }
            Ending::Outage(trouble, stated) => {
                provider.fail(id, (trouble, stated), self.now, self.coverage);
            }
        }
        if stopped.is_none() {
            self.books.count_turn(&payer, self.now.wall);
        }
        self.coverage.note_if(bill.micros.is_none(), "turn unpriced");
        self.coverage.note_if(bill.is_partial, "turn priced in part");
        self.charge(&payer, stopped.unwrap_or(self.now).wall, bill);
    }

    fn charge(&mut self, payer: &Payer, ended: u64, bill: Bill) {
        let before = self.books.gauges(&self.settings, payer.job, &payer.run, self.now.wall);
        self.books.charge(payer, ended, bill);
        let after = self.books.gauges(&self.settings, payer.job, &payer.run, self.now.wall);
        for (old, new) in before.iter().zip(after) {
            let crosses_mark = old.spent * 5 < old.most * 4 && new.spent * 5 >= new.most * 4;
            // A run that has ended, or that pauses at once, needs no warning of its own limit.
            let is_moot =
                new.limit == Limit::Run && (new.spent >= new.most || self.runs[&payer.run].has_ended);
            if crosses_mark && !is_moot {
                self.post.expect(payer.job, format!("warning of {}", new.limit.key()));
                self.coverage.note(&format!("warned: {}", new.limit.key()));
            }
            self.coverage
                .note_if(old.spent < old.most && new.spent > new.most, "limit passed by turns in flight");
        }
    }

    pub(super) fn note_asked(&mut self, run: &str) {
        let job = self.runs[run].job;
        self.run_mut(run).has_asked = true;
        for gauge in self.books.reached(&self.settings, job, run, self.now.wall) {
            self.coverage.note(&format!("held: {}", gauge.limit.key()));
        }
    }

    /// Says whether a limit held the run.
    pub(super) fn let_go_on(&mut self, run: &str) -> bool {
        let reached = self.books.reached(&self.settings, self.runs[run].job, run, self.now.wall);
        let was_held = !reached.is_empty();
        self.coverage.note_if(was_held, "run let past a limit");
        reached.into_iter().for_each(|gauge| self.books.lift(run, gauge));
        if !was_held {
            self.providers.iter_mut().for_each(|provider| provider.allow_try(true, self.now));
        }
        was_held
    }

    /// A run stands still only for a wait that it declared, or for a limit or an outage that its chat knows of.
    pub(super) fn require_no_run_hangs(&mut self, elapsed: u64) {
        let (now, is_clock_behind) = (self.now.wall, self.is_clock_behind());
        for (id, run) in self.runs.iter_mut().filter(|(_, run)| !run.has_ended) {
            let has_reason = self.turns.values().any(|turn| turn.payer.run == *id && turn.stopped.is_none())
                || run.waits.values().any(|end| now < end.wall)
                || self.providers.iter().any(|provider| provider.excuses(run.job, now))
                || (run.has_asked
                    && (is_clock_behind || !self.books.reached(&self.settings, run.job, id, now).is_empty()));
            run.idle = if has_reason { 0 } else { run.idle + elapsed };
            require!(run.idle <= LONGEST_STANDSTILL, "no run hangs", "{id}, from {}", show(now));
        }
    }
}
