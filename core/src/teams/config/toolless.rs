//! What a member with `tools: "none"` cannot be asked to do.

use super::spec::{HandIn, MemberSpec};
use super::validate::Validator;
use super::{Approver, Gate, Member, Team};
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
        for stage in &team.workflow.stages {
            let (at, of_team) =
                (join(&stage.path, "gate"), team.workflow.completion().and_then(Gate::keeper));
            let keeper = stage.gate.as_ref().and_then(Gate::keeper).filter(|it| Some(it) != of_team.as_ref());
            if let Some(Approver::Member(name)) = keeper {
                refuse(&at, &name, "approve work or send it back");
            }
            let candidates = stage.candidates(&team.members);
            for member in
                candidates.iter().filter(|_| stage.gate.as_ref().is_some_and(|it| it.require_deliverables))
            {
                refuse(&join(&at, "require_deliverables"), &member.name, "hand in deliverables");
            }
            let fails_otherwise = stage.fail_if.is_some() || stage.run.is_some() || stage.for_each.is_some();
            if stage.on_failure.is_some()
                && !fails_otherwise
                && candidates.iter().all(|member| member.is_bare())
            {
                let at = join("workflow.template.fail_handlers", stage.name.as_str());
                candidates.first().inspect(|it| refuse(&at, &it.name, "fail its stage without a fail_if"));
            }
        }
    }
}
