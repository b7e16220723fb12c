//! Carries out a change of status that the caller has been found entitled to.

use std::collections::BTreeSet;

use super::parties::require_own_attempt;
use crate::base::ids::TaskId;
use crate::base::limits::{CHOICE_CHARS, CHOICES_PER_QUESTION};
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{Text, clip, is_longer_than, list, one_line};
use crate::feature::tools::required;
use crate::protocol::WakeReason;
use crate::protocol::teams::tasks::{Aftermath, Rework, UpdateTask};
use crate::protocol::view::GateKind;
use crate::teams::callers::Caller;
use crate::teams::context::{TakesTurns, World, WritesRuns, WritesTasks, WritesTurns};
use crate::teams::projects;
use crate::teams::tasks::{Edit, Kind, Note, Party, Status, Task, Transition};
use crate::teams::terms::Job;
use crate::teams::workflow::{self, Workspace};

pub(super) fn make_move<'a>(
    cx: &mut impl TakesTurns<'a>,
    caller: &Caller<'_>,
    id: TaskId,
    to: Status,
    command: &UpdateTask,
) -> Result<Option<Aftermath>> {
    let (task, message) = (cx.task(id).clone(), command.message.as_ref());
    let words = message.or(command.result.as_ref());
    let verdict = words.map(|words| cx.duties.with_said(&Job::Review(id), words));
    match to {
        Status::Completed if task.status == Status::InReview => {
            workflow::approve_task(cx, id, verdict.as_deref(), "approved");
        }
        Status::Completed => hand_in(cx, caller, &task, command),
        Status::Working if caller.is(Party::Assignee, &task) => take_up(cx, caller, &task, command)?,
        Status::Working => {
            workflow::answer(cx, id, required(message, "message", "the answer to the question")?)
        }
        Status::InputRequired => {
            workflow::require_question_left(&task)?;
            let question = required(message, "message", "your question")?;
            workflow::escalate_question(cx, id, question, &offered(&command.choices)?)
        }
        Status::Failed => return Ok(fail(cx, id, words.map(String::as_str), command.lesson().is_none())),
        Status::Pending => {
            workflow::require_live_stage(cx, &task)?;
            workflow::spend_round(cx, task.run)?;
            cx.move_task(id, Transition::Retry { advice: command.message.as_deref() });
            // Its items are shown its notes, and not the causes that the others failed for.
            if let Some(advice) = message.filter(|_| task.flow.kind == Kind::FanOut) {
                let note = Note { from: caller.author(), text: advice.as_str().into(), is_seen: true };
                cx.edit_task(id, Edit::Note(note));
            }
        }
        Status::RevisionRequested => {
            let feedback = required(verdict.as_ref(), "message", "what must change")?;
            request_revision(cx, &task, feedback)?;
            let (revision_count, feedback) = (cx.task(id).revisions, clip(feedback, 300).into());
            return Ok(Some(Aftermath::SentBack { revision_count, feedback }));
        }
        Status::Canceled => {
            projects::require_not_landing(cx, id)?;
            let why = message.cloned().unwrap_or_else(|| format!("canceled by {}", caller.author()));
            cx.edit_task(id, Edit::Message(&why));
            return Ok(Some(Aftermath::Canceled { tasks_canceled: workflow::cancel_task(cx, id, &why) }));
        }
        Status::Blocked | Status::InReview => unreachable!("no party may ask for {to}"),
    }
    Ok(None)
}

fn offered(written: &[String]) -> Result<Vec<Text>> {
    let mut choices = Vec::new();
    for choice in written.iter().filter(|choice| !choice.trim().is_empty()) {
        let line = Text::from(one_line(choice, CHOICE_CHARS));
        if !choices.contains(&line) {
            choices.push(line);
        }
        if choices.len() > CHOICES_PER_QUESTION || is_longer_than(choice.trim(), CHOICE_CHARS) {
            refuse!(
                Limit,
                "Give at most {CHOICES_PER_QUESTION} choices, of at most {CHOICE_CHARS} characters each. Explain them in \"message\"."
            );
        }
    }
    Ok(choices)
}

/// Whether the result that a WORKING task has is one that was sent back, or that news has overtaken.
pub(super) fn has_stale_result(world: &World<'_>, task: &Task) -> bool {
    task.lacks_new_result() || world.duties[&Job::Work(task.id)].cue == WakeReason::Message
}

fn hand_in<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    caller: &Caller<'_>,
    task: &Task,
    command: &UpdateTask,
) {
    let is_due = command.result.is_none() && (task.result.is_none() || has_stale_result(cx, task));
    let awaits_words = caller.seat().filter(|_| is_due).map(|seat| seat.attempt);
    cx.edit_task(task.id, Edit::Closing { message: command.message.as_deref(), awaits_words });
    let is_cli = caller.seat().is_some_and(|seat| seat.member.cli().is_some());
    workflow::submit(cx, task.id, caller.asker.origin.workspace.as_deref().filter(|_| is_cli));
}

/// The assignee starts a task in the turn that it already has.
fn take_up<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesTurns<'a>),
    caller: &Caller<'_>,
    task: &Task,
    command: &UpdateTask,
) -> Result<()> {
    let running = caller.seat().filter(|seat| cx.sessions[&seat.attempt].running.is_some());
    let seat =
        running.ok_or_else(|| refusal!(Conflict, "Your turn is over. You will be woken for {}.", task.id))?;
    if cx.runs[&task.run].plan_needs_approval {
        refuse!(Conflict, "A person must approve the plan before {} starts. End your turn.", task.id);
    }
    let is_in_its_session =
        cx.sessions[&seat.attempt].job == Job::Work(task.id) && task.status == Status::InputRequired;
    if (task.flow.is_scripted || task.awaits_opening()) && !is_in_its_session {
        refuse!(Conflict, "{} has a briefing of its own. End your turn: you will be woken with it.", task.id);
    }
    if cx.has_worktrees(task.run) && !is_in_its_session {
        refuse!(
            Conflict,
            "{} is done in a folder of its own. End your turn: you will be woken there.",
            task.id
        );
    }
    if Workspace::of(cx, caller.team, &seat.member, task.run).is_being_checked(cx) {
        refuse!(
            Conflict,
            "Your workspace is being checked. End your turn: you will be woken for {}.",
            task.id
        );
    }
    let holder = cx.duties[&Job::Work(task.id)].attempt;
    if holder.is_some_and(|attempt| cx.sessions[&attempt].running.is_some()) {
        require_own_attempt(cx, caller, task)?;
    }
    cx.move_task(task.id, Transition::TakeUp { answer: command.message.as_deref() });
    cx.duties_mut().activate(&Job::Work(task.id), seat.attempt, WakeReason::Task);
    cx.sessions_mut().note_took_up(seat.attempt, task.id);
    Ok(())
}

fn fail<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    id: TaskId,
    cause: Option<&str>,
    learn: bool,
) -> Option<Aftermath> {
    let teaches = learn && cause.is_some();
    let mut back = workflow::fail_task(cx, id, cause.unwrap_or("no cause was given"), teaches)?;
    back.reblocked.truncate(100);
    let rework =
        Rework { rework_task_id: back.task, rework_stage: back.stage, reblocked_tasks: back.reblocked };
    Some(Aftermath::LoopedBack { fail_loopback: rework })
}

fn request_revision<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    task: &Task,
    feedback: &str,
) -> Result<()> {
    let id = task.id;
    if task.status == Status::Completed {
        workflow::require_live_stage(cx, task)?;
        if cx.stage_of(task).is_some_and(|stage| stage.run.is_some()) {
            refuse!(
                Conflict,
                "{id} ran a command, which cannot act on feedback. Revise a stage before it, or create a follow-up task."
            );
        }
        if task.flow.is_skipped {
            refuse!(Conflict, "{id} was skipped, so it has no work to revise. Create a follow-up task.");
        }
        let dependents = cx.tasks.by().dependents.iter(&id).copied();
        let stages = workflow::later_stages(&cx.tasks, id)
            .into_iter()
            .filter(|id| cx.task(*id).status != Status::Blocked);
        let open: BTreeSet<_> =
            dependents.chain(stages).filter(|id| !cx.task(*id).status.has_ended()).collect();
        if !open.is_empty() {
            refuse!(
                Conflict,
                "{id} cannot be revised while {} build on it. Let them end or cancel them, or create a follow-up task.",
                list(open)
            );
        }
        let unfinished = task.depends_on.iter().filter(|id| cx.task(**id).status != Status::Completed);
        if !cx.tasks.dependencies_met(task) {
            refuse!(
                Conflict,
                "{id} builds on {}, which must be completed before it is revised. Ask again then, or create a follow-up task.",
                list(unfinished)
            );
        }
        workflow::require_round(cx, task.run)?;
    }
    workflow::note_verdict(cx, id, GateKind::Approver, false, feedback);
    workflow::send_back(cx, id, feedback);
    Ok(())
}
