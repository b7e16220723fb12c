//! The groups in which the host lets more than its owner talk to a bot.

use serde_json::Value;

use super::Case;
use crate::chat::Place;
use crate::protocol::Origin;
use crate::setup::Account;

/// Where each platform lists its groups. On the last two, all of a listed group's members are let in.
const GROUP_LISTS: [&str; 3] = ["groups", "guilds", "channels"];
/// A sender and a chat that no list names.
const UNNAMED: &str = "\0";

/// A group, as one of its members whom Troupe's config does not name.
pub(super) struct Crowd<'h> {
    pub origin: Origin,
    pub place: Place,
    /// The host's settings for this group.
    pub settings: &'h Value,
    /// Whether the host lets such a member run commands.
    pub may_command: bool,
}

impl Crowd<'_> {
    pub fn label(&self) -> String {
        let room = &self.place.room;
        if room.chat == UNNAMED { format!("groups on {}", room.channel) } else { room.to_string() }
    }
}

pub(super) fn is_group_peer(peer: &Value) -> bool {
    peer["kind"] == "group" || peer["kind"] == "channel"
}

pub(super) fn crowds<'h>(case: &Case<'h>) -> Vec<Crowd<'h>> {
    let of_account = |account: &Account<'h>| {
        let crowds = chats(case, account).into_iter().filter_map(|chat| crowd(case, account, chat));
        crowds.collect::<Vec<_>>()
    };
    case.accounts.iter().flat_map(of_account).collect()
}

/// Any group, and each that a setting treats apart.
fn chats(case: &Case<'_>, account: &Account<'_>) -> Vec<String> {
    let channel = &account.channel;
    let bindings = case.host["bindings"].as_array().into_iter().flatten().map(|binding| &binding["match"]);
    let bound = bindings.filter(|rule| rule["channel"] == **channel && is_group_peer(&rule["peer"]));
    let bound = bound.filter_map(|rule| rule["peer"]["id"].as_str());
    let listed = account.setting("groups").as_object().into_iter().flatten().map(|(id, _)| id.as_str());
    let in_rules = case.config.switching.valid().into_iter().flat_map(|section| section.named_chats());
    let in_rules = in_rules.map(String::as_str).filter(|chat| may_be_group_on(case, channel, chat));
    let named = listed.chain(bound).chain(in_rules).filter(|chat| !chat.ends_with('*'));
    [UNNAMED].into_iter().chain(named).map(str::to_owned).collect()
}

fn may_be_group_on(case: &Case<'_>, channel: &str, chat: &str) -> bool {
    let (start, rest) = chat.split_once(':').unwrap_or_default();
    let is_platform = case.config.catalog.may_have_channel(start);
    let id = if is_platform { rest } else { chat };
    let is_direct = ["user:", "direct:", "dm:"].iter().any(|kind| id.starts_with(kind));
    // Telegram's groups, and only those, have negative ids.
    !is_direct && (!is_platform || start == channel) && id.starts_with('-') == (channel == "telegram")
}

fn crowd<'h>(case: &Case<'h>, account: &Account<'h>, chat: String) -> Option<Crowd<'h>> {
    let mut origin = Origin {
        channel: Some(account.channel.clone()),
        account: Some(account.id.clone()),
        conversation: Some(chat),
        group: Some(true),
        sender: Some(UNNAMED.to_owned()),
        ..Origin::agent("")
    };
    let place = Place::of(&origin)?;
    origin.agent = case.config.catalog.route(Some(&place)).to_owned();
    let settings = group_settings(account, &place.room.chat)?;
    let policies = [
        &settings["groupPolicy"],
        account.setting("groupPolicy"),
        &case.host["channels"]["defaults"]["groupPolicy"],
    ];
    let lists = [
        &settings["allowFrom"],
        &settings["users"],
        account.setting("groupAllowFrom"),
        account.setting("allowFrom"),
    ];
    let admits_members = GROUP_LISTS[1..].iter().any(|key| account.setting(key).is_object());
    let mut lists = lists.into_iter().take(if admits_members { 2 } else { 4 }).filter_map(Value::as_array);
    let senders = lists.find(|senders| !senders.is_empty());
    let has_many =
        senders.is_some_and(|senders| is_more_than_the_owner(case.host, &account.channel, senders));
    let is_crowd = match policies.into_iter().find_map(Value::as_str) {
        Some("disabled") => false,
        Some("open") => true,
        _ => has_many || (admits_members && senders.is_none()),
    };
    let may_command = has_many && case.host["commands"]["allowFrom"].is_null();
    is_crowd.then_some(Crowd { origin, place, settings, may_command })
}

/// None for a group that the account's list leaves out or turns off.
fn group_settings<'h>(account: &Account<'h>, chat: &str) -> Option<&'h Value> {
    let is_filled = |key: &&str| account.setting(key).as_object().is_some_and(|all| !all.is_empty());
    let Some(key) = GROUP_LISTS.into_iter().find(is_filled) else { return Some(&Value::Null) };
    let all = account.setting(key).as_object()?;
    let own = all.iter().find(|(id, _)| id.eq_ignore_ascii_case(chat)).map(|(_, own)| own).or(all.get("*"));
    // A chat's id does not say which guild or named channel it is, so the most open one stands for it.
    let widest = || all.values().min_by_key(|own| (own["enabled"] == false, own["users"].is_array()));
    own.or_else(|| widest().filter(|_| key != "groups")).filter(|own| own["enabled"] != false)
}

fn is_more_than_the_owner(host: &Value, channel: &str, senders: &[Value]) -> bool {
    let id = |sender: &Value| {
        let written = sender.as_str().map_or_else(|| sender.to_string(), str::to_owned);
        written.trim_start_matches(&format!("{channel}:")).to_owned()
    };
    let owners: Vec<_> =
        host["commands"]["ownerAllowFrom"].as_array().into_iter().flatten().map(id).collect();
    let is_many = |sender: &String| sender.ends_with('*') || sender.starts_with("accessGroup:");
    let senders: Vec<_> = senders.iter().map(id).collect();
    senders.iter().any(is_many)
        || (senders.len() > 1 && senders.iter().any(|sender| !owners.contains(sender)))
}
