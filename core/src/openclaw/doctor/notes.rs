//! What is no problem, but differs from what the operator may expect.

use serde_json::Value;

use super::Case;
use crate::base::limits::{ALLOWED_TOKENS, ALLOWED_TURNS};
use crate::base::text::list;
use crate::store::storage::Record;
use crate::teams::Team;

pub(super) fn notes(case: &Case<'_>) -> Vec<String> {
    let lacking = |key: &str, allowance: String, is_unset: fn(&Team) -> bool| {
        let teams = case.config.teams.valid.iter().filter(|team| is_unset(team));
        let names = Vec::from_iter(teams.map(|team| &team.name));
        (!names.is_empty()).then(|| {
            format!(
                "With no workflow.budget.{key}, a run pauses at every {allowance} until a person sends /team resume. \
                 Set it to 0 for no limit. Teams: {}.",
                list(names)
            )
        })
    };
    let tokens = format!("{} million tokens", ALLOWED_TOKENS / 1_000_000);
    let budgets = [
        lacking("max_turns", format!("{ALLOWED_TURNS} turns"), |team| {
            team.workflow.budget.max_turns.is_none()
        }),
        lacking("max_tokens", tokens, |team| team.workflow.budget.max_tokens.is_none()),
    ];
    let checks = case.config.teams.valid.iter().filter_map(|team| sandboxed_checks(case, team));
    let others = super::exposure::notes(case).chain(gateways_memory(case));
    budgets.into_iter().flatten().chain(checks).chain(others).collect()
}

fn sandboxed_checks(case: &Case<'_>, team: &Team) -> Option<String> {
    let members = super::programs::verified_in_sandbox(case, team);
    (!members.is_empty()).then(|| {
        format!(
            "Team {} verifies the work of {} inside the sandbox, which must have the program. To run it on the \
             gateway's machine, set the gate's verify_on_host.",
            team.name,
            list(members)
        )
    })
}

/// Release 0.1.0 did not note which chat a value, a document or a learning came from.
fn gateways_memory(case: &Case<'_>) -> Option<String> {
    let is_gateways = |record: &&Record| {
        ["entry", "document", "learning"].contains(&record.kind.as_str())
            && serde_json::from_str::<Value>(&record.body).is_ok_and(|row| row.get("home").is_none())
    };
    let count = case.records.iter().filter(is_gateways).count();
    (count > 0 && !case.accounts.is_empty()).then(|| {
        format!(
            "Values, documents and learnings that came from no chat, or from release 0.1.0, are read only by the \
             owner and the owner's runs. There are {count}."
        )
    })
}
