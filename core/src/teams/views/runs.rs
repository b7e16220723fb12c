//! Runs, with their turns and their activity.

use super::costs::cost_view;
use super::fields::{cut, names, required_run};
use super::projects::branch_view;
use crate::base::ids::TaskId;
use crate::base::reading::Trouble;
use crate::base::refusal::Result;
use crate::base::text::clip;
use crate::protocol::view;
use crate::store::storage::ActivityQuery;
use crate::teams::config::shown;
use crate::teams::context::World;
use crate::teams::prompts;
use crate::teams::prompts::costs::{all_ended_turns, ended_turns};
use crate::teams::runs::{PauseCause, Proposed, Run};
use crate::teams::tasks::Status;
use crate::teams::terms::Limit;

const NEEDS_SHOWN: usize = 100;

pub(crate) fn view_run(world: &World<'_>, id: &str) -> Result<view::Run> {
    run_view(world, &required_run(world, id)?, usize::MAX)
}

pub(super) fn run_view(world: &World<'_>, run: &Run, most: usize) -> Result<view::Run> {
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
    let waived = end.map_or_else(|| world.tasks.missing(run.id).collect(), |end| end.waived.clone());
    let given_up = end.map_or_else(|| world.tasks.by().given_up.count(&run.id), |end| end.given_up);
    Ok(view::Run {
        id: run.id.into(),
        team: run.team.to_string(),
        goal: clip(&run.goal, most).into_owned(),
        inputs: (!run.inputs.is_empty()).then(|| inputs.collect()),
        status: run.status(),
        started_at: run.started_at,
        ended_at: end.map(|end| end.at),
        tasks: world.task_counts(run),
        given_up: Some(given_up).filter(|count| *count > 0),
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
        proposed: prompts::proposals::text(world, run).map(|text| clip(&text, most).into_owned()),
        missing: (!waived.is_empty()).then(|| names(waived)),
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
        Some(PauseCause::Person) => view::PauseKind::Person,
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
    let proposal = run.open_proposal().map(|it| match it.of {
        Proposed::Plan => view::Need::Plan { since: it.since },
        Proposed::Result(_) => view::Need::Result { since: it.since },
    });
    halt.into_iter()
        .chain(proposal)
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
