//! A message from one member to another, as it is stored and indexed.

use serde::{Deserialize, Serialize};

use crate::base::ids::{AttemptId, RunId};
use crate::base::name::Name;
use crate::base::text::{Text, is_longer_than};
use crate::base::time::Timestamp;
use crate::chat::rights::Home;
use crate::store::table::{Groups, Row};

/// A row for a text up to this size would cost about what it saves.
const OWN_TEXT_CHARS: usize = 200;

/// What a message or a topic's event says.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Body {
    Own(Text),
    /// The serial of a [`SharedText`].
    Shared(u64),
}

impl Body {
    /// None if the text is long enough to be [shared](super::Mail::share).
    pub fn own(text: &str) -> Option<Self> {
        (!is_longer_than(text, OWN_TEXT_CHARS)).then(|| Self::Own(text.into()))
    }
}

/// An unread message. A read one is deleted.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Message {
    pub serial: u64,
    pub team: Name,
    pub run: RunId,
    /// The first id of its run, if that was resumed from another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub began_as: Option<RunId>,
    #[serde(default, skip_serializing_if = "Home::is_gateways")]
    pub home: Home,
    pub from: Name,
    pub to: Name,
    pub text: Body,
    pub sent_at: Timestamp,
    /// Sent to this member alone, and more than thanks.
    pub direct: bool,
    /// Sent to all by the orchestrator, and more than thanks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub directs_all: bool,
    /// The attempt whose briefing showed it. It counts as read if that turn ends well.
    pub shown_in: Option<AttemptId>,
    /// It is too long for a briefing, and one has shown its start.
    pub previewed: bool,
}

/// A selection from a member's unread messages.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tray {
    All,
    /// No turn under way has been shown them whole.
    Unshown,
    /// Nor has any been shown their start.
    Fresh,
    /// The fresh ones that their reader should see before handing in.
    Corrections,
}

impl Message {
    fn trays(&self) -> impl Iterator<Item = Tray> {
        let is_unshown = self.shown_in.is_none();
        let is_fresh = is_unshown && !self.previewed;
        let may_correct = (self.direct || self.directs_all) && self.from != self.to;
        let trays = [
            (Tray::All, true),
            (Tray::Unshown, is_unshown),
            (Tray::Fresh, is_fresh),
            (Tray::Corrections, is_fresh && may_correct),
        ];
        trays.into_iter().filter_map(|(tray, is_in)| is_in.then_some(tray))
    }
}

/// A long text, stored once for all who were sent it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SharedText {
    pub serial: u64,
    pub shared: Text,
    /// Whether a topic's backlog holds it.
    pub is_published: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum MailRow {
    Message(Message),
    Text(SharedText),
}

/// A run that has unread mail.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mailed {
    pub first_id: RunId,
    pub run: RunId,
}

#[derive(Default)]
pub(super) struct MailIndex {
    pub tray: Groups<(RunId, Name, Tray), u64>,
    pub chat: Groups<(Name, Home), (Mailed, u64)>,
    pub shown_in: Groups<AttemptId, u64>,
    /// The messages that refer to each shared text.
    pub readers: Groups<u64, u64>,
}

const TEXT_KIND: &str = "message_text";

impl Row for MailRow {
    const KIND: &'static str = "message";
    const KINDS: &'static [&'static str] = &[Self::KIND, TEXT_KIND];
    type Key = u64;
    type Index = MailIndex;

    fn kind(&self) -> &'static str {
        if matches!(self, Self::Text(_)) { TEXT_KIND } else { Self::KIND }
    }

    fn key(&self) -> u64 {
        let (Self::Message(Message { serial, .. }) | Self::Text(SharedText { serial, .. })) = self;
        *serial
    }

    fn storage_key(&self) -> String {
        self.key().to_string()
    }

    fn index(&self, index: &mut MailIndex, present: bool) {
        let Self::Message(message) = self else { return };
        let &Message { serial, run, .. } = message;
        message.trays().for_each(|tray| index.tray.set((run, message.to.clone(), tray), serial, present));
        let mailed = Mailed { first_id: message.began_as.unwrap_or(run), run };
        index.chat.set((message.team.clone(), message.home.clone()), (mailed, serial), present);
        if let Some(attempt) = message.shown_in {
            index.shown_in.set(attempt, serial, present);
        }
        if let Body::Shared(text) = message.text {
            index.readers.set(text, serial, present);
        }
    }
}
