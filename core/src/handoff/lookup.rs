//! The chains that a caller may see.

use super::chain::{Chain, room_of};
use super::tool::Caller;
use super::tx::Tx;
use crate::base::refusal::Result;

impl Tx<'_> {
    /// Another chat's chains stay hidden, but for the owner and for the person who began them.
    pub(super) fn may_see(&self, caller: &Caller<'_>, chain: &Chain) -> bool {
        let asker = self.config.rights.asker(&caller.person);
        caller.is_at(chain)
            || (caller.stage.is_none() && (asker.sees_all() || asker.is_behind(&chain.origin)))
    }

    pub(super) fn chains_at(&self, caller: &Caller<'_>) -> Result<Vec<Chain>> {
        let room = room_of(if caller.stage.is_some() { &caller.person } else { caller.origin });
        let mut ids = self.state.chains.by().room.all(&room);
        ids.extend(self.state.echoes.get(&room).into_iter().flat_map(|echoes| &echoes.ended));
        ids.sort();
        let chains =
            ids.into_iter().filter_map(|id| self.find_chain(id).transpose()).collect::<Result<Vec<_>>>()?;
        Ok(chains
            .into_iter()
            .filter(|chain| caller.is_at(chain) || chain.is_in_chat_of(&caller.person))
            .collect())
    }
}
