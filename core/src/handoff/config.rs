//! The `handoff` section. The doc comments on the specs become the manifest's descriptions.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::policy::AgentToAgent;
use crate::base::refusal::{Refusal, refusal, refuse};
use crate::base::shape::join;
use crate::base::text::{fold, list, quoted};
use crate::chat::host::{Catalog, is_generated_agent};
use crate::chat::rights::{Rights, Target};
use crate::chat::{bare_handle, first_words, handle_form, is_crowd, mention};
use crate::feature::tools::Tools;
use crate::feature::{ConfigFiles, Findings, Section};
use crate::protocol::Origin;

const ANY: &str = "*";

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-switch" = true))]
pub(crate) struct HandoffSpec {
    /// Two or more agents that take part, by id or name. The agents that setup makes for team members never do.
    /// The host's `tools.agentToAgent` must allow both ends of a hand-off. Default: all.
    #[schemars(extend("x-commas" = true))]
    agents: Option<Vec<String>>,
    /// The folder where long texts are saved, relative to the host's state folder. It may not be that folder,
    /// or one above it. Nothing in it is ever deleted. Default: `shared`.
    shared_dir: Option<String>,
    /// A text with more words goes into a file, and the chat gets its first words and the path. A Han character
    /// counts as a word, and so do three letters of kana or Thai, or 15 characters of any kind. Default: 300.
    #[schemars(range(min = 1, max = 10_000))]
    max_chat_words: Option<usize>,
    /// How many hand-offs one chain may have, over all of its branches. Default: 8.
    #[schemars(range(min = 1, max = 100))]
    max_hops: Option<usize>,
    /// How long a receiver may work, or wait for an answer, in milliseconds. The gateway's downtime does not
    /// count. Default: 1800000.
    #[schemars(range(min = 1))]
    timeout_ms: Option<u64>,
    /// The handle by which each bot is mentioned, by agent or account: `{"rex": "@rex_bot"}`, or one for each
    /// platform, as in `{"rex": {"discord": "1234"}}`. Without a handle the mention is left out, and the agent
    /// is still woken. Default: what Telegram, Discord, Slack, Feishu and IRC say.
    identities: IndexMap<String, IdentitySpec>,
    /// Whether models' long final replies in groups go into files too. This turns off streaming in every chat.
    /// Default: false.
    spill_long_replies: bool,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-shorthand" = "*"))]
struct IdentitySpec(IndexMap<String, String>);

/// How much of a text that went into a file is shown in the chat.
const OPENING_WORDS: usize = 40;

/// All of the config that hand-offs see.
#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub handoff: &'a Section<Handoff>,
    /// Whether the section, if it is absent, may only be hidden by an error elsewhere.
    pub may_be_hidden: bool,
    pub catalog: &'a Catalog,
    pub rights: &'a Rights,
    pub tools: &'a Tools,
}

pub(crate) struct Handoff {
    /// None if all take part.
    pub agents: Option<Vec<String>>,
    pub(super) shared_dir: String,
    pub(super) max_words: usize,
    pub(super) max_hops: usize,
    pub(super) timeout_ms: u64,
    /// Those for one platform first.
    identities: Vec<Identity>,
    pub(super) spills_replies: bool,
    pub policy: AgentToAgent,
}

pub(super) struct Identity {
    pub owner: Owner,
    /// None for every platform.
    pub channel: Option<String>,
    pub handle: String,
}

#[derive(Clone, PartialEq)]
pub(super) enum Owner {
    Agent(String),
    Account(String),
}

impl Handoff {
    pub fn validate(
        spec: HandoffSpec,
        host: Option<&Value>,
        catalog: &mut Catalog,
        files: &dyn ConfigFiles,
        findings: &mut Findings<'_>,
    ) -> Self {
        let listed = spec.agents.filter(|agents| !agents.iter().any(|agent| agent.trim() == ANY));
        let agents = listed.map(|names| participants(&names, catalog, findings));
        let shared_dir = spec.shared_dir.as_deref().map_or("shared", str::trim);
        if shared_dir.is_empty() {
            findings.error("handoff.sharedDir", "It is blank. Name a folder, or remove it.");
        }
        let mut identities = Vec::new();
        for (name, IdentitySpec(handles)) in &spec.identities {
            let path = join("handoff.identities", name);
            let owner = match catalog.resolve(name) {
                Err(_) if catalog.binds_account(name) => Owner::Account(fold(name)),
                agent => Owner::Agent(findings.check(&path, agent)),
            };
            for (channel, handle) in handles {
                let path = if channel == ANY { path.clone() } else { join(&path, channel) };
                let channel = Some(fold(channel)).filter(|channel| channel != ANY);
                findings.check(&path, check_handle(channel.as_deref(), handle));
                if channel.as_deref().is_some_and(|channel| !catalog.may_have_channel(channel)) {
                    findings.warn(
                        &path,
                        "No platform has this name. Write it as in \"channels\", such as \"telegram\".",
                    );
                }
                identities.push(Identity { owner: owner.clone(), channel, handle: handle.trim().to_owned() });
            }
        }
        identities.sort_by_key(|identity| identity.channel.is_none());
        let handoff = Self {
            agents,
            shared_dir: files.locate(shared_dir),
            max_words: spec.max_chat_words.unwrap_or(300),
            max_hops: spec.max_hops.unwrap_or(8),
            timeout_ms: spec.timeout_ms.unwrap_or(1_800_000),
            identities,
            spills_replies: spec.spill_long_replies,
            policy: AgentToAgent::load(host),
        };
        // Every participant may read all that is in it, and the state folder holds the gateway's secrets.
        if std::path::Path::new(&files.locate(".")).starts_with(&handoff.shared_dir) && host.is_some() {
            findings
                .error("handoff.sharedDir", "It holds the host's state folder. Name a folder of its own.");
        }
        if let Some(why) = handoff.policy.obstacle(handoff.agents.iter().flatten().map(String::as_str)) {
            findings.warn("handoff", why);
        }
        handoff
    }

    pub fn summary(&self) -> String {
        format!("Hand-offs: {}.", self.agents.as_ref().map_or("all agents".to_owned(), list))
    }

    pub fn includes(&self, agent: &str) -> bool {
        !agent.is_empty()
            && !is_generated_agent(agent)
            && self.agents.as_ref().is_none_or(|agents| agents.iter().any(|own| own == agent))
    }

    /// The handles that the operator wrote for an agent's bot.
    pub fn written_handles<'s>(&'s self, channel: &str, agent: &str, account: &str) -> Vec<&'s str> {
        let own = self.identities_on(channel).filter(|identity| match &identity.owner {
            Owner::Agent(owner) => owner == agent,
            Owner::Account(owner) => owner == account,
        });
        // Only the operator can know how another platform writes a mention.
        let usable = own.filter(|identity| identity.channel.is_some() || handle_form(channel).is_some());
        usable.map(|identity| &*identity.handle).collect()
    }

    pub(super) fn identities_on<'s>(&'s self, channel: &str) -> impl Iterator<Item = &'s Identity> {
        self.identities
            .iter()
            .filter(move |identity| identity.channel.as_ref().is_none_or(|own| own == channel))
    }
}

fn participants(names: &[String], catalog: &mut Catalog, findings: &mut Findings<'_>) -> Vec<String> {
    findings.refuse_blanks("handoff.agents", names);
    let mut agents = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let agent = findings.check(&format!("handoff.agents[{index}]"), catalog.resolve(name));
        if !agents.contains(&agent) {
            agents.push(agent);
        }
    }
    if agents.len() < 2 {
        findings.error("handoff.agents", "A hand-off takes two agents. List more, or remove this for all.");
    }
    agents
}

fn check_handle(channel: Option<&str>, handle: &str) -> Result<(), String> {
    let bare = bare_handle(handle);
    if bare.is_empty() || bare.contains(char::is_whitespace) || is_crowd(bare) {
        return Err(format!("{} is not one bot's handle.", quoted(handle)));
    }
    match channel.and_then(|channel| Some((channel, handle_form(channel)?))) {
        Some((channel, form)) if mention(channel, handle, "").is_none() => {
            Err(format!("{} cannot be mentioned on {channel}. It takes {form}.", quoted(handle)))
        }
        _ => Ok(()),
    }
}

impl<'a> Settings<'a> {
    pub(super) fn valid(self) -> Result<&'a Handoff, Refusal> {
        match self.handoff {
            Section::Valid(handoff) => Ok(handoff),
            Section::Disabled(errors) => {
                refuse!(Config, "Hand-offs are off until the operator fixes their config: {errors}")
            }
            Section::Absent => {
                refuse!(Config, "Hand-offs are off: Troupe's config has no \"handoff\" section.")
            }
        }
    }

    /// Whether hand-offs are off through a mistake, and not because the operator took them out.
    pub(super) fn is_faulty(self) -> bool {
        match self.handoff {
            Section::Valid(_) => false,
            Section::Disabled(_) => true,
            Section::Absent => self.may_be_hidden,
        }
    }

    /// A hand-off gives a person no agent and no tool that they would not get by asking their own bot.
    pub(super) fn check_allowed(self, agent: &str, person: &Origin) -> Result<(), Refusal> {
        let asker = self.rights.asker(person);
        let reach = asker.reach(&person.agent, agent, Target::Woken(agent));
        reach.map_err(|barrier| {
            refusal!(Forbidden, "{} Tell the person who asked.", barrier.explain(agent, asker))
        })
    }
}

impl Handoff {
    /// A short task does not count against the content.
    pub(super) fn is_too_long(&self, task: &str, content: &str) -> bool {
        [task, content].iter().any(|text| first_words(text, self.max_words).is_some())
            || first_words(&format!("{task} {content}"), self.max_words + OPENING_WORDS).is_some()
    }

    /// The text, or its first words if it is long.
    pub(super) fn opening(&self, text: &str) -> String {
        first_words(text, OPENING_WORDS.min(self.max_words.div_ceil(4)))
            .map_or_else(|| text.to_owned(), |start| format!("{start}…"))
    }
}
