//! The shared folder: long texts go into files there, and each file is for the chat that it came from.

use std::fmt::Display;

use super::chain::{ChainId, StageId, is_group};
use super::config::{Handoff, Settings};
use super::posts::Tag;
use crate::base::refusal::{Result, refusal};
use crate::base::text::{clip, digest, fold};
use crate::base::time::Timestamp;
use crate::chat::first_words;
use crate::chat::rights::Home;
use crate::protocol::Origin;
use crate::store::saves::Saves;

/// How much of a hand-off's result is posted, if its file could not be saved.
const UNSAVED_CHARS: usize = 8000;
const REPLY: &str = "reply";

/// What the name of a file that Troupe saved says of where it came from.
pub(super) enum Source<'n> {
    Chain(ChainId),
    /// The rest of its name, which has a mark of its chat.
    Reply(&'n str),
}

impl<'n> Source<'n> {
    /// Such a name begins with a date and a time.
    pub fn of(path: &'n str) -> Option<Self> {
        let mut parts = path.rsplit(['/', '\\']).next()?.splitn(4, '-');
        let is_number = |part: &str, digits| part.len() == digits && part.bytes().all(|b| b.is_ascii_digit());
        (is_number(parts.next()?, 8) && is_number(parts.next()?, 6)).then_some(())?;
        match parts.next()? {
            REPLY => parts.next().map(Self::Reply),
            chain => StageId::parse(chain).map(|id| Self::Chain(id.chain)),
        }
    }
}

pub(super) fn mark_of(home: &Home) -> String {
    format!("{:016x}", digest(home.as_str()))
}

pub(super) struct Folder<'a> {
    pub config: Settings<'a>,
    pub saves: &'a Saves,
    pub now: Timestamp,
}

impl Folder<'_> {
    /// What replaces an ordinary reply, with `spillLongReplies`.
    pub fn shorten(&self, origin: &Origin, text: &str) -> Option<String> {
        let (handoff, agent) = (self.config.handoff.valid()?, fold(&origin.agent));
        let applies =
            handoff.spills_replies && handoff.includes(&agent) && is_group(origin) && !Tag::opens(text);
        let chat = mark_of(&self.config.rights.asker(origin).home());
        applies.then(|| self.spill(format_args!("{REPLY}-{agent}-{chat}"), text)?.ok())?
    }

    /// The text, or if it is long, its opening and the file that it was saved in.
    pub fn for_chat(&self, id: impl Display, what: &str, text: &str) -> String {
        match self.spill(format_args!("{id}-{what}"), text) {
            None => text.to_owned(),
            Some(Ok(short)) => short,
            Some(Err(why)) => {
                format!("{}\n{why} team_handoff's \"context\" has {id} in full.", clip(text, UNSAVED_CHARS))
            }
        }
    }

    fn spill(&self, name: impl Display, text: &str) -> Option<Result<String>> {
        let handoff = self.config.handoff.valid()?;
        first_words(text, handoff.max_words)?;
        Some(
            self.save_file(handoff, name, text)
                .map(|path| format!("{}\nAll of it is in `{path}`", handoff.opening(text))),
        )
    }

    pub fn save_file(&self, handoff: &Handoff, name: impl Display, text: &str) -> Result<String> {
        let time = self.now.iso()[..19].replace([':', '-'], "").replace('T', "-");
        let saved = self.saves.outcome_of(&handoff.shared_dir, format!("{time}-{name}.md"), text);
        saved.map_err(|why| {
            refusal!(Storage, "No file can be saved in {} (handoff.sharedDir): {why}.", handoff.shared_dir)
        })
    }
}
