//! Judges a team. A finding is something that has been shown; the rest is only said to be unjudged.

mod conditions;
mod limits;
mod members;
mod stages;

use serde::Serialize;
use serde_json::Value;

use super::dice::Weather;
use super::play::Ending;
use super::plays::Plays;
use super::script::Script;

/// What `troupe rehearse` can find wrong with a team. Each limit is judged with the others lifted, so one
/// report has them all.
///
/// What the plays leave open is listed as not judged, and does not change the exit code. That is a stage that
/// no made-up value led to, a stage that fails on the made-up values (give real ones with `--input`), a member
/// with no stage that a teammate may turn to, a place of rework that too few plays left untried, or a schema
/// that no made-up output fits (give a `pattern` some `examples`).
///
/// Inputs and outputs are made up to fit their schemas, and lean towards the values that the conditions name.
/// An orchestrator spreads its plan over the members, spawns some if it may, and retries each failed task once.
/// A person answers after five minutes, and always lets a paused run go on. Each play is one run from the
/// terminal, so it says nothing about `requesters`, schedules, queues, or how many runs fit into a day's
/// budget.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    /// In a workflow, no stage that can run goes to the member, and it approves none. Among peers, neither a
    /// skill nor the fallback leads to it and nobody may delegate, or the goal goes to a member with no tools.
    UnreachableMember,
    /// A `when` is false for every value that it can be given, such as `kind == "Bug"` where the schema allows
    /// only `"bug"`.
    UnreachableStage,
    /// A `fail_if` is true for every value that it can be given.
    StageAlwaysFails,
    /// A stage fails when an earlier one is skipped, since it reads that one's output with no `default`.
    ReadsSkippedStage,
    /// `max_turns`, `max_tokens`, `max_usd`, `per_day` or `per_month` holds back a run that has no faults and
    /// at most one rework, or is less than such a run uses.
    BudgetTooSmall,
    /// `timeout`, `task_timeout`, `reply_timeout`, `verify_timeout`, `run_timeout` or a project's `timeout`
    /// cuts such a run short. The advised value has a quarter to spare.
    TimeoutTooShort,
}

/// One finding, as `--json` gives it.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Finding {
    /// What sort of finding it is.
    pub kind: Kind,
    /// The full key to change.
    pub key: String,
    /// What is wrong.
    pub problem: String,
    /// What to do about it.
    pub advice: String,
    /// What to set the key to, where one value will do.
    pub value: Option<Value>,
    /// A play that shows it. The seed's last digit says what may happen in a play: 1 has no faults, 2 has one
    /// rework, 3 has one question to a teammate, and any other has faults at the assumed rates. Limits are
    /// judged by the first three kinds, in which everything takes its longest.
    pub seed: u64,
}

/// Something that the plays leave open.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Doubt {
    pub key: Option<String>,
    pub words: String,
    pub seed: Option<u64>,
}

#[derive(Default)]
pub(super) struct Judgement {
    pub findings: Vec<Finding>,
    pub doubts: Vec<Doubt>,
}

impl Judgement {
    fn doubt(&mut self, key: Option<&str>, words: impl Into<String>, seed: Option<u64>) {
        self.doubts.push(Doubt { key: key.map(str::to_owned), words: words.into(), seed });
    }
}

pub(super) fn judge(script: &mut Script<'_>, plays: &Plays) -> Result<Judgement, String> {
    let Plays { as_written: records, free } = plays;
    let calm = Vec::from_iter(free.iter().filter(|record| Weather::of(record.seed) == Weather::Calm));
    let all = Vec::from_iter(records.iter().chain(free));
    let mut judgement = Judgement::default();
    let dead = stages::judge(script, &calm, &all, &mut judgement);
    members::judge(script, calm[0], &all, &dead, &mut judgement);
    limits::judge(script, free, &mut judgement)?;
    if calm.iter().all(|record| record.ending != Ending::Completed) {
        let words = "No run completes, even with no faults and no limits. So its budgets and timeouts are not judged.";
        judgement.doubt(None, words, Some(calm[0].seed));
    }
    if records.len() < 3 {
        judgement.doubt(None, "It takes three plays or more to try a rework and a question.", None);
    }
    let reworks = Vec::from_iter(free.iter().filter(|record| Weather::of(record.seed) == Weather::OneRework));
    if let Some(places) =
        reworks.iter().map(|it| it.chances).max().filter(|most| *most > reworks.len() as u64)
    {
        let (tried, plays) = (reworks.len(), places * 10);
        let words = format!(
            "Work can be sent back in {places} places, and only {tried} were tried. Use --plays {plays} or more."
        );
        judgement.doubt(None, words, None);
    }
    Ok(judgement)
}
