//! What members are told while they work: the requester's instructions, notes on a task, and teammates'
//! corrections. Nothing is handed in before its author has seen them.

use serde_json::{Value, json};

use super::config::{Approver, Team};
use super::gates::approver_of;
use super::ids::{AttemptId, RunId, TaskId};
use super::state::{Job, Message, Note, Waiting};
use super::status::Status;
use super::tx::Tx;
use crate::base::limits::{INSTRUCTION_CHARS, INSTRUCTIONS_PER_RUN, NOTES_PER_TASK};
use crate::base::page::leading;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{Text, clip, is_longer_than};

/// The room for them in a reply. The longest instruction fits, even if each character takes two.
const UNSEEN_CHARS: usize = 2 * INSTRUCTION_CHARS + 800;
/// A longer note or message is cut to this, with the call that gives the rest.
const PREVIEW_CHARS: usize = 1200;

enum Unseen<'s> {
    Instruction(&'s str),
    Note(TaskId, &'s Note),
    Mail(&'s Message),
}

impl Tx<'_> {
    pub(super) fn tell(&mut self, run: RunId, text: &str) -> Result<()> {
        if is_longer_than(text, INSTRUCTION_CHARS) {
            refuse!(
                Limit,
                "An instruction has at most {INSTRUCTION_CHARS} characters. Shorten it, or send it in parts."
            );
        }
        let text = text.trim().replace(|c: char| c.is_control() && !"\n\t".contains(c), "");
        let given = &self.state.runs[&run].instructions;
        if given.last().is_some_and(|last| **last == text) {
            return Ok(());
        }
        if given.len() >= INSTRUCTIONS_PER_RUN {
            refuse!(
                Limit,
                "Run {run} has had its {INSTRUCTIONS_PER_RUN} instructions. Stop it, and start another with the whole goal."
            );
        }
        self.require_reader(self.team_of(run), run)?;
        self.log_run(run, "run_instructed", &text);
        self.state.runs.update(&run, |run| run.instructions.push(text.into()));
        Ok(())
    }

    /// An orchestrator has a turn to come as long as its run lasts. In a peer team all may be handed in.
    fn require_reader(&self, team: &Team, run: RunId) -> Result<()> {
        if let Some(why) = self.exhausted_budget(run) {
            refuse!(
                Limit,
                "Run {run} can start no more turns, since {why}. Wait for its end, and tell the run that goes on from it."
            );
        }
        let tasks = self.state.tasks.by();
        let awaits_member = |id: &TaskId| {
            let approver = team.workflow.completion().and_then(|gate| approver_of(gate, self.task(*id)));
            matches!(approver, Some(Approver::Member(_))) && self.task(*id).waiting != Some(Waiting::Person)
        };
        let has_turn_ahead = |status: &Status| match status {
            Status::InReview => tasks.status.iter(&(run, *status)).any(awaits_member),
            _ => !status.has_ended(),
        };
        if team.orchestrator.is_some() || tasks.counts(run).keys().any(has_turn_ahead) {
            return Ok(());
        }
        let instead = match tasks.for_person.iter(&run).next() {
            Some(id) => format!("Send it back with /team reject {id} followed by what to change."),
            None => "Wait for the result, then start a run that builds on it.".to_owned(),
        };
        refuse!(
            Conflict,
            "All the work of run {run} has been handed in, so no member would read this. {instead}"
        )
    }

    /// The instructions that no member has been shown.
    pub(super) fn unread_instructions(&self, run: RunId) -> &[Text] {
        let sessions = self.state.sessions.by().run.iter(&run).map(|id| &self.state.sessions[id]);
        let seen = sessions.map(|session| session.instructions_seen).max().unwrap_or(0);
        self.state.runs[&run].instructions.get(seen..).unwrap_or_default()
    }

    /// A note from whoever manages a task, for its assignee.
    pub(super) fn add_note_for_assignee(&mut self, id: TaskId, text: &str) -> Result<()> {
        let notes = &self.task(id).notes;
        if notes.iter().filter(|note| !note.is_seen).count() >= NOTES_PER_TASK {
            refuse!(
                Limit,
                "{id} has {NOTES_PER_TASK} notes that its assignee has yet to see. Wait until it has."
            );
        }
        let note = Note { from: self.author.clone(), text: text.into(), is_seen: false };
        self.state.tasks.update(&id, |task| {
            task.notes.drain(..task.notes.len().saturating_sub(NOTES_PER_TASK - 1));
            task.notes.push(note);
        });
        Ok(())
    }

    /// Records that a briefing holds the run's instructions and its task's notes.
    pub(super) fn mark_briefed(&mut self, attempt: AttemptId, job: &Job) {
        let given = self.state.runs[&self.state.sessions[&attempt].run].instructions.len();
        self.state.sessions.update(&attempt, |session| session.instructions_seen = given);
        if let Job::Work(id) = job
            && self.task(*id).notes.iter().any(|note| !note.is_seen)
        {
            self.state.tasks.update(id, |task| task.notes.iter_mut().for_each(|note| note.is_seen = true));
        }
    }

    fn unseen(&self, attempt: AttemptId, task: Option<TaskId>) -> impl Iterator<Item = Unseen<'_>> {
        let session = &self.state.sessions[&attempt];
        let instructions = self.state.runs[&session.run].instructions.iter().skip(session.instructions_seen);
        let notes = task.into_iter().flat_map(|id| {
            self.task(id).notes.iter().filter(|note| !note.is_seen).map(move |note| Unseen::Note(id, note))
        });
        let team = self.team_of(session.run);
        let mail = self.unread(session.run, &session.member).filter(move |mail| {
            let is_new = mail.run == session.run && mail.shown_in.is_none() && !mail.previewed;
            is_new && mail.from != session.member && mail.may_correct(team.is_led_by(&mail.from))
        });
        instructions.map(|text| Unseen::Instruction(text)).chain(notes).chain(mail.map(Unseen::Mail))
    }

    pub(super) fn has_unseen(&self, attempt: AttemptId, task: Option<TaskId>, counts_mail: bool) -> bool {
        self.unseen(attempt, task)
            .next()
            .is_some_and(|first| counts_mail || !matches!(first, Unseen::Mail(_)))
    }

    /// What an attempt has yet to see, as far as a reply holds it. It then counts as seen.
    pub(super) fn show_unseen(&mut self, attempt: AttemptId, task: Option<TaskId>) -> Option<Value> {
        let shown = leading(self.unseen(attempt, task).map(|item| item.describe()), UNSEEN_CHARS);
        let (mut instructions, mut notes, mut mail) = (0, 0, Vec::new());
        for item in self.unseen(attempt, task).take(shown.len()) {
            match item {
                Unseen::Instruction(_) => instructions += 1,
                Unseen::Note(..) => notes += 1,
                Unseen::Mail(message) => mail.push(message.serial),
            }
        }
        shown.first()?;
        self.state.sessions.update(&attempt, |session| session.instructions_seen += instructions);
        if let Some(id) = task {
            self.state.tasks.update(&id, |task| {
                let unseen = task.notes.iter_mut().filter(|note| !note.is_seen);
                unseen.take(notes).for_each(|note| note.is_seen = true);
            });
        }
        for serial in mail {
            self.state.messages.update(&serial, |mail| match is_longer_than(&mail.text, PREVIEW_CHARS) {
                true => mail.previewed = true,
                false => mail.shown_in = Some(attempt),
            });
        }
        Some(shown.into())
    }
}

impl Unseen<'_> {
    fn describe(&self) -> Value {
        let (from, text, source) = match self {
            Self::Instruction(text) => return json!({ "from": "the requester", "message": text }),
            Self::Note(id, note) => {
                (note.from.in_words(), &note.text, format!("team_task query with task_id {id}"))
            }
            Self::Mail(mail) => (mail.from.as_str(), &mail.text, "team_inbox".to_owned()),
        };
        let mut item = json!({ "from": from, "message": clip(text, PREVIEW_CHARS) });
        if is_longer_than(text, PREVIEW_CHARS) {
            item["shortened"] = format!("Read the rest first, with {source}.").into();
        }
        item
    }
}
