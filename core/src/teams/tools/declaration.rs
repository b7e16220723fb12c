//! What the teams' tools have in common.

use schemars::JsonSchema;
use serde_json::Value;

use super::intent::infer_action;
use crate::base::reading::{NOTHING_TO_REPORT, is_silence};
use crate::base::shape::schema_of;
use crate::feature::tools::Tool;

pub(super) const fn declare<Args: JsonSchema>(name: &'static str, examples: &'static [&'static str]) -> Tool {
    let room_for_long_texts = "with team_memory (store \"docs\") or in a file";
    Tool { name, schema: schema_of::<Args>, examples, repair, room_for_long_texts }
}

fn repair(tool: &str, args: &mut Value) {
    args.as_object_mut().into_iter().for_each(|fields| infer_action(tool, fields));
    // A blank result is dropped, and so is a token for silence, but for a scheduled run this one means something.
    let is_token = |text: &str| is_silence(text) && !text.trim().is_empty();
    if tool == "team_run" && args["result"].as_str().is_some_and(is_token) {
        args["result"] = NOTHING_TO_REPORT.into();
    }
}
