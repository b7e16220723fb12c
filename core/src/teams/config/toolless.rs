//! What a member with `tools: "none"` cannot be asked to do.

use super::spec::{HandIn, MemberSpec};
use super::validate::Validator;
use super::workflow::Stage;
use super::{Approver, Member, Team};
use crate::base::name::Name;
use crate::base::shape::join;
use crate::protocol::TaskStatus as Status;

const FIX: &str = r#"For only the team tools, write "tools": {"allow": []}."#;

impl Validator<'_> {
    pub(super) fn refuse_keys_that_need_tools(&mut self, at: &str, spec: &MemberSpec) {
        for (key, is_set, what) in [
            ("hand_in", spec.hand_in == Some(HandIn::Tool), "hand in with a tool call"),
            ("can_delegate", spec.can_delegate, "create tasks"),
            (
                "host_skills",
                spec.host_skills.as_ref().is_some_and(|skills| !skills.is_empty()),
                "open a skill",
            ),
        ] {
            if is_set {
                self.error(
                    &join(at, key),
                    format!("With \"tools\": \"none\" it cannot {what}. Remove one of the two."),
                );
            }
        }
    }

    pub(super) fn refuse_work_that_needs_tools(&mut self, team: &Team) {
        let mut refuse = |at: &str, name: &Name, what: &str| {
            if team.member(name).is_some_and(Member::is_bare) && !self.has_seen_enough() {
                self.error(at, format!("{name} has \"tools\": \"none\", so it cannot {what}. {FIX}"));
            }
        };
        if let Some(lead) = &team.orchestrator {
            refuse("orchestrator", lead, "plan");
        }
        for (status, gate) in &team.workflow.gates {
            let at = format!("workflow.gates.{status}");
            if let Some(Approver::Member(name)) = &gate.approver {
                refuse(&join(&at, "approver"), name, "approve work or send it back");
            }
            if let Some(name) = &gate.reviewer {
                refuse(&join(&at, "reviewer"), name, "send work back");
            }
            for member in
                team.members.iter().filter(|_| gate.require_deliverables && *status == Status::Completed)
            {
                refuse(&join(&at, "require_deliverables"), &member.name, "hand in deliverables");
            }
        }
        for stage in team.workflow.stages.iter().filter(|stage| stage.on_failure.is_some()) {
            let candidates = candidates(team, stage);
            if let Some(member) =
                candidates.first().filter(|_| candidates.iter().all(|member| member.is_bare()))
            {
                let at = join("workflow.template.fail_handlers", stage.name.as_str());
                refuse(&at, &member.name, "fail its stage");
            }
        }
    }
}

/// Those whom a stage may be given to.
fn candidates<'t>(team: &'t Team, stage: &Stage) -> Vec<&'t Member> {
    let fit = |member: &Member| match &stage.role {
        Some((_, name)) => usize::from(member.name == *name),
        None => stage.skills.iter().filter(|skill| member.skills.contains(skill)).count(),
    };
    let best = team.members.iter().map(fit).max();
    team.members.iter().filter(|member| Some(fit(member)) == best).collect()
}
