//! A start that is repeated with the same key is one run. A key is its chat's, and lasts as long as its run is kept.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::base::ids::RunId;
use crate::base::limits::KEY_CHARS;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{digest, fold, is_longer_than, one_line, quoted};
use crate::store::storage::{Change, Record};
use crate::teams::callers::Caller;
use crate::teams::config::{Inputs, Project};
use crate::teams::context::World;
use crate::teams::runs::Run;

pub(crate) const KEY_KIND: &str = "start_key";

/// What a key was used for.
#[derive(Serialize, Deserialize)]
pub(crate) struct KeyUse {
    run: RunId,
    request: u64,
}

/// A key, with what is asked for under it.
pub(crate) struct StartKey {
    written: String,
    pub(super) stored_as: String,
    request: u64,
}

impl StartKey {
    pub fn new(
        caller: &Caller<'_>,
        key: &str,
        (goal, inputs, project): (&str, &Inputs, Option<&Project>),
    ) -> Result<Self> {
        if is_longer_than(key, KEY_CHARS) {
            refuse!(Limit, "\"key\" has at most {KEY_CHARS} characters. Shorten it.");
        }
        let project = project.map(|project| project.name.folded());
        Ok(Self {
            written: key.to_owned(),
            stored_as: json!([caller.team.name.folded(), caller.asker.homes()[0], fold(key)]).to_string(),
            request: digest(&json!([one_line(&fold(goal), usize::MAX), inputs, project]).to_string()),
        })
    }

    /// The run that this key has started, or the one that goes on from that. A model may fill in the same key for
    /// every start, so other work is never taken for a repeat.
    pub fn earlier_run(&self, world: &World<'_>) -> Result<Option<Run>> {
        let Some(KeyUse { run: id, request }) = world.load_archived(KEY_KIND, &self.stored_as)? else {
            return Ok(None);
        };
        if request != self.request {
            refuse!(
                Conflict,
                "The key {} belongs to {id}, which has another goal or other inputs, so nothing was started. If you mean that run, it exists already. For a new one, give another key or none.",
                quoted(&self.written)
            );
        }
        world.load_run(id)
    }

    pub(super) fn record(&self, run: RunId) -> Change {
        KeyUse { run, request: self.request }.record(&self.stored_as)
    }
}

impl KeyUse {
    fn record(&self, key: &str) -> Change {
        Change::Archive(Record {
            kind: KEY_KIND.to_owned(),
            key: key.to_owned(),
            body: json!(self).to_string(),
        })
    }
}

/// Gives a run's key to the run that goes on from it, since the older one is deleted first.
pub(super) fn pass_key_on(world: &World<'_>, old: &Run, run: RunId) -> Result<Option<Change>> {
    let Some(key) = &old.start_key else { return Ok(None) };
    Ok(world.load_archived(KEY_KIND, key)?.map(|used| KeyUse { run, ..used }.record(key)))
}
