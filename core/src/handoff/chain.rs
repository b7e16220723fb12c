//! A chain and its stages, as they are stored.

use std::fmt;

use serde::{Deserialize, Serialize};

pub(super) use crate::base::ids::ChainId;
use crate::base::text::{Text, fold};
use crate::base::time::{Timestamp, Uptime};
use crate::chat::{Place, Room, WEBCHAT};
use crate::feature::attachments::Attachments;
use crate::protocol::Origin;
use crate::protocol::view::HandoffStatus;
use crate::store::ledger::Ledger;

/// `h0007-2`: a chain, and a place among its stages.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct StageId {
    pub chain: ChainId,
    pub index: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Chain {
    pub id: ChainId,
    /// The initiator, its session and chat, and the person who began it.
    pub origin: Origin,
    pub room: Room,
    pub began: Timestamp,
    /// The times that bots had called on each other in the chat, if one of those began it.
    pub earlier_hops: usize,
    pub has_met_limit: bool,
    /// While it is live they are rows of their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<Stage>,
    /// The stage that gave the latest result.
    pub last_finished: Option<usize>,
    /// Others who have answered its questions. It has only the rights that they all have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answered_by: Vec<Origin>,
    /// The shared files that 0.1.0 noted for the whole chain. A stage has its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// The person's files, which every receiver is shown.
    #[serde(default, skip_serializing_if = "Attachments::is_empty")]
    pub attachments: Attachments,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Stage {
    /// The stage that handed it on, or None if the initiator did.
    pub parent: Option<usize>,
    pub to: String,
    pub task: Text,
    /// The file that holds its content. The content itself is archived.
    pub file: Option<String>,
    /// The shared files that its question, answer or result named, which its chat may read from then on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub named_files: Vec<String>,
    pub state: StageState,
    pub deadline: Uptime,
    /// How many turns it has woken, the initiator's included.
    pub turns: u32,
    pub running: Option<Turn>,
    /// The initiator's turn on its question.
    pub answering: Option<u32>,
    pub questions: usize,
    /// The last answer, which a restart has to repeat.
    pub answer: Option<Text>,
    /// Set while the config has an error. It then has no turn and no deadline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standstill: Option<Standstill>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Standstill {
    /// The time to its deadline.
    pub left_ms: u64,
    /// What the receiver's turn had done.
    pub deed: Deed,
    /// Whether the initiator was in a turn on its question.
    pub was_answering: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Turn {
    pub number: u32,
    pub deed: Deed,
    /// It takes up a turn that a restart interrupted.
    pub is_replay: bool,
    /// The turn before it ended with a call written as text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_nudge: bool,
}

/// What the receiver has done in a turn, which decides what the turn's end means.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Deed {
    None,
    MetLimit,
    Sent,
    Asked,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StageState {
    Working,
    Asking { question: Text, is_put_to_person: bool },
    HandedOn,
    Finished(Text),
    Failed(Text),
}

impl fmt::Display for StageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.chain, self.index + 1)
    }
}

impl StageId {
    const SESSION_MARK: &str = ":subagent:handoff-";

    /// A chain's id stands for its first stage.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().strip_prefix(['h', 'H'])?;
        let (chain, number) = text.split_once('-').unwrap_or((text, "1"));
        Some(Self {
            chain: ChainId(chain.parse().ok()?),
            index: number.parse::<usize>().ok()?.checked_sub(1)?,
        })
    }

    /// The host does not resume `subagent` sessions after a crash, so recovery is Troupe's alone.
    pub fn session(self, agent: &str, ledger: &Ledger) -> String {
        format!("agent:{agent}{}{}", Self::SESSION_MARK, ledger.host_key(self))
    }

    /// The key in a session that has the form of a receiver's.
    pub fn key_in(origin: &Origin) -> Option<&str> {
        Some(origin.session.as_deref()?.split_once(Self::SESSION_MARK)?.1)
    }

    pub fn turn_id(self, number: u32, ledger: &Ledger) -> String {
        ledger.host_key(format_args!("{self}-{number}"))
    }

    pub fn parse_turn_id(id: &str, ledger: &Ledger) -> Option<(Self, u32)> {
        let (stage, number) = ledger.id_in(id)?.rsplit_once('-')?;
        Some((Self::parse(stage)?, number.parse().ok()?))
    }
}

impl Chain {
    pub fn stage_id(&self, index: usize) -> StageId {
        StageId { chain: self.id, index }
    }

    pub fn numbered(&self) -> impl Iterator<Item = (StageId, &Stage)> {
        self.stages.iter().enumerate().map(|(index, stage)| (self.stage_id(index), stage))
    }

    pub fn initiator(&self) -> &str {
        &self.origin.agent
    }

    /// The initiator, and the session that it began the chain in.
    pub fn initiator_session(&self) -> (String, String) {
        let Origin { agent, session, .. } = &self.origin;
        (agent.clone(), session.clone().unwrap_or_else(|| format!("agent:{agent}:main")))
    }

    pub fn sender_of(&self, stage: &Stage) -> &str {
        stage.parent.map_or(self.initiator(), |parent| &self.stages[parent].to)
    }

    pub fn sent_by(&self, parent: StageId) -> impl Iterator<Item = (StageId, &Stage)> {
        let later = self.stages.iter().enumerate().skip(parent.index + 1);
        let sent = later.filter(move |(_, stage)| stage.parent == Some(parent.index));
        sent.map(|(index, stage)| (self.stage_id(index), stage))
    }

    pub fn involves(&self, agent: &str) -> bool {
        self.initiator() == agent || self.stages.iter().any(|stage| stage.to == agent)
    }

    pub fn hops(&self) -> usize {
        self.earlier_hops + self.stages.len()
    }

    pub fn is_in_session_of(&self, origin: &Origin) -> bool {
        self.origin.session == origin.session && self.initiator() == fold(&origin.agent)
    }

    /// Two bots' direct chats with one person have the same id, and so may their sessions.
    pub fn is_in_chat_of(&self, origin: &Origin) -> bool {
        let account = |origin| Place::of(origin).map(|place| place.account);
        self.room == room_of(origin) && (is_group(&self.origin) || account(&self.origin) == account(origin))
    }
}

impl Stage {
    pub fn is_live(&self) -> bool {
        matches!(self.state, StageState::Working | StageState::Asking { .. })
    }

    pub fn question(&self) -> Option<&Text> {
        if let StageState::Asking { question, .. } = &self.state { Some(question) } else { None }
    }

    /// With its question, its result or the cause of its failure.
    pub fn status(&self) -> (HandoffStatus, Option<&Text>) {
        match &self.state {
            StageState::Working => (HandoffStatus::Working, None),
            StageState::Asking { question, .. } => (HandoffStatus::Asking, Some(question)),
            StageState::HandedOn => (HandoffStatus::HandedOn, None),
            StageState::Finished(result) => (HandoffStatus::Finished, Some(result)),
            StageState::Failed(cause) => (HandoffStatus::Failed, Some(cause)),
        }
    }

    pub fn note(&mut self, deed: Deed) {
        if let Some(turn) = self.running.as_mut().filter(|turn| turn.deed < deed) {
            turn.deed = deed;
        }
    }
}

/// Outside any chat, as in a scheduled job, the session stands for the room.
pub(super) fn room_of(origin: &Origin) -> Room {
    let session = || origin.session.clone().unwrap_or_else(|| origin.agent.clone());
    Place::of(origin).map_or_else(|| Room { chat: session(), ..Room::default() }, |place| place.room)
}

pub(super) fn is_group(origin: &Origin) -> bool {
    origin.group != Some(false) && Place::of(origin).is_some_and(|place| place.room.channel != WEBCHAT)
}
