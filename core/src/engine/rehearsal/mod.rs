//! What `troupe rehearse` has to know of a config, and may change in its own copy of one. A team, a member and
//! a stage are each given by their place in the config.

mod limits;
mod outline;

use serde_json::Value;

pub use self::limits::{Limit, LimitKind, limits, set_limits};
pub use self::outline::{Input, Member, Outline, Stage, outline};
use super::config::Config;
use crate::base::refusal::Refusal;
use crate::base::shape::join;
use crate::protocol::Origin;
pub use crate::teams::config::Clues;
use crate::teams::config::{Schedules, Scope, Team};

/// One of a stage's conditions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    /// Its `when`.
    When,
    /// Its `fail_if`.
    FailIf,
}

/// The operator's terminal, which may start and steer any run.
pub fn operator() -> Origin {
    Origin::operator()
}

/// The place of the team with this name.
///
/// # Errors
/// There is none.
pub fn find_team(config: &Config, name: &str) -> Result<usize, Refusal> {
    let found = &config.teams.find(name)?.name;
    Ok(config.teams.valid.iter().take_while(|team| team.name != *found).count())
}

/// Keeps other runs from starting by the clock.
pub fn drop_schedules(config: &mut Config) {
    config.teams.schedules = Schedules::default();
}

/// Whether a condition holds for these `inputs`, `stages`, `output` and so on. None if the stage has no such
/// condition, or it cannot be worked out.
pub fn holds(
    config: &Config,
    team: usize,
    stage: usize,
    condition: Condition,
    values: &Value,
) -> Option<bool> {
    let stage = &config.teams.valid[team].workflow.stages[stage];
    let formula = match condition {
        Condition::When => &stage.when,
        Condition::FailIf => &stage.fail_if,
    };
    let given = ["goal", "inputs", "item", "output", "stages"].into_iter();
    let given = given.filter_map(|name| Some((name, values.get(name)?)));
    formula
        .as_ref()?
        .holds(&given.fold(Scope::default(), |scope, (name, value)| scope.with(name, value)))
        .ok()
}

/// Whether a stage would take this output.
pub fn fits(config: &Config, team: usize, stage: usize, output: &Value) -> bool {
    let schema = config.teams.valid[team].workflow.stages[stage].output.as_ref();
    schema.is_none_or(|schema| schema.read(&output.to_string()).is_ok_and(|read| read.json == *output))
}

/// Has a stage take any output in place of its schema's.
pub fn waive_schema(config: &mut Config, team: usize, stage: usize) {
    config.teams.valid[team].workflow.stages[stage].take_any_output();
}

/// The full key of a path inside a team, as `troupe check` writes it.
fn key_in(team: &Team, path: &str) -> String {
    match &team.file {
        Some(file) => format!("{file}: {path}"),
        None => format!("{}.{path}", join("teams", team.name.as_str())),
    }
}
