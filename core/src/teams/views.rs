//! Answers the queries about teams.

use super::config::{Member, Team};
use super::ids::{RunId, TaskId};
use super::state::{Run, RunStatus, Task};
use super::status::Status;
use super::tx::Tx;
use crate::base::name::Name;
use crate::base::refusal::{Result, refusal};
use crate::base::text::{Text, clip, quoted};
use crate::protocol::view;
use crate::store::storage::ActivityQuery;

const LINE_CHARS: usize = 200;
const NEEDS_SHOWN: usize = 100;

fn names(ids: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    ids.into_iter().map(|id| id.to_string()).collect()
}

fn cut(text: &Option<Text>, most: usize) -> Option<String> {
    text.as_ref().map(|text| clip(text, most).into_owned())
}

impl Tx<'_> {
    pub fn view_teams(&self) -> view::Teams {
        let disabled = self.config.teams.disabled.iter().map(|(name, errors)| view::Team {
            name: name.to_string(),
            obstacle: Some(format!("It is disabled: {errors}")),
            working: names(self.state.runs.by().working.iter(name)),
            ..view::Team::default()
        });
        let valid = self.config.teams.valid.iter().map(|team| self.team_view(team));
        view::Teams { teams: valid.chain(disabled).collect() }
    }

    fn team_view(&self, team: &Team) -> view::Team {
        let member = |member: &Member| view::Member {
            name: member.name.to_string(),
            agent: member.agent.clone(),
            running: self
                .state
                .sessions
                .by()
                .running_for_seat
                .count(&(team.name.clone(), member.name.clone())),
            stopped: self.is_held(&team.name, &member.name),
        };
        view::Team {
            name: team.name.to_string(),
            description: team.description.clone(),
            orchestrator: team.orchestrator.as_ref().map(Name::to_string),
            members: team.members.iter().map(member).collect(),
            obstacle: team.not_ready.clone(),
            working: names(self.state.runs.by().working.iter(&team.name)),
            last_run: self.state.team_record(&team.name).last_ended_run.map(String::from),
        }
    }

    pub fn view_runs(
        &self,
        team: Option<&str>,
        status: Option<RunStatus>,
        before: Option<&str>,
        limit: usize,
    ) -> Result<view::RunPage> {
        let team = team.map(Name::new);
        // A team that has left the config still has its runs.
        let has_run =
            |team: &Name| self.state.teams.get(team).is_some() || self.state.runs.by().working.any(team);
        if let Some(team) = team.as_ref().filter(|team| !has_run(team))
            && !self.config.teams.knows(team.as_str())
        {
            self.config.teams.find(team.as_str())?;
        }
        let before = before.map(|id| RunId::parse(id).ok_or_else(|| not_an_id(id))).transpose()?;
        let end = before.map_or(u64::MAX, |id| id.0).min(self.ledger.runs.last() + 1);
        let ids: Box<dyn Iterator<Item = RunId>> = match status {
            Some(RunStatus::Working) => {
                Box::new(self.state.runs.rows().rev().map(|run| run.id).filter(|id| id.0 < end))
            }
            _ => Box::new((self.ledger.pruned_runs + 1..end).rev().map(RunId)),
        };
        let is_wanted = |run: &Run| {
            team.as_ref().is_none_or(|team| run.team == *team) && status.is_none_or(|it| run.status() == it)
        };
        let mut runs: Vec<view::Run> = Vec::new();
        for id in ids {
            let Some(run) = self.load_run(id)?.filter(is_wanted) else { continue };
            if runs.len() >= limit.max(1) {
                return Ok(view::RunPage { next: runs.last().map(|last| last.id.clone()), runs });
            }
            runs.push(self.run_view(&run, LINE_CHARS));
        }
        Ok(view::RunPage { runs, next: None })
    }

    pub fn view_run(&self, id: &str) -> Result<view::Run> {
        Ok(self.run_view(&self.required_run(id)?, usize::MAX))
    }

    fn run_view(&self, run: &Run, most: usize) -> view::Run {
        let end = run.end.as_ref();
        let usage = run.usage.iter().map(|(member, used)| view::MemberUsage {
            member: member.to_string(),
            turns: used.turns,
            tokens: used.tokens,
        });
        view::Run {
            id: run.id.into(),
            team: run.team.to_string(),
            goal: clip(&run.goal, most).into_owned(),
            status: run.status(),
            started_at: run.started_at,
            ended_at: end.map(|end| end.at),
            tasks: self.task_counts(run),
            rounds: run.rounds,
            usage: usage.collect(),
            running: self.state.sessions.by().running_in_run.count(&run.id),
            waiting: self.needs_from_person(run).take(NEEDS_SHOWN).collect(),
            needs: self.needs(run).take(NEEDS_SHOWN).collect(),
            reason: end.and_then(|end| cut(&end.reason, most)),
            result: end.and_then(|end| cut(&end.result, most)),
            resumed_as: run.resumed_as.map(String::from),
        }
    }

    fn needs<'s>(&'s self, run: &'s Run) -> impl Iterator<Item = view::Need> + 's {
        let held = run.held_up_by.iter().filter(|_| run.end.is_none());
        let of_task = |id: &TaskId| {
            let (task, since) = (id.to_string(), self.task(*id).updated_at);
            match self.task(*id).status {
                Status::InReview => view::Need::Approval { task, since },
                _ => view::Need::Answer { task, since },
            }
        };
        let halt = match run.awaits_config && run.end.is_none() {
            true => Some(view::Need::Config {}),
            false => run.paused_since().map(|since| view::Need::Resume { since }),
        };
        halt.into_iter()
            .chain(held.map(|member| view::Need::Start { member: member.to_string() }))
            .chain(self.state.tasks.by().for_person.iter(&run.id).map(of_task))
    }

    pub fn view_tasks(&self, run: &str, most: usize) -> Result<view::Tasks> {
        let run = self.required_run(run)?;
        let tasks = self.load_tasks(&run).map(|task| Ok(self.task_view(&task?, most)));
        Ok(view::Tasks { tasks: tasks.collect::<Result<_>>()? })
    }

    pub fn view_task(&self, id: &str) -> Result<view::Task> {
        Ok(self.task_view(&self.load_named_task(id)?.ok_or_else(|| no_such("task", id))?, usize::MAX))
    }

    fn task_view(&self, task: &Task, most: usize) -> view::Task {
        let deliverables = task.deliverables.iter().map(|item| view::Deliverable {
            kind: item.kind,
            location: clip(&item.location, most).into_owned(),
        });
        view::Task {
            id: task.id.into(),
            run: task.run.into(),
            description: clip(&task.description, most).into_owned(),
            status: task.status,
            explanation: self.explain_status(task),
            assignee: task.assignee.to_string(),
            routing_reason: task.placement.reason.to_string(),
            depends_on: names(&task.depends_on),
            stage: task.stage.as_ref().map(Name::to_string),
            result: cut(&task.result, most),
            said: cut(&task.said.joined().map(Text::from), most),
            comment: cut(&task.comment, most),
            message: cut(&task.message, most),
            feedback: cut(&task.feedback, most),
            deliverables: deliverables.collect(),
            revisions: task.revisions,
            created_at: task.created_at,
            updated_at: task.updated_at,
        }
    }

    pub fn view_turns(&self, run: &str) -> Result<view::Turns> {
        Ok(view::Turns { turns: self.turns_in(&self.required_run(run)?)? })
    }

    pub fn view_activity(&self, run: &str, after: Option<u64>, limit: usize) -> Result<view::ActivityPage> {
        let run = self.required_run(run)?;
        let query = ActivityQuery {
            team_key: run.team.folded().to_owned(),
            run: Some(run.id.into()),
            agent_key: None,
            kind: None,
            since: None,
            from_id: after.map(|id| id.saturating_add(1)),
            limit,
        };
        Ok(view::ActivityPage { entries: self.read_log(&query)? })
    }

    fn required_run(&self, id: &str) -> Result<Run> {
        RunId::parse(id).map_or(Ok(None), |id| self.load_run(id))?.ok_or_else(|| no_such("run", id))
    }
}

fn not_an_id(text: &str) -> crate::base::refusal::Refusal {
    refusal!(Invalid, "{} is not a run's id, such as r0007.", quoted(text))
}

fn no_such(what: &str, id: &str) -> crate::base::refusal::Refusal {
    refusal!(NotFound, "There is no {what} {}. It may have been pruned.", quoted(id))
}
