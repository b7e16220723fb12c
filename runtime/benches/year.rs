//! Plays a year of an hourly and a daily schedule on SQLite, and prints its readings as JSON for `scripts/bench year`.
//!
//! It is in Rust because the addon reads the real clock. It needs Linux's `/proc`.
//! Its argument, if any, is `retention.days`.

use std::collections::VecDeque;
use std::fs;
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::TempDir;
use troupe_core::{Config, Effect, NoFiles, NoticeKind, Origin, Request, Timestamp, TurnOutcome, calls};
use troupe_runtime::{Input, Runtime};

const DAY_MS: u64 = 86_400_000;
/// 2027-01-01 00:00 UTC.
const NEW_YEAR: Timestamp = Timestamp(1_798_761_600_000);
const MONTHS: [u32; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const DAYS_COMPARED: u32 = 28;

struct Gateway {
    runtime: Runtime,
    folder: TempDir,
    now: Timestamp,
    results: u64,
}

fn config(retention_days: Option<u32>) -> Config {
    let schedule = |cron, team| json!({ "cron": cron, "timezone": "Europe/Berlin", "team": team, "goal": "Say what is new", "to": "telegram:-1001" });
    let team = json!({
        "description": "Watches", "coordination": "peer", "members": { "scout": { "role": "Reads the news" } },
        "budget": { "max_usd": 1, "per_day": 5 },
    });
    let config = json!({
        "teams": { "watch": team, "digest": team },
        "schedules": { "hourly": schedule("0 * * * *", "watch"), "daily": schedule("30 2 * * *", "digest") },
        "budget": { "per_month": 100 },
        "retention": retention_days.map(|days| json!({ "days": days })),
    });
    let config = Config::load(&config, &NoFiles);
    assert_eq!(config.problems(), []);
    config
}

impl Gateway {
    fn open(retention_days: Option<u32>) -> Self {
        // The temp folder may be in memory, so this is on the project's disk.
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let runtime = Runtime::open(folder.path(), Arc::new(config(retention_days))).unwrap();
        let mut gateway = Self { runtime, folder, now: NEW_YEAR, results: 0 };
        gateway.feed(Input::Recover);
        gateway
    }

    fn feed(&mut self, input: Input) {
        let mut inputs = VecDeque::from([input]);
        while let Some(input) = inputs.pop_front() {
            let response = self.runtime.handle(vec![input], self.now).unwrap().remove(0);
            response.reply.unwrap();
            for effect in response.effects {
                inputs.extend(self.answer(effect).into_iter().map(Input::Request));
            }
        }
    }

    fn answer(&mut self, effect: Effect) -> Vec<Request> {
        match effect {
            Effect::Wake { id, agent, session, task: Some(task), .. } => {
                let mut member = Origin::agent(agent);
                member.session = Some(session);
                let result = format!("Acme has cut its prices again, as its notice {} says. ", self.results);
                let end = calls::turn_ended(&id, TurnOutcome::Ok, "", 9000).usd(0.02);
                vec![calls::complete_task(&member, &task, &result.repeat(10)).into(), end.into()]
            }
            Effect::Notify { id, kind: NoticeKind::Result, .. } => {
                self.results += 1;
                vec![calls::notice_ended(&id, None).into()]
            }
            other => panic!("unexpected {other:?}"),
        }
    }

    /// Gives the milliseconds of CPU time that it took.
    fn play_day(&mut self) -> f64 {
        let (end, before) = (self.now.plus(DAY_MS), cpu_ms());
        while let Some(due) = self.runtime.next_deadline().unwrap().filter(|due| *due <= end) {
            self.now = due.max(self.now);
            self.feed(Input::Request(Request::Tick));
        }
        self.now = end;
        cpu_ms() - before
    }

    fn play_month(&mut self, days: u32) -> Value {
        for _ in 0..days {
            self.play_day();
        }
        let megabytes = |prefix: &str| {
            let files = fs::read_dir(self.folder.path()).unwrap().map(Result::unwrap);
            let named = files.filter(|file| file.file_name().to_string_lossy().starts_with(prefix));
            named.map(|file| file.metadata().unwrap().len()).sum::<u64>() as f64 / 1e6
        };
        json!({
            "runs": self.results,
            "memory": number_after("/proc/self/status", "VmRSS:") * 1024.0 / 1e6,
            "database": megabytes("troupe.sqlite"),
            "folder": megabytes(""),
        })
    }
}

fn number_after(file: &str, label: &str) -> f64 {
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{file} cannot be read: {error}"));
    let number = text.split_once(label).and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
    number.unwrap_or_else(|| panic!("{file} has no number after {label:?}"))
}

fn cpu_ms() -> f64 {
    number_after("/proc/thread-self/schedstat", "") / 1e6
}

fn main() {
    let argument = std::env::args().skip(1).find(|argument| argument != "--bench");
    let retention_days = argument.map(|days| days.parse().expect("the argument is a number of days"));
    let mut old = Gateway::open(retention_days);
    let months = MONTHS.map(|days| old.play_month(days));
    // The hour that daylight saving skips fires together with the next, and the one that it repeats fires once.
    assert_eq!(old.results, 365 * 25 - 1, "every time has its result");

    // The two take turns, so that the machine's swings fall on both.
    let mut young = Gateway::open(retention_days);
    young.play_month(MONTHS[0]);
    let (early, late): (Vec<f64>, Vec<f64>) =
        (0..DAYS_COMPARED).map(|_| (young.play_day() / 25.0, old.play_day() / 25.0)).unzip();
    println!("{}", json!({ "months": months, "early": early, "late": late }));
}
