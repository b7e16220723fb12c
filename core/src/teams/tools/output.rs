//! What an update adds to a task: its result, deliverables and lesson.

use std::path::Path;

use super::args::{DeliverableArgs, TaskArgs};
use super::documents::document_key;
use super::required;
use crate::base::limits::DELIVERABLES_PER_TASK;
use crate::base::refusal::{Result, refuse};
use crate::base::text::one_line;
use crate::teams::access::Caller;
use crate::teams::ids::{RunId, TaskId};
use crate::teams::learnings::Lesson;
use crate::teams::state::{Deliverable, DeliverableKind, LearningCategory, LearningSource, Task};
use crate::teams::status::{Party, Status};
use crate::teams::tx::Tx;

impl Tx<'_> {
    pub(super) fn store_output(
        &mut self,
        caller: &Caller<'_>,
        task: &Task,
        target: Option<Status>,
        args: &TaskArgs,
    ) -> Result<()> {
        let id = task.id;
        // An approver's "result" is its comment. The work that it approves stays as it was handed in.
        let is_verdict = task.status == Status::InReview && target.is_some() && args.deliverables.is_empty();
        if (args.result.is_none() && args.deliverables.is_empty()) || is_verdict {
            return Ok(());
        }
        match (task.status, target) {
            (Status::Completed | Status::InReview, _) => {
                refuse!(
                    Conflict,
                    "{id} has been handed in, so its result changes only through REVISION_REQUESTED, with feedback in \"message\"."
                )
            }
            _ if !caller.is(Party::Assignee, task) => {
                refuse!(
                    Forbidden,
                    "Only {} gives {id} a result or deliverables. Put your words in \"message\".",
                    task.assignee
                )
            }
            (Status::Working | Status::InputRequired, _) => self.require_own_attempt(caller, task)?,
            (_, Some(Status::Working)) => {}
            (status, _) => refuse!(Conflict, "{id} is {status}. It takes a result only while it is WORKING."),
        }
        for item in &args.deliverables {
            let item = self.deliverable(caller, task.run, item)?;
            self.log_task(id, "deliverable_added", &item.location);
            self.state.tasks.update(&id, |task| {
                task.deliverables.retain(|old| old.location != item.location);
                task.deliverables.push(item);
            });
            if self.task(id).deliverables.len() > DELIVERABLES_PER_TASK {
                refuse!(
                    Limit,
                    "A task has at most {DELIVERABLES_PER_TASK} deliverables. Name a folder instead of its files."
                );
            }
        }
        if let Some(result) = &args.result {
            let now = self.ledger.now;
            self.state
                .tasks
                .update(&id, |task| (task.result, task.updated_at) = (Some(result.as_str().into()), now));
        }
        Ok(())
    }

    fn deliverable(&self, caller: &Caller<'_>, run: RunId, args: &DeliverableArgs) -> Result<Deliverable> {
        // Calling a file or a document an artifact must not spare it the check that it exists.
        let kind = match args.kind {
            DeliverableKind::Artifact if args.path.is_some() => DeliverableKind::File,
            DeliverableKind::Artifact if args.doc_key.is_some() => DeliverableKind::Doc,
            DeliverableKind::Artifact if args.url.is_some() => DeliverableKind::Url,
            kind => kind,
        };
        let location = match kind {
            DeliverableKind::Url => {
                required(args.url.as_ref(), "url", "the deliverable's address")?.to_owned()
            }
            DeliverableKind::Artifact => {
                required(args.description.as_ref(), "description", "what the artifact is")?.to_owned()
            }
            DeliverableKind::Doc => {
                document_key(required(args.doc_key.as_ref(), "doc_key", "the document's key")?)
            }
            DeliverableKind::File => {
                let path = required(args.path.as_ref(), "path", "where the file is")?;
                // Teammates work in other folders, so they need the full path.
                Path::new(caller.asker.origin.workspace.as_deref().unwrap_or_default())
                    .join(path)
                    .to_string_lossy()
                    .into_owned()
            }
        };
        let description = args.description.as_deref().map(Into::into);
        let (created_by, created_at) = (caller.author(), self.ledger.now);
        let item = Deliverable { kind, location: location.into(), description, created_by, created_at };
        let is_gated = caller.team.workflow.gates.values().any(|gate| gate.require_deliverables);
        if is_gated && !self.deliverable_exists(run, &item) {
            refuse!(
                NotFound,
                "The deliverable {} does not exist. Create it first, or correct its name.",
                one_line(&item.location, 200)
            );
        }
        Ok(item)
    }

    pub(super) fn store_learning(&mut self, id: TaskId, target: Option<Status>, args: &TaskArgs) -> bool {
        let Some((content, stated)) = stated_lesson(args).zip(args.learning.as_ref()) else { return false };
        let usual = if target == Some(Status::Failed) {
            LearningCategory::Failure
        } else {
            LearningCategory::Insight
        };
        let confidence = stated.confidence.unwrap_or(0.7).clamp(0.0, 1.0);
        let category = stated.category.unwrap_or(usual);
        self.learn(id, &Lesson { content, category, confidence, source: LearningSource::Stated });
        true
    }
}

pub(super) fn stated_lesson(args: &TaskArgs) -> Option<&str> {
    args.learning.as_ref()?.content.as_deref()
}
