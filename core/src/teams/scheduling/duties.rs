//! Keeps duties and attempts in step with tasks and runs.

use super::attempts::{replace_attempt, stop_turns};
use super::outages::abandon_probe;
use crate::base::ids::{AttemptId, RunId, TaskId};
use crate::base::name::Name;
use crate::protocol::WakeReason;
use crate::teams::context::{Event, WritesTurns};
use crate::teams::tasks::{Status, TaskEvent, Waiting};
use crate::teams::terms::{Author, Job};
use crate::teams::turns::DutyState;

/// How long a turn that is under way may go on, once its run has ended by itself.
const DRAIN_MS: u64 = 120_000;

pub(crate) fn keep_duties_in_step<'a>(cx: &mut impl WritesTurns<'a>, event: &Event) {
    match *event {
        Event::Task(ref event) => follow_task(cx, event),
        Event::RunEnded { run, is_aborted } => {
            cx.duties.by().run.all(&run).iter().for_each(|job| cx.duties_mut().remove(job));
            if is_aborted { stop_turns(cx, run) } else { drain_turns(cx, run) }
        }
        Event::Proposed(run) if cx.duties.get(&Job::Lead(run)).is_some() => {
            cx.duties_mut().conclude(&Job::Lead(run));
        }
        Event::AttemptReplaced(attempt) => abandon_probe(cx, attempt),
        Event::RunDrained(run) => cx.sessions_mut().forget_run(run),
        _ => {}
    }
}

fn follow_task<'a>(cx: &mut impl WritesTurns<'a>, event: &TaskEvent) {
    match *event {
        TaskEvent::Moved { id, from: Status::Working, to: Status::Pending, .. } => {
            // A retry by the engine keeps count of the failures; one by a manager starts afresh.
            let (failures, outages) =
                cx.duties.get(&Job::Work(id)).map_or((0, 0), |duty| (duty.failures, duty.outages_begun));
            follow_status(cx, id, Status::Pending);
            cx.duties_mut().retry(&Job::Work(id), failures, None);
            cx.duties_mut().count_outages(&Job::Work(id), outages);
        }
        // What it builds on no longer stands, so a turn that is busy with it is stopped.
        TaskEvent::Moved {
            id,
            from: Status::Working | Status::InputRequired | Status::InReview,
            to: Status::Blocked,
            ..
        } => drop_work(cx, id),
        // Troupe has skipped it, failed it or taken it on, so no member has it to do.
        TaskEvent::Moved { id, from, to, .. }
            if from.is_about_to_start()
                && (to.has_ended() && to != Status::Canceled || !cx.task(id).is_for_member())
                && !to.is_about_to_start() =>
        {
            withdraw_work(cx, id);
        }
        TaskEvent::Created { .. } | TaskEvent::Moved { .. } | TaskEvent::Reassigned { .. } => {
            event.entered().into_iter().for_each(|(id, status)| follow_status(cx, id, status));
        }
        TaskEvent::Resumed { id, cue } => enqueue_work(cx, id, cue),
        TaskEvent::Withdrawn(id) => withdraw_work(cx, id),
        TaskEvent::WaitBegan { id, ref waiting } => {
            let run = cx.task(id).run;
            match waiting {
                Waiting::Approver(name) => enqueue(cx, Job::Review(id), run, name, WakeReason::Review),
                Waiting::Member { name, .. } => enqueue(cx, Job::Reply(id), run, name, WakeReason::Question),
                _ => {}
            }
        }
        TaskEvent::WaitEnded { id, .. } => {
            // A turn that was woken to answer may finish. Its late answer is an ordinary message.
            cx.duties_mut().remove(&Job::Reply(id));
            cx.duties_mut().park(&Job::Review(id));
        }
        TaskEvent::Started(_)
        | TaskEvent::HandedIn(_)
        | TaskEvent::TaughtByFailure(_)
        | TaskEvent::ResultArrived(_)
        | TaskEvent::PersonAsked { .. } => {}
    }
}

fn follow_status<'a>(cx: &mut impl WritesTurns<'a>, id: TaskId, status: Status) {
    match status {
        Status::Pending => {
            withdraw_work(cx, id);
            enqueue_work(cx, id, WakeReason::Task);
        }
        Status::RevisionRequested => enqueue_work(cx, id, WakeReason::Revision),
        // Whoever starts the work also says which turn has it.
        Status::Working => {}
        Status::Canceled => drop_work(cx, id),
        Status::Blocked | Status::InputRequired | Status::InReview | Status::Completed | Status::Failed => {
            cx.duties_mut().park(&Job::Work(id));
        }
    }
}

/// Neither its assignee nor its approver has anything left to do for it.
fn drop_work<'a>(cx: &mut impl WritesTurns<'a>, id: TaskId) {
    withdraw_work(cx, id);
    dismiss(cx, &Job::Review(id));
}

pub(crate) fn enqueue<'a>(
    cx: &mut impl WritesTurns<'a>,
    job: Job,
    run: RunId,
    member: &Name,
    cue: WakeReason,
) {
    let seat = (cx.runs[&run].team.clone(), member.clone());
    cx.duties_mut().enqueue(job, run, seat, cue);
}

fn enqueue_work<'a>(cx: &mut impl WritesTurns<'a>, id: TaskId, cue: WakeReason) {
    let (run, assignee) = (cx.task(id).run, cx.task(id).assignee.clone());
    enqueue(cx, Job::Work(id), run, &assignee, cue);
}

/// Takes a task from its attempt. A turn that is busy with it is stopped, also in a session that only
/// took it up, unless that is the turn of the member who gives it away.
fn withdraw_work<'a>(cx: &mut impl WritesTurns<'a>, id: TaskId) {
    let Some(duty) = cx.duties.get(&Job::Work(id)) else { return };
    let is_unaware =
        duty.state == DutyState::Active && cx.journal.author != Author::Member(duty.member.clone());
    let is_busy_with_it = |attempt: &AttemptId| {
        let session = &cx.sessions[attempt];
        let woken_for = session.latest.as_ref().and_then(|turn| TaskId::parse(turn.task.as_ref()?));
        session.running.is_some() && (is_unaware || woken_for == Some(id))
    };
    if let Some(attempt) = duty.attempt.filter(is_busy_with_it) {
        replace_attempt(cx, attempt);
    }
    dismiss(cx, &Job::Work(id));
}

/// Removes a duty, and replaces the attempt that was opened for it.
pub(crate) fn dismiss<'a>(cx: &mut impl WritesTurns<'a>, job: &Job) {
    let attempt = cx.duties.attempt_of(job);
    cx.duties_mut().remove(job);
    if let Some(attempt) = attempt.filter(|attempt| cx.sessions[attempt].job == *job) {
        replace_attempt(cx, attempt);
    }
}

fn drain_turns<'a>(cx: &mut impl WritesTurns<'a>, run: RunId) {
    let last_moment = cx.uptime().plus(DRAIN_MS);
    for attempt in cx.sessions.by().running_in_run.all(&run) {
        // Nobody could see or stop a spawned member any more.
        match cx.members.is_spawned(run, &cx.sessions[&attempt].member) {
            true => replace_attempt(cx, attempt),
            false => cx.sessions_mut().hurry(attempt, last_moment),
        }
    }
}
