//! What becomes of the words that end a turn: a result, an answer, or something kept for later.

use super::duties::enqueue;
use super::setbacks::{Setback, fail_attempt};
use super::unseen::has_unseen;
use crate::base::ids::{AttemptId, TaskId};
use crate::base::reading::{Flaw, LastWords, is_pointer, with_referent};
use crate::base::refusal::{Result, refuse};
use crate::protocol::WakeReason;
use crate::teams::config::{Manner, Member};
use crate::teams::context::{TakesTurns, World, WritesTasks, WritesTurns};
use crate::teams::tasks::{Edit, Status, Task};
use crate::teams::terms::Job;
use crate::teams::turns::DutyState;
use crate::teams::workflow;

/// Takes the last words of a member that hands in by replying. What that leaves open is nudged.
pub(super) fn take_reply<'a>(
    cx: &mut impl TakesTurns<'a>,
    attempt: AttemptId,
    member: &Member,
    words: &LastWords,
    folder: Option<&str>,
) {
    let mut jobs = cx.duties.active_in(attempt);
    jobs.retain(|job| member.manner != Manner::Calls && !job.is_mail());
    // With two tasks in hand the reply could be for either, so each gets a turn of its own.
    let Ok([job]) = <[Job; 1]>::try_from(jobs) else { return };
    // A nudge could only have the same happen again.
    let is_hopeless = member.is_bare() || words.flaw.is_some_and(|flaw| flaw != Flaw::WrittenCall);
    match (&job, words.answer()) {
        (Job::Work(_), Some(result)) if may_be_meant_for_tool(cx, member, &job, result) => {}
        (Job::Work(id), Some(result)) => hand_in_reply(cx, attempt, *id, result, folder),
        (Job::Reply(id), Some(reply)) => workflow::answer(cx, *id, reply),
        (Job::Work(_) | Job::Reply(_), None) if is_hopeless => {
            keep_words(cx, &job, &words.text);
            fail_attempt(cx, attempt, &Setback::Stall(words.flaw.map_or("its reply was empty", Flaw::cause)));
        }
        _ => {}
    }
}

/// A bare status, such as FAILED, could also be the answer that was asked for. A second one is.
fn may_be_meant_for_tool(world: &World<'_>, member: &Member, job: &Job, reply: &str) -> bool {
    let word = reply.trim_matches(|c: char| c.is_ascii_punctuation());
    let is_status = Status::ALL.iter().any(|status| status.to_string().eq_ignore_ascii_case(word));
    is_status && !member.is_bare() && world.duties[job].cue != WakeReason::Nudge
}

fn hand_in_reply<'a>(
    cx: &mut impl TakesTurns<'a>,
    attempt: AttemptId,
    id: TaskId,
    reply: &str,
    folder: Option<&str>,
) {
    let task = cx.task(id).clone();
    let (run, assignee) = (task.run, task.assignee.clone());
    let draft = task.result.as_deref().filter(|_| task.feedback.is_none());
    let result = if cx.has_schema(&task) { reply.to_owned() } else { with_referent(draft, reply) };
    if let Some(misfit) = workflow::misfit_of(cx, &task, &result) {
        return cx.edit_task(id, Edit::Flow(&|flow| flow.misfit = Some(misfit.as_str().into())));
    }
    let handed_in = Task { result: Some(result.as_str().into()), ..task };
    if workflow::check_output(cx, cx.team_of(run), &handed_in, Status::Completed).is_err() {
        return;
    }
    cx.edit_task(id, Edit::Reply(&result));
    if !has_unseen(cx, attempt, Some(id), cx.runs[&run].may_wake_for_mail()) {
        return workflow::submit(cx, id, folder);
    }
    cx.runs_mut().count_message_wake(run);
    enqueue(cx, Job::Work(id), run, &assignee, WakeReason::Message);
}

/// Keeps the words of a turn that did not do what it was woken for.
pub(super) fn keep_words<'a>(cx: &mut (impl WritesTasks<'a> + WritesTurns<'a>), job: &Job, words: &str) {
    match job {
        _ if words.is_empty() || job.is_mail() => {}
        Job::Work(id) => cx.edit_task(*id, Edit::Said(words)),
        _ => cx.duties_mut().keep_words(job, words),
    }
}

/// A question can be answered before the turn that asked it ends. The task then awaits its next turn, as
/// does one that has declared a wait.
pub(super) fn keep_words_of_resumed<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesTurns<'a>),
    attempt: AttemptId,
    words: &str,
) {
    for job in cx.duties.by().attempt.all(&attempt) {
        let goes_on = matches!(cx.duties[&job].state, DutyState::Queued | DutyState::Asleep(_));
        if goes_on && matches!(job, Job::Work(id) if cx.task(id).status == Status::Working) {
            keep_words(cx, &job, words);
        }
    }
}

/// Troupe never gets the words that a model writes beside a call.
pub(crate) fn require_referent(world: &World<'_>, job: &Job, text: Option<&String>) -> Result<()> {
    let has_said = world.duties.said_for(job).is_some()
        || matches!(job, Job::Work(id) if !world.task(*id).said.is_empty());
    if !has_said && text.is_some_and(|text| is_pointer(text)) {
        refuse!(
            Invalid,
            "Nobody sees what you wrote outside this call. Call again with the whole text in it."
        );
    }
    Ok(())
}
