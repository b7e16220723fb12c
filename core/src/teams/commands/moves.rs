//! Carries out a change of status that the caller has been found entitled to.

use std::collections::BTreeSet;

use super::parties::require_own_attempt;
use crate::base::ids::{AttemptId, TaskId};
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{clip, list};
use crate::feature::tools::required;
use crate::protocol::WakeReason;
use crate::protocol::teams::tasks::{Aftermath, Rework, UpdateTask};
use crate::teams::access::Caller;
use crate::teams::state::{DutyState, Job, Task};
use crate::teams::status::{Party, Status};
use crate::teams::tx::Tx;

pub(super) fn make_move(
    tx: &mut Tx<'_>,
    caller: &Caller<'_>,
    id: TaskId,
    to: Status,
    command: &UpdateTask,
) -> Result<Option<Aftermath>> {
    let (task, message) = (tx.task(id).clone(), command.message.as_ref());
    let words = message.or(command.result.as_ref());
    let verdict = words.map(|words| tx.with_said(&Job::Review(id), words));
    match to {
        Status::Completed if task.status == Status::InReview => {
            tx.approve_task(id, verdict.as_deref(), "approved");
        }
        Status::Completed => hand_in(tx, caller, &task, command),
        Status::Working if caller.is(Party::Assignee, &task) => take_up(tx, caller, &task, command)?,
        Status::Working => tx.answer(id, required(message, "message", "the answer to the question")?),
        Status::InputRequired => {
            tx.require_question_left(id)?;
            tx.ask(id, required(message, "message", "your question")?)
        }
        Status::Failed => return Ok(fail(tx, id, words.map(String::as_str), command.lesson().is_none())),
        Status::Pending => retry(tx, &task, command.message.as_deref())?,
        Status::RevisionRequested => {
            let feedback = required(verdict.as_ref(), "message", "what must change")?;
            request_revision(tx, &task, feedback)?;
            let (revision_count, feedback) = (tx.task(id).revisions, clip(feedback, 300).into());
            return Ok(Some(Aftermath::SentBack { revision_count, feedback }));
        }
        Status::Canceled => {
            let why = message.cloned().unwrap_or_else(|| format!("canceled by {}", caller.author()));
            write_message(tx, id, &why);
            return Ok(Some(Aftermath::Canceled { tasks_canceled: tx.cancel_task(id, &why) }));
        }
        Status::Blocked | Status::InReview => unreachable!("no party may ask for {to}"),
    }
    Ok(None)
}

fn hand_in(tx: &mut Tx<'_>, caller: &Caller<'_>, task: &Task, command: &UpdateTask) {
    // The result that it has may be one that was sent back, or that news has overtaken.
    let is_stale = task.feedback.is_some() || tx.state.duties[&Job::Work(task.id)].cue == WakeReason::Message;
    let is_due = command.result.is_none() && (task.result.is_none() || is_stale);
    let speaker = caller.seat().filter(|_| is_due).map(|seat| seat.attempt);
    write_hand_in(tx, task.id, command.message.as_deref(), speaker);
    let is_cli = caller.seat().is_some_and(|seat| seat.member.cli().is_some());
    tx.submit(task.id, caller.asker.origin.workspace.as_deref().filter(|_| is_cli));
}

/// The assignee starts a task in the turn that it already has.
fn take_up(tx: &mut Tx<'_>, caller: &Caller<'_>, task: &Task, command: &UpdateTask) -> Result<()> {
    let running = caller.seat().filter(|seat| tx.state.sessions[&seat.attempt].running.is_some());
    let seat =
        running.ok_or_else(|| refusal!(Conflict, "Your turn is over. You will be woken for {}.", task.id))?;
    let only_run = Some(task.run).filter(|run| tx.state.is_spawned(*run, &task.assignee));
    if tx.is_being_checked(caller.team, &seat.member, only_run) {
        refuse!(
            Conflict,
            "Your workspace is being checked. End your turn: you will be woken for {}.",
            task.id
        );
    }
    let holder = tx.state.duties[&Job::Work(task.id)].attempt;
    if holder.is_some_and(|attempt| tx.state.sessions[&attempt].running.is_some()) {
        require_own_attempt(tx, caller, task)?;
    }
    if task.status == Status::InputRequired {
        tx.record_answer(task.id, command.message.as_deref().unwrap_or("(withdrawn)"));
    }
    tx.move_task(task.id, Status::Working, "its assignee took it up");
    activate_duty(tx, task.id, seat.attempt);
    Ok(())
}

fn fail(tx: &mut Tx<'_>, id: TaskId, cause: Option<&str>, learn: bool) -> Option<Aftermath> {
    tx.fail_task(id, cause.unwrap_or("no cause was given"));
    if learn && cause.is_some() {
        tx.learn_from_failure(id);
    }
    let Some(target) = tx.loopback_target(id) else {
        tx.escalate_failure(id, false);
        return None;
    };
    let mut back = tx.loop_back(id, target)?;
    back.reblocked.truncate(100);
    let rework =
        Rework { rework_task_id: back.task, rework_stage: back.stage, reblocked_tasks: back.reblocked };
    Some(Aftermath::LoopedBack { fail_loopback: rework })
}

fn retry(tx: &mut Tx<'_>, task: &Task, advice: Option<&str>) -> Result<()> {
    tx.spend_round(task.run)?;
    let cause = task.message.as_deref().unwrap_or_default();
    let advice = advice.map(|advice| format!("\nFor this attempt: {advice}")).unwrap_or_default();
    write_fresh_start(tx, task.id, format!("The last attempt failed: {cause}{advice}"));
    tx.move_task(task.id, Status::Pending, "retried");
    Ok(())
}

fn request_revision(tx: &mut Tx<'_>, task: &Task, feedback: &str) -> Result<()> {
    let id = task.id;
    if task.status == Status::Completed {
        let dependents = tx.state.tasks.by().dependents.iter(&id).copied();
        let stages = tx.later_stages(id).into_iter().filter(|id| tx.task(*id).status != Status::Blocked);
        let open: BTreeSet<_> =
            dependents.chain(stages).filter(|id| !tx.task(*id).status.has_ended()).collect();
        if !open.is_empty() {
            refuse!(
                Conflict,
                "{id} cannot be revised while {} build on it. Let them end or cancel them, or create a follow-up task.",
                list(open)
            );
        }
        let unfinished = task.depends_on.iter().filter(|id| tx.task(**id).status != Status::Completed);
        if !tx.dependencies_met(task) {
            refuse!(
                Conflict,
                "{id} builds on {}, which must be completed before it is revised. Ask again then, or create a follow-up task.",
                list(unfinished)
            );
        }
        tx.require_round(task.run)?;
    }
    tx.send_back(id, feedback);
    Ok(())
}

fn write_message(tx: &mut Tx<'_>, id: TaskId, message: &str) {
    tx.state.tasks.update(&id, |task| task.message = Some(message.into()));
}

/// With a `speaker`, the result is still to come, as that attempt's last words.
fn write_hand_in(tx: &mut Tx<'_>, id: TaskId, message: Option<&str>, speaker: Option<AttemptId>) {
    tx.state.tasks.update(&id, |task| (task.message, task.awaits_words) = (message.map(Into::into), speaker));
}

fn write_fresh_start(tx: &mut Tx<'_>, id: TaskId, feedback: String) {
    tx.state
        .tasks
        .update(&id, |task| (task.feedback, task.message, task.result) = (Some(feedback.into()), None, None));
}

fn activate_duty(tx: &mut Tx<'_>, id: TaskId, attempt: AttemptId) {
    tx.state.duties.update(&Job::Work(id), |duty| {
        (duty.state, duty.attempt, duty.cue) = (DutyState::Active, Some(attempt), WakeReason::Task);
    });
}
