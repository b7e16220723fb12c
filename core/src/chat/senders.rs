//! A list of people, as an operator writes it: `telegram:42`, or `42` for any channel. `*` is anyone.

use crate::protocol::Origin;

#[derive(Default)]
pub(crate) struct Senders(Vec<String>);

impl Senders {
    pub fn new<'a>(entries: impl IntoIterator<Item = &'a String>) -> Self {
        Self(
            entries
                .into_iter()
                .map(|entry| entry.trim().replacen(": ", ":", 1).to_ascii_lowercase())
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn lists(&self, origin: &Origin) -> bool {
        // Not folded: a look-alike of a listed name must not pass for it.
        let sender = origin.sender.as_deref().map(str::trim);
        let channel = origin.channel.as_deref().unwrap_or_default();
        self.0.iter().any(|entry| {
            let listed = match entry.split_once(':') {
                Some((on, listed)) => on.eq_ignore_ascii_case(channel).then_some(listed),
                None => Some(entry.as_str()),
            };
            listed.is_some_and(|listed| {
                listed == "*" || sender.is_some_and(|id| id.eq_ignore_ascii_case(listed))
            })
        })
    }
}
