//! A question from one member to another. The asker's task is parked, and costs no turn, until the
//! answer or a deadline.

use std::collections::BTreeSet;

use crate::base::ids::{RunId, TaskId};
use crate::base::limits::QUESTIONS_PER_TASK;
use crate::base::name::Name;
use crate::base::refusal::{Refusal, Result, refusal, refuse};
use crate::base::text::{list, one_line};
use crate::base::time::Uptime;
use crate::protocol::WakeReason;
use crate::teams::callers::Seated;
use crate::teams::context::{World, WritesTasks};
use crate::teams::tasks::{Edit, Task, Tasks, Transition, Waiting};
use crate::teams::terms::Job;

/// Returns the task that now waits.
pub(crate) fn ask_member<'a>(
    cx: &mut impl WritesTasks<'a>,
    seat: &Seated<'_>,
    to: &Name,
    question: &str,
) -> Result<TaskId> {
    let (run, asker) = (seat.run, &seat.member.name);
    if to == asker {
        refuse!(Invalid, "You cannot wait for your own answer. Ask a teammate.");
    }
    let id = task_in_hand(cx, seat).ok_or_else(|| no_task_to_park(cx, seat, to))?;
    require_question_left(cx.task(id))?;
    if let Some(chain) = chain_of_waiting(&cx.tasks, run, to, asker, &mut BTreeSet::new()) {
        let waiter = cx.task(*chain.last().expect("a chain has a link"));
        let names = chain.iter().map(|id| &cx.task(*id).assignee).chain([asker]);
        refuse!(
            Conflict,
            "That would close a circle of members who wait for each other: {asker} → {}. First answer {} with team_send, without expect_reply. The question: {}",
            list(names).replace(", ", " → "),
            waiter.assignee,
            one_line(waiter.message.as_deref().unwrap_or_default(), 500)
        );
    }
    cx.move_task(id, Transition::Ask { question, choices: &[], of: Some(to) });
    let deadline = Some(cx.uptime().plus(cx.team_of(run).workflow.reply_timeout_ms));
    cx.edit_task(id, Edit::Wait(Waiting::Member { name: to.clone(), deadline }));
    Ok(id)
}

fn no_task_to_park(world: &World<'_>, Seated { run, member, .. }: &Seated<'_>, to: &Name) -> Refusal {
    match world.tasks.open_questions(*run).find(|(task, _)| task.assignee == member.name) {
        Some((task, asked)) => {
            refusal!(
                Conflict,
                "{} already waits for {asked}. End your turn; you are woken with the answer.",
                task.id
            )
        }
        None if member.can_delegate || world.team_of(*run).is_led_by(&member.name) => refusal!(
            Conflict,
            "expect_reply parks the task that you are working on, and this turn has none. Make the question a task for {to}, whose result you will get."
        ),
        None => refusal!(
            Conflict,
            "expect_reply parks the task that you are working on, and this turn has none. Send the message without it."
        ),
    }
}

pub(crate) fn require_question_left(Task { id, answers, .. }: &Task) -> Result<()> {
    if answers.len() >= QUESTIONS_PER_TASK {
        refuse!(
            Limit,
            "{id} has asked its {QUESTIONS_PER_TASK} questions. Use your own judgement, or set it to FAILED."
        );
    }
    Ok(())
}

/// The task that a turn is working on: the one that it was opened for, else one that it took up.
pub(super) fn task_in_hand(world: &World<'_>, seat: &Seated<'_>) -> Option<TaskId> {
    let mut jobs = world.duties.active_in(seat.attempt);
    jobs.sort_by_key(|job| *job != world.sessions[&seat.attempt].job);
    jobs.into_iter().find_map(|job| if let Job::Work(id) = job { Some(id) } else { None })
}

/// The tasks that wait for this member's answer, oldest first.
pub(crate) fn questions_for<'s>(
    tasks: &'s Tasks,
    run: RunId,
    member: &'s Name,
) -> impl Iterator<Item = &'s Task> {
    tasks.open_questions(run).filter(move |(_, asked)| *asked == member).map(|(task, _)| task)
}

/// The tasks through which `from` waits for `to`. A member with several tasks may wait for several.
fn chain_of_waiting(
    tasks: &Tasks,
    run: RunId,
    from: &Name,
    to: &Name,
    seen: &mut BTreeSet<Name>,
) -> Option<Vec<TaskId>> {
    if from == to {
        return Some(Vec::new());
    }
    if !seen.insert(from.clone()) {
        return None;
    }
    let mut own = tasks.open_questions(run).filter(|(task, _)| task.assignee == *from);
    own.find_map(|(task, asked)| {
        Some([vec![task.id], chain_of_waiting(tasks, run, asked, to, seen)?].concat())
    })
}

/// The task of `asker` that a message from this turn answers, if any waits for one.
pub(crate) fn question_answered_by(world: &World<'_>, seat: &Seated<'_>, asker: &Name) -> Option<TaskId> {
    // A late or repeated answer to one question must not be taken for the answer to the next.
    let is_current = |id: &TaskId| match world.sessions[&seat.attempt].job {
        Job::Reply(_) => world.duties.attempt_of(&Job::Reply(*id)) == Some(seat.attempt),
        _ => true,
    };
    questions_for(&world.tasks, seat.run, &seat.member.name)
        .filter(|task| task.assignee == *asker)
        .map(|task| task.id)
        .find(is_current)
}

/// Resumes an INPUT_REQUIRED task, in the session that asked.
pub(crate) fn answer<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, answer: &str) {
    let answer = &cx.duties.with_said(&Job::Reply(id), answer);
    cx.move_task(id, Transition::Resume { answer, cue: WakeReason::Answer });
}

/// Resumes a task whose question will get no answer.
pub(crate) fn leave_unanswered<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, why: &str) {
    let asked = cx.task(id).asked_member().expect("the task waits for a member");
    let said = cx.duties.said_for(&Job::Reply(id)).map(|words| format!("\nWhat it said instead:\n{words}"));
    let answer = &format!("(No answer from {asked}: {why}){}", said.unwrap_or_default());
    cx.move_task(id, Transition::Resume { answer, cue: WakeReason::Unanswered });
}

/// A teammate who cannot be woken is not late with its answer.
pub(crate) fn stop_reply_clocks<'a>(cx: &mut impl WritesTasks<'a>, run: RunId) {
    change_reply_deadlines(cx, run, |_| None);
}

pub(crate) fn start_reply_clocks<'a>(cx: &mut impl WritesTasks<'a>, run: RunId) {
    let due = cx.uptime().plus(cx.team_of(run).workflow.reply_timeout_ms);
    change_reply_deadlines(cx, run, |old| old.or(Some(due)));
}

fn change_reply_deadlines<'a>(
    cx: &mut impl WritesTasks<'a>,
    run: RunId,
    change: impl Fn(Option<Uptime>) -> Option<Uptime>,
) {
    for id in cx.tasks.by().for_member.all(&run) {
        if let Some(Waiting::Member { deadline, .. }) = cx.task(id).waiting
            && change(deadline) != deadline
        {
            cx.edit_task(id, Edit::ReplyDeadline(change(deadline)));
        }
    }
}
