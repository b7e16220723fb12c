//! The pages of `docs/reference/`. This only chooses and arranges: every sentence is a doc comment or a help text.
//! `commands.md` needs Node, so `tests/wrapper/reference.test.ts` keeps that one.

mod commands;
mod limits;
mod markdown;
mod schema;
mod source;
mod types;

use serde_json::Value;
use syn::Expr;

use markdown::{Page, code};
use source::{Source, in_case, text};
use types::Types;

/// What comes from the compiled types. The rest is read from the source.
pub struct Compiled {
    pub config: Value,
    pub team_file: Value,
    pub tools: Vec<(&'static str, Value)>,
    pub diagram: String,
}

/// Each page's name and text.
pub fn pages(compiled: &Compiled) -> [(&'static str, String); 10] {
    [
        ("config", config(compiled)),
        ("tools", commands::tools(&compiled.tools)),
        ("chat-commands", commands::chat_commands()),
        ("doctor", doctor()),
        ("limits", limits::page()),
        ("task-states", task_states(&compiled.diagram)),
        ("errors", errors()),
        ("simulate", simulate()),
        ("rehearse", rehearse()),
        ("formats", formats()),
    ]
}

fn config(Compiled { config, team_file, .. }: &Compiled) -> String {
    let mut page = Page::new("Config", "the config's schema, which the Rust types and their comments give");
    page.prose(&Source::core("engine/config").get("Sections").docs);
    let mut tables = schema::Tables::default();
    tables.write(&mut page, "", config);
    page.heading(2, "TEAM.json").prose(&Source::core("teams/config/folders/team_file").details());
    let (mut own, team) = (team_file.clone(), &config["properties"]["teams"]["additionalProperties"]);
    own["properties"].as_object_mut().unwrap().retain(|key, schema| team["properties"][key] != *schema);
    tables.write(&mut page, "TEAM", &own);
    page.heading(2, "Senders and conversations");
    page.prose(&Source::core("chat/senders").details()).prose(&Source::core("chat/place").details());
    page.heading(2, "Matching text");
    for module in ["chat/phrases", "chat/links", "base/ornaments"] {
        page.prose(&Source::core(module).details());
    }
    page.heading(2, "Templates and expressions")
        .prose(&Source::core("teams/config/workflow/formula").details());
    page.heading(2, "What a stage's command is given");
    page.prose(&Source::core("teams/workflow/stages/given").details()).text()
}

fn doctor() -> String {
    let source = Source::core("openclaw/doctor/mod");
    let Expr::Array(checks) = &*source.constant("CHECKS").expr else { panic!("CHECKS is an array") };
    let row = |check: &Expr| {
        let Expr::Tuple(syn::ExprTuple { elems, .. }) = check else { panic!("a check is a tuple") };
        let Expr::Path(rule) = &elems[2] else { panic!("a check names its function") };
        let [module, function] = [0, 1].map(|at| rule.path.segments[at].ident.to_string());
        let docs = Source::core(&format!("openclaw/doctor/{module}")).function(&function);
        [code(&text(&elems[0]).unwrap()), text(&elems[1]).unwrap(), docs]
    };
    let mut page = Page::new("Doctor's checks", "the checks in `core/src/openclaw/doctor/`");
    page.prose(&source.get("Report").docs)
        .table(["Id", "Title", "What it finds"], checks.elems.iter().map(row));
    let types = Types(["Report", "Check", "Finding"].map(|name| source.get(name)).into());
    page.heading(2, "JSON");
    for part in &types.0 {
        types.table(page.heading(3, &part.name), part);
    }
    page.text()
}

fn task_states(diagram: &str) -> String {
    let mut page =
        Page::new("States of tasks and runs", "the table of moves in `core/src/teams/tasks/status.rs`");
    let (statuses, moves) = (Source::core("protocol/status"), Source::core("teams/tasks/status"));
    page.prose(&statuses.get("TaskStatus").docs).heading(2, "Moves").prose(&moves.details());
    let parties = moves.get("Party").parts.into_iter().map(|party| [party.name.to_lowercase(), party.docs]);
    page.table(["Who", "Is"], parties).block(&format!("```mermaid\n{diagram}```"));
    Types(Vec::new()).write(page.heading(2, "Runs"), 2, &statuses.get("RunStatus"));
    page.text()
}

fn errors() -> String {
    let kinds = Source::read("runtime/src/error.rs").get("ErrorKind");
    let rows =
        kinds.parts.into_iter().map(|it| [code(&in_case(&it.name, "snake_case")), code(&it.name), it.docs]);
    let mut page = Page::new("Errors", "`ErrorKind` in `runtime/src/error.rs`");
    page.prose(&kinds.docs).table(["Code", "In Rust", "Meaning"], rows).text()
}

fn simulate() -> String {
    let mut page = Page::new("The lines of troupe simulate", "the types in `runtime/src/simulate/`");
    let lines = Source::read("runtime/src/simulate/lines.rs");
    let mut types = Vec::from_iter(lines.types());
    types.extend([Source::read("runtime/src/simulate/chat.rs").get("Room")]);
    types.extend([Source::core("protocol/outcome").get("CheckOutcome")]);
    let types = Types(types);
    page.prose(&lines.details());
    for part in &types.0 {
        types.write(page.heading(2, &part.name), 2, part);
    }
    page.text()
}

fn rehearse() -> String {
    let mut page =
        Page::new("The findings of troupe rehearse", "the types in `runtime/src/rehearse/findings/`");
    let source = Source::read("runtime/src/rehearse/findings/mod.rs");
    let types = Types(["Kind", "Finding"].map(|name| source.get(name)).into());
    for part in &types.0 {
        types.write(page.heading(2, &part.name), 2, part);
    }
    page.text()
}

fn formats() -> String {
    #[rustfmt::skip]
    const GROUPS: [(&str, &[&str]); 3] = [
        ("Effects", &["effect", "launch", "buttons", "files_out"]),
        ("Requests", &["request", "origin", "outcome", "tool_call", "files_in", "message"]),
        ("Views", &["view/mod", "view/teams", "view/attempts", "view/chats", "view/costs", "view/files", "view/learnings", "view/projects", "view/schedules", "diff", "status", "activity"]),
    ];
    let types_in = |module: &&str| Vec::from_iter(Source::core(&format!("protocol/{module}")).public_types());
    let types = Types(GROUPS.iter().flat_map(|(_, modules)| *modules).flat_map(types_in).collect());
    let mut page = Page::new("Formats", "the types in `core/src/protocol/`");
    page.prose(&Source::core("protocol/mod").details());
    for (title, modules) in GROUPS {
        page.heading(2, title);
        for part in modules.iter().flat_map(types_in) {
            types.write(page.heading(3, &part.name), 3, &part);
        }
    }
    types.write(page.heading(2, "Platforms"), 2, &Source::core("chat/host/abilities").get("Abilities"));
    page.heading(2, "The state folder").prose(&Source::read("runtime/src/cli/maintenance.rs").details());
    page.heading(2, "broadcast.jsonl").prose(&Source::read("runtime/src/store/broadcast.rs").details()).text()
}
