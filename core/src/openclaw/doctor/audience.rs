//! The chats in which the host lets more than its owner talk to a bot.

use serde_json::Value;

use super::Case;
use crate::chat::Place;
use crate::chat::Platform;
use crate::chat::host::Account;
use crate::protocol::Origin;

/// Where each platform lists its groups. On the last two, all of a listed group's members are let in.
const GROUP_LISTS: [&str; 3] = ["groups", "guilds", "channels"];
/// A sender and a chat that no list names.
const UNNAMED: &str = "\0";

/// A group, or a bot's direct chats, as a person there whom Troupe's config does not name.
pub(super) struct Crowd {
    pub origin: Origin,
    pub place: Place,
    /// Whether the host lets such a member run commands.
    pub may_command: bool,
}

impl Crowd {
    pub fn label(&self) -> String {
        let room = &self.place.room;
        let kind = if self.origin.group == Some(true) { "groups" } else { "direct chats" };
        if room.chat == UNNAMED { format!("{kind} on {}", room.channel) } else { room.to_string() }
    }
}

pub(super) fn is_group_peer(peer: &Value) -> bool {
    peer["kind"] == "group" || peer["kind"] == "channel"
}

pub(super) fn crowds(case: &Case<'_>) -> Vec<Crowd> {
    let mut crowds = Vec::new();
    for account in &case.accounts {
        for chat in chats(case, account) {
            crowds.extend(crowds_in(case, account, chat).into_iter().flatten());
        }
        crowds.extend(in_private(case, account));
    }
    crowds
}

fn in_private(case: &Case<'_>, account: &Account<'_>) -> Option<Crowd> {
    let senders =
        account.setting("allowFrom").as_array().filter(|_| account.setting("dmPolicy") != "disabled")?;
    let (origin, place) = someone_in(case, account, UNNAMED.to_owned(), false)?;
    let may_command = may_command(case, account, true);
    is_more_than_the_owner(case.host, &account.channel, senders).then_some(Crowd {
        origin,
        place,
        may_command,
    })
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
    !is_direct
        && (!is_platform || start == channel)
        && id.starts_with('-') == Platform::of(channel).has_negative_groups
}

fn someone_in(
    case: &Case<'_>,
    account: &Account<'_>,
    chat: String,
    is_group: bool,
) -> Option<(Origin, Place)> {
    let mut origin = Origin {
        channel: Some(account.channel.clone()),
        account: Some(account.id.clone()),
        conversation: Some(chat),
        group: Some(is_group),
        sender: Some(UNNAMED.to_owned()),
        ..Origin::agent("")
    };
    let place = Place::of(&origin)?;
    origin.agent = case.config.catalog.route(Some(&place)).to_owned();
    Some((origin, place))
}

fn crowds_in(case: &Case<'_>, account: &Account<'_>, chat: String) -> Option<Vec<Crowd>> {
    let (origin, place) = someone_in(case, account, chat, true)?;
    let crowd = |settings| {
        let may_command = audience(case, account, settings)?;
        Some(Crowd { origin: origin.clone(), place: place.clone(), may_command })
    };
    Some(group_settings(account, &place.room.chat).into_iter().filter_map(crowd).collect())
}

/// Whether a group's members may run commands. None if only the owner may talk there.
fn audience(case: &Case<'_>, account: &Account<'_>, settings: &Value) -> Option<bool> {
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
    let is_many = |senders: &Vec<Value>| is_more_than_the_owner(case.host, &account.channel, senders);
    // Discord admits its listed users and whoever has a listed role.
    let has_many = senders.is_some_and(is_many) || settings["roles"].get(0).is_some();
    let is_crowd = match policies.into_iter().find_map(Value::as_str) {
        Some("disabled") => false,
        Some("open") => true,
        _ => has_many || (admits_members && senders.is_none()),
    };
    is_crowd.then(|| may_command(case, account, has_many))
}

/// `commands.allowFrom` decides, if it is set.
fn may_command(case: &Case<'_>, account: &Account<'_>, otherwise: bool) -> bool {
    let commanders = &case.host["commands"]["allowFrom"];
    let commanders = commanders[&account.channel].as_array().or(commanders["*"].as_array());
    commanders.map_or(otherwise, |senders| is_more_than_the_owner(case.host, &account.channel, senders))
}

/// The settings that may be a group's. There are none for one that the account's list leaves out or turns off.
fn group_settings<'h>(account: &Account<'h>, chat: &str) -> Vec<&'h Value> {
    let filled = |key| Some((key, account.setting(key).as_object().filter(|all| !all.is_empty())?));
    let Some((key, all)) = GROUP_LISTS.into_iter().find_map(filled) else { return vec![&Value::Null] };
    let own = all.iter().find(|(id, _)| id.eq_ignore_ascii_case(chat)).map(|(_, own)| own);
    let mut settings = match own {
        // A chat's id does not say which guild or named channel it is, so it may be any.
        None if key != "groups" => all.values().collect(),
        _ => Vec::from_iter(own.or(all.get("*"))),
    };
    settings.retain(|own| own["enabled"] != false);
    settings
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
