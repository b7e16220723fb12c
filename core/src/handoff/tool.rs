//! The `team_handoff` tool: who is offered it, and who is calling.

use super::args::TOOL;
use super::chain::{Chain, StageId};
use super::config::{Handoff, Settings};
use super::prose;
use super::tx::Tx;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::fold;
use crate::chat::host::is_generated_agent;
use crate::feature::Section;
use crate::protocol::{Origin, ToolDefinition};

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
            None if self.origin.sender.is_some() && chain.origin.sender.is_some() => {
                chain.is_in_chat_of(self.origin)
            }
            None => chain.is_in_chat_of(self.origin) || chain.is_in_session_of(self.origin),
        }
    }
}

/// A helper that a receiver spawns could otherwise start a chain with no hops and no person.
fn is_helper(origin: &Origin) -> bool {
    StageId::key_in(origin).is_none()
        && origin.session.as_deref().is_some_and(|key| key.contains(":subagent:"))
}

pub(crate) fn offered_tool(config: Settings<'_>, origin: &Origin) -> Option<ToolDefinition> {
    let agent = fold(&origin.agent);
    let description = match config.handoff {
        _ if is_helper(origin) || is_generated_agent(&agent) => return None,
        Section::Valid(handoff) if handoff.includes(&agent) => {
            prose::description(handoff, config.catalog, &agent)?
        }
        // The tool is how a user who asks for a hand-off learns what is wrong.
        Section::Disabled(_) => prose::DISABLED.to_owned(),
        _ => return None,
    };
    Some(config.tools.define(TOOL, description))
}

impl Tx<'_> {
    pub(super) fn caller<'o>(&self, handoff: &Handoff, origin: &'o Origin) -> Result<Caller<'o>> {
        let agent = fold(&origin.agent);
        if !handoff.includes(&agent) || self.config.catalog.lacks(&agent) || is_helper(origin) {
            refuse!(
                Forbidden,
                "You take no part in hand-offs: they are for the agents in handoff.agents, in their own chats."
            );
        }
        let parse = |key| {
            self.ledger
                .id_in(key)
                .and_then(StageId::parse)
                .ok_or_else(|| refusal!(NotFound, "This hand-off is unknown."))
        };
        let stage = StageId::key_in(origin).map(parse).transpose()?;
        Ok(Caller { origin, person: self.on_behalf(origin.clone()), agent, stage })
    }

    /// The stage that the caller is working on.
    pub(super) fn own_live_stage(&self, caller: &Caller<'_>) -> Result<StageId> {
        let Some(id) = caller.stage else {
            refuse!(Conflict, "You are not working on a hand-off in this conversation. Just reply.");
        };
        match self.state.chains.get(&id.chain).and_then(|chain| chain.stages.get(id.index)) {
            Some(stage) if stage.is_live() && stage.to == caller.agent => Ok(id),
            _ => refuse!(Conflict, "Hand-off {id} has ended. End your turn."),
        }
    }

    /// The questions that a turn in an initiator's session is taken to be for.
    pub(super) fn questions_behind(&self, origin: &Origin) -> Vec<StageId> {
        // A chain from before chains carried their sender's standing leaves a plain call as it is.
        let binds = |id: &StageId| origin.owner == Some(false) || self.chain(*id).origin.authorized.is_some();
        let is_anothers = origin.authorized == Some(false) || origin.owner == Some(true);
        self.answering_in(origin).into_iter().filter(|id| !is_anothers && binds(id)).collect()
    }

    /// A turn that a hand-off woke has no sender of its own. This gives it the chat and the person that it is for.
    pub fn on_behalf(&self, origin: Origin) -> Origin {
        let own = StageId::key_in(&origin).and_then(|key| StageId::parse(self.ledger.id_in(key)?));
        let stages = own.map_or_else(|| self.questions_behind(&origin), |own| vec![own]);
        let mut chains = stages.iter().filter_map(|id| self.find_chain(id.chain).ok().flatten());
        let is_spawned = origin.session.as_deref().is_some_and(|key| key.contains(":subagent:"));
        let Some(chain) = chains.next() else {
            // Anyone's bot may have spawned it.
            return if is_spawned { Origin { owner: Some(false), ..origin } } else { origin };
        };
        // The host does not say which of several people's questions a turn is for.
        if chains.any(|other| (&other.origin.sender, &other.room) != (&chain.origin.sender, &chain.room)) {
            return Origin { owner: Some(false), ..origin };
        }
        let account = self.account_of(&chain, &fold(&origin.agent)).or(chain.origin.account.clone());
        // With several people's words in it, it is none of theirs.
        let person = match chain.answered_by.is_empty() {
            true => chain.origin,
            false => Origin { owner: Some(false), ..chain.origin.without_sender() },
        };
        Origin {
            agent: origin.agent,
            session: origin.session,
            workspace: origin.workspace,
            account,
            ..person
        }
    }
}
