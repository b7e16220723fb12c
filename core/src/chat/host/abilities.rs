//! What the host can do on each platform besides posting text, as it says in the key `platforms`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::base::text::fold;
use crate::protocol::Origin;

/// A host gets plain notices until it says what more it can do on a platform. It says so under `platforms`,
/// beside `plugins` in a config that has the shape of `openclaw.json`, with these fields under each platform's
/// name: `"platforms": {"discord": {"edits": true, "buttons": 25}}`. `*` stands for any other platform.
/// OpenClaw's plugin fills this in by itself.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Abilities {
    /// Whether it can edit its posts. It then reports the ids of what it posts as `messages`, and sends
    /// `replied` when a person replies to a bot's message.
    pub edits: bool,
    /// How many buttons fit under a post, or under the reply to `/agent list`.
    pub buttons: usize,
    /// The longest text of one post. The host splits what is longer.
    pub post_chars: Option<usize>,
    /// The largest file that it can upload, in bytes. With 0, the chat is only told where the files are.
    pub file_bytes: Option<u64>,
}

/// By the platform's name, or `*` for any other.
#[derive(Default)]
pub(crate) struct Platforms(BTreeMap<String, Abilities>);

impl Platforms {
    pub fn load(host: Option<&Value>) -> Self {
        let said = host.and_then(|host| host["platforms"].as_object()).into_iter().flatten();
        Self(said.filter_map(|(name, it)| Some((fold(name), Abilities::deserialize(it).ok()?))).collect())
    }

    pub fn of(&self, chat: &Origin) -> Abilities {
        let named = |channel: &String| self.0.get(&fold(channel)).or_else(|| self.0.get("*"));
        chat.channel.as_ref().and_then(named).copied().unwrap_or_default()
    }
}
