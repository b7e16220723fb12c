//! All the chance in a play, from its seed.

use fastrand::Rng;
use serde::Serialize;

use super::assumptions::Assumptions;

/// What may go wrong in a play. The last digit of its seed decides, so a seed is all that a replay needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Weather {
    /// Nothing.
    Calm,
    OneRework,
    /// A member asks a teammate.
    OneQuestion,
    /// Anything, at the assumed rates.
    Faults,
}

impl Weather {
    pub fn of(seed: u64) -> Self {
        match seed % 10 {
            1 => Self::Calm,
            2 => Self::OneRework,
            3 => Self::OneQuestion,
            _ => Self::Faults,
        }
    }
}

/// How a turn goes wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    Error,
    Silence,
    Stall,
    RateLimit,
    GivingUp,
    Question,
}

const FAULTS: [Fault; 6] =
    [Fault::Error, Fault::Silence, Fault::Stall, Fault::RateLimit, Fault::GivingUp, Fault::Question];

pub(super) struct Dice<'a> {
    rng: Rng,
    assumed: &'a Assumptions,
    weather: Weather,
    /// How many chances there have been for the one rework or question.
    pub chances: u64,
    /// Which of those is taken.
    taken: Option<u64>,
}

impl<'a> Dice<'a> {
    pub fn new(seed: u64, assumed: &'a Assumptions, taken: Option<u64>) -> Self {
        Self { rng: Rng::with_seed(seed), assumed, weather: Weather::of(seed), chances: 0, taken }
    }

    /// It draws 64 bits on every machine, so a seed means the same on all.
    pub fn between(&mut self, least: usize, most: usize) -> usize {
        self.rng.u64(least as u64..=most.max(least) as u64) as usize
    }

    pub fn pick<'t, T>(&mut self, choices: &'t [T]) -> Option<&'t T> {
        choices.get(self.between(0, choices.len().checked_sub(1)?))
    }

    pub fn toss(&mut self) -> bool {
        self.rng.bool()
    }

    pub fn most_tasks(&self) -> usize {
        self.assumed.tasks as usize
    }

    /// In ms. Limits are judged without faults, so there everything takes as long as it may.
    pub fn duration(&mut self, longest_seconds: u64) -> u64 {
        match self.weather {
            Weather::Faults => self.rng.u64(longest_seconds.div_ceil(2)..=longest_seconds) * 1000,
            _ => longest_seconds * 1000,
        }
    }

    pub fn fault(&mut self) -> Option<Fault> {
        self.strikes(self.assumed.faults).then(|| FAULTS[self.between(0, FAULTS.len() - 1)])
    }

    /// Something that is as likely as any one of a turn's faults.
    pub fn mishap(&mut self) -> bool {
        self.strikes(self.assumed.faults / FAULTS.len() as f64)
    }

    /// How far into a stretch of work the gateway crashes, if it does.
    pub fn crash_within(&mut self, ms: u64) -> Option<u64> {
        self.strikes(self.assumed.crashes).then(|| self.rng.u64(..ms.max(1)))
    }

    /// Whether work is turned down. Where nothing would redo it, that is a failure and no rework.
    pub fn rejects(&mut self, is_redone: bool) -> bool {
        match is_redone {
            true => self.takes_chance(Weather::OneRework) || self.strikes(self.assumed.rejections),
            false => self.mishap(),
        }
    }

    pub fn asks_teammate(&mut self) -> bool {
        self.takes_chance(Weather::OneQuestion)
    }

    fn takes_chance(&mut self, weather: Weather) -> bool {
        if self.weather != weather {
            return false;
        }
        self.chances += 1;
        self.taken == Some(self.chances - 1)
    }

    fn strikes(&mut self, percent: f64) -> bool {
        self.weather == Weather::Faults && self.rng.f64() * 100.0 < percent
    }
}
