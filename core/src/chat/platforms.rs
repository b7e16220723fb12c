//! What differs between chat platforms. What a host can do on each is the host's to say: see `host/abilities.rs`.

pub(crate) const WEBCHAT: &str = "webchat";

pub(crate) struct Platform {
    name: &'static str,
    /// None if Troupe cannot write a mention there.
    pub mentions: Option<MentionForm>,
    /// How a mention of the whole room begins, as the host passes it on.
    crowds: &'static [&'static str],
    /// A mention reaches a bot without an id that the other bots know, so any may be the one that is meant.
    pub hides_who_is_mentioned: bool,
    /// Each bot has its own id for a person, and its own text of a message. Only the message's id is shared.
    pub has_ids_per_app: bool,
    /// Two chats' ids may differ in case alone.
    pub is_case_sensitive: bool,
    /// A mention is the handle alone, with no `@`.
    pub has_bare_mentions: bool,
    /// A bot whose nick is taken goes by `nick_` or `nick_2`.
    pub has_spare_nicks: bool,
    /// The host can read what bots on other gateways have posted.
    pub has_history: bool,
    /// Groups, and only those, have negative ids.
    pub has_negative_groups: bool,
    /// Whether a chat could have this id.
    pub is_chat_id: fn(&str) -> bool,
    /// Whether the id alone shows that a chat is a direct one.
    pub is_direct_id: fn(&str) -> bool,
}

pub(crate) struct MentionForm {
    /// What a handle has to look like, for an error message.
    pub handle: &'static str,
    pub fits: fn(&str) -> bool,
    /// From a handle and a name.
    pub write: fn(&str, &str) -> String,
}

const OTHER: Platform = Platform {
    name: "",
    mentions: None,
    crowds: &["@all"],
    hides_who_is_mentioned: false,
    has_ids_per_app: false,
    is_case_sensitive: false,
    has_bare_mentions: false,
    has_spare_nicks: false,
    has_history: false,
    has_negative_groups: false,
    is_chat_id: |_| true,
    is_direct_id: |_| false,
};

static PLATFORMS: [Platform; 11] = [
    Platform {
        name: "telegram",
        mentions: Some(MentionForm {
            handle: "a username, such as \"@rex_bot\"",
            fits: |id| id.starts_with(|c: char| c.is_ascii_alphabetic()) && is_made_of(id, "_"),
            write: |id, _| format!("@{id}"),
        }),
        has_negative_groups: true,
        is_chat_id: |id| id.parse::<i64>().is_ok() || id.starts_with('@'),
        is_direct_id: |id| id.starts_with(|c: char| c.is_ascii_digit()),
        ..OTHER
    },
    Platform {
        name: "discord",
        mentions: Some(MentionForm {
            handle: "a user id, all digits",
            fits: |id| id.chars().all(|c| c.is_ascii_digit()),
            write: |id, _| format!("<@{id}>"),
        }),
        crowds: &["@everyone", "@here"],
        hides_who_is_mentioned: true,
        has_history: true,
        ..OTHER
    },
    Platform {
        name: "slack",
        mentions: Some(MentionForm {
            handle: "a member id, such as \"U024BE7LH\"",
            fits: |id| id.starts_with(['U', 'W']) && is_made_of(id, "") && id == id.to_ascii_uppercase(),
            write: |id, _| format!("<@{id}>"),
        }),
        crowds: &["<!everyone", "<!here", "<!channel", "@channel"],
        ..OTHER
    },
    Platform {
        name: "feishu",
        mentions: Some(MentionForm {
            handle: "an open id, which starts with \"ou_\"",
            fits: |id| id.starts_with("ou_") && is_made_of(id, "_-"),
            write: |id, name| format!("<at user_id=\"{id}\">{}</at>", name.replace(['<', '>'], "")),
        }),
        crowds: &["@_all", "<at user_id=\"all\""],
        hides_who_is_mentioned: true,
        has_ids_per_app: true,
        ..OTHER
    },
    Platform {
        name: "irc",
        mentions: Some(MentionForm {
            handle: "a nick",
            fits: |id| !id.starts_with(|c: char| c.is_ascii_digit()) && is_made_of(id, "_-[]\\`^{}|"),
            write: |id, _| format!("{id}:"),
        }),
        has_bare_mentions: true,
        has_spare_nicks: true,
        is_direct_id: |id| !id.contains(['#', '&']),
        ..OTHER
    },
    Platform { name: "matrix", crowds: &["@room"], is_case_sensitive: true, ..OTHER },
    Platform { name: "signal", is_case_sensitive: true, ..OTHER },
    Platform { name: "googlechat", is_case_sensitive: true, ..OTHER },
    Platform { name: "imessage", ..OTHER },
    Platform { name: "whatsapp", ..OTHER },
    Platform { name: WEBCHAT, ..OTHER },
];

impl Platform {
    pub fn of(channel: &str) -> &'static Self {
        PLATFORMS.iter().find(|platform| platform.name == channel).unwrap_or(&OTHER)
    }

    pub fn is_known(channel: &str) -> bool {
        PLATFORMS.iter().any(|platform| platform.name == channel)
    }

    /// Those of every platform, since people type the one that they are used to wherever they are.
    pub fn crowds() -> impl Iterator<Item = &'static str> {
        PLATFORMS.iter().flat_map(|platform| platform.crowds).copied()
    }
}

fn is_made_of(id: &str, others: &str) -> bool {
    id.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}
