//! Messages from one member to another.

use serde::{Deserialize, Serialize};

use crate::base::ids::{AttemptId, RunId};
use crate::base::name::Name;
use crate::base::reading::is_bare_thanks;
use crate::base::text::Text;
use crate::base::time::Timestamp;
use crate::chat::rights::Home;
use crate::store::table::{Groups, Row, Table, read_only};
use crate::teams::terms::Seat;

/// An unread message. A read one is deleted.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Message {
    pub serial: u64,
    pub team: Name,
    pub run: RunId,
    #[serde(default, skip_serializing_if = "Home::is_gateways")]
    pub home: Home,
    pub from: Name,
    pub to: Name,
    pub text: Text,
    pub sent_at: Timestamp,
    /// Sent to this member alone, and more than thanks.
    pub direct: bool,
    /// The attempt whose briefing showed it. It counts as read if that turn ends well.
    pub shown_in: Option<AttemptId>,
    /// It is too long for a briefing, and one has shown its start.
    pub previewed: bool,
}

impl Message {
    /// Whether its reader should see it before handing in.
    pub fn may_correct(&self, is_from_lead: bool) -> bool {
        (self.direct || is_from_lead) && !is_bare_thanks(&self.text, self.to.as_str())
    }
}

#[derive(Default)]
pub(crate) struct MessageIndex {
    pub inbox: Groups<Seat, u64>,
    pub shown_in: Groups<AttemptId, u64>,
}

impl Row for Message {
    const KIND: &'static str = "message";
    type Index = MessageIndex;
    keyed_by_serial!();

    fn index(&self, index: &mut MessageIndex, present: bool) {
        index.inbox.set((self.team.clone(), self.to.clone()), self.serial, present);
        if let Some(attempt) = self.shown_in {
            index.shown_in.set(attempt, self.serial, present);
        }
    }
}

#[derive(Default)]
pub(crate) struct Mail(Table<Message>);

read_only!(Mail, Message);

impl Mail {
    pub fn deliver(&mut self, message: Message) {
        self.0.put(message);
    }

    pub fn mark_shown(&mut self, serial: u64, attempt: AttemptId) {
        self.0.update(&serial, |message| message.shown_in = Some(attempt));
    }

    pub fn mark_previewed(&mut self, serial: u64) {
        self.0.update(&serial, |message| message.previewed = true);
    }

    pub fn remove(&mut self, serial: u64) {
        self.0.remove(&serial);
    }

    /// What an attempt was shown counts as read.
    pub fn remove_shown(&mut self, attempt: AttemptId) {
        self.by().shown_in.all(&attempt).iter().for_each(|serial| self.0.remove(serial));
    }

    /// What an attempt was shown is to be shown again.
    pub fn restore_shown(&mut self, attempt: AttemptId) {
        for serial in self.by().shown_in.all(&attempt) {
            self.0.update(&serial, |message| message.shown_in = None);
        }
    }
}
