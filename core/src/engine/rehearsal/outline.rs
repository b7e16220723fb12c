//! A team, as far as someone who plays its members has to know it.

use serde_json::Value;

use super::key_in;
use crate::base::name::Name;
use crate::base::shape::join;
use crate::chat::{Phrases, Searchable};
use crate::engine::config::Config;
use crate::teams::config::{self, Approver, Clues, Fallback, Gate, Manner, Team};

/// A valid team.
#[derive(Debug, Clone)]
pub struct Outline {
    /// Its name.
    pub name: String,
    /// Its configured members.
    pub members: Vec<Member>,
    /// None in a peer team.
    pub orchestrator: Option<usize>,
    /// How many members the orchestrator may spawn.
    pub free_places: usize,
    /// Whether a task that matches no skill goes to the least loaded member.
    pub falls_back_by_load: bool,
    /// The member that such a task goes to instead, if any.
    pub fallback: Option<usize>,
    /// The member who approves the tasks that are in no stage.
    pub approver: Option<usize>,
    /// Whether any gate asks for deliverables.
    pub asks_for_deliverables: bool,
    /// Whether a progress note gives a task more time.
    pub extends_on_progress: bool,
    /// The names of its projects.
    pub projects: Vec<String>,
    /// What a run is started with.
    pub inputs: Vec<Input>,
    /// Empty if it has no template.
    pub stages: Vec<Stage>,
}

/// A configured member.
#[derive(Debug, Clone)]
pub struct Member {
    /// Its name.
    pub name: String,
    /// Its full key.
    pub key: String,
    /// The tags that tasks are routed by.
    pub skills: Vec<String>,
    /// False for `tools: "none"`.
    pub has_tools: bool,
    /// Whether its last words are its result.
    pub replies: bool,
    /// Whether it may give a task to a teammate by name.
    pub can_delegate: bool,
    /// The members whose names are in its role.
    pub mentions: Vec<usize>,
}

/// An input of a workflow.
#[derive(Debug, Clone)]
pub struct Input {
    /// Its name.
    pub name: String,
    /// None if it is required.
    pub default: Option<Value>,
}

/// A stage of a template.
#[derive(Debug, Clone)]
pub struct Stage {
    /// Its name.
    pub name: String,
    /// Its full key.
    pub key: String,
    /// The members that fit its role or skills best. Empty if it has neither, or they fit nobody.
    pub candidates: Vec<usize>,
    /// The member who approves it.
    pub approver: Option<usize>,
    /// The members whose names are in its instructions.
    pub mentions: Vec<usize>,
    /// Whether it runs a command.
    pub is_command: bool,
    /// Whether a stage is redone when it fails.
    pub has_handler: bool,
    /// The JSON Schema of its output.
    pub schema: Option<Value>,
    /// Its `when`.
    pub when: Option<Clues>,
    /// Its `for_each`.
    pub for_each: Option<Clues>,
    /// Its `instructions`.
    pub instructions: Option<Clues>,
    /// Its `fail_if`.
    pub fail_if: Option<Clues>,
}

/// The outline of the team in this place.
pub fn outline(config: &Config, team: usize) -> Outline {
    let team = &config.teams.valid[team];
    let (workflow, members) = (&team.workflow, &team.members);
    let names = Phrases::new(members.iter().enumerate().map(|(place, member)| (member.name.as_str(), place)));
    let mentions = |text: &str| names.find(&Searchable::new(text)).map(|(_, place)| *place).collect();
    let member = |(place, member): (usize, &config::Member)| Member {
        name: member.name.to_string(),
        key: match team.file {
            Some(_) => key_in(team, &format!("members[{place}]")),
            None => key_in(team, &join("members", member.name.as_str())),
        },
        skills: member.skills.iter().map(Name::to_string).collect(),
        has_tools: !member.is_bare(),
        replies: member.manner != Manner::Calls,
        can_delegate: member.can_delegate,
        mentions: mentions(&member.role),
    };
    let input = |input: &config::Input| Input { name: input.name.clone(), default: input.default.clone() };
    Outline {
        name: team.name.to_string(),
        members: members.iter().enumerate().map(member).collect(),
        orchestrator: team.orchestrator.as_ref().and_then(|name| place_of(team, name)),
        free_places: team.spawner().map_or(0, |(_, it)| it.max_members.saturating_sub(members.len())),
        falls_back_by_load: matches!(team.fallback, Fallback::LeastLoaded),
        fallback: match &team.fallback {
            Fallback::Member(name) | Fallback::Orchestrator(name) => place_of(team, name),
            Fallback::LeastLoaded | Fallback::Reject => None,
        },
        approver: approver_of(team, workflow.completion()),
        asks_for_deliverables: workflow.asks_for_deliverables(),
        extends_on_progress: workflow.extends_on_progress,
        projects: team.projects.iter().map(|project| project.name.to_string()).collect(),
        inputs: workflow.inputs.iter().map(input).collect(),
        stages: workflow.stages.iter().map(|it| stage(team, it, &mentions)).collect(),
    }
}

fn stage(team: &Team, stage: &config::Stage, mentions: &impl Fn(&str) -> Vec<usize>) -> Stage {
    let fits = |member: &&config::Member| {
        stage.role.is_some() || member.skills.iter().any(|skill| stage.skills.contains(skill))
    };
    let candidates = stage.candidates(&team.members).into_iter().filter(fits);
    Stage {
        name: stage.name.to_string(),
        key: key_in(team, &stage.path),
        candidates: candidates.filter_map(|member| place_of(team, &member.name)).collect(),
        approver: approver_of(team, stage.gate.as_ref().or(team.workflow.completion())),
        mentions: stage.instructions.iter().flat_map(|text| mentions(&text.source)).collect(),
        is_command: stage.run.is_some(),
        has_handler: stage.on_failure.is_some(),
        schema: stage.output.as_ref().map(|schema| schema.written.clone()),
        when: stage.when.as_ref().map(|formula| formula.clues(true)),
        for_each: stage.for_each.as_ref().map(|formula| formula.clues(true)),
        instructions: stage.instructions.as_ref().map(|formula| formula.clues(false)),
        fail_if: stage.fail_if.as_ref().map(|formula| formula.clues(true)),
    }
}

fn place_of(team: &Team, name: &Name) -> Option<usize> {
    team.members.iter().position(|member| member.name == *name)
}

fn approver_of(team: &Team, gate: Option<&Gate>) -> Option<usize> {
    match gate?.keeper()? {
        Approver::Member(name) => place_of(team, &name),
        Approver::Human => None,
    }
}
