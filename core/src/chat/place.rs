//! Where a message is. The host spells one chat in several ways, which all come to one form here.
//!
//! A conversation is written as the platform's id, with or without its channel: `-1001`, `telegram:-1001` or
//! `#room`. That takes in all of the chat's threads, unless it names one, as in `-1002:topic:7`. `telegram:*`
//! is every chat on that channel. A Discord thread is named by its own id. Put ids of more than 15 digits in
//! quotes.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::{Platform, WEBCHAT};
use crate::base::text::fold;
use crate::protocol::Origin;

const DEFAULT_ACCOUNT: &str = "default";
const KINDS: [&str; 7] = ["channel:", "group:", "room:", "chat:", "user:", "direct:", "dm:"];

/// A chat or one of its threads, whichever bot hears it.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Room {
    pub channel: String,
    pub chat: String,
    pub thread: Option<String>,
    #[serde(default, skip_serializing_if = "Parent::is_unknown")]
    pub parent: Parent,
}

/// The chat that a Discord thread is in. Not every call says it, so it does not tell rooms apart.
#[derive(Debug, Clone, Default, Eq, Serialize, Deserialize)]
pub(crate) struct Parent(Option<String>);

impl Parent {
    fn is_unknown(&self) -> bool {
        self.0.is_none()
    }
}

impl PartialEq for Parent {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Parent {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Ord for Parent {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl PartialOrd for Parent {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A room as one bot account has it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    pub room: Room,
    pub account: String,
}

impl Place {
    /// None if the host did not say which chat it is.
    pub fn of(origin: &Origin) -> Option<Self> {
        let channel = fold(given(&origin.channel)?);
        let account = account_id(origin.account.as_deref());
        if channel == WEBCHAT {
            let chat = fold(given(&origin.conversation).or(given(&origin.session))?);
            return Some(Self { room: Room { channel, chat, ..Room::default() }, account });
        }
        let address = given(&origin.conversation)?;
        let address =
            if Platform::of(&channel).is_case_sensitive { address.to_owned() } else { fold(address) };
        let (chat, inner) = split_thread(bare(&address, &channel));
        // A Discord thread is a channel of its own, which the host also reports as the thread.
        let thread = inner.or(given(&origin.thread)).filter(|thread| *thread != chat).map(str::to_owned);
        let parent = Parent(given(&origin.parent).map(|parent| bare(parent, &channel).to_owned()));
        Some(Self { room: Room { chat: chat.to_owned(), thread, channel, parent }, account })
    }

    pub fn is_on_account(&self, account: Option<&str>) -> bool {
        let account = account_id(account);
        account == "*" || account == self.account
    }
}

impl Room {
    pub fn storage_key(&self) -> String {
        serde_json::to_string(&Self { parent: Parent::default(), ..self.clone() })
            .expect("a room is plain data")
    }
}

/// The chat's id in the platform's own letter case.
pub(crate) fn spelled_chat(origin: &Origin) -> Option<&str> {
    Some(split_thread(bare(given(&origin.conversation)?, &fold(given(&origin.channel)?))).0)
}

impl fmt::Display for Room {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.channel, self.chat)?;
        self.thread.iter().try_for_each(|thread| write!(f, ":topic:{thread}"))
    }
}

pub(crate) fn account_id(written: Option<&str>) -> String {
    fold(written.map(str::trim).filter(|id| !id.is_empty()).unwrap_or(DEFAULT_ACCOUNT))
}

fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// The id without the platform and the kind of chat in front.
fn bare<'a>(address: &'a str, channel: &str) -> &'a str {
    let address = address.strip_prefix(channel).and_then(|rest| rest.strip_prefix(':')).unwrap_or(address);
    KINDS.iter().find_map(|kind| address.strip_prefix(kind)).unwrap_or(address)
}

fn split_thread(address: &str) -> (&str, Option<&str>) {
    let split = address.split_once(":topic:").or_else(|| address.split_once(":thread:"));
    split.map_or((address, None), |(chat, thread)| (chat, Some(thread)))
}

/// A conversation as an operator names it: `-1001`, `telegram:-1001`, `-1002:topic:7` or `#room`.
/// Without a thread it takes in all of the chat's threads, and `*` stands for any chat.
pub(crate) struct PlacePattern {
    address: String,
    thread: Option<String>,
}

impl PlacePattern {
    pub fn new(written: &str) -> Self {
        let written = fold(written);
        let (address, thread) = split_thread(&written);
        Self { address: address.to_owned(), thread: thread.map(str::to_owned) }
    }

    pub fn covers(&self, room: &Room) -> bool {
        self.covers_chat(room, &room.chat)
            || room.parent.0.as_ref().is_some_and(|id| self.covers_chat(room, id))
    }

    /// Whether it has the id of this very chat, and not that of the chat that it is a thread of.
    pub fn names(&self, room: &Room) -> bool {
        !self.address.ends_with('*') && self.covers_chat(room, &room.chat)
    }

    fn covers_chat(&self, room: &Room, id: &str) -> bool {
        let is = |written: &str, id: &str| written.eq_ignore_ascii_case(id);
        // A message is held against every rule, and the last character rules most of them out.
        let last = |text: &str| text.bytes().next_back().map(|byte| byte.to_ascii_lowercase());
        if !id.is_empty() && ![Some(b'*'), last(id)].contains(&last(&self.address)) {
            return false;
        }
        let chat = bare(&self.address, &room.channel);
        (chat == "*" || is(chat, id))
            && self.thread.as_deref().is_none_or(|own| room.thread.as_deref().is_some_and(|id| is(own, id)))
    }

    /// Higher for a pattern that covers less.
    pub fn narrowness(&self) -> (bool, bool) {
        (!self.address.ends_with('*'), self.thread.is_some())
    }
}
