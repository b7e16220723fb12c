//! Writes the files that are derived from this crate's types, and fails when a committed one differs.

mod reference;

use std::collections::BTreeMap;

use serde_json::{Value, json};
use ts_rs::{TS, TypeVisitor};

use crate::base::shape::with_keywords;
use crate::openclaw::{doctor, import, setup};
use crate::protocol::{CommandReply, Effect, Origin, Request, ToolDefinition, tool_names, view};
use crate::teams::{SPAWNED_SUFFIX, diagram};
use crate::{Config, Problem, Pruned, Verdict};

fn manifest() -> Value {
    let profiles = json!({ "profiles": ["minimal", "coding", "messaging", "full"] });
    let mut schema = with_keywords(
        &crate::engine::config::schema(),
        &["description", "properties", "additionalProperties", "items"],
    );
    // A config that this schema rejected would stop the whole gateway, so it only describes.
    schema["type"] = "object".into();
    json!({
        "id": "troupe",
        "name": "Troupe",
        "description": "Makes several agents work as one: teams, agent switching, turn-taking and hand-offs.",
        "activation": { "onStartup": true },
        "contracts": { "tools": Value::from_iter(tool_names()) },
        "toolMetadata": Value::from_iter(tool_names().map(|tool| (tool, profiles.clone()))),
        "commandAliases": (["team", "agent"].map(|name| json!({ "name": name, "kind": "runtime-slash" }))),
        "cliCommands": [{ "name": "troupe", "description": "Set up, check and run Troupe's teams", "hasSubcommands": true }],
        "skills": ["./skills"],
        // For a plugin that is installed from git, and is built into dist/. The package has its own path.
        "controlUi": { "entry": "dist/dist/tab/index.js" },
        // Only the database, or one that a member left broken in its workspace would fail the host's backup.
        "backupResources": [{ "disposition": "include", "scope": "state", "relativePath": "plugins/troupe/troupe.sqlite" }],
        "configSchema": schema,
        "uiHints": { "turns.discordBotToken": { "sensitive": true } },
    })
}

/// With every field and choice that the engine takes, of which each caller is offered a part.
fn team_tools() -> Value {
    let team = json!({ "description": "d", "coordination": "orchestrator", "orchestrator": "m", "dynamic": {}, "projects": ["p"], "members": { "m": { "role": "r" } } });
    let config = Config::load(
        &json!({ "projects": { "p": { "path": "p" } }, "teams": { "t": team } }),
        &crate::NoFiles,
    );
    let session = Some("agent:at--t--m:subagent:troupe-0-a0001-lead".to_owned());
    let offered = config.tools_for(&Origin { session, ..Origin::agent("at--t--m") });
    json!(Vec::from_iter(offered.into_iter().map(|tool| config.tools.define(&tool.name, tool.description))))
}

/// The declarations of some types, and of all that they refer to.
struct Declarations(ts_rs::Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let Self(settings, found) = self;
        if T::output_path().is_some() && !found.contains_key(&T::ident(settings)) {
            found.insert(T::ident(settings), format!("export {}\n", T::decl(settings)));
            T::visit_dependencies(self);
        }
    }
}

fn typescript() -> String {
    let mut declarations = Declarations(ts_rs::Config::new().with_large_int("number"), BTreeMap::new());
    macro_rules! declare {
        ($($type:ty),*) => { $(declarations.visit::<$type>();)* };
    }
    declare!(Request, Effect, CommandReply, Verdict, ToolDefinition, Problem);
    declare!(Pruned, view::Teams, view::RunPage, view::Tasks, view::Turns, view::ActivityPage, view::Chats);
    declare!(view::Diff, view::Files, view::Schedules, view::Costs, view::Attempts, view::Learnings);
    declare!(crate::Pressed, crate::Heard);
    declare!(setup::Plan, doctor::Report, import::Plan);
    let types = Vec::from_iter(declarations.1.into_values()).join("\n");
    let tools = format!("export const TOOL_NAMES = {};\n", Value::from_iter(tool_names()));
    let suffix = format!("export const SPAWNED_SESSION_SUFFIX = {SPAWNED_SUFFIX:?};\n");
    format!("// Generated from troupe-core by scripts/generate. Do not edit.\n\n{tools}{suffix}\n{types}")
}

fn compiled() -> reference::Compiled {
    let tools = crate::teams::TOOLS.iter().chain([&crate::handoff::DECLARATION]);
    reference::Compiled {
        config: crate::engine::config::schema(),
        team_file: crate::teams::config::folders::team_file_schema(),
        tools: tools.map(|tool| (tool.name, (tool.schema)())).collect(),
        diagram: diagram(),
    }
}

fn keep_current(path: &str, expected: &str) {
    let file = format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"));
    let committed = std::fs::read_to_string(&file).unwrap_or_default();
    if std::env::var_os("TROUPE_REGENERATE").is_some() {
        std::fs::write(file, expected).unwrap();
    } else {
        assert!(committed == expected, "{path} is out of date. Run scripts/generate.");
    }
}

#[test]
fn files_are_current() {
    // The host shows a description as plain text.
    keep_current("openclaw.plugin.json", &format!("{:#}\n", manifest()).replace('`', ""));
    keep_current("docs/tools.json", &format!("{:#}\n", team_tools()));
    keep_current("ts-wrapper/src/native/generated.ts", &typescript());
    for (name, page) in reference::pages(&compiled()) {
        keep_current(&format!("docs/reference/{name}.md"), &page);
    }
}
