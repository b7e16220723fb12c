//! A member that a person has stopped. It keeps its tasks, and takes no turn until it is started.

use std::collections::BTreeSet;

use super::config::Team;
use super::ids::RunId;
use super::prose::notices;
use super::state::{DutyState, Job};
use super::tx::Tx;
use crate::base::name::Name;
use crate::protocol::NoticeKind;

impl Tx<'_> {
    pub(super) fn is_held(&self, team: &Name, member: &Name) -> bool {
        self.state.teams.get(team).is_some_and(|record| record.held.contains(member))
    }

    /// Returns how many turns that ended.
    pub(super) fn hold(&mut self, team: &Team, member: &Name) -> usize {
        self.set_held(team, member, true);
        let running = self.state.sessions.by().running_for_seat.all(&(team.name.clone(), member.clone()));
        for attempt in &running {
            self.interrupt(
                *attempt,
                "a person stopped the last turn, so part of the work may already be done",
            );
        }
        running.len()
    }

    pub(super) fn release(&mut self, team: &Team, member: &Name) {
        self.set_held(team, member, false);
    }

    fn set_held(&mut self, team: &Team, member: &Name, held: bool) {
        let mut record = self.state.team_record(&team.name);
        record.held.retain(|other| other != member);
        record.held.extend(held.then(|| member.clone()));
        self.state.teams.put(record);
        let (kind, verb) = if held { ("member_stopped", "stopped") } else { ("member_started", "started") };
        self.log(&team.name, kind, member, &format!("{member} was {verb}"), serde_json::Value::Null);
        // The scheduler looks only at runs that changed.
        for run in self.state.runs.by().working.all(&team.name) {
            self.state.runs.update(&run, |_| {});
        }
    }

    /// A member that has left could never be started, and a spawned one might take its name.
    pub(super) fn drop_stale_holds(&mut self, team: &Team) {
        for member in
            self.state.team_record(&team.name).held.iter().filter(|name| team.member(name).is_none())
        {
            self.state.teams.update(&team.name, |record| record.held.retain(|held| held != member));
        }
    }

    pub(super) fn is_held_up(&self, job: &Job) -> bool {
        let duty = &self.state.duties[job];
        self.is_held(&duty.team, &duty.member)
    }

    fn held_in(&self, run: RunId) -> impl Iterator<Item = &Name> {
        self.state.teams.get(&self.state.runs[&run].team).into_iter().flat_map(|record| &record.held)
    }

    /// Whether the run needs a turn of someone who is not stopped.
    pub(super) fn is_owed_by_a_free_member(&self, run: RunId) -> bool {
        let duties = self.state.duties.by();
        let held_up = self.held_in(run).map(|member| duties.owed_by.count(&(run, member.clone())));
        duties.owed.count(&run) > held_up.sum()
    }

    /// Tells the requester, once for each stop, that the run needs a member who is stopped.
    pub(super) fn announce_holds(&mut self, run: RunId) {
        let team = self.team_of(run);
        let is_needed = |member: &&Name| {
            let mut owed = self.state.duties.by().owed_by.iter(&(run, (*member).clone()));
            owed.any(|job| self.state.duties[job].state == DutyState::Queued)
        };
        let needed: BTreeSet<_> = self.held_in(run).filter(is_needed).cloned().collect();
        let known = self.state.runs[&run].held_up_by.clone();
        if needed == known {
            return;
        }
        for member in needed.difference(&known) {
            let text = format!("{} {run}: {}", team.name, notices::held(&team.name, member));
            self.post(run, NoticeKind::Question, text);
        }
        self.state.runs.update(&run, |run| run.held_up_by = needed);
    }
}
