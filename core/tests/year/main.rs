//! A year of an hourly and a daily schedule, with budgets, outages, kills and a clock that cannot be trusted.
//!
//! A seed decides everything. `TROUPE_SEEDS` says how many are played, and `TROUPE_FIRST_SEED` from where.
//! Every tenth is a whole year. The others are a week around a change of daylight saving or the end of a month.
//! A seed that is played alone prints each of its steps.

/// Fails the seed.
macro_rules! require {
    ($holds:expr, $rule:literal, $($details:tt)+) => {
        assert!($holds, "broken rule: {}: {}", $rule, format_args!($($details)+))
    };
}

mod calendar;
#[allow(dead_code, reason = "it is shared with the other simulations")]
#[path = "../simulation/coverage.rs"]
mod coverage;
#[allow(dead_code, reason = "it is shared with the other simulations")]
#[path = "../simulation/dice.rs"]
mod dice;
mod events;
mod footprint;
mod members;
mod mishaps;
mod oracle;
mod settings;
#[allow(dead_code, reason = "it is shared with the other test programs")]
#[path = "../support/mod.rs"]
mod support;
mod world;

use std::panic::{AssertUnwindSafe, catch_unwind};

use calendar::{AUTUMN, DAY, NEW_YEAR, SPRING};
use coverage::Coverage;
use world::World;

const DEFAULT_SEEDS: u64 = 10;
const REQUIRED: &str = "time: started a run, time: skipped, time: nothing to do, time: only_if failed, \
    time: folded into a catch-up, time: queued, time: dropped by a pause, time that daylight saving skips, \
    time that daylight saving repeats, time passed twice by the clock, only_if asked again, \
    schedule paused by failures, schedule paused, schedule resumed, schedule run by hand, schedule edited, \
    schedule broken, edit while down, kill, kill at a due time, outcome lost, outcome lost at a due time, \
    down for days, clock set back, machine slept, run completed, run silent, run failed, run stopped, \
    turn unpriced, turn priced in part, turn timed out, turn cut short, turn reported late, wait over, \
    outage: RateLimit, outage: UsageLimit, outage: Down, outage: BadKey, outage: NoCredit, probe failed, \
    probe answered, probe cut short, outage told, run let past a limit, limit passed by turns in flight, \
    warned: workflow.budget.max_usd, warned: workflow.budget.per_day, warned: workflow.budget.per_month, \
    warned: budget.per_day, warned: budget.per_month, held: workflow.budget.max_usd, \
    held: workflow.budget.per_day, held: workflow.budget.per_month, held: budget.per_day, \
    held: budget.per_month, footprint compared";

fn play(seed: u64, coverage: &mut Coverage, is_traced: bool) {
    let is_whole = seed.is_multiple_of(10);
    let (start, days) = match seed % 3 {
        _ if is_whole => (NEW_YEAR, 365),
        0 => (SPRING - 2 * DAY, 7),
        1 => (AUTUMN - 2 * DAY, 7),
        _ => (NEW_YEAR + 361 * DAY, 7),
    };
    let mut world = World::new(seed, start, coverage, is_traced);
    // A short seed has as much go wrong as a month of a long one.
    world.live_until(start + days * DAY, if is_whole { 1 } else { 4 });
    world.wind_down();
    if is_whole {
        world.footprint.require_flat("2027-03", "2027-12");
        world.oracle.coverage.note("footprint compared");
    }
}

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not {text:?}")))
}

#[test]
fn every_due_time_is_accounted_for_and_every_budget_holds() {
    let first = setting("TROUPE_FIRST_SEED").unwrap_or(0);
    let count = setting("TROUPE_SEEDS").unwrap_or(DEFAULT_SEEDS);
    let mut coverage = Coverage::default();
    for seed in first..first + count {
        assert!(
            catch_unwind(AssertUnwindSafe(|| play(seed, &mut coverage, count == 1))).is_ok(),
            "Seed {seed} failed. To see its steps: \
             TROUPE_FIRST_SEED={seed} TROUPE_SEEDS=1 cargo test -p troupe-core --test year"
        );
    }
    println!("{count} seeds from {first} came to:\n{coverage}");
    if count >= DEFAULT_SEEDS {
        assert_eq!(coverage.lacks(REQUIRED), [""; 0], "no seed came to these");
    }
}
