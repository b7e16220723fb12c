//! A model of the rules, apart from the engine. It hears only of the steps that were stored.

mod books;
mod post;
mod provider;
mod runs;
mod times;

use std::collections::BTreeMap;

use troupe_core::storage::Activity;
use troupe_core::{CheckOutcome, Effect, NoticeKind, view};

use self::books::Books;
use self::post::Post;
use self::provider::Provider;
use self::runs::{Run, Turn};
use self::times::Times;
use crate::calendar::Clock;
use crate::coverage::Coverage;
use crate::events::Event;
use crate::settings::{Job, MODELS, Settings};

pub struct Oracle<'c> {
    pub coverage: &'c mut Coverage,
    pub books: Books,
    settings: Settings,
    now: Clock,
    /// The latest that the clock has ever shown.
    high_water: u64,
    times: [Times; 2],
    providers: [Provider; 2],
    post: Post,
    /// The live runs, and the ended ones whose costs have yet to be audited.
    runs: BTreeMap<String, Run>,
    /// Those under way, and the stopped ones that may still be reported.
    turns: BTreeMap<String, Turn>,
}

impl<'c> Oracle<'c> {
    pub fn new(settings: Settings, now: Clock, coverage: &'c mut Coverage) -> Self {
        let times = settings.timings.map(|timing| Times::new(timing, now.wall));
        let (books, providers, post, runs, turns) = Default::default();
        Self { coverage, books, settings, now, high_water: now.wall, times, providers, post, runs, turns }
    }

    pub fn next_time(&self) -> Option<u64> {
        self.times.iter().filter_map(Times::next).min()
    }

    pub fn is_paused(&self, job: Job) -> bool {
        self.times[job as usize].is_paused
    }

    pub fn is_clock_behind(&self) -> bool {
        self.now.wall < self.high_water
    }

    /// If the gateway has been up meanwhile, it must have had no reason to act.
    pub fn pass_time(&mut self, now: Clock) {
        if now.up > self.now.up {
            self.times.iter().for_each(|times| times.require_nothing_overdue(now.wall));
            self.require_no_run_hangs(now.up - self.now.up);
            let passed = self.settings.timings[0].next_after(self.now.wall);
            self.coverage.note_if(passed <= now.wall.min(self.high_water), "time passed twice by the clock");
        }
        self.coverage.note_if(now.wall < self.now.wall, "clock set back");
        (self.now, self.high_water) = (now, self.high_water.max(now.wall));
    }

    pub fn observe(&mut self, event: &Event, is_accepted: bool, log: &[Activity], effects: &[Effect]) {
        if !matches!(event, Event::Restart(_)) {
            self.providers.iter_mut().for_each(|it| it.pass_long_probe(self.now, self.coverage));
        }
        let must_accept = self.take_in(event);
        require!(
            must_accept.is_none_or(|must| must == is_accepted),
            "what is allowed is accepted",
            "{event:?}"
        );
        for effect in effects {
            match effect {
                Effect::Abort { id, .. } => self.abort(id, event),
                // One that is still awaited has timed out.
                Effect::CancelCheck { id, .. } => self.end_poll(id, CheckOutcome::Unclear),
                _ => {}
            }
        }
        self.times.iter_mut().for_each(|times| times.take_due(self.now.wall, &mut self.post, self.coverage));
        for entry in log {
            match (entry.kind.as_str(), entry.run.as_deref()) {
                ("run_started", Some(run)) => self.begin_run(Job::of_team(&entry.team), run),
                (kind @ ("run_completed" | "run_failed" | "run_canceled"), Some(run)) => {
                    self.end_run(run, kind, event)
                }
                _ => {}
            }
        }
        for effect in effects {
            match effect {
                Effect::Wake { .. } => self.wake(effect),
                Effect::Check { id, .. } => self.times[Job::Hourly as usize].begin_poll(id, self.coverage),
                Effect::Notify { id, kind, run, text, to, .. } if self.post.is_new(id) => {
                    let chat =
                        Job::ALL.into_iter().find(|job| to.conversation.as_deref() == Some(job.chat()));
                    self.hear(chat.expect("it is a schedule's chat"), *kind, run, text);
                }
                _ => {}
            }
        }
    }

    /// Says whether the engine must accept it, unless either answer will do.
    fn take_in(&mut self, event: &Event) -> Option<bool> {
        let now = self.now.wall;
        match event {
            Event::Tick | Event::Jump | Event::Delivered | Event::Stop(_) => {}
            Event::Restart(settings) => {
                self.times.iter_mut().for_each(Times::cut_poll);
                self.cut_turns();
                self.configure(*settings);
            }
            Event::Edit(settings) => self.configure(*settings),
            Event::Call(turn, deed) => self.call(turn, *deed),
            Event::Report(turn, ending, bill) => self.report(turn, *ending, *bill),
            Event::Polled(id, outcome) => self.end_poll(id, *outcome),
            Event::Pause(job) => {
                self.coverage.note("schedule paused");
                return Some(self.times[*job as usize].pause(self.coverage));
            }
            Event::Resume(job) => {
                self.coverage.note("schedule resumed");
                return Some(self.times[*job as usize].resume(now));
            }
            Event::RunNow(job) => {
                let may = self.times[*job as usize].run_now(now);
                self.coverage.note_if(may, "schedule run by hand");
                return Some(may);
            }
            Event::LetGoOn(run) => return self.let_go_on(run).then_some(true),
        }
        Some(true)
    }

    fn configure(&mut self, settings: Settings) {
        self.settings = settings;
        for (times, timing) in self.times.iter_mut().zip(settings.timings) {
            let is_broken = settings.broken == Some(timing.job);
            times.configure(timing, is_broken, self.now.wall, &mut self.post, self.coverage);
        }
        self.providers.iter_mut().for_each(|provider| provider.allow_try(false, self.now));
    }

    fn end_poll(&mut self, id: &str, outcome: CheckOutcome) {
        self.times[Job::Hourly as usize].end_poll(id, outcome, &mut self.post, self.coverage);
    }

    fn hear(&mut self, chat: Job, kind: NoticeKind, run: &str, text: &str) {
        if text.contains("Nothing is lost") {
            let model = MODELS.iter().position(|model| text.contains(model)).expect("it names the model");
            self.providers[model].tell(chat, text);
            self.coverage.note("outage told");
        } else if kind == NoticeKind::Question && text.contains("budget") {
            self.note_asked(run);
        } else if !text.contains("Its budget has room again") {
            self.post.receive(chat, kind, run, text);
        }
    }

    pub fn audit_schedules(&self, view: &view::Schedules) {
        for job in Job::ALL {
            let shown = view.schedules.iter().find(|it| it.name == job.name()).expect("each is listed");
            self.times[job as usize].audit(shown);
        }
    }

    pub fn require_all_settled(&self) {
        self.post.require_all_delivered();
        require!(self.runs.is_empty(), "every run ends", "{:?}", self.runs.keys());
    }
}
