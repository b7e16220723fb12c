//! A task that is handed in with no result. The last words of that turn become its result.

use super::gates::seek_approval;
use super::rework::send_back;
use crate::base::ids::{AttemptId, RunId, TaskId};
use crate::base::reading::{Flaw, LastWords};
use crate::teams::context::{WritesRuns, WritesTasks};
use crate::teams::tasks::{Edit, Status};

const RESULT_LOST: &str = "Your turn was cut off before your result arrived. The work may be done already. Hand in its result, whole.";

/// Gives the last words of a turn to the tasks that it handed in with no result.
pub(crate) fn add_late_words<'a>(cx: &mut impl WritesTasks<'a>, attempt: AttemptId, words: &LastWords) {
    let flaw = words.flaw.filter(|flaw| *flaw != Flaw::WrittenCall && !words.text.is_empty());
    let warning = flaw.map(|flaw| format!("\n(This is not whole: {}.)", flaw.cause())).unwrap_or_default();
    for id in cx.tasks.awaiting_words_of(cx.sessions[&attempt].run, attempt) {
        stop_awaiting(cx, id, &format!("{}{warning}", words.text));
    }
}

/// A turn that failed or was stopped has no last words to wait for. If they were all that the task would
/// have had, it is asked for again.
pub(crate) fn give_up_on_late_words<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), run: RunId) {
    for id in cx.tasks.by().awaiting_words.all(&run) {
        let task = cx.task(id);
        let is_lost = task.awaits_words.is_some_and(|attempt| !cx.sessions.is_running(attempt));
        let is_empty = task.result.is_none()
            && task.message.is_none()
            && task.said.is_empty()
            && task.deliverables.is_empty();
        match is_lost && cx.runs.is_working(run) {
            true if is_empty => send_back(cx, id, RESULT_LOST),
            true => stop_awaiting(cx, id, ""),
            false => {}
        }
    }
}

fn stop_awaiting<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, words: &str) {
    cx.edit_task(id, Edit::LateWords(words));
    if cx.task(id).status == Status::InReview && cx.task(id).waiting.is_none() {
        seek_approval(cx, id);
    }
}
