//! Sends a run's notices, and decides which are still worth sending after a failure.

use serde_json::json;

use super::ids::{RunId, TaskId};
use super::state::Run;
use super::tx::Tx;
use crate::protocol::{NoticeKind, PostOutcome};
use crate::store::outbox::{Notice, Report};

impl Tx<'_> {
    /// Posts in the conversation that started the run. A terminal has none, and follows the views instead.
    pub(super) fn post(&mut self, run: RunId, kind: NoticeKind, text: String) {
        self.post_about(run, None, kind, &text);
    }

    pub(super) fn post_question(&mut self, id: TaskId, text: &str) {
        self.post_about(self.task(id).run, Some(id), NoticeKind::Question, text);
    }

    /// A late post would have a person judge what the task no longer holds.
    pub(super) fn withdraw_question(&mut self, id: TaskId) {
        let task = Some(id.to_string());
        for notice in Vec::from_iter(self.outbox.rows().filter(|notice| notice.asks_about == task).cloned()) {
            match notice.tries.retry_at.is_some() || notice.tries.is_given_up() {
                true => self.outbox.remove(&notice.id),
                false => self.outbox.put(Notice { is_settled: true, ..notice }),
            }
        }
    }

    fn post_about(&mut self, run: RunId, task: Option<TaskId>, kind: NoticeKind, text: &str) {
        let Run { team, origin, .. } = self.state.runs[&run].clone();
        if !origin.is_operator() {
            let notice = Notice::of_run(self.ledger, kind, (team, run.to_string()), text, origin);
            let notice = Notice { asks_about: task.map(String::from), ..notice };
            self.effects.push(self.outbox.send(notice, self.ledger));
        }
    }

    pub(super) fn resend(&mut self, notice: Notice) {
        if self.is_overtaken(&notice) || notice.tries.has_expired(self.ledger.uptime) {
            self.outbox.remove(&notice.id);
        } else if !notice.tries.is_given_up() {
            self.effects.push(self.outbox.send(notice, self.ledger));
        }
    }

    /// A question that nobody waits on any more, or failed progress that the run's result has overtaken.
    fn is_overtaken(&self, notice: &Notice) -> bool {
        let Some(run) = RunId::parse(&notice.run) else { return false };
        match notice.kind {
            NoticeKind::Question => notice.is_settled || !self.waits_for_person(run),
            NoticeKind::Progress => notice.tries.failures > 0 && !self.is_working(run),
            NoticeKind::Result | NoticeKind::Chat => false,
        }
    }

    pub fn end_notice(&mut self, id: &str, report: &Report) {
        let sent = Notice::id_in(id, self.ledger).and_then(|id| self.outbox.get(&id));
        let Some(mut notice) = sent.filter(|notice| notice.tries.retry_at.is_none()).cloned() else { return };
        if report.outcome == PostOutcome::Sent {
            self.outbox.remove(&notice.id);
            return self.log_notice(&notice, "requester_notified", "The notice was delivered");
        }
        notice.tries.fail(report, self.ledger);
        // The board shows how a run stands, so nobody has to see to its lost progress.
        let is_dropped = notice.is_settled
            || (notice.kind == NoticeKind::Progress
                && (notice.tries.is_given_up() || self.is_overtaken(&notice)));
        if is_dropped || notice.tries.is_given_up() {
            let why =
                format!("The notice was not delivered: {}", report.error.as_deref().unwrap_or_default());
            self.log_notice(&notice, "requester_unreachable", &why);
        }
        match is_dropped {
            true => self.outbox.remove(&notice.id),
            false => self.outbox.put(notice),
        }
    }

    fn log_notice(&mut self, notice: &Notice, kind: &str, description: &str) {
        if notice.kind != NoticeKind::Chat {
            let details = json!({ "run_id": notice.run, "notice": notice.kind });
            self.log(&notice.team, kind, &notice.run, description, details);
        }
    }
}
