//! Runs and tasks.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Call, Done, texts};
use crate::protocol::Origin;
use crate::protocol::view::{DeliverableKind, RunStatus, TaskStatus};

/// A task to create. With neither an assignee nor skills, it goes to the team's fallback.
#[derive(Debug, Clone, Default, Serialize)]
#[must_use]
pub struct NewTask {
    description: String,
    name: Option<String>,
    assign_to: Option<String>,
    required_skills: Vec<String>,
    depends_on: Vec<String>,
}

impl NewTask {
    /// A task that says what is to be done.
    pub fn new(description: impl Into<String>) -> Self {
        Self { description: description.into(), ..Self::default() }
    }

    /// A label by which other tasks in the run can come [`after`](Self::after) it.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// The member who does it.
    pub fn assign_to(self, member: impl Into<String>) -> Self {
        Self { assign_to: Some(member.into()), ..self }
    }

    /// The skills to route it by.
    pub fn skills(self, skills: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { required_skills: texts(skills), ..self }
    }

    /// The tasks that must be completed first: their ids or their names.
    pub fn after(self, tasks: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { depends_on: texts(tasks), ..self }
    }
}

/// Where a task stands after a call.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct TaskState {
    /// Its id.
    #[serde(rename = "task_id")]
    pub id: String,
    /// Its status, which a gate may have made [`TaskStatus::InReview`].
    pub status: TaskStatus,
    /// The member who does it.
    #[serde(rename = "assigned_to")]
    pub assignee: String,
}

/// The reply of [`start_run`].
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Started {
    /// The run's id.
    #[serde(rename = "run_id")]
    pub run: String,
    /// Its status.
    pub status: RunStatus,
    /// The first 25 of the tasks that it starts with. [`tasks`](super::tasks) has them all.
    #[serde(default, alias = "workflow_tasks")]
    pub tasks: Vec<TaskState>,
}

/// The reply of [`create_tasks`].
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Created {
    /// How many were made.
    pub count: usize,
    /// The first 25. [`tasks`](super::tasks) has them all.
    pub tasks: Vec<TaskState>,
}

/// Gives a team a goal.
pub fn start_run(requester: &Origin, team: &str, goal: &str) -> Call<Started> {
    Call::tool(requester, "team_run", json!({ "action": "start", "team": team, "goal": goal }))
}

impl Call<Started> {
    /// A ready-made plan.
    pub fn tasks(self, tasks: impl IntoIterator<Item = NewTask>) -> Self {
        self.with("tasks", Vec::from_iter(tasks))
    }
}

/// Ends the orchestrator's run with its answer.
pub fn complete_run(orchestrator: &Origin, result: &str) -> Call<Done> {
    Call::tool(orchestrator, "team_run", json!({ "action": "complete", "result": result }))
}

/// Adds to what a run is to do. Each member sees it before it hands in.
pub fn tell_run(requester: &Origin, run: &str, message: &str) -> Call<Done> {
    Call::tool(requester, "team_run", json!({ "action": "tell", "run_id": run, "message": message }))
}

/// Stops a run.
pub fn cancel_run(requester: &Origin, run: &str, reason: &str) -> Call<Done> {
    Call::tool(requester, "team_run", json!({ "action": "cancel", "run_id": run, "reason": reason }))
}

/// Adds tasks to the caller's run, all or none.
pub fn create_tasks(caller: &Origin, tasks: impl IntoIterator<Item = NewTask>) -> Call<Created> {
    Call::tool(caller, "team_task", json!({ "action": "create", "tasks": Vec::from_iter(tasks) }))
}

impl Call<Created> {
    /// The run, which a requester must name if there are several.
    pub fn run(self, run: &str) -> Self {
        self.with("run_id", run)
    }
}

/// Changes a task, in the ways that the call's methods say.
pub fn update_task(caller: &Origin, task: &str) -> Call<TaskState> {
    Call::tool(caller, "team_task", json!({ "action": "update", "task_id": task }))
}

/// Hands in a task.
pub fn complete_task(assignee: &Origin, task: &str, result: &str) -> Call<TaskState> {
    update_task(assignee, task).status(TaskStatus::Completed).result(result)
}

impl Call<TaskState> {
    /// The status to move it to.
    pub fn status(self, status: TaskStatus) -> Self {
        self.with("status", status)
    }

    /// The outcome of the work, which later tasks receive.
    pub fn result(self, result: &str) -> Self {
        self.with("result", result)
    }

    /// The cause of a failure, a question, an answer, or feedback.
    pub fn message(self, message: &str) -> Self {
        self.with("message", message)
    }

    /// The member to give it to.
    pub fn assign_to(self, member: &str) -> Self {
        self.with("assign_to", member)
    }

    /// A lesson for later runs.
    pub fn learning(self, lesson: &str) -> Self {
        self.with("learning", json!({ "content": lesson }))
    }

    /// Adds something that the work produced: a path, a URL, a document's key, or words for an artifact.
    pub fn deliverable(mut self, kind: DeliverableKind, location: &str) -> Self {
        let field = match kind {
            DeliverableKind::File => "path",
            DeliverableKind::Url => "url",
            DeliverableKind::Doc => "doc_key",
            DeliverableKind::Artifact => "description",
        };
        let mut all = self.args()["deliverables"].as_array().cloned().unwrap_or_default();
        all.push(json!({ "type": kind, field: location }));
        self.with("deliverables", all)
    }
}
