//! Takes up live runs after a restart or a change of config, so that no task is left stranded.

use super::config::{Approver, Gate, Team};
use super::gates::approver_of;
use super::ids::{AttemptId, RunId, TaskId};
use super::state::{Job, Rank, RunStatus, Session, Waiting};
use super::status::Status;
use super::tx::Tx;

/// The part of a run that a change may have left without a place.
pub(super) struct Work {
    pub attempts: Vec<AttemptId>,
    pub jobs: Vec<Job>,
    pub tasks: Vec<TaskId>,
}

impl Tx<'_> {
    pub fn recover(&mut self) {
        let checking = |id: &TaskId| (*id, self.task(*id).waiting.clone());
        let runs = self.live_runs();
        let checks: Vec<_> =
            runs.iter().flat_map(|run| self.state.tasks.by().checking.iter(run)).map(checking).collect();
        self.fit_to_config();
        for run in runs {
            for attempt in self.state.sessions.by().running_in_run.all(&run) {
                self.interrupt(attempt, "the gateway restarted, so part of the work may already be done");
            }
        }
        for (id, before) in checks {
            if self.task(id).waiting == before {
                self.begin_review(id);
            }
        }
    }

    fn live_runs(&self) -> Vec<RunId> {
        self.state.runs.rows().map(|run| run.id).collect()
    }

    pub fn fit_to_config(&mut self) {
        let teams = self.config.teams;
        teams.valid.iter().for_each(|team| self.drop_stale_holds(team));
        for run in self.live_runs() {
            let name = self.state.runs[&run].team.clone();
            match (teams.get(&name), self.is_working(run)) {
                (Some(team), true) if self.is_outranked(team, run) => self.stand_still(run),
                (Some(team), true) => {
                    self.end_standstill(run);
                    self.fit_allowance(run);
                    self.start_reply_clocks(run);
                    self.retire_ungranted(team, run);
                    self.fit_run(team, run);
                }
                (Some(_), false) => {}
                (None, true) if teams.may_return(&name) => self.stand_still(run),
                (None, true) => {
                    let why = "its team was removed from the config";
                    self.abort_run(run, RunStatus::Canceled, "run_canceled", why);
                }
                (None, false) => self.stop_turns(run),
            }
        }
    }

    fn fit_run(&mut self, team: &Team, run: RunId) {
        let attempts = self.state.sessions.by().run.all(&run);
        let (jobs, tasks) = (self.state.duties.by().run.all(&run), self.state.tasks.by().run.all(&run));
        self.fit_work(team, run, Work { attempts, jobs, tasks });
    }

    /// Moves the work that has no place any more, after a change of config or of members.
    pub(super) fn fit_work(&mut self, team: &Team, run: RunId, work: Work) {
        // Its limits may have changed, so the scheduler must look at it again.
        self.state.runs.update(&run, |_| {});
        for attempt in work.attempts {
            if self.is_outdated(team, &self.state.sessions[&attempt]) {
                self.replace_attempt(attempt);
            }
        }
        for job in work.jobs {
            let member = &self.state.duties[&job].member;
            let was_lead = matches!(job, Job::Lead(_)) && !team.is_led_by(member);
            if was_lead || self.state.member(team, run, member).is_none() {
                self.dismiss(&job);
            }
        }
        for id in work.tasks {
            if self.task(id).asked_member().is_some_and(|name| self.state.member(team, run, name).is_none()) {
                self.leave_unanswered(id, "it has left the team");
            }
            let task = self.task(id);
            if !matches!(task.status, Status::Completed | Status::Canceled)
                && let Some(route) = self.new_route(team, task, task.status != Status::InReview)
            {
                self.reassign(id, route);
            }
            if self.task(id).status == Status::InReview
                && !self.review_still_applies(team.workflow.completion(), id)
            {
                self.begin_review(id);
            }
        }
        if team.orchestrator.is_none() {
            self.close_plan(run);
            self.decide_by_default(run, None);
        }
    }

    fn is_outdated(&self, team: &Team, session: &Session) -> bool {
        let member = self.state.member(team, session.run, &session.member);
        !session.replaced
            && member.is_none_or(|member| member.agent != session.agent || Rank::of(&member) != session.rank)
    }

    fn review_still_applies(&self, gate: Option<&Gate>, id: TaskId) -> bool {
        let approver = gate.and_then(|gate| approver_of(gate, self.task(id)));
        match &self.task(id).waiting {
            Some(Waiting::Approver(name)) => approver == Some(Approver::Member(name.clone())),
            Some(Waiting::Person) => approver.is_some(),
            _ => gate.is_some_and(|gate| gate.verify.is_some()),
        }
    }
}
