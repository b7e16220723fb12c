//! Follows members' turns from wake to end, and who has the right to act on a task.

use std::collections::{BTreeMap, BTreeSet};

use troupe_core::view::TaskStatus;
use troupe_core::{Effect, Origin, Request, WakeReason};

use super::Step;
use super::limits::Limits;
use super::runs::Runs;
use super::stages::spec_of;
use super::steering::Steering;
use super::tasks::{Task, Tasks};
use crate::coverage::Coverage;

#[derive(Debug)]
struct Turn {
    /// `team/member`.
    seat: String,
    session: String,
    run: String,
    /// The task that it was woken to work on.
    work: Option<String>,
    /// Those that it has taken up since, and believes that it still has.
    taken_up: BTreeSet<String>,
}

#[derive(Default)]
pub(super) struct Turns {
    open: BTreeMap<String, Turn>,
    ever_woken: BTreeSet<String>,
    members_by_session: BTreeMap<String, String>,
    /// Each session that was woken to review, and the task.
    reviews: BTreeSet<(String, String)>,
    aborted_sessions: BTreeSet<String>,
}

impl Turns {
    pub fn member_in(&self, origin: &Origin) -> Option<&str> {
        self.members_by_session.get(origin.session.as_ref()?).map(String::as_str)
    }

    /// Judges the input by what was so before it.
    pub fn hear(&mut self, step: &Step<'_>, tasks: &mut Tasks, coverage: &mut Coverage) {
        match step.request() {
            Some(Request::TurnEnded { id, .. }) => drop(self.open.remove(id)),
            Some(
                Request::Tool { origin: Origin { session: Some(session), .. }, .. }
                | Request::Built { origin: Origin { session: Some(session), .. }, .. },
            ) if self.aborted_sessions.contains(session) => {
                coverage.note("call from a replaced attempt");
                require!(
                    step.outcome.reply.is_err(),
                    "no task has two live attempts",
                    "the aborted {session} acted"
                );
            }
            _ => {}
        }
        let Some((origin, args, _)) = step.accepted_call() else { return };
        let Some(task) = args["task_id"].as_str().map(|id| tasks.get(id)) else { return };
        let is_own = self.member_in(origin) == Some(&task.assignee);
        for turn in self.open.values_mut().filter(|_| is_own) {
            turn.taken_up.remove(&task.id);
            if args["status"] == "WORKING" && origin.session.as_ref() == Some(&turn.session) {
                turn.taken_up.insert(task.id.clone());
            }
        }
        if is_own && args["status"] == "WORKING" {
            coverage.note("task taken up");
            task.worker.clone_from(&origin.session);
        }
        let reports =
            ["COMPLETED", "IN_REVIEW", "FAILED", "INPUT_REQUIRED"].iter().any(|it| args["status"] == *it);
        if reports && task.status == TaskStatus::Working && !step.was_due {
            let (id, worker) = (&task.id, &task.worker);
            require!(*worker == origin.session, "no task has two live attempts", "{id} is with {worker:?}");
        }
    }

    pub fn watch(&mut self, step: &Step<'_>, tasks: &mut Tasks, runs: &mut Runs, coverage: &mut Coverage) {
        let interrupted = Vec::from_iter(self.open.keys().filter(|_| step.is_restart()).cloned());
        for effect in &step.outcome.effects {
            match effect {
                Effect::Wake { id, to, reason, .. } => {
                    coverage.note(&format!("wake: {reason:?}"));
                    require!(self.ever_woken.insert(id.clone()), "a turn's id is its own", "{id}");
                    if !to.starts_with("agent:") {
                        self.wake(effect, step, tasks, runs, coverage);
                    }
                }
                Effect::Abort { id, to, session, .. } if !to.starts_with("agent:") => {
                    self.open.remove(id);
                    self.aborted_sessions.insert(session.clone());
                }
                _ => {}
            }
        }
        for turn in self.open.values_mut() {
            turn.taken_up
                .retain(|id| matches!(tasks.get(id).status, TaskStatus::Working | TaskStatus::Pending));
        }
        let left = interrupted.iter().find(|id| self.open.contains_key(*id));
        require!(left.is_none(), "a restart replaces every turn", "{left:?}");
    }

    fn wake(
        &mut self,
        wake: &Effect,
        step: &Step<'_>,
        tasks: &mut Tasks,
        runs: &mut Runs,
        coverage: &mut Coverage,
    ) {
        let Effect::Wake { id, to, reason, run, task, session, .. } = wake else { return };
        let (_, member) = to.split_once('/').expect("a member is team/member");
        self.members_by_session.insert(session.clone(), member.to_owned());
        require!(
            !self.aborted_sessions.contains(session),
            "no task has two live attempts",
            "{session} is woken again"
        );
        runs.pay_for_turn(id, run, to, step);
        let is_shared = !step.was_due && is_being_checked(step, tasks, to, run);
        require!(!is_shared, "a check has its workspace to itself", "{id} is in that of {to}");
        let work = task.clone().filter(|task| {
            let review = (session.clone(), task.clone());
            match reason {
                WakeReason::Review => drop(self.reviews.insert(review.clone())),
                WakeReason::Nudge => {}
                _ => drop(self.reviews.remove(&review)),
            }
            !self.reviews.contains(&review)
        });
        if let Some(task) = &work {
            tasks.get(task).worker = Some(session.clone());
            let task = &tasks.by_id[task];
            require!(task.is_for_member || step.was_due, "no model is woken for control", "{}", task.id);
            require!(
                step.was_due || self.room_in_list(step, tasks, task) != Some(0),
                "a list keeps to max_parallel",
                "{id}"
            );
            coverage.note_if(self.room_in_list(step, tasks, task) == Some(1), "list: at max_parallel");
        }
        require!(
            self.has_room(step, to, run),
            "a member keeps to max_parallel",
            "{id} is one too many for {to}"
        );
        let turn = Turn {
            seat: to.clone(),
            session: session.clone(),
            run: run.clone(),
            work,
            taken_up: BTreeSet::new(),
        };
        self.require_no_rival(&turn);
        self.open.insert(id.clone(), turn);
    }

    /// A member that is not in the config was spawned, and has a seat in each run.
    fn has_room(&self, step: &Step<'_>, seat: &str, run: &str) -> bool {
        let (team, member) = seat.split_once('/').expect("a member is team/member");
        let member = &step.team(team)["members"][member];
        let taken =
            self.open.values().filter(|turn| turn.seat == seat && (member.is_object() || turn.run == run));
        (taken.count() as u64) < member["max_parallel"].as_u64().unwrap_or(1)
    }

    /// How many more items of this one's stage may be worked on, if the stage limits that.
    fn room_in_list(&self, step: &Step<'_>, tasks: &Tasks, task: &Task) -> Option<usize> {
        let whole = &task.item.as_ref()?.of;
        let spec = spec_of(step.team(&task.team), task.stage.as_deref());
        let most = spec["max_parallel"].as_u64().or(spec["run"].is_array().then_some(1))? as usize;
        let busy = self.open.values().filter_map(|turn| tasks.by_id.get(turn.work.as_ref()?));
        let is_rival = |other: &&Task| {
            other.id != task.id
                && other.status == TaskStatus::Working
                && other.item.as_ref().is_some_and(|it| it.of == *whole)
        };
        Some(most.saturating_sub(busy.filter(is_rival).count()))
    }

    fn require_no_rival(&self, new: &Turn) {
        for turn in self.open.values() {
            require!(turn.session != new.session, "a session has one turn at a time", "{turn:?}");
            require!(
                new.work.as_ref().is_none_or(|task| turn.work != new.work && !turn.taken_up.contains(task)),
                "no task has two live attempts",
                "{turn:?} and {new:?}"
            );
        }
    }

    /// A task that has never been tried has no back-off to wait out, so only its assignee can keep it waiting.
    pub fn require_nobody_idle(
        &self,
        step: &Step<'_>,
        tasks: &Tasks,
        runs: &Runs,
        (limits, steering): (&Limits, &Steering),
    ) {
        for task in tasks.all().filter(|task| task.status == TaskStatus::Pending && task.worker.is_none()) {
            let seat = format!("{}/{}", task.team, task.assignee);
            let is_free = self.has_room(step, &seat, &task.run)
                && !is_being_checked(step, tasks, &seat, &task.run)
                && !may_wait_to_be_checked(tasks, task)
                && limits.hold_nothing_in(&task.run, step.team(&task.team))
                && !steering.holds(&task.run)
                && runs.may_wake(&task.run, &seat, step)
                && self.room_in_list(step, tasks, task) != Some(0)
                && !tasks.builds_on_words_to_come(&task.id);
            require!(
                !is_free,
                "a ready task starts when its assignee is free",
                "{} waits for {seat}",
                task.id
            );
        }
    }

    pub fn require_none_open(&self) {
        require!(self.open.is_empty(), "nothing piles up", "{:?}", self.open);
    }
}

/// Whether a check runs in the workspace of a member that takes one turn at a time.
fn is_being_checked(step: &Step<'_>, tasks: &Tasks, seat: &str, run: &str) -> bool {
    let (team, name) = seat.split_once('/').expect("a member is team/member");
    let member = &step.team(team)["members"][name];
    let is_own =
        |task: &&Task| task.team == team && task.assignee == name && (member.is_object() || task.run == run);
    member["max_parallel"].as_u64().unwrap_or(1) == 1
        && tasks.all().filter(is_own).any(Task::is_being_checked)
}

/// A check that waits for a command to leave this task's workspace goes before any turn there.
fn may_wait_to_be_checked(tasks: &Tasks, task: &Task) -> bool {
    let there = || tasks.all().filter(|other| other.team == task.team && other.assignee == task.assignee);
    there().any(|other| other.command.is_some()) && there().any(|other| other.status == TaskStatus::InReview)
}
