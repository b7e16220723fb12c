//! What the teams' tools have in common.

use schemars::JsonSchema;
use serde_json::Value;

use super::intent::infer_action;
use crate::base::shape::schema_of;
use crate::feature::tools::Tool;

pub(super) const fn declare<Args: JsonSchema>(name: &'static str, examples: &'static [&'static str]) -> Tool {
    let room_for_long_texts = "with team_memory (store \"docs\") or in a file";
    Tool { name, schema: schema_of::<Args>, examples, repair, room_for_long_texts }
}

fn repair(tool: &str, args: &mut Value) {
    args.as_object_mut().into_iter().for_each(|fields| infer_action(tool, fields));
}
