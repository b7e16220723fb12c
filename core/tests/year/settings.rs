//! The config, as plain values that the operator edits and the oracle reads.

use std::sync::Arc;

use serde_json::{Value, json};
use troupe_core::{Config, NoFiles};

use crate::calendar::{DAY, HOUR, MINUTE, ZONE, next_time};
use crate::dice::Dice;

pub const MAX_ATTEMPTS: u32 = 2;
pub const MAX_FAILURES: u32 = 3;
/// In seconds. It is no whole number of minutes, so that it ends no run just as the next time comes.
pub const TASK_TIMEOUT: u64 = 1801;
pub const MODELS: [&str; 2] = ["acme/large", "other/medium"];

/// A schedule. Each has a team and a chat of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Job {
    Hourly,
    Daily,
}

impl Job {
    pub const ALL: [Self; 2] = [Self::Hourly, Self::Daily];

    pub fn name(self) -> &'static str {
        ["hourly", "daily"][self as usize]
    }

    pub fn team(self) -> &'static str {
        ["watch", "digest"][self as usize]
    }

    pub fn chat(self) -> &'static str {
        ["telegram:-1001", "telegram:-1002"][self as usize]
    }

    pub fn has_only_if(self) -> bool {
        self == Self::Hourly
    }

    pub fn of_team(team: &str) -> Self {
        Self::ALL.into_iter().find(|job| job.team() == team).expect("it is a configured team")
    }
}

/// The position in [`MODELS`]. The first serves both teams.
pub fn model_of(member: &str) -> usize {
    usize::from(member == "bob")
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    pub job: Job,
    pub minute: u64,
    pub queues: bool,
}

impl Timing {
    pub fn random(job: Job, dice: &mut Dice) -> Self {
        Self { job, minute: dice.pick(&[0, 0, 30, 45]), queues: dice.one_in(4) }
    }

    /// The daily time is in the hour that daylight saving skips and repeats.
    pub fn next_after(self, time: u64) -> u64 {
        match self.job {
            Job::Hourly => next_time(time, HOUR, self.minute * MINUTE),
            Job::Daily => next_time(time, DAY, 2 * HOUR + self.minute * MINUTE),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limit {
    Run,
    TeamDay,
    TeamMonth,
    GatewayDay,
    GatewayMonth,
}

impl Limit {
    pub const ALL: [Self; 5] =
        [Self::Run, Self::TeamDay, Self::TeamMonth, Self::GatewayDay, Self::GatewayMonth];

    pub fn key(self) -> &'static str {
        match self {
            Self::Run => "workflow.budget.max_usd",
            Self::TeamDay => "workflow.budget.per_day",
            Self::TeamMonth => "workflow.budget.per_month",
            Self::GatewayDay => "budget.per_day",
            Self::GatewayMonth => "budget.per_month",
        }
    }

    /// In millionths of a dollar, near what is usually spent in a month of so many days.
    pub fn random(self, days: u64, dice: &mut Dice) -> Option<u64> {
        let cents = match self {
            Self::Run => 110,
            Self::TeamDay => 20,
            Self::TeamMonth => 75 * days,
            Self::GatewayDay => 140,
            Self::GatewayMonth => 100 * days,
        };
        (!dice.one_in(5)).then(|| cents * dice.pick(&[7_000, 10_000, 13_000]))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub timings: [Timing; 2],
    pub broken: Option<Job>,
    pub limits: [Option<u64>; 5],
    pub prunes: bool,
}

impl Settings {
    pub fn random(days: u64, dice: &mut Dice) -> Self {
        let timings = Job::ALL.map(|job| Timing::random(job, dice));
        Self {
            timings,
            broken: None,
            prunes: false,
            limits: Limit::ALL.map(|limit| limit.random(days, dice)),
        }
    }

    /// The hourly team has a budget for the day, and the daily one for a run and for the month.
    pub fn limit(&self, limit: Limit, job: Job) -> Option<u64> {
        match (limit, job) {
            (Limit::TeamDay, Job::Daily) | (Limit::Run | Limit::TeamMonth, Job::Hourly) => None,
            _ => self.limits[limit as usize],
        }
    }

    pub fn load(&self) -> Arc<Config> {
        let usd = |limit, job| self.limit(limit, job).map(|micros| micros as f64 / 1e6);
        let member = |name| json!({ "role": "Reads and writes", "model": MODELS[model_of(name)] });
        let workflow = |job| {
            let [run, day, month] = [Limit::Run, Limit::TeamDay, Limit::TeamMonth].map(|it| usd(it, job));
            let budget = json!({ "max_usd": run, "per_day": day, "per_month": month });
            json!({ "budget": budget, "max_attempts": MAX_ATTEMPTS, "task_timeout": TASK_TIMEOUT })
        };
        let [per_day, per_month] = [Limit::GatewayDay, Limit::GatewayMonth].map(|it| usd(it, Job::Daily));
        let config = json!({
            "budget": { "per_day": per_day, "per_month": per_month, "timezone": ZONE },
            "retention": self.prunes.then(|| json!({ "days": 30 })),
            "schedules": Value::from_iter(self.timings.map(|it| (it.job.name(), self.schedule(it)))),
            "teams": {
                "watch": {
                    "description": "Watches", "coordination": "peer", "workflow": workflow(Job::Hourly),
                    "members": { "scout": member("scout") },
                },
                "digest": {
                    "description": "Sums up", "coordination": "orchestrator", "orchestrator": "lead",
                    "workflow": workflow(Job::Daily),
                    "members": { "lead": member("lead"), "ann": member("ann"), "bob": member("bob") },
                },
            },
        });
        let config = Config::load(&config, &NoFiles);
        assert_eq!(config.problems().len(), self.broken.iter().len(), "{:?}", config.problems());
        Arc::new(config)
    }

    fn schedule(&self, Timing { job, minute, queues }: Timing) -> Value {
        let hour = match job {
            _ if self.broken == Some(job) => "25",
            Job::Hourly => "*",
            Job::Daily => "2",
        };
        json!({
            "cron": format!("{minute} {hour} * * *"), "timezone": ZONE, "team": job.team(), "to": job.chat(),
            "goal": "Say what is new", "overlap": if queues { "queue" } else { "skip" },
            "only_if": job.has_only_if().then_some(["./anything-new"]), "max_failures": MAX_FAILURES,
        })
    }
}
