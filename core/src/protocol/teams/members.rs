//! What the orchestrator of a dynamic team, and the gateway's owner, do to members.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::runs::Spent;
use crate::base::ids::TaskId;
use crate::base::name::Name;
use crate::protocol::CommandReply;

topic! {
    Member;
    MemberCommand: SpawnMember, DestroyMember, InterruptMember, ListRoster,
        ListMembers, ShowLog, HoldMember, ReleaseMember;
    MemberReply: Spawned, Destroyed, Interrupted, Roster, CommandReply, Held, Released
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct SpawnMember {
    /// Without one, it is called after its skill.
    pub name: Option<String>,
    pub skill: Option<String>,
    pub role: String,
    pub tools: Vec<String>,
    pub model: Option<String>,
}

/// The reply of [`spawn_member`](crate::calls::spawn_member).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spawned {
    /// The new member's name.
    pub name: String,
    #[serde(rename = "type", skip_deserializing)]
    pub(crate) skill: Option<Name>,
    #[serde(skip_deserializing)]
    pub(crate) model: Option<String>,
    /// How many more the run has room for.
    pub places_left: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct DestroyMember {
    pub name: String,
}

#[derive(Serialize)]
pub(crate) struct Destroyed {
    pub name: Name,
    pub destroyed: bool,
    pub rerouted_count: usize,
    pub rerouted: Vec<Rerouted>,
}

#[derive(Serialize)]
pub(crate) struct Rerouted {
    pub task_id: TaskId,
    pub assigned_to: Name,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct InterruptMember {
    pub name: String,
}

#[derive(Serialize)]
pub(crate) struct Interrupted {
    pub name: Name,
    pub interrupted: bool,
    pub note: &'static str,
}

/// The members of the orchestrator's run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ListRoster {
    pub cursor: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Roster {
    pub count: usize,
    pub max_members: usize,
    /// A page of [`ListedMember`]s.
    pub members: Vec<Value>,
    pub cursor: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct ListedMember<'a> {
    pub name: &'a Name,
    pub description: String,
    pub skills: Vec<Cow<'a, str>>,
    pub status: &'static str,
    pub open_tasks: Vec<TaskId>,
    pub usage: Option<Spent>,
    pub spawned: bool,
    pub tools: Option<&'a [String]>,
    pub model: Option<&'a str>,
}

/// What the members of one team, or of all, are doing.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ListMembers;

/// The log of a command-line member.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShowLog;

/// Ends a member's turns, and holds its work.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct HoldMember;

#[derive(Serialize)]
pub(crate) struct Held {
    /// `team/member`.
    pub member: String,
    pub turns_ended: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ReleaseMember;

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Released {
    /// With the line that says what it does now.
    Now {
        doing: String,
    },
    NotHeld {
        member: String,
    },
}
