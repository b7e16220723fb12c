//! Whom a record belongs to.

use serde::{Deserialize, Serialize};

use crate::chat::{Place, WEBCHAT};
use crate::protocol::Origin;

/// A group, with all of its threads, or a person. What no chat made, such as a run from the terminal, is the
/// gateway's own, and so is a record that does not say.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Home(String);

impl Home {
    pub const GATEWAY: Self = Self(String::new());

    pub fn is_gateways(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn of_person(origin: &Origin) -> Option<Self> {
        let (channel, id) = (origin.channel.as_deref().unwrap_or_default(), origin.sender.as_deref()?);
        // All who use webchat have one id.
        (!channel.eq_ignore_ascii_case(WEBCHAT)).then_some(())?;
        // Not folded: a look-alike of a name must not pass for it.
        Some(Self(format!("{channel}:{}", id.trim()).to_ascii_lowercase()))
    }

    pub(super) fn of_chat(origin: &Origin) -> Option<Self> {
        Place::of(origin).map(|Place { room, .. }| Self(format!("{}:{}", room.channel, room.chat)))
    }

    /// What is one person's within a chat.
    pub(super) fn corner_of(self, person: Self) -> Self {
        if self == person { self } else { Self(format!("{} {}", self.0, person.0)) }
    }

    pub(super) fn is_corner_in(&self, chat: &Self) -> bool {
        !chat.is_gateways() && self.0.strip_prefix(&chat.0).is_some_and(|rest| rest.starts_with(' '))
    }

    pub(super) fn of_session(origin: &Origin) -> Self {
        Self(format!("session:{}", origin.session.as_deref().unwrap_or(&origin.agent)))
    }
}
