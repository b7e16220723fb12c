//! The `/team` commands that are about members: `agents`, `logs`, `start` and `stop-agent`.

use crate::base::limits::REPLY_CHARS;
use crate::base::name::Name;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{count, list, quoted, suggest};
use crate::chat::rights::Asker;
use crate::protocol::{CommandReply, ProcessFact, ProcessQuery};
use crate::teams::config::{Member, Team};
use crate::teams::prose::pages;
use crate::teams::tx::Tx;

/// About what the host adds to a reply for a process: its state, its folder and the path of its log.
const PROCESS_CHARS: usize = 300;
const NARROW_DOWN: &str = "/team agents with a team's name shows only that team.";

fn address((team, member): (&Team, &Member)) -> String {
    format!("{}/{}", team.name, member.name)
}

fn process_query(seat: (&Team, &Member), show: ProcessFact) -> Option<ProcessQuery> {
    Some(ProcessQuery { member: address(seat), cli: seat.1.cli()?.clone(), show })
}

impl<'a> Tx<'a> {
    fn visible_teams(&self, person: Asker<'_>) -> Vec<&'a Team> {
        self.config.teams.valid.iter().filter(|team| team.admits_person(person)).collect()
    }

    fn named_member(&self, person: Asker<'_>, verb: &str, name: &str) -> Result<(&'a Team, &'a Member)> {
        if name.is_empty() {
            refuse!(
                Invalid,
                "Say which member: /team {verb} followed by team/member. /team agents lists them."
            );
        }
        if let Some((team, member)) = name.split_once('/') {
            let team = self.named_team(person, team)?;
            self.refuse_spawned(&[team], verb, &Name::new(member))?;
            return Ok((team, team.find_member(member)?));
        }
        let (teams, wanted) = (self.visible_teams(person), Name::new(name));
        let found: Vec<_> = teams.iter().filter_map(|team| Some((*team, team.member(&wanted)?))).collect();
        match found[..] {
            [only] => Ok(only),
            [] => {
                self.refuse_spawned(&teams, verb, &wanted)?;
                let seats =
                    teams.iter().flat_map(|team| team.members.iter().map(move |member| (*team, member)));
                let known: Vec<_> = seats.map(address).collect();
                let of_team = if self.config.teams.knows(name) {
                    " That is a team; to start a run, ask your agent."
                } else {
                    ""
                };
                refuse!(
                    NotFound,
                    "There is no member {}.{of_team} {}",
                    quoted(name),
                    suggest(name, known.iter().map(String::as_str))
                )
            }
            _ => refuse!(
                Invalid,
                "Several teams have a member {wanted}. Say which: {}.",
                list(found.into_iter().map(address))
            ),
        }
    }

    /// `/team agents` lists spawned members, so "no such member" would mislead.
    fn refuse_spawned(&self, teams: &[&Team], verb: &str, name: &Name) -> Result<()> {
        let mut runs = teams.iter().flat_map(|team| self.state.runs.by().working.iter(&team.name));
        if let Some(run) = runs.find(|run| self.state.is_spawned(**run, name)) {
            refuse!(
                Invalid,
                "/team {verb} is for configured members, and {name} was spawned in {run}. /team stop {run} ends it with its run."
            );
        }
        Ok(())
    }

    pub(super) fn list_agents(&self, person: Asker<'_>, name: &str) -> Result<CommandReply> {
        let teams = match name {
            "" => self.visible_teams(person),
            name => vec![self.named_team(person, name)?],
        };
        if teams.is_empty() {
            refuse!(NotFound, "There is no team that you may see. /team list shows what is configured.");
        }
        let lines: Vec<_> = teams.iter().flat_map(|team| self.member_lines(person, team)).collect();
        let seats = teams.iter().flat_map(|team| team.members.iter().map(move |member| (*team, member)));
        let mut processes = Vec::from_iter(seats.filter_map(|seat| process_query(seat, ProcessFact::Status)));
        let mut text = pages::fitted(lines.join("\n"), NARROW_DOWN);
        let room = REPLY_CHARS.saturating_sub(text.chars().count()) / PROCESS_CHARS;
        if processes.len() > room {
            processes.truncate(room.saturating_sub(1));
            text = pages::fitted(text + "\nSome processes are left out.", NARROW_DOWN);
        }
        Ok(CommandReply { text, processes })
    }

    pub(super) fn show_log(&self, person: Asker<'_>, name: &str) -> Result<CommandReply> {
        let seat = self.named_member(person, "logs", name)?;
        // A log holds the work of every chat's runs.
        let show = if person.sees_all() { ProcessFact::LogTail } else { ProcessFact::LogPath };
        let Some(query) = process_query(seat, show) else {
            refuse!(
                Invalid,
                "{} is not a command-line member, so it has no log. The host keeps its sessions under agent {}.",
                address(seat),
                seat.1.agent
            );
        };
        Ok(CommandReply { text: self.member_line(person, seat.0, seat.1), processes: vec![query] })
    }

    pub(super) fn stop_member(&mut self, person: Asker<'_>, name: &str) -> Result<String> {
        let (team, member) = self.named_member(person, "stop-agent", name)?;
        let address = address((team, member));
        if self.is_held(&team.name, &member.name) {
            refuse!(Conflict, "{address} is already stopped. /team start {address} lets it work again.");
        }
        let ended = count(self.hold(team, &member.name), "turn");
        Ok(format!("Stopped {address}, and ended {ended}. Its work waits for /team start {address}."))
    }

    pub(super) fn start_member(&mut self, person: Asker<'_>, name: &str) -> Result<String> {
        let (team, member) = self.named_member(person, "start", name)?;
        let address = address((team, member));
        if !self.is_held(&team.name, &member.name) {
            return Ok(format!("{address} is not stopped. It starts by itself whenever it has work."));
        }
        self.release(team, &member.name);
        self.settle();
        Ok(format!("Started {}", self.member_line(person, team, member)))
    }
}
