//! The operator's `verify` command, which the host runs as a check.

use std::path::Path;

use super::workspace::is_workspace_busy;
use crate::base::ids::TaskId;
use crate::protocol::Effect;
use crate::teams::config::{Team, Verify};
use crate::teams::context::{DirectsHost, Event, World, WritesTasks};
use crate::teams::tasks::{Edit, Task, TaskEvent, Waiting};

/// The host kills a check at its timeout and reports the output. This covers a host that does not.
pub(crate) const CHECK_GRACE_MS: u64 = 5000;
pub(crate) const OUTPUT_TAIL_CHARS: usize = 3000;

pub(super) fn verify_of(team: &Team) -> Option<&Verify> {
    team.workflow.completion()?.verify.as_ref()
}

pub(super) fn start_check<'a>(cx: &mut impl WritesTasks<'a>, team: &Team, verify: &Verify, id: TaskId) {
    if is_workspace_busy(cx, team, id) {
        return cx.edit_task(id, Edit::Wait(Waiting::Workspace));
    }
    let serial = cx.journal_mut().next_serial();
    let deadline = cx.uptime().plus(verify.timeout_ms + CHECK_GRACE_MS);
    cx.edit_task(id, Edit::Wait(Waiting::Check { serial, deadline }));
}

/// A check runs for as long as its task waits for it.
pub(crate) fn keep_checks_in_step<'a>(cx: &mut impl DirectsHost<'a>, event: &Event) {
    match *event {
        Event::Task(TaskEvent::WaitBegan { id, waiting: Waiting::Check { serial, .. } }) => {
            cx.add_effect(check_of(cx, id, serial));
        }
        Event::Task(TaskEvent::WaitEnded { id, waiting: Waiting::Check { serial, .. } }) => {
            cx.add_effect(Effect::CancelCheck { id: check_id(cx, id, serial) });
        }
        _ => {}
    }
}

fn check_of(world: &World<'_>, id: TaskId, serial: u64) -> Effect {
    let (task, check) = (world.task(id), check_id(world, id, serial));
    let team = world.team_of(task.run);
    let verify = verify_of(team).expect("a task waits only for its team's check");
    let member =
        world.members.member(team, task.run, &task.assignee).expect("an open task's assignee is a member");
    // 0.1.0 did not note the session. Any other of the agent's is sandboxed as that one was.
    let like_it = || format!("agent:{}:subagent:{check}", member.agent);
    let session = task.submitted_from.as_deref().map_or_else(like_it, str::to_owned);
    Effect::Check {
        id: check,
        task: id.to_string(),
        command: verify.command.clone(),
        cwd: check_folder(task, verify.cwd.as_deref()),
        agent: member.agent.clone(),
        session: Some(session).filter(|_| member.cli().is_none() && task.submitted_in.is_none()),
        on_host: verify.on_host,
        timeout_ms: verify.timeout_ms,
    }
}

/// The task that waits for this check, if one still does.
pub(super) fn task_checked_by(world: &World<'_>, check: &str) -> Option<TaskId> {
    let id = TaskId::parse(world.ledger().id_in(check)?.split_once('-')?.0)?;
    let Some(Waiting::Check { serial, .. }) = world.tasks.get(&id)?.waiting else { return None };
    (check_id(world, id, serial) == check).then_some(id)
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
