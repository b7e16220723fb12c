//! Tasks that are not yet part of a run.

use std::collections::BTreeMap;

use super::flow::Flow;
use super::status::Status;
use super::task::{Route, Task};
use crate::base::ids::{RunId, TaskId};
use crate::base::text::Text;
use crate::base::time::Timestamp;
use crate::teams::terms::{Author, Job, Said};

const AT_GATE: &str = "This result was handed in, and its run ended before it had passed the gate. If it still \
    holds, hand it in again, whole.";

impl Task {
    pub fn draft(
        (id, run): (TaskId, RunId),
        description: Text,
        (assignee, placement): Route,
        creator: Author,
        now: Timestamp,
    ) -> Self {
        Self {
            id,
            run,
            label: None,
            description,
            status: Status::Blocked,
            assignee,
            creator,
            created_for: None,
            placement,
            skills: Vec::new(),
            depends_on: Vec::new(),
            stage: None,
            flow: Flow::default(),
            result: None,
            said: Said::default(),
            awaits_words: None,
            approval: None,
            comment: None,
            choices: Vec::new(),
            notes: Vec::new(),
            progress: Vec::new(),
            message: None,
            feedback: None,
            answers: Vec::new(),
            deliverables: Vec::new(),
            revisions: 0,
            verdicts: Vec::new(),
            earlier_ids: Vec::new(),
            waiting: None,
            submitted_by: None,
            submitted_in: None,
            submitted_from: None,
            failure: None,
            dropped: false,
            created_at: now,
            updated_at: now,
        }
    }

    /// Its copy for a run that goes on from its own. A completed task stays completed, and an item that
    /// someone has canceled stays canceled. With `keeps_gaps`, so does one that failed.
    pub fn carried_over(mut self, run: RunId, new_ids: &BTreeMap<TaskId, TaskId>, keeps_gaps: bool) -> Self {
        self.earlier_ids.push(self.id);
        self.verdicts.clear();
        let depends_on = self.depends_on.iter().filter_map(|id| new_ids.get(id).copied()).collect();
        let created_for = self.created_for.as_ref().and_then(Job::task).and_then(|id| new_ids.get(&id));
        let created_for = created_for.map(|id| Job::Work(*id));
        let mut copy =
            Self { id: new_ids[&self.id], run, depends_on, created_for, awaits_words: None, ..self };
        copy.flow.item.iter_mut().for_each(|item| item.of = new_ids[&item.of]);
        copy.flow.sources.iter_mut().for_each(|(source, _)| *source = new_ids[source]);
        if copy.status != Status::Completed && !((copy.dropped || keeps_gaps) && copy.whole().is_some()) {
            copy.flow.is_open = false;
            let cause = copy.failure.as_ref();
            copy.feedback =
                cause.map(|cause| format!("An earlier run failed here: {cause}").into()).or(copy.feedback);
            // What it had is shown to its author, who need not start from nothing.
            let was_at_gate = copy.result.is_some() && copy.submitted_by.is_some() && copy.feedback.is_none();
            copy.message = was_at_gate.then(|| AT_GATE.into());
            (copy.status, copy.dropped) = (Status::Blocked, false);
        }
        copy
    }
}
