//! The shared folder: long texts go into files there, and each file is for the chat that it came from.

use std::fmt::Display;

use super::chain::{Chain, ChainId, StageId, is_group};
use super::config::Handoff;
use super::posts::Tag;
use super::tool::Caller;
use super::tx::Tx;
use crate::base::refusal::{Result, refusal};
use crate::base::text::{clip, digest, fold, quoted};
use crate::chat::first_words;
use crate::chat::rights::Home;
use crate::protocol::Origin;

/// How much of a text that could not be saved is shown in the chat.
const UNSAVED_CHARS: usize = 8000;
const REPLY: &str = "reply";

/// What the name of a file that Troupe saved says of where it came from.
enum Source<'n> {
    Chain(ChainId),
    /// The rest of its name, which has a mark of its chat.
    Reply(&'n str),
}

impl<'n> Source<'n> {
    /// Such a name begins with a date and a time.
    fn of(path: &'n str) -> Option<Self> {
        let mut parts = path.rsplit(['/', '\\']).next()?.splitn(4, '-');
        let is_number = |part: &str, digits| part.len() == digits && part.bytes().all(|b| b.is_ascii_digit());
        (is_number(parts.next()?, 8) && is_number(parts.next()?, 6)).then_some(())?;
        match parts.next()? {
            REPLY => parts.next().map(Self::Reply),
            chain => StageId::parse(chain).map(|id| Self::Chain(id.chain)),
        }
    }
}

fn mark_of(home: &Home) -> String {
    format!("{:016x}", digest(home.as_str()))
}

impl Tx<'_> {
    /// The text, or if it is long, its opening and the file that it was saved in.
    pub(super) fn for_chat(&self, id: impl Display, what: &str, text: &str) -> String {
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

    /// What replaces an ordinary reply, with `spillLongReplies`.
    pub fn shorten(&self, origin: &Origin, text: &str) -> Option<String> {
        let (handoff, agent) = (self.config.handoff.valid()?, fold(&origin.agent));
        let applies =
            handoff.spills_replies && handoff.includes(&agent) && is_group(origin) && !Tag::opens(text);
        let chat = mark_of(&self.config.rights.asker(origin).home());
        applies.then(|| self.spill(format_args!("{REPLY}-{agent}-{chat}"), text)?.ok())?
    }

    pub(super) fn save_file(&self, handoff: &Handoff, name: impl Display, text: &str) -> Result<String> {
        let time = self.ledger.now.iso()[..19].replace([':', '-'], "").replace('T', "-");
        let saved = self.saves.outcome_of(&handoff.shared_dir, format!("{time}-{name}.md"), text);
        saved.map_err(|why| {
            refusal!(Storage, "No file can be saved in {} (handoff.sharedDir): {why}.", handoff.shared_dir)
        })
    }

    /// The file's full path and its text.
    pub(super) fn read_file(
        &self,
        handoff: &Handoff,
        caller: &Caller<'_>,
        file: &str,
    ) -> Result<(String, String)> {
        let unreadable = |why: &str| {
            refusal!(
                NotFound,
                "{} cannot be read: {why}. Name a text file in the shared folder {}, by its full path or from there.",
                quoted(file),
                handoff.shared_dir
            )
        };
        let read = self.archive.read_shared(&handoff.shared_dir, file.trim().trim_matches('`'));
        let (path, text) = read.map_err(|why| unreadable(&why))?;
        match self.may_read(caller, &path)? {
            true => Ok((path, text)),
            false => Err(unreadable("it was not shared in this chat")),
        }
    }

    fn may_read(&self, caller: &Caller<'_>, path: &str) -> Result<bool> {
        let asker = self.config.rights.asker(&caller.person);
        let is_theirs = match Source::of(path) {
            _ if asker.sees_all() => true,
            Some(Source::Chain(id)) => {
                let is_open =
                    |chain: Chain| self.may_see(caller, &chain) || chain.is_in_chat_of(&caller.person);
                self.find_chain(id)?.is_some_and(is_open)
            }
            Some(Source::Reply(name)) => name.contains(&mark_of(&asker.here())),
            // An agent or the operator put it there, and this agent could read it without Troupe.
            None => asker.may_read_files(),
        };
        let has_it = |chain: &Chain| {
            chain.files.iter().chain(chain.stages.iter().flat_map(|stage| &stage.file)).any(|own| own == path)
        };
        Ok(is_theirs || self.chains_at(caller)?.iter().any(has_it))
    }

    pub(super) fn share_file(&mut self, chain: ChainId, path: String) {
        if self.state.chains.get(&chain).is_some_and(|chain| !chain.files.contains(&path)) {
            self.state.chains.update(&chain, |chain| chain.files.push(path));
        }
    }
}
