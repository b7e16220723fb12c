//! Starts a run: from a plan, a template, a bare goal, or what an earlier run left undone.

use super::admission::{must_queue, require_room};
use super::keys::{StartKey, pass_key_on};
use crate::base::ids::RunId;
use crate::base::refusal::{Result, refuse};
use crate::base::text::Text;
use crate::chat::rights::Asker;
use crate::protocol::teams::tasks::NewTask;
use crate::protocol::{Attachment, Origin, RunStatus};
use crate::teams::callers::Caller;
use crate::teams::config::{Inputs, Project, Team};
use crate::teams::context::{Context, Event, WritesBranches, WritesMembers, WritesRuns, WritesTasks};
use crate::teams::members::Spawned;
use crate::teams::runs::{Occasion, Run};
use crate::teams::tasks::{Status, Task};
use crate::teams::{projects, staffing, workflow};

/// What a new run is to do.
#[derive(Default)]
pub(crate) struct Order<'o> {
    pub goal: &'o str,
    pub inputs: Inputs,
    pub project: Option<&'o Project>,
    pub plan: &'o [NewTask],
    pub attachments: &'o [Attachment],
    pub key: Option<StartKey>,
    pub occasion: Option<Occasion>,
}

pub(crate) fn start_run<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a> + WritesBranches<'a>),
    caller: &Caller<'_>,
    Order { goal, inputs, project, plan, attachments, key, occasion }: Order<'_>,
) -> Result<RunId> {
    let team = caller.team;
    let start_key = key.as_ref().map(|key| key.stored_as.clone());
    let mut run =
        Run { inputs: inputs.into(), occasion, start_key, ..draft_run(cx, team, caller.asker, goal.into())? };
    let copying = run.attachments.add(attachments, run.id, (cx.ledger(), cx.archive))?;
    cx.journal_mut().store(copying);
    let run = open_run(cx, run);
    cx.journal_mut().store(key.map(|key| key.record(run)));
    project.into_iter().for_each(|project| projects::add_branch(cx, run, project));
    if !team.workflow.stages.is_empty() {
        if !plan.is_empty() {
            refuse!(
                Invalid,
                "Team {} always follows its own stages. Leave out \"tasks\", and put the details in the goal.",
                team.name
            );
        }
        workflow::add_stages(cx, team, run, goal);
    } else if !plan.is_empty() {
        workflow::create_tasks(cx, caller, run, plan)?;
    } else if team.orchestrator.is_none() {
        let route = staffing::route_anywhere(cx, team, run, &[]);
        let task = workflow::draft_task(cx, run, goal.into(), route);
        cx.add_task(task);
    }
    Ok(run)
}

/// Starts a new run with the tasks of an ended one, of which the completed ones stay completed. What a run that
/// is complete went without, the new one goes without too.
pub(crate) fn resume_run<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a> + WritesMembers<'a> + WritesBranches<'a>),
    team: &Team,
    old: &Run,
    origin: &Origin,
) -> Result<RunId> {
    if let Some(later) = old.resumed_as {
        refuse!(Conflict, "Run {} has already been resumed, as {later}. Use that run.", old.id);
    }
    let mut tasks = cx.load_tasks(old).collect::<Result<Vec<_>>>()?;
    let keeps_gaps = old.status() == RunStatus::Completed;
    let is_dropped = |task: &Task| task.dropped || (keeps_gaps && task.status == Status::Canceled);
    tasks.retain(|task| !task.is_left_out() && (!is_dropped(task) || task.stage.is_some()));
    let asker = cx.config.asker(origin);
    let run = draft_run(cx, team, asker, old.goal.clone())?.going_on_from(old, team, asker);
    let run = open_run(cx, run);
    let archived = cx.runs_mut().rewrite(Run { resumed_as: Some(run), start_key: None, ..old.clone() });
    let key = pass_key_on(cx, old, run)?;
    cx.journal_mut().store(archived.into_iter().chain(key));
    for spawned in old.end.iter().flat_map(|end| &end.spawned) {
        cx.members_mut().add(Spawned { run, ..spawned.clone() });
    }
    staffing::retire_ungranted(cx, team, run);
    let new_ids = tasks.iter().map(|task| (task.id, cx.journal_mut().next_task_id())).collect();
    projects::carry_over_branch(cx, team, (old.id, run), &new_ids)?;
    for task in tasks {
        cx.add_task(task.carried_over(run, &new_ids, keeps_gaps));
    }
    workflow::reopen_gaps(cx, run);
    // A task may depend on a completed one that comes after it in the plan.
    for id in cx.tasks.by().status.all(&(run, Status::Blocked)) {
        workflow::unblock_if_ready(cx, id);
    }
    Ok(run)
}

fn draft_run<'a>(cx: &mut impl Context<'a>, team: &Team, asker: Asker<'_>, goal: Text) -> Result<Run> {
    team.require_tools(asker)?;
    if let Some(obstacle) = &team.not_ready {
        refuse!(Config, "{obstacle}");
    }
    require_room(cx, team)?;
    let id = cx.journal_mut().next_run_id();
    let plan_needs_approval = team.workflow.plan_needs_approval;
    Ok(Run {
        is_queued: must_queue(cx, team),
        plan_needs_approval,
        ..Run::new(id, team.name.clone(), goal, asker, cx.now())
    })
}

fn open_run<'a>(cx: &mut impl WritesRuns<'a>, run: Run) -> RunId {
    let (id, goal) = (run.id, run.goal.clone());
    cx.announce(Event::RunOpening(run.team.clone()));
    cx.runs_mut().open(run);
    cx.log_run(id, "run_started", &goal);
    id
}
