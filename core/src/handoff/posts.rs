//! What a chain posts in its chat.

use super::chain::{ChainId, is_group};
use super::config::Handoff;
use super::tx::Tx;
use crate::base::chat_text::as_chat_text;
use crate::chat::first_words;
use crate::store::outbox::{Draft, Line};

/// How much of a text that went into a file is shown in the chat.
const OPENING_WORDS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    Handoff,
    Ack,
    Ask,
    Answer,
    Error,
    Finish,
    Progress,
}

impl Tag {
    /// Whether a text opens as Troupe's lines do, or as a bot's own note on its progress.
    pub fn opens(text: &str) -> bool {
        let tag = text.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let tags = ["handoff", "ack", "ask", "answer", "error", "finish", "progress"];
        tag.is_some_and(|(tag, _)| tags.iter().any(|known| known.eq_ignore_ascii_case(tag)))
    }

    fn as_str(self) -> &'static str {
        match self {
            Self::Handoff => "[HANDOFF]",
            Self::Ack => "[ACK]",
            Self::Ask => "[ASK]",
            Self::Answer => "[ANSWER]",
            Self::Error => "[ERROR]",
            Self::Finish => "[FINISH]",
            Self::Progress => "[PROGRESS]",
        }
    }
}

impl Handoff {
    /// A short task does not count against the content.
    pub(super) fn is_too_long(&self, task: &str, content: &str) -> bool {
        [task, content].iter().any(|text| first_words(text, self.max_words).is_some())
            || first_words(&format!("{task} {content}"), self.max_words + OPENING_WORDS).is_some()
    }

    /// The text, or its first words if it is long.
    pub(super) fn opening(&self, text: &str) -> String {
        first_words(text, OPENING_WORDS.min(self.max_words.div_ceil(4)))
            .map_or_else(|| text.to_owned(), |start| format!("{start}…"))
    }
}

impl Tx<'_> {
    pub(super) fn post_to_initiator(&mut self, chain: ChainId, tag: Tag, from: &str, words: &str) {
        let initiator = self.state.chains[&chain].initiator().to_owned();
        self.post(chain, tag, from, Some(&initiator), words);
    }

    pub(super) fn post(&mut self, id: ChainId, tag: Tag, from: &str, to: Option<&str>, words: &str) {
        let chain = &self.state.chains[&id];
        let mention = to.filter(|_| is_group(&chain.origin)).and_then(|to| self.mention(chain, to));
        let parts = [Some(tag.as_str().to_owned()), mention, Some(as_chat_text(words))];
        let text = Vec::from_iter(parts.into_iter().flatten()).join(" ");
        let line = Line {
            chain: id,
            agent: from.to_owned(),
            account: self.account_of(chain, from).filter(|_| from != chain.initiator()),
            origin: chain.origin.clone(),
            informs_initiator: matches!(tag, Tag::Error | Tag::Finish),
        };
        self.remember_line(id, &text);
        self.outbox.put(Draft::of_chain(line, text), self.ledger, self.effects);
    }
}
