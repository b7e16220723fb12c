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
        let sender = origin.sender.as_deref().map(|sender| sender.trim().to_ascii_lowercase());
        let channel = origin.channel.as_deref().unwrap_or_default().to_ascii_lowercase();
        self.0.iter().any(|entry| {
            let on_channel = entry.strip_prefix(&channel).and_then(|rest| rest.strip_prefix(':'));
            let listed = on_channel.or((!entry.contains(':')).then_some(entry));
            listed == Some("*") || (listed.is_some() && listed == sender.as_deref())
        })
    }
}
