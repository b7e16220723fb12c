//! A validated team: every name resolved and every default filled in.

mod agent_id;
mod budget;
mod cli;
mod dynamic;
pub(crate) mod folders;
mod member;
mod models;
mod projects;
mod requesters;
pub(crate) mod schedules;
mod settings;
mod spec;
mod toolless;
mod validate;
mod workflow;

pub(crate) use agent_id::member_folder;
pub(crate) use budget::{GatewayBudget, GatewayBudgetSpec};
pub(crate) use dynamic::Spawning;
pub(crate) use models::{Models, Supply};
pub(crate) use projects::{Project, ProjectSpec};
pub(crate) use requesters::Requesters;
pub(crate) use schedules::{Overlap, Schedule, Schedules};
pub(crate) use settings::Settings;
pub(crate) use spec::{NotifyLevel, TeamSpec, ToolsSpec};
pub(crate) use validate::name_problem;
pub use workflow::Clues;
pub(crate) use workflow::{
    Approver, FILE_SUFFIX, Formula, Gate, Input, Inputs, Scope, Stage, Verify, Workflow, shown, variable_for,
};

use crate::base::limits::KEY_CHARS;
use crate::base::name::Name;
use crate::base::ornaments::called;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{Text, clip, fold, list, quoted, suggest};
use crate::chat::host::Catalog;
use crate::chat::rights::covers;
use crate::protocol::{CliLaunch, Grant, Launch};

#[derive(Default)]
pub(crate) struct Teams {
    pub valid: Vec<Team>,
    /// Teams with errors, and those errors.
    pub disabled: Vec<(Name, String)>,
    /// An error kept part of the config from being read, so there may be more teams than these.
    pub is_partial: bool,
    /// None for a team that is checked by itself, whose config is not known.
    pub projects: Option<Projects>,
    pub schedules: Schedules,
    pub budget: GatewayBudget,
    /// The errors in the gateway's budget, which keep every team from running.
    pub budget_errors: Option<String>,
    pub models: Models,
    /// The host reports what turns cost, where it knows.
    pub is_metered: bool,
}

#[derive(Default)]
pub(crate) struct Projects {
    pub valid: Vec<Project>,
    /// Projects with errors, and those errors.
    broken: Vec<(Name, String)>,
}

pub(crate) struct Team {
    pub name: Name,
    /// Its `TEAM.json`, unless it stands under `teams`.
    pub file: Option<String>,
    pub description: String,
    /// None in a peer team.
    pub orchestrator: Option<Name>,
    pub members: Vec<Member>,
    /// The repositories that it may work in.
    pub projects: Vec<Project>,
    pub requesters: Option<Requesters>,
    /// How many of its runs work at once.
    pub max_runs: Option<usize>,
    /// The same, with those that are queued.
    pub max_live_runs: usize,
    pub notify: NotifyLevel,
    pub fallback: Fallback,
    pub memory: Memory,
    pub workflow: Workflow,
    pub knowledge: Knowledge,
    /// Why the live host cannot run this team yet.
    pub not_ready: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub name: Name,
    pub role: Text,
    /// What teammates are told of it, where that is not the start of its role.
    pub summary: Option<Text>,
    /// The names that the host has for its agent.
    pub agent_names: Vec<Name>,
    /// The host's id of the agent that plays this member.
    pub agent: String,
    pub player: Player,
    pub manner: Manner,
    pub skills: Vec<Name>,
    pub can_delegate: bool,
    pub max_parallel: usize,
    /// Whether it is offered `team_files`.
    pub looks_at_files: bool,
    /// Only the orchestrator of a dynamic team has this.
    pub spawning: Option<Spawning>,
}

/// How a member's turns go.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Manner {
    /// It hands in with a tool call.
    Calls,
    /// It has tools, and its last words are its result.
    Replies,
    /// It has no tools: a turn is one completion, whose text is its result.
    Bare,
}

#[derive(Clone)]
pub(crate) enum Player {
    /// An agent that setup writes into the host's config.
    Generated {
        model: Option<String>,
        /// None means the host's default ones.
        fallbacks: Option<Vec<String>>,
        tools: ToolsSpec,
        host_skills: Option<Vec<String>>,
    },
    Existing,
    Cli(CliLaunch),
    /// A member of one run, in sessions of its orchestrator's agent.
    Spawned(Grant),
}

impl Member {
    pub fn launch(&self) -> Option<Launch> {
        match &self.player {
            _ if self.is_bare() => Some(Launch { bare: Some(true), ..Launch::default() }),
            Player::Cli(cli) => Some(Launch { cli: Some(cli.clone()), ..Launch::default() }),
            Player::Spawned(grant) => Some(Launch { grant: Some(grant.clone()), ..Launch::default() }),
            Player::Generated { .. } | Player::Existing => None,
        }
    }

    /// Whether its own list of tools gives it `exec`.
    fn surely_runs_commands(&self) -> bool {
        let has_exec = |list: &[String]| list.iter().any(|entry| covers(entry, "exec"));
        match &self.player {
            Player::Generated { tools, .. } => {
                tools.allow.as_deref().is_some_and(has_exec) && !has_exec(&tools.deny)
            }
            Player::Cli(_) | Player::Existing | Player::Spawned(_) => false,
        }
    }

    pub fn is_bare(&self) -> bool {
        self.manner == Manner::Bare
    }

    /// Whether each of its turns begins with no memory of the last.
    pub fn forgets(&self) -> bool {
        self.is_bare() || self.cli().is_some()
    }

    pub fn cli(&self) -> Option<&CliLaunch> {
        if let Player::Cli(cli) = &self.player { Some(cli) } else { None }
    }
}

pub(crate) enum Fallback {
    Orchestrator(Name),
    LeastLoaded,
    Reject,
    Member(Name),
}

pub(crate) struct Memory {
    pub enabled: bool,
    pub max_entries: usize,
    pub ttl_seconds: u64,
    pub max_events: usize,
    pub events_outlive_runs: bool,
    pub pool_bytes: usize,
    pub document_types: Vec<String>,
}

pub(crate) struct Knowledge {
    pub consolidate: bool,
    pub consolidation_seconds: u64,
    pub notify_leader: bool,
    pub across_runs: bool,
}

impl Teams {
    /// Gives the members that existing agents play what the host's config says of those agents.
    pub fn introduce_agents(&mut self, catalog: &Catalog) {
        for member in self.valid.iter_mut().flat_map(|team| &mut team.members) {
            let Some(agent) = catalog.get(&member.agent) else { continue };
            member.agent_names = agent.names.iter().chain([&agent.id]).map(|name| Name::new(name)).collect();
            if let Some(role) = agent.role.as_deref().filter(|_| *member.role == *member.name.as_str()) {
                member.role = role.into();
                member.summary = Some(role.into());
            }
        }
    }

    /// A budget that cannot be read must not become no budget.
    pub fn enforce_budget_errors(&mut self) {
        if let Some(errors) = &self.budget_errors {
            self.disabled.extend(self.valid.drain(..).map(|team| (team.name, errors.clone())));
        }
    }

    pub fn get(&self, name: &Name) -> Option<&Team> {
        self.valid.iter().find(|team| team.name == *name)
    }

    /// Whether a team has this name, be it valid or disabled.
    pub fn knows(&self, name: &str) -> bool {
        let name = Name::new(name);
        self.get(&name).is_some() || self.disabled.iter().any(|(disabled, _)| *disabled == name)
    }

    /// Whether a team that is not valid now may be only hidden by an error, and not removed.
    pub fn may_return(&self, name: &Name) -> bool {
        self.is_partial || self.knows(name.as_str())
    }

    pub fn find(&self, wanted: &str) -> Result<&Team> {
        let name = Name::new(wanted);
        if let Some((name, errors)) = self.disabled.iter().find(|(disabled, _)| *disabled == name) {
            refuse!(Config, "Team {name} is disabled until the operator fixes its config: {errors}");
        }
        let known = self.valid.iter().map(|team| team.name.as_str());
        self.get(&name).ok_or_else(|| {
            refusal!(NotFound, "There is no team {}. {}", quoted(wanted), suggest(wanted, known))
        })
    }
}

impl Team {
    pub fn member(&self, name: &Name) -> Option<&Member> {
        self.members.iter().find(|member| member.name == *name)
    }

    pub fn find_member(&self, wanted: &str) -> Result<&Member> {
        find_member(&self.members, wanted)
    }

    /// The orchestrator of a dynamic team, and what it may spawn.
    pub fn spawner(&self) -> Option<(&Member, &Spawning)> {
        self.members.iter().find_map(|member| Some((member, member.spawning.as_ref()?)))
    }

    pub fn is_led_by(&self, member: &Name) -> bool {
        self.orchestrator.as_ref() == Some(member)
    }
}

/// The form in which roles are compared. One may be 256 KiB, and its start is enough to know it by.
fn role_key(role: &str) -> String {
    fold(&clip(role.trim(), KEY_CHARS))
}

/// The member with this name, or else the only one with this role or whose agent has this name. Failing
/// those, a name counts without its ornaments.
pub(crate) fn find_member<'a>(members: &'a [Member], wanted: &str) -> Result<&'a Member> {
    let folded = role_key(wanted);
    if let Some(member) = members.iter().find(|member| member.name.folded() == folded) {
        return Ok(member);
    }
    let answers_to = |member: &&Member| {
        role_key(&member.role) == folded || member.agent_names.iter().any(|name| name.folded() == folded)
    };
    let mut in_role: Vec<_> = members.iter().filter(answers_to).collect();
    if in_role.is_empty() && !wanted.starts_with('@') {
        in_role = called(wanted, members, |it| it.agent_names.iter().chain([&it.name]).map(Name::as_str));
    }
    match in_role[..] {
        [member] => Ok(member),
        [] if wanted.starts_with('@') => find_member(members, wanted.trim_start_matches('@')),
        [] => {
            let known = members.iter().map(|member| member.name.as_str());
            refuse!(NotFound, "There is no member {}. {}", quoted(wanted), suggest(wanted, known))
        }
        _ => {
            let names = list(in_role.iter().map(|member| &member.name));
            refuse!(
                Invalid,
                "Several members have the role or name {}. Name one of them: {names}.",
                quoted(wanted)
            )
        }
    }
}
