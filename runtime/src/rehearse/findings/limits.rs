//! Budgets and timeouts that stop a run in which nothing goes wrong, or only one piece of work is redone.

use serde_json::json;
use troupe_core::rehearsal::{Limit, LimitKind, Outline};

use super::{Finding, Judgement, Kind};
use crate::rehearse::dice::Weather;
use crate::rehearse::play::{Ending, Record, play};
use crate::rehearse::script::Script;

/// A timeout that is just enough would end every run that is a little slower.
const ROOM_IN_TIME: f64 = 1.25;

/// `free` was played with no limits.
pub(super) fn judge(
    script: &mut Script<'_>,
    free: &[Record],
    judgement: &mut Judgement,
) -> Result<(), String> {
    for limit in script.limits.clone() {
        let counts = |record: &&Record| {
            is_fair(record)
                && (Weather::of(record.seed) == Weather::OneQuestion) == (limit.kind == LimitKind::ReplyTime)
        };
        let used = |record: &Record| record.usage.of(limit.kind);
        let mut suspects = Vec::from_iter(free.iter().filter(counts).filter(|it| it.usage.reaches(&limit)));
        let Some(most) = suspects.iter().map(|record| used(record)).reduce(f64::max) else { continue };
        let has_rework = |record: &Record| Weather::of(record.seed) == Weather::OneRework;
        suspects.sort_by(|a, b| has_rework(a).cmp(&has_rework(b)).then(used(b).total_cmp(&used(a))));
        let held_back = script.with_only(Some(&limit), |script| first_held_back(script, &suspects))?;
        let is_priced = matches!(limit.kind, LimitKind::Tokens | LimitKind::Dollars);
        let overspent = suspects.iter().copied().find(|it| is_priced && Some(used(it)) > limit.value);
        let Some(shown) = held_back.or(overspent) else { continue };
        let mut finding = finding(&script.team, &limit, shown, most);
        if held_back.is_none() {
            finding.problem += " It ends only because its last turns start before the others are paid for.";
        }
        let alone = script.with_only(Some(&limit), |script| play(script, shown.seed, false))?;
        if !play(script, shown.seed, false)?.went_as(&alone) {
            finding.advice += " Another limit also holds its seed back, so raise that one to see this alone.";
        }
        judgement.findings.push(finding);
    }
    Ok(())
}

/// A made-up output may trip a `fail_if` unasked, and no limit need have room for that.
fn is_fair(record: &Record) -> bool {
    let meant = u32::from(Weather::of(record.seed) == Weather::OneRework);
    record.ending == Ending::Completed && (record.failures.is_empty() || record.rounds <= meant)
}

/// To reach a limit is not always to be stopped by it: a run's last turn may pass its budget.
fn first_held_back<'r>(script: &Script<'_>, suspects: &[&'r Record]) -> Result<Option<&'r Record>, String> {
    for free in suspects {
        if !play(script, free.seed, false)?.went_as(free) {
            return Ok(Some(free));
        }
    }
    Ok(None)
}

fn finding(team: &Outline, limit: &Limit, shown: &Record, most: f64) -> Finding {
    let amount = |amount: f64| match limit.kind {
        LimitKind::Turns if amount == 1.0 => "1 turn".to_owned(),
        LimitKind::Turns => format!("{amount} turns"),
        LimitKind::Tokens => format!("{amount} tokens"),
        LimitKind::Dollars if (amount * 100.0).round() / 100.0 == amount => format!("${amount:.2}"),
        LimitKind::Dollars => format!("${amount}"),
        _ => format!("{amount} s"),
    };
    let (kind, value) = match limit.kind {
        LimitKind::Turns | LimitKind::Tokens => (Kind::BudgetTooSmall, json!(most as u64)),
        LimitKind::Dollars => (Kind::BudgetTooSmall, json!(((most * 1e9).round() / 1e7).ceil() / 100.0)),
        _ => (Kind::TimeoutTooShort, json!((most * ROOM_IN_TIME).ceil() as u64)),
    };
    let (needed, has_rework) = (shown.usage.of(limit.kind), Weather::of(shown.seed) == Weather::OneRework);
    let what = match limit.kind {
        LimitKind::TurnTime if team.extends_on_progress => "the work between two progress notes",
        LimitKind::TurnTime => "a turn",
        LimitKind::ReplyTime => "a teammate's answer",
        LimitKind::CommandTime => "the command",
        _ if has_rework => "a run with one rework",
        _ => "a run in which nothing goes wrong",
    };
    let rework = if most > needed && !has_rework { ", which leaves room for one rework" } else { "" };
    let (rests_on, twin) = (
        rests_on(team, limit.kind),
        limit.twin.as_ref().map(|key| format!(" Remove {key}, which must not differ.")),
    );
    let allowed = amount(limit.value.unwrap_or_default());
    Finding {
        kind,
        key: limit.key.clone(),
        problem: format!("It allows {allowed}, and {what} can take {}.{rests_on}", amount(needed)),
        advice: format!("Set it to {value} or more{rework}.{}", twin.unwrap_or_default()),
        value: Some(value),
        seed: shown.seed,
    }
}

/// The assumptions behind a figure, in a sentence.
fn rests_on(team: &Outline, kind: LimitKind) -> String {
    let (flag, grows_with_tasks) = match kind {
        LimitKind::Turns => (None, true),
        LimitKind::Tokens => (Some("--turn-tokens"), true),
        LimitKind::Dollars => (Some("--turn-usd"), true),
        LimitKind::RunTime => (Some("--turn-seconds"), true),
        LimitKind::TurnTime | LimitKind::ReplyTime => (Some("--turn-seconds"), false),
        LimitKind::CommandTime => (Some("--command-seconds"), false),
    };
    let varies = team.stages.is_empty() || team.stages.iter().any(|stage| stage.for_each.is_some());
    match Vec::from_iter(flag.into_iter().chain((grows_with_tasks && varies).then_some("--tasks"))) {
        flags if flags.is_empty() => String::new(),
        flags => format!(" That rests on {}.", flags.join(" and ")),
    }
}
