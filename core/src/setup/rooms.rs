//! What the host's config must hold for rooms to take turns.

use serde_json::Value;

use super::edits::Edit;
use super::needs::path;
use crate::config::host::PLUGIN_ID;

/// By default the host makes an agent that passes in a group try again, or posts an apology.
pub(super) fn silence(host: &Value) -> Option<Edit> {
    Edit::towards(host, path(&["agents", "defaults", "silentReply", "group"]), "allow".into(), false)
}

/// Why Troupe could not see a turn end, which would have every hold last to its cap.
pub(crate) fn obstacle_to_turns(host: &Value) -> Option<String> {
    let hooks = &host["plugins"]["entries"][PLUGIN_ID]["hooks"];
    let fix = match (hooks["allowConversationAccess"].as_bool(), hooks["allowPromptInjection"].as_bool()) {
        (_, Some(false)) => "Remove plugins.entries.troupe.hooks.allowPromptInjection.",
        (Some(false), _) => "Set plugins.entries.troupe.hooks.allowConversationAccess to true.",
        (None, _) => "Run `openclaw troupe setup`.",
        (Some(true), _) => return None,
    };
    Some(format!("Rooms take no turns, because the host keeps prompts and replies from Troupe. {fix}"))
}

/// The obstacle, and the settings with which turns work less well.
pub(crate) fn doubts_about_turns(host: &Value) -> Vec<String> {
    let mut doubts = Vec::from_iter(obstacle_to_turns(host));
    if silence(host).is_some() {
        doubts.push("The host will not let a bot pass in silence. Run `openclaw troupe setup`.".to_owned());
    }
    let surfaces = host["surfaces"].as_object().into_iter().flatten();
    for (channel, _) in surfaces.filter(|(_, surface)| surface["silentReply"]["group"] == "disallow") {
        doubts
            .push(format!("surfaces.{channel}.silentReply.group keeps bots there from passing. Remove it."));
    }
    let hooks = &host["plugins"]["entries"][PLUGIN_ID]["hooks"];
    if !hooks["timeoutMs"].is_null() || !hooks["timeouts"]["reply_dispatch"].is_null() {
        doubts
            .push("A timeout in plugins.entries.troupe.hooks lets held bots go early. Remove it.".to_owned());
    }
    if host["diagnostics"]["enabled"] == false {
        doubts.push(
            "With diagnostics.enabled off, a bot that drops a message makes the others wait out maxHoldMs."
                .to_owned(),
        );
    }
    doubts
}
