//! `team_memory`.
//!
//! This tool keeps values and documents that outlive a run. Each chat has its own. If two live runs store under
//! one key, each keeps its own value. A run that has none gets the latest, marked `from_other_run` if that run
//! is still under way. A requester gives `run_id` to read a certain run's.

use schemars::JsonSchema;
use serde::Deserialize;

use super::declaration::declare;
use crate::feature::tools::Tool;
use crate::protocol::teams::memory::{self, DeleteMemory, GetMemory, ListMemory, SetMemory};
use crate::protocol::teams::{Subject, TeamCommand};

pub(super) const TOOL: Tool = declare::<Args>(
    "team_memory",
    &[r#"{"action":"set","key":"…","value":"…"}"#, r#"{"action":"get","key":"…"}"#],
);

pub(super) const ABOUT: &str = "Shared values (kv) and long documents (docs).";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    action: Action,
    team: Option<String>,
    run_id: Option<String>,
    store: Option<Store>,
    key: Option<String>,
    #[schemars(extend("x-keep-empty" = true))]
    value: Option<String>,
    /// Seconds.
    ttl: Option<f64>,
    content_type: Option<String>,
    cursor: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Set,
    Get,
    Delete,
    List,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Store {
    Kv,
    Docs,
}

pub(super) fn read(args: Args) -> (Subject, TeamCommand) {
    let Args { action, team, run_id, store, key, value, ttl, content_type, cursor } = args;
    let store = if let Some(Store::Docs) = store { memory::Store::Docs } else { memory::Store::Kv };
    let key = key.unwrap_or_default();
    let command = match action {
        Action::Set => SetMemory { store, key, value, ttl, content_type }.into(),
        Action::Get => GetMemory { store, key, cursor }.into(),
        Action::Delete => DeleteMemory { store, key }.into(),
        Action::List => ListMemory { store, cursor }.into(),
    };
    (Subject { team, run: run_id, ..Subject::default() }, command)
}
