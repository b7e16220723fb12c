//! What is added to the work while it is under way: the requester's instructions, and managers' notes on a task.

use super::gates::approver_of;
use crate::base::ids::{RunId, TaskId};
use crate::base::limits::{INSTRUCTION_CHARS, INSTRUCTIONS_PER_RUN, NOTES_PER_TASK};
use crate::base::refusal::{Result, refuse};
use crate::base::text::is_longer_than;
use crate::protocol::Attachment;
use crate::teams::config::{Approver, Team};
use crate::teams::context::{World, WritesRuns, WritesTasks};
use crate::teams::tasks::{Edit, Note, Status, Waiting};

pub(crate) fn tell<'a>(
    cx: &mut impl WritesRuns<'a>,
    run: RunId,
    text: &str,
    files: &[Attachment],
) -> Result<()> {
    if is_longer_than(text, INSTRUCTION_CHARS) {
        refuse!(
            Limit,
            "An instruction has at most {INSTRUCTION_CHARS} characters. Shorten it, or send it in parts."
        );
    }
    let text = text.trim().replace(|c: char| c.is_control() && !"\n\t".contains(c), "");
    let given = &cx.runs[&run].instructions;
    let mut attachments = cx.runs[&run].attachments.clone();
    let known = attachments.files.len();
    let copying = attachments.add(files, cx.runs[&run].first_id(), (cx.ledger(), cx.archive))?;
    attachments.files[known..].iter_mut().for_each(|file| file.instruction = Some(given.len()));
    if copying.is_none() && given.last().is_some_and(|last| **last == text) {
        return Ok(());
    }
    if given.len() >= INSTRUCTIONS_PER_RUN {
        refuse!(
            Limit,
            "Run {run} has had its {INSTRUCTIONS_PER_RUN} instructions. Stop it, and start another with the whole goal."
        );
    }
    require_reader(cx, cx.team_of(run), run)?;
    cx.journal_mut().store(copying);
    cx.runs_mut().set_attachments(run, attachments);
    cx.log_run(run, "run_instructed", &text);
    cx.runs_mut().add_instruction(run, text.into());
    Ok(())
}

/// An orchestrator has a turn to come as long as its run lasts. In a peer team all may be handed in.
fn require_reader(world: &World<'_>, team: &Team, run: RunId) -> Result<()> {
    if let Some(why) = world.runs[&run].exhausted_budget(team) {
        refuse!(
            Limit,
            "Run {run} can start no more turns, since {why}. Wait for its end, and tell the run that goes on from it."
        );
    }
    let tasks = world.tasks.by();
    let awaits_member = |id: &TaskId| {
        let approver = world.gate_of(world.task(*id)).and_then(|gate| approver_of(gate, world.task(*id)));
        matches!(approver, Some(Approver::Member(_)))
            && !matches!(world.task(*id).waiting, Some(Waiting::Person | Waiting::Merge { is_cleared: true }))
    };
    let needs_member = |id: &TaskId| {
        let task = world.task(*id);
        let is_yet_to_fan_out =
            task.status == Status::Blocked && world.stage_of(task).is_some_and(|it| it.run.is_none());
        task.is_for_member() || is_yet_to_fan_out || awaits_member(id)
    };
    let has_turn_ahead = |status: &Status| match status {
        Status::InReview => tasks.status.iter(&(run, *status)).any(awaits_member),
        _ => !status.has_ended() && tasks.status.iter(&(run, *status)).any(needs_member),
    };
    if team.orchestrator.is_some() || tasks.counts(run).keys().any(has_turn_ahead) {
        return Ok(());
    }
    let instead = match tasks.for_person.iter(&run).next() {
        Some(id) => format!("Send it back with /team reject {id} followed by what to change."),
        None => "Wait for the result, then start a run that builds on it.".to_owned(),
    };
    refuse!(Conflict, "All the work of run {run} has been handed in, so no member would read this. {instead}")
}

/// A note from whoever manages a task, for its assignee.
pub(crate) fn add_note_for_assignee<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, text: &str) -> Result<()> {
    if cx.task(id).notes.iter().filter(|note| !note.is_seen).count() >= NOTES_PER_TASK {
        refuse!(
            Limit,
            "{id} has {NOTES_PER_TASK} notes that its assignee has yet to see. Wait until it has."
        );
    }
    let note = Note { from: cx.journal.author.clone(), text: text.into(), is_seen: false };
    cx.edit_task(id, Edit::Note(note));
    Ok(())
}
