//! An attempt, which is one host session. A nudge, an answer or a revision continues it; a retry
//! replaces it.

use serde::{Deserialize, Serialize};

use crate::base::ids::{AttemptId, RunId};
use crate::base::name::Name;
use crate::base::text::Text;
use crate::base::time::Uptime;
use crate::protocol::view::TurnRecord;
use crate::store::ledger::Ledger;
use crate::store::table::{Groups, Row};
use crate::teams::config::{Member, Player};
use crate::teams::terms::{Job, Seat, is_zero};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Session {
    pub id: AttemptId,
    pub run: RunId,
    pub team: Name,
    pub member: Name,
    pub agent: String,
    pub rank: Rank,
    /// What it was opened for.
    pub job: Job,
    /// The number of its latest turn, and of the latest that has ended by itself.
    pub turns: u32,
    pub turns_counted: u32,
    pub running: Option<Turn>,
    /// Its latest turn, as the history has it.
    pub latest: Option<TurnRecord>,
    /// The time that its last turn used, which a nudge does not give back.
    pub spent_ms: u64,
    /// How the last turn of a command-line member ended, for the next process to go on from.
    pub last_words: Option<Text>,
    /// How many of its run's instructions it has been shown.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub instructions_seen: usize,
    /// A replaced attempt can change nothing.
    pub replaced: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Turn {
    pub started: Uptime,
    pub deadline: Option<Uptime>,
}

const SPAWNER_SUFFIX: &str = "-lead";
pub(crate) const SPAWNED_SUFFIX: &str = "-spawned";

/// An orchestrator and the members that it spawns share an agent, so the end of a session's key
/// tells the host which tools go with it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rank {
    Plain,
    Spawner,
    Spawned,
}

impl Rank {
    pub fn of(member: &Member) -> Self {
        match member.player {
            Player::Spawned(_) => Self::Spawned,
            _ if member.spawning.is_some() => Self::Spawner,
            _ => Self::Plain,
        }
    }

    fn suffix(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Spawner => SPAWNER_SUFFIX,
            Self::Spawned => SPAWNED_SUFFIX,
        }
    }

    /// Takes the rank off the last part of a member's session key.
    pub fn split_off(part: &str) -> (&str, Self) {
        let strip = |rank: Self| Some((part.strip_suffix(rank.suffix())?, rank));
        strip(Self::Spawner).or_else(|| strip(Self::Spawned)).unwrap_or((part, Self::Plain))
    }
}

impl Session {
    /// The host does not resume `subagent` sessions after a crash, so recovery is Troupe's alone.
    pub fn host_key(&self, ledger: &Ledger) -> String {
        format!("agent:{}:subagent:{}{}", self.agent, ledger.host_key(self.id), self.rank.suffix())
    }

    /// The last part of a session key, if the key has the form of a member's.
    pub fn member_part(session_key: &str) -> Option<&str> {
        let (_, rest) = session_key.strip_prefix("agent:")?.split_once(':')?;
        rest.strip_prefix("subagent:").filter(|part| part.starts_with("troupe-"))
    }

    pub fn turn_id(&self, ledger: &Ledger) -> String {
        ledger.host_key(format_args!("{}-{}", self.id, self.turns))
    }

    pub fn parse_turn_id(id: &str, ledger: &Ledger) -> Option<(AttemptId, u32)> {
        let (attempt, number) = ledger.id_in(id)?.split_once('-')?;
        Some((AttemptId::parse(attempt)?, number.parse().ok()?))
    }

    pub fn address(&self) -> String {
        format!("{}/{}", self.team, self.member)
    }
}

#[derive(Default)]
pub(crate) struct SessionIndex {
    pub run: Groups<RunId, AttemptId>,
    pub unreplaced_for_seat: Groups<Seat, AttemptId>,
    pub unreplaced_for_member: Groups<(RunId, Name), AttemptId>,
    pub running_in_run: Groups<RunId, AttemptId>,
    pub running_for_seat: Groups<Seat, AttemptId>,
    pub deadline: Groups<Uptime, AttemptId>,
}

impl Row for Session {
    const KIND: &'static str = "session";
    type Key = AttemptId;
    type Index = SessionIndex;

    fn key(&self) -> AttemptId {
        self.id
    }

    fn storage_key(&self) -> String {
        self.id.to_string()
    }

    fn index(&self, index: &mut SessionIndex, present: bool) {
        index.run.set(self.run, self.id, present);
        if !self.replaced {
            index.unreplaced_for_member.set((self.run, self.member.clone()), self.id, present);
            index.unreplaced_for_seat.set((self.team.clone(), self.member.clone()), self.id, present);
        }
        let Some(turn) = self.running else { return };
        index.running_in_run.set(self.run, self.id, present);
        index.running_for_seat.set((self.team.clone(), self.member.clone()), self.id, present);
        if let Some(at) = turn.deadline {
            index.deadline.set(at, self.id, present);
        }
    }
}
