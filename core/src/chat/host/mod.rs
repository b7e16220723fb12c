//! What the host's config says of its agents, their bots and the bindings between them.

mod abilities;
mod accounts;
mod catalog;
mod document;

pub(crate) use abilities::Platforms;
pub(crate) use accounts::{Account, account_at, accounts};
pub(crate) use catalog::Catalog;
pub(crate) use document::{
    GENERATED_PREFIX, IMPLICIT_AGENT, PLUGIN_ID, agent, agent_ids, agents, includes, is_generated_agent,
    is_host_config, matches_wildcards, pattern_covers, plugin_config,
};
