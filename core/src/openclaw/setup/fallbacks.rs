//! Fallback models: on the members' agents, and leave to choose them where the host tries none by itself.

use serde_json::{Value, json};

use super::Snag;
use super::edits::{Edit, at};
use super::paths::{agent_path, own_setting};
use crate::openclaw::models::{default_fallbacks, fallbacks_of};
use crate::teams::{Member, Player};

/// What the member's own `model.fallbacks` needs. It does not run as declared without these.
pub(super) fn declared(host: &Value, member: &Member) -> Vec<Edit> {
    let Player::Generated { fallbacks: Some(models), .. } = &member.player else { return Vec::new() };
    list(host, member, json!(models)).into_iter().chain(leave(host, member)).collect()
}

/// What the fallbacks that it inherits need. It runs without these, only with no fallback.
pub(super) fn inherited(host: &Value, member: &Member) -> Vec<Edit> {
    // The host gives an agent that names a model none of the default ones. A list of the operator's stays.
    let is_strict = matches!(member.player, Player::Generated { model: Some(_), fallbacks: None, .. })
        && at(host, &agent_path(host, &member.agent, &["model", "fallbacks"])).is_null();
    let defaults = Some(default_fallbacks(host)).filter(|models| is_strict && !models.is_empty());
    let copy = defaults.and_then(|models| list(host, member, json!(models)));
    copy.into_iter().chain(leave(host, member)).collect()
}

fn list(host: &Value, member: &Member, models: Value) -> Option<Edit> {
    let model = agent_path(host, &member.agent, &["model"]);
    match at(host, &model).as_str() {
        Some(primary) => {
            Edit::towards(host, model, json!({ "primary": primary, "fallbacks": models }), false)
        }
        None => Edit::towards(host, agent_path(host, &member.agent, &["model", "fallbacks"]), models, false),
    }
}

/// The part of Troupe's entry that says which models it may choose for this member, or for those it spawns.
fn section(member: &Member) -> Option<&'static str> {
    let grants_models = member.spawning.as_ref().is_some_and(|rules| !rules.models.is_empty());
    if member.is_bare() { Some("llm") } else { grants_models.then_some("subagent") }
}

/// A refusal that the operator wrote stays.
fn leave(host: &Value, member: &Member) -> Vec<Edit> {
    let (Some(section), models) = (section(member), fallbacks_of(host, &member.agent)) else {
        return Vec::new();
    };
    let (switch, listed) =
        (own_setting(&[section, "allowModelOverride"]), own_setting(&[section, "allowedModels"]));
    let allows_all = at(host, &switch) == true && at(host, &listed).is_null();
    if models.is_empty() || allows_all || at(host, &switch) == false {
        return Vec::new();
    }
    let entries =
        models.into_iter().filter_map(|model| Edit::towards(host, listed.clone(), model.into(), true));
    entries.chain(Edit::towards(host, switch, true.into(), false)).collect()
}

/// A setting of the operator's that keeps a member with no tools from its fallbacks.
pub(crate) fn refused_fallbacks(host: &Value, member: &Member) -> Option<Snag> {
    let switch = own_setting(&["llm", "allowModelOverride"]);
    let has_any = member.is_bare() && !fallbacks_of(host, &member.agent).is_empty();
    (has_any && at(host, &switch) == false).then(|| {
        Snag::new(
            format!("{} is false, so {} cannot use its fallback models.", switch.join("."), member.name),
            "Remove it and run `openclaw troupe setup`, or give the member \"model\": {\"fallbacks\": []}.",
        )
    })
}
