//! Changes to who is in a run, and the interruption of a member by its orchestrator.

use std::collections::BTreeSet;

use serde_json::json;

use super::config::{NotifyLevel, Team};
use super::ids::{AttemptId, RunId, TaskId};
use super::recovery::Work;
use super::state::Spawned;
use super::status::Status;
use super::tx::Tx;
use crate::base::name::Name;

impl Tx<'_> {
    pub(super) fn spawn(&mut self, team: &Team, spawned: Spawned) {
        let (run, description) = (spawned.run, format!("{} joined the run", spawned.name));
        let details = json!({ "run_id": run, "tools": spawned.grant.tools, "model": spawned.grant.model });
        self.log(&team.name, "member_spawned", &spawned.name, &description, details);
        self.report(run, NotifyLevel::All, format!("{description}."));
        let kind = spawned.kind.clone();
        self.state.spawned.put(spawned);
        let unmatched = kind.map(|kind| self.state.tasks.by().unmatched.all(&(run, kind)));
        for id in unmatched.unwrap_or_default() {
            self.reassign(id, self.route_anywhere(team, run, &self.task(id).skills));
        }
    }

    /// Takes a spawned member out of its run, and routes its tasks again.
    pub(super) fn destroy(&mut self, team: &Team, run: RunId, name: &Name) {
        let kind = self.retire(team, run, name).kind;
        // A task that was given to it by name is best left to another of its type, for a revision too.
        let mut tasks: BTreeSet<_> = self.task_ids_of((run, name), &Status::ALL, TaskId(0)).collect();
        for id in &tasks {
            if self.task(*id).skills.is_empty() {
                self.state.tasks.update(id, |task| task.skills.extend(kind.clone()));
            }
        }
        tasks.extend(self.state.tasks.by().for_member.iter(&run));
        let sessions = &self.state.sessions;
        let seated = sessions.by().unreplaced_for_seat.iter(&(team.name.clone(), name.clone()));
        let attempts = seated.copied().filter(|id| sessions[id].run == run).collect();
        let jobs = self.state.duties.by().member.all(&(run, name.clone()));
        self.fit_work(team, run, Work { attempts, jobs, tasks: tasks.into_iter().collect() });
    }

    /// Retires the spawned members that the present config would not let the orchestrator spawn.
    pub(super) fn retire_ungranted(&mut self, team: &Team, run: RunId) {
        let is_granted = |spawned: &Spawned| {
            team.spawner().is_some_and(|(lead, rules)| {
                lead.agent == spawned.agent
                    && spawned.grant.model.as_ref().is_none_or(|model| rules.models.contains(model))
                    && team.member(&spawned.name).is_none()
            })
        };
        let ungranted = self.state.spawned_in(run).filter(|spawned| !is_granted(spawned));
        for name in ungranted.map(|spawned| spawned.name.clone()).collect::<Vec<_>>() {
            self.retire(team, run, &name);
        }
    }

    fn retire(&mut self, team: &Team, run: RunId, name: &Name) -> Spawned {
        let spawned = self.state.spawned[&(run, name.clone())].clone();
        self.log(
            &team.name,
            "member_destroyed",
            name,
            &format!("{name} left the run"),
            json!({ "run_id": run }),
        );
        self.forget_spawned(run, name);
        spawned
    }

    /// Its mail goes with it, or a later member of that name would read it.
    pub(super) fn forget_spawned(&mut self, run: RunId, name: &Name) {
        for serial in self.unread(run, name).map(|message| message.serial).collect::<Vec<_>>() {
            self.state.messages.remove(&serial);
        }
        self.state.spawned.remove(&(run, name.clone()));
    }

    pub(super) fn turns_of(&self, run: RunId, member: &Name) -> Vec<AttemptId> {
        let running = self.state.sessions.by().running_in_run.iter(&run);
        running.filter(|id| self.state.sessions[id].member == *member).copied().collect()
    }

    /// Keeps a member idle for the rest of a turn of the orchestrator's, who may want to move its work.
    pub(super) fn pause(&mut self, run: RunId, member: &Name, until_end_of: AttemptId) {
        self.state.runs.update(&run, |run| {
            run.paused.insert(member.clone(), until_end_of);
        });
    }

    pub(super) fn end_pauses(&mut self, run: RunId) {
        let mut paused = self.state.runs[&run].paused.clone();
        paused.retain(|_, attempt| self.state.sessions[attempt].running.is_some());
        if paused != self.state.runs[&run].paused {
            self.state.runs.update(&run, |run| run.paused = paused);
        }
    }
}
