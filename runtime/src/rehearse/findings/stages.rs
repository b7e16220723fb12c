//! Stages that are never done, that always fail, or that cannot begin.

use std::collections::BTreeSet;

use troupe_core::rehearsal::{Condition, Stage};

use super::conditions::{Constant, constant};
use super::{Finding, Judgement, Kind};
use crate::rehearse::play::{Ending, Record};
use crate::rehearse::script::Script;

/// Gives the stages that no run can do. `calm` was played with no faults and no limits.
pub(super) fn judge(
    script: &Script<'_>,
    calm: &[&Record],
    all: &[&Record],
    judgement: &mut Judgement,
) -> BTreeSet<usize> {
    let mut dead = BTreeSet::new();
    // Otherwise one stage stops them all, and those after it need no remark each.
    let gets_through = calm.iter().any(|record| record.ending == Ending::Completed);
    for (place, stage) in script.team.stages.iter().enumerate() {
        if script.shapes.is_waived(place) {
            let words = "No output could be made up that fits it, so the plays take any. A \"pattern\" needs \"examples\".";
            judgement.doubt(Some(&format!("{}.output", stage.key)), words, None);
        }
        let (seed, failed) = (calm[0].seed, calm.iter().find(|record| record.failures.contains_key(&place)));
        if let Some(never) = constant(script, place, Condition::When).filter(|when| !when.holds) {
            dead.insert(place);
            let seed = calm.iter().find(|record| record.skipped.contains(&place)).map_or(seed, |it| it.seed);
            judgement.findings.push(never_done(stage, &never, seed));
        } else if let Some(always) = constant(script, place, Condition::FailIf).filter(|fails| fails.holds) {
            judgement.findings.push(always_fails(stage, &always, failed.map_or(seed, |record| record.seed)));
        } else if let Some(finding) = reads_skipped(script, place, calm) {
            judgement.findings.push(finding);
        } else if let Some(record) = failed {
            let words = format!(
                "Stage {} fails with no fault in the play. The made-up values may be to blame: {}",
                stage.name, record.failures[&place]
            );
            judgement.doubt(Some(&stage.key), words, Some(record.seed));
        } else if gets_through && all.iter().all(|record| !record.stages.contains(&place)) {
            never_reached(stage, calm.iter().find(|record| record.skipped.contains(&place)), judgement);
        }
    }
    dead
}

fn never_done(stage: &Stage, never: &Constant, seed: u64) -> Finding {
    Finding {
        kind: Kind::UnreachableStage,
        key: format!("{}.when", stage.key),
        problem: format!("Stage {} is always skipped, since this is never true{}.", stage.name, given(never)),
        advice: "Have it ask for a value that can occur, or remove it to have the stage always done."
            .to_owned(),
        value: None,
        seed,
    }
}

fn always_fails(stage: &Stage, always: &Constant, seed: u64) -> Finding {
    Finding {
        kind: Kind::StageAlwaysFails,
        key: format!("{}.fail_if", stage.key),
        problem: format!("Stage {} always fails, since this is always true{}.", stage.name, given(always)),
        advice: "Have it be false for an output that can occur, or remove it.".to_owned(),
        value: None,
        seed,
    }
}

fn given(constant: &Constant) -> String {
    if constant.domains.is_empty() { String::new() } else { format!(": {}", constant.domains.join(", and ")) }
}

/// A stage that fails before any work on it, just when a stage whose output it reads was skipped.
fn reads_skipped(script: &Script<'_>, place: usize, calm: &[&Record]) -> Option<Finding> {
    let (stages, stage) = (&script.team.stages, &script.team.stages[place]);
    let (begun, others): (Vec<&Record>, Vec<_>) = calm.iter().partition(|it| it.stages.contains(&place));
    let failed = Vec::from_iter(others.into_iter().filter(|record| record.failures.contains_key(&place)));
    let seed = failed.first()?.seed;
    let blamed = |read: &[String]| {
        let [group, name, part, ..] = read else { return None };
        let earlier =
            stages.iter().position(|it| group == "stages" && it.name == *name && part != "skipped")?;
        let is_skipped = |record: &&Record| record.skipped.contains(&earlier);
        (failed.iter().any(is_skipped) && !begun.iter().any(is_skipped)).then_some(earlier)
    };
    let formulas = [
        ("when", &stage.when, "false"),
        ("for_each", &stage.for_each, "[]"),
        ("instructions", &stage.instructions, "\"\""),
    ];
    formulas.into_iter().find_map(|(key, clues, default)| {
        let reads = clues.as_ref()?.unguarded.iter();
        let (earlier, spelt): (BTreeSet<_>, BTreeSet<_>) =
            reads.filter_map(|(read, spelt)| Some((blamed(read)?, spelt.as_str()))).unzip();
        let names = Vec::from_iter(earlier.iter().map(|it| stages[*it].name.as_str())).join(" or ");
        failed.iter().all(|record| !record.skipped.is_disjoint(&earlier)).then(|| Finding {
            kind: Kind::ReadsSkippedStage,
            key: format!("{}.{key}", stage.key),
            problem: format!(
                "Stage {} fails when stage {names} is skipped, since it reads its output.",
                stage.name
            ),
            advice: format!("Put | default({default}) after {}.", Vec::from_iter(spelt).join(", and after ")),
            value: None,
            seed,
        })
    })
}

fn never_reached(stage: &Stage, skipped_in: Option<&&Record>, judgement: &mut Judgement) {
    let (key, why) = match skipped_in {
        Some(_) => (format!("{}.when", stage.key), "No made-up value made this true, but a real one may."),
        None => (format!("{}.for_each", stage.key), "Its list was always empty."),
    };
    let words = format!("No play reached stage {}. {why}", stage.name);
    judgement.doubt(Some(&key), words, skipped_in.map(|record| record.seed));
}
