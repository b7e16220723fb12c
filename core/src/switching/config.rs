//! The `switching` section. The doc comments on the specs become the manifest's descriptions.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::shape::join;
use crate::base::text::{count, fold, quoted};
use crate::chat::host::Catalog;
use crate::chat::rights::{AllowLists, Rights};
use crate::chat::{Inbound, Phrases, Place, PlacePattern, Senders};
use crate::feature::{Findings, Section};
use crate::protocol::Origin;

/// The words that name the master wherever an agent is named.
const MASTER_WORDS: [&str; 2] = ["master", "default"];

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct SwitchingSpec {
    /// The master: the agent that answers where no rule or switch applies and no binding names an agent. A
    /// binding for a whole account or channel counts, and OpenClaw writes those by itself when a gateway gets
    /// its second agent. Default: the host's own routing.
    default_agent: Option<String>,
    /// Rules that route messages. The first rule whose text matches wins. Next comes the conversation's switch,
    /// then the first rule that has only filters, then `defaultAgent`. Slash commands match no text.
    rules: Vec<RuleSpec>,
    /// For an agent, the only senders besides the owner who may reach it and its tools, by a switch, a rule or
    /// a hand-off. `"*"` is anyone. An agent that is not listed is open to those whose own bot has its tools.
    /// This does not undo the host's own routing.
    allow: IndexMap<String, AllowedSpec>,
}

// Taken for absent, a null would open the agent to all.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-not-null" = true, "x-commas" = true))]
struct AllowedSpec(Vec<String>);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct RuleSpec {
    /// A name for the rule, which `/agent` shows.
    id: Option<String>,
    /// The id or name of the agent that answers. Required.
    agent: Option<String>,
    /// The rule applies only on these platforms, such as `telegram`. Default: all.
    #[schemars(extend("x-commas" = true))]
    channels: Vec<String>,
    /// The rule applies only in these conversations. Default: all.
    #[schemars(extend("x-commas" = true))]
    conversations: Vec<String>,
    /// The rule applies only to these senders, such as `telegram:42`. Default: all.
    #[schemars(extend("x-commas" = true))]
    senders: Vec<String>,
    /// Routes one message that begins with any of these. Mentions may come first, if one of them is the bot's.
    /// The agent gets the whole message.
    prefix: Vec<String>,
    /// Routes one message that contains any of these, as whole words.
    keywords: Vec<String>,
    /// Switches the conversation when a message contains any of these. From a sender who is not authorised, it
    /// routes only that one message.
    sticky: Vec<String>,
}

/// All of the config that switching sees.
#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub switching: &'a Section<Switching>,
    pub catalog: &'a Catalog,
    pub rights: &'a Rights,
}

pub(crate) struct Switching {
    pub default_agent: Option<String>,
    pub(super) master: Option<String>,
    rules: Vec<Rule>,
    /// The positions of the rules that have filters only.
    standing: Vec<usize>,
    phrases: Phrases<(usize, Trigger)>,
    allow: BTreeMap<String, Senders>,
    named_chats: Vec<String>,
}

pub(super) struct Rule {
    pub label: String,
    pub agent: String,
    channels: Vec<String>,
    conversations: Vec<PlacePattern>,
    senders: Senders,
}

/// In the order in which they count when a message has several of one rule.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trigger {
    Sticky,
    Keyword,
    Prefix,
}

impl Switching {
    pub fn validate(spec: SwitchingSpec, catalog: &mut Catalog, findings: &mut Findings<'_>) -> Self {
        let host_default = catalog.host_default().map(|agent| agent.id.clone());
        let default_agent = spec.default_agent.as_ref().map(|name| {
            findings.check("switching.defaultAgent", resolve(catalog, host_default.as_ref(), name))
        });
        let master = default_agent.clone().or(host_default);
        let mut rules = Vec::new();
        let mut ids = BTreeMap::new();
        for (index, rule) in spec.rules.iter().enumerate() {
            let path = format!("switching.rules[{index}]");
            let named =
                rule.agent.as_ref().ok_or_else(|| "Required. Name the agent that answers.".to_owned());
            let agent = named.and_then(|name| resolve(catalog, master.as_ref(), name));
            let agent = findings.check(&format!("{path}.agent"), agent);
            if let Some(twin) = rule.id.as_ref().and_then(|id| ids.insert(fold(id), index)) {
                findings.warn(&format!("{path}.id"), format!("rules[{twin}] has the same id. Rename one."));
            }
            rule.check_lists(&path, findings);
            rules.push(rule.to_rule(index, agent));
        }
        let mut allow = BTreeMap::new();
        for (name, AllowedSpec(senders)) in &spec.allow {
            let path = join("switching.allow", name);
            findings.refuse_blanks(&path, senders);
            let agent = findings.check(&path, resolve(catalog, master.as_ref(), name));
            if allow.insert(agent.clone(), Senders::new(senders)).is_some() {
                findings.error(&path, format!("{agent} is listed twice. Join the two lists."));
            }
        }
        let numbered = || spec.rules.iter().enumerate();
        let phrases = numbered().flat_map(|(index, rule)| {
            rule.triggers().map(move |(phrase, trigger)| (phrase, (index, trigger)))
        });
        let standing =
            numbered().filter(|(_, rule)| rule.triggers().next().is_none()).map(|(index, _)| index);
        Self {
            default_agent,
            master,
            rules,
            standing: standing.collect(),
            phrases: Phrases::new(phrases),
            allow,
            named_chats: spec.rules.iter().flat_map(|rule| rule.conversations.clone()).collect(),
        }
    }

    pub fn summary(&self) -> String {
        format!("Switching: {}.", count(self.rules.len(), "rule"))
    }

    /// The first rule that the text sets off. A prefix may follow a mention of the bot.
    pub(super) fn triggered(&self, inbound: &Inbound<'_>) -> Option<(&Rule, Trigger)> {
        let Inbound { origin, place, text, .. } = inbound;
        self.phrases.find(text).next()?;
        let starts = inbound.starts();
        let found = self.phrases.find_also_at(text, &starts).filter(|(at, (index, trigger))| {
            (*trigger != Trigger::Prefix || starts.contains(at)) && self.rules[*index].covers(origin, place)
        });
        found.map(|(_, meaning)| *meaning).min().map(|(index, trigger)| (&self.rules[index], trigger))
    }

    pub(super) fn standing_rule(&self, origin: &Origin, place: &Place) -> Option<&Rule> {
        self.standing.iter().map(|index| &self.rules[*index]).find(|rule| rule.covers(origin, place))
    }

    /// The label and agent of each rule that some message of this sender's could set off here.
    pub fn rules_covering<'s>(
        &'s self,
        origin: &Origin,
        place: &Place,
    ) -> impl Iterator<Item = (&'s str, &'s str)> {
        let open = self.rules.iter().filter(|rule| rule.covers(origin, place));
        open.map(|rule| (&*rule.label, &*rule.agent))
    }

    /// The chats that rules name, as the operator wrote them.
    pub fn named_chats(&self) -> &[String] {
        &self.named_chats
    }
}

pub(super) fn master_named<'m>(name: &str, master: Option<&'m String>) -> Option<&'m String> {
    master.filter(|_| MASTER_WORDS.contains(&fold(name).as_str()))
}

/// An agent whose id is `master` or `default` keeps it here, so that an allow list cannot miss it.
fn resolve(catalog: &mut Catalog, master: Option<&String>, name: &str) -> Result<String, String> {
    let master = master_named(name, master).filter(|_| catalog.get(&fold(name)).is_none());
    master.cloned().map_or_else(|| catalog.resolve(name), Ok)
}

impl RuleSpec {
    fn triggers(&self) -> impl Iterator<Item = (&str, Trigger)> {
        [(&self.prefix, Trigger::Prefix), (&self.keywords, Trigger::Keyword), (&self.sticky, Trigger::Sticky)]
            .into_iter()
            .flat_map(|(phrases, trigger)| phrases.iter().map(move |phrase| (phrase.as_str(), trigger)))
    }

    fn check_lists(&self, path: &str, findings: &mut Findings<'_>) {
        let lists = [
            ("channels", &self.channels),
            ("conversations", &self.conversations),
            ("senders", &self.senders),
            ("prefix", &self.prefix),
            ("keywords", &self.keywords),
            ("sticky", &self.sticky),
        ];
        for (key, entries) in lists {
            findings.refuse_blanks(&format!("{path}.{key}"), entries);
        }
        findings.refuse_platforms(&format!("{path}.conversations"), &self.conversations);
        let is_chat_id = |entry: &&String| entry.contains([':', '#']) || entry.trim().parse::<i128>().is_ok();
        if let Some(id) = self.channels.iter().find(is_chat_id) {
            let fix = "These are platforms, such as \"telegram\". Put it in \"conversations\".";
            findings.error(&format!("{path}.channels"), format!("{} is a chat's id. {fix}", quoted(id)));
        }
        if lists.iter().all(|(_, entries)| entries.is_empty()) {
            findings.warn(path, "It has no filter and no text, so it takes every chat, bound ones too.");
        }
    }

    fn to_rule(&self, index: usize, agent: String) -> Rule {
        Rule {
            label: self.id.as_ref().map_or_else(|| format!("number {}", index + 1), |id| quoted(id)),
            agent,
            channels: self.channels.iter().map(|channel| fold(channel)).collect(),
            conversations: self.conversations.iter().map(|id| PlacePattern::new(id)).collect(),
            senders: Senders::new(&self.senders),
        }
    }
}

impl Rule {
    fn covers(&self, origin: &Origin, place: &Place) -> bool {
        (self.channels.is_empty() || self.channels.contains(&place.room.channel))
            && (self.conversations.is_empty() || self.conversations.iter().any(|id| id.covers(&place.room)))
            && (self.senders.is_empty() || self.senders.lists(origin))
    }
}

/// The section's `allow`, which the other features obey too.
pub(crate) fn allow_lists(section: &Section<Switching>) -> AllowLists {
    match section {
        Section::Absent => AllowLists::default(),
        Section::Disabled(errors) => AllowLists::Unknown(errors.clone()),
        Section::Valid(switching) => AllowLists::Known(switching.allow.clone()),
    }
}
