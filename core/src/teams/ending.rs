//! Ends a run with an honest status, tells the requester once, and moves the run out of memory.

use super::ids::RunId;
use super::prose::notices;
use super::state::{Author, Job, RunEnd, RunStatus, Task, TeamRecord};
use super::status::Status;
use super::tx::Tx;
use crate::base::text::{Text, list, one_line};
use crate::protocol::NoticeKind;
use crate::store::storage::Change;
use crate::store::table::Row;

const DRAIN_MS: u64 = 120_000;

impl Tx<'_> {
    pub(super) fn tasks_of(&self, run: RunId) -> impl Iterator<Item = &Task> {
        self.state.tasks.by().run.iter(&run).map(|id| self.task(*id))
    }

    /// Ends a run whose tasks can go no further. Its tasks decide the status, whatever `result` says.
    /// Turns that are under way get a moment to finish.
    pub(super) fn close_run(&mut self, run: RunId, result: Option<&str>) {
        let (status, reason) = self.verdict(run, result.is_some());
        let result = result.map(Text::from).or_else(|| self.final_results(run).map(Text::from));
        let kind = match status {
            RunStatus::Failed => "run_failed",
            RunStatus::Canceled => "run_canceled",
            _ => "run_completed",
        };
        self.end_run(run, status, kind, reason, result);
        let last_moment = self.ledger.uptime.plus(DRAIN_MS);
        for attempt in self.state.sessions.by().running_in_run.all(&run) {
            // Nobody could see or stop a spawned member any more.
            if self.state.is_spawned(run, &self.state.sessions[&attempt].member) {
                self.replace_attempt(attempt);
            }
            self.state.sessions.update(&attempt, |session| {
                let Some(turn) = &mut session.running else { return };
                turn.deadline = Some(turn.deadline.map_or(last_moment, |at| at.min(last_moment)));
            });
        }
    }

    /// Closes a run for an orchestrator that gave no result.
    pub(super) fn close_without_result(&mut self, run: RunId) {
        let last_words = self.said_for(&Job::Lead(run)).unwrap_or_default();
        let result = format!("{last_words}\n\n{}", self.final_results(run).unwrap_or_default());
        self.close_run(run, Some(result.trim()).filter(|result| !result.is_empty()));
    }

    fn verdict(&self, run: RunId, has_result: bool) -> (RunStatus, Option<String>) {
        let describe = |task: &Task| {
            let cause = notices::excerpt(task.failure.as_deref().unwrap_or_default(), 250, task.id);
            format!("{} ({}) failed: {cause}", task.id, one_line(&task.description, 60))
        };
        let mut failures = self.tasks_of(run).filter(|task| task.is_unrepaired_failure()).peekable();
        if failures.peek().is_some() {
            return (RunStatus::Failed, Some(list(failures.map(describe))));
        }
        if let Some(stage) = self.tasks_of(run).find_map(|task| task.stage.as_ref().filter(|_| task.dropped))
        {
            return (RunStatus::Canceled, Some(format!("stage {stage} was canceled")));
        }
        // Other work that passed earlier must not stand in for what never did.
        let is_last = |task: &&Task| {
            let is_later = |other: &Task| (other.updated_at, other.id) > (task.updated_at, task.id);
            !self.tasks_of(run).any(|other| other.status == Status::Completed && is_later(other))
        };
        let last_dropped = self.dropped_at_gate(run).max_by_key(|task| (task.updated_at, task.id));
        if let Some(task) = last_dropped.filter(is_last) {
            return (
                RunStatus::Canceled,
                Some(format!("{} was canceled without having passed its gate", task.id)),
            );
        }
        let tasks = self.state.tasks.by();
        if !tasks.status.any(&(run, Status::Completed)) && (tasks.run.any(&run) || !has_result) {
            return (RunStatus::Canceled, Some("none of its tasks was completed".to_owned()));
        }
        (RunStatus::Completed, None)
    }

    /// The tasks that were handed in to a gate, and then canceled on purpose.
    fn dropped_at_gate(&self, run: RunId) -> impl Iterator<Item = &Task> {
        let team = self.config.teams.get(&self.state.runs[&run].team);
        let is_gated = team.is_some_and(|team| team.workflow.needs_a_task(None));
        self.tasks_of(run).filter(move |task| is_gated && task.dropped && task.submitted_by.is_some())
    }

    /// The results that no completed task has built on.
    fn final_results(&self, run: RunId) -> Option<String> {
        let is_done = |task: &Task| task.status == Status::Completed;
        let has_output =
            |task: &Task| is_done(task) && (task.result.is_some() || !task.deliverables.is_empty());
        let is_final = |task: &&Task| {
            let builds_on_it = |later: &Task| has_output(later) && later.updated_at >= task.updated_at;
            has_output(task)
                && !self.state.tasks.by().dependents.iter(&task.id).any(|id| builds_on_it(self.task(*id)))
        };
        notices::results(&self.tasks_of(run).filter(is_final).collect::<Vec<_>>())
    }

    /// Adds what members said in turns that came to nothing, so that a run's end loses no answer.
    fn with_unreported_words(&self, run: RunId, result: Option<Text>) -> Option<Text> {
        let of_lead = self.state.duties.get(&Job::Lead(run)).filter(|_| result.is_none());
        let of_lead = of_lead.and_then(|duty| Some((&duty.member, duty.said.joined()?)));
        let unfinished = self.tasks_of(run).filter(|task| task.status != Status::Completed && !task.dropped);
        let of_tasks = Vec::from_iter(unfinished.filter_map(|task| Some((task, task.unreported()?))));
        match (result, notices::unreported(of_lead, &of_tasks)) {
            (Some(result), Some(words)) => Some(format!("{result}\n\n{words}").into()),
            (result, words) => result.or(words.map(Text::from)),
        }
    }

    /// With no orchestrator to sum up, an approver's note on the last work is for the requester.
    fn is_unread_approval(&self, task: &Task) -> bool {
        let is_led = self
            .config
            .teams
            .get(&self.state.runs[&task.run].team)
            .is_some_and(|team| team.orchestrator.is_some());
        let is_members = task.approval.as_ref().is_some_and(|note| matches!(note.from, Author::Member(_)));
        is_members
            && !is_led
            && task.status == Status::Completed
            && !self.state.tasks.by().dependents.any(&task.id)
    }

    /// Ends a run early, and stops its turns. Returns how many tasks that canceled.
    pub(super) fn abort_run(&mut self, run: RunId, status: RunStatus, kind: &str, reason: &str) -> usize {
        let canceled = self.end_run(run, status, kind, Some(reason.to_owned()), None);
        self.stop_turns(run);
        canceled
    }

    pub(super) fn stop_turns(&mut self, run: RunId) {
        for attempt in self.state.sessions.by().running_in_run.all(&run) {
            self.replace_attempt(attempt);
        }
    }

    fn end_run(
        &mut self,
        run: RunId,
        status: RunStatus,
        kind: &str,
        reason: Option<String>,
        result: Option<Text>,
    ) -> usize {
        let result = self.with_unreported_words(run, result);
        let approvals = notices::approvals(&Vec::from_iter(
            self.tasks_of(run).filter(|task| self.is_unread_approval(task)),
        ));
        let dropped = Vec::from_iter(self.dropped_at_gate(run).filter(|_| status == RunStatus::Completed));
        let done = Vec::from_iter(self.tasks_of(run).filter(|task| task.status == Status::Completed));
        let approvals = approvals + &notices::documents(&done) + &notices::dropped_at_gate(&dropped);
        let mut canceled = 0;
        for id in self.state.tasks.by().run.all(&run) {
            self.stop_waiting(id);
            if !self.task(id).status.has_ended() {
                self.move_task(id, Status::Canceled, "the run ended");
                canceled += 1;
            }
        }
        for job in self.state.duties.by().run.all(&run) {
            self.state.duties.remove(&job);
        }
        self.log_run(run, kind, reason.as_deref().unwrap_or("The run is complete"));
        let index = self.state.tasks.by();
        let ids_in = |status| (status, index.status.iter(&(run, status)).copied().collect());
        let tasks = index.counts(run).into_keys().map(ids_in).collect();
        let spawned = self.state.spawned_in(run).cloned().collect();
        let end =
            RunEnd { status, at: self.ledger.now, reason: reason.map(Text::from), result, tasks, spawned };
        let text = notices::ending(&self.state.runs[&run], &end, self.unread_instructions(run), &approvals);
        self.state.runs.update(&run, |run| run.end = Some(end));
        self.post(run, NoticeKind::Result, text);
        let team = self.state.runs[&run].team.clone();
        self.state.teams.put(TeamRecord { last_ended_run: Some(run), ..self.state.team_record(&team) });
        if let Some(team) = self.config.teams.get(&team) {
            self.consolidate(team, run);
        }
        canceled
    }

    /// Archives the ended runs whose last turn is over, and so has had its tokens counted.
    pub(super) fn archive_drained_runs(&mut self) {
        for run in self.touched_runs() {
            if self.is_working(run) || self.state.sessions.by().running_in_run.any(&run) {
                continue;
            }
            for attempt in self.state.sessions.by().run.all(&run) {
                self.state.sessions.remove(&attempt);
            }
            for (_, name) in self.state.spawned.by().all(&run) {
                self.forget_spawned(run, &name);
            }
            for id in self.state.tasks.by().run.all(&run) {
                self.changes.push(Change::Archive(self.task(id).record()));
                self.state.tasks.remove(&id);
            }
            self.changes.push(Change::Archive(self.state.runs[&run].record()));
            self.state.runs.remove(&run);
        }
    }
}
