//! What an agent is told of hand-offs: the tool, and the lines for its prompt.

use super::caller::is_helper;
use super::chain::{Chain, StageId};
use super::chains::Chains;
use super::config::Settings;
use super::identity::Identities;
use super::prose::{self, GUIDANCE};
use crate::base::text::{fold, one_line};
use crate::chat::host::is_generated_agent;
use crate::chat::rights::Claim;
use crate::feature::Section;
use crate::protocol::{HANDOFF_TOOL, Origin, ToolDefinition};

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
    Some(config.tools.define(HANDOFF_TOOL, description))
}

/// The lines for a participant's prompt. A receiver gets its own with its turn.
pub(super) fn guidance(identities: Identities<'_>, chains: &Chains, origin: &Origin) -> Option<String> {
    let config = identities.config;
    config.handoff.valid().filter(|_| StageId::key_in(origin).is_none())?;
    offered_tool(config, origin)?;
    // Several people's direct chats may share one session.
    let is_own = |chain: &Chain| {
        chain.is_in_session_of(origin) && config.rights.asker(origin).claim_to(&chain.origin) > Claim::None
    };
    let own = chains.asking_of(origin).filter(|id| is_own(&chains[id.chain]));
    let open = own.take(5).filter_map(|id| {
        let (name, question) =
            (identities.name(&chains.stage(id).to), one_line(chains.stage(id).question()?, 300));
        Some(format!("\n{name} is waiting for an answer on {id} (team_handoff, action answer): {question}"))
    });
    Some(format!("{GUIDANCE}{}", open.collect::<String>()))
}
