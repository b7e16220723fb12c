//! Who is calling.

use super::chain::{Chain, StageId};
use crate::protocol::Origin;

pub(super) struct Caller<'a> {
    pub origin: &'a Origin,
    /// The same, with the person whom the turn works for.
    pub person: Origin,
    pub agent: String,
    /// The stage whose session this is. It may have ended.
    pub stage: Option<StageId>,
}

impl Caller<'_> {
    /// Whether the call is made in this chain, its chat or its initiator's session.
    pub fn is_at(&self, chain: &Chain) -> bool {
        match self.stage {
            Some(stage) => stage.chain == chain.id,
            // Several people's direct chats may share one session.
            None if self.person.sender.is_some() && chain.origin.sender.is_some() => {
                chain.is_in_chat_of(&self.person)
            }
            None => chain.is_in_chat_of(self.origin) || chain.is_in_session_of(self.origin),
        }
    }
}

/// A helper that a receiver spawns could otherwise start a chain with no hops and no person.
pub(super) fn is_helper(origin: &Origin) -> bool {
    StageId::key_in(origin).is_none()
        && origin.session.as_deref().is_some_and(|key| key.contains(":subagent:"))
}
