//! The builders of `switching`, `turns` and `handoff`.

use serde::Serialize;

builder! {
    /// Which agent answers a chat.
    #[derive(Default)]
    Switching {
        default_agent: text = "defaultAgent",
        rule: added<Rule> = "rules",
        allow: named<&[&str]> = "allow",
    }
}

builder! {
    /// A rule of [`Switching`].
    Rule {
        id: text = "id",
        channels: texts = "channels",
        conversations: texts = "conversations",
        senders: texts = "senders",
        prefix: texts = "prefix",
        keywords: texts = "keywords",
        sticky: texts = "sticky",
    }
}

impl Rule {
    /// A rule that routes to this agent.
    pub fn to(agent: &str) -> Self {
        let mut rule = Self(Default::default());
        rule.0.set("agent", agent);
        rule
    }
}

builder! {
    /// Turn-taking between bots that share a room.
    #[derive(Default)]
    Turns {
        channels: texts = "channels",
        companion: named<Companion> = "companions",
        mode: value<TurnMode> = "mode",
        room: named<TurnMode> = "rooms",
        recent_window: milliseconds = "recentWindowMs",
        lookback_messages: value<usize> = "lookbackMessages",
        max_hold: milliseconds = "maxHoldMs",
        arrival: milliseconds = "arrivalMs",
        follow_up: milliseconds = "followUpMs",
        emergency_keywords: texts = "emergencyKeywords",
        group_addresses: texts = "groupAddresses",
    }
}

builder! {
    /// A bot that takes [`Turns`].
    #[derive(Default)]
    Companion {
        name: text = "name",
        bot_id: text = "botId",
        order: value<u32> = "order",
        topics: texts = "topics",
    }
}

/// How bots share a room.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TurnMode {
    /// Each is told what the others have said.
    Advise,
    /// They answer one by one.
    Ordered,
    /// One answers.
    Single,
}

builder! {
    /// Hand-offs between bots. The default turns them on for all agents.
    #[derive(Default)]
    Handoff {
        agents: texts = "agents",
        shared_dir: text = "sharedDir",
        max_chat_words: value<usize> = "maxChatWords",
        max_hops: value<usize> = "maxHops",
        timeout: milliseconds = "timeoutMs",
        identity: named<&str> = "identities",
        spill_long_replies: value<bool> = "spillLongReplies",
    }
}
