//! What members are doing, in words.

use crate::teams::config::{Member, Team};
use crate::teams::state::{Job, Session};
use crate::teams::tx::Tx;
use crate::text::list;

impl Tx<'_> {
    pub(in crate::teams) fn member_lines(&self, team: &Team) -> Vec<String> {
        team.members.iter().map(|member| self.member_line(team, member)).collect()
    }

    pub(in crate::teams) fn member_line(&self, team: &Team, member: &Member) -> String {
        let address = format!("{}/{}", team.name, member.name);
        let player =
            member.cli().map_or_else(|| format!("agent {}", member.agent), |cli| cli.kind.command().into());
        let index = &self.state.sessions.by().running_for_seat;
        let turns: Vec<_> = index
            .iter(&(team.name.clone(), member.name.clone()))
            .map(|id| self.describe_turn(&self.state.sessions[id]))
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
            Job::Review(task) => format!("reviewing {task}"),
            Job::Work(task) => format!("working on {task}"),
            Job::Mail(run, _) => format!("reading messages in {run}"),
        };
        let ms = session.running.map_or(0, |turn| self.ledger.uptime.since(turn.started));
        format!("{what} for {} s", ms / 1000)
    }
}
