//! Unit-tests a team's config on virtual time: no gateway, no model and no waiting.
//!
//! Run it with `cargo run --example test_a_config`. In your own project, make each function a `#[test]`,
//! and read your real config with `troupe_runtime::load_config`.

use std::time::Duration;

use troupe_core::calls;
use troupe_core::settings::{Gate, Member, Settings, Stage, Team};
use troupe_core::view::{RunStatus, TaskStatus};
use troupe_runtime::{Error, Simulation};

const HOUR: Duration = Duration::from_secs(3600);

fn release_team() -> Result<Simulation, Error> {
    let team = Team::of_peers("Builds and reviews a change")
        .member("builder", Member::new("Writes the change"))
        .member("reviewer", Member::new("Reviews the change"))
        .stage(Stage::new("build").role("builder"))
        .stage(Stage::new("review").role("reviewer"))
        .fail_handler("review", "build")
        .gate(TaskStatus::Completed, Gate::default().require_result(true))
        .task_timeout(HOUR)
        .max_attempts(2);
    Simulation::open(Settings::default().team("release", team).build()?, None)
}

#[cfg_attr(test, test)]
fn a_failed_review_goes_back_to_the_builder() -> Result<(), Error> {
    let mut team = release_team()?;
    let run = team.start("release", "Fix the login")?;
    team.finish("release/builder", "A first try")?;

    let review = team.turn("release/reviewer")?;
    team.call(
        calls::update_task(&review.origin, &review.tasks[0]).status(TaskStatus::Failed).message("No test"),
    )?;
    team.end_turn("release/reviewer")?;
    assert_eq!(team.awake(&run)?, ["builder"]);

    team.finish("release/builder", "Now with a test")?;
    team.finish("release/reviewer", "Good")?;
    assert_eq!(team.call(calls::run(&run))?.status, RunStatus::Completed);
    Ok(())
}

#[cfg_attr(test, test)]
fn nothing_is_completed_without_a_result() -> Result<(), Error> {
    let mut team = release_team()?;
    let run = team.start("release", "Fix the login")?;
    assert!(matches!(team.finish("release/builder", ""), Err(Error::Refused(_))));
    assert_eq!(team.awake(&run)?, ["builder"]);
    Ok(())
}

#[cfg_attr(test, test)]
fn a_silent_builder_fails_the_run_after_two_hours() -> Result<(), Error> {
    let mut team = release_team()?;
    let run = team.start("release", "Fix the login")?;
    team.advance(2 * HOUR - Duration::from_secs(1))?;
    assert_eq!(team.call(calls::run(&run))?.status, RunStatus::Working);
    team.advance(Duration::from_secs(1))?;
    assert_eq!(team.call(calls::run(&run))?.status, RunStatus::Failed);
    Ok(())
}

fn main() -> Result<(), Error> {
    a_failed_review_goes_back_to_the_builder()?;
    nothing_is_completed_without_a_result()?;
    a_silent_builder_fails_the_run_after_two_hours()?;
    println!("The config behaves as intended.");
    Ok(())
}
