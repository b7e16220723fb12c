//! Random teams, rooms and hand-offs in one engine, with unruly agents and a faulty host.
//!
//! A seed decides everything. `TROUPE_SEEDS` says how many are played, and `TROUPE_FIRST_SEED` from
//! where. A seed that is played alone prints each of its steps.

/// Fails the seed.
macro_rules! require {
    ($holds:expr, $rule:literal, $($details:tt)+) => {
        assert!($holds, "broken rule: {}: {}", $rule, format_args!($($details)+))
    };
}

mod chat;
mod configs;
mod coverage;
mod dice;
mod ending;
mod graphs;
mod handoffs;
mod host;
mod machine;
mod members;
mod oracle;
mod people;
mod projects;
#[path = "../support/repository.rs"]
mod repository;
mod rights;
mod rooms;
#[path = "../support/mod.rs"]
mod support;
mod world;

use std::panic::{AssertUnwindSafe, catch_unwind};

use configs::{Configs, SEEDS_SHARING};
use coverage::Coverage;
use world::World;

const DEFAULT_SEEDS: u64 = 300;
/// Most seeds are short, so that there can be many.
const STEPS: [usize; 4] = [30, 40, 60, 200];
const PROJECT_STEPS: [usize; 3] = [40, 80, 160];
const WORKFLOW_STEPS: [usize; 3] = [30, 60, 150];

fn play(world: &mut World<'_>) {
    // A seed that leaves some features out goes deeper into the others.
    let [teams, rooms, chains] = world.dice.pick(&[
        [12, 0, 0],
        [12, 0, 0],
        [12, 0, 0],
        [0, 12, 0],
        [0, 0, 12],
        [0, 6, 6],
        [6, 3, 3],
        [6, 3, 3],
    ]);
    world.start();
    for _ in 0..world.dice.pick(&STEPS) {
        match world.dice.weighted(&[teams * 5, teams, rooms * 6, chains * 6, 14, 5, 1]) {
            0 => world.member_acts(),
            1 => world.requester_acts(),
            2 => world.room_stirs(),
            3 => world.bot_acts(),
            4 => world.host_reports(),
            5 => world.time_passes(),
            _ => world.operator_acts(),
        }
    }
    world.wind_down();
}

/// A task takes many more steps here, so these seeds are all about teams.
fn play_in_project(world: &mut World<'_>) {
    world.start();
    for _ in 0..world.dice.pick(&PROJECT_STEPS) {
        let git = if world.host.git.is_busy() { 90 } else { 0 };
        match world.dice.weighted(&[60, 10, git, 8, 12, 4, 1]) {
            0 => world.member_acts(),
            1 => world.requester_acts(),
            2 => world.git_works(),
            3 => world.owner_acts(),
            4 => world.host_reports(),
            5 => world.time_passes(),
            _ => world.operator_acts(),
        }
    }
    world.wind_down();
}

/// These seeds are all about one team's workflow.
fn play_workflow(world: &mut World<'_>) {
    world.start();
    for _ in 0..world.dice.pick(&WORKFLOW_STEPS) {
        match world.dice.weighted(&[60, 14, 20, 2, 2]) {
            0 => world.member_acts(),
            1 => world.requester_acts(),
            2 => world.host_reports(),
            3 => world.time_passes(),
            _ => world.operator_acts(),
        }
    }
    world.wind_down();
}

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not {text:?}")))
}

/// `play` is told whether to print its steps. `missing` names what a full set of seeds should have come to.
fn play_seeds(
    mut play: impl FnMut(u64, &mut Coverage, bool),
    missing: impl Fn(&Coverage) -> Vec<&'static str>,
) {
    let first = setting("TROUPE_FIRST_SEED").unwrap_or(0);
    let count = setting("TROUPE_SEEDS").unwrap_or(DEFAULT_SEEDS);
    let mut coverage = Coverage::default();
    for seed in first..first + count {
        let game = || play(seed, &mut coverage, count == 1);
        assert!(
            catch_unwind(AssertUnwindSafe(game)).is_ok(),
            "Seed {seed} failed. To see its steps: \
             TROUPE_FIRST_SEED={seed} TROUPE_SEEDS=1 cargo test -p troupe-core --test simulation"
        );
    }
    println!("{count} seeds from {first} came to:\n{coverage}");
    if count >= DEFAULT_SEEDS {
        assert_eq!(missing(&coverage), [""; 0], "no seed came to these");
    }
}

#[test]
fn no_rule_is_broken_whatever_agents_and_the_host_do() {
    let mut configs = Configs::default();
    play_seeds(
        |seed, coverage, is_traced| play(&mut World::new(seed, configs.of(seed), coverage, is_traced)),
        Coverage::missing,
    );
}

#[test]
fn only_checked_and_approved_work_lands_whatever_happens_to_the_repository() {
    let mut configs = Configs::with_project();
    play_seeds(
        |seed, coverage, is_traced| {
            play_in_project(&mut World::new(seed, configs.of(seed), coverage, is_traced))
        },
        |coverage| coverage.lacks(projects::REQUIRED),
    );
}

#[test]
fn no_stage_starts_early_or_stands_on_redone_work_in_any_graph() {
    let (mut plain, mut in_project) =
        (Configs::default().with_graphs(), Configs::with_project().with_graphs());
    play_seeds(
        |seed, coverage, is_traced| match seed / SEEDS_SHARING % 4 {
            3 => play_in_project(&mut World::new(seed, in_project.of(seed), coverage, is_traced)),
            _ => play_workflow(&mut World::new(seed, plain.of(seed), coverage, is_traced)),
        },
        |coverage| coverage.lacks(graphs::REQUIRED),
    );
}

#[test]
fn nobody_borrows_a_tool_or_learns_of_another_chats_work() {
    let setups = rights::setups();
    play_seeds(
        |seed, coverage, is_traced| rights::play(seed, &setups, coverage, is_traced),
        |coverage| coverage.lacks(rights::REQUIRED),
    );
}
