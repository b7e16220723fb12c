//! What a task is in its run's workflow. For a task that is no stage, nearly all of it is as by default.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::gaps::Gap;
use crate::base::ids::TaskId;
use crate::base::text::Text;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Flow {
    #[serde(skip_serializing_if = "is_default")]
    pub kind: Kind,
    /// Its stage says more than who does it, so it cannot be done without that stage's config.
    #[serde(skip_serializing_if = "is_default")]
    pub is_scripted: bool,
    /// Its `when` and its instructions have been worked out from the results that now stand.
    #[serde(skip_serializing_if = "is_default")]
    pub is_open: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub is_skipped: bool,
    /// A person has said to go on without it, so it is skipped whenever it is ready.
    #[serde(skip_serializing_if = "is_default")]
    pub is_waived: bool,
    /// Its description has only the start of the goal. `World::whole_description` gives it all.
    #[serde(skip_serializing_if = "is_default")]
    pub is_description_cut: bool,
    /// Without what belongs in the `gaps`. `World::whole_instructions` gives it all.
    #[serde(skip_serializing_if = "is_default")]
    pub instructions: Option<Text>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
    /// The long texts from earlier stages that its items' instructions quote.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<Text>,
    #[serde(skip_serializing_if = "is_default")]
    pub item: Option<Item>,
    /// The stages that its list came from, each with the rest of its output. An item is shown only that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<(TaskId, Option<Text>)>,
    /// The items that have left its list after their commands may have run. One that returns is asked about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub doubtful_items: Vec<Arc<Value>>,
    /// Its result is JSON that has passed its stage's schema.
    #[serde(skip_serializing_if = "is_default")]
    pub is_structured: bool,
    /// Why its assignee's last reply did not pass that schema.
    #[serde(skip_serializing_if = "is_default")]
    pub misfit: Option<Text>,
    /// What its command may have done already. None if it has not run on these results, or has failed.
    #[serde(skip_serializing_if = "is_default")]
    pub last_try: Option<Try>,
    /// It failed on the merits of its work, and not through an error, silence or its config.
    #[serde(skip_serializing_if = "is_default")]
    pub failed_on_merits: bool,
    /// Later stages stand on its results, though some of its items are being tried again.
    #[serde(skip_serializing_if = "is_default")]
    pub is_built_on: bool,
    /// A person has said that its command did its work, but what that printed is not known.
    #[serde(skip_serializing_if = "is_default")]
    pub is_output_lost: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub redraft: Redraft,
}

/// What has been added to work that is being redone, and not yet handed in.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Redraft {
    /// The digest of its new result. A hand-in that is put off brings the old one back.
    pub result: Option<u64>,
    pub has_deliverable: bool,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Try {
    /// It was started, and it is not known how far it came.
    Started,
    Succeeded,
}

impl Flow {
    /// Its command is to run again, unasked unless it was cut off.
    pub fn forget_success(&mut self) {
        self.last_try.take_if(|it| *it == Try::Succeeded);
    }
}

/// Who does a task.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    #[default]
    Member,
    /// The host runs it, in its assignee's workspace.
    Command,
    /// Its items do the work.
    FanOut,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Item {
    /// The task of the stage as a whole.
    pub of: TaskId,
    /// Its place in the list, from 1. None once a new list has left it out.
    pub position: Option<usize>,
    pub value: Arc<Value>,
}
