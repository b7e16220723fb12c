//! Creates tasks: checks a batch's dependencies, routes each task, and adds them all or none.

use std::collections::BTreeMap;

use super::access::{Caller, Seated};
use super::config::NotifyLevel;
use super::ids::{RunId, TaskId};
use super::prose::notices;
use super::routing::{Route, direct, route_to};
use super::state::{DutyState, Job, Said, Task};
use super::status::Status;
use super::tx::Tx;
use crate::base::limits::{NAME_CHARS, TASKS_PER_RUN};
use crate::base::name::Name;
use crate::base::reading::{entries_in, is_nothing};
use crate::base::refusal::{Refusal, Result, refusal, refuse};
use crate::base::text::{Text, clip, fold, list, one_line, quoted, suggest};
use crate::protocol::teams::tasks::NewTask;

impl Tx<'_> {
    /// A task that is not yet part of its run.
    pub(super) fn draft_task(&mut self, run: RunId, description: Text, (assignee, placement): Route) -> Task {
        Task {
            id: TaskId(self.ledger.tasks.next()),
            run,
            label: None,
            description,
            status: Status::Blocked,
            assignee,
            creator: self.author.clone(),
            created_for: None,
            placement,
            skills: Vec::new(),
            depends_on: Vec::new(),
            stage: None,
            result: None,
            said: Said::default(),
            awaits_words: None,
            approval: None,
            comment: None,
            notes: Vec::new(),
            message: None,
            feedback: None,
            answers: Vec::new(),
            deliverables: Vec::new(),
            revisions: 0,
            waiting: None,
            submitted_by: None,
            submitted_in: None,
            submitted_from: None,
            failure: None,
            dropped: false,
            created_at: self.ledger.now,
            updated_at: self.ledger.now,
        }
    }

    /// Adds a task to its run, ready if nothing holds it back.
    pub(super) fn add_task(&mut self, mut task: Task) -> TaskId {
        if task.status == Status::Blocked && self.dependencies_met(&task) {
            task.status = Status::Pending;
        }
        let (id, description) = (task.id, task.description.clone());
        self.state.tasks.put(task);
        self.sync_duties(id, None);
        self.log_task(id, "task_created", &description);
        id
    }

    pub(super) fn create_tasks(
        &mut self,
        caller: &Caller<'_>,
        run: RunId,
        specs: &[NewTask],
    ) -> Result<Vec<TaskId>> {
        let existing = self.state.tasks.by().run.count(&run);
        if existing + specs.len() > TASKS_PER_RUN {
            refuse!(
                Limit,
                "A run holds at most {TASKS_PER_RUN} tasks, and this one has {existing}. Use fewer, larger tasks."
            );
        }
        let first = self.ledger.clone().tasks.next();
        let id_at = |index: usize| TaskId(first + index as u64);
        let names = batch_names(specs, id_at)?;
        let mut created = Vec::new();
        for (index, spec) in specs.iter().enumerate() {
            let located = |why: Refusal| {
                if specs.len() > 1 { why.reworded(|words| format!("tasks[{index}]: {words}")) } else { why }
            };
            let task = self.plan_task(caller, run, spec, &names).map_err(located)?;
            created.push(self.add_task(task));
        }
        if let Some(cycle) = self.find_cycle(&created) {
            let name = |id: &TaskId| specs[(id.0 - first) as usize].name.as_deref().unwrap_or_default();
            let path = list(cycle.iter().map(name)).replace(", ", " → ");
            refuse!(
                Invalid,
                "These tasks wait for each other in a cycle: {path}. Remove one of the dependencies."
            );
        }
        let is_planning =
            caller.seat().is_some_and(|seat| self.state.sessions[&seat.attempt].job == Job::Lead(run));
        if is_planning && self.state.runs[&run].replanning {
            self.spend_round(run)?;
        }
        if is_planning {
            let is_leading =
                self.state.duties.get(&Job::Lead(run)).is_some_and(|it| it.state == DutyState::Active);
            self.state.runs.update(&run, |run| run.plan_is_open |= is_leading);
            let plan = notices::plan(&Vec::from_iter(created.iter().map(|id| self.task(*id))), existing == 0);
            self.report(run, NotifyLevel::Milestones, plan);
        }
        Ok(created)
    }

    /// The orchestrator has said all that it had to, so no other turn need finish its plan.
    pub(super) fn close_plan(&mut self, run: RunId) {
        if self.state.runs[&run].plan_is_open {
            self.state.runs.update(&run, |run| run.plan_is_open = false);
        }
    }

    fn plan_task(&mut self, caller: &Caller<'_>, run: RunId, spec: &NewTask, names: &Names) -> Result<Task> {
        let mut skills: Vec<_> = spec.required_skills.iter().map(|skill| Name::new(skill)).collect();
        let is_had = |skill: &Name| {
            self.state.roster(caller.team, run).iter().any(|member| member.skills.contains(skill))
        };
        skills.retain(|skill| !is_nothing(skill.as_str()) || is_had(skill));
        skills.sort();
        skills.dedup();
        let route = self.route_for(
            caller,
            run,
            self.state.unless_nobody(caller.team, run, &spec.assign_to),
            &skills,
        )?;
        let resolve = |wanted: &String| self.resolve_dependencies(run, wanted, names);
        let mut depends_on = spec.depends_on.iter().map(resolve).collect::<Result<Vec<_>>>()?.concat();
        depends_on.sort();
        depends_on.dedup();
        let label = spec.label().map(|name| Name::new(&clip(name, NAME_CHARS)));
        let job_of = |seat: &Seated<'_>| {
            self.task_in_hand(seat).map_or_else(|| self.state.sessions[&seat.attempt].job.clone(), Job::Work)
        };
        let created_for = caller.seat().map(job_of).filter(|job| !matches!(job, Job::Lead(_)));
        Ok(Task {
            label,
            created_for,
            skills,
            depends_on,
            ..self.draft_task(run, spec.description.as_str().into(), route)
        })
    }

    /// Routes a task as far as the caller's right to delegate goes.
    pub(super) fn route_for(
        &self,
        caller: &Caller<'_>,
        run: RunId,
        named: Option<&str>,
        skills: &[Name],
    ) -> Result<Route> {
        let team = caller.team;
        let named = named.map(|wanted| self.state.find_member(team, run, wanted)).transpose()?;
        let restricted = caller.seat().filter(|_| !caller.may_delegate()).map(|seat| &seat.member.name);
        match (named.as_ref(), restricted, &team.orchestrator) {
            (Some(other), Some(own), Some(lead)) if other != own => {
                refuse!(
                    Forbidden,
                    "You may create tasks only for yourself. Leave out assign_to, or tell {lead} in your result."
                )
            }
            (Some(other), Some(own), None) if other != own => {
                refuse!(
                    Forbidden,
                    "You may not assign tasks to others. Give required_skills instead, and routing will place it."
                )
            }
            (Some(member), ..) => Ok(direct(member)),
            (None, Some(own), Some(_)) => {
                Ok(route_to(own, "direct_assign", format!("{own} created it, and may not delegate.")))
            }
            (None, ..) => self.route(team, run, skills),
        }
    }

    /// One entry of `depends_on`. It may be several in one text, or a word for none.
    fn resolve_dependencies(&self, run: RunId, wanted: &str, names: &Names) -> Result<Vec<TaskId>> {
        let unknown = |entry: &str| {
            let ids: Vec<_> =
                self.state.tasks.by().run.iter(&run).rev().take(20).map(TaskId::to_string).collect();
            let known = suggest(entry, names.keys().chain(&ids).map(String::as_str));
            refusal!(
                NotFound,
                "depends_on has {}, which is no task id in this run and no task's name. {known}",
                quoted(entry)
            )
        };
        match self.find_dependency(run, wanted, names)? {
            Some(id) => Ok(vec![id]),
            None if is_nothing(wanted) => Ok(Vec::new()),
            None if entries_in(wanted).nth(1).is_none() => Err(unknown(wanted)),
            None => entries_in(wanted)
                .map(|entry| self.find_dependency(run, entry, names)?.ok_or_else(|| unknown(entry)))
                .collect(),
        }
    }

    /// The task of a run that has this label or stage. A canceled one gives way to one that replaced it.
    pub(super) fn task_named(&self, run: RunId, name: &str) -> Result<Option<TaskId>> {
        let named = || self.state.tasks.by().named.iter(&(run, Name::new(&clip(name, NAME_CHARS)))).copied();
        match &Vec::from_iter(named().filter(|id| self.task(*id).status != Status::Canceled))[..] {
            [] => Ok(named().next_back()),
            [only] => Ok(Some(*only)),
            several => {
                refuse!(Invalid, "Several tasks are named {}. Give one id: {}.", quoted(name), list(several))
            }
        }
    }

    fn find_dependency(&self, run: RunId, wanted: &str, names: &Names) -> Result<Option<TaskId>> {
        if let Some(id) = names.get(&fold(wanted)) {
            return Ok(Some(*id));
        }
        let by_id =
            TaskId::parse(wanted).and_then(|id| self.state.tasks.get(&id)).filter(|task| task.run == run);
        let task = match by_id {
            Some(task) => Some(task),
            None => self.task_named(run, wanted)?.map(|id| self.task(id)),
        };
        match task {
            Some(task) if task.status == Status::Canceled => {
                refuse!(
                    Conflict,
                    "{} ({}) was canceled, so nothing can depend on it.",
                    task.id,
                    one_line(&task.description, 60)
                )
            }
            task => Ok(task.map(|task| task.id)),
        }
    }

    /// A cycle among new tasks, with its first task repeated at the end. Older tasks cannot be in one.
    fn find_cycle(&self, created: &[TaskId]) -> Option<Vec<TaskId>> {
        let is_new = |id: &&TaskId| created.first().is_some_and(|first| *id >= first);
        let new_dependencies = |id: TaskId| self.task(id).depends_on.iter().filter(is_new);
        let mut waiting: BTreeMap<_, _> =
            created.iter().map(|id| (*id, new_dependencies(*id).count())).collect();
        let mut free: Vec<_> = waiting.iter().filter(|(_, count)| **count == 0).map(|(id, _)| *id).collect();
        while let Some(id) = free.pop() {
            waiting.remove(&id);
            for dependent in self.state.tasks.by().dependents.iter(&id) {
                let count = waiting.get_mut(dependent)?;
                *count -= 1;
                if *count == 0 {
                    free.push(*dependent);
                }
            }
        }
        let mut path = vec![*waiting.keys().next()?];
        let mut places = BTreeMap::from([(path[0], 0)]);
        loop {
            let next = *new_dependencies(*path.last()?).find(|id| waiting.contains_key(id))?;
            let seen = places.insert(next, path.len());
            path.push(next);
            if let Some(start) = seen {
                return Some(path.split_off(start));
            }
        }
    }
}

/// The ids that a batch's tasks will get, by their folded names.
type Names = BTreeMap<String, TaskId>;

fn batch_names(specs: &[NewTask], id_at: impl Fn(usize) -> TaskId) -> Result<Names> {
    let mut names = Names::new();
    for (index, name) in specs.iter().enumerate().filter_map(|(index, spec)| Some((index, spec.label()?))) {
        if names.insert(fold(name), id_at(index)).is_some() {
            refuse!(Invalid, "Two tasks are named {}. Give each its own name.", quoted(name));
        }
    }
    Ok(names)
}
