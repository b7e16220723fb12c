//! `team_task`.
//!
//! This tool adds tasks, changes them and looks them up. A member hands in its work with `update`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::declaration::declare;
use crate::base::reading::is_nothing;
use crate::base::refusal::{Result, refuse};
use crate::feature::tools::Tool;
use crate::protocol::teams::tasks::{
    CreateTask, CreateTasks, NewDeliverable, NewTask, QueryTasks, Restated, StatedLesson, TaskFilter,
    UpdateTask,
};
use crate::protocol::teams::{Subject, TeamCommand};
use crate::teams::tasks::Status;

pub(in crate::teams) const TOOL: Tool = declare::<Args>(
    "team_task",
    &[
        r#"{"action":"update","status":"COMPLETED","result":"…"}"#,
        r#"{"action":"create","tasks":[{"name":"a","description":"…"},{"description":"…","depends_on":["a"]}]}"#,
        r#"{"action":"query"}"#,
    ],
);

pub(super) const FOR_LEADS: &str = "Plan tasks (create), decide on one (update) or look them up (query).";
pub(super) const FOR_MEMBERS: &str =
    "Hand in your task (update), add one (create) or look them up (query). Never poll.";
pub(super) const FOR_REQUESTERS: &str = "Look up (query), add (create), or reassign, retry, cancel and answer (update) the tasks of a team's run.";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Args {
    action: Action,
    team: Option<String>,
    run_id: Option<String>,
    #[serde(default)]
    tasks: Vec<NewTask>,
    /// Ends your turn.
    #[serde(default, rename = "final")]
    is_final: bool,
    name: Option<String>,
    description: Option<String>,
    assign_to: Option<String>,
    #[serde(default)]
    #[schemars(extend("x-commas" = true))]
    required_skills: Vec<String>,
    #[serde(default)]
    depends_on: Vec<String>,
    task_id: Option<String>,
    status: Option<Status>,
    result: Option<String>,
    /// JSON, if your task has a schema.
    output: Option<String>,
    message: Option<String>,
    /// Answers to offer with INPUT_REQUIRED.
    #[serde(default)]
    choices: Vec<String>,
    /// Sleep this long, then be woken. Give no status.
    wait_seconds: Option<u64>,
    #[serde(default)]
    deliverables: Vec<NewDeliverable>,
    /// A lesson for later runs.
    learning: Option<StatedLesson>,
    #[serde(default)]
    #[schemars(extend("x-commas" = true))]
    filter_status: Vec<Status>,
    filter: Option<TaskFilter>,
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Create,
    Update,
    Query,
}

pub(super) fn read(mut args: Args) -> Result<(Subject, TeamCommand)> {
    let about =
        Subject { team: args.team.take(), run: args.run_id.take(), task: args.task_id.take(), member: None };
    let command = match args.action {
        Action::Create => creation(args, about.task.is_some())?,
        Action::Update => update(args).into(),
        Action::Query => {
            let Args { filter, filter_status: statuses, limit, cursor, .. } = args;
            QueryTasks { filter, statuses, limit, cursor }.into()
        }
    };
    Ok((about, command))
}

/// A "task" is read as an id, and a message beside it is then no description.
fn creation(args: Args, has_id: bool) -> Result<TeamCommand> {
    let Args { name, description, message, assign_to, required_skills, depends_on, tasks, is_final, .. } =
        args;
    let has_details =
        assign_to.iter().chain(&required_skills).chain(&depends_on).any(|text| !is_nothing(text));
    let is_batch = !tasks.is_empty();
    let description = description.filter(|text| !is_batch || !is_nothing(text));
    match description.or(message.filter(|_| !is_batch && !has_id)) {
        Some(description) if !is_batch => {
            let task = NewTask { name, description, assign_to, required_skills, depends_on };
            Ok(CreateTask { task, is_final }.into())
        }
        None if is_batch && !has_details => Ok(CreateTasks { tasks, is_final }.into()),
        None if !is_batch => refuse!(
            Invalid,
            "Give \"description\" for one task, or \"tasks\" for several. {}",
            TOOL.example("create")
        ),
        _ => refuse!(
            Invalid,
            "With \"tasks\", put description, assign_to, required_skills and depends_on inside each task."
        ),
    }
}

fn update(args: Args) -> UpdateTask {
    let Args { status, result, output, message, assign_to, deliverables, learning, is_final, .. } = args;
    let wait_seconds = args.wait_seconds.filter(|seconds| *seconds > 0);
    let has_other_tasks = !args.tasks.is_empty();
    let restated =
        Box::new(Restated { description: args.description, depends_on: args.depends_on, has_other_tasks });
    UpdateTask {
        attachments: Vec::new(),
        status,
        result,
        output,
        message,
        choices: args.choices,
        assign_to,
        deliverables,
        learning,
        wait_seconds,
        restated,
        is_final,
    }
}
