//! Runs, with their turns and their activity.

use super::costs::cost_view;
use super::fields::{cut, required_run};
use super::projects::branch_view;
use crate::base::ids::{RunId, TaskId};
use crate::base::name::Name;
use crate::base::reading::Trouble;
use crate::base::refusal::{Result, refusal};
use crate::base::text::{clip, quoted};
use crate::protocol::{RunStatus, view};
use crate::store::storage::ActivityQuery;
use crate::teams::config::shown;
use crate::teams::context::World;
use crate::teams::prompts;
use crate::teams::prompts::costs::{all_ended_turns, ended_turns};
use crate::teams::runs::{PauseCause, Run};
use crate::teams::tasks::Status;
use crate::teams::terms::Limit;

const LINE_CHARS: usize = 200;
const NEEDS_SHOWN: usize = 100;

pub(crate) fn view_runs(
    world: &World<'_>,
    team: Option<&str>,
    status: Option<RunStatus>,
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
    let ids: Box<dyn Iterator<Item = RunId>> = match status {
        Some(RunStatus::Working) => {
            Box::new(world.runs.rows().rev().map(|run| run.id).filter(|id| id.0 < end))
        }
        _ => Box::new((world.ledger().pruned_runs + 1..end).rev().map(RunId)),
    };
    let is_wanted = |run: &Run| {
        team.as_ref().is_none_or(|team| run.team == *team) && status.is_none_or(|it| run.status() == it)
    };
    let mut runs: Vec<view::Run> = Vec::new();
    for id in ids {
        let Some(run) = world.load_run(id)?.filter(is_wanted) else { continue };
        if runs.len() >= limit.max(1) {
            return Ok(view::RunPage { next: runs.last().map(|last| last.id.clone()), runs });
        }
        runs.push(run_view(world, &run, LINE_CHARS)?);
    }
    Ok(view::RunPage { runs, next: None })
}

pub(crate) fn view_run(world: &World<'_>, id: &str) -> Result<view::Run> {
    run_view(world, &required_run(world, id)?, usize::MAX)
}

fn run_view(world: &World<'_>, run: &Run, most: usize) -> Result<view::Run> {
    let end = run.end.as_ref();
    let usage =
        run.usage.iter().zip(ended_turns(world, run)).map(|((member, used), (_, ended))| view::MemberUsage {
            member: member.to_string(),
            turns: used.turns,
            tokens: used.tokens,
            cost: cost_view(ended),
        });
    let inputs =
        run.inputs.iter().map(|(name, value)| (name.clone(), clip(&shown(value), most).into_owned()));
    Ok(view::Run {
        id: run.id.into(),
        team: run.team.to_string(),
        goal: clip(&run.goal, most).into_owned(),
        inputs: (!run.inputs.is_empty()).then(|| inputs.collect()),
        status: run.status(),
        started_at: run.started_at,
        ended_at: end.map(|end| end.at),
        tasks: world.task_counts(run),
        rounds: run.rounds,
        usage: usage.collect(),
        cost: cost_view(all_ended_turns(world, run)),
        schedule: run.occasion.as_ref().map(|occasion| occasion.schedule.to_string()),
        delay: prompts::delay_of(world, run),
        delay_kind: delay_kind(world, run),
        running: world.sessions.by().running_in_run.count(&run.id),
        waiting: prompts::needs_from_person(world, run).take(NEEDS_SHOWN).collect(),
        needs: needs(world, run).take(NEEDS_SHOWN).collect(),
        reason: end.and_then(|end| cut(&end.reason, most)),
        result: end.and_then(|end| cut(&end.result, most)),
        resumed_as: run.resumed_as.map(String::from),
        branch: branch_view(world, run)?,
    })
}

fn delay_kind(world: &World<'_>, run: &Run) -> Option<view::DelayKind> {
    if run.is_queued && run.end.is_none() {
        return Some(view::DelayKind::Queued);
    }
    world.outages_holding(run.id).first().map(|outage| match outage.trouble {
        Trouble::Limit => view::DelayKind::Limit,
        Trouble::Down => view::DelayKind::Down,
        Trouble::NoCredit => view::DelayKind::NoCredit,
        Trouble::BadKey => view::DelayKind::BadKey,
    })
}

fn pause_kind(run: &Run) -> view::PauseKind {
    match run.pause.map(|pause| pause.cause) {
        None => view::PauseKind::Allowance,
        Some(PauseCause::Money(Limit::Run)) => view::PauseKind::RunBudget,
        Some(PauseCause::Money(_)) => view::PauseKind::PeriodBudget,
        Some(PauseCause::Restarts) => view::PauseKind::Restarts,
    }
}

fn needs<'s>(world: &'s World<'_>, run: &'s Run) -> impl Iterator<Item = view::Need> + 's {
    let held = run.held_up_by.iter().filter(|_| run.end.is_none());
    let of_task = |id: &TaskId| {
        let (task, since) = (id.to_string(), world.task(*id).updated_at);
        match world.task(*id).status {
            Status::InReview => view::Need::Approval { task, since },
            _ => view::Need::Answer { task, since },
        }
    };
    let halt = match run.awaits_config && run.end.is_none() {
        true => Some(view::Need::Config {}),
        false => run.paused_since().map(|since| view::Need::Resume { since, cause: pause_kind(run) }),
    };
    halt.into_iter()
        .chain(world.operations.obstacle_in(run.id).map(|cause| view::Need::Git { cause: cause.to_owned() }))
        .chain(held.map(|member| view::Need::Start { member: member.to_string() }))
        .chain(world.tasks.by().for_person.iter(&run.id).map(of_task))
}

pub(crate) fn view_turns(world: &World<'_>, run: &str) -> Result<view::Turns> {
    Ok(view::Turns { turns: world.load_turns(&required_run(world, run)?)? })
}

pub(crate) fn view_activity(
    world: &World<'_>,
    run: &str,
    after: Option<u64>,
    limit: usize,
) -> Result<view::ActivityPage> {
    let run = required_run(world, run)?;
    let query = ActivityQuery {
        team_key: run.team.folded().to_owned(),
        run: Some(run.id.into()),
        agent_key: None,
        kind: None,
        since: None,
        from_id: after.map(|id| id.saturating_add(1)),
        limit,
    };
    Ok(view::ActivityPage { entries: world.read_log(&query)? })
}

fn not_an_id(text: &str) -> crate::base::refusal::Refusal {
    refusal!(Invalid, "{} is not a run's id, such as r0007.", quoted(text))
}
