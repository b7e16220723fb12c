//! The `turns` section. The doc comments on the specs become the manifest's descriptions.

use std::cmp::Reverse;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::limits::{MEMBERS, NAME_CHARS};
use crate::base::ornaments::bare_forms;
use crate::base::problem::Problem;
use crate::base::shape::join;
use crate::base::text::{fold, list, one_line, quoted};
use crate::chat::host::Catalog;
use crate::chat::{Phrases, PlacePattern, Platform, Room};
use crate::feature::Findings;

const EMERGENCY_KEYWORDS: [&str; 6] = ["help", "scared", "hurting", "emergency", "panic", "crisis"];
const GROUP_ADDRESSES: [&str; 5] = ["everyone", "everybody", "all of you", "you all", "@all"];

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct TurnsSpec {
    /// The conversations that take turns, on any platform. Direct messages never do. Default: every group chat.
    #[schemars(extend("x-commas" = true))]
    channels: Vec<String>,
    /// The bots that take turns, by agent id. Other agents are left alone.
    companions: IndexMap<String, CompanionSpec>,
    /// With `advise`, each bot is only told where it stands, and no reply is delayed. With `ordered`, each is
    /// held until those ahead of it have answered, passed or failed, and sees their replies. With `single`, one
    /// bot answers, and the next takes over only if it fails or passes. Default: `advise`.
    mode: Option<Mode>,
    /// Conversations that have a mode of their own. They take turns even if `channels` leaves them out.
    rooms: IndexMap<String, RoomSpec>,
    /// How long a reply stays in what the other bots are told, in milliseconds. Default: 300000.
    #[schemars(range(min = 1))]
    recent_window_ms: Option<u64>,
    /// How many recent replies a bot is told of, and how many Discord posts are read. Default: 15.
    #[schemars(range(min = 1, max = 100))]
    lookback_messages: Option<usize>,
    /// The longest that a bot is held, in milliseconds. It then answers anyway in `ordered` mode, and drops the
    /// message in `single` mode. Default: 60000.
    // The host gives up a message that no agent has taken after 300 s.
    #[schemars(range(max = 240_000))]
    max_hold_ms: Option<u64>,
    /// How long the others wait for a bot that has not received the message, in milliseconds. A companion that
    /// is not in the room costs those behind it this much on each message. Default: 3000.
    #[schemars(range(max = 240_000))]
    arrival_ms: Option<u64>,
    /// In `single` mode, how long the bot that answered a person also gets their next message, in milliseconds.
    /// A mention, a name or a topic still wins. A bot that needs a mention never receives the follow-up, so
    /// turn `requireMention` off for the room. 0 is off. Default: 0.
    #[schemars(range(max = 86_400_000))]
    follow_up_ms: Option<u64>,
    /// Words that suspend the order, and tell every bot to answer now. Default: help, scared, hurting,
    /// emergency, panic and crisis, but none in `single` mode.
    emergency_keywords: Option<Vec<String>>,
    /// Words that let each bot answer once, even in `single` mode. `@all` stands for every mention of the whole
    /// room, such as `@here` or `@channel`. Default: everyone, everybody, all of you, you all and `@all`.
    group_addresses: Option<Vec<String>>,
    /// A token with which to read what bots on other gateways have said on Discord. Its bot needs View Channel,
    /// Read Message History and the Message Content intent. It is never logged or put in a prompt. Default: the
    /// host's Discord token.
    #[serde(rename = "discordBotToken")]
    _discord_bot_token: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-shorthand" = "name"))]
struct CompanionSpec {
    /// What people call the bot. On Discord, use its display name. Default: the agent's name, or else its id.
    name: Option<String>,
    /// Its user id on the platform. Only a bot on another gateway needs this. Such a bot has a place in the
    /// order, but cannot be held or waited for.
    bot_id: Option<String>,
    /// Its place in the order, where 1 is first. A bot that is mentioned or named goes first all the same.
    /// Default: as listed, after those that have one.
    #[schemars(range(min = 1))]
    order: Option<u32>,
    /// In `single` mode, the bot with the most of these words in a message answers it.
    topics: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("x-shorthand" = "mode"))]
struct RoomSpec {
    /// This room's mode. Default: `turns.mode`.
    mode: Option<Mode>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mode {
    #[default]
    Advise,
    Ordered,
    Single,
}

pub(crate) struct Turns {
    channels: Vec<PlacePattern>,
    mode: Mode,
    rooms: Vec<(PlacePattern, Mode)>,
    /// In their order.
    pub(super) companions: Vec<Companion>,
    pub(super) cues: Phrases<Cue>,
    pub(super) window_ms: u64,
    pub(super) lookback: usize,
    pub(super) max_hold_ms: u64,
    pub(super) arrival_ms: u64,
    pub(super) follow_up_ms: u64,
}

pub(super) struct Companion {
    pub agent: String,
    pub name: String,
    /// The others that the host has for its agent.
    pub other_names: Vec<String>,
    pub bot_id: Option<String>,
    /// It runs on another gateway.
    pub is_remote: bool,
}

/// What a phrase in a message stands for. Companions and their topics go by position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cue {
    Emergency { in_single_mode: bool },
    Everyone,
    Name(usize, Likeness),
    Topic(usize, usize),
}

/// How surely a phrase means a companion, the surest first: the longer phrase, then the closer name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Likeness(Reverse<usize>, usize);

impl Likeness {
    pub const BEST: Self = Self(Reverse(usize::MAX), 0);

    /// `distance` is 0 for the companion's name, 1 for another that it has, and 2 for one without ornaments.
    pub fn of(phrase: &str, distance: usize) -> Self {
        Self(Reverse(fold(phrase).len()), distance)
    }
}

/// An error message quotes the value that it found, which here may hold the secret.
pub(crate) fn hide_malformed_token(settings: &mut Value, problems: &mut Vec<Problem>) {
    let mut hide = |pointer: &str, path: &str, expected: &str| {
        let is_malformed = |value: &&mut Value| value.is_array() || (value.is_object() && path != "turns");
        if let Some(value) = settings.pointer_mut(pointer).filter(is_malformed) {
            *value = Value::Null;
            problems.push(Problem::error(path, format!("Expected {expected}.")));
        }
    };
    hide("/turns", "turns", "an object, written {…}");
    hide("/turns/discordBotToken", "turns.discordBotToken", "text, such as \"${DISCORD_BOT_TOKEN}\"");
}

impl Turns {
    pub fn validate(spec: TurnsSpec, catalog: &mut Catalog, findings: &mut Findings<'_>) -> Self {
        let lists = [
            ("turns.channels", Some(&spec.channels)),
            ("turns.emergencyKeywords", spec.emergency_keywords.as_ref()),
            ("turns.groupAddresses", spec.group_addresses.as_ref()),
        ];
        for (path, entries) in lists {
            findings.refuse_blanks(path, entries.map_or(&[], Vec::as_slice));
        }
        findings.refuse_platforms("turns.channels", &spec.channels);
        findings.refuse_platforms("turns.rooms", spec.rooms.keys());
        match spec.companions.len() {
            0 => findings
                .warn("turns.companions", "There are none, so nobody takes turns. List the bots' agents."),
            1..=MEMBERS => {}
            _ => findings.error("turns.companions", format!("There may be at most {MEMBERS}.")),
        }
        let mut listed: Vec<_> = spec.companions.iter().take(MEMBERS).collect();
        listed.sort_by_key(|(_, companion)| companion.order.unwrap_or(u32::MAX));
        let mut companions = Vec::new();
        for (index, (key, companion)) in listed.iter().enumerate() {
            let path = join("turns.companions", key);
            if let Some((twin, _)) = listed[..index].iter().find(|(_, other)| other.order == companion.order)
                && companion.order.is_some()
            {
                findings
                    .warn(&format!("{path}.order"), format!("{twin} has the same order, and goes first."));
            }
            companions.push(companion.validate(key, &path, &companions, catalog, findings));
        }
        let mode = spec.mode.unwrap_or_default();
        let mut rooms: Vec<_> =
            spec.rooms.iter().map(|(id, room)| (PlacePattern::new(id), room.mode.unwrap_or(mode))).collect();
        rooms.sort_by_key(|(pattern, _)| Reverse(pattern.narrowness()));
        Self {
            channels: spec.channels.iter().map(|id| PlacePattern::new(id)).collect(),
            mode,
            rooms,
            cues: cues(&spec, &companions, listed.iter().map(|(_, companion)| &companion.topics)),
            companions,
            window_ms: spec.recent_window_ms.unwrap_or(300_000),
            lookback: spec.lookback_messages.unwrap_or(15),
            max_hold_ms: spec.max_hold_ms.unwrap_or(60_000),
            arrival_ms: spec.arrival_ms.unwrap_or(3_000),
            follow_up_ms: spec.follow_up_ms.unwrap_or(0),
        }
    }

    pub fn summary(&self) -> String {
        let label = |companion: &Companion| {
            format!("{}{}", companion.name, if companion.is_remote { " (on another gateway)" } else { "" })
        };
        format!("Turns: {}.", list(self.companions.iter().map(label)))
    }

    /// The companions that run on this gateway.
    pub fn local_agents(&self) -> impl Iterator<Item = &str> {
        self.companions.iter().filter(|companion| !companion.is_remote).map(|companion| &*companion.agent)
    }

    /// None if the room does not take turns.
    pub(super) fn mode_in(&self, room: &Room) -> Option<Mode> {
        let covering = self.rooms.iter().filter(|(pattern, _)| pattern.covers(room));
        let own = covering.min_by_key(|(pattern, _)| !pattern.names(room)).map(|(_, mode)| *mode);
        let is_listed = self.channels.is_empty() || self.channels.iter().any(|id| id.covers(room));
        own.or(is_listed.then_some(self.mode))
    }

    pub(super) fn companion(&self, agent: &str) -> Option<&Companion> {
        self.companions.iter().find(|companion| companion.agent.eq_ignore_ascii_case(agent))
    }
}

fn cues<'s>(
    spec: &'s TurnsSpec,
    companions: &'s [Companion],
    topics: impl Iterator<Item = &'s Vec<String>>,
) -> Phrases<Cue> {
    let each = |own: &'s Option<Vec<String>>, default: &[&'static str], cue| {
        let words: Vec<&str> =
            own.as_ref().map_or(default.to_vec(), |own| own.iter().map(|word| &**word).collect());
        words.into_iter().map(move |word| (word, cue))
    };
    let emergency = Cue::Emergency { in_single_mode: spec.emergency_keywords.is_some() };
    let names: Vec<_> = companions.iter().map(Companion::ways_to_call).collect();
    let names = names.iter().enumerate().flat_map(|(at, names)| {
        names.iter().map(move |(name, distance)| (&**name, Cue::Name(at, Likeness::of(name, *distance))))
    });
    let topics = topics.enumerate().flat_map(|(at, topics)| {
        topics.iter().enumerate().map(move |(nth, topic)| (topic.as_str(), Cue::Topic(at, nth)))
    });
    let emergencies = each(&spec.emergency_keywords, &EMERGENCY_KEYWORDS, emergency);
    let addresses = each(&spec.group_addresses, &GROUP_ADDRESSES, Cue::Everyone);
    let has_crowd = addresses.clone().any(|(word, _)| Platform::crowds().any(|crowd| fold(word) == crowd));
    let crowds = Platform::crowds().filter(|_| has_crowd).map(|crowd| (crowd, Cue::Everyone));
    Phrases::new(emergencies.chain(addresses).chain(crowds).chain(names).chain(topics))
}

impl Companion {
    /// Each with its distance, as [`Likeness::of`] takes it.
    fn ways_to_call(&self) -> Vec<(String, usize)> {
        let others = self.other_names.iter().map(|name| (name.clone(), 1));
        let bare = self.other_names.iter().chain([&self.name]).flat_map(|name| bare_forms(name));
        [(self.name.clone(), 0)].into_iter().chain(others).chain(bare.map(|name| (name, 2))).collect()
    }
}

impl CompanionSpec {
    fn validate(
        &self,
        key: &str,
        path: &str,
        earlier: &[Companion],
        catalog: &mut Catalog,
        findings: &mut Findings<'_>,
    ) -> Companion {
        let given = |text: &Option<String>| {
            text.as_ref().map(|text| one_line(text, NAME_CHARS)).filter(|text| !text.is_empty())
        };
        let bot_id = given(&self.bot_id);
        // A bot elsewhere is not taken for an agent here whose name merely resembles its own.
        let is_elsewhere = bot_id.is_some() && catalog.is_complete && !catalog.has_exactly(key);
        let local = if is_elsewhere { Err(String::new()) } else { catalog.resolve(key) };
        let is_remote = local.is_err();
        let agent = match local {
            Err(why) if bot_id.is_none() => {
                findings.error(path, format!("{why} A bot on another gateway needs its botId."));
                fold(key)
            }
            local => local.unwrap_or_else(|_| fold(key)),
        };
        if earlier.iter().any(|other| other.agent == agent) {
            findings.error(path, format!("{agent} is listed twice. Keep one entry."));
        }
        findings.refuse_blanks(&format!("{path}.topics"), &self.topics);
        let mut other_names = catalog.get(&agent).map(|agent| agent.names.clone()).unwrap_or_default();
        let name =
            given(&self.name).or(other_names.first().cloned()).unwrap_or_else(|| one_line(key, NAME_CHARS));
        other_names.retain(|other| *other != name);
        let bare = bare_forms(&name).pop();
        if let Some(twin) = earlier.iter().find(|other| fold(&other.name) == fold(&name)) {
            findings.warn(
                path,
                format!("{} has the same name, so people cannot call just one. Rename one.", twin.agent),
            );
        } else if let Some(bare) = bare
            && let Some(twin) = earlier.iter().find(|other| bare_forms(&other.name).contains(&bare))
        {
            let (twin, bare) = (&twin.agent, quoted(&bare));
            findings.warn(path, format!("People will call both it and {twin} {bare}. Rename one."));
        }
        Companion { agent, name, other_names, bot_id, is_remote }
    }
}
