//! Work is handed in: it must fit its stage's schema, may fail on its own output, and then goes to the gates.

use super::escalation::{fail_if_stage_is_gone, fail_unworkable};
use super::gates::{enter_gates, note_verdict};
use super::rework::fail_task;
use super::scope::own_scope;
use crate::base::ids::TaskId;
use crate::base::refusal::{Result, refuse};
use crate::protocol::WakeReason;
use crate::protocol::view::GateKind;
use crate::teams::context::{World, WritesRuns, WritesTasks};
use crate::teams::tasks::{Edit, Redraft, Task};
use crate::teams::terms::Job;

/// Why a text cannot be this task's result, if its stage has a schema.
pub(crate) fn misfit_of(world: &World<'_>, task: &Task, result: &str) -> Option<String> {
    world.stage_of(task)?.output.as_ref()?.read(result).err()
}

/// Refuses a call to hand in that has no result for its stage to judge, or one that breaks the schema.
pub(crate) fn require_output(world: &World<'_>, task: &Task, is_stale: bool) -> Result<()> {
    let Some(stage) = world.stage_of(task).filter(|it| it.output.is_some() || it.fail_if.is_some()) else {
        return Ok(());
    };
    let (id, key) = (task.id, if stage.output.is_some() { "output" } else { "result" });
    let Some(result) = task.result.as_ref().filter(|_| !is_stale) else {
        refuse!(Invalid, "{id} is handed in with its whole {key}. Call again with \"{key}\".");
    };
    match misfit_of(world, task, result) {
        Some(misfit) => refuse!(
            Invalid,
            "Nothing was handed in, as it breaks the schema of {id}. {misfit}. Call again with the mended JSON in \"output\"."
        ),
        None => Ok(()),
    }
}

/// The assignee hands in a WORKING task. `folder` is where it worked, if the host does not know that.
pub(crate) fn submit<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), id: TaskId, folder: Option<&str>) {
    let duty = &cx.duties[&Job::Work(id)];
    let session = duty.attempt.filter(|_| folder.is_none()).and_then(|attempt| cx.sessions.get(&attempt));
    let session = session.map(|session| session.host_key(cx.ledger()));
    cx.edit_task(id, Edit::HandIn { session, folder, was_nudged: duty.cue == WakeReason::Nudge });
    cx.edit_task(id, Edit::Flow(&|flow| flow.redraft = Redraft::default()));
    judge_output(cx, id);
}

/// For a WORKING task whose result fits its stage's schema.
pub(super) fn judge_output<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), id: TaskId) {
    if fail_if_stage_is_gone(cx, id) {
        return;
    }
    let (stage, result) = (cx.stage_of(cx.task(id)), cx.task(id).result.clone().unwrap_or_default());
    if let Some(output) = stage.and_then(|stage| stage.output.as_ref()?.read(&result).ok()) {
        cx.edit_task(id, Edit::Output { json: &output.json.to_string(), remark: &output.remark });
    }
    let Some(fail_if) = stage.and_then(|stage| stage.fail_if.as_ref()) else { return enter_gates(cx, id) };
    let holds = fail_if.holds(&own_scope(cx, cx.task(id), fail_if));
    note_verdict(cx, id, GateKind::FailIf, holds == Ok(false), &fail_if.source);
    match holds {
        Ok(false) => enter_gates(cx, id),
        Ok(true) => {
            let Task { result, message, .. } = cx.task(id);
            let words =
                Vec::from_iter([result, message].into_iter().flatten().map(|text| &**text)).join("\n");
            let cause = format!("its fail_if ({}) is true. Its output was:\n{words}", fail_if.source);
            cx.edit_task(id, Edit::DropResult);
            fail_task(cx, id, &cause, false);
        }
        Err(why) => fail_unworkable(cx, id, &format!("its fail_if cannot be worked out: {why}")),
    }
}
