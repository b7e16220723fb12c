//! Every way in which a task's status changes, and what each does to the task.

use super::Tasks;
use super::edits::stop_waiting;
use super::events::TaskEvent;
use super::flow::{Kind, Try};
use super::status::Status;
use super::task::{Route, Task};
use crate::base::ids::TaskId;
use crate::base::name::Name;
use crate::base::text::Text;
use crate::base::time::Timestamp;
use crate::protocol::WakeReason;

pub(crate) enum Transition<'a> {
    /// Its dependencies are complete.
    Unblock,
    /// A task that it builds on is being redone.
    Block {
        redone: TaskId,
    },
    /// A person takes it back to its start, from any other state.
    Reopen {
        why: &'a str,
    },
    /// Its assignee is woken for it.
    Start,
    /// Troupe takes it on, as it is for no member.
    Begin {
        why: &'a str,
    },
    Skip {
        why: &'a str,
    },
    /// An item waits for its stage to start it, and keeps what it has.
    Hold {
        feedback: Option<&'a str>,
    },
    /// A new list has left this item out.
    LeaveOut,
    /// Its assignee starts it in a turn that it already has. `answer` settles its own open question.
    TakeUp {
        answer: Option<&'a str>,
    },
    /// `of` is the teammate who is asked, if one is.
    Ask {
        question: &'a str,
        choices: &'a [Text],
        of: Option<&'a Name>,
    },
    Resume {
        answer: &'a str,
        cue: WakeReason,
    },
    /// It is handed in, and a gate has yet to pass it.
    Review,
    Complete {
        why: &'a str,
    },
    Revise {
        feedback: &'a str,
    },
    Fail {
        cause: &'a str,
        teaches: bool,
    },
    /// Another attempt follows one that was stopped or came to nothing. `note` is for that attempt.
    Restart {
        note: &'a str,
        why: &'a str,
    },
    /// A manager has a failed task tried again.
    Retry {
        advice: Option<&'a str>,
    },
    /// A failed stage is its own fail handler.
    Redo {
        feedback: &'a str,
    },
    Cancel {
        why: &'a str,
    },
    /// A task that it depends on was canceled.
    CancelAlong {
        why: &'a str,
        dropped: bool,
    },
    CancelWithRun,
}

impl Transition<'_> {
    /// Writes what goes with the move. Gives the new status, and why in words.
    fn apply_to(&self, task: &mut Task) -> (Status, String) {
        match *self {
            Self::Unblock if task.whole().is_some() => (Status::Pending, "its stage has room for it".into()),
            Self::Unblock => (Status::Pending, "its dependencies are complete".into()),
            Self::Block { redone } => {
                task.flow.forget_success();
                task.message.take_if(|_| task.status == Status::Completed && task.stage.is_some());
                // What a stage found was about work that no longer stands.
                task.result.take_if(|_| !task.status.is_about_to_start());
                if !task.status.has_ended() && !task.status.is_about_to_start() {
                    (task.said, task.message, task.progress) = Default::default();
                }
                (Status::Blocked, format!("{redone} is being redone"))
            }
            Self::Reopen { why } => {
                task.flow.forget_success();
                (task.result, task.approval, task.dropped) = Default::default();
                (task.said, task.message, task.progress) = Default::default();
                (Status::Blocked, why.into())
            }
            Self::Start => (Status::Working, "its assignee was woken".into()),
            Self::Begin { why } => {
                task.message = None;
                task.result.take_if(|_| task.flow.last_try != Some(Try::Succeeded));
                (Status::Working, why.into())
            }
            Self::Skip { why } => {
                (task.result, task.failure, task.feedback, task.approval) = Default::default();
                (task.said, task.deliverables) = Default::default();
                (task.flow.is_skipped, task.flow.instructions, task.message) = (true, None, Some(why.into()));
                (Status::Completed, format!("skipped: {why}"))
            }
            Self::Hold { feedback } => {
                if task.status == Status::Completed {
                    task.flow.forget_success();
                }
                task.feedback = feedback.map(Into::into).or(task.feedback.take());
                (Status::Blocked, "it waits for its stage".into())
            }
            Self::LeaveOut => {
                let why = "its stage's list no longer has it";
                (task.message, task.failure, task.dropped) = (Some(why.into()), None, true);
                (Status::Canceled, why.into())
            }
            Self::TakeUp { answer } => {
                if task.status == Status::InputRequired {
                    record_answer(task, answer.unwrap_or("(withdrawn)"));
                }
                (Status::Working, "its assignee took it up".into())
            }
            Self::Ask { question, choices, of } => {
                (task.message, task.choices) = (Some(question.into()), choices.to_vec());
                (
                    Status::InputRequired,
                    of.map_or_else(|| question.into(), |of| format!("asked {of}: {question}")),
                )
            }
            Self::Resume { answer, .. } => {
                record_answer(task, answer);
                (Status::Working, format!("answered: {answer}"))
            }
            Self::Review => (Status::InReview, "handed in".into()),
            Self::Complete { why } => {
                task.failure = None;
                task.feedback.take_if(|_| task.flow.kind == Kind::FanOut);
                (Status::Completed, why.into())
            }
            Self::Revise { feedback } => {
                task.flow.forget_success();
                (task.feedback, task.revisions) = (Some(feedback.into()), task.revisions + 1);
                (Status::RevisionRequested, feedback.into())
            }
            Self::Fail { cause, .. } => {
                (task.flow.failed_on_merits, task.flow.redraft) = Default::default();
                (task.message, task.failure) = (Some(cause.into()), Some(cause.into()));
                (Status::Failed, cause.into())
            }
            Self::Restart { note, why } => {
                task.message = Some(note.into());
                (Status::Pending, why.into())
            }
            Self::Retry { advice } => {
                let cause = task.message.take().unwrap_or_default();
                let advice = advice.map(|advice| format!("\nFor this attempt: {advice}")).unwrap_or_default();
                (task.feedback, task.result) = (Some((feedback_on_failure(&cause) + &advice).into()), None);
                (Status::Pending, "retried".into())
            }
            Self::Redo { feedback } => {
                task.flow.forget_success();
                task.feedback = Some(feedback.into());
                (Status::Pending, feedback.into())
            }
            Self::Cancel { why } => {
                // What goes with a failure is still wanted, and a resumed run takes it up again.
                task.dropped = task.failure.is_none();
                (Status::Canceled, why.into())
            }
            Self::CancelAlong { why, dropped } => {
                (task.message, task.dropped) = (Some(why.into()), dropped);
                (Status::Canceled, why.into())
            }
            Self::CancelWithRun => (Status::Canceled, "the run ended".into()),
        }
    }

    /// What others must know besides the move itself.
    fn event(&self, id: TaskId) -> Option<TaskEvent> {
        match *self {
            Self::Start => Some(TaskEvent::Started(id)),
            Self::Resume { cue, .. } => Some(TaskEvent::Resumed { id, cue }),
            Self::Fail { teaches: true, .. } => Some(TaskEvent::TaughtByFailure(id)),
            _ => None,
        }
    }
}

fn record_answer(task: &mut Task, answer: &str) {
    let question = task.message.take().unwrap_or_default();
    task.answers.push((question, answer.into()));
}

impl Tasks {
    #[must_use]
    pub fn transition(&mut self, id: TaskId, transition: &Transition<'_>, now: Timestamp) -> Vec<TaskEvent> {
        let mut task = self[&id].clone();
        let (to, why) = transition.apply_to(&mut task);
        let mut events = self.move_to(task, to, why, now);
        events.extend(transition.event(id));
        events
    }

    /// Gives a task to another member. Work under way starts again with them.
    #[must_use]
    pub fn reassign(&mut self, id: TaskId, (assignee, placement): Route, now: Timestamp) -> Vec<TaskEvent> {
        let why = format!("reassigned to {assignee}");
        self.0.update(&id, |task| (task.assignee, task.placement) = (assignee, placement));
        let mut events = vec![TaskEvent::Withdrawn(id)];
        if self[&id].status == Status::InputRequired {
            events.extend(self.move_to(self[&id].clone(), Status::Working, why.clone(), now));
        }
        match self[&id].status {
            Status::Working => events.extend(self.move_to(self[&id].clone(), Status::Pending, why, now)),
            status => events.push(TaskEvent::Reassigned { id, status, why }),
        }
        events
    }

    /// Every move of a task that is on the board comes through here.
    fn move_to(&mut self, mut task: Task, to: Status, why: String, now: Timestamp) -> Vec<TaskEvent> {
        let (id, from) = (task.id, task.status);
        assert!(from.parties_for(to).is_some(), "{from} to {to} is not in the table of moves");
        let mut events = Vec::from_iter(stop_waiting(&mut task));
        (task.status, task.updated_at) = (to, now);
        // An item is opened with its stage. A stage that is sent back keeps the instructions that it worked to.
        let begins_afresh = to == Status::Blocked || from == Status::Failed || task.flow.is_skipped;
        task.flow.is_open &= !begins_afresh || task.whole().is_some();
        task.flow.is_skipped &= to == Status::Completed;
        task.flow.misfit.take_if(|_| to == Status::Blocked);
        task.awaits_words.take_if(|_| !matches!(to, Status::InReview | Status::Completed));
        events.push(TaskEvent::Moved { id, from, to, why });
        if to.is_about_to_start() && !self.dependencies_met(&task) {
            events.extend(self.move_to(task, Status::Blocked, "a dependency is being redone".into(), now));
        } else {
            self.0.put(task);
        }
        events
    }
}

/// What the next attempt is told of one that failed.
pub(crate) fn feedback_on_failure(cause: &str) -> String {
    format!("The last attempt failed: {cause}")
}
