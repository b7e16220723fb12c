//! Runs, a page at a time.

use super::runs::run_view;
use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::base::refusal::{Refusal, Result, refusal};
use crate::base::text::{fold, quoted};
use crate::protocol::{RunStatus, view};
use crate::teams::context::World;
use crate::teams::runs::Run;

const LINE_CHARS: usize = 200;

pub(crate) struct RunFilter<'f> {
    pub team: Option<&'f str>,
    pub status: Option<RunStatus>,
    pub needs_person: bool,
    pub search: &'f str,
}

pub(crate) fn view_runs(
    world: &World<'_>,
    &RunFilter { team, status, needs_person, search }: &RunFilter<'_>,
    before: Option<&str>,
    limit: usize,
) -> Result<view::RunPage> {
    let team = team.map(Name::new);
    // A team that has left the config still has its runs.
    let has_run = |team: &Name| world.teams.get(team).is_some() || world.runs.by().working.any(team);
    if let Some(team) = team.as_ref().filter(|team| !has_run(team))
        && !world.config.teams.knows(team.as_str())
    {
        world.config.teams.find(team.as_str())?;
    }
    let before = before.map(|id| RunId::parse(id).ok_or_else(|| not_an_id(id))).transpose()?;
    let end = before.map_or(u64::MAX, |id| id.0).min(world.ledger().runs.last() + 1);
    let ids: Box<dyn Iterator<Item = RunId>> = match needs_person || status == Some(RunStatus::Working) {
        true => Box::new(world.runs.rows().rev().map(|run| run.id).filter(|id| id.0 < end)),
        false => Box::new((world.ledger().pruned_runs + 1..end).rev().map(RunId)),
    };
    let is_wanted = |run: &Run| {
        team.as_ref().is_none_or(|team| run.team == *team)
            && status.is_none_or(|it| run.status() == it)
            && (!needs_person || world.waits_for_person(run.id))
    };
    let words = Vec::from_iter(search.split_whitespace().map(fold));
    let mut runs: Vec<view::Run> = Vec::new();
    for id in ids {
        let Some(run) = world.load_run(id)?.filter(is_wanted) else { continue };
        if !has_words(world, &run, &words)? {
            continue;
        }
        if runs.len() >= limit.max(1) {
            return Ok(view::RunPage { next: runs.last().map(|last| last.id.clone()), runs });
        }
        runs.push(run_view(world, &run, LINE_CHARS)?);
    }
    Ok(view::RunPage { runs, next: None })
}

fn has_words(world: &World<'_>, run: &Run, words: &[String]) -> Result<bool> {
    let has_all = |text: String| {
        let text = fold(&text);
        words.iter().all(|word| text.contains(word))
    };
    if words.is_empty() || has_all(format!("{} {}", run.id, run.goal)) {
        return Ok(true);
    }
    for task in world.load_tasks(run) {
        let task = task?;
        if has_all(format!("{} {}", task.id_and_name(), task.description)) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn not_an_id(text: &str) -> Refusal {
    refusal!(Invalid, "{} is not a run's id, such as r0007.", quoted(text))
}
