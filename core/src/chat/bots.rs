//! What the gateway's bots are called on their platforms.

use serde::{Deserialize, Serialize};

use super::{Platform, account_id, as_handle};
use crate::base::limits::NAME_CHARS;
use crate::base::text::{fold, one_line};
use crate::protocol::Origin;
use crate::store::table::{Groups, Row, Table};

const HANDLES: usize = 8;

/// The host may tell a bot's handles only with a message to that bot, so they are kept.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bot {
    pub channel: String,
    pub account: String,
    /// The agent that was seen to answer for it.
    pub agent: Option<String>,
    /// As the platform spells them.
    pub handles: Vec<String>,
}

impl Row for Bot {
    const KIND: &'static str = "bot";
    type Key = (String, String);
    /// The accounts on each channel.
    type Index = Groups<String, String>;

    fn key(&self) -> Self::Key {
        (self.channel.clone(), self.account.clone())
    }

    fn storage_key(&self) -> String {
        format!("{}:{}", self.channel, self.account)
    }

    fn index(&self, index: &mut Self::Index, present: bool) {
        index.set(self.channel.clone(), self.account.clone(), present);
    }
}

pub(crate) type Bots = Table<Bot>;

impl Bots {
    /// Without an agent, the one that is known stays.
    pub fn learn(&mut self, channel: &str, account: &str, agent: Option<&str>, handles: &[String]) {
        let (channel, account) = (fold(channel), account_id(Some(account)));
        let known = self.get(&(channel.clone(), account.clone()));
        let handles = handles.iter().take(HANDLES).map(|handle| one_line(handle, NAME_CHARS));
        let mut handles: Vec<_> = handles.filter(|handle| !as_handle(handle).is_empty()).collect();
        // A message may tell fewer of them than the host has told before.
        if let Some(known) = known.filter(|known| handles.iter().all(|handle| known.handles.contains(handle)))
        {
            handles.clone_from(&known.handles);
        }
        let bot = Bot {
            channel,
            account,
            agent: agent.map(str::to_owned).or_else(|| known?.agent.clone()),
            handles,
        };
        if !bot.handles.is_empty() && known != Some(&bot) {
            self.put(bot);
        }
    }

    pub fn on<'s>(&'s self, channel: &str) -> impl Iterator<Item = &'s Bot> + use<'s> {
        let channel = channel.to_owned();
        self.by().iter(&channel).map(move |account| &self[&(channel.clone(), account.clone())])
    }
}

/// Whether a message is from the bot with this handle.
pub(crate) fn is_sent_by(origin: &Origin, channel: &str, handle: &str) -> bool {
    // On IRC a sender is nick!user@host, and the host posts some replies as nick_ or nick_2.
    let Some(sender) = origin.sender.as_deref().and_then(|sender| sender.split('!').next()) else {
        return false;
    };
    let (sender, handle) = (as_handle(sender), as_handle(handle));
    // If the bot's nick was taken, its handle is a spare one too, and the plain nick is someone else's.
    let is_its_own = |nick: &str| nick == handle || Some(nick) == spare_of(&handle);
    sender == handle || (Platform::of(channel).has_spare_nicks && spare_of(&sender).is_some_and(is_its_own))
}

fn spare_of(nick: &str) -> Option<&str> {
    nick.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('_')
}
