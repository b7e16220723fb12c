//! All that teams and the outbox have to do with each other.

use serde_json::json;

use super::ids::{RunId, TaskId};
use super::state::{Run, State};
use super::tx::Tx;
use crate::protocol::NoticeKind;
use crate::store::outbox::{Draft, Ended, Standing};

impl Tx<'_> {
    pub(super) fn post(&mut self, run: RunId, kind: NoticeKind, text: String) {
        self.post_about(run, None, kind, &text);
    }

    pub(super) fn post_question(&mut self, id: TaskId, text: &str) {
        self.post_about(self.task(id).run, Some(id), NoticeKind::Question, text);
    }

    pub(super) fn withdraw_question(&mut self, id: TaskId) {
        let run = self.task(id).run.to_string();
        self.outbox.withdraw_question(&run, &id.to_string(), self.ledger, &mut self.effects);
    }

    /// Posts in the conversation that started the run. A terminal has none, and follows the views instead.
    fn post_about(&mut self, run: RunId, task: Option<TaskId>, kind: NoticeKind, text: &str) {
        let Run { team, origin, .. } = &self.state.runs[&run];
        if !origin.is_operator() {
            let draft = Draft::of_run(kind, team.clone(), run.to_string(), origin.clone(), text);
            self.outbox.put(draft.about(task.map(String::from)), self.ledger, &mut self.effects);
        }
    }

    pub fn log_delivery(&mut self, Ended { team, run, kind, failure }: &Ended) {
        let (event, description) = match failure {
            None => ("requester_notified", "The notice was delivered".to_owned()),
            Some(cause) => ("requester_unreachable", format!("The notice was not delivered: {cause}")),
        };
        self.log(team, event, run, &description, json!({ "run_id": run, "notice": kind }));
    }
}

impl State {
    /// The outbox asks this before it sends a notice late.
    pub fn standing(&self, run: &str) -> Standing {
        match RunId::parse(run).and_then(|id| self.runs.get(&id)) {
            Some(run) if self.waits_for_person(run.id) => Standing::WaitsForPerson,
            Some(run) if run.end.is_none() => Standing::Working,
            _ => Standing::Ended,
        }
    }

    /// Whether a person owes the run an answer, an approval, the start of a stopped member, leave to
    /// spend more, or a mended config.
    pub(super) fn waits_for_person(&self, run: RunId) -> bool {
        let waits =
            |run: &Run| !run.held_up_by.is_empty() || run.paused_since().is_some() || run.awaits_config;
        self.tasks.by().for_person.any(&run)
            || self.runs.get(&run).is_some_and(|run| run.end.is_none() && waits(run))
    }
}
