//! Puts a task's attempts together from what was stored.

use std::collections::BTreeSet;

use super::texts::PIECE_KIND;
use super::{BRIEFING_KIND, ENDING_KIND, StoredBriefing, StoredEnding};
use crate::base::ids::RunId;
use crate::base::refusal::Result;
use crate::chat::rights::{Asker, Claim};
use crate::protocol::WakeReason;
use crate::protocol::view::{self, GateKind, TurnDetail, TurnRecord};
use crate::store::storage::Change;
use crate::teams::context::World;
use crate::teams::runs::Run;
use crate::teams::tasks::{Task, Verdict};
use crate::teams::terms::Author;
use crate::teams::turns::turn_key;

#[derive(Clone, Copy)]
pub(crate) enum Viewer<'v> {
    /// A view, which checks no rights.
    Anyone,
    Person(Asker<'v>),
}

impl Viewer<'_> {
    fn may_read(self, run: &Run) -> bool {
        match self {
            Self::Anyone => true,
            Self::Person(person) => person.claim_to(&run.origin) == Claim::Full,
        }
    }

    /// A briefing and its turn's calls may quote any memory that the turn could read.
    fn may_look_into(self, briefing: &StoredBriefing) -> bool {
        match self {
            Self::Anyone => true,
            Self::Person(person) => {
                person.keeps_gateway() || !briefing.homes.iter().any(|it| it.is_gateways())
            }
        }
    }
}

/// The attempts at a task, in its run and in those before it. With no task, the run's own.
pub(crate) fn attempts_at(
    world: &World<'_>,
    viewer: Viewer<'_>,
    run: &Run,
    task: Option<&Task>,
) -> Result<view::Attempts> {
    let mut all = view::Attempts { attempts: Vec::new(), verdicts: Vec::new() };
    for id in task.iter().flat_map(|task| &task.earlier_ids) {
        // An earlier run may have been pruned, or be another chat's.
        if let Some(earlier) = world.load_task(*id)?
            && let Some(run) = world.load_run(earlier.run)?.filter(|run| viewer.may_read(run))
        {
            add_attempts(world, viewer, (&run, Some(&earlier)), &mut all)?;
        }
    }
    add_attempts(world, viewer, (run, task), &mut all)?;
    Ok(all)
}

fn add_attempts(
    world: &World<'_>,
    viewer: Viewer<'_>,
    (run, task): (&Run, Option<&Task>),
    all: &mut view::Attempts,
) -> Result<()> {
    let id = task.map(|task| task.id.to_string());
    let is_for_it = |turn: &TurnRecord| {
        turn.task == id || turn.took_up.iter().flatten().any(|it| Some(it) == id.as_ref())
    };
    let turns = world.load_turns(run)?.into_iter().filter(is_for_it);
    let mut turns = turns.map(|turn| detail_of(world, viewer, run.id, turn)).collect::<Result<Vec<_>>>()?;
    for verdict in task.iter().flat_map(|task| &task.verdicts) {
        let is_judged =
            |it: &&mut TurnDetail| it.turn.number <= verdict.after_turn && is_work(task, &it.turn);
        turns
            .iter_mut()
            .rfind(is_judged)
            .map_or(&mut all.verdicts, |it| &mut it.verdicts)
            .push(view_of(verdict));
    }
    let first = all.attempts.len();
    for detail in turns {
        let is_same = |it: &&mut view::Attempt| {
            detail.turn.attempt.is_some() && it.turns[0].turn.attempt == detail.turn.attempt
        };
        match all.attempts[first..].iter_mut().rfind(is_same) {
            Some(attempt) => attempt.turns.push(detail),
            None => {
                let member = detail.turn.member.clone();
                all.attempts.push(view::Attempt { member, run: run.id.into(), turns: vec![detail] });
            }
        }
    }
    Ok(())
}

/// As opposed to a turn that reviews the task, or answers its question.
fn is_work(task: Option<&Task>, turn: &TurnRecord) -> bool {
    let is_author = task.is_some_and(|task| task.is_for_member() && task.assignee.as_str() == turn.member);
    match turn.reason {
        WakeReason::Review | WakeReason::Question => false,
        WakeReason::Nudge => is_author,
        _ => true,
    }
}

fn detail_of(world: &World<'_>, viewer: Viewer<'_>, run: RunId, turn: TurnRecord) -> Result<TurnDetail> {
    let key = turn_key(run, turn.number);
    let stored = world.load_archived::<StoredBriefing>(BRIEFING_KIND, &key)?;
    let stored = stored.filter(|briefing| viewer.may_look_into(briefing));
    let ending = stored.as_ref().map_or(Ok(None), |_| world.load_archived(ENDING_KIND, &key))?;
    let StoredEnding { calls, calls_left_out, last_words } = ending.unwrap_or_default();
    let load = |it: StoredBriefing| {
        Ok(view::Briefing { system: it.system.load(world, run)?, message: it.message.load(world, run)? })
    };
    let briefing = stored.map(load).transpose()?;
    Ok(TurnDetail { turn, briefing, calls, calls_left_out, last_words, verdicts: Vec::new() })
}

fn view_of(Verdict { gate, by, passed, words, at, .. }: &Verdict) -> view::GateVerdict {
    let by = if *by == Author::Person { "a person" } else { by.in_words() };
    let by = (*gate == GateKind::Approver).then(|| by.to_owned());
    view::GateVerdict { gate: *gate, by, passed: *passed, words: words.to_string(), at: *at }
}

/// The changes that delete all that is recorded of a run's turns.
pub(crate) fn discard_records(world: &World<'_>, run: &Run) -> Result<Vec<Change>> {
    let mut records = BTreeSet::new();
    for key in (1..=run.total_usage().turns).map(|number| turn_key(run.id, number)) {
        let Some(briefing) = world.load_archived::<StoredBriefing>(BRIEFING_KIND, &key)? else {
            records.insert((ENDING_KIND, key));
            continue;
        };
        let pieces = briefing.system.keys(run.id).chain(briefing.message.keys(run.id));
        records.extend(pieces.map(|key| (PIECE_KIND, key)));
        records.extend([BRIEFING_KIND, ENDING_KIND].map(|kind| (kind, key.clone())));
    }
    Ok(records.into_iter().map(|(kind, key)| Change::Discard { kind: kind.to_owned(), key }).collect())
}
