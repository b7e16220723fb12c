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

/// Adds a member to this run. It survives a restart and ends with the run, and a resumed run has it again. It
/// runs as the orchestrator's own agent, with the same workspace, sandbox and host skills. It has one turn at a
/// time, and cannot delegate or spawn.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct SpawnMember {
    /// The member's name. A new member that is given none is named after its `type`.
    pub name: Option<String>,
    /// A skill that tasks are routed to it by. It also gets the tasks that nobody had this skill for, if they
    /// have not begun.
    pub skill: Option<String>,
    /// The new member's role.
    pub role: String,
    /// Those of the orchestrator's tools that it gets, besides the team tools. Give exact names, with no groups
    /// or wildcards. `bash` means `exec`, and `write` brings `apply_patch`. A tool that the orchestrator's own
    /// lists rule out is refused, and one that the host withholds for another reason is simply absent.
    pub tools: Vec<String>,
    /// One of the team's `dynamic.models`. The default is the orchestrator's own model.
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

/// Removes a spawned member and stops its turn. Its unfinished tasks are routed again, by its type if they name
/// no skills. A task that waits for its answer goes on without one.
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

/// Stops another member's turns in this run. The member is idle until the orchestrator's turn ends, so that it
/// can be sent a message, or its task can be canceled or reassigned. Its work then starts again in a new
/// session. This costs a round, and no attempt.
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

/// Gives each member's skills, state, open tasks and usage, and what each spawned one was granted.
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

/// Shows what each member of one team, or of all teams, is doing. For a command-line member it adds the process
/// id, the uptime, the folder and the log.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ListMembers;

/// Gives the path of a command-line member's log, and to the owner also its end. The log has each turn's start
/// and end, what the model said, its tool calls, and stderr.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShowLog;

/// Stops a configured member's turns, at no cost in attempts, and gives it no more until `/team start`, even
/// after a restart. It keeps its tasks, which a manager may reassign. A run that needs it says so and waits.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct HoldMember;

#[derive(Serialize)]
pub(crate) struct Held {
    /// `team/member`.
    pub member: String,
    pub turns_ended: usize,
}

/// Lets a stopped member work again. Members otherwise start by themselves.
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
