//! What a person can do from a post: press one of its buttons, or reply to it. Each stands for a slash command.

use serde::{Deserialize, Serialize};

use crate::base::chat_text::as_chat_text;
use crate::base::text::{digest, one_line};
use crate::base::time::Uptime;
use crate::protocol::{Button, ButtonStyle, Origin};
use crate::store::ledger::Ledger;
use crate::store::table::{Groups, Row};

const LABEL_CHARS: usize = 60;

/// A slash command that a person need not type.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Act {
    pub command: String,
    pub args: String,
    /// What the post says afterwards, following the person's name.
    pub deed: String,
}

impl Act {
    pub fn new(command: &str, args: String, deed: impl Into<String>) -> Self {
        Self { command: command.to_owned(), args, deed: deed.into() }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Choice {
    label: String,
    style: Option<ButtonStyle>,
    pub act: Act,
    /// The command needs the person's own words. This asks for them, following the person's name.
    pub asks_for_words: Option<String>,
}

impl Choice {
    pub fn new(label: &str, style: Option<ButtonStyle>, act: Act) -> Self {
        Self { label: as_chat_text(&one_line(label, LABEL_CHARS)), style, act, asks_for_words: None }
    }
}

/// What a feature offers.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Terms {
    /// A task, a run or a chat. Each has one open offer at most.
    pub subject: String,
    pub to: Origin,
    /// What stays of the post once it is decided. None for the reply to a command, which is the host's to edit.
    pub kept: Option<String>,
    pub can_edit: bool,
    pub choices: Vec<Choice>,
    /// The command that a reply's words are added to.
    pub on_reply: Option<Act>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub id: u64,
    /// Tells its buttons from those of an offer with the same id in another database, such as a restored one.
    mark: u32,
    pub terms: Terms,
    pub stage: Stage,
    /// The platform's ids of its posts.
    pub(super) messages: Vec<String>,
    /// That of the one with the buttons.
    pub(super) face: Option<String>,
    /// The number of that one in the outbox.
    pub(super) face_post: u64,
    pub(super) dropped_at: Option<Uptime>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    Open,
    /// Someone has pressed a button whose command needs words.
    AwaitsWords {
        sender: Option<String>,
        act: Act,
        news: String,
    },
    /// `reply` is a digest of the id, or else the words, of the reply that decided it, which other bots may have yet to hear.
    Closed {
        news: String,
        reply: Option<u64>,
    },
}

impl Stage {
    pub fn news(&self) -> Option<&str> {
        match self {
            Self::Open => None,
            Self::AwaitsWords { news, .. } | Self::Closed { news, .. } => Some(news),
        }
    }
}

impl Offer {
    pub(super) fn new(terms: Terms, ledger: &mut Ledger) -> Self {
        let mark = digest(&format!("{} {} {}", ledger.instance, ledger.now.0, terms.subject)) as u32;
        let (id, stage) = (ledger.serial.next(), Stage::Open);
        Self { id, mark, terms, stage, messages: Vec::new(), face: None, face_post: 0, dropped_at: None }
    }

    pub(super) fn buttons(&self) -> Vec<Button> {
        let button = |(index, choice): (usize, &Choice)| Button {
            label: choice.label.clone(),
            value: self.value_of(index),
            style: choice.style,
        };
        self.terms.choices.iter().enumerate().map(button).collect()
    }

    pub fn was_posted_as(&self, message: &str) -> bool {
        self.messages.iter().any(|own| own == message)
    }

    pub(super) fn id_in(value: &str) -> Option<u64> {
        value.split('.').next()?.parse().ok()
    }

    pub(super) fn choice(&self, value: &str) -> Option<&Choice> {
        let mut choices = self.terms.choices.iter().enumerate();
        choices.find(|(index, _)| self.value_of(*index) == value).map(|(_, choice)| choice)
    }

    fn value_of(&self, index: usize) -> String {
        format!("{}.{index}.{:08x}", self.id, self.mark)
    }
}

#[derive(Default)]
pub(crate) struct Index {
    /// Those that are not closed, by their subject.
    pub(super) live: Groups<String, u64>,
    pub(super) message: Groups<String, u64>,
    pub(super) dropped_at: Groups<Uptime, u64>,
}

impl Row for Offer {
    const KIND: &'static str = "offer";
    type Key = u64;
    type Index = Index;

    fn key(&self) -> u64 {
        self.id
    }

    fn storage_key(&self) -> String {
        self.id.to_string()
    }

    fn index(&self, index: &mut Index, present: bool) {
        if !matches!(self.stage, Stage::Closed { .. }) {
            index.live.set(self.terms.subject.clone(), self.id, present);
        }
        // In a thread on Slack, every message is a reply to the thread's first.
        for message in self.messages.iter().chain(&self.terms.to.thread) {
            index.message.set(message.clone(), self.id, present);
        }
        self.dropped_at.into_iter().for_each(|at| index.dropped_at.set(at, self.id, present));
    }
}
