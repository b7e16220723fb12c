//! Whose a run is. `/team` and the tools both ask here, so they obey the same rules.

use super::config::Team;
use super::ids::RunId;
use super::state::Run;
use super::tx::Tx;
use crate::base::name::Name;
use crate::base::refusal::{Result, refuse};
use crate::chat::rights::{Asker, Barrier, Claim, Home};

/// How many runs back a person's last one is looked for. An older one is found by its id.
const RUNS_SEARCHED: usize = 200;

impl Tx<'_> {
    pub(super) fn working_runs(&self, asker: Asker<'_>, team: &Name) -> Vec<RunId> {
        let working = self.state.runs.by().working.iter(team);
        working.filter(|id| asker.claim_to(&self.state.runs[id].origin) > Claim::None).copied().collect()
    }

    pub(super) fn last_ended_run(&self, asker: Asker<'_>, team: &Name) -> Result<Option<RunId>> {
        let Some(last) = self.state.team_record(team).last_ended_run else { return Ok(None) };
        let earlier = (self.ledger.pruned_runs + 1..=self.ledger.runs.last()).rev().take(RUNS_SEARCHED);
        let is_theirs =
            |run: Run| run.team == *team && run.end.is_some() && asker.claim_to(&run.origin) > Claim::None;
        for id in [last].into_iter().chain(earlier.map(RunId)) {
            if self.load_run(id)?.is_some_and(is_theirs) {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// A member sees the runs that came from the same chat as its own.
    pub(super) fn are_from_one_chat(&self, a: &Run, b: &Run) -> bool {
        a.id == b.id || self.chat_of(a) == self.chat_of(b)
    }

    fn chat_of(&self, run: &Run) -> Home {
        run.homes.first().cloned().unwrap_or_else(|| self.config.asker(&run.origin).home())
    }

    /// For reading a run's work, and for stopping it.
    pub(super) fn require_claim(&self, asker: Asker<'_>, run: &Run) -> Result<()> {
        if asker.claim_to(&run.origin) < Claim::Full {
            refuse!(
                Forbidden,
                "Only an authorised sender, or the one who started {}, may do that. The owner can add \"{}\" to commands.allowFrom.",
                run.id,
                asker.as_entry()
            );
        }
        Ok(())
    }

    /// For anything that puts a person's words before the members, or sets them going.
    pub(super) fn require_say(&mut self, asker: Asker<'_>, run: &Run) -> Result<()> {
        self.require_claim(asker, run)?;
        // They may have started it through another bot than the one that the host gives their commands to.
        let team = self.config.teams.find(run.team.as_str())?;
        if !asker.is_behind(&run.origin) || team.barrier(self.config.asker(&run.origin)).is_some() {
            team.require_tools(asker)?;
        }
        // They could otherwise have a member read it out.
        if run.homes.len() > 1 && self.is_working(run.id) && !asker.keeps_gateway() {
            self.state.runs.update(&run.id, |run| run.homes.retain(|home| !home.is_gateways()));
        }
        Ok(())
    }

    /// Whether its team now has tools that its sender lacks. A run from before runs carried their sender's
    /// rights has no homes, and goes on.
    pub(super) fn is_outranked(&self, team: &Team, id: RunId) -> bool {
        let run = &self.state.runs[&id];
        let barrier = team.barrier(self.config.asker(&run.origin));
        !run.homes.is_empty() && barrier.is_some_and(|(_, why)| !matches!(why, Barrier::Unknown(_)))
    }
}
