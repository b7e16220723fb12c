//! What befalls the gateway, and what its owner does about it.

use troupe_core::{Engine, Input, Origin, Request, Timestamp, calls};

use crate::calendar::{DAY, HOUR, MINUTE, SECOND};
use crate::events::{Event, Trouble};
use crate::members::Spell;
use crate::settings::{Job, Limit, Timing};
use crate::world::{Chore, World};

impl World<'_> {
    pub fn have_mishap(&mut self) {
        if self.pace == 0 {
            return;
        }
        let job = self.dice.pick(&Job::ALL);
        match self.dice.weighted(&[12, 2, 2, 1, 8, 2, 2, 1, 2]) {
            0 => self.begin_spell(),
            1 => self.kill(),
            2 => {
                let to = self.set_back();
                self.jump(to);
            }
            3 => {
                let sleep = self.span(MINUTE, 10 * HOUR);
                self.oracle.coverage.note("machine slept");
                self.jump(self.clock.wall + sleep);
            }
            4 => {
                self.edit();
                self.reconfigure();
            }
            5 => self.steer(Event::Pause(job)),
            6 => self.steer(Event::RunNow(job)),
            7 => self.flaky_until = self.clock.up + self.span(HOUR, 12 * HOUR),
            _ => {
                self.steer(Event::RunNow(job));
                if let Some(run) = self.dice.any(self.oracle.live_runs()) {
                    self.steer(Event::Stop(run));
                }
            }
        }
    }

    /// The owner looks in about twice a day.
    pub fn put_things_right(&mut self) {
        if self.settings.broken.take().is_some() {
            self.reconfigure();
        }
        for job in Job::ALL {
            if self.pace > 0 && self.oracle.is_paused(job) && !self.dice.one_in(4) {
                self.steer(Event::Resume(job));
            }
        }
        if let Some(run) = self.dice.any(self.oracle.live_runs()).filter(|_| self.dice.one_in(2)) {
            self.steer(Event::LetGoOn(run));
        }
    }

    pub fn steer(&mut self, event: Event) {
        let words = match &event {
            Event::Pause(job) => format!("schedules pause {}", job.name()),
            Event::Resume(job) => format!("schedules resume {}", job.name()),
            Event::RunNow(job) => format!("schedules run {}", job.name()),
            Event::LetGoOn(run) => format!("resume {run}"),
            Event::Stop(run) => format!("stop {run}"),
            other => unreachable!("{other:?} is no command"),
        };
        let mut owner = Origin::agent("main").in_chat("telegram", "telegram:42");
        (owner.sender, owner.owner, owner.group) = (Some("42".into()), Some(true), Some(false));
        self.send(event, calls::command(&owner, "team", &words, true));
    }

    fn begin_spell(&mut self) {
        let model = usize::from(self.dice.one_in(4));
        // No turn sees two spells.
        if self.spells[model].is_some_and(|last| self.clock.up < last.until + HOUR) {
            return;
        }
        let (trouble, longest) = self.dice.pick(&[
            (Trouble::RateLimit, 4 * HOUR),
            (Trouble::UsageLimit, DAY),
            (Trouble::Down, 8 * HOUR),
            (Trouble::BadKey, 12 * HOUR),
            (Trouble::NoCredit, 12 * HOUR),
        ]);
        self.spells[model] = Some(Spell { trouble, until: self.clock.up + self.span(MINUTE, longest) });
    }

    fn edit(&mut self) {
        let job = self.dice.pick(&Job::ALL);
        match self.dice.weighted(&[4, 3, 1]) {
            0 => {
                let limit = self.dice.pick(&Limit::ALL);
                self.settings.limits[limit as usize] = limit.random(self.budget_days, &mut self.dice);
            }
            1 => self.settings.timings[job as usize] = Timing::random(job, &mut self.dice),
            _ => self.settings.broken = Some(job),
        }
    }

    pub fn reconfigure(&mut self) {
        self.config = self.settings.load();
        self.feed(Event::Edit(self.settings), Input::Reconfigure(self.config.clone()));
    }

    /// The clock never falls a week behind, after which times would rightly fire again.
    fn set_back(&mut self) -> u64 {
        let furthest = self.dice.pick(&[2 * MINUTE, 3 * HOUR, 3 * HOUR, 2 * DAY]);
        if self.oracle.is_clock_behind() { self.clock.wall } else { self.clock.wall - self.span(1, furthest) }
    }

    fn jump(&mut self, to: u64) {
        self.engine.discount(Timestamp(self.clock.wall), Timestamp(to));
        self.clock.wall = to;
        self.send(Event::Jump, Request::Tick);
    }

    /// Only what was stored is left. After a reload of the plugin, the host's turns are too.
    pub fn kill(&mut self) {
        let (now, is_reload) = (self.clock.wall, self.dice.one_in(4));
        self.chores.retain(|_, chore| match chore {
            Chore::Mishap | Chore::Rounds => true,
            Chore::Act(_) | Chore::Report(_) | Chore::Poll(_) => is_reload,
            Chore::Deliver(_) => false,
        });
        self.clock.wall = match self.dice.weighted(&[20, 20, 8, 8, 4, 1]) {
            _ if is_reload => now,
            0 => now,
            1 => now + self.span(1, 90 * SECOND),
            2 => now + self.span(MINUTE, 5 * HOUR),
            3 => self.settings.timings[0].next_after(now) + self.dice.pick(&[0, 1, 2]) - 1,
            4 => self.set_back(),
            _ => now + self.span(DAY, 4 * DAY),
        };
        self.oracle.coverage.note_if(self.clock.wall >= now + DAY, "down for days");
        if self.dice.one_in(10) {
            self.edit();
            self.config = self.settings.load();
            self.oracle.coverage.note("edit while down");
        }
        self.engine = Engine::restore(self.config.clone(), "year", self.store.records()).unwrap();
        self.feed(Event::Restart(self.settings), Input::Recover);
    }
}
