//! Which models an agent uses, as the host's config says.

use serde_json::Value;

use crate::chat::host;

fn entry<'h>(host: &'h Value, agent: &str) -> &'h Value {
    host::agent(host, agent).map_or(&Value::Null, |(_, entry)| entry)
}

fn primary_in(model: &Value) -> Option<&str> {
    model.as_str().or(model["primary"].as_str()).filter(|name| !name.is_empty())
}

fn fallbacks_in(model: &Value) -> Vec<&str> {
    model["fallbacks"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// `provider/model` for a name that may be an alias.
fn resolved<'h>(host: &'h Value, agent: &str, name: &'h str) -> &'h str {
    let lists = [&entry(host, agent)["models"], &host["agents"]["defaults"]["models"]];
    let is_meant =
        |settings: &Value| settings["alias"].as_str().is_some_and(|it| it.eq_ignore_ascii_case(name));
    let mut models = lists.into_iter().filter_map(Value::as_object).flatten();
    models.find(|(_, settings)| is_meant(settings)).map_or(name, |(model, _)| model)
}

/// As they are written.
pub(super) fn default_fallbacks(host: &Value) -> Vec<&str> {
    fallbacks_in(&host["agents"]["defaults"]["model"])
}

/// An agent that names a model has only its own fallbacks.
pub(super) fn fallbacks_of<'h>(host: &'h Value, agent: &str) -> Vec<&'h str> {
    let own = &entry(host, agent)["model"];
    let has_own = primary_in(own).is_some() || own["fallbacks"].is_array();
    let names = if has_own { fallbacks_in(own) } else { default_fallbacks(host) };
    names.into_iter().map(|name| resolved(host, agent, name)).collect()
}

/// Its model, if the config names one, and then its fallbacks.
pub(super) fn models_of<'h>(host: &'h Value, agent: &str) -> Vec<&'h str> {
    let primary =
        primary_in(&entry(host, agent)["model"]).or(primary_in(&host["agents"]["defaults"]["model"]));
    primary.map(|name| resolved(host, agent, name)).into_iter().chain(fallbacks_of(host, agent)).collect()
}

/// The runtime that the config names for a model, from the narrowest setting to the widest.
pub(super) fn runtime_of<'h>(host: &'h Value, agent: &str, model: &str) -> Option<&'h str> {
    let (provider, id) = model.split_once('/')?;
    let (own, default) = (&entry(host, agent)["models"], &host["agents"]["defaults"]["models"]);
    let (settings, all) = (&host["models"]["providers"][provider], format!("{provider}/*"));
    let listed = settings["models"].as_array().into_iter().flatten().find(|listed| listed["id"] == id);
    let scopes =
        [&own[model], &default[model], listed.unwrap_or(&Value::Null), &own[&all], &default[&all], settings];
    scopes.into_iter().find_map(|scope| scope["agentRuntime"]["id"].as_str())
}
