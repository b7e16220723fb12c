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

/// Gives the names of all the run's attachments, if it came with any.
pub(crate) fn tell<'a>(
    cx: &mut impl WritesRuns<'a>,
    run: RunId,
    text: &str,
    files: &[Attachment],
) -> Result<Vec<String>> {
    if is_longer_than(text, INSTRUCTION_CHARS) {
        refuse!(
            Limit,
            "An instruction has at most {INSTRUCTION_CHARS} characters. Shorten it, or send it in parts."
        );
    }
    let text = text.trim().replace(|c: char| c.is_control() && !"\n\t".contains(c), "");
    let is_repeat = cx.runs[&run].instructions.last().is_some_and(|last| **last == text);
    if !is_repeat || cx.runs[&run].attachments.lacks_any(files, cx.archive) {
        require_room(cx, run)?;
        require_reader(cx, cx.team_of(run), run)?;
        instruct(cx, run, text, files)?;
    }
    Ok(names_if_given(cx, run, files))
}

/// Takes in the files that came with an answer, feedback or a note, if a member is still to work on the task.
pub(crate) fn attach_for<'a>(
    cx: &mut impl WritesRuns<'a>,
    id: TaskId,
    files: &[Attachment],
) -> Result<Vec<String>> {
    let (task, run) = (cx.task(id), cx.task(id).run);
    if files.is_empty() || !cx.runs.is_working(run) || !task.is_for_member() || task.status.has_ended() {
        return Ok(Vec::new());
    }
    if cx.runs[&run].attachments.lacks_any(files, cx.archive) {
        require_room(cx, run)?;
        instruct(cx, run, format!("Files for {id}."), files)?;
    }
    Ok(names_if_given(cx, run, files))
}

fn instruct<'a>(cx: &mut impl WritesRuns<'a>, id: RunId, text: String, files: &[Attachment]) -> Result<()> {
    let run = &cx.runs[&id];
    let (mut attachments, known) = (run.attachments.clone(), run.attachments.files.len());
    let copying = attachments.add(files, run.first_id(), (cx.ledger(), cx.archive))?;
    attachments.files[known..].iter_mut().for_each(|file| file.instruction = Some(run.instructions.len()));
    cx.journal_mut().store(copying);
    cx.log_run(id, "run_instructed", &text);
    cx.runs_mut().set_attachments(id, attachments);
    cx.runs_mut().add_instruction(id, text.into());
    Ok(())
}

fn names_if_given(world: &World<'_>, run: RunId, files: &[Attachment]) -> Vec<String> {
    if files.is_empty() { Vec::new() } else { world.runs[&run].attachments.names() }
}

fn require_room(world: &World<'_>, run: RunId) -> Result<()> {
    if world.runs[&run].instructions.len() >= INSTRUCTIONS_PER_RUN {
        refuse!(
            Limit,
            "Run {run} has had its {INSTRUCTIONS_PER_RUN} instructions. Stop it, and start another with the whole goal."
        );
    }
    Ok(())
}

/// `instead` is what to do.
pub(crate) fn require_turns_left(world: &World<'_>, run: RunId, instead: &str) -> Result<()> {
    match world.runs[&run].exhausted_budget(world.team_of(run)) {
        Some(why) => refuse!(Limit, "Run {run} can start no more turns, since {why}. {instead}"),
        None => Ok(()),
    }
}

/// An orchestrator has a turn to come until it has given its result. In a peer team all may be handed in.
fn require_reader(world: &World<'_>, team: &Team, run: RunId) -> Result<()> {
    require_turns_left(world, run, "Wait for its end, and tell the run that goes on from it.")?;
    if world.runs[&run].awaits_approval_of_result() {
        refuse!(
            Conflict,
            "The result of run {run} waits for approval, so no member would read this. Send it back with /team reject {run} followed by what to change."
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
