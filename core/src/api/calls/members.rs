//! What members do to each other: messages, and in a dynamic team, spawning.

use serde::Deserialize;

use super::{Call, Done, given, names};
pub use crate::protocol::teams::mail::Mail;
use crate::protocol::teams::mail::{ReadEvents, ReadMail, SendMail, Window};
pub use crate::protocol::teams::members::Spawned;
use crate::protocol::teams::members::{DestroyMember, InterruptMember, SpawnMember};
use crate::protocol::teams::{Subject, TeamCommand};
use crate::protocol::{Command, Origin};

/// The reply of [`read_inbox`].
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Inbox {
    /// Oldest first.
    #[serde(alias = "events")]
    pub messages: Vec<Mail>,
    /// Where the rest starts, if there is more. One long message comes in pieces.
    pub cursor: Option<String>,
}

/// A member's session says which team and run it is in.
fn by_member<R>(member: &Origin, command: impl Into<TeamCommand>) -> Call<R> {
    Call::of_team(member, Subject::default(), command)
}

/// Sends a message to a teammate, or to `all`.
pub fn send_message(member: &Origin, to: &str, text: &str) -> Call<Done> {
    by_member(member, SendMail { to: given(to), message: text.to_owned(), ..SendMail::default() })
}

/// Asks a teammate, and parks the caller's task until the answer comes.
pub fn ask_member(member: &Origin, to: &str, question: &str) -> Call<Done> {
    send_message(member, to, question).with(|send: &mut SendMail| send.expect_reply = true)
}

/// Publishes an event on a topic.
pub fn publish(member: &Origin, topic: &str, text: &str) -> Call<Done> {
    by_member(member, SendMail { topic: given(topic), message: text.to_owned(), ..SendMail::default() })
}

/// Takes the caller's unread messages.
pub fn read_inbox(member: &Origin) -> Call<Inbox> {
    by_member(member, ReadMail { window: Window::default(), ack: true })
}

impl Call<Inbox> {
    /// Reads this topic's events instead, or with `*` those of every topic.
    pub fn topic(self, topic: &str) -> Self {
        self.edit_command(|command| {
            let window = window_of(command).cloned().unwrap_or_default();
            let topic = given(topic).unwrap_or_else(|| "*".to_owned());
            *command = Command::Team(Subject::default(), ReadEvents { window, topic }.into());
        })
    }

    /// Goes on from the last reply's cursor.
    pub fn cursor(self, cursor: &str) -> Self {
        self.edit_command(|command| window_of(command).into_iter().for_each(|it| it.cursor = given(cursor)))
    }
}

fn window_of(command: &mut Command) -> Option<&mut Window> {
    if command.fields::<ReadMail>().is_some() {
        return command.fields::<ReadMail>().map(|read| &mut read.window);
    }
    command.fields::<ReadEvents>().map(|read| &mut read.window)
}

/// Adds a member to the run of a dynamic team.
pub fn spawn_member(orchestrator: &Origin, name: &str, role: &str) -> Call<Spawned> {
    let (name, role) = (given(name.trim()), role.trim().to_owned());
    by_member(orchestrator, SpawnMember { name, role, ..SpawnMember::default() })
}

impl Call<Spawned> {
    /// The skill to route tasks to it by.
    pub fn skill(self, skill: &str) -> Self {
        self.with(|spawn: &mut SpawnMember| spawn.skill = given(skill))
    }

    /// Those of the orchestrator's tools that it gets.
    pub fn tools(self, tools: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with(|spawn: &mut SpawnMember| spawn.tools = names(tools))
    }

    /// Its model. The default is the orchestrator's.
    pub fn model(self, model: &str) -> Self {
        self.with(|spawn: &mut SpawnMember| spawn.model = given(model.trim()))
    }
}

/// Removes a spawned member, and routes its tasks again.
pub fn destroy_member(orchestrator: &Origin, name: &str) -> Call<Done> {
    by_member(orchestrator, DestroyMember { name: name.to_owned() })
}

/// Stops a member's turn. Its work starts again when the orchestrator's turn ends.
pub fn interrupt_member(orchestrator: &Origin, name: &str) -> Call<Done> {
    by_member(orchestrator, InterruptMember { name: name.to_owned() })
}
