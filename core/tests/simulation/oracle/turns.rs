//! Follows members' turns from wake to end, and who has the right to act on a task.

use std::collections::{BTreeMap, BTreeSet};

use troupe_core::view::TaskStatus;
use troupe_core::{Effect, Origin, Request, WakeReason};

use super::Step;
use super::runs::Runs;
use super::tasks::Tasks;
use crate::coverage::Coverage;

#[derive(Debug)]
struct Turn {
    /// `team/member`.
    seat: String,
    session: String,
    run: String,
    /// The task that it was woken to work on.
    work: Option<String>,
    is_spawned: bool,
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
            Some(Request::Tool { origin: Origin { session: Some(session), .. }, .. })
                if self.aborted_sessions.contains(session) =>
            {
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
        if args["status"] == "WORKING" && self.member_in(origin) == Some(&task.assignee) {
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
                        self.wake(effect, step, tasks, runs);
                    }
                }
                Effect::Abort { id, to, session, .. } if !to.starts_with("agent:") => {
                    self.open.remove(id);
                    self.aborted_sessions.insert(session.clone());
                }
                _ => {}
            }
        }
        let left = interrupted.iter().find(|id| self.open.contains_key(*id));
        require!(left.is_none(), "a restart replaces every turn", "{left:?}");
    }

    fn wake(&mut self, wake: &Effect, step: &Step<'_>, tasks: &mut Tasks, runs: &mut Runs) {
        let Effect::Wake { id, to, reason, run, task, session, launch, .. } = wake else { return };
        let (team, member) = to.split_once('/').expect("a member is team/member");
        self.members_by_session.insert(session.clone(), member.to_owned());
        require!(
            !self.aborted_sessions.contains(session),
            "no task has two live attempts",
            "{session} is woken again"
        );
        runs.pay_for_turn(run, to, step);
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
        }
        let is_spawned = launch.as_ref().is_some_and(|launch| launch.grant.is_some());
        let turn = Turn { seat: to.clone(), session: session.clone(), run: run.clone(), work, is_spawned };
        self.require_room_for(
            &turn,
            step.team(team)["members"][member]["max_parallel"].as_u64().unwrap_or(1),
        );
        self.open.insert(id.clone(), turn);
    }

    fn require_room_for(&self, new: &Turn, max_parallel: u64) {
        for turn in self.open.values() {
            require!(turn.session != new.session, "a session has one turn at a time", "{turn:?}");
            require!(
                new.work.is_none() || turn.work != new.work,
                "no task has two live attempts",
                "{turn:?} and {new:?}"
            );
        }
        let is_beside = |turn: &&Turn| turn.seat == new.seat && (!new.is_spawned || turn.run == new.run);
        let beside = self.open.values().filter(is_beside).count() as u64;
        require!(beside < max_parallel, "a member keeps to max_parallel", "{new:?} has {beside} beside it");
    }

    pub fn require_none_open(&self) {
        require!(self.open.is_empty(), "nothing piles up", "{:?}", self.open);
    }
}
