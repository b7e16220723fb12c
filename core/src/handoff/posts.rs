//! What a chain posts in its chat. Each line is stored with its cause, and kept until the host confirms it.
//! Only then is the chain's next line sent, so that none overtakes another.

use serde::{Deserialize, Serialize};

use super::chain::{ChainId, is_group};
use super::config::Handoff;
use super::tx::{State, Tx};
use crate::base::time::Uptime;
use crate::chat::{as_chat_text, first_words};
use crate::protocol::{Effect, Origin, PostOutcome};
use crate::store::outbox::unposted::Stuck;
use crate::store::outbox::{Report, Tries};
use crate::store::table::{Groups, Row};

/// How much of a text that went into a file is shown in the chat.
const OPENING_WORDS: usize = 40;
/// How often a bot's own account may fail before the initiator's posts for it.
const OWN_TRIES: u32 = 3;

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

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Line {
    id: u64,
    chain: ChainId,
    text: String,
    agent: String,
    /// The account of the agent's own bot. Without one, the initiator's posts it.
    account: Option<String>,
    origin: Origin,
    informs_initiator: bool,
    #[serde(flatten)]
    tries: Tries,
}

#[derive(Default)]
pub(super) struct LineIndex {
    pub retry: Groups<Uptime, u64>,
    /// Without those that were given up, which hold no others back.
    chain: Groups<ChainId, u64>,
}

impl Row for Line {
    const KIND: &'static str = "handoff_line";
    type Key = u64;
    type Index = LineIndex;

    fn key(&self) -> u64 {
        self.id
    }

    fn storage_key(&self) -> String {
        self.id.to_string()
    }

    fn index(&self, index: &mut LineIndex, present: bool) {
        if !self.tries.is_given_up() {
            index.chain.set(self.chain, self.id, present);
        }
        self.tries.retry_at.into_iter().for_each(|at| index.retry.set(at, self.id, present));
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
        let line_id = self.ledger.serial.next();
        let chain = &self.state.chains[&id];
        let mention = to.filter(|_| is_group(&chain.origin)).and_then(|to| self.mention(chain, to));
        let parts = [Some(tag.as_str().to_owned()), mention, Some(as_chat_text(words))];
        let line = Line {
            id: line_id,
            chain: id,
            text: parts.into_iter().flatten().collect::<Vec<_>>().join(" "),
            agent: from.to_owned(),
            account: self.account_of(chain, from).filter(|_| from != chain.initiator()),
            origin: chain.origin.clone(),
            informs_initiator: matches!(tag, Tag::Error | Tag::Finish),
            tries: Tries::default(),
        };
        self.remember_line(id, &line.text);
        match self.state.lines.by().chain.any(&id) {
            true => self.state.lines.put(line),
            false => self.send_line(line),
        }
    }

    fn is_next(&self, line: &Line) -> bool {
        self.state.lines.by().chain.iter(&line.chain).next() == Some(&line.id)
    }

    pub(super) fn resend_lines(&mut self) {
        for line in self.state.lines.rows().filter(|line| self.is_next(line)).cloned().collect::<Vec<_>>() {
            self.send_line(line);
        }
    }

    /// Its time has come, to be tried again or to be deleted.
    pub(super) fn retry_line(&mut self, id: u64) {
        match self.state.lines[&id].tries.is_given_up() {
            true => self.forget_line(id),
            false => self.send_line(self.state.lines[&id].clone()),
        }
    }

    pub fn forget_line(&mut self, id: u64) {
        self.state.lines.remove(&id);
    }

    /// Sends a line that was given up. Does nothing for any other id.
    pub fn repost_line(&mut self, id: u64) {
        let Some(mut line) = self.state.lines.get(&id).cloned() else { return };
        if !self.state.lines.by().chain.any(&line.chain) {
            return self.send_line(line);
        }
        // It takes a new place at the end, since only a chain's first line may be out.
        self.forget_line(id);
        line.tries.begin();
        self.state.lines.put(Line { id: self.ledger.serial.next(), ..line });
    }

    fn send_line(&mut self, mut line: Line) {
        line.tries.begin();
        let account = line.account.clone().or(line.origin.account.clone());
        self.effects.push(Effect::Post {
            id: self.ledger.host_key(format_args!("p{}", line.id)),
            chain: line.chain.to_string(),
            text: line.text.clone(),
            to: Origin { agent: line.agent.clone(), account, ..line.origin.without_sender() },
            inform: line.informs_initiator.then(|| line.origin.clone()),
            failures: line.tries.failures_so_far(),
            parts_sent: line.tries.parts_sent(),
        });
        self.state.lines.put(line);
    }

    pub fn end_post(&mut self, id: &str, report: &Report) {
        let id = self.ledger.id_in(id).and_then(|id| id.strip_prefix('p')?.parse().ok());
        let is_out = |line: &&Line| line.tries.retry_at.is_none() && self.is_next(line);
        let Some(mut line) = id.and_then(|id| self.state.lines.get(&id)).filter(is_out).cloned() else {
            return;
        };
        let (id, chain) = (line.id, line.chain);
        if report.outcome == PostOutcome::Sent {
            self.forget_line(id);
        } else {
            line.tries.fail(report, self.ledger);
            let is_in_vain = report.outcome == PostOutcome::Refused || line.tries.failures >= OWN_TRIES;
            if is_in_vain && line.account.is_some() && !line.tries.is_given_up() {
                return self.send_line(Line { account: None, ..line });
            }
            self.state.lines.put(line);
        }
        let next = self.state.lines.by().chain.iter(&chain).next().copied();
        if let Some(next) = next.filter(|next| *next != id) {
            self.send_line(self.state.lines[&next].clone());
        }
    }
}

impl State {
    pub fn stuck_lines(&self) -> impl Iterator<Item = Stuck> {
        let stuck = |line: &Line| {
            Stuck::new(line.id, Some(line.chain.to_string()), &line.origin, &line.text, &line.tries)
        };
        self.lines.rows().filter_map(stuck)
    }
}
