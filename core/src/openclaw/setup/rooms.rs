//! What the host's config must hold for rooms to take turns.

use serde_json::Value;

use super::edits::Edit;
use super::paths::path;
use super::{RUN_SETUP, Snag};
use crate::chat::host::{Account, Catalog, PLUGIN_ID};

/// By default the host makes an agent that passes in a group try again, or posts an apology.
/// A choice that the operator wrote stays.
pub(super) fn silence(host: &Value) -> Option<Edit> {
    let setting = path(&["agents", "defaults", "silentReply", "group"]);
    Edit::towards(host, setting, "allow".into(), false).filter(|edit| edit.previous.is_none())
}

/// What to do, if the host keeps prompts or replies from Troupe.
pub(crate) fn hook_refusal(host: &Value) -> Option<&'static str> {
    let hooks = &host["plugins"]["entries"][PLUGIN_ID]["hooks"];
    match (hooks["allowConversationAccess"].as_bool(), hooks["allowPromptInjection"].as_bool()) {
        (_, Some(false)) => Some("Remove plugins.entries.troupe.hooks.allowPromptInjection."),
        (Some(false), _) => Some("Set plugins.entries.troupe.hooks.allowConversationAccess to true."),
        (None, _) => Some(RUN_SETUP),
        (Some(true), _) => None,
    }
}

/// Why Troupe could not see a turn end, which would have every hold last to its cap.
pub(crate) fn obstacle_to_turns(host: &Value) -> Option<String> {
    let fix = hook_refusal(host)?;
    Some(format!("Rooms take no turns, because the host keeps prompts and replies from Troupe. {fix}"))
}

/// The obstacle, and the weaknesses.
pub(crate) fn doubts_about_turns(host: &Value) -> Vec<String> {
    obstacle_to_turns(host).into_iter().chain(weaknesses_of_turns(host).iter().map(Snag::to_string)).collect()
}

/// The settings with which turns work less well.
pub(crate) fn weaknesses_of_turns(host: &Value) -> Vec<Snag> {
    let mut snags = Vec::new();
    if host["agents"]["defaults"]["silentReply"]["group"] != "allow" {
        let fix = silence(host).map_or("Set agents.defaults.silentReply.group to \"allow\".", |_| RUN_SETUP);
        snags.push(Snag::new("The host will not let a bot pass in silence.", fix));
    }
    let surfaces = host["surfaces"].as_object().into_iter().flatten();
    for (channel, _) in surfaces.filter(|(_, surface)| surface["silentReply"]["group"] == "disallow") {
        let cause = format!("surfaces.{channel}.silentReply.group keeps bots there from passing.");
        snags.push(Snag::new(cause, "Remove it."));
    }
    let hooks = &host["plugins"]["entries"][PLUGIN_ID]["hooks"];
    if !hooks["timeoutMs"].is_null() || !hooks["timeouts"]["reply_dispatch"].is_null() {
        snags.push(Snag::new(
            "A timeout in plugins.entries.troupe.hooks lets held bots go early.",
            "Remove it.",
        ));
    }
    if host["diagnostics"]["enabled"] == false {
        let cause =
            "With diagnostics.enabled off, a bot that drops a message makes the others wait out maxHoldMs.";
        snags.push(Snag::new(cause, "Turn it on."));
    }
    snags
}

/// What an agent lacks to speak in a room, if no account is its own.
pub(crate) fn without_a_bot(agent: &str, accounts: &[Account<'_>], catalog: &Catalog) -> Option<Snag> {
    if accounts.iter().any(|account| account.agents(catalog).contains(&agent)) {
        return None;
    }
    let channel = accounts.first().map_or("<channel>", |account| &account.channel);
    Some(Snag::new(
        format!("{agent} has no bot of its own, so it hears no room."),
        format!(
            "Add an account with `openclaw channels add`, then run `openclaw agents bind --agent {agent} --bind {channel}:<account>`."
        ),
    ))
}
