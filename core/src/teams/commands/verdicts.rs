//! What a person decides on a task that waits for them.

use super::rights::Permit;
use crate::base::refusal::{Result, refuse};
use crate::base::text::quoted;
use crate::protocol::teams::tasks::{Answer, Answered, Approve, Approved, Reject, Rejected};
use crate::protocol::view::GateKind;
use crate::teams::context::{WritesRuns, WritesTasks};
use crate::teams::workflow;

pub(super) fn approve<'a>(
    cx: &mut impl WritesTasks<'a>,
    permit: &Permit<'_>,
    Approve { note }: Approve,
) -> Result<Approved> {
    let (id, note) = (permit.task().id, Some(note.as_str()).filter(|note| !note.is_empty()));
    // A mistyped id must not approve whatever else is waiting.
    if let Some(words) = note.filter(|_| permit.about.task.is_none()) {
        refuse!(Invalid, "{} is not a task id. To approve {id}, send /team approve {id}.", quoted(words));
    }
    workflow::approve_task(cx, id, note, "approved by a person");
    Ok(Approved { task_id: id })
}

pub(super) fn reject<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    permit: &Permit<'_>,
    Reject { feedback, attachments }: Reject,
) -> Result<Rejected> {
    let id = permit.task().id;
    if feedback.is_empty() {
        refuse!(Invalid, "Say what to change: /team reject {id} followed by your feedback.");
    }
    workflow::note_verdict(cx, id, GateKind::Approver, false, &feedback);
    workflow::send_back(cx, id, &feedback);
    let attached = workflow::attach_for(cx, id, &attachments)?;
    let task = cx.task(id);
    let sent_back_to = (cx.runs.is_working(task.run) && task.is_for_member()).then(|| task.assignee.clone());
    Ok(Rejected { task_id: id, attached, sent_back_to, is_command: !task.is_for_member() })
}

pub(super) fn answer<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    permit: &Permit<'_>,
    Answer { answer, attachments }: Answer,
) -> Result<Answered> {
    let id = permit.task().id;
    if answer.is_empty() {
        refuse!(Invalid, "Give the answer: /team answer {id} followed by it.");
    }
    let mut decision = None;
    match permit.task().is_for_member() {
        true => workflow::answer(cx, id, &answer),
        false => decision = Some(workflow::decide_on_cut_command(cx, id, &answer)?),
    }
    let attached = workflow::attach_for(cx, id, &attachments)?;
    Ok(Answered { task_id: id, attached, assigned_to: cx.task(id).doer().to_owned(), decision })
}
