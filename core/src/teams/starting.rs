//! Starts a run: from a plan, a template, a bare goal, or what an earlier run left undone.

use std::collections::{BTreeMap, BTreeSet};

use super::access::Caller;
use super::config::Team;
use super::ids::{RunId, TaskId};
use super::state::{Allowance, Job, Run, RunClock, RunStatus, Spawned, Task};
use super::status::Status;
use super::tx::Tx;
use crate::base::refusal::{Result, refuse};
use crate::base::text::Text;
use crate::protocol::Origin;
use crate::protocol::teams::tasks::NewTask;
use crate::store::storage::Change;
use crate::store::table::Row;

const AT_GATE: &str = "This result was handed in, and its run ended before it had passed the gate. If it still \
    holds, hand it in again, whole.";

impl Tx<'_> {
    pub(super) fn start_run(&mut self, caller: &Caller<'_>, goal: &str, plan: &[NewTask]) -> Result<RunId> {
        let team = caller.team;
        let run = self.open_run(team, caller.asker.origin, goal.into())?;
        if !team.workflow.stages.is_empty() {
            if !plan.is_empty() {
                refuse!(
                    Invalid,
                    "Team {} always follows its own stages. Leave out \"tasks\", and put the details in the goal.",
                    team.name
                );
            }
            self.add_stages(team, run, goal);
        } else if !plan.is_empty() {
            self.create_tasks(caller, run, plan)?;
        } else if team.orchestrator.is_none() {
            let task = self.draft_task(run, goal.into(), self.route_anywhere(team, run, &[]));
            self.add_task(task);
        }
        Ok(run)
    }

    fn open_run(&mut self, team: &Team, origin: &Origin, goal: Text) -> Result<RunId> {
        let asker = self.config.asker(origin);
        team.require_tools(asker)?;
        if let Some(obstacle) = &team.not_ready {
            refuse!(Config, "{obstacle}");
        }
        if !team.memory.events_outlive_runs && !self.state.runs.by().working.any(&team.name) {
            let ended = self.state.events.rows().filter(|event| event.team == team.name);
            for event in Vec::from_iter(ended.map(Row::key)) {
                self.state.events.remove(&event);
            }
        }
        self.forget_ended_runs(team);
        let id = RunId(self.ledger.runs.next());
        self.state.runs.put(Run {
            id,
            team: team.name.clone(),
            goal: goal.clone(),
            instructions: Vec::new(),
            origin: Origin { workspace: None, ..origin.clone() },
            homes: asker.homes(),
            started_at: self.ledger.now,
            resumed_as: None,
            began_as: None,
            rounds: 0,
            message_wakes: 0,
            wrapping_up: false,
            replanning: false,
            learnings_told: 0,
            usage: BTreeMap::new(),
            clock: RunClock::default(),
            held_up_by: BTreeSet::new(),
            paused: BTreeMap::new(),
            allowance: Some(Allowance::default()),
            awaits_config: false,
            plan_is_open: false,
            end: None,
        });
        self.log_run(id, "run_started", &goal);
        Ok(id)
    }

    fn add_stages(&mut self, team: &Team, run: RunId, goal: &str) {
        let mut previous = None;
        for stage in &team.workflow.stages {
            let route = self.route_stage(team, run, stage);
            let draft = self.draft_task(run, format!("[{}] {goal}", stage.name).into(), route);
            let depends_on = Vec::from_iter(previous);
            let task =
                Task { stage: Some(stage.name.clone()), skills: stage.skills.clone(), depends_on, ..draft };
            previous = Some(self.add_task(task));
        }
    }

    /// Starts a new run with the tasks of an old one, of which the completed ones stay completed.
    pub(super) fn resume_run(&mut self, team: &Team, old: &Run, origin: &Origin) -> Result<RunId> {
        match old.status() {
            RunStatus::Working => refuse!(Conflict, "Run {} is still working.", old.id),
            RunStatus::Completed => {
                refuse!(Conflict, "Run {} is complete, so there is nothing to resume.", old.id)
            }
            RunStatus::Failed | RunStatus::Canceled => {}
        }
        if let Some(later) = old.resumed_as {
            refuse!(Conflict, "Run {} has already been resumed, as {later}. Use that run.", old.id);
        }
        let mut tasks = self.load_tasks(old).collect::<Result<Vec<_>>>()?;
        tasks.retain(|task| !task.dropped || task.stage.is_some());
        let run = self.open_run(team, origin, old.goal.clone())?;
        // It needs what its tasks stored, but gives the gateway's memory to no one who does not have it.
        let mut homes = old.readable_homes();
        homes.retain(|home| !home.is_gateways() || self.config.asker(origin).keeps_gateway());
        self.state.runs.update(&run, |run| {
            run.began_as = Some(old.first_id());
            if !homes.is_empty() {
                run.homes = homes;
            }
            run.instructions.clone_from(&old.instructions);
            run.plan_is_open = old.plan_is_open && team.orchestrator.is_some();
        });
        let resumed = Run { resumed_as: Some(run), ..old.clone() };
        match self.state.runs.get(&old.id) {
            Some(_) => self.state.runs.put(resumed),
            None => self.changes.push(Change::Archive(resumed.record())),
        }
        for spawned in old.end.iter().flat_map(|end| &end.spawned) {
            self.state.spawned.put(Spawned { run, ..spawned.clone() });
        }
        self.retire_ungranted(team, run);
        let new_ids: BTreeMap<_, _> =
            tasks.iter().map(|task| (task.id, TaskId(self.ledger.tasks.next()))).collect();
        for task in tasks {
            let depends_on = task.depends_on.iter().filter_map(|id| new_ids.get(id).copied()).collect();
            let created_for = task.created_for.as_ref().and_then(Job::task).and_then(|id| new_ids.get(&id));
            let created_for = created_for.map(|id| Job::Work(*id));
            let mut copy =
                Task { id: new_ids[&task.id], run, depends_on, created_for, awaits_words: None, ..task };
            if copy.status != Status::Completed {
                let cause = copy.failure.as_ref();
                copy.feedback = cause
                    .map(|cause| format!("An earlier run failed here: {cause}").into())
                    .or(copy.feedback);
                // What it had is shown to its author, who need not start from nothing.
                let was_at_gate =
                    copy.result.is_some() && copy.submitted_by.is_some() && copy.feedback.is_none();
                copy.message = was_at_gate.then(|| AT_GATE.into());
                (copy.status, copy.dropped) = (Status::Blocked, false);
            }
            self.add_task(copy);
        }
        // A task may depend on a completed one that comes after it in the plan.
        for id in self.state.tasks.by().status.all(&(run, Status::Blocked)) {
            self.unblock_if_ready(id);
        }
        Ok(run)
    }
}
