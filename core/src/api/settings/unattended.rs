//! The builders of `schedules` and `budget`.

use serde::Serialize;

builder! {
    /// Runs that start by the clock. Begin with [`Schedule::new`].
    Schedule {
        timezone: text = "timezone",
        input: named<serde_json::Value> = "inputs",
        project: text = "project",
        to: text = "to",
        account: text = "account",
        overlap: value<Overlap> = "overlap",
        only_if: texts = "only_if",
        only_if_timeout: seconds = "only_if_timeout",
        only_if_cwd: text = "only_if_cwd",
        max_failures: value<u32> = "max_failures",
    }
}

impl Schedule {
    /// At the times of a cron expression, this team gets this goal.
    pub fn new(cron: &str, team: &str, goal: &str) -> Self {
        let mut schedule = Self(Default::default());
        schedule.0.set("cron", cron);
        schedule.0.set("team", team);
        schedule.0.set("goal", goal);
        schedule
    }
}

/// What a [`Schedule`] does with a time that comes while its last run is live.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Overlap {
    /// It starts no run for it.
    Skip,
    /// It starts that run once the last has ended.
    Queue,
}

builder! {
    /// What all teams together may spend, in US dollars.
    #[derive(Default)]
    Budget {
        per_day: value<f64> = "per_day",
        per_month: value<f64> = "per_month",
        timezone: text = "timezone",
    }
}
