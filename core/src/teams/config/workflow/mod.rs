//! A team's inputs, stages, gates and limits, and their validation.

mod clues;
mod formula;
mod gates;
mod inputs;
mod jinja;
mod links;
mod mermaid;
mod output_schema;
mod reads;
mod references;
mod roles;
mod stages;
mod variables;

pub use clues::Clues;
pub(crate) use formula::{Formula, Scope};
pub(crate) use gates::{Approver, Gate, Verify};
pub(crate) use inputs::{Input, Inputs};
pub(crate) use jinja::shown;
pub(crate) use stages::Stage;
pub(crate) use variables::{FILE_SUFFIX, variable_for};

use std::collections::BTreeMap;

use super::Member;
use super::budget::Budget;
use super::spec::{Approval, BudgetSpec, WorkflowSpec};
use super::validate::Validator;
use crate::base::name::Name;
use crate::base::time::seconds_to_ms;
use crate::protocol::TaskStatus as Status;

pub(crate) struct Workflow {
    pub max_rounds: Option<u32>,
    pub max_attempts: u32,
    /// As written: None is the idle limit, and 0 is no limit.
    pub timeout_seconds: Option<u64>,
    pub task_timeout_ms: Option<u64>,
    pub extends_on_progress: bool,
    pub reply_timeout_ms: u64,
    pub budget: Budget,
    pub gates: BTreeMap<Status, Gate>,
    pub plan_needs_approval: bool,
    pub result_needs_approval: bool,
    pub inputs: Vec<Input>,
    pub stages: Vec<Stage>,
}

impl Workflow {
    pub fn completion(&self) -> Option<&Gate> {
        self.gates.get(&Status::Completed)
    }

    /// The COMPLETED gate of a task that is in this stage, or in none.
    pub fn completion_of(&self, stage: Option<&Name>) -> Option<&Gate> {
        stage.and_then(|name| self.stage(name)?.gate.as_ref()).or(self.completion())
    }

    /// The team's COMPLETED gate, and those of its stages.
    pub fn completions(&self) -> impl Iterator<Item = &Gate> {
        self.completion().into_iter().chain(self.stages.iter().filter_map(|stage| stage.gate.as_ref()))
    }

    /// Every command that it may run, each with its key and the path of what has that key.
    pub fn commands(&self) -> impl Iterator<Item = (String, &'static str, &Verify)> {
        let of_team = self.completion().and_then(|gate| gate.verify.as_ref());
        let of_stages = self.stages.iter().flat_map(move |stage| {
            let verify =
                stage.gate.as_ref().and_then(|gate| gate.verify.as_ref()).filter(|it| Some(*it) != of_team);
            let verify = verify.map(|verify| (format!("{}.gate", stage.path), "verify", verify));
            stage.run.iter().map(|run| (stage.path.clone(), "run", run)).chain(verify)
        });
        of_team
            .map(|verify| ("workflow.gates.COMPLETED".to_owned(), "verify", verify))
            .into_iter()
            .chain(of_stages)
    }

    /// Whether this member approves any work, or is named to send some back.
    pub fn is_judged_by(&self, member: &Name) -> bool {
        let judges = |gate: &Gate| {
            gate.reviewer.as_ref() == Some(member) || gate.keeper() == Some(Approver::Member(member.clone()))
        };
        self.reviewer(None) == Some(member) || self.completions().any(judges)
    }

    pub fn asks_for_deliverables(&self) -> bool {
        self.gates.values().chain(self.completions()).any(|gate| gate.require_deliverables)
    }

    /// The stage to redo when this one fails.
    pub fn handler_of(&self, stage: &Name) -> Option<&Name> {
        self.stage(stage)?.on_failure.as_ref()
    }

    pub fn stage(&self, name: &Name) -> Option<&Stage> {
        self.stages.iter().find(|stage| stage.name == *name)
    }

    /// Whether the gate asks for more than the orchestrator's own word, which only a task can give it.
    pub fn needs_a_task(&self, orchestrator: Option<&Name>) -> bool {
        self.completions().any(|gate| {
            let own = orchestrator.cloned().map(Approver::Member);
            gate.verify.is_some()
                || gate.require_deliverables
                || gate.keeper().is_some_and(|it| Some(it) != own)
        })
    }

    /// The member named to request revisions of a task that is in this stage, or in none.
    pub fn reviewer(&self, stage: Option<&Name>) -> Option<&Name> {
        let revision = self.gates.get(&Status::RevisionRequested);
        let approver = revision.and_then(|gate| match &gate.approver {
            Some(Approver::Member(name)) => Some(name),
            _ => None,
        });
        let of_team = self.completion().and_then(|gate| gate.reviewer.as_ref());
        let of_stage = self.completion_of(stage).and_then(|gate| gate.reviewer.as_ref());
        let of_revision = revision.and_then(|gate| gate.reviewer.as_ref());
        of_stage.filter(|name| Some(*name) != of_team).or(of_revision).or(approver).or(of_team)
    }
}

impl Validator<'_> {
    pub fn workflow(
        &mut self,
        (spec, teams_budget): (WorkflowSpec, BudgetSpec),
        orchestrator: Option<&Name>,
        members: &[Member],
    ) -> Workflow {
        let gates = self.gates(spec.gates, orchestrator, members);
        let mut inputs = self.inputs(spec.inputs);
        let completion = gates.get(&Status::Completed);
        let stages = spec.template.map(|it| self.stages(it, (completion, &inputs), orchestrator, members));
        let stages = stages.unwrap_or_default();
        let lists = stages
            .iter()
            .filter(|stage| stage.when.is_none())
            .filter_map(|it| it.for_each.as_ref()?.only_read());
        for list in lists {
            inputs.iter_mut().for_each(|input| input.is_list |= list == ["inputs", &input.name]);
        }
        Workflow {
            max_rounds: Some(spec.max_rounds.unwrap_or(10)).filter(|&rounds| rounds > 0),
            max_attempts: spec.max_attempts.unwrap_or(3),
            timeout_seconds: spec.timeout,
            task_timeout_ms: Some(seconds_to_ms(spec.task_timeout.unwrap_or(1800))).filter(|&ms| ms > 0),
            reply_timeout_ms: seconds_to_ms(spec.reply_timeout.unwrap_or(600)),
            extends_on_progress: spec.extend_on_progress,
            budget: self.budget(teams_budget, spec.budget),
            gates,
            plan_needs_approval: spec.approve.contains(&Approval::Plan),
            result_needs_approval: spec.approve.contains(&Approval::Result),
            inputs,
            stages,
        }
    }
}
