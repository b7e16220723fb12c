//! What it takes to give a task a status.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use crate::base::name::Name;
use crate::base::reading::meant_choice;
use crate::base::shape::join;
use crate::base::text::{fold, suggest};
use crate::base::time::seconds_to_ms;
use crate::protocol::TaskStatus as Status;
use crate::teams::config::spec::GateSpec;
use crate::teams::config::validate::{Validator, command_problem};
use crate::teams::config::{Member, find_member};

#[derive(Clone, Default)]
pub(crate) struct Gate {
    pub require_result: bool,
    pub require_deliverables: bool,
    pub approver: Option<Approver>,
    pub reviewer: Option<Name>,
    pub verify: Option<Verify>,
    /// It is a stage's, and has no `verify` of its own.
    pub has_teams_verify: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Approver {
    Human,
    Member(Name),
}

/// A command of the operator's: a `verify`, or a stage's `run`.
#[derive(Clone, PartialEq)]
pub(crate) struct Verify {
    pub command: Vec<String>,
    pub cwd: Option<String>,
    pub timeout_ms: u64,
    /// As written. Only true takes the command out of a member's sandbox.
    pub on_host: Option<bool>,
}

impl Verify {
    pub(super) fn new(
        command: Vec<String>,
        cwd: Option<String>,
        seconds: Option<u64>,
        on_host: Option<bool>,
    ) -> Self {
        Self { command, cwd, timeout_ms: seconds_to_ms(seconds.unwrap_or(300)), on_host }
    }
}

impl Gate {
    /// Who alone may let a task through. A reviewer stands in for a missing approver.
    pub fn keeper(&self) -> Option<Approver> {
        self.approver.clone().or_else(|| self.reviewer.clone().map(Approver::Member))
    }
}

/// When Troupe gives a task this status with no call that a gate could refuse.
fn set_unasked(status: Status) -> Option<&'static str> {
    match status {
        Status::Pending => Some("when a task is ready"),
        Status::Working => Some("when it wakes the assignee"),
        Status::InputRequired => Some("when the assignee asks a teammate"),
        Status::Failed => Some("when a task has used up its attempts"),
        Status::Canceled => Some("when a task's run ends, or one that it depends on is canceled"),
        _ => None,
    }
}

impl Validator<'_> {
    pub(super) fn gates(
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
            let has_rule = gate.require_result || gate.require_deliverables || gate.keeper().is_some();
            if let Some(when) = set_unasked(status).filter(|_| has_rule) {
                let message = format!(
                    "Troupe itself sets {status} {when}, and this gate does not hold that back. It only judges a \
                     call that asks for {status}. To have work checked before more is done, use COMPLETED."
                );
                self.warn(&at, message);
            }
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
            require_result: spec.require_result == Some(true),
            require_deliverables: spec.require_deliverables == Some(true),
            approver,
            reviewer,
            verify: self.verify(at, spec),
            has_teams_verify: false,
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
        if means_lead && find_member(members, wanted).is_err() {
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
        Some(Verify::new(command, spec.verify_cwd, spec.verify_timeout, spec.verify_on_host))
    }

    /// The gate of one stage. What it does not say is as in the team's.
    pub(super) fn stage_gate(
        &mut self,
        at: &str,
        (spec, of_team): (GateSpec, Gate),
        lead: Option<&Name>,
        members: &[Member],
    ) -> Gate {
        let require_result = spec.require_result.unwrap_or(of_team.require_result);
        let require_deliverables = spec.require_deliverables.unwrap_or(of_team.require_deliverables);
        let own = self.gate(at, Status::Completed, spec, lead, members);
        Gate {
            require_result,
            require_deliverables,
            approver: own.approver.or(of_team.approver),
            reviewer: own.reviewer.or(of_team.reviewer),
            has_teams_verify: own.verify.is_none(),
            verify: own.verify.or(of_team.verify),
        }
    }
}
