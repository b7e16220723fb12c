//! A team's stages, gates and limits, and their validation.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::spec::{Budget, GateSpec, TemplateSpec, WorkflowSpec};
use super::validate::{Validator, command_problem};
use super::{Member, role_key};
use crate::base::name::Name;
use crate::base::reading::meant_choice;
use crate::base::shape::join;
use crate::base::text::{fold, quoted, suggest};
use crate::base::time::seconds_to_ms;
use crate::protocol::TaskStatus as Status;

const MAX_STAGES: usize = 1000;

pub(crate) struct Workflow {
    pub max_rounds: Option<u32>,
    pub max_attempts: u32,
    /// As written: None is the idle limit, and 0 is no limit.
    pub timeout_seconds: Option<u64>,
    pub task_timeout_ms: Option<u64>,
    pub reply_timeout_ms: u64,
    pub budget: Budget,
    pub gates: BTreeMap<Status, Gate>,
    pub stages: Vec<Stage>,
}

pub(crate) struct Gate {
    pub require_result: bool,
    pub require_deliverables: bool,
    pub approver: Option<Approver>,
    pub reviewer: Option<Name>,
    pub verify: Option<Verify>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Approver {
    Human,
    Member(Name),
}

#[derive(Clone)]
pub(crate) struct Verify {
    pub command: Vec<String>,
    pub cwd: Option<String>,
    pub timeout_ms: u64,
    /// As written. Only true takes the command out of a member's sandbox.
    pub on_host: Option<bool>,
}

pub(crate) struct Stage {
    pub name: Name,
    /// The role as written, and the member who has it.
    pub role: Option<(String, Name)>,
    pub skills: Vec<Name>,
    /// The stage to redo when this one fails.
    pub on_failure: Option<Name>,
}

impl Gate {
    /// Who alone may let a task through. A reviewer stands in for a missing approver.
    pub fn keeper(&self) -> Option<Approver> {
        self.approver.clone().or_else(|| self.reviewer.clone().map(Approver::Member))
    }
}

impl Workflow {
    pub fn completion(&self) -> Option<&Gate> {
        self.gates.get(&Status::Completed)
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
        self.completion().is_some_and(|gate| {
            let own = orchestrator.cloned().map(Approver::Member);
            gate.verify.is_some()
                || gate.require_deliverables
                || gate.keeper().is_some_and(|it| Some(it) != own)
        })
    }

    /// The member named to request revisions, if there is one.
    pub fn reviewer(&self) -> Option<&Name> {
        let revision = self.gates.get(&Status::RevisionRequested);
        let approver = revision.and_then(|gate| match &gate.approver {
            Some(Approver::Member(name)) => Some(name),
            _ => None,
        });
        revision
            .and_then(|gate| gate.reviewer.as_ref())
            .or(approver)
            .or_else(|| self.completion()?.reviewer.as_ref())
    }
}

impl Validator<'_> {
    pub fn workflow(
        &mut self,
        spec: WorkflowSpec,
        orchestrator: Option<&Name>,
        members: &[Member],
    ) -> Workflow {
        Workflow {
            max_rounds: Some(spec.max_rounds.unwrap_or(10)).filter(|&rounds| rounds > 0),
            max_attempts: spec.max_attempts.unwrap_or(3),
            timeout_seconds: spec.timeout,
            task_timeout_ms: Some(seconds_to_ms(spec.task_timeout.unwrap_or(1800))).filter(|&ms| ms > 0),
            reply_timeout_ms: seconds_to_ms(spec.reply_timeout.unwrap_or(600)),
            budget: spec.budget,
            gates: self.gates(spec.gates, orchestrator, members),
            stages: spec.template.map(|template| self.stages(template, members)).unwrap_or_default(),
        }
    }

    fn gates(
        &mut self,
        specs: IndexMap<String, GateSpec>,
        orchestrator: Option<&Name>,
        members: &[Member],
    ) -> BTreeMap<Status, Gate> {
        let mut gates = BTreeMap::new();
        for (key, spec) in specs {
            if self.has_seen_enough() {
                break;
            }
            let at = join("workflow.gates", &key);
            let meant = meant_choice(&key, Status::ALL.into_iter().map(Status::as_str));
            let status = Status::ALL.into_iter().find(|status| Some(status.as_str()) == meant);
            let Some(status) = status else {
                self.error(
                    &at,
                    format!("Not a task status. {}", suggest(&key, Status::ALL.map(Status::as_str))),
                );
                continue;
            };
            if matches!(status, Status::Blocked | Status::InReview) {
                self.error(&at, format!("Only Troupe sets {status}, so it has no gate. Use COMPLETED."));
            }
            let gate = self.gate(&at, status, spec, orchestrator, members);
            if gates.insert(status, gate).is_some() {
                self.error(&at, format!("{status} has two gates. Merge them."));
            }
        }
        gates
    }

    fn gate(
        &mut self,
        at: &str,
        status: Status,
        spec: GateSpec,
        lead: Option<&Name>,
        members: &[Member],
    ) -> Gate {
        let is_human = spec.approver.as_deref().is_some_and(|name| fold(name) == "human");
        if is_human && members.iter().any(|member| member.name.folded() == "human") {
            self.error(
                &join(at, "approver"),
                "\"human\" means a person, but a member has that name. Rename it.",
            );
        }
        for (key, is_set) in [("approver", is_human), ("verify", spec.verify.is_some())] {
            if is_set && status != Status::Completed {
                self.error(&join(at, key), "This works only on the COMPLETED gate. Move it there.");
            }
        }
        let mut member =
            |key: &str, wanted: Option<&str>| self.gatekeeper(&join(at, key), wanted?, lead, members);
        let reviewer = member("reviewer", spec.reviewer.as_deref());
        let approver = if is_human {
            Some(Approver::Human)
        } else {
            member("approver", spec.approver.as_deref()).map(Approver::Member)
        };
        Gate {
            require_result: spec.require_result,
            require_deliverables: spec.require_deliverables,
            approver,
            reviewer,
            verify: self.verify(at, spec),
        }
    }

    fn gatekeeper(
        &mut self,
        at: &str,
        wanted: &str,
        lead: Option<&Name>,
        members: &[Member],
    ) -> Option<Name> {
        let means_lead = fold(wanted) == "orchestrator";
        if means_lead && lead.is_some() {
            return lead.cloned();
        }
        if means_lead && super::find_member(members, wanted).is_err() {
            self.warn(at, "The team has no orchestrator, so this restricts nobody. Name a member.");
            return None;
        }
        self.member_name(at, members, wanted)
    }

    fn verify(&mut self, at: &str, spec: GateSpec) -> Option<Verify> {
        let Some(command) = spec.verify else {
            if spec.verify_cwd.is_some() || spec.verify_timeout.is_some() {
                self.missing(&join(at, "verify"), "Required with verify_cwd or verify_timeout.");
            }
            return None;
        };
        command_problem(&command).into_iter().for_each(|problem| self.error(&join(at, "verify"), problem));
        let timeout_ms = seconds_to_ms(spec.verify_timeout.unwrap_or(300));
        Some(Verify { command, cwd: spec.verify_cwd, timeout_ms, on_host: spec.verify_on_host })
    }

    fn stages(&mut self, template: TemplateSpec, members: &[Member]) -> Vec<Stage> {
        if !(1..=MAX_STAGES).contains(&template.stages.len()) {
            self.error("workflow.template.stages", format!("A template needs 1 to {MAX_STAGES} stages."));
        }
        let mut names = BTreeSet::new();
        let mut stages = Vec::new();
        for (index, spec) in template.stages.into_iter().take(MAX_STAGES).enumerate() {
            if self.has_seen_enough() {
                break;
            }
            let at = format!("workflow.template.stages[{index}]");
            let role =
                spec.role.and_then(|role| Some((role.clone(), self.stage_member(&at, &role, members)?)));
            let Some(name) = spec.name else {
                self.missing(&join(&at, "name"), "Required. Give the stage a name.");
                continue;
            };
            let name = self.name(&join(&at, "name"), &name, &mut names);
            let skills = spec.skills.into_iter().map(Name::from).collect();
            stages.push(Stage { name, role, skills, on_failure: None });
        }
        for (failing, target) in template.fail_handlers {
            if self.has_seen_enough() {
                break;
            }
            self.fail_handler(&mut stages, &failing, &target);
        }
        stages
    }

    /// The first member whose name or role is `role`; else whose name, then whose role, starts with it.
    fn stage_member(&mut self, at: &str, role: &str, members: &[Member]) -> Option<Name> {
        let wanted = role_key(role);
        let first = |test: &dyn Fn(&str, &str) -> bool| {
            members
                .iter()
                .find(|member| !wanted.is_empty() && test(member.name.folded(), &role_key(&member.role)))
        };
        let found = first(&|name, role| name == wanted || role == wanted)
            .or_else(|| first(&|name, _| name.starts_with(&wanted)))
            .or_else(|| first(&|_, role| role.starts_with(&wanted)));
        if found.is_none() {
            let known = suggest(role, members.iter().map(|member| member.name.as_str()));
            self.error(
                &join(at, "role"),
                format!("No member has the name or role {}. {known}", quoted(role)),
            );
        }
        found.map(|member| member.name.clone())
    }

    fn fail_handler(&mut self, stages: &mut [Stage], failing: &str, target: &str) {
        let at = join("workflow.template.fail_handlers", failing);
        let mut position = |wanted: &str| {
            let name = Name::new(wanted);
            let found = stages.iter().position(|stage| stage.name == name);
            if found.is_none() {
                let known = suggest(wanted, stages.iter().map(|stage| stage.name.as_str()));
                self.error(&at, format!("There is no stage {}. {known}", quoted(wanted)));
            }
            found
        };
        let (Some(from), Some(to)) = (position(failing), position(target)) else { return };
        if to > from {
            self.error(
                &at,
                format!("{} comes later, so it cannot be redone. Name an earlier stage.", quoted(target)),
            );
        }
        stages[from].on_failure = Some(stages[to].name.clone());
    }
}
