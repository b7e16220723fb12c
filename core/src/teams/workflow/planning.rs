//! Creates tasks: a batch, which is checked and routed, and added whole or not at all.

use super::asking::task_in_hand;
use super::dependencies::{Names, batch_names, resolve_dependencies};
use super::order::find_cycle;
use super::rework::spend_round;
use crate::base::ids::{RunId, TaskId};
use crate::base::limits::{NAME_CHARS, TASKS_PER_RUN};
use crate::base::name::Name;
use crate::base::reading::is_nothing;
use crate::base::refusal::{Refusal, Result, refuse};
use crate::base::text::{Text, clip, list};
use crate::protocol::teams::tasks::NewTask;
use crate::teams::callers::{Caller, Seated};
use crate::teams::context::{Context, Event, World, WritesRuns, WritesTasks};
use crate::teams::staffing;
use crate::teams::tasks::{Route, Task};
use crate::teams::terms::Job;

/// A task that is not yet part of its run.
pub(crate) fn draft_task<'a>(cx: &mut impl Context<'a>, run: RunId, description: Text, route: Route) -> Task {
    let id = cx.journal_mut().next_task_id();
    Task::draft((id, run), description, route, cx.journal.author.clone(), cx.now())
}

pub(crate) fn create_tasks<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    caller: &Caller<'_>,
    run: RunId,
    specs: &[NewTask],
) -> Result<Vec<TaskId>> {
    let existing = cx.tasks.by().run.count(&run);
    if existing + specs.len() > TASKS_PER_RUN {
        refuse!(
            Limit,
            "A run holds at most {TASKS_PER_RUN} tasks, and this one has {existing}. Use fewer, larger tasks."
        );
    }
    let first = cx.ledger().tasks.last() + 1;
    let names = batch_names(specs, |index| TaskId(first + index as u64))?;
    let mut created = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        let located = |why: Refusal| {
            if specs.len() > 1 { why.reworded(|why| format!("tasks[{index}]: {why}")) } else { why }
        };
        let task = plan_task(cx, caller, run, spec, &names).map_err(located)?;
        created.push(cx.add_task(task));
    }
    // Older tasks cannot be in one.
    if let Some(cycle) = find_cycle(&cx.tasks, &created) {
        let name = |id: &TaskId| specs[(id.0 - first) as usize].name.as_deref().unwrap_or_default();
        let path = list(cycle.iter().map(name)).replace(", ", " → ");
        refuse!(
            Invalid,
            "These tasks wait for each other in a cycle: {path}. Remove one of the dependencies."
        );
    }
    if caller.seat().is_some_and(|seat| cx.sessions[&seat.attempt].job == Job::Lead(run)) {
        if cx.runs[&run].replanning {
            spend_round(cx, run)?;
        }
        if cx.duties.is_active(&Job::Lead(run)) {
            cx.runs_mut().set_plan_open(run, true);
        }
        cx.announce(Event::Planned { run, tasks: created.clone(), is_first: existing == 0 });
    }
    Ok(created)
}

fn plan_task<'a>(
    cx: &mut impl Context<'a>,
    caller: &Caller<'_>,
    run: RunId,
    spec: &NewTask,
    names: &Names,
) -> Result<Task> {
    let mut skills: Vec<_> = spec.required_skills.iter().map(|skill| Name::new(skill)).collect();
    let is_had =
        |skill: &Name| cx.members.roster(caller.team, run).iter().any(|member| member.skills.contains(skill));
    skills.retain(|skill| !is_nothing(skill.as_str()) || is_had(skill));
    skills.sort();
    skills.dedup();
    let route =
        route_for(cx, caller, run, cx.members.unless_nobody(caller.team, run, &spec.assign_to), &skills)?;
    let resolve = |wanted: &String| resolve_dependencies(&cx.tasks, run, wanted, names);
    let mut depends_on = spec.depends_on.iter().map(resolve).collect::<Result<Vec<_>>>()?.concat();
    depends_on.sort();
    depends_on.dedup();
    let label = spec.label().map(|name| Name::new(&clip(name, NAME_CHARS)));
    let job_of = |seat: &Seated<'_>| {
        task_in_hand(cx, seat).map_or_else(|| cx.sessions[&seat.attempt].job.clone(), Job::Work)
    };
    let created_for = caller.seat().map(job_of).filter(|job| !matches!(job, Job::Lead(_)));
    Ok(Task {
        label,
        created_for,
        skills,
        depends_on,
        ..draft_task(cx, run, spec.description.as_str().into(), route)
    })
}

/// Routes a task as far as the caller's right to delegate goes.
pub(crate) fn route_for(
    world: &World<'_>,
    caller: &Caller<'_>,
    run: RunId,
    named: Option<&str>,
    skills: &[Name],
) -> Result<Route> {
    let team = caller.team;
    let named = named.map(|wanted| world.members.find(team, run, wanted)).transpose()?;
    let restricted = caller.seat().filter(|_| !caller.may_delegate()).map(|seat| &seat.member.name);
    match (named.as_ref(), restricted, &team.orchestrator) {
        (Some(other), Some(own), Some(lead)) if other != own => {
            refuse!(
                Forbidden,
                "You may create tasks only for yourself. Leave out assign_to, or tell {lead} in your result."
            )
        }
        (Some(other), Some(own), None) if other != own => {
            refuse!(
                Forbidden,
                "You may not assign tasks to others. Give required_skills instead, and routing will place it."
            )
        }
        (Some(member), ..) => Ok(staffing::direct(member)),
        (None, Some(own), Some(_)) => {
            Ok(staffing::route_to(own, "direct_assign", format!("{own} created it, and may not delegate.")))
        }
        (None, ..) => staffing::route(world, team, run, skills),
    }
}
