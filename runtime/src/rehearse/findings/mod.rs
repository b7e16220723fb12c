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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    UnreachableMember,
    UnreachableStage,
    StageAlwaysFails,
    ReadsSkippedStage,
    BudgetTooSmall,
    TimeoutTooShort,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Finding {
    pub kind: Kind,
    /// The full key to change.
    pub key: String,
    pub problem: String,
    pub advice: String,
    /// What to set the key to, where one value will do.
    pub value: Option<Value>,
    /// A play that shows it.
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
