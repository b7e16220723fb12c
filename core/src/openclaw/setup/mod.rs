//! Plans the changes to `openclaw.json` that `openclaw troupe setup` makes, and their removal.

mod edits;
mod fallbacks;
mod handoff;
mod live;
mod needs;
mod outsiders;
mod paths;
mod plugin_ui;
mod projects;
mod rooms;
mod starter;

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::name::Name;
use crate::base::problem::Severity;
use crate::base::refusal::{Refusal, refuse};
use crate::chat::host::{self, is_generated_agent};
use crate::engine::config::Config;
use crate::openclaw::models::fallbacks_of;
use crate::teams::{Member, Player, Team};
use edits::{Edit, additions, describe};
pub(crate) use fallbacks::refused_fallbacks;
pub(crate) use needs::{members_not_set_up, obstacle, unenforceable};
pub(crate) use projects::sandboxed_in_projects;
#[doc(hidden)]
pub use projects::{Repository, StarterProject};
use rooms::doubts_about_turns;
pub(crate) use rooms::{hook_refusal, weaknesses_of_turns, without_a_bot};
#[doc(hidden)]
pub use starter::{Starter, Starting, plan_starter};

pub(crate) const RUN_SETUP: &str = "Run `openclaw troupe setup`.";

/// Something about the host that stands in Troupe's way.
pub(crate) struct Snag {
    pub cause: String,
    pub fix: String,
}

impl Snag {
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { cause: cause.into(), fix: fix.into() }
    }
}

impl fmt::Display for Snag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.cause, self.fix)
    }
}

/// What setup has written. It is kept, so that a later setup or a removal undoes only that.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    edits: Vec<Edit>,
    /// What the host added by itself on going from one agent to several.
    host_edits: Vec<Edit>,
}

/// A change to the host's config, not yet written.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "SetupPlan"))]
#[non_exhaustive]
pub struct Plan {
    /// The whole config after the change.
    pub config: Value,
    /// What to keep once it is written.
    #[cfg_attr(test, ts(as = "Value"))]
    pub receipt: Receipt,
    /// The difference, a line for each value. Empty if there is nothing to do.
    pub changes: Vec<String>,
    /// What else the operator should know.
    pub notes: Vec<String>,
    /// The agents that the change removes.
    pub removed_agents: Vec<String>,
}

/// Plans setup: the members' agents, with folders under `workspaces`, and the grants and settings
/// that the config's sections need.
///
/// # Errors
/// The config has errors, or is empty.
pub fn plan(config: &Config, host: &Value, receipt: &Receipt, workspaces: &str) -> Result<Plan, Refusal> {
    if let Some(errors) = listed_errors(config) {
        refuse!(Config, "Fix these in plugins.entries.troupe.config, then run setup again:{errors}");
    }
    if !config.has_work() && receipt.edits.is_empty() {
        refuse!(
            Config,
            "Nothing is configured. Run `openclaw troupe init`, or add teams, teamDirs, switching, turns or handoff under plugins.entries.troupe.config and run setup again."
        );
    }
    let mut draft = Draft { config: undone(host, &receipt.edits), edits: Vec::new() };
    draft.meet_needs(config, workspaces, outsiders::lifted(host, &receipt.edits));
    draft.make(|draft| plugin_ui::kept(host, receipt, draft));
    let members = || config.teams.valid.iter().flat_map(|team| &team.members);
    // Doubts about the host are weighed again, now that the plan has mended what it can.
    let warnings = config.problems().iter().filter(|problem| problem.path != "turns");
    let mut notes: Vec<_> = warnings.map(ToString::to_string).collect();
    notes.extend(members().filter_map(|member| needs::denial(&draft.config, member)));
    notes.extend(sandboxed_in_projects(config, &draft.config).map(|snag| snag.to_string()));
    notes.extend(outsiders::way_in(config, &draft.config));
    if !config.turns.is_absent() {
        notes.extend(doubts_about_turns(&draft.config));
    }
    if let ([only], 2..) = (&host::agent_ids(host)[..], host::agent_ids(&draft.config).len()) {
        notes.push(format!(
            "With several agents, OpenClaw needs an owner for each chat. It will add bindings that keep {only} \
             answering your present channels. A channel that you add later needs a binding of its own."
        ));
    }
    let is_wanted = |id: &str| members().any(|member| member.agent == id);
    Ok(draft.into_plan(host, receipt, notes, &is_wanted))
}

/// The host's config as setup would leave it, to tell what setup can mend.
pub(crate) fn mended(config: &Config, host: &Value) -> Value {
    let mut draft = Draft { config: host.clone(), edits: Vec::new() };
    draft.meet_needs(config, "", Vec::new());
    draft.config
}

/// The members that run, but without all the fallback models that setup would give them.
pub(crate) fn short_of_fallbacks<'t>(team: &'t Team, host: &Value, after_setup: &Value) -> Vec<&'t Name> {
    let is_short = |member: &&Member| {
        fallbacks_of(host, &member.agent) != fallbacks_of(after_setup, &member.agent)
            || !fallbacks::inherited(host, member).is_empty()
    };
    team.members.iter().filter(is_short).map(|member| &member.name).collect()
}

/// The agents in no team that have team tools only because an earlier setup opened a list.
pub(crate) fn given_too_much(config: &Config, host: &Value, receipt: &Receipt) -> Vec<String> {
    plan(config, host, receipt, "").map_or(Vec::new(), |plan| outsiders::gainers(config, &plan.config, host))
}

/// Each on a line of its own.
fn listed_errors(config: &Config) -> Option<String> {
    let errors = config.problems().iter().filter(|problem| problem.severity == Severity::Error);
    Some(errors.map(|problem| format!("\n  {}", problem.without_value())).collect::<String>())
        .filter(|all| !all.is_empty())
}

impl Config {
    pub(crate) fn has_work(&self) -> bool {
        let sections = [self.switching.is_absent(), self.turns.is_absent(), self.handoff.is_absent()];
        !self.teams.valid.is_empty() || sections.contains(&false)
    }
}

/// Plans the removal of what setup wrote. Values that were changed since stay.
pub fn plan_removal(host: &Value, receipt: &Receipt) -> Plan {
    let draft = Draft { config: undone(host, &receipt.edits), edits: Vec::new() };
    draft.into_plan(host, receipt, Vec::new(), &|_| false)
}

impl Receipt {
    /// Adds what the host wrote by itself, from its config file before and after a plan was written.
    pub fn note_host_edits(&mut self, before: &Value, after: &Value) {
        // The host also rewrites the older agents.list as entries, which are the operator's own.
        if host::agent_ids(before).len() > 1 || !before["agents"]["list"].is_null() {
            return;
        }
        let is_ownership = |edit: &Edit| {
            edit.previous.is_none()
                && edit.path.first().is_some_and(|key| ["agents", "bindings", "talk"].contains(&key.as_str()))
        };
        self.host_edits
            .extend(additions(before, &undone(after, &self.edits)).into_iter().filter(is_ownership));
    }
}

fn undone(host: &Value, edits: &[Edit]) -> Value {
    let mut config = host.clone();
    edits.iter().rev().for_each(|edit| edit.undo(&mut config));
    config
}

/// A host with no roster has one agent all the same, which a new roster must not leave out.
fn implicit_agent(host: &Value) -> Option<Edit> {
    let path = ["agents", "entries", host::IMPLICIT_AGENT].map(str::to_owned).to_vec();
    Edit::towards(host, path, json!({}), false).filter(|edit| edit.previous.is_none())
}

struct Draft {
    config: Value,
    edits: Vec<Edit>,
}

impl Draft {
    fn meet_needs(&mut self, config: &Config, workspaces: &str, lifted: Vec<Edit>) {
        let before = self.config.clone();
        for team in &config.teams.valid {
            for member in &team.members {
                if matches!(member.player, Player::Generated { .. }) && host::agents(&self.config).is_empty()
                {
                    self.make(implicit_agent);
                }
                self.make(|host| needs::workspace(host, team, member, workspaces));
                self.make(|host| needs::for_member(host, member).into_iter().next());
                self.make(|host| fallbacks::inherited(host, member).into_iter().next());
            }
            self.make(|host| needs::for_requesters(host, team));
        }
        self.make(|host| outsiders::shield(config, &before, host, &lifted));
        // They stay in the receipt, or the next setup would write them again.
        self.edits.extend(lifted);
        self.open_to_subagents(config);
        if config.has_work() {
            self.make(needs::hook_grant);
        }
        if let Some(section) = config.handoff.valid() {
            self.make(|host| handoff::tool_grant(host, section));
        }
        if !config.turns.is_absent() {
            self.make(rooms::silence);
        }
    }

    /// That list is every agent's, and none has one of its own by which to make up for a change.
    fn open_to_subagents(&mut self, config: &Config) {
        let mut members = config.teams.valid.iter().flat_map(|team| &team.members);
        let need = |member| needs::allow(&self.config, needs::subagents_list(), &needs::tools_of(member));
        let Some(edit) = members.find_map(need) else { return };
        let mut opened = self.config.clone();
        edit.apply(&mut opened);
        if outsiders::gainers(config, &self.config, &opened).is_empty() {
            self.config = opened;
            self.edits.push(edit);
        }
    }

    /// Applies edits one at a time, each worked out on the result of the last.
    fn make(&mut self, next: impl Fn(&Value) -> Option<Edit>) {
        while let Some(edit) = next(&self.config) {
            edit.apply(&mut self.config);
            self.edits.push(edit);
        }
    }

    fn into_plan(
        mut self,
        host: &Value,
        old: &Receipt,
        mut notes: Vec<String>,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Plan {
        let bindings = host["bindings"].as_array().into_iter().flatten();
        let bound = bindings.filter_map(|binding| binding["agentId"].as_str()).map(str::to_ascii_lowercase);
        let in_use: BTreeSet<_> = host::agent_ids(&self.config).into_iter().chain(bound).collect();
        for id in in_use
            .iter()
            .filter(|id| is_generated_agent(id) && !is_wanted(id) && host::agent(host, id).is_some())
        {
            let is_own = |edit: &&Edit| edit.path.get(2) == Some(id);
            let written: Vec<_> = old.edits.iter().filter(is_own).cloned().collect();
            // Half an entry would be an agent without its tool limits.
            if !written.is_empty() {
                self.config["agents"]["entries"][id] = host["agents"]["entries"][id].clone();
                self.edits.extend(written);
                notes.push(format!("{id} has settings or a binding that setup did not write, so it stays. Delete it by hand if it is not needed."));
            }
        }
        // Setup may have spelled out the implicit agent, which must stay as long as any other does.
        let lost =
            host::agent(host, host::IMPLICIT_AGENT).filter(|(id, _)| host::agent(&self.config, id).is_none());
        if lost.is_some() && !host::agents(&self.config).is_empty() {
            self.make(implicit_agent);
        }
        let mut host_edits = old.host_edits.clone();
        if host::agent_ids(&self.config).len() == 1 {
            self.config = undone(&self.config, &std::mem::take(&mut host_edits));
        }
        let mut removed_agents: Vec<_> =
            host::agents(host).into_iter().map(|(id, _)| id.to_owned()).collect();
        removed_agents.retain(|id| host::agent(&self.config, id).is_none());
        let changes = describe(host, &self.config);
        Plan {
            config: self.config,
            receipt: Receipt { edits: self.edits, host_edits },
            changes,
            notes,
            removed_agents,
        }
    }
}
