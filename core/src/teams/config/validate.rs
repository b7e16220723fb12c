//! Turns written teams into validated ones, collecting every problem on the way.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde_json::Value;

use super::spec::{
    Coordination, EventRetention, KnowledgeSpec, LearningRetention, MemberSpec, MemorySpec, TeamSpec,
};
use super::{Fallback, Knowledge, Member, Memory, Projects, Requesters, Team, Teams, find_member};
use crate::base::limits::{LIVE_RUNS_PER_TEAM, MEMBERS, NAME_CHARS};
use crate::base::name::Name;
use crate::base::problem::{Problem, Severity, errors_within, is_within};
use crate::base::reading::choice_key;
use crate::base::shape::join;
use crate::base::text::{clip, fold, quoted, suggest};
use crate::chat::host::is_generated_agent;
use crate::feature::ConfigFiles;

const ERRORS_PER_TEAM: usize = 100;
const DOCUMENT_TYPES: [&str; 4] = ["text/plain", "text/markdown", "text/csv", "application/json"];

impl Teams {
    /// `specs` has been fitted to the schema, and `problems` holds what that found.
    pub fn load(
        specs: Option<Value>,
        (roster, projects): (Option<&[String]>, Option<&Projects>),
        files: &dyn ConfigFiles,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let parse = |specs| serde_json::from_value(specs).expect("the value was fitted to this type");
        let specs: IndexMap<String, TeamSpec> = specs.map(parse).unwrap_or_default();
        let mut teams = Self::default();
        let (mut names, mut of_teams) = (BTreeSet::new(), Vec::new());
        for (key, spec) in specs {
            let path = join("teams", &key);
            let own = problems.extract_if(.., |problem| is_within(&problem.path, &path)).collect();
            let mut check = Validator { path, problems: own, roster, projects, files };
            let name = check.name("", &key, &mut names);
            let team = check.team(name, spec);
            match errors_within(&check.problems, &check.path) {
                None => teams.valid.push(team),
                Some(errors) => teams.disabled.push((team.name, errors)),
            }
            of_teams.append(&mut check.problems);
        }
        problems.append(&mut of_teams);
        teams
    }
}

/// Checks one team. The paths given to its methods are relative to the team.
pub(super) struct Validator<'a> {
    path: String,
    problems: Vec<Problem>,
    roster: Option<&'a [String]>,
    pub projects: Option<&'a Projects>,
    pub files: &'a dyn ConfigFiles,
}

impl Validator<'_> {
    fn full_path(&self, at: &str) -> String {
        if at.is_empty() { self.path.clone() } else { format!("{}.{at}", self.path) }
    }

    pub fn error(&mut self, at: &str, message: impl Into<String>) {
        self.problems.push(Problem::error(&self.full_path(at), message));
    }

    pub fn warn(&mut self, at: &str, message: impl Into<String>) {
        self.problems.push(Problem::warning(&self.full_path(at), message));
    }

    /// The value, unless there is a cause against it, which is reported.
    pub fn accept<T>(&mut self, at: &str, found: Result<T, String>) -> Option<T> {
        found.map_err(|why| self.error(at, why)).ok()
    }

    /// The text of a file that the config names.
    pub fn text_file(&self, file: &str) -> Result<String, String> {
        require_text_ending(file)?;
        self.files.read(file).map_err(|why| format!("Cannot use {file}: {why}."))
    }

    /// Whether the team has so many errors that looking for more, each with its suggestion, is a waste.
    pub fn has_seen_enough(&self) -> bool {
        self.problems
            .iter()
            .filter(|problem| problem.severity == Severity::Error)
            .nth(ERRORS_PER_TEAM)
            .is_some()
    }

    /// Reports a missing value, unless it is missing because a bad one was already reported.
    pub fn missing(&mut self, at: &str, message: &str) {
        let path = self.full_path(at);
        if !self.problems.iter().any(|problem| problem.path != self.path && is_within(&path, &problem.path)) {
            self.error(at, message);
        }
    }

    pub fn name(&mut self, at: &str, text: &str, taken: &mut BTreeSet<Name>) -> Name {
        let name = Name::new(&clip(text, NAME_CHARS));
        if let Some(problem) = name_problem(text) {
            self.error(at, problem);
        } else if let Some(twin) = taken.get(&name) {
            self.error(at, format!("The same name as \"{twin}\", since case is ignored. Rename one."));
        }
        taken.insert(name.clone());
        name
    }

    pub fn member_name(&mut self, at: &str, members: &[Member], wanted: &str) -> Option<Name> {
        let found = find_member(members, wanted).map(|member| member.name.clone());
        found.map_err(|refusal| self.error(at, refusal.to_string())).ok()
    }

    fn team(&mut self, name: Name, spec: TeamSpec) -> Team {
        let description = spec.description.filter(|text| !text.trim().is_empty());
        if description.is_none() {
            self.missing("description", "Required. Say what the team is for.");
        }
        let unset = spec.members.iter().filter(|(_, member)| member.max_parallel.is_none());
        let unset = Vec::from_iter(unset.take(MEMBERS).map(|(name, _)| Name::new(&clip(name, NAME_CHARS))));
        let mut members = self.members(&name, spec.members);
        let orchestrator = self.orchestrator(spec.coordination, spec.orchestrator.as_deref(), &members);
        if let Some(dynamic) = spec.dynamic {
            self.dynamic(dynamic, orchestrator.as_ref(), &mut members);
        }
        if spec.notify.zip(spec.workflow.notify).is_some_and(|(outer, inner)| outer != inner) {
            self.error("workflow.notify", "It contradicts the team's notify. Keep one of them.");
        }
        let projects = self.projects(&spec.projects);
        for member in members.iter_mut().filter(|member| !projects.is_empty() && !member.forgets()) {
            // The members that an orchestrator spawns get no tool that its own agent lacks.
            member.looks_at_files = member.spawning.is_some() || !member.surely_runs_commands();
        }
        let mut team = Team {
            name,
            file: None,
            projects,
            description: description.unwrap_or_default(),
            requesters: spec.requesters.map(|entries| self.requesters(&entries)),
            max_runs: spec.max_runs,
            max_live_runs: spec.max_live_runs.unwrap_or(LIVE_RUNS_PER_TEAM),
            notify: spec.notify.or(spec.workflow.notify).unwrap_or_default(),
            fallback: self.fallback(spec.routing.fallback.as_deref(), orchestrator.as_ref(), &members),
            memory: self.memory(spec.shared_memory),
            workflow: self.workflow((spec.workflow, spec.budget), orchestrator.as_ref(), &members),
            knowledge: knowledge(&spec.knowledge),
            orchestrator,
            members,
            not_ready: None,
        };
        self.widen_members(&team.workflow.stages, &mut team.members, &unset);
        self.refuse_work_that_needs_tools(&team);
        self.refuse_check_outside_checkout(&team);
        team
    }

    fn orchestrator(
        &mut self,
        mode: Option<Coordination>,
        given: Option<&str>,
        members: &[Member],
    ) -> Option<Name> {
        if mode.is_none() {
            self.missing("coordination", "Required. Use \"orchestrator\" or \"peer\".");
        }
        match (mode, given) {
            (Some(Coordination::Peer), Some(_)) => {
                self.warn("orchestrator", "A peer team has no orchestrator, so this is ignored.");
            }
            (_, Some(wanted)) => return self.member_name("orchestrator", members, wanted),
            (Some(Coordination::Orchestrator), None) => {
                self.missing(
                    "orchestrator",
                    "Required with orchestrator coordination. Name the member who plans.",
                );
            }
            _ => {}
        }
        None
    }

    fn members(&mut self, team: &Name, specs: IndexMap<String, MemberSpec>) -> Vec<Member> {
        if specs.is_empty() {
            self.missing(
                "members",
                "Required. Add at least one, such as {\"alice\": {\"role\": \"Writes code\"}}.",
            );
        } else if specs.len() > MEMBERS {
            self.error("members", format!("A team has at most {MEMBERS} members. Split it in two."));
        }
        let mut names = BTreeSet::new();
        let member = |(key, spec): (String, MemberSpec)| {
            let at = join("members", &key);
            let name = self.name(&at, &key, &mut names);
            if name.folded() == "all" {
                self.error(&at, "\"all\" addresses the whole team in team_send. Rename this member.");
            }
            self.member(&at, team, name, spec)
        };
        specs.into_iter().take(MEMBERS).map(member).collect()
    }

    pub fn unknown_agent(&self, id: &str) -> Option<String> {
        let roster = self.roster.filter(|roster| !roster.iter().any(|known| known == id))?;
        let own = roster.iter().map(String::as_str).filter(|id| !is_generated_agent(id));
        Some(format!("The host has no agent {}. {}", quoted(id), suggest(id, own)))
    }

    fn requesters(&mut self, entries: &[String]) -> Requesters {
        if entries.is_empty() {
            self.warn("requesters", "The list is empty, so nobody can start this team.");
        }
        let requesters = Requesters::from_entries(entries);
        for agent in &requesters.agents {
            if self.has_seen_enough() {
                break;
            }
            if let Some(unknown) = self.unknown_agent(agent) {
                self.error("requesters", format!("{unknown} Write a person as \"channel:id\"."));
            }
        }
        requesters
    }

    fn fallback(&mut self, given: Option<&str>, orchestrator: Option<&Name>, members: &[Member]) -> Fallback {
        let given = given.unwrap_or("orchestrator");
        match choice_key(given).as_str() {
            "orchestrator" => orchestrator.cloned().map_or(Fallback::LeastLoaded, Fallback::Orchestrator),
            "leastloaded" => Fallback::LeastLoaded,
            "reject" => Fallback::Reject,
            _ => find_member(members, given)
                .map(|member| Fallback::Member(member.name.clone()))
                .unwrap_or_else(|why| {
                    self.error(
                        "routing.fallback",
                        format!("{why} Or use orchestrator, least-loaded or reject."),
                    );
                    Fallback::Reject
                }),
        }
    }

    fn memory(&mut self, spec: MemorySpec) -> Memory {
        let stores = spec.stores;
        let pool_mib = stores.docs.max_size_mb.unwrap_or(100.0);
        if pool_mib <= 0.0 {
            self.error("shared_memory.stores.docs.max_size_mb", "It must be more than 0.");
        }
        let defaults = || DOCUMENT_TYPES.map(str::to_owned).to_vec();
        let given = stores.docs.allowed_types.map(|types| types.iter().map(|name| fold(name)).collect());
        Memory {
            enabled: spec.enabled.unwrap_or(true),
            max_entries: stores.kv.max_entries.unwrap_or(1000),
            ttl_seconds: stores.kv.ttl,
            max_events: stores.events.max_backlog.unwrap_or(500),
            events_outlive_runs: stores.events.retention != Some(EventRetention::CurrentTask),
            pool_bytes: (pool_mib * 1024.0 * 1024.0) as usize,
            document_types: given.unwrap_or_else(defaults),
        }
    }
}

pub(super) fn require_text_ending(file: &str) -> Result<(), String> {
    match [".md", ".txt"].iter().any(|ending| fold(file).ends_with(ending)) {
        true => Ok(()),
        false => Err("The file's name must end in .md or .txt.".to_owned()),
    }
}

/// Why a text cannot be a name.
pub(crate) fn name_problem(text: &str) -> Option<String> {
    if text.trim().is_empty() || text.chars().count() > NAME_CHARS {
        return Some(format!("A name must have 1 to {NAME_CHARS} characters."));
    }
    let is_reserved = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
    text.contains(is_reserved)
        .then(|| r#"A name cannot contain any of / \ : * ? " < > |. Rename it."#.to_owned())
}

/// Why a list of words cannot be run.
pub(super) fn command_problem(command: &[String]) -> Option<&'static str> {
    let is_shell_line =
        |program: &str| program.contains(' ') && !program.starts_with('/') && command.len() == 1;
    let is_wrong = command.first().is_none_or(|program| program.trim().is_empty() || is_shell_line(program));
    is_wrong
        .then_some("Give the program and each argument apart, such as [\"npm\", \"test\"]. No shell runs it.")
}

fn knowledge(spec: &KnowledgeSpec) -> Knowledge {
    Knowledge {
        consolidate: spec.consolidation.unwrap_or(true),
        consolidation_seconds: spec.consolidation_timeout.unwrap_or(30),
        notify_leader: spec.notify_leader.unwrap_or(true),
        across_runs: spec.retention != Some(LearningRetention::CurrentRun),
    }
}
