//! What the host tells the engine, in the form in which the oracle hears of it.

use troupe_core::CheckOutcome;

use crate::settings::{Job, Settings};

#[derive(Clone, Debug)]
pub enum Event {
    Tick,
    /// The gateway is back, with this config.
    Restart(Settings),
    /// The clock was set, or the machine has slept.
    Jump,
    Edit(Settings),
    /// A member calls a tool in the turn with this id.
    Call(String, Deed),
    Report(String, Ending, Bill),
    Polled(String, CheckOutcome),
    Delivered,
    Pause(Job),
    Resume(Job),
    RunNow(Job),
    LetGoOn(String),
    Stop(String),
}

#[derive(Clone, Copy, Debug)]
pub enum Deed {
    Plan,
    HandIn,
    /// It gives the run's result, and that is `NOTHING_TO_REPORT`.
    HandInNothing,
    Wait(u64),
}

#[derive(Clone, Copy, Debug)]
pub enum Ending {
    Well,
    /// An error that is not the provider's, which costs an attempt.
    Fault,
    /// With the milliseconds after which the provider says to try again.
    Outage(Trouble, Option<u64>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    RateLimit,
    UsageLimit,
    Down,
    BadKey,
    NoCredit,
}

impl Trouble {
    pub fn needs_a_person(self) -> bool {
        matches!(self, Self::BadKey | Self::NoCredit)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Bill {
    pub tokens: u64,
    pub cached: u64,
    /// In millionths of a dollar.
    pub micros: Option<u64>,
    pub is_partial: bool,
}
