//! Has the host run a gate's `verify` or a stage's `run`, and takes its report.

use std::path::Path;

use super::gates::apply_verdict;
use super::stages::{end_command, given_to};
use crate::base::ids::TaskId;
use crate::protocol::{CheckOutcome, Effect};
use crate::teams::context::{DirectsHost, Event, World, WritesRuns, WritesTasks};
use crate::teams::tasks::{Edit, Status, Task, TaskEvent};

/// A check runs for as long as its task waits for it.
pub(crate) fn keep_checks_in_step<'a>(cx: &mut impl DirectsHost<'a>, event: &Event) {
    let effect = match event {
        Event::Task(TaskEvent::WaitBegan { id, waiting }) => {
            waiting.check().map(|serial| check_of(cx, *id, serial))
        }
        Event::Task(TaskEvent::WaitEnded { id, waiting }) => {
            waiting.check().map(|serial| Effect::CancelCheck { id: check_id(cx, *id, serial) })
        }
        _ => None,
    };
    effect.into_iter().for_each(|effect| cx.add_effect(effect));
}

/// The host reports on a check.
pub(crate) fn end_check<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    check: &str,
    outcome: CheckOutcome,
    output: &str,
) {
    if let Some(id) = task_checked_by(cx, check) {
        cx.edit_task(id, Edit::CheckEnded);
        conclude(cx, id, outcome, output);
    }
}

pub(crate) fn time_out_check<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), id: TaskId) {
    conclude(cx, id, CheckOutcome::Unclear, "The command timed out.");
}

fn conclude<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    id: TaskId,
    outcome: CheckOutcome,
    output: &str,
) {
    match cx.task(id).status {
        Status::InReview => apply_verdict(cx, id, outcome, output),
        _ => end_command(cx, id, outcome, output),
    }
}

fn check_of(world: &World<'_>, id: TaskId, serial: u64) -> Effect {
    let (task, team) = (world.task(id), world.team_of(world.task(id).run));
    let is_verify = task.status == Status::InReview;
    let command = match is_verify {
        true => world.gate_of(task).and_then(|gate| gate.verify.as_ref()),
        false => world.stage_of(task).and_then(|stage| stage.run.as_ref()),
    };
    let command = command.expect("a task waits only for a command that its config has");
    let member =
        world.members.member(team, task.run, &task.assignee).expect("an open task's assignee is a member");
    // No session of the member's may have come before. Any other of its agent's is sandboxed as those are.
    let like_it = || format!("agent:{}:subagent:{}", member.agent, world.ledger().host_key(task.run));
    let session = task.submitted_from.as_deref().map_or_else(like_it, str::to_owned);
    Effect::Check {
        id: check_id(world, id, serial),
        task: id.to_string(),
        command: command.command.clone(),
        cwd: check_folder(task, command.cwd.as_deref()),
        agent: member.agent.clone(),
        session: Some(session).filter(|_| member.cli().is_none() && task.submitted_in.is_none()),
        on_host: command.on_host,
        timeout_ms: command.timeout_ms,
        given: (!is_verify).then(|| given_to(world, task)),
        cli: member.cli().filter(|_| !is_verify && task.submitted_in.is_none()).cloned().map(Box::new),
    }
}

/// The task that waits for this check, if one still does.
fn task_checked_by(world: &World<'_>, check: &str) -> Option<TaskId> {
    let id = TaskId::parse(world.ledger().id_in(check)?.split_once('-')?.0)?;
    (check_id(world, id, world.tasks.get(&id)?.running_check()?) == check).then_some(id)
}

fn check_id(world: &World<'_>, task: TaskId, serial: u64) -> String {
    world.ledger().host_key(format_args!("{task}-{serial}"))
}

fn check_folder(task: &Task, configured: Option<&str>) -> Option<String> {
    match (task.submitted_in.as_deref(), configured) {
        (Some(base), Some(folder)) => Some(Path::new(base).join(folder).to_string_lossy().into_owned()),
        (base, folder) => base.or(folder).map(str::to_owned),
    }
}
