//! What a chain posts in its chat.

use super::chain::{ChainId, is_group};
use super::chains::Chains;
use super::echoes::Echoes;
use super::identity::Identities;
use crate::base::chat_text::as_chat_text;
use crate::protocol::Effect;
use crate::store::ledger::Ledger;
use crate::store::outbox::{Draft, Line, Outbox};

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

pub(super) struct Posts<'a> {
    pub identities: Identities<'a>,
    pub chains: &'a Chains,
    pub echoes: &'a mut Echoes,
    pub outbox: &'a mut Outbox,
    pub ledger: &'a mut Ledger,
    pub effects: &'a mut Vec<Effect>,
}

impl Posts<'_> {
    pub fn tell_initiator(&mut self, id: ChainId, tag: Tag, from: &str, words: &str) {
        let chains = self.chains;
        self.post(id, tag, from, Some(chains[id].initiator()), words);
    }

    pub fn by_initiator(&mut self, id: ChainId, tag: Tag, to: Option<&str>, words: &str) {
        let chains = self.chains;
        self.post(id, tag, chains[id].initiator(), to, words);
    }

    pub fn post(&mut self, id: ChainId, tag: Tag, from: &str, to: Option<&str>, words: &str) {
        let chain = &self.chains[id];
        let mention =
            to.filter(|_| is_group(&chain.origin)).and_then(|to| self.identities.mention(chain, to));
        let parts = [Some(tag.as_str().to_owned()), mention, Some(as_chat_text(words))];
        let text = Vec::from_iter(parts.into_iter().flatten()).join(" ");
        let line = Line {
            chain: id,
            agent: from.to_owned(),
            account: self.identities.account_of(chain, from).filter(|_| from != chain.initiator()),
            origin: chain.origin.clone(),
            informs_initiator: matches!(tag, Tag::Error | Tag::Finish),
        };
        self.echoes.remember_line(chain, &text, self.ledger.uptime);
        self.outbox.put(Draft::of_chain(line, text), self.ledger, self.effects);
    }
}
