//! What a task that has been handed in must pass before it is COMPLETED.

use serde_json::Value;
use troupe_core::Request;
use troupe_core::view::TaskStatus;

use super::Step;
use super::stages::spec_of;
use super::tasks::{Row, Task};
use super::turns::Turns;
use crate::coverage::Coverage;

#[derive(Default)]
pub(super) struct Review {
    /// None for a command.
    author: Option<String>,
    stage: Option<String>,
    /// A gate is owed if every config since the task was handed in has had it.
    pub owes_check: bool,
    owes_approval: bool,
    /// The only check whose verdict counts.
    check: Option<String>,
    has_passed_check: bool,
    /// Only in a project does a task stay in review once it is approved.
    pub is_approved: bool,
}

impl Review {
    /// A key of its stage's gate, or else of its team's.
    fn rule<'t>(&self, team: &'t Value, key: &str) -> &'t Value {
        let own = &spec_of(team, self.stage.as_deref())["gate"][key];
        if own.is_null() { &team["workflow"]["gates"]["COMPLETED"][key] } else { own }
    }

    pub fn begin(task: &Task, row: &Row, team: &Value) -> Self {
        let (id, author) = (&task.id, task.is_for_member.then(|| task.assignee.clone()));
        let mut review = Self {
            author,
            stage: task.stage.clone(),
            owes_check: true,
            owes_approval: true,
            ..Self::default()
        };
        // The config may have made it a command since its member began, or this very step may have it redone.
        let is_members = task.is_for_member
            && row.status != TaskStatus::Blocked
            && spec_of(team, task.stage.as_deref())["run"].is_null();
        let lacks = |rule: &str, has: bool| is_members && *review.rule(team, rule) == true && !has;
        let is_lacking = lacks("require_result", row.result.is_some())
            || lacks("require_deliverables", !row.deliverables.is_empty());
        require!(!is_lacking, "no gate is passed unchecked", "{id} lacks its output");
        let has_schema = is_members && spec_of(team, task.stage.as_deref())["output"].is_object();
        let fits = row.result.as_ref().is_some_and(|result| result.starts_with(r#"{"list":"#));
        require!(fits || !has_schema, "no output breaks its schema", "{id} has {:?}", row.result);
        review.fit_to(team);
        review
    }

    pub fn fit_to(&mut self, team: &Value) {
        self.owes_check &= self.rule(team, "verify").is_array();
        self.owes_approval &= self.approver(team).is_some();
    }

    fn approver<'t>(&self, team: &'t Value) -> Option<&'t str> {
        self.rule(team, "approver")
            .as_str()
            .or(self.rule(team, "reviewer").as_str())
            .filter(|name| Some(*name) != self.author.as_deref())
    }

    pub fn has_check(&self) -> bool {
        self.check.is_some()
    }

    pub fn begin_check(&mut self, id: &str) {
        (self.check, self.has_passed_check) = (Some(id.to_owned()), false);
    }

    /// Says whether the check was this review's.
    pub fn end_check(&mut self, id: &str, has_passed: bool) -> bool {
        let is_own = self.check.take_if(|check| check == id).is_some();
        self.has_passed_check |= is_own && has_passed;
        is_own
    }

    pub fn require_passed(
        &self,
        id: &str,
        team: &Value,
        step: &Step<'_>,
        turns: &Turns,
        was_asked: bool,
        coverage: &mut Coverage,
    ) {
        require!(
            !self.owes_check || self.has_passed_check,
            "no gate is passed unchecked",
            "{id} passed no check"
        );
        coverage.note_if(self.owes_check, "gate: verified");
        if !self.owes_approval {
            return;
        }
        let (by_person, by_member) = self.approvals_in(step, id, team, turns, was_asked);
        require!(by_person || by_member, "no gate is passed unchecked", "{id} was not approved");
        coverage.note(if by_person { "gate: approved by a person" } else { "gate: approved by a member" });
    }

    pub fn is_cleared(&self) -> bool {
        self.is_approved || !self.owes_approval
    }

    /// Whether this step approves it: by a person, and by its approver.
    pub fn approvals_in(
        &self,
        step: &Step<'_>,
        id: &str,
        team: &Value,
        turns: &Turns,
        was_asked: bool,
    ) -> (bool, bool) {
        let by_person = was_asked
            && step.outcome.reply.is_ok()
            && matches!(step.request(), Some(Request::Command { args, .. }) if args.starts_with(&format!("approve {id}")));
        let by_member = step.accepted_call().is_some_and(|(origin, args, reply)| {
            args["task_id"] == id
                && args["status"] == "COMPLETED"
                && reply["unread"].is_null()
                && turns.member_in(origin) == self.approver(team)
        });
        (by_person, by_member)
    }
}
