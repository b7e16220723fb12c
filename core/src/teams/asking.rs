//! A question from one member to another. The asker's task is parked, and costs no turn, until the
//! answer or a deadline.

use std::collections::BTreeSet;

use super::access::Seated;
use super::ids::{AttemptId, RunId, TaskId};
use super::state::{Job, Task, Waiting};
use super::status::Status;
use super::tx::Tx;
use crate::base::limits::QUESTIONS_PER_TASK;
use crate::base::name::Name;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{clip, is_longer_than, list, one_line};
use crate::protocol::WakeReason;

impl Tx<'_> {
    /// Returns the task that now waits.
    pub(super) fn ask_member(&mut self, seat: &Seated<'_>, to: &Name, question: &str) -> Result<TaskId> {
        let (run, asker) = (seat.run, &seat.member.name);
        if to == asker {
            refuse!(Invalid, "You cannot wait for your own answer. Ask a teammate.");
        }
        let id = self.task_in_hand(seat).ok_or_else(|| match self.open_questions(run).find(|(task, _)| task.assignee == *asker) {
 Some((task, asked)) => refusal!(Conflict, "{} already waits for {asked}. End your turn; you are woken with the answer.", task.id),
 None if seat.member.can_delegate || self.team_of(run).is_led_by(asker) => refusal!(Conflict, "expect_reply parks the task that you are working on, and this turn has none. Make the question a task for {to}, whose result you will get."),
 None => refusal!(Conflict, "expect_reply parks the task that you are working on, and this turn has none. Send the message without it."),
 })?;
        self.require_question_left(id)?;
        if let Some(chain) = self.chain_of_waiting(run, to, asker, &mut BTreeSet::new()) {
            let waiter = self.task(*chain.last().expect("a chain has a link"));
            let names = chain.iter().map(|id| &self.task(*id).assignee).chain([asker]);
            refuse!(
                Conflict,
                "That would close a circle of members who wait for each other: {asker} → {}. First answer {} with team_send, without expect_reply. The question: {}",
                list(names).replace(", ", " → "),
                waiter.assignee,
                one_line(waiter.message.as_deref().unwrap_or_default(), 500)
            );
        }
        self.state.tasks.update(&id, |task| task.message = Some(question.into()));
        self.move_task(id, Status::InputRequired, &format!("asked {to}: {question}"));
        let deadline = Some(self.ledger.uptime.plus(self.team_of(run).workflow.reply_timeout_ms));
        self.state
            .tasks
            .update(&id, |task| task.waiting = Some(Waiting::Member { name: to.clone(), deadline }));
        self.enqueue(Job::Reply(id), run, to, WakeReason::Question);
        Ok(id)
    }

    pub(super) fn require_question_left(&self, id: TaskId) -> Result<()> {
        if self.task(id).answers.len() >= QUESTIONS_PER_TASK {
            refuse!(
                Limit,
                "{id} has asked its {QUESTIONS_PER_TASK} questions. Use your own judgement, or set it to FAILED."
            );
        }
        Ok(())
    }

    /// The task that a turn is working on: the one that it was opened for, else one that it took up.
    pub(super) fn task_in_hand(&self, seat: &Seated<'_>) -> Option<TaskId> {
        let mut jobs = self.active_duties(seat.attempt);
        jobs.sort_by_key(|job| *job != self.state.sessions[&seat.attempt].job);
        jobs.into_iter().find_map(|job| if let Job::Work(id) = job { Some(id) } else { None })
    }

    fn open_questions(&self, run: RunId) -> impl Iterator<Item = (&Task, &Name)> {
        let tasks = self.state.tasks.by().for_member.iter(&run).map(|id| self.task(*id));
        tasks.filter_map(|task| Some((task, task.asked_member()?)))
    }

    /// The tasks that wait for this member's answer, oldest first.
    fn questions_for<'s>(&'s self, run: RunId, member: &'s Name) -> impl Iterator<Item = &'s Task> {
        self.open_questions(run).filter(move |(_, asked)| *asked == member).map(|(task, _)| task)
    }

    /// A member that is busy learns of a question from the replies to its tool calls.
    pub(super) fn question_waiting_for(&self, attempt: AttemptId) -> Option<String> {
        self.state.tasks.by().reply_deadline.first()?;
        let session = self.state.sessions.get(&attempt).filter(|session| !session.replaced)?;
        let task = self.questions_for(session.run, &session.member).next()?;
        let question = task.message.as_deref().unwrap_or_default();
        let rest = if is_longer_than(question, 150) { " (team_task query has it all)" } else { "" };
        let text = one_line(question, 150) + rest;
        Some(format!(
            "{} waits for your team_send about {}: {text}",
            clip(task.assignee.as_str(), 40),
            task.id
        ))
    }

    /// The tasks through which `from` waits for `to`. A member with several tasks may wait for several.
    fn chain_of_waiting(
        &self,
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
        self.open_questions(run).filter(|(task, _)| task.assignee == *from).find_map(|(task, asked)| {
            Some([vec![task.id], self.chain_of_waiting(run, asked, to, seen)?].concat())
        })
    }

    /// The task of `asker` that a message from this turn answers, if any waits for one.
    pub(super) fn question_answered_by(&self, seat: &Seated<'_>, asker: &Name) -> Option<TaskId> {
        let woken_for = &self.state.sessions[&seat.attempt].job;
        let open = self.questions_for(seat.run, &seat.member.name).filter(|task| task.assignee == *asker);
        // A late or repeated answer to one question must not be taken for the answer to the next.
        let is_current = |id: &TaskId| match woken_for {
            Job::Reply(_) => self.state.duties[&Job::Reply(*id)].attempt == Some(seat.attempt),
            _ => true,
        };
        open.map(|task| task.id).find(is_current)
    }

    /// Resumes a task whose question will get no answer.
    pub(super) fn leave_unanswered(&mut self, id: TaskId, why: &str) {
        let asked = self.task(id).asked_member().expect("the task waits for a member").clone();
        let said = self.state.duties.get(&Job::Reply(id)).and_then(|duty| duty.said.joined());
        let said = said.map(|words| format!("\nWhat it said instead:\n{words}")).unwrap_or_default();
        self.resume_task(id, &format!("(No answer from {asked}: {why}){said}"), WakeReason::Unanswered);
    }
}
