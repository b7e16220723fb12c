//! Each shared file is for the chat that it came from.

use std::sync::Arc;

use super::Access;
use crate::base::refusal::{Result, refusal};
use crate::base::text::quoted;
use crate::handoff::caller::Caller;
use crate::handoff::chain::Chain;
use crate::handoff::config::Handoff;
use crate::handoff::files::{Source, mark_of};

impl Access<'_> {
    /// The file's full path and its text.
    pub fn read_file(&self, handoff: &Handoff, caller: &Caller<'_>, file: &str) -> Result<(String, String)> {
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
                    |chain: Arc<Chain>| self.may_see(caller, &chain) || chain.is_in_chat_of(&caller.person);
                self.chains.find(id, self.archive)?.is_some_and(is_open)
            }
            Some(Source::Reply(name)) => name.contains(&mark_of(&asker.here())),
            // An agent or the operator put it there, and this agent could read it without Troupe.
            None => asker.may_read_files(),
        };
        let has_it = |chain: &Arc<Chain>| {
            let of_stages = chain.stages.iter().flat_map(|stage| stage.file.iter().chain(&stage.named_files));
            chain.files.iter().chain(of_stages).any(|own| own == path)
        };
        Ok(is_theirs || self.chains_at(caller)?.iter().any(has_it))
    }
}
