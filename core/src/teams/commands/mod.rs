//! The `/team` chat command.

mod members;
mod result;

use super::config::Team;
use super::ids::{RunId, TaskId};
use super::prose::board::halt_of;
use super::prose::pages;
use super::state::{Author, Run, RunStatus, Task, Waiting};
use super::status::Status;
use super::tx::Tx;
use crate::base::limits::TEXT_BYTES;
use crate::base::name::Name;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{count, fold, list, quoted, suggest};
use crate::chat::rights::{Asker, Claim};
use crate::chat::{Place, WEBCHAT};
use crate::protocol::{CommandReply, Origin};

const VERBS: [&str; 15] = [
    "list",
    "status",
    "why",
    "agents",
    "logs",
    "help",
    "result",
    "stop",
    "tell",
    "approve",
    "reject",
    "answer",
    "resume",
    "start",
    "stop-agent",
];

const HELP: &str = "/team list: the teams\n\
    /team status [team or run]: the task board\n\
    /team why TASK: why a task is where it is\n\
    /team result RUN or TASK [page]: all of its result\n\
    /team stop TEAM or RUN: cancel it\n\
    /team tell [run] TEXT: add to what a run is to do\n\
    /team approve [task] [note]\n\
    /team reject [task] FEEDBACK\n\
    /team answer [task] ANSWER\n\
    /team resume RUN: go on from where a run stopped or paused\n\
    /team posts [retry or drop]: the posts that did not reach their chat\n\
    /team agents [team]: what each member is doing\n\
    /team logs TEAM/MEMBER: a command-line member's log\n\
    /team stop-agent TEAM/MEMBER: end its turns, and hold its work\n\
    /team start TEAM/MEMBER: let it work again";

/// A command that names no run or task means only one that reports to the chat where it is sent.
fn reports_here(run: &Run, person: Asker<'_>) -> bool {
    let room = |origin| Place::of(origin).map(|place| place.room);
    let [theirs, own] = [&run.origin, person.origin];
    // A command and a tool call may spell one direct chat in two ways.
    let is_direct = [theirs, own].iter().all(|origin| origin.group == Some(false) && origin.sender.is_some());
    let is_same_bot =
        Place::of(theirs).map(|place| place.account) == Place::of(own).map(|place| place.account);
    let is_webchat = own.channel.as_deref() == Some(WEBCHAT);
    if is_direct && !is_webchat { is_same_bot && person.is_behind(theirs) } else { room(theirs) == room(own) }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

impl<'a> Tx<'a> {
    pub fn team_command(&mut self, origin: &Origin, line: &str) -> Result<CommandReply> {
        if line.len() > TEXT_BYTES {
            refuse!(Limit, "The command is over 256 KiB. Shorten it.");
        }
        self.author = Author::Person;
        let person = self.config.asker(origin);
        let (word, rest) = first_word(line);
        let verb = fold(word);
        let text = match verb.as_str() {
            // A gate is the operator's, so having started the run is not enough.
            "approve" | "reject" | "start" | "stop-agent" if !person.is_authorized() => {
                refuse!(Forbidden, "Only an authorised sender may use /team {verb}.")
            }
            "start" | "stop-agent" if !person.keeps_gateway() => {
                refuse!(
                    Forbidden,
                    "/team {verb} acts on everyone's runs, so it is for the owner (commands.ownerAllowFrom)."
                )
            }
            "agents" => return self.list_agents(person, rest),
            "logs" => return self.show_log(person, rest),
            "start" => self.start_member(person, rest),
            "stop-agent" => self.stop_member(person, rest),
            "" | "list" => Ok(self.list_teams(person)),
            "help" => Ok(HELP.to_owned()),
            "status" if rest.is_empty() => self.overview(person),
            "status" => self.show(person, rest),
            "why" => Ok(self.explain_task(&self.named_task(person, rest)?)),
            "result" => self.show_result(person, rest),
            "stop" => self.stop(person, rest),
            "tell" => self.tell_run(person, rest),
            "approve" => self.approve(person, rest),
            "reject" => self.reject(person, rest),
            "answer" => self.answer_question(person, rest),
            "resume" => self.resume(person, rest),
            _ if self.config.teams.knows(line) || RunId::parse(line).is_some() => self.show(person, line),
            _ => {
                let known = VERBS.into_iter().chain(self.config.team_names());
                refuse!(NotFound, "/team has no command or team {}. {}", quoted(word), suggest(word, known))
            }
        };
        text.map(|text| pages::fitted(text, "/team status with a team or a run shows only that.").into())
    }

    /// The run that `name` is the id of, unless a team has that name.
    fn named_run(&self, person: Asker<'_>, name: &str) -> Result<Option<Run>> {
        let Some(id) = RunId::parse(name).filter(|_| !self.config.teams.knows(name)) else { return Ok(None) };
        self.visible_run(person, id).map(Some)
    }

    fn visible_run(&self, person: Asker<'_>, id: RunId) -> Result<Run> {
        let run = self
            .load_run(id)?
            .filter(|run| person.claim_to(&run.origin) > Claim::None)
            .ok_or_else(|| refusal!(NotFound, "There is no run {id} here. /team status shows the latest."))?;
        // A team that is disabled or gone has no list of requesters.
        if self.config.teams.get(&run.team).is_some() {
            self.named_team(person, run.team.as_str())?;
        }
        Ok(run)
    }

    fn named_team(&self, person: Asker<'_>, name: &str) -> Result<&'a Team> {
        let team = self.config.teams.find(name)?;
        if !team.admits_person(person) {
            refuse!(
                Forbidden,
                "You are not among the requesters of team {0}. The owner can add \"{1}\" to teams.{0}.requesters.",
                team.name,
                person.as_entry()
            );
        }
        Ok(team)
    }

    fn named_task(&self, person: Asker<'_>, name: &str) -> Result<Task> {
        let task = self.load_named_task(name)?;
        let run = task.as_ref().map_or(Ok(None), |task| self.load_run(task.run))?;
        let task = task.filter(|_| run.is_some_and(|run| person.claim_to(&run.origin) > Claim::None));
        let task = task.ok_or_else(|| {
            refusal!(NotFound, "There is no task {} here. /team status lists their ids.", quoted(name))
        })?;
        self.visible_run(person, task.run)?;
        Ok(task)
    }

    /// The live runs that a person may know of, in the teams that admit them.
    fn live_runs_of(&self, person: Asker<'_>) -> impl Iterator<Item = &Run> {
        self.state.runs.rows().filter(move |run| {
            run.end.is_none()
                && person.claim_to(&run.origin) > Claim::None
                && self.config.teams.get(&run.team).is_none_or(|team| team.admits_person(person))
        })
    }

    fn overview(&self, person: Asker<'_>) -> Result<String> {
        let teams = self.config.teams.valid.iter().filter(|team| team.admits_person(person));
        let working = teams.filter(|team| {
            !self.working_runs(person, &team.name).is_empty() || self.config.teams.valid.len() == 1
        });
        let runs = working.clone().flat_map(|team| self.working_runs(person, &team.name));
        let mut boards = working.map(|team| self.team_board(person, team)).collect::<Result<Vec<_>>>()?;
        let halted = self.state.runs.rows().filter(|run| run.awaits_config && run.end.is_none());
        let halted: Vec<_> = halted.filter(|run| self.visible_run(person, run.id).is_ok()).collect();
        for run in &halted {
            boards.push(self.run_board(run)?);
        }
        let runs = runs.chain(halted.iter().map(|run| run.id)).collect();
        Ok(if boards.is_empty() {
            self.list_teams(person)
        } else {
            self.boards_or_lines(boards.join("\n\n"), runs)
        })
    }

    fn show(&self, person: Asker<'_>, name: &str) -> Result<String> {
        let Some(run) = self.named_run(person, name)? else {
            return self.team_board(person, self.named_team(person, name)?);
        };
        // Asking by id is the way to a result whose post was lost.
        let result = run
            .end
            .as_ref()
            .and_then(|end| end.result.as_ref())
            .filter(|_| person.claim_to(&run.origin) == Claim::Full);
        let board = self.run_board(&run)?;
        let Some(result) = result else { return Ok(board) };
        Ok(pages::fitted(format!("{board}\n\n{result}"), &format!("/team result {} has it all.", run.id)))
    }

    fn stop(&mut self, person: Asker<'_>, name: &str) -> Result<String> {
        if name.is_empty() {
            refuse!(
                Invalid,
                "Say what to stop: /team stop followed by a team ({}) or a run.",
                list(self.config.team_names())
            );
        }
        if name.contains('/') {
            refuse!(Invalid, "/team stop cancels whole runs. For one member, use /team stop-agent.");
        }
        let runs = match self.named_run(person, name)? {
            Some(run) if run.end.is_some() => {
                refuse!(Conflict, "Run {} has already ended as {}.", run.id, run.status())
            }
            Some(run) => vec![run.id],
            None => self.working_runs(person, &self.named_team(person, name)?.name),
        };
        let (runs, others): (Vec<_>, Vec<_>) =
            runs.into_iter().partition(|id| person.claim_to(&self.state.runs[id].origin) == Claim::Full);
        if runs.is_empty() {
            others.iter().try_for_each(|id| self.require_claim(person, &self.state.runs[id]))?;
            refuse!(NotFound, "Team {name} has no run under way here.");
        }
        let stop = |run: &RunId| {
            self.abort_run(*run, RunStatus::Canceled, "run_canceled", "it was stopped with /team stop")
        };
        let canceled = runs.iter().map(stop).sum();
        Ok(format!("Stopped {}, and canceled {}.", list(runs), count(canceled, "task")))
    }

    fn tell_run(&mut self, person: Asker<'_>, line: &str) -> Result<String> {
        let (word, rest) = first_word(line);
        let (run, text) = match RunId::parse(word.trim_end_matches([':', ','])) {
            Some(id) => (self.visible_run(person, id)?, rest),
            None => (self.only_working_run(person, word)?, line),
        };
        if run.end.is_some() {
            refuse!(
                Conflict,
                "Run {} has already ended as {}. Start another for the change.",
                run.id,
                run.status()
            );
        }
        if text.is_empty() {
            refuse!(Invalid, "Say what to pass on: /team tell {} followed by it.", run.id);
        }
        self.require_say(person, &run)?;
        self.tell(run.id, text)?;
        let halt = halt_of(&run).map(|halt| format!(" {halt}")).unwrap_or_default();
        Ok(format!(
            "Told {} {}. Members see it before they hand in. Completed work is not redone.{halt}",
            run.team, run.id
        ))
    }

    /// The run that a person means by naming none: the only one from this chat.
    fn only_working_run(&self, person: Asker<'_>, first_word: &str) -> Result<Run> {
        let runs: Vec<_> = self.live_runs_of(person).collect();
        let here: Vec<_> = runs.iter().copied().filter(|run| reports_here(run, person)).collect();
        // A mistyped id, or another team's name, must not send the rest to whatever else is working.
        let word = first_word.trim_end_matches([':', ',']);
        let is_like_id = word.strip_prefix(['r', 'R']).is_some_and(|digits| digits.parse::<u64>().is_ok());
        let names_other = |run: &Run| self.config.teams.knows(word) && run.team != Name::new(word);
        match here[..] {
            _ if runs.is_empty() => refuse!(NotFound, "No run that you may steer is under way."),
            [only] if !is_like_id && !names_other(only) => Ok(only.clone()),
            _ => refuse!(
                Invalid,
                "Put the id of a run first: {}.",
                list(runs.iter().map(|run| format!("{} ({})", run.id, run.team)))
            ),
        }
    }

    fn resume(&mut self, person: Asker<'_>, name: &str) -> Result<String> {
        let Some(old) = self.named_run(person, name)? else {
            refuse!(
                Invalid,
                "Say which run: /team resume followed by its id. /team status with a team's name shows its last run."
            );
        };
        self.require_say(person, &old)?;
        let team = self.config.teams.find(old.team.as_str())?;
        if old.end.is_none() && self.has_used_allowance(old.id) {
            return Ok(self.let_go_on(old.id));
        }
        let is_as_before = person.is_behind(&old.origin) && reports_here(&old, person);
        let run = self.resume_run(team, &old, if is_as_before { &old.origin } else { person.origin })?;
        let kept = self.state.tasks.by().status.count(&(run, Status::Completed));
        Ok(format!("Resumed {} as {run}, keeping {}.", old.id, count(kept, "completed task")))
    }

    /// The task in this status that waits for a person, and the text after its id.
    fn waiting_task<'t>(
        &mut self,
        person: Asker<'_>,
        status: Status,
        text: &'t str,
    ) -> Result<(TaskId, &'t str)> {
        let (id, words) = self.find_waiting_task(person, status, text)?;
        let run = &self.state.runs[&self.task(id).run].clone();
        self.config.teams.find(run.team.as_str())?;
        // A bare approval puts no words of theirs before a member.
        if words.is_empty() { self.require_claim(person, run) } else { self.require_say(person, run) }?;
        Ok((id, words))
    }

    fn find_waiting_task<'t>(
        &self,
        person: Asker<'_>,
        status: Status,
        text: &'t str,
    ) -> Result<(TaskId, &'t str)> {
        let need = if status == Status::InReview { "approval" } else { "answer" };
        let (word, rest) = first_word(text);
        if TaskId::parse(word).is_some() {
            let task = self.named_task(person, word)?;
            if task.status != status || task.waiting != Some(Waiting::Person) {
                refuse!(
                    Conflict,
                    "{} does not wait for your {need}. {}",
                    task.id,
                    self.explain_status(&task)
                );
            }
            return Ok((task.id, rest));
        }
        let waiting =
            self.live_runs_of(person).flat_map(|run| self.state.tasks.by().for_person.iter(&run.id));
        let (here, elsewhere): (Vec<&TaskId>, Vec<_>) = waiting
            .filter(|id| self.task(**id).status == status)
            .partition(|id| reports_here(&self.state.runs[&self.task(**id).run], person));
        match &here[..] {
            [only] => Ok((**only, text)),
            [] if elsewhere.is_empty() => {
                refuse!(Conflict, "Nothing in a team that you may steer waits for an {need}.")
            }
            [] => refuse!(
                Conflict,
                "Nothing in this chat waits for an {need}. For another chat's, put the id first: {}.",
                list(elsewhere)
            ),
            several => {
                refuse!(Invalid, "Several tasks wait for an {need}. Put the id first: {}.", list(several))
            }
        }
    }

    fn approve(&mut self, person: Asker<'_>, text: &str) -> Result<String> {
        let (id, rest) = self.waiting_task(person, Status::InReview, text)?;
        // A mistyped id must not approve whatever else is waiting.
        if !rest.is_empty() && rest == text {
            refuse!(Invalid, "{} is not a task id. To approve {id}, send /team approve {id}.", quoted(rest));
        }
        self.approve_task(id, Some(rest).filter(|note| !note.is_empty()), "approved by a person");
        Ok(format!("Approved {id}."))
    }

    fn reject(&mut self, person: Asker<'_>, text: &str) -> Result<String> {
        let (id, feedback) = self.waiting_task(person, Status::InReview, text)?;
        if feedback.is_empty() {
            refuse!(Invalid, "Say what to change: /team reject {id} followed by your feedback.");
        }
        self.send_back(id, feedback);
        Ok(match self.is_working(self.task(id).run) {
            true => format!("Sent {id} back to {}.", self.task(id).assignee),
            false => format!("Rejected {id}. The run had no rounds left, so it has ended."),
        })
    }

    fn answer_question(&mut self, person: Asker<'_>, text: &str) -> Result<String> {
        let (id, answer) = self.waiting_task(person, Status::InputRequired, text)?;
        if answer.is_empty() {
            refuse!(Invalid, "Give the answer: /team answer {id} followed by it.");
        }
        self.answer(id, answer);
        Ok(format!("Passed your answer to {} for {id}.", self.task(id).assignee))
    }
}
