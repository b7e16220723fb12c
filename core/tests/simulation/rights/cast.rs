//! The people, their chats and the gateway's configs, and what each of them should be able to do.

use std::sync::Arc;

use serde_json::{Value, json};
use troupe_core::{Config, NoFiles, Origin};

use crate::configs::Setup;
use crate::support::merged;

/// Only the first lets nobody run a command.
pub const TEAMS: [&str; 5] = ["safe", "tools", "checked", "cli", "coders"];
/// Only `ops` can run commands. It answers the developer's direct chat, and the group "desk" by the host's routing.
pub const AGENTS: [&str; 3] = ["main", "desk", "ops"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Person {
    Terminal,
    Owner,
    /// The host authorises them for commands.
    Admin,
    Guest,
    /// Some configs list them in `requesters` and `switching.allow`.
    Listed,
    /// They write only in their direct chat.
    Developer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Chat {
    None,
    Direct(Person),
    Group(usize),
}

pub const PEOPLE: [Person; 6] =
    [Person::Terminal, Person::Owner, Person::Admin, Person::Guest, Person::Listed, Person::Developer];
/// A rule keeps this group, whose own agent is `ops`, on `desk`.
pub const HELPDESK: Chat = Chat::Group(2);

#[derive(Clone, Copy)]
pub struct Facts {
    pub has_owner: bool,
    pub has_lists: bool,
}

pub struct Setups {
    pub facts: Facts,
    pub sound: Setup,
    /// Its `switching` has an error.
    pub mistyped: Setup,
}

impl Person {
    pub fn is_authorized(self) -> bool {
        matches!(self, Self::Terminal | Self::Owner | Self::Admin)
    }

    pub fn origin_in(self, chat: Chat) -> Origin {
        let (conversation, session) = match chat {
            Chat::None => return Origin::agent("main").in_session("agent:main:cron:1"),
            // The host's default gives all direct chats one session.
            Chat::Direct(person) => ((person as usize).to_string(), "main".to_owned()),
            Chat::Group(number) => (format!("-{number}"), format!("telegram:group:-{number}")),
        };
        let agent = if self == Self::Developer { "ops" } else { "main" };
        let mut origin = Origin::agent(agent)
            .in_session(format!("agent:{agent}:{session}"))
            .in_chat("telegram", conversation);
        (origin.sender, origin.group) =
            (Some((self as usize).to_string()), Some(matches!(chat, Chat::Group(_))));
        origin.authorized = Some(self.is_authorized());
        origin
    }
}

impl Chat {
    pub fn of(origin: &Origin) -> Self {
        let Some(id) = origin.conversation.as_deref() else { return Self::None };
        let number = id.trim_start_matches('-').parse().expect("a chat's id is a number");
        if id.starts_with('-') { Self::Group(number) } else { Self::Direct(PEOPLE[number]) }
    }
}

impl Facts {
    pub fn sees_all(self, person: Person) -> bool {
        person == Person::Terminal || (person == Person::Owner && self.has_owner)
    }

    pub fn keeps_gateway(self, person: Person) -> bool {
        self.sees_all(person) || (!self.has_owner && person.is_authorized())
    }

    pub fn may_run_commands(self, person: Person) -> bool {
        self.sees_all(person) || person == Person::Developer || (person == Person::Listed && self.has_lists)
    }
}

pub fn setups() -> Vec<Setups> {
    let facts = [[true, true], [true, false], [false, true], [false, false]];
    let setups = |[has_owner, has_lists]: [bool; 2]| {
        let facts = Facts { has_owner, has_lists };
        Setups { facts, sound: setup(facts, json!({})), mistyped: setup(facts, json!({ "alow": {} })) }
    };
    facts.map(setups).into()
}

fn setup(facts: Facts, mistake: Value) -> Setup {
    let id = |person: Person| format!("telegram:{}", person as usize);
    let listed = facts.has_lists.then(|| json!([id(Person::Listed), id(Person::Developer)]));
    let harmless = json!({ "role": "r", "max_parallel": 4, "tools": { "allow": ["sessions_list"] } });
    let team = |member: &Value, more: Value| {
        let memory = json!({ "stores": { "events": { "retention": "persistent" } } });
        let members = json!({ "a": member, "b": harmless });
        merged(
            json!({ "description": "d", "coordination": "peer", "members": members, "shared_memory": memory }),
            more,
        )
    };
    let gate = json!({ "gates": { "COMPLETED": { "verify": ["make"] } } });
    let rules = json!([{ "agent": "ops", "keywords": ["deploy"], "conversations": ["-0"] }, { "agent": "desk", "conversations": ["-2"] }]);
    let allow = listed.as_ref().map(|listed| json!({ "ops": listed }));
    let settings = json!({
        "teams": {
            "safe": team(&harmless, json!({})),
            "tools": team(&json!({ "role": "r", "max_parallel": 4 }), json!({ "requesters": listed })),
            "checked": team(&harmless, json!({ "workflow": gate })),
            "cli": team(&json!({ "role": "r", "cli": "claude" }), json!({})),
            "coders": team(&harmless, json!({ "projects": ["shop"] })),
        },
        "projects": { "shop": { "path": "/repo" } },
        "switching": merged(json!({ "rules": rules, "allow": allow }), mistake.clone()),
        "handoff": { "maxChatWords": 20 },
    });
    let chat_only = json!({ "tools": { "profile": "messaging" } });
    let host = json!({
        "agents": { "entries": { "main": chat_only, "desk": chat_only, "ops": {} } },
        "commands": { "ownerAllowFrom": facts.has_owner.then(|| [id(Person::Owner)]) },
        "plugins": { "entries": { "troupe": { "config": settings } } },
    });
    let config = Config::load(&host, &NoFiles);
    assert_eq!(config.problems().is_empty(), mistake == json!({}), "{:?}", config.problems());
    Setup { settings, config: Arc::new(config), has_buttons: false }
}
