//! What a rehearsal tells. `--json` prints these types, and `words` puts them into text.

mod path;
mod words;

use std::collections::BTreeMap;

use serde::Serialize;

use self::path::{Leg, longest_path};
use super::assumptions::Assumptions;
use super::dice::Weather;
use super::findings::{Doubt, Finding, Judgement};
use super::play::{Ending, Errand, Moment, Record, play};
use super::script::Script;

const SCOPE: &str =
    "This tests the coordination, not the quality of the models' work. No model or command was run.";

/// How many plays of each team went.
#[derive(Serialize)]
pub struct Report {
    scope: &'static str,
    plays: u64,
    assumptions: Assumptions,
    teams: Vec<TeamReport>,
}

impl Report {
    pub(super) fn new(plays: u64, assumptions: Assumptions, teams: Vec<TeamReport>) -> Self {
        Self { scope: SCOPE, plays, assumptions, teams }
    }

    /// Whether any team has something to change.
    pub fn has_findings(&self) -> bool {
        self.teams.iter().any(|team| !team.findings.is_empty())
    }
}

#[derive(Serialize)]
pub(super) struct TeamReport {
    team: String,
    endings: BTreeMap<Ending, Share>,
    turns: Spread,
    person: Person,
    never_reached: NeverReached,
    slowest: Slowest,
    findings: Vec<Finding>,
    not_judged: Vec<Doubt>,
}

#[derive(Serialize)]
struct Share {
    plays: usize,
    /// The first of them.
    seed: u64,
}

#[derive(Serialize)]
struct Spread {
    /// Of a run that completed, unless most fail sooner. One that fails at once would say nothing.
    least: u64,
    /// The median.
    usual: u64,
    worst: u64,
}

#[derive(Serialize)]
struct Person {
    /// Those that needed one.
    plays: usize,
    most_in_a_play: usize,
    /// How many plays needed one for each thing.
    needed_for: BTreeMap<Errand, Share>,
}

#[derive(Serialize)]
struct NeverReached {
    members: Vec<String>,
    stages: Vec<String>,
}

#[derive(Serialize)]
struct Slowest {
    seed: u64,
    seconds: u64,
    path: Vec<Leg>,
}

impl TeamReport {
    pub fn new(script: &Script<'_>, records: &[Record], judgement: Judgement) -> Result<Self, String> {
        let team = &script.team;
        let slowest = records.iter().rev().max_by_key(|record| record.elapsed_ms).expect("there is a play");
        let members = team.members.iter().enumerate();
        let members = members.filter(|(place, _)| records.iter().all(|it| !it.members.contains(place)));
        let stages = team.stages.iter().enumerate();
        let stages = stages.filter(|(place, _)| records.iter().all(|it| !it.stages.contains(place)));
        Ok(Self {
            team: team.name.clone(),
            endings: shares(records, |record| vec![record.ending]),
            turns: turns(records),
            person: Person {
                plays: records.iter().filter(|record| !record.errands.is_empty()).count(),
                most_in_a_play: records.iter().map(|record| record.errands.len()).max().unwrap_or(0),
                needed_for: shares(records, |record| record.errands.clone()),
            },
            never_reached: NeverReached {
                members: members.map(|(_, member)| member.name.clone()).collect(),
                stages: stages.map(|(_, stage)| stage.name.clone()).collect(),
            },
            slowest: Slowest {
                seed: slowest.seed,
                seconds: slowest.elapsed_ms / 1000,
                path: longest_path(&play(script, slowest.seed, true)?),
            },
            findings: judgement.findings,
            not_judged: judgement.doubts,
        })
    }
}

fn shares<K: Ord>(records: &[Record], keys_of: impl Fn(&Record) -> Vec<K>) -> BTreeMap<K, Share> {
    let mut shares = BTreeMap::new();
    for record in records {
        for key in std::collections::BTreeSet::from_iter(keys_of(record)) {
            shares.entry(key).or_insert(Share { plays: 0, seed: record.seed }).plays += 1;
        }
    }
    shares
}

fn turns(records: &[Record]) -> Spread {
    let mut counts = Vec::from_iter(records.iter().map(|record| record.usage.turns));
    counts.sort_unstable();
    let completed = records.iter().filter(|record| record.ending == Ending::Completed);
    let least = completed.map(|record| record.usage.turns).min();
    Spread {
        least: least.unwrap_or(counts[0]).min(counts[counts.len() / 2]),
        usual: counts[counts.len() / 2],
        worst: counts[counts.len() - 1],
    }
}

/// One play of each team, in full.
#[derive(Serialize)]
pub struct Replay {
    scope: &'static str,
    seed: u64,
    #[serde(rename = "kind")]
    weather: Weather,
    assumptions: Assumptions,
    teams: Vec<Timeline>,
}

impl Replay {
    pub(super) fn new(seed: u64, assumptions: Assumptions, teams: Vec<Timeline>) -> Self {
        Self { scope: SCOPE, seed, weather: Weather::of(seed), assumptions, teams }
    }
}

#[derive(Serialize)]
pub(super) struct Timeline {
    team: String,
    ending: Ending,
    turns: u64,
    seconds: u64,
    timeline: Vec<Moment>,
}

impl Timeline {
    pub fn new(script: &Script<'_>, record: Record) -> Self {
        let Record { ending, usage, elapsed_ms, moments, .. } = record;
        let (team, seconds) = (script.team.name.clone(), elapsed_ms / 1000);
        Self { team, ending, turns: usage.turns, seconds, timeline: moments }
    }
}
