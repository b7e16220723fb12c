//! The attempts of the live runs.

use super::duty::Duty;
use super::session::{Rank, Session, Turn};
use crate::base::ids::{AttemptId, RunId, TaskId};
use crate::base::money::Money;
use crate::base::name::Name;
use crate::base::text::clip;
use crate::base::time::{Timestamp, Uptime};
use crate::protocol::WakeReason;
use crate::protocol::view::{TurnEnd, TurnRecord};
use crate::store::storage::{Change, Record};
use crate::store::table::{Table, read_only};
use crate::teams::config::Member;
use crate::teams::terms::Charge;

#[derive(Default)]
pub(crate) struct Sessions(Table<Session>);

read_only!(Sessions, Session);

impl Sessions {
    pub fn is_running(&self, attempt: AttemptId) -> bool {
        self[&attempt].running.is_some()
    }

    /// The attempts in which a member is in a turn for this run.
    pub fn turns_of(&self, run: RunId, member: &Name) -> Vec<AttemptId> {
        self.by().running_in_run.iter(&run).filter(|id| self[id].member == *member).copied().collect()
    }

    pub fn open(&mut self, id: AttemptId, duty: &Duty, member: &Member) {
        self.0.put(Session {
            id,
            run: duty.run,
            team: duty.team.clone(),
            member: member.name.clone(),
            agent: member.agent.clone(),
            rank: Rank::of(member),
            job: duty.job.clone(),
            turns: 0,
            turns_counted: 0,
            running: None,
            latest: None,
            spent_ms: 0,
            last_words: None,
            instructions_seen: 0,
            replaced: false,
        });
    }

    pub fn start_turn(&mut self, attempt: AttemptId, record: TurnRecord, limit_ms: Option<u64>, now: Uptime) {
        self.0.update(&attempt, |session| {
            if record.reason != WakeReason::Nudge {
                session.spent_ms = 0;
            }
            let left = limit_ms.map(|ms| ms.saturating_sub(session.spent_ms));
            session.running = Some(Turn { started: now, deadline: left.map(|ms| now.plus(ms)) });
            session.turns += 1;
            session.latest = Some(record);
        });
    }

    /// The host has reported on its latest turn.
    pub fn end_turn(&mut self, attempt: AttemptId, now: Uptime) {
        self.0.update(&attempt, |session| {
            session.turns_counted = session.turns;
            session.spent_ms += session.running.take().map_or(0, |turn| now.since(turn.started));
        });
    }

    /// An outage has ended its turn, which takes nothing from the time of a nudge.
    pub fn give_back_time(&mut self, attempt: AttemptId) {
        self.0.update(&attempt, |session| session.spent_ms = 0);
    }

    /// Gives the record of its latest turn, for the archive.
    #[must_use]
    pub fn record_turn(
        &mut self,
        attempt: AttemptId,
        end: TurnEnd,
        charge: Charge,
        now: Timestamp,
    ) -> Option<Change> {
        self.0.update(&attempt, |session| {
            let ended = |turn| TurnRecord { ended_at: Some(now), end: Some(end), ..charged(turn, charge) };
            session.latest = session.latest.take().map(ended);
        });
        let Session { run, latest, .. } = &self[&attempt];
        Some(archived_turn(*run, latest.as_ref()?))
    }

    /// Its running turn has started a task that it was not woken for.
    pub fn note_took_up(&mut self, attempt: AttemptId, task: TaskId) {
        self.0.update(&attempt, |session| {
            let turn = session.latest.as_mut().filter(|turn| turn.task != Some(task.into()));
            turn.into_iter().for_each(|turn| turn.took_up.get_or_insert_default().push(task.into()));
        });
    }

    /// Gives its running turn all of its time again.
    pub fn renew_time(&mut self, attempt: AttemptId, limit_ms: u64, now: Uptime) {
        self.0.update(&attempt, |session| {
            let Some(turn) = &mut session.running else { return };
            (*turn, session.spent_ms) = (Turn { started: now, deadline: Some(now.plus(limit_ms)) }, 0);
        });
    }

    /// Brings the deadline of its running turn forward to `latest`.
    pub fn hurry(&mut self, attempt: AttemptId, latest: Uptime) {
        self.0.update(&attempt, |session| {
            let Some(turn) = &mut session.running else { return };
            turn.deadline = Some(turn.deadline.map_or(latest, |at| at.min(latest)));
        });
    }

    pub fn replace(&mut self, attempt: AttemptId) {
        self.0.update(&attempt, |session| (session.running, session.replaced) = (None, true));
    }

    pub fn keep_last_words(&mut self, attempt: AttemptId, words: &str) {
        self.0.update(&attempt, |session| session.last_words = Some(clip(words, 8000).into()));
    }

    pub fn set_instructions_seen(&mut self, attempt: AttemptId, count: usize) {
        self.0.update(&attempt, |session| session.instructions_seen = count);
    }

    pub fn forget_run(&mut self, run: RunId) {
        self.by().run.all(&run).iter().for_each(|attempt| self.0.remove(attempt));
    }
}

/// The archive's kind for the record of a turn.
pub(crate) const TURN_KIND: &str = "turn";

pub(crate) fn turn_key(run: RunId, number: u64) -> String {
    format!("{run}/{number}")
}

pub(crate) fn charged(turn: TurnRecord, charge: Charge) -> TurnRecord {
    TurnRecord {
        tokens: charge.tokens,
        cached_tokens: Some(charge.cached_tokens).filter(|count| *count > 0),
        usd: charge.cost.map(Money::usd),
        is_partial: (charge.is_partial && charge.cost.is_some()).then_some(true),
        ..turn
    }
}

pub(crate) fn archived_turn(run: RunId, turn: &TurnRecord) -> Change {
    let body = serde_json::to_string(turn).expect("a turn is plain data");
    Change::Archive(Record { kind: TURN_KIND.to_owned(), key: turn_key(run, turn.number), body })
}
