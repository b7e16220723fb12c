//! A post, as a feature drafts it, as it is stored, and as the host gets it.

use serde::{Deserialize, Serialize};

use super::tries::Tries;
use crate::base::chat_text::as_chat_text;
use crate::base::ids::ChainId;
use crate::base::name::Name;
use crate::base::text::{clip, is_longer_than, tail};
use crate::base::time::Uptime;
use crate::protocol::{Button, Effect, NoticeKind, Origin, OutFile};
use crate::store::ledger::Ledger;
use crate::store::table::{Groups, Row};

/// A notice. A longer one is cut, and names the command that has the rest. Results come in pages that are
/// shorter.
const NOTICE_CHARS: usize = 16_000;
/// How much of a longer one's end is kept, since that says how to reply.
const ENDING_CHARS: usize = 1000;
const LINE_KIND: &str = "handoff_line";

/// What a feature wants posted.
pub(crate) struct Draft {
    text: String,
    subject: Subject,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Post {
    pub id: u64,
    pub text: String,
    #[serde(flatten)]
    pub subject: Subject,
    #[serde(flatten)]
    pub tries: Tries,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "it is neither a notice nor a hand-off's line")]
pub(super) enum Subject {
    Notice(Notice),
    Line(Line),
}

/// What a run tells its chat, or what a chat is told of a message.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Notice {
    pub kind: NoticeKind,
    /// Empty for [`NoticeKind::Chat`].
    pub team: Name,
    /// The run, or for [`NoticeKind::Chat`], a key for the message.
    pub run: String,
    pub to: Origin,
    /// The task, the plan or the result that a question is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asks_about: Option<String>,
    /// What it asks has been settled while it was first in its queue.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_settled: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<OutFile>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub buttons: Vec<Button>,
    /// The offer that a reply to it takes up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offer: Option<u64>,
    /// It is the post of that offer that later says what was decided.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_face: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<Edit>,
    /// It is a run's progress message, which waits for nothing and holds nothing back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_card: bool,
}

/// Makes a notice the new text of a message in the chat.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Edit {
    pub message: String,
    /// What to post if the message cannot be edited.
    pub instead: Option<String>,
}

impl Notice {
    fn new(kind: NoticeKind, team: Name, run: String, to: Origin) -> Self {
        let (asks_about, is_settled, files, buttons, offer, is_face, edit, is_card) = Default::default();
        Self { kind, team, run, to, asks_about, is_settled, files, buttons, offer, is_face, edit, is_card }
    }
}

/// What one bot says in a chain of hand-offs.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Line {
    pub chain: ChainId,
    pub agent: String,
    /// The account of the agent's own bot. Without one, the initiator's posts it.
    pub account: Option<String>,
    /// The initiator, and its chat.
    pub origin: Origin,
    pub informs_initiator: bool,
}

/// Posts that keep their order among themselves.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Queue {
    Run(String),
    Card(String),
    Chain(ChainId),
    /// A notice about a chat's message waits for no other.
    Own(u64),
    /// By what the message is about, and its id.
    Edits(String, String),
}

impl Draft {
    pub fn of_run(kind: NoticeKind, team: Name, run: String, to: Origin, text: &str) -> Self {
        let text = shortened(text, || {
            format!(
                "/team status {run} lists its tasks, and /team result with the id of a task or the run shows all of it."
            )
        });
        Self::notice(text, Notice::new(kind, team, run, to))
    }

    /// `about` is the host's key for the message.
    pub fn of_message(about: String, to: Origin, text: &str) -> Self {
        let (kind, team) = (NoticeKind::Chat, Name::new(""));
        let text = shortened(text, || "Ask for the rest.".to_owned());
        Self::notice(text, Notice::new(kind, team, about, to))
    }

    /// The text is posted as it is, since its mention has to stay live.
    pub fn of_chain(line: Line, text: String) -> Self {
        Self { text, subject: Subject::Line(line) }
    }

    /// `about` is the run or the task that the message belongs to.
    pub(super) fn edit(
        about: String,
        to: Origin,
        message: String,
        text: String,
        instead: Option<String>,
    ) -> Self {
        let notice = Notice::new(NoticeKind::Progress, Name::new(""), about, to);
        Self::notice(text, Notice { edit: Some(Edit { message, instead }), ..notice })
    }

    pub(super) fn of_offer(mut self, offer: u64, is_face: bool, buttons: Vec<Button>) -> Self {
        if let Subject::Notice(notice) = &mut self.subject {
            (notice.offer, notice.is_face, notice.buttons) = (Some(offer), is_face, buttons);
        }
        self
    }

    pub(super) fn into_card(mut self) -> Self {
        if let Subject::Notice(notice) = &mut self.subject {
            notice.is_card = true;
        }
        self
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn run_and_chat(&self) -> Option<(String, Origin)> {
        self.subject.notice().map(|notice| (notice.run.clone(), notice.to.clone()))
    }

    /// Names the task by which a question can be [withdrawn](super::Outbox::withdraw_question).
    pub fn about(mut self, task: Option<String>) -> Self {
        if let Subject::Notice(notice) = &mut self.subject {
            notice.asks_about = task;
        }
        self
    }

    pub fn with_files(mut self, files: Vec<OutFile>) -> Self {
        if let Subject::Notice(notice) = &mut self.subject {
            notice.files = files;
        }
        self
    }

    fn notice(text: String, notice: Notice) -> Self {
        Self { text, subject: Subject::Notice(notice) }
    }
}

fn shortened(text: &str, way_to_the_rest: impl FnOnce() -> String) -> String {
    if !is_longer_than(text, NOTICE_CHARS) {
        return text.to_owned();
    }
    let start = clip(text, NOTICE_CHARS - 2 * ENDING_CHARS);
    format!("{start}\n\n(Cut short here. {})\n\n…{}", way_to_the_rest(), tail(text, ENDING_CHARS))
}

impl Subject {
    pub fn notice(&self) -> Option<&Notice> {
        if let Self::Notice(notice) = self { Some(notice) } else { None }
    }
}

impl Post {
    pub fn new(id: u64, Draft { text, subject }: Draft) -> Self {
        Self { id, text, subject, tries: Tries::default() }
    }

    pub fn queue(&self) -> Queue {
        match &self.subject {
            Subject::Notice(Notice { edit: Some(edit), run, .. }) => {
                Queue::Edits(run.clone(), edit.message.clone())
            }
            Subject::Notice(Notice { is_card: true, run, .. }) => Queue::Card(run.clone()),
            Subject::Notice(Notice { kind: NoticeKind::Chat, .. }) => Queue::Own(self.id),
            Subject::Notice(notice) => Queue::Run(notice.run.clone()),
            Subject::Line(line) => Queue::Chain(line.chain),
        }
    }

    /// The notice, if it is a run's.
    pub fn of_run(&self) -> Option<&Notice> {
        self.subject.notice().filter(|notice| notice.kind != NoticeKind::Chat && notice.edit.is_none())
    }

    pub fn edit(&self) -> Option<&Edit> {
        self.subject.notice()?.edit.as_ref()
    }

    pub fn notice_kind(&self) -> Option<NoticeKind> {
        self.of_run().map(|notice| notice.kind)
    }

    /// Whether a person is waiting for it, or it for a person.
    pub fn is_awaited(&self) -> bool {
        matches!(self.notice_kind(), Some(NoticeKind::Question | NoticeKind::Result))
    }

    pub fn asks_about(&self, task: &str) -> bool {
        self.of_run().is_some_and(|notice| notice.asks_about.as_deref() == Some(task))
    }

    pub fn settle(&mut self, now: Uptime) {
        self.tries.end_pause(now);
        if let Subject::Notice(notice) = &mut self.subject {
            notice.is_settled = true;
        }
    }

    /// Leaves it to the initiator's bot. Says whether another bot was to post it.
    pub fn fall_back(&mut self) -> bool {
        match &mut self.subject {
            Subject::Line(line) => line.account.take().is_some(),
            Subject::Notice(_) => false,
        }
    }

    /// The number within an id that the host was given.
    pub fn id_in(key: &str, ledger: &Ledger) -> Option<u64> {
        ledger.id_in(key)?.strip_prefix(['n', 'p'])?.parse().ok()
    }

    pub fn effect(&self, ledger: &Ledger) -> Effect {
        let (failures, parts_sent) = (self.tries.failures_so_far(), self.tries.parts_sent());
        match &self.subject {
            Subject::Notice(notice) => Effect::Notify {
                id: ledger.host_key(format_args!("n{}", self.id)),
                kind: notice.kind,
                run: notice.run.clone(),
                text: as_chat_text(&self.text),
                to: notice.to.clone(),
                buttons: notice.buttons.clone(),
                files: notice.files.clone(),
                edits: notice.edit.as_ref().map(|edit| edit.message.clone()),
                failures,
                parts_sent,
            },
            Subject::Line(line) => Effect::Post {
                id: ledger.host_key(format_args!("p{}", self.id)),
                chain: line.chain.to_string(),
                text: self.text.clone(),
                to: Origin {
                    agent: line.agent.clone(),
                    account: line.account.clone().or_else(|| line.origin.account.clone()),
                    ..line.origin.without_sender()
                },
                inform: line.informs_initiator.then(|| line.origin.clone()),
                failures,
                parts_sent,
            },
        }
    }
}

#[derive(Default)]
pub(super) struct Index {
    pub queued: Groups<Queue, u64>,
    /// These hold no others back.
    pub given_up: Groups<Queue, u64>,
    pub due: Groups<Uptime, u64>,
}

impl Row for Post {
    const KIND: &'static str = "notice";
    const KINDS: &'static [&'static str] = &[Self::KIND, LINE_KIND];
    type Key = u64;
    type Index = Index;

    fn kind(&self) -> &'static str {
        match self.subject {
            Subject::Notice(_) => Self::KIND,
            Subject::Line(_) => LINE_KIND,
        }
    }

    fn key(&self) -> u64 {
        self.id
    }

    fn storage_key(&self) -> String {
        self.id.to_string()
    }

    fn index(&self, index: &mut Index, present: bool) {
        let queues = if self.tries.is_given_up() { &mut index.given_up } else { &mut index.queued };
        queues.set(self.queue(), self.id, present);
        if let Some(at) = self.tries.due_at() {
            index.due.set(at, self.id, present);
        }
    }
}
