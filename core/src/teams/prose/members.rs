//! What members are doing, in words.

use crate::base::text::list;
use crate::chat::rights::{Asker, Claim};
use crate::teams::config::{Member, Team};
use crate::teams::state::{Job, Session, Spawned};
use crate::teams::tx::Tx;

impl Tx<'_> {
    pub(in crate::teams) fn member_lines(&self, asker: Asker<'_>, team: &Team) -> Vec<String> {
        let spawned =
            self.working_runs(asker, &team.name).into_iter().flat_map(|run| self.state.spawned_in(run));
        let configured = team.members.iter().map(|member| self.member_line(asker, team, member));
        configured.chain(spawned.map(|spawned| self.spawned_line(team, spawned))).collect()
    }

    fn spawned_line(&self, team: &Team, Spawned { run, name, .. }: &Spawned) -> String {
        let turn = self.turns_of(*run, name).first().map(|id| self.describe_turn(&self.state.sessions[id]));
        format!("{}/{name} (spawned in {run}): {}.", team.name, turn.as_deref().unwrap_or("idle"))
    }

    pub(in crate::teams) fn member_line(&self, asker: Asker<'_>, team: &Team, member: &Member) -> String {
        let address = format!("{}/{}", team.name, member.name);
        let player =
            member.cli().map_or_else(|| format!("agent {}", member.agent), |cli| cli.kind.command().into());
        let index = &self.state.sessions.by().running_for_seat;
        let turns: Vec<_> = index
            .iter(&(team.name.clone(), member.name.clone()))
            .map(|id| &self.state.sessions[id])
            .map(|session| match asker.claim_to(&self.state.runs[&session.run].origin) {
                Claim::None => "working for another chat".to_owned(),
                _ => self.describe_turn(session),
            })
            .collect();
        let state = match &turns[..] {
            [] if self.is_held(&team.name, &member.name) => format!("stopped until /team start {address}"),
            [] => "idle".to_owned(),
            turns => list(turns),
        };
        format!("{address} ({player}): {state}.")
    }

    fn describe_turn(&self, session: &Session) -> String {
        let what = match &session.job {
            Job::Lead(run) => format!("leading {run}"),
            Job::Reply(task) => format!("answering a question about {task}"),
            Job::Review(task) => format!("reviewing {task}"),
            Job::Work(task) => format!("working on {task}"),
            Job::Mail(run, _) => format!("reading messages in {run}"),
        };
        let ms = session.running.map_or(0, |turn| self.ledger.uptime.since(turn.started));
        format!("{what} for {} s", ms / 1000)
    }
}
