//! The host's tool policies that depend on who writes, and where. The config does not always tell which applies.

use serde_json::Value;

use crate::chat::Place;
use crate::chat::host::account_at;
use crate::protocol::Origin;

/// Platforms list their chats under one of these, some within others: a Discord guild has channels.
const NESTED_LISTS: [&str; 4] = ["guilds", "teams", "channels", "rooms"];
/// `toolsBySender` may know a person by these, which the host does not pass on.
const UNTOLD: [&str; 3] = ["e164:", "username:", "name:"];

/// For each layer, the policies of which one applies, with null for none. `own` is the agent's `tools`.
pub(super) fn for_sender<'h>(host: &'h Value, own: &'h Value, origin: &Origin) -> Vec<Vec<&'h Value>> {
    let ways = scopes_of_chat(host, origin);
    let of_chat = ways.iter().flat_map(|scopes| first_set(scopes, origin, true));
    vec![first_set(&[own, &host["tools"]], origin, false), of_chat.collect()]
}

/// The policy of the first scope that has one for the sender, after any on the way that may be theirs.
fn first_set<'h>(scopes: &[&'h Value], origin: &Origin, has_own_tools: bool) -> Vec<&'h Value> {
    let mut policies = Vec::new();
    for scope in scopes {
        let entries = || scope["toolsBySender"].as_object().into_iter().flatten();
        let keyed = |wanted: String| entries().find(|(key, _)| key.trim().eq_ignore_ascii_case(&wanted));
        let channel = origin.channel.as_deref().unwrap_or_default();
        let keys = origin
            .sender
            .iter()
            .flat_map(|id| [format!("channel:{channel}:{id}"), format!("id:{id}"), id.clone()]);
        if let Some((_, policy)) = keys.into_iter().find_map(keyed) {
            policies.push(policy);
            return policies;
        }
        let may_be_theirs = |key: &str| match origin.sender {
            Some(_) => UNTOLD.iter().any(|kind| key.trim().starts_with(kind)),
            None => key != "*",
        };
        policies.extend(entries().filter(|(key, _)| may_be_theirs(key)).map(|(_, policy)| policy));
        let for_all = Some(&scope["tools"]).filter(|tools| has_own_tools && tools.is_object());
        if let Some(policy) = scope["toolsBySender"].get("*").or(for_all) {
            policies.push(policy);
            return policies;
        }
    }
    policies.push(&Value::Null);
    policies
}

/// Each way in which the chat may be listed, as its entries from the narrowest to the widest.
fn scopes_of_chat<'h>(host: &'h Value, origin: &Origin) -> Vec<Vec<&'h Value>> {
    let Some(place) = Place::of(origin) else { return Vec::new() };
    let (account, chat) = (account_at(host, &place), &place.room.chat);
    let entry = |key: &str, wanted: &str| {
        let mut all = account.setting(key).as_object().into_iter().flatten();
        all.find(|(id, _)| id.eq_ignore_ascii_case(wanted)).map(|(_, entry)| entry)
    };
    let mut ways = Vec::new();
    if origin.group != Some(true) {
        // A direct chat's entry takes nothing from "*".
        ways.push(Vec::from_iter(entry("direct", chat).or(entry("direct", "*"))));
    }
    if origin.group != Some(false) {
        let topic =
            place.room.thread.as_ref().and_then(|thread| entry("groups", &format!("{chat}:topic:{thread}")));
        let listed =
            Vec::from_iter([entry("groups", chat), entry("groups", "*"), topic].into_iter().flatten());
        let mut nested = Vec::new();
        NESTED_LISTS.iter().for_each(|key| list_entries(account.setting(key), &[], &mut nested));
        let is_listed = nested.iter().any(|(id, _)| id.eq_ignore_ascii_case(chat));
        nested.retain(|(id, _)| !is_listed || id.eq_ignore_ascii_case(chat));
        ways.extend(nested.into_iter().map(|(_, scopes)| scopes));
        ways.extend((!is_listed || !listed.is_empty()).then_some(listed));
    }
    ways
}

fn list_entries<'h>(list: &'h Value, around: &[&'h Value], found: &mut Vec<(&'h str, Vec<&'h Value>)>) {
    for (id, entry) in list.as_object().into_iter().flatten() {
        let scopes = Vec::from_iter([entry].into_iter().chain(list.get("*")).chain(around.iter().copied()));
        list_entries(&entry["channels"], &scopes, found);
        found.push((id, scopes));
    }
}
