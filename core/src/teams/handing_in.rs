//! What becomes of a member's words: its result, an addition to one, or something kept for later.

use super::config::{Manner, Member};
use super::ids::{AttemptId, RunId, TaskId};
use super::state::{DutyState, Job, Task};
use super::status::Status;
use super::turns::Setback;
use super::tx::Tx;
use crate::base::limits::MESSAGE_WAKES_PER_RUN;
use crate::base::reading::{Flaw, LastWords, is_pointer, with_referent};
use crate::base::refusal::{Result, refuse};
use crate::protocol::WakeReason;

const RESULT_LOST: &str = "Your turn was cut off before your result arrived. The work may be done already. Hand in its result, whole.";

impl Tx<'_> {
    /// Takes the last words of a member that hands in by replying. What that leaves open is nudged.
    pub(super) fn take_reply(
        &mut self,
        attempt: AttemptId,
        member: &Member,
        words: &LastWords,
        folder: Option<&str>,
    ) {
        let mut jobs = self.active_duties(attempt);
        jobs.retain(|job| member.manner != Manner::Calls && !job.is_mail());
        // With two tasks in hand the reply could be for either, so each gets a turn of its own.
        let Ok([job]) = <[Job; 1]>::try_from(jobs) else { return };
        // A nudge could only have the same happen again.
        let is_hopeless = member.is_bare() || words.flaw.is_some_and(|flaw| flaw != Flaw::WrittenCall);
        match (&job, words.answer()) {
            (Job::Work(_), Some(result)) if self.may_be_meant_for_tool(member, &job, result) => {}
            (Job::Work(id), Some(result)) => self.hand_in_reply(attempt, *id, result, folder),
            (Job::Reply(id), Some(answer)) => self.answer(*id, answer),
            (Job::Work(_) | Job::Reply(_), None) if is_hopeless => {
                self.keep_words(&job, &words.text);
                self.fail_attempt(
                    attempt,
                    &Setback::Stall(words.flaw.map_or("its reply was empty", Flaw::cause)),
                );
            }
            _ => {}
        }
    }

    /// A bare status, such as FAILED, could also be the answer that was asked for. A second one is.
    fn may_be_meant_for_tool(&self, member: &Member, job: &Job, reply: &str) -> bool {
        let word = reply.trim_matches(|c: char| c.is_ascii_punctuation());
        let is_status = Status::ALL.iter().any(|status| status.to_string().eq_ignore_ascii_case(word));
        is_status && !member.is_bare() && self.state.duties[job].cue != WakeReason::Nudge
    }

    fn hand_in_reply(&mut self, attempt: AttemptId, id: TaskId, result: &str, folder: Option<&str>) {
        let Task { run, assignee, .. } = self.task(id).clone();
        let job = Job::Work(id);
        let draft = self.task(id).result.as_deref().filter(|_| self.task(id).feedback.is_none());
        let result = with_referent(draft, result);
        let handed_in = Task { result: Some(result.into()), ..self.task(id).clone() };
        if self.check_output(self.team_of(run), &handed_in, Status::Completed).is_err() {
            return;
        }
        self.state.tasks.update(&id, |task| (task.result, task.message) = (handed_in.result, None));
        // Teammates who write to each other could otherwise go on for ever.
        let counts_mail = self.state.runs[&run].message_wakes < MESSAGE_WAKES_PER_RUN;
        if !self.has_unseen(attempt, Some(id), counts_mail) {
            return self.submit(id, folder);
        }
        self.state.runs.update(&run, |run| run.message_wakes += 1);
        self.enqueue(job, run, &assignee, WakeReason::Message);
    }

    /// Keeps the words of a turn that did not do what it was woken for.
    pub(super) fn keep_words(&mut self, job: &Job, words: &str) {
        match job {
            _ if words.is_empty() || job.is_mail() => {}
            Job::Work(id) => self.state.tasks.update(id, |task| task.said.add(words)),
            _ => self.state.duties.update(job, |duty| duty.said.add(words)),
        }
    }

    /// What was said for a job that is not a task's own work.
    pub(super) fn said_for(&self, job: &Job) -> Option<String> {
        self.state.duties.get(job)?.said.joined()
    }

    /// A verdict, an answer or a summing-up, with the earlier words that it may only point at.
    pub(super) fn with_said(&self, job: &Job, text: &str) -> String {
        with_referent(self.state.duties.get(job).and_then(|duty| duty.said.longest()), text)
    }

    /// Troupe never gets the words that a model writes beside a call.
    pub(super) fn require_referent(&self, job: &Job, text: Option<&String>) -> Result<()> {
        let has_said =
            self.said_for(job).is_some() || matches!(job, Job::Work(id) if !self.task(*id).said.is_empty());
        if !has_said && text.is_some_and(|text| is_pointer(text)) {
            refuse!(
                Invalid,
                "Nobody sees what you wrote outside this call. Call again with the whole text in it."
            );
        }
        Ok(())
    }

    /// A hand-in that came before some news leaves the task as it was `before`, and is kept as words.
    pub(super) fn put_off_result(&mut self, before: &Task) {
        self.state.tasks.update(&before.id, |task| {
            if task.result != before.result {
                std::mem::replace(&mut task.result, before.result.clone())
                    .iter()
                    .for_each(|draft| task.said.add(draft));
            }
        });
    }

    /// A question can be answered before the turn that asked it ends. The task then awaits its next turn.
    pub(super) fn keep_words_of_resumed(&mut self, attempt: AttemptId, words: &str) {
        for job in self.state.duties.by().attempt.all(&attempt) {
            let is_queued = self.state.duties[&job].state == DutyState::Queued;
            if is_queued && matches!(job, Job::Work(id) if self.task(id).status == Status::Working) {
                self.keep_words(&job, words);
            }
        }
    }

    /// A result stands for what was said before it. But after a nudge it may be only "see above".
    pub(super) fn drop_superseded_words(&mut self, id: TaskId) {
        let was_nudged = self.state.duties[&Job::Work(id)].cue == WakeReason::Nudge;
        self.state.tasks.update(&id, |task| {
            let Some(result) = task.result.as_ref().filter(|_| task.awaits_words.is_none()) else { return };
            task.said.retain(|words| was_nudged && words.len() > result.len());
        });
    }

    /// Gives the last words of a turn to the tasks that it handed in with no result.
    pub(super) fn add_late_words(&mut self, attempt: AttemptId, words: &LastWords) {
        let flaw = words.flaw.filter(|flaw| *flaw != Flaw::WrittenCall && !words.text.is_empty());
        let warning =
            flaw.map(|flaw| format!("\n(This is not whole: {}.)", flaw.cause())).unwrap_or_default();
        for id in self.awaiting_words_of(attempt) {
            self.stop_awaiting(id, &format!("{}{warning}", words.text));
        }
    }

    pub(super) fn awaiting_words_of(&self, attempt: AttemptId) -> Vec<TaskId> {
        let awaiting = self.state.tasks.by().awaiting_words.iter(&self.state.sessions[&attempt].run);
        awaiting.copied().filter(|id| self.task(*id).awaits_words == Some(attempt)).collect()
    }

    /// A turn that failed or was stopped has no last words to wait for. If they were all that the task would
    /// have had, it is asked for again.
    pub(super) fn give_up_on_late_words(&mut self, run: RunId) {
        for id in self.state.tasks.by().awaiting_words.all(&run) {
            let task = self.task(id);
            let is_lost =
                task.awaits_words.is_some_and(|attempt| self.state.sessions[&attempt].running.is_none());
            let is_empty = task.result.is_none()
                && task.message.is_none()
                && task.said.is_empty()
                && task.deliverables.is_empty();
            match is_lost && self.is_working(run) {
                true if is_empty => self.send_back(id, RESULT_LOST),
                true => self.stop_awaiting(id, ""),
                false => {}
            }
        }
    }

    fn stop_awaiting(&mut self, id: TaskId, words: &str) {
        self.state.tasks.update(&id, |task| {
            task.awaits_words = None;
            let mut all = std::mem::take(&mut task.said);
            if !words.is_empty() {
                all.add(words);
            }
            task.result = match (task.result.take(), all.joined()) {
                (Some(old), Some(new)) => Some(format!("{old}\n\nAdded in a revision:\n{new}").into()),
                (old, new) => old.or(new.map(Into::into)),
            };
        });
        match (self.task(id).status, &self.task(id).waiting) {
            (Status::Completed, _) if !words.is_empty() => self.learn_from_result(id),
            (Status::InReview, None) => self.seek_approval(id),
            _ => {}
        }
    }

    /// Whether a task builds on one whose answer may still come.
    pub(super) fn awaits_input(&self, id: TaskId) -> bool {
        let task = self.task(id);
        self.state.tasks.by().awaiting_words.iter(&task.run).any(|other| task.depends_on.contains(other))
    }
}
