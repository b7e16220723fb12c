//! A provider that serves no turns. The work waits with its attempts unspent, and one turn at a time tries it.

use super::attempts::{interrupt, replace_attempt};
use crate::base::ids::{AttemptId, RunId};
use crate::base::reading::{ProviderError, Trouble};
use crate::base::text::one_line;
use crate::chat::Place;
use crate::store::alarms::Alarm;
use crate::teams::config::{Member, Supply};
use crate::teams::context::{Context, Event, TakesTurns, WritesTurns};
use crate::teams::turns::{Outage, Phase, Session};

const MINUTE_MS: u64 = 60_000;
/// The first wait after a provider's rate limit or outage, if it states no time. Each later wait is twice as
/// long.
const FIRST_WAIT_MS: u64 = 10_000;
/// The longest of those waits.
const LONGEST_WAIT_MS: u64 = 15 * MINUTE_MS;
/// A shorter wait is not worth a notice.
const SERIOUS_WAIT_MS: u64 = MINUTE_MS;
/// One turn tries the provider for all who wait. Once it has run this long, the others go on too, since the
/// host itself tries a failing request for only five minutes.
const PROBE_PASSES_MS: u64 = 6 * MINUTE_MS;
/// An outage that nobody has tried for this long is taken to be over.
const FORGOTTEN_MS: u64 = 6 * 60 * MINUTE_MS;
const SUSPECTS_KEPT: usize = 3;
/// Work that is the first to fail this often, while other work gets through, fails by its own fault.
const OUTAGES_PER_DUTY: u32 = 5;

/// Takes a failed turn as an outage, unless the fault seems to be its own. Says whether it did.
pub(super) fn wait_out<'a>(
    cx: &mut impl TakesTurns<'a>,
    attempt: AttemptId,
    error: ProviderError,
    (cause, has_worked): (&str, bool),
) -> bool {
    let Session { run, member: name, turns, .. } = cx.sessions[&attempt].clone();
    let member = cx.configured_team_of(run).and_then(|team| cx.members.member(team, run, &name));
    let Some(member) = member else { return false };
    let mut supply = cx.config.teams.models.supply_of(&member);
    supply.account.take_if(|_| error.trouble == Trouble::Down);
    let jobs = cx.duties.active_in(attempt);
    if error.trouble == Trouble::Down && !has_worked && cx.outages.get(&supply).is_none() {
        if jobs.iter().any(|job| cx.duties[job].outages_begun >= OUTAGES_PER_DUTY) {
            return false;
        }
        jobs.iter().for_each(|job| cx.duties_mut().count_outages(job, 1));
    }
    let is_probe = cx.outages.by().probed_by.any(&attempt);
    note_failure(cx, attempt, supply, error, cause);
    cx.runs_mut().count_lost_turn(run, &name);
    cx.log_run(run, "provider_unavailable", &format!("{name} waits for its provider: {cause}"));
    match (has_worked || turns > 1, member.forgets()) {
        // Its session has what it did so far, which would otherwise be paid for again.
        (true, false) => {
            cx.announce(Event::TurnConcluded { attempt, is_forgotten: true });
            cx.sessions_mut().give_back_time(attempt);
            for job in &jobs {
                let cue = cx.duties[job].cue;
                cx.duties_mut().requeue(job, cue);
            }
        }
        // A program may count its tokens only when a turn ends well.
        (_, true) if has_worked || !is_probe => {
            interrupt(cx, attempt, "the provider failed, so part of the work may already be done")
        }
        _ => replace_attempt(cx, attempt),
    }
    true
}

fn note_failure<'a>(
    cx: &mut impl WritesTurns<'a>,
    attempt: AttemptId,
    supply: Supply,
    error: ProviderError,
    cause: &str,
) {
    let (now, probed) = (cx.now(), cx.outages.by().probed_by.all(&attempt));
    let old = cx.outages.get(&supply).cloned();
    // A turn that was under way when the outage began tells nothing new, unless it names a later time.
    if let Some(old) = old.as_ref().filter(|old| !probed.contains(&supply) && !old.takes_a_probe())
        && error.until <= old.next_try()
        && (old.trouble.needs_a_person() || !error.trouble.needs_a_person())
    {
        return;
    }
    // The probe has failed for another reason, so the outage that it was for gives way to this one.
    let earlier = Vec::from_iter(probed.iter().map(|supply| cx.outages[supply].clone()).chain(old));
    probed.iter().for_each(|supply| cx.outages_mut().end(supply));
    let failures = earlier.iter().map(|old| old.failures).max().unwrap_or(0) + 1;
    let least = if error.trouble.needs_a_person() { 5 * MINUTE_MS } else { FIRST_WAIT_MS };
    let back_off = (least << (failures - 1).min(10)).min(LONGEST_WAIT_MS);
    // A stated time is trusted, until it has proved too early a few times.
    let until = error.until.map_or(now.plus(back_off), |until| until.max(now.plus(back_off >> 3)));
    let is_known = |old: &&Outage| old.needed_a_person || !error.trouble.needs_a_person();
    let mut suspects = Vec::from_iter(earlier.first().into_iter().flat_map(|old| old.suspects.clone()));
    suspects.extend(cx.duties.active_in(attempt).into_iter().filter(|_| error.trouble == Trouble::Down));
    let outage = Outage {
        trouble: error.trouble,
        cause: one_line(cause, 300).into(),
        failures,
        phase: Phase::Waiting(Alarm::new(until, cx.ledger())),
        is_serious: until.since(now) >= SERIOUS_WAIT_MS || earlier.iter().any(|old| old.is_serious),
        needed_a_person: error.trouble.needs_a_person() || earlier.iter().any(|old| old.needed_a_person),
        told: earlier.iter().filter(is_known).flat_map(|old| old.told.clone()).collect(),
        suspects: suspects.split_off(suspects.len().saturating_sub(SUSPECTS_KEPT)),
        supply,
    };
    cx.outages_mut().put(outage);
    stir_waiting_runs(cx);
}

/// The turn that is about to start tries the provider for all who wait for it.
pub(super) fn begin_probe<'a>(cx: &mut impl WritesTurns<'a>, member: &Member, attempt: AttemptId) {
    let passes = Alarm::new(cx.now().plus(PROBE_PASSES_MS), cx.ledger());
    for outage in Vec::from_iter(cx.outages_of(member).into_iter().cloned()) {
        match outage.open_since().is_some_and(|since| cx.now().since(since) > FORGOTTEN_MS) {
            true => cx.outages_mut().end(&outage.supply),
            false => cx.outages_mut().set_phase(&outage.supply, Phase::Probing(attempt, passes)),
        }
    }
}

/// The attempt's model has answered, so if it is a probe, the outage is over.
pub(crate) fn note_answer<'a>(cx: &mut impl WritesTurns<'a>, attempt: AttemptId) {
    for supply in cx.outages.by().probed_by.all(&attempt) {
        cx.outages_mut().end(&supply);
        stir_waiting_runs(cx);
    }
}

/// The attempt's turn has shown nothing, so if it is a probe, another takes its place.
pub(super) fn abandon_probe<'a>(cx: &mut impl WritesTurns<'a>, attempt: AttemptId) {
    cx.outages.by().probed_by.all(&attempt).iter().for_each(|supply| open(cx, supply));
}

pub(super) fn ring<'a>(cx: &mut impl WritesTurns<'a>, supply: &Supply) {
    match cx.outages[supply].phase {
        Phase::Waiting(_) if !cx.outages[supply].suspects.is_empty() => {
            let at_once = Alarm::new(cx.now(), cx.ledger());
            cx.outages_mut().set_phase(supply, Phase::Choosing(at_once));
            stir_waiting_runs(cx);
        }
        Phase::Probing(attempt, _) => note_answer(cx, attempt),
        _ => open(cx, supply),
    }
}

/// A key or a balance may have been mended with the restart or the edit.
pub(crate) fn retry_mended<'a>(cx: &mut impl WritesTurns<'a>) {
    let waiting =
        cx.outages.rows().filter(|outage| outage.trouble.needs_a_person() && outage.next_try().is_some());
    Vec::from_iter(waiting.map(|outage| outage.supply.clone())).iter().for_each(|supply| open(cx, supply));
}

/// A person asks for a probe now. Says whether the run waits for any provider.
pub(crate) fn retry_for<'a>(cx: &mut impl WritesTurns<'a>, run: RunId) -> bool {
    let outages = Vec::from_iter(cx.outages_holding(run).into_iter().cloned());
    outages.iter().filter(|outage| outage.next_try().is_some()).for_each(|outage| open(cx, &outage.supply));
    !outages.is_empty()
}

fn open<'a>(cx: &mut impl WritesTurns<'a>, supply: &Supply) {
    let now = cx.now();
    cx.outages_mut().set_phase(supply, Phase::Open(now));
    stir_waiting_runs(cx);
}

/// Tells the run's chat of each outage that holds it up, unless that chat has heard.
pub(super) fn announce_outages<'a>(cx: &mut impl WritesTurns<'a>, run: RunId) {
    let serious = Vec::from_iter(
        cx.outages_holding(run).into_iter().filter(|it| it.is_serious).map(|it| it.supply.clone()),
    );
    for supply in serious {
        let origin = &cx.runs[&run].origin;
        let chat = Place::of(origin)
            .map_or_else(|| origin.session.clone().unwrap_or_default(), |it| it.room.to_string());
        if !cx.outages[&supply].told.contains(&chat) {
            cx.outages_mut().note_told(&supply, chat);
            cx.announce(Event::ProviderAwaited { run, supply });
        }
    }
}

fn stir_waiting_runs<'a>(cx: &mut impl Context<'a>) {
    let waiting = Vec::from_iter(cx.runs.rows().filter(|run| !run.is_queued).map(|run| run.id));
    cx.journal_mut().stir(waiting);
}
