//! The tools that teams declare.

use serde_json::Value;

use super::intent::infer_action;
use super::member::from_planck;
use super::{inbox, member, memory, run, send, task};
use crate::base::shape::schema_of;
use crate::feature::tools::Tool;

pub(crate) static TOOLS: [Tool; 6] = [
    tool(
        "team_run",
        schema_of::<run::Args>,
        &[
            r#"{"action":"status"}"#,
            r#"{"action":"start","goal":"…","tasks":[{"description":"…"}]}"#,
            r#"{"action":"complete","result":"…"}"#,
            r#"{"action":"tell","message":"…"}"#,
            r#"{"action":"cancel","reason":"…"}"#,
        ],
    ),
    tool(
        "team_task",
        schema_of::<task::Args>,
        &[
            r#"{"action":"update","status":"COMPLETED","result":"…"}"#,
            r#"{"action":"create","tasks":[{"name":"a","description":"…"},{"description":"…","depends_on":["a"]}]}"#,
            r#"{"action":"query"}"#,
        ],
    ),
    tool(
        "team_memory",
        schema_of::<memory::Args>,
        &[r#"{"action":"set","key":"…","value":"…"}"#, r#"{"action":"get","key":"…"}"#],
    ),
    tool("team_send", schema_of::<send::Args>, &[r#"{"to":"…","message":"…"}"#]),
    tool("team_inbox", schema_of::<inbox::Args>, &[r#"{"source":"inbox"}"#]),
    tool(
        "team_member",
        schema_of::<member::Args>,
        &[r#"{"action":"spawn_agent","name":"…","system_prompt":"…"}"#],
    ),
];

const fn tool(name: &'static str, schema: fn() -> Value, examples: &'static [&'static str]) -> Tool {
    let room_for_long_texts = "with team_memory (store \"docs\") or in a file";
    Tool { name, schema, examples, repair, room_for_long_texts }
}

fn repair(tool: &str, args: &mut Value) {
    from_planck(tool, args);
    args.as_object_mut().into_iter().for_each(|fields| infer_action(tool, fields));
}

pub(crate) fn example(tool: &str, action: &str) -> String {
    TOOLS.iter().find(|known| known.name == tool).map(|tool| tool.example(action)).unwrap_or_default()
}
