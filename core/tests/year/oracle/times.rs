//! What must become of each of a schedule's times.

use std::collections::{BTreeSet, VecDeque};

use troupe_core::{CheckOutcome, view};

use super::post::Post;
use crate::calendar::{AUTUMN, HOUR, SPRING, show};
use crate::coverage::Coverage;
use crate::settings::{Job, MAX_FAILURES, Timing};

const QUEUE: usize = 10;

pub struct Times {
    timing: Timing,
    pub is_paused: bool,
    is_broken: bool,
    /// Every time up to this one has been accounted for, or does not count.
    done_until: u64,
    /// Times that have come, and must yet start a run or find nothing to do. True if a person asked for it.
    waiting: VecDeque<(u64, bool)>,
    poll: Option<String>,
    /// The first waiting time has been polled for before, or has passed its `only_if`.
    was_polled: bool,
    has_passed: bool,
    live: Option<String>,
    known_blocker: Option<String>,
    started: BTreeSet<u64>,
    skips: u64,
    failed_polls: u32,
    failed_runs: u32,
}

impl Times {
    pub fn new(timing: Timing, now: u64) -> Self {
        Self {
            timing,
            is_paused: false,
            is_broken: false,
            done_until: now,
            waiting: VecDeque::new(),
            poll: None,
            was_polled: false,
            has_passed: false,
            live: None,
            known_blocker: None,
            started: BTreeSet::new(),
            skips: 0,
            failed_polls: 0,
            failed_runs: 0,
        }
    }

    fn name(&self) -> &'static str {
        self.timing.job.name()
    }

    pub fn next(&self) -> Option<u64> {
        (!self.is_paused && !self.is_broken).then(|| self.timing.next_after(self.done_until))
    }

    fn is_busy(&self) -> bool {
        self.live.is_some() || self.poll.is_some()
    }

    fn has_room(&self) -> bool {
        if self.timing.queues {
            self.waiting.len() < QUEUE
        } else {
            self.waiting.is_empty() && !self.is_busy()
        }
    }

    /// The gateway has been up, and has done nothing, until now.
    pub fn require_nothing_overdue(&self, now: u64) {
        let missed = self.next().filter(|time| *time < now);
        let left = self.waiting.front().filter(|_| !self.is_busy() && !self.is_broken).map(|it| it.0);
        require!(
            missed.or(left).is_none(),
            "no time is missed",
            "{} {:?}",
            self.name(),
            missed.or(left).map(show)
        );
    }

    pub fn take_due(&mut self, now: u64, post: &mut Post, coverage: &mut Coverage) {
        let mut latest = None;
        while let Some(time) = self.next().filter(|time| *time <= now) {
            coverage.note_if(latest.replace(time).is_some(), "time: folded into a catch-up");
            self.done_until = time;
        }
        let Some(time) = latest else { return };
        self.done_until = now;
        if self.has_room() {
            coverage.note_if(self.is_busy(), "time: queued");
            return self.waiting.push_back((time, false));
        }
        self.skips += 1;
        coverage.note("time: skipped");
        if let Some(run) = self.live.clone().filter(|_| self.live != self.known_blocker) {
            post.expect(self.timing.job, format!("{run} is in the way"));
            self.known_blocker = Some(run);
        }
    }

    pub fn configure(
        &mut self,
        timing: Timing,
        is_broken: bool,
        now: u64,
        post: &mut Post,
        coverage: &mut Coverage,
    ) {
        if is_broken && !self.is_broken && !self.is_paused {
            post.expect(timing.job, "broken".to_owned());
            coverage.note("schedule broken");
        }
        self.is_broken = is_broken;
        if is_broken {
            self.cut_poll();
        } else if timing != self.timing {
            (self.timing, self.done_until) = (timing, self.done_until.max(now));
            self.cut_poll();
            coverage.note("schedule edited");
        }
    }

    pub fn cut_poll(&mut self) {
        self.poll = None;
    }

    /// Says whether the engine must agree to it, as the next two do.
    pub fn pause(&mut self, coverage: &mut Coverage) -> bool {
        if !self.is_broken {
            self.is_paused = true;
            while self.waiting.len() > self.poll.iter().len() {
                self.waiting.pop_back();
                coverage.note("time: dropped by a pause");
            }
        }
        !self.is_broken
    }

    pub fn resume(&mut self, now: u64) -> bool {
        if self.is_paused && !self.is_broken {
            (self.is_paused, self.failed_polls, self.failed_runs) = (false, 0, 0);
            self.done_until = self.done_until.max(now);
        }
        !self.is_broken
    }

    pub fn run_now(&mut self, now: u64) -> bool {
        let may = !self.is_broken && self.has_room();
        self.waiting.extend(may.then_some((now, true)));
        may
    }

    pub fn begin_poll(&mut self, id: &str, coverage: &mut Coverage) {
        let may = !self.waiting.is_empty() && !self.is_busy() && !self.is_broken;
        require!(may, "only_if runs only for a due time", "{} {id}", self.name());
        coverage.note_if(std::mem::replace(&mut self.was_polled, true), "only_if asked again");
        self.poll = Some(id.to_owned());
    }

    pub fn end_poll(&mut self, id: &str, outcome: CheckOutcome, post: &mut Post, coverage: &mut Coverage) {
        if self.poll.take_if(|own| own == id).is_none() {
            return;
        }
        self.was_polled = false;
        match outcome {
            CheckOutcome::Passed => return self.has_passed = true,
            CheckOutcome::Failed => self.failed_polls = 0,
            _ => self.failed_polls += 1,
        }
        self.waiting.pop_front();
        if outcome == CheckOutcome::Failed {
            return coverage.note("time: nothing to do");
        }
        coverage.note("time: only_if failed");
        if !self.pause_if_failing(post, coverage) && self.failed_polls == 1 {
            post.expect(self.timing.job, "only_if failed".to_owned());
        }
    }

    fn pause_if_failing(&mut self, post: &mut Post, coverage: &mut Coverage) -> bool {
        let must = !self.is_paused && self.failed_polls + self.failed_runs >= MAX_FAILURES;
        if must {
            self.pause(coverage);
            post.expect(self.timing.job, "paused by failures".to_owned());
            coverage.note("schedule paused by failures");
        }
        must
    }

    /// Gives the time that the run must be for.
    pub fn begin_run(&mut self, run: &str, coverage: &mut Coverage) -> u64 {
        let job = self.timing.job;
        let is_cleared = std::mem::take(&mut self.has_passed) || !job.has_only_if();
        let due = self.waiting.pop_front().filter(|_| is_cleared && !self.is_busy() && !self.is_broken);
        let Some((time, is_by_hand)) = due else {
            panic!("broken rule: a run needs a due time: {job:?} {run}")
        };
        (self.live, self.failed_polls) = (Some(run.to_owned()), 0);
        if !is_by_hand {
            require!(self.started.insert(time), "no time starts two runs", "{job:?} {}", show(time));
            coverage.note("time: started a run");
            coverage.note_if(job == Job::Daily && time == SPRING, "time that daylight saving skips");
            let is_repeated = job == Job::Daily && (AUTUMN - HOUR..AUTUMN).contains(&time);
            coverage.note_if(is_repeated, "time that daylight saving repeats");
        }
        time
    }

    pub fn end_run(&mut self, kind: &str, post: &mut Post, coverage: &mut Coverage) {
        self.live = None;
        match kind {
            "run_completed" => (self.failed_polls, self.failed_runs) = (0, 0),
            "run_failed" if !self.is_broken => {
                self.failed_runs += 1;
                self.pause_if_failing(post, coverage);
            }
            _ => {}
        }
    }

    pub fn audit(&self, view: &view::Schedule) {
        let shown = (view.paused, view.next.map(|it| it.0), view.skips, view.failures, &view.working);
        let known =
            (self.is_paused, self.next(), self.skips, self.failed_polls + self.failed_runs, &self.live);
        let agrees = view.disabled == self.is_broken && (self.is_broken || shown == known);
        require!(agrees, "a schedule is shown as it stands", "{view:?}, and not {known:?}");
    }
}
