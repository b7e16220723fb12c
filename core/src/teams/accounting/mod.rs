//! Books what each turn has cost: to its run, and to its team's day and month.

use crate::base::ids::{AttemptId, RunId};
use crate::base::name::Name;
use crate::teams::context::{Event, Gauge, WritesCosts, WritesRuns};
use crate::teams::costs::UnreportedTurn;
use crate::teams::runs::Run;
use crate::teams::terms::{Charge, Usage};
use crate::teams::turns::{Rank, archived_turn, charged};

const WARNING_PERCENT: u128 = 80;
/// Spawned members have other names in each run.
const ALL_SPAWNED: &str = "(spawned)";

/// A stopped turn counts at once, with an unknown price, since its report may never come.
pub(crate) fn book_stopped_turn<'a>(cx: &mut impl WritesCosts<'a>, event: &Event) {
    if let Event::TurnStopped(attempt) = *event {
        let turn = describe(cx, attempt);
        add_to_totals(cx, &turn, Usage::ONE_TURN);
        cx.unreported_mut().add(turn);
    }
}

/// For a turn that has ended by itself. `is_lost` says that its provider failed.
pub(crate) fn book_turn<'a>(
    cx: &mut (impl WritesCosts<'a> + WritesRuns<'a>),
    attempt: AttemptId,
    charge: Charge,
    is_lost: bool,
) {
    let turn = describe(cx, attempt);
    add_to_totals(cx, &turn, Usage { lost_turns: is_lost.into(), ..Usage::ONE_TURN });
    book(cx, &turn, charge);
}

/// For a turn that Troupe has stopped. Any other is left alone. Gives its run and its number there, if that is stored.
pub(crate) fn book_late_report<'a>(
    cx: &mut (impl WritesCosts<'a> + WritesRuns<'a>),
    (attempt, number): (AttemptId, u32),
    charge: Charge,
) -> Option<(RunId, u64)> {
    let turn = cx.unreported_mut().take(attempt, number)?;
    let record = turn.record.clone().filter(|_| matches!(cx.load_run(turn.run), Ok(Some(_))));
    let record = record.map(|record| charged(record, charge));
    cx.journal_mut().store(record.iter().map(|record| archived_turn(turn.run, record)));
    book(cx, &turn, charge);
    Some((turn.run, record?.number))
}

fn describe<'a>(cx: &impl WritesCosts<'a>, attempt: AttemptId) -> UnreportedTurn {
    let session = &cx.sessions[&attempt];
    UnreportedTurn {
        attempt,
        turn: session.turns,
        run: session.run,
        record: session.latest.clone(),
        team: session.team.clone(),
        member: session.member.clone(),
        is_spawned: session.rank == Rank::Spawned,
        stopped_at: cx.now(),
    }
}

fn book<'a>(cx: &mut (impl WritesCosts<'a> + WritesRuns<'a>), turn: &UnreportedTurn, charge: Charge) {
    let run = cx.load_run(turn.run).ok().flatten();
    let before = Vec::from_iter(run.iter().flat_map(|run| cx.gauges(run)));
    add_to_totals(cx, turn, charge.into());
    let Some(mut run) = run else { return };
    run.add_usage(&turn.member, charge.into());
    for (old, new) in before.iter().zip(Vec::from_iter(cx.gauges(&run))) {
        watch(cx, &run, old, new);
    }
    let archived = cx.runs_mut().rewrite(run);
    cx.journal_mut().store(archived);
}

fn add_to_totals<'a>(cx: &mut impl WritesCosts<'a>, turn: &UnreportedTurn, used: Usage) {
    let member = if turn.is_spawned { &Name::new(ALL_SPAWNED) } else { &turn.member };
    let zone = &cx.config.teams.budget.zone;
    cx.totals_mut().add((&turn.team, member), (turn.stopped_at, zone), used);
}

/// Spending only grows within a period, so each mark is crossed once.
fn watch<'a>(cx: &mut impl WritesCosts<'a>, run: &Run, old: &Gauge, new: Gauge) {
    let crosses = |mark| old.spent.percent_of(old.most) < mark && new.spent.percent_of(new.most) >= mark;
    let (is_shared, is_spent) = (new.limit.period().is_some(), crosses(100));
    if is_spent && is_shared {
        let all: Vec<RunId> = cx.runs.rows().map(|run| run.id).collect();
        cx.journal_mut().stir(all);
    }
    // A run that is past its own limit says so when it pauses, and one that has ended needs no warning.
    if crosses(WARNING_PERCENT) && (is_shared || (!is_spent && run.end.is_none())) {
        let (team, to) = (run.team.clone(), Box::new(run.origin.clone()));
        cx.announce(Event::BudgetRunsLow { run: run.id, team, to, gauge: new });
    }
}
