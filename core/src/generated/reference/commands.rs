//! The pages of tools and of chat commands. Both are ways to send the commands in `protocol/`, whose comments
//! say more than a model's schema or a chat's help has room for.

use serde_json::Value;

use super::markdown::{Page, code};
use super::schema::{choices, description, kind_of};
use super::source::{Part, Source, text};

/// For each tool, the commands that its actions are read into.
#[rustfmt::skip]
const ACTIONS: [(&str, &[(&str, &str)]); 8] = [
    ("team_run", &[("start", "StartRun"), ("status", "QueryRun"), ("complete", "CompleteRun"), ("cancel", "CancelRun"), ("tell", "TellRun")]),
    ("team_task", &[("create", "CreateTasks"), ("update", "UpdateTask"), ("query", "QueryTasks")]),
    ("team_memory", &[("set", "SetMemory"), ("get", "GetMemory"), ("delete", "DeleteMemory"), ("list", "ListMemory")]),
    ("team_send", &[("", "SendMail")]),
    ("team_inbox", &[("read", "ReadMail"), ("read", "ReadEvents"), ("read", "ReadActivity"), ("list_topics", "ListTopics")]),
    ("team_member", &[("spawn_agent", "SpawnMember"), ("destroy_agent", "DestroyMember"), ("interrupt_agent", "InterruptMember"), ("list_team", "ListRoster")]),
    ("team_files", &[("list", "LookAtFiles"), ("search", "LookAtFiles"), ("diff", "ReadDiff")]),
    ("team_handoff", &[("send", "send"), ("ask", "ask"), ("answer", "answer"), ("finish", "finish"), ("error", "fail"), ("read", "read_file"), ("read", "read_content"), ("context", "context"), ("status", "status")]),
];

/// The arguments that only choose the command, and so are explained with the actions.
const CHOOSERS: [&str; 2] = ["action", "source"];

/// The fields that a tool has under another name than its command.
#[rustfmt::skip]
const RENAMED: [(&str, &str); 9] = [
    ("run_id", "run"), ("task_id", "task"), ("final", "is_final"), ("filter_status", "statuses"), ("type", "skill"),
    ("system_prompt", "role"), ("model_id", "model"), ("filter_type", "kind"), ("filter_agent", "agent"),
];

/// The commands that each line of `/team help` and `/agent help` is read into, by its first two words.
#[rustfmt::skip]
const VERBS: [(&str, &[&str]); 27] = [
    ("/team list", &["ListTeams"]), ("/team status", &["ShowOverview", "ShowTeam", "ShowRun"]),
    ("/team why", &["ExplainTask"]), ("/team show", &["ShowAttempts"]), ("/team result", &["ShowResult"]),
    ("/team diff", &["ShowDiff"]), ("/team ship", &["ShipRun"]), ("/team stop", &["CancelRun"]),
    ("/team tell", &["TellRun"]), ("/team approve", &["Approve", "ApproveProposal"]),
    ("/team reject", &["Reject", "RejectProposal"]), ("/team answer", &["Answer"]), ("/team redo", &["RedoTask"]),
    ("/team skip", &["SkipTask"]), ("/team pause", &["PauseRun"]), ("/team resume", &["ResumeRun"]),
    ("/team learnings", &["ListLearnings", "RemoveLearning"]), ("/team schedules", &["ListSchedules", "SteerSchedule"]),
    ("/team posts", &["PostsCommand"]), ("/team agents", &["ListMembers"]), ("/team logs", &["ShowLog"]),
    ("/team stop-agent", &["HoldMember"]), ("/team start", &["ReleaseMember"]),
    ("/agent", &["explain"]), ("/agent list", &["list"]), ("/agent NAME", &["to"]), ("/agent off", &["end"]),
];

/// The commands' structs, and the variants of those that are enums.
struct Commands(Vec<Part>);

impl Commands {
    fn read() -> Self {
        let topics = [
            "mod",
            "boards",
            "mail",
            "members",
            "memory",
            "projects",
            "runs",
            "schedules",
            "steering",
            "tasks",
        ];
        let sources = topics.map(|topic| Source::core(&format!("protocol/teams/{topic}")));
        let others = Source::core("protocol/command");
        let mut all = Vec::from_iter(sources.iter().flat_map(Source::types));
        let handoff = Source::core("protocol/handoff");
        all.extend(handoff.get("HandoffCommand").parts.into_iter().chain([handoff.get("HandOff")]));
        all.extend(others.get("SwitchCommand").parts.into_iter().chain([others.get("PostsCommand")]));
        Self(all)
    }

    fn get(&self, name: &str) -> &Part {
        self.0.iter().find(|it| it.name == name).unwrap_or_else(|| panic!("There is no command {name}."))
    }

    /// What these types' fields say of an argument, or else what the model is told.
    fn explain(&self, owners: &[&str], argument: &str, schema: &Value) -> String {
        let field = RENAMED.iter().find(|(name, _)| *name == argument).map_or(argument, |(_, field)| field);
        let owners = if field == "cursor" { &["Window"] } else { owners };
        let fields = owners.iter().flat_map(|name| &self.get(name).parts);
        let mut found = Vec::from_iter(fields.filter(|it| it.name == field).map(|it| it.docs.as_str()));
        found.retain(|docs| !docs.is_empty());
        found.dedup();
        if found.is_empty() { description(schema).to_owned() } else { found.join(" ") }
    }
}

/// The types that hold a tool's other arguments, besides its commands.
fn shared_types(tool: &str) -> &'static [&'static str] {
    match tool {
        "team_task" => &["Subject", "NewTask"],
        "team_inbox" => &["Subject", "Window"],
        "team_handoff" => &["HandOff"],
        _ => &["Subject"],
    }
}

/// `tools` has each tool's name and whole schema.
pub fn tools(tools: &[(&str, Value)]) -> String {
    let mut page =
        Page::new("Tools", "the tools' schemas, and the comments on the commands in `core/src/protocol/`");
    let commands = Commands::read();
    page.prose(&Source::core("feature/tools").details());
    for (name, schema) in tools {
        let (_, actions) = ACTIONS.iter().find(|(tool, _)| tool == name).expect("each tool has its actions");
        let module = name.strip_prefix("team_").expect("each tool's name starts alike");
        let module =
            if module == "handoff" { "handoff/args".into() } else { format!("teams/tools/{module}") };
        page.heading(2, name).prose(&Source::core(&module).details());
        let does = |action: &str| {
            let own = actions.iter().filter(|(it, _)| *it == action);
            Vec::from_iter(own.map(|(_, command)| commands.get(command).docs.as_str())).join("\n\n")
        };
        let rows = choices(&schema["properties"]["action"]).map(|action| [code(action), does(action)]);
        page.prose(&does("")).table(["Action", "What it does"], rows);
        let owners =
            Vec::from_iter(actions.iter().map(|(_, command)| command).chain(shared_types(name)).copied());
        let arguments = schema["properties"].as_object().into_iter().flatten();
        let rows = arguments.filter(|(name, _)| !CHOOSERS.contains(&name.as_str())).map(|(name, schema)| {
            [code(name), kind_with_keys(schema), commands.explain(&owners, name, schema)]
        });
        page.table(["Argument", "Type", "Meaning"], rows);
    }
    page.heading(2, "Loose calls").prose(&Source::core("feature/tools").function("normalize")).text()
}

fn kind_with_keys(schema: &Value) -> String {
    let object = if schema["items"].is_object() { &schema["items"] } else { schema };
    let key = |(name, schema): (&String, &Value)| match schema["enum"].is_array() {
        true => format!("`{name}` ({})", kind_of(schema)),
        false => code(name),
    };
    let keys = Vec::from_iter(object["properties"].as_object().into_iter().flatten().map(key));
    kind_of(schema).replacen("object", &format!("object with {}", keys.join(", ")), 1)
}

pub fn chat_commands() -> String {
    let mut page =
        Page::new("Chat commands", "their help, and the comments on the commands in `core/src/protocol/`");
    let commands = Commands::read();
    for (title, module) in [("/team", "teams/slash/help"), ("/agent", "switching/command")] {
        let source = Source::core(module);
        let help = text(&source.constant("HELP").expr).expect("the help is a text");
        let row = |line: &str| {
            let usage = line.split(':').next().unwrap_or_default();
            let verb = Vec::from_iter(usage.split(' ').take(2)).join(" ");
            let names = VERBS.iter().filter(|(it, _)| *it == verb).flat_map(|(_, names)| *names);
            [code(usage), Vec::from_iter(names.map(|name| commands.get(name).docs.as_str())).join(" ")]
        };
        page.heading(2, title)
            .prose(&source.details())
            .table(["Command", "What it does"], help.lines().map(row));
    }
    page.text()
}
