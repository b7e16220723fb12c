//! The conversation that hears of a schedule.

use serde_json::Value;

use crate::base::text::{fold, list, quoted};
use crate::chat::host::{Catalog, accounts};
use crate::chat::{Place, Platform, WEBCHAT, account_id, spelled_chat};
use crate::protocol::Origin;

const FORM: &str =
    "Give the platform and the chat's id, such as \"telegram:-1001\" or \"discord:channel:123\".";

/// It has no sender, since the operator wrote it, and no person set it going.
pub(super) fn origin_of(
    to: &str,
    account: Option<&str>,
    host: Option<&Value>,
    catalog: &Catalog,
) -> Result<Origin, String> {
    let (channel, chat) =
        to.split_once(':').map_or((String::new(), ""), |(it, chat)| (fold(it), chat.trim()));
    let bots = Vec::from_iter(host.map(accounts).into_iter().flatten().filter(|bot| bot.channel == channel));
    if channel == WEBCHAT {
        return Err(format!("Webchat has no lasting conversation to post in. {FORM}"));
    }
    let mut origin = Origin::default().in_chat(&channel, format!("{channel}:{chat}"));
    let is_a_chat = spelled_chat(&origin).is_some_and(|id| !id.is_empty() && !id.contains('*'));
    let is_a_chat = is_a_chat && spelled_chat(&origin).is_some_and(Platform::of(&channel).is_chat_id);
    if !is_a_chat
        || chat.contains(char::is_whitespace)
        || (bots.is_empty() && !catalog.may_have_channel(&channel))
    {
        return Err(format!("{} is not a conversation. {FORM}", quoted(to)));
    }
    origin.account = Some(match (account, &bots[..]) {
        (None, [only]) => only.id.clone(),
        (None, [_, ..]) if bots.iter().all(|bot| bot.id != account_id(None)) => {
            let ids = list(bots.iter().map(|bot| &bot.id));
            return Err(format!(
                "{channel} has several bots. Name the one that posts as \"account\": {ids}."
            ));
        }
        _ => account_id(account),
    });
    origin.group = Some(!is_direct(&channel, chat));
    origin.agent = catalog.route(Place::of(&origin).as_ref()).to_owned();
    Ok(origin)
}

fn is_direct(channel: &str, chat: &str) -> bool {
    ["user:", "direct:", "dm:"].iter().any(|kind| chat.starts_with(kind))
        || (Platform::of(channel).is_direct_id)(chat)
}
