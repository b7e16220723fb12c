//! The bots that the host's `channels` declare, and who answers for each.

use serde_json::Value;

use super::Catalog;
use crate::base::text::fold;
use crate::chat::{Place, Room, account_id};

const NOT_CHANNELS: [&str; 2] = ["defaults", "modelByChannel"];
/// Beside `accounts`, one of these makes the channel's own settings a further, default account.
const OWN_LOGIN: [&str; 5] = ["botToken", "tokenFile", "token", "nick", "appId"];

/// One bot on one platform.
pub(crate) struct Account<'h> {
    pub channel: String,
    pub id: String,
    own: &'h Value,
    shared: &'h Value,
}

pub(crate) fn accounts(host: &Value) -> Vec<Account<'_>> {
    let mut found = Vec::new();
    let channels = host["channels"].as_object().into_iter().flatten();
    for (channel, shared) in channels.filter(|(name, _)| !NOT_CHANNELS.contains(&name.as_str())) {
        let listed = shared["accounts"].as_object().into_iter().flatten();
        let mut listed: Vec<_> = listed.map(|(id, own)| (account_id(Some(id)), own)).collect();
        let has_own_login = OWN_LOGIN.iter().any(|key| !shared[key].is_null());
        if listed.is_empty() || (has_own_login && listed.iter().all(|(id, _)| *id != account_id(None))) {
            listed.push((account_id(None), shared));
        }
        listed.retain(|(_, own)| own.is_object() && own["enabled"] != false && shared["enabled"] != false);
        found.extend(listed.into_iter().map(|(id, own)| Account { channel: fold(channel), id, own, shared }));
    }
    found
}

/// The bot in this place, whether or not the config lists it.
pub(crate) fn account_at<'h>(host: &'h Value, place: &Place) -> Account<'h> {
    let shared = &host["channels"][&place.room.channel];
    let mut listed = shared["accounts"].as_object().into_iter().flatten();
    let own = listed.find(|(id, _)| account_id(Some(id)) == place.account).map_or(shared, |(_, own)| own);
    Account { channel: place.room.channel.clone(), id: place.account.clone(), own, shared }
}

impl<'h> Account<'h> {
    /// Its own, or else its channel's.
    pub fn setting(&self, key: &str) -> &'h Value {
        if self.own[key].is_null() { &self.shared[key] } else { &self.own[key] }
    }

    /// The agent of its chats in general, and those that bindings give single chats to.
    pub fn agents<'c>(&self, catalog: &'c Catalog) -> Vec<&'c str> {
        let room = Room { channel: self.channel.clone(), ..Room::default() };
        let place = Place { room, account: self.id.clone() };
        [catalog.route(Some(&place))].into_iter().chain(catalog.bound_on(&place)).collect()
    }
}
