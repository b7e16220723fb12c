//! A list of people, as an operator writes it: `telegram:42`, or `42` for any channel. `*` is anyone.
//!
//! A sender is written as `channel:id`, such as `telegram:42` or `irc:alice!alice@example.org`, or as a bare id
//! for any channel. `*` is anyone, and `telegram:*` is anyone on Telegram. An id that holds a colon needs its
//! channel. Webchat's sender is `webchat:gateway-client`.

use crate::protocol::Origin;

/// Each id, with its channel if it has one.
#[derive(Clone, Default)]
pub(crate) struct Senders(Vec<(Option<String>, String)>);

impl Senders {
    pub fn new<'a>(entries: impl IntoIterator<Item = &'a String>) -> Self {
        let split = |entry: &String| match entry.trim().replacen(": ", ":", 1).split_once(':') {
            Some((channel, id)) => (Some(channel.to_owned()), id.to_owned()),
            None => (None, entry.trim().to_owned()),
        };
        Self(entries.into_iter().map(split).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn lists(&self, origin: &Origin) -> bool {
        // Not folded: a look-alike of a listed name must not pass for it.
        let is_sender =
            |id: &str| origin.sender.as_deref().is_some_and(|own| own.trim().eq_ignore_ascii_case(id));
        let is_here =
            |channel: &str| origin.channel.as_deref().unwrap_or_default().eq_ignore_ascii_case(channel);
        self.0
            .iter()
            .any(|(channel, id)| (id == "*" || is_sender(id)) && channel.as_deref().is_none_or(is_here))
    }
}
