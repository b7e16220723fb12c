//! `team_task`: create and query. Updates are in `update`.

use serde_json::{Value, json};

use super::args::{TaskAction, TaskArgs, TaskFilter, TaskSpec};
use super::list::example;
use super::page::{Cursor, leading, page};
use crate::base::reading::is_nothing;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{Text, clip, is_longer_than};
use crate::protocol::Origin;
use crate::teams::access::{Caller, TeamHints};
use crate::teams::ids::TaskId;
use crate::teams::state::{Deliverable, DeliverableKind, Note, Run, Task};
use crate::teams::status::Status;
use crate::teams::tx::Tx;

/// How many new tasks a reply lists.
const CREATED_SHOWN: usize = 25;
/// And in how many characters. The start of a run lists 64 members beside them.
const CREATED_CHARS: usize = 5500;
/// In a list of tasks, a text is cut to this. Asking for one task gives it whole.
const LISTED_TEXT_CHARS: usize = 1000;

impl Tx<'_> {
    pub(super) fn team_task_tool(&mut self, origin: &Origin, args: TaskArgs) -> Result<Value> {
        let hints = TeamHints {
            team: args.team.as_deref(),
            run: args.run_id.as_deref(),
            task: args.task_id.as_deref(),
        };
        let caller = self.identify(origin, &hints)?;
        let is_final = args.is_final;
        let mut reply = match args.action {
            TaskAction::Create => self.create(&caller, args)?,
            TaskAction::Update => self.update(&caller, &args)?,
            TaskAction::Query => return self.query(&caller, &args),
        };
        if let Some(seat) = caller.seat().filter(|_| is_final && reply.get("unread").is_none()) {
            self.end_leading(seat, &mut reply);
        }
        Ok(reply)
    }

    fn create(&mut self, caller: &Caller<'_>, args: TaskArgs) -> Result<Value> {
        let run = self.require_open(caller, &self.select_run(caller, args.run_id.as_deref())?)?;
        // A "task" is read as an id, and a message beside it is then no description.
        let has_id = args.task_id.is_some();
        let TaskArgs { name, description, message, assign_to, required_skills, depends_on, tasks, .. } = args;
        let has_details =
            assign_to.iter().chain(&required_skills).chain(&depends_on).any(|text| !is_nothing(text));
        let is_batch = !tasks.is_empty();
        let description = description.filter(|text| !is_batch || !is_nothing(text));
        let specs = match description.or(message.filter(|_| !is_batch && !has_id)) {
            Some(description) if !is_batch => {
                vec![TaskSpec { name, description, assign_to, required_skills, depends_on }]
            }
            None if is_batch && !has_details => tasks,
            None if !is_batch => refuse!(
                Invalid,
                "Give \"description\" for one task, or \"tasks\" for several. {}",
                example("team_task", "create")
            ),
            _ => refuse!(
                Invalid,
                "With \"tasks\", put description, assign_to, required_skills and depends_on inside each task."
            ),
        };
        let ids = self.create_tasks(caller, run, &specs)?;
        self.settle();
        if !is_batch {
            return Ok(self.describe_created(ids[0], None));
        }
        let mut reply = json!({ "count": ids.len() });
        self.list_created(&mut reply, "tasks", &ids, &specs);
        Ok(reply)
    }

    pub(super) fn list_created(&self, reply: &mut Value, field: &str, ids: &[TaskId], specs: &[TaskSpec]) {
        let name = |index: usize| specs.get(index).and_then(|spec| spec.name.as_deref());
        let shown = ids.iter().take(CREATED_SHOWN).enumerate();
        let shown = leading(shown.map(|(index, id)| self.describe_created(*id, name(index))), CREATED_CHARS);
        let next = ids.get(shown.len());
        reply[field] = shown.into();
        if let Some(next) = next {
            reply["more"] = "team_task query with this cursor lists the rest.".into();
            reply["cursor"] = format!("0:{}", next.0).into();
        }
    }

    fn describe_created(&self, id: TaskId, name: Option<&str>) -> Value {
        let task = self.task(id);
        let reason = clip(&task.placement.reason, 60);
        let mut created = json!({ "task_id": id, "assigned_to": task.assignee, "status": task.status, "routing_reason": reason });
        if let Some(name) = name {
            created["name"] = clip(name, 40).into();
        }
        if let Some(stage) = &task.stage {
            created["workflow_stage"] = clip(stage.as_str(), 40).into();
        }
        created
    }

    fn query(&self, caller: &Caller<'_>, args: &TaskArgs) -> Result<Value> {
        let from = Cursor::parse(args.cursor.as_ref())?;
        let (run, found) = if let Some(id) = &args.task_id {
            let (task, run) = self.find_task(caller, id)?;
            (run, page([Ok((task.id.0, describe_in_full(&task)))], &from, 1)?)
        } else {
            let run = self.select_run(caller, args.run_id.as_deref())?;
            let tasks = self.candidates(caller, &run, args, TaskId(from.number().unwrap_or(0)));
            let wanted = tasks.filter(|task| task.as_ref().map_or(true, |task| matches(task, caller, args)));
            let items = wanted.map(|task| task.map(|task| (task.id.0, describe(&task, LISTED_TEXT_CHARS))));
            let found = page(items, &from, args.limit.unwrap_or(0))?;
            (run, found)
        };
        self.require_work_in_view(caller, &run)?;
        let count = found.items.len();
        Ok(
            json!({ "team": caller.team.name, "run_id": run.id, "count": count, "tasks": found.items, "cursor": found.cursor }),
        )
    }

    /// The tasks that a query must look at. The indexes spare it the others.
    fn candidates<'s>(
        &'s self,
        caller: &'s Caller<'_>,
        run: &'s Run,
        args: &'s TaskArgs,
        first: TaskId,
    ) -> impl Iterator<Item = Result<Task>> + 's {
        let statuses = match (args.filter, &args.filter_status[..]) {
            (Some(TaskFilter::Available), _) => &[Status::Pending],
            (_, []) => &Status::ALL[..],
            (_, statuses) => statuses,
        };
        let ids: Box<dyn Iterator<Item = TaskId>> = match (args.filter, caller.seat()) {
            (Some(TaskFilter::Unassigned), _) | (Some(_), None) => Box::new(std::iter::empty()),
            (Some(_), Some(seat)) if run.end.is_none() => {
                Box::new(self.task_ids_of((run.id, &seat.member.name), statuses, first))
            }
            _ => Box::new(self.task_ids(run, statuses, first)),
        };
        ids.filter_map(|id| self.load_task(id).transpose())
    }
}

fn matches(task: &Task, caller: &Caller<'_>, args: &TaskArgs) -> bool {
    let is_mine = caller.seat().is_some_and(|seat| seat.member.name == task.assignee);
    let passes_filter = match args.filter {
        None => true,
        Some(TaskFilter::Mine) => is_mine,
        Some(TaskFilter::Available) => is_mine && task.status == Status::Pending,
        // Routing gives every task an assignee.
        Some(TaskFilter::Unassigned) => false,
    };
    passes_filter && (args.filter_status.is_empty() || args.filter_status.contains(&task.status))
}

fn describe(task: &Task, most: usize) -> Value {
    let texts =
        [Some(&task.description), task.result.as_ref(), task.message.as_ref(), task.feedback.as_ref()];
    let is_cut = texts.iter().flatten().any(|text| is_longer_than(text, most));
    let [description, result, message, feedback] = texts.map(|text| text.map(|text: &Text| clip(text, most)));
    json!({
        "task_id": task.id,
        "description": description,
        "status": task.status,
        "assigned_to": task.assignee,
        "routing_reason": task.placement.reason,
        "depends_on": task.depends_on,
        "result": result,
        "message": message,
        "revision_feedback": feedback,
        "revision_count": Some(task.revisions).filter(|count| *count > 0),
        "deliverables_count": task.deliverables.len(),
        "workflow_stage": task.stage,
        "created_at": task.created_at.iso(),
        "updated_at": task.updated_at.iso(),
        "shortened": is_cut.then_some("Query with this task_id for the whole text."),
    })
}

fn describe_in_full(task: &Task) -> Value {
    let deliverable = |item: &Deliverable| {
        let field = match item.kind {
            DeliverableKind::File => "path",
            DeliverableKind::Artifact => "name",
            DeliverableKind::Url => "url",
            DeliverableKind::Doc => "doc_key",
        };
        json!({
            "type": item.kind,
            field: item.location,
            "description": item.description,
            "created_by": item.created_by.to_string(),
            "created_at": item.created_at.iso(),
        })
    };
    let mut described = describe(task, usize::MAX);
    described["deliverables"] = task.deliverables.iter().map(deliverable).collect();
    let note = |note: &Note| json!({ "from": note.from.in_words(), "message": note.text });
    described["said"] = task.said.joined().into();
    described["approval"] = task.approval.as_ref().map(note).into();
    described["notes"] = task.notes.first().map(|_| Value::from_iter(task.notes.iter().map(note))).into();
    described["answers"] = task
        .answers
        .iter()
        .map(|(question, answer)| json!({ "question": question, "answer": answer }))
        .collect();
    described
}
