//! Runs and tasks.

use super::{Call, Done, given, given_result, in_team, names, texts};
use crate::protocol::teams::Subject;
pub use crate::protocol::teams::runs::Started;
use crate::protocol::teams::runs::{CancelRun, CompleteRun, StartRun, TellRun};
use crate::protocol::teams::tasks::{CreateTasks, NewDeliverable, StatedLesson, UpdateTask};
pub use crate::protocol::teams::tasks::{Created, NewTask, TaskState};
use crate::protocol::{Command, DeliverableKind, Origin, TaskStatus};

impl NewTask {
    /// A task that says what is to be done.
    pub fn new(description: impl Into<String>) -> Self {
        Self { description: description.into(), ..Self::default() }
    }

    /// A label by which other tasks in the run can come [`after`](Self::after) it.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: given(&name.into()), ..self }
    }

    /// The member who does it.
    pub fn assign_to(self, member: impl Into<String>) -> Self {
        Self { assign_to: given(&member.into()), ..self }
    }

    /// The skills to route it by.
    pub fn skills(self, skills: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { required_skills: names(skills), ..self }
    }

    /// The tasks that must be completed first: their ids or their names.
    pub fn after(self, tasks: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { depends_on: texts(tasks).iter().filter_map(|task| given(task)).collect(), ..self }
    }
}

fn of_run(run: &str) -> Subject {
    Subject { run: given(run), ..Subject::default() }
}

/// Gives a team a goal.
pub fn start_run(requester: &Origin, team: &str, goal: &str) -> Call<Started> {
    Call::of_team(requester, in_team(team), StartRun { goal: goal.to_owned(), ..StartRun::default() })
}

impl Call<Started> {
    /// A ready-made plan.
    pub fn tasks(self, tasks: impl IntoIterator<Item = NewTask>) -> Self {
        self.with(|start: &mut StartRun| start.tasks = Vec::from_iter(tasks))
    }

    /// A value for one of the team's inputs, as a person would type it. A list or an object is written in JSON.
    pub fn input(self, name: &str, value: impl ToString) -> Self {
        self.with(|start: &mut StartRun| drop(start.inputs.insert(name.to_owned(), value.to_string())))
    }

    /// Makes a repeat of this start, with the same key, goal and inputs, give the same run.
    pub fn key(self, key: &str) -> Self {
        self.with(|start: &mut StartRun| start.key = given(key))
    }

    /// Which of the team's projects it works in. A team with only one needs none.
    pub fn project(self, name: &str) -> Self {
        self.with(|start: &mut StartRun| start.project = given(name))
    }
}

/// Ends the orchestrator's run with its answer.
pub fn complete_run(orchestrator: &Origin, result: &str) -> Call<Done> {
    Call::of_team(
        orchestrator,
        Subject::default(),
        CompleteRun { result: given_result(result), message: None },
    )
}

/// Adds to what a run is to do. Each member sees it before it hands in.
pub fn tell_run(requester: &Origin, run: &str, message: &str) -> Call<Done> {
    Call::of_team(requester, of_run(run), TellRun { message: message.to_owned(), attachments: Vec::new() })
}

/// Stops a run.
pub fn cancel_run(requester: &Origin, run: &str, reason: &str) -> Call<Done> {
    Call::of_team(requester, of_run(run), CancelRun { reason: given(reason) })
}

/// Adds tasks to the caller's run, all or none.
pub fn create_tasks(caller: &Origin, tasks: impl IntoIterator<Item = NewTask>) -> Call<Created> {
    Call::of_team(caller, Subject::default(), CreateTasks { tasks: Vec::from_iter(tasks), is_final: false })
}

impl Call<Created> {
    /// The run, which a requester must name if there are several.
    pub fn run(self, run: &str) -> Self {
        self.edit_command(|command| {
            if let Command::Team(about, _) = command {
                *about = of_run(run);
            }
        })
    }
}

/// Changes a task, in the ways that the call's methods say.
pub fn update_task(caller: &Origin, task: &str) -> Call<TaskState> {
    Call::of_team(caller, Subject { task: given(task), ..Subject::default() }, UpdateTask::default())
}

/// Hands in a task.
pub fn complete_task(assignee: &Origin, task: &str, result: &str) -> Call<TaskState> {
    update_task(assignee, task).status(TaskStatus::Completed).result(result)
}

impl Call<TaskState> {
    /// The status to move it to.
    pub fn status(self, status: TaskStatus) -> Self {
        self.with(|update: &mut UpdateTask| update.status = Some(status))
    }

    /// The outcome of the work, which later tasks receive.
    pub fn result(self, result: &str) -> Self {
        self.with(|update: &mut UpdateTask| update.result = given_result(result))
    }

    /// Has the task rest for this long, after which its assignee is woken again. It needs a message.
    pub fn wait(self, time: std::time::Duration) -> Self {
        self.with(|update: &mut UpdateTask| update.wait_seconds = Some(time.as_secs_f64().ceil() as u64))
    }

    /// The output of a stage that has a schema.
    pub fn output(self, output: &serde_json::Value) -> Self {
        self.with(|update: &mut UpdateTask| update.output = Some(output.to_string()))
    }

    /// The cause of a failure, a question, an answer, or feedback.
    pub fn message(self, message: &str) -> Self {
        self.with(|update: &mut UpdateTask| update.message = given(message))
    }

    /// The answers that a question offers, which a chat shows as buttons.
    pub fn choices(self, choices: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with(|update: &mut UpdateTask| update.choices = texts(choices))
    }

    /// The member to give it to.
    pub fn assign_to(self, member: &str) -> Self {
        self.with(|update: &mut UpdateTask| update.assign_to = given(member))
    }

    /// A lesson for later runs.
    pub fn learning(self, lesson: &str) -> Self {
        let lesson = StatedLesson { content: given(lesson), ..StatedLesson::default() };
        self.with(|update: &mut UpdateTask| update.learning = Some(lesson))
    }

    /// Adds something that the work produced: a path, a URL, a document's key, or words for an artifact.
    pub fn deliverable(self, kind: DeliverableKind, location: &str) -> Self {
        let Some(location) = given(location) else { return self };
        let mut item = NewDeliverable { kind, path: None, url: None, doc_key: None, description: None };
        *match kind {
            DeliverableKind::File => &mut item.path,
            DeliverableKind::Url => &mut item.url,
            DeliverableKind::Doc => &mut item.doc_key,
            DeliverableKind::Artifact => &mut item.description,
        } = Some(location);
        self.with(|update: &mut UpdateTask| update.deliverables.push(item))
    }
}
