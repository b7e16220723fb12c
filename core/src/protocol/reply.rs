//! What the engine answers. It becomes JSON only as it leaves.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::handoff::HandoffReply;
use super::imported::Stored;
use super::teams::CallReply;
use super::{CommandReply, Heard, Pressed, Pruned, Verdict, view};
use crate::base::page::drop_empty_fields;

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Reply {
    Done(Done),
    Words(Words),
    Team(CallReply),
    Handoff(HandoffReply),
    /// To a slash command.
    Chat(CommandReply),
    Pressed(Pressed),
    Heard(Heard),
    Verdict(Verdict),
    Imported(Stored),
    Pruned(Pruned),
    Teams(view::Teams),
    Runs(view::RunPage),
    Run(view::Run),
    Tasks(view::Tasks),
    Task(view::Task),
    Attempts(view::Attempts),
    Learnings(view::Learnings),
    Diff(view::Diff),
    Files(view::Files),
    Turns(view::Turns),
    Activity(view::ActivityPage),
    Chats(view::Chats),
    Schedules(super::view::Schedules),
    Costs(super::view::Costs),
}

/// The reply of a call that has nothing to tell.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Done {}

/// A reply that may be a text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Words {
    /// None if there is nothing to say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Reply {
    pub const DONE: Self = Self::Done(Done {});

    pub fn words(text: Option<String>) -> Self {
        Self::Words(Words { text })
    }

    pub fn into_json(self) -> Value {
        let mut json = json!(self);
        // A model pays for every field that it is shown.
        if matches!(self, Self::Team(_) | Self::Handoff(_)) {
            drop_empty_fields(&mut json);
        }
        json
    }
}
