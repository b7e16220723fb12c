//! A person may call a task by the name that its stage or its plan gave it.

use super::people::{live_runs_of, reports_here};
use crate::base::ids::TaskId;
use crate::base::name::Name;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{list, quoted};
use crate::chat::rights::{Asker, Claim};
use crate::teams::callers;
use crate::teams::context::World;
use crate::teams::runs::Run;
use crate::teams::tasks::Task;

/// The id of the task with this name in the chat's live runs, or with none of those, in its latest run. Any
/// other word comes back as it is.
pub(in crate::teams) fn task_id(world: &World<'_>, person: Asker<'_>, word: &str) -> Result<String> {
    if word.is_empty() || TaskId::parse(word).is_some() {
        return Ok(word.to_owned());
    }
    let mut runs =
        Vec::from_iter(live_runs_of(world, person).filter(|run| reports_here(run, person)).cloned());
    if runs.is_empty() {
        runs.extend(latest_run_here(world, person, |_| Ok(true))?);
    }
    let (name, mut found) = (Name::new(word), Vec::new());
    for run in &runs {
        let is_it = |task: &Result<Task>| {
            task.as_ref().map_or(true, |it| it.given_name() == Some(&name) && !it.dropped)
        };
        found.extend(world.load_tasks(run).filter(is_it).collect::<Result<Vec<_>>>()?);
    }
    match &found[..] {
        [] => Ok(word.to_owned()),
        [only] => Ok(only.id.to_string()),
        several => refuse!(
            Invalid,
            "Several tasks are named {}. Give one id: {}.",
            quoted(word),
            list(several.iter().map(|task| format!("{} (in {})", task.id, task.run)))
        ),
    }
}

/// The newest run from this chat that is wanted.
pub(in crate::teams) fn latest_run_here(
    world: &World<'_>,
    person: Asker<'_>,
    is_wanted: impl Fn(&Run) -> Result<bool>,
) -> Result<Option<Run>> {
    let is_theirs = |run: &Run| reports_here(run, person) && person.claim_to(&run.origin) > Claim::None;
    for id in callers::latest_runs(world) {
        if let Some(run) = world.load_run(id)?.filter(is_theirs)
            && is_wanted(&run)?
        {
            return Ok(Some(run));
        }
    }
    Ok(None)
}
