//! Whether the budgets in dollars can hold. They count only the turns that have a price.

use super::{Case, Finding, warning};
use crate::base::text::list;
use crate::openclaw::models::{models_of, runtime_of};
use crate::protocol::CliKind;
use crate::teams::{Member, Team};

/// The host's runtime that drives Claude Code, and records no usage.
const UNMETERED: &str = "claude-cli";
const OTHER_LIMIT: &str = "Limit the team with workflow.budget.max_turns";

/// It warns if a budget in dollars cannot hold for a member. That is so for Codex and Gemini, and if a model
/// that the member uses, falls back to or grants has no price or runs on `claude-cli`. Prices are looked for in
/// `openclaw.json` and in the catalog that OpenClaw ships with. So a model that only a downloaded catalog or a
/// plugin prices gets the warning too, and `/team status RUN` shows whether its turns have a cost.
pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    for team in &case.config.teams.valid {
        let budgets = budgets_over(case, team);
        for member in team.members.iter().filter(|_| !budgets.is_empty()) {
            found.extend(gaps(case, member).into_iter().map(|(cause, fix)| {
                let (budgets, team, member) = (list(&budgets), &team.name, &member.name);
                warning(format!("{budgets} cannot hold for {team}/{member}: {cause}."), fix)
            }));
        }
    }
    found
}

fn budgets_over(case: &Case<'_>, team: &Team) -> Vec<&'static str> {
    let (own, all) = (&team.workflow.budget, &case.config.teams.budget);
    let limits = [
        ("workflow.budget.max_usd", own.max_usd),
        ("workflow.budget.per_day", own.per_day),
        ("workflow.budget.per_month", own.per_month),
        ("budget.per_day", all.per_day),
        ("budget.per_month", all.per_month),
    ];
    limits.into_iter().filter_map(|(key, limit)| limit.map(|_| key)).collect()
}

/// Each way in which a turn of this member's, or of one that it spawns, has no price, with its fix.
fn gaps(case: &Case<'_>, member: &Member) -> Vec<(String, String)> {
    if let Some(cli) = member.cli() {
        let cause = format!("{} reports no cost", cli.kind.command());
        return Vec::from_iter(
            (cli.kind != CliKind::Claude).then(|| (cause, format!("{OTHER_LIMIT} or max_tokens."))),
        );
    }
    let granted = member.spawning.iter().flat_map(|rules| &rules.models).map(String::as_str);
    let models = models_of(&case.redone, &member.agent).into_iter().chain(granted);
    models.filter_map(|model| gap(case, member, model)).collect()
}

fn gap(case: &Case<'_>, member: &Member, model: &str) -> Option<(String, String)> {
    let (provider, id) = model.split_once('/').unwrap_or(("", model));
    if provider == UNMETERED || runtime_of(&case.redone, &member.agent, model) == Some(UNMETERED) {
        let cause = format!("{model} runs on the host's {UNMETERED} runtime, which reports no cost");
        return Some((
            cause,
            format!("{OTHER_LIMIT}, or make the member \"cli\": \"claude\", which reports one."),
        ));
    }
    let is_free = provider == "openrouter" && id.ends_with(":free");
    (!is_free && !case.facts.priced_models.iter().any(|priced| is_named(priced, model))).then(|| {
        let fix = "Give the model a \"cost\" under models.providers. Zeros mean free only for a server on your own \
                   network. Or limit the team with workflow.budget.max_tokens.";
        (format!("{model} has no price in the config or in the catalog that OpenClaw ships with"), fix.to_owned())
    })
}

/// A name may leave out the provider, and may end in an auth profile.
fn is_named(priced: &str, name: &str) -> bool {
    let spellings = [priced, priced.split_once('/').map_or(priced, |(_, id)| id)];
    let (has_provider, name) = (name.contains('/'), name.to_lowercase());
    let rest = name.strip_prefix(&spellings[usize::from(!has_provider)].to_lowercase());
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('@'))
}
