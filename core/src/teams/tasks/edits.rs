//! Every change to a task that leaves its status as it is.

use super::Tasks;
use super::events::TaskEvent;
use super::flow::Flow;
use super::kept::KeptFile;
use super::status::Status;
use super::task::{Deliverable, Note, Route, Task, Waiting};
use super::verdict::Verdict;
use crate::base::ids::{AttemptId, TaskId};
use crate::base::limits::NOTES_PER_TASK;
use crate::base::name::Name;
use crate::base::text::Text;
use crate::base::time::{Timestamp, Uptime};

/// The latest verdicts that a task keeps, from approvers, `verify`, merges, `fail_if` and commands.
const VERDICTS_KEPT: usize = 50;

pub(crate) enum Edit<'a> {
    /// The latest word on it, for whoever looks.
    Message(&'a str),
    /// The same, as a sign of progress.
    Progress(&'a str),
    /// How far its assignee has come.
    Milestone(&'a str),
    /// From one of its managers, for its assignee.
    Note(Note),
    /// Its assignee has been shown this many more of its notes.
    NotesSeen(usize),
    Feedback(&'a str),
    /// Its run ends because of it.
    Failure(&'a str),
    Verdict(Verdict),
    /// Its assignee said this, and did not hand it in.
    Said(&'a str),
    Result(&'a str),
    /// Its assignee's last words are its result.
    Reply(&'a str),
    /// A hand-in came before some news. The result is again what it was, and the new one is kept as words.
    PutOffResult {
        before: Option<Text>,
    },
    /// It replaces any at the same place.
    Deliverable(Deliverable),
    /// For each of its deliverables, in their order.
    KeptFiles(Vec<Vec<KeptFile>>),
    /// What came with a call to hand it in. With `awaits_words`, that attempt has yet to give the result.
    Closing {
        message: Option<&'a str>,
        awaits_words: Option<AttemptId>,
    },
    /// It is handed in: from a session of the host's, or in a command-line member's folder.
    HandIn {
        session: Option<String>,
        folder: Option<&'a str>,
        was_nudged: bool,
    },
    /// The turn that handed it in with no result has ended with these words.
    LateWords(&'a str),
    Approval(Option<Note>),
    /// The result as its stage's schema passed it, and the words that stood around that.
    Output {
        json: &'a str,
        remark: &'a str,
    },
    /// What it handed in is kept elsewhere, or is no longer its result.
    DropResult,
    Flow(&'a dyn Fn(&mut Flow)),
    Description(Text),
    DependOn(TaskId),
    Skill(Name),
    /// It has another assignee, before anyone has been told of it.
    Route(Route),
    Wait(Waiting),
    /// `comment` is what the member said who left the decision to a person.
    AskPerson {
        comment: Option<&'a str>,
        instead_of: Option<&'a str>,
    },
    ReplyDeadline(Option<Uptime>),
    StopWaiting,
    /// Its check has reported, so there is none to cancel.
    CheckEnded,
}

impl Edit<'_> {
    fn apply_to(self, task: &mut Task, now: Timestamp) -> Option<TaskEvent> {
        let id = task.id;
        task.flow.is_structured &= !matches!(self, Self::Result(_) | Self::Reply(_) | Self::LateWords(_));
        match self {
            Self::Message(text) => task.message = Some(text.into()),
            Self::Progress(text) => (task.message, task.updated_at) = (Some(text.into()), now),
            Self::Milestone(text) => {
                task.progress.drain(..task.progress.len().saturating_sub(NOTES_PER_TASK - 1));
                task.progress.push(text.into());
            }
            Self::Note(note) => {
                task.notes.drain(..task.notes.len().saturating_sub(NOTES_PER_TASK - 1));
                task.notes.push(note);
            }
            Self::NotesSeen(count) => {
                let unseen = task.notes.iter_mut().filter(|note| !note.is_seen);
                unseen.take(count).for_each(|note| note.is_seen = true);
            }
            Self::Feedback(text) => task.feedback = Some(text.into()),
            Self::Failure(cause) => task.failure = Some(cause.into()),
            Self::Verdict(verdict) => {
                task.verdicts.drain(..task.verdicts.len().saturating_sub(VERDICTS_KEPT - 1));
                task.verdicts.push(verdict);
            }
            Self::Said(words) => task.said.add(words),
            Self::Result(text) => (task.result, task.updated_at) = (Some(text.into()), now),
            Self::Reply(text) => (task.result, task.message) = (Some(text.into()), None),
            Self::PutOffResult { before } if before == task.result => {}
            Self::PutOffResult { before } => {
                std::mem::replace(&mut task.result, before).iter().for_each(|draft| task.said.add(draft));
            }
            Self::Deliverable(mut item) => {
                let same = task.deliverables.iter_mut().find(|old| old.location == item.location);
                item.files = same.map(|old| std::mem::take(&mut old.files)).unwrap_or_default();
                task.deliverables.retain(|old| old.location != item.location);
                task.deliverables.push(item);
            }
            Self::KeptFiles(kept) => {
                task.deliverables.iter_mut().zip(kept).for_each(|(item, files)| item.files = files);
            }
            Self::Closing { message, awaits_words } => {
                (task.message, task.awaits_words) = (message.map(Into::into), awaits_words);
            }
            Self::HandIn { session, folder, was_nudged } => {
                drop_superseded_words(task, was_nudged);
                task.progress.clear();
                (task.feedback, task.approval, task.submitted_by) = (None, None, Some(task.assignee.clone()));
                (task.submitted_from, task.submitted_in) = (session.map(Into::into), folder.map(Into::into));
                return Some(TaskEvent::HandedIn(id));
            }
            Self::LateWords(words) => {
                add_late_words(task, words);
                let is_news = task.status == Status::Completed && !words.is_empty();
                return is_news.then_some(TaskEvent::ResultArrived(id));
            }
            Self::Approval(note) => {
                task.message = task.message.take().or_else(|| Some(note.as_ref()?.text.clone()));
                task.approval = note;
            }
            Self::Output { json, remark } => {
                (task.result, task.flow.is_structured) = (Some(json.into()), true);
                let words = [remark, task.message.as_deref().unwrap_or_default()];
                task.message =
                    Some(words.join("\n").trim()).filter(|words| !words.is_empty()).map(Into::into);
                // Replies that broke the schema are not part of the work.
                (task.said, task.flow.misfit) = Default::default();
            }
            Self::DropResult => task.result = None,
            Self::Flow(edit) => edit(&mut task.flow),
            Self::Description(text) => task.description = text,
            Self::DependOn(other) if task.depends_on.contains(&other) => {}
            Self::DependOn(other) => task.depends_on.push(other),
            Self::Skill(skill) => task.skills.push(skill),
            Self::Route(route) => (task.assignee, task.placement) = route,
            Self::Wait(waiting) => {
                task.waiting = Some(waiting.clone());
                return Some(TaskEvent::WaitBegan { id, waiting });
            }
            Self::AskPerson { comment, instead_of } => {
                (task.waiting, task.comment) = (Some(Waiting::Person), comment.map(Into::into));
                return Some(TaskEvent::PersonAsked { id, instead_of: instead_of.map(str::to_owned) });
            }
            Self::ReplyDeadline(due) => {
                if let Some(Waiting::Member { deadline, .. }) = &mut task.waiting {
                    *deadline = due;
                }
            }
            Self::StopWaiting => return stop_waiting(task),
            Self::CheckEnded => task.waiting = None,
        }
        None
    }
}

pub(super) fn stop_waiting(task: &mut Task) -> Option<TaskEvent> {
    let waiting = task.waiting.take()?;
    task.comment = None;
    Some(TaskEvent::WaitEnded { id: task.id, waiting })
}

/// A result stands for what was said before it. But after a nudge it may be only "see above".
fn drop_superseded_words(task: &mut Task, was_nudged: bool) {
    if let Some(result) = task.result.as_ref().filter(|_| task.awaits_words.is_none()) {
        task.said.retain(|words| was_nudged && words.len() > result.len());
    }
}

fn add_late_words(task: &mut Task, words: &str) {
    task.awaits_words = None;
    let mut all = std::mem::take(&mut task.said);
    if !words.is_empty() {
        all.add(words);
    }
    task.result = match (task.result.take(), all.joined()) {
        (Some(old), Some(new)) => Some(format!("{old}\n\nAdded in a revision:\n{new}").into()),
        (old, new) => old.or(new.map(Into::into)),
    };
}

impl Tasks {
    #[must_use]
    pub fn edit(&mut self, id: TaskId, edit: Edit<'_>, now: Timestamp) -> Option<TaskEvent> {
        // A row that is written is stored, so this would cost as much as the run has tasks when it ends.
        if matches!(edit, Edit::StopWaiting) && self[&id].waiting.is_none() {
            return None;
        }
        let mut task = self[&id].clone();
        let event = edit.apply_to(&mut task, now);
        self.0.put(task);
        event
    }
}
