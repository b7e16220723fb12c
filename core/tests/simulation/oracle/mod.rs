//! Judges each stored step from the outside: by its input, its reply, its effects and its changes, and by
//! the config as it was written. It shares no code with the engine.

mod branches;
mod chains;
mod follow_ups;
mod gates;
mod holds;
mod limits;
mod posts;
mod runs;
mod stages;
mod steering;
mod tasks;
mod turns;
mod words;
mod worktrees;

use std::collections::BTreeSet;

use serde_json::Value;
use troupe_core::storage::{Activity, Change};
use troupe_core::{Origin, Outcome, Request, Timestamp};

use crate::configs::TYPO;
use crate::coverage::Coverage;
use crate::machine::Input;
use crate::repository::Repository;

const REPLY_CHARS: usize = 12_000;

pub struct Step<'a> {
    pub input: &'a Input<'a>,
    pub now: Timestamp,
    /// Whether a deadline had passed, so that the outcome has more in it than the input caused.
    pub was_due: bool,
    pub outcome: &'a Outcome,
    pub settings: &'a Value,
    pub repository: &'a Repository,
}

impl Step<'_> {
    fn request(&self) -> Option<&Request> {
        if let Input::Request(request) = self.input { Some(request) } else { None }
    }

    fn is_restart(&self) -> bool {
        matches!(self.input, Input::Recover)
    }

    /// The caller, the arguments and the reply of a call that was not refused.
    fn accepted_call(&self) -> Option<(&Origin, &Value, &Value)> {
        let (origin, args) = match self.request()? {
            Request::Tool { origin, args, .. } => (origin, args),
            Request::Built { origin, .. } => (origin, &Value::Null),
            _ => return None,
        };
        Some((origin, args, self.outcome.reply.as_ref().ok()?))
    }

    fn log(&self) -> impl Iterator<Item = &Activity> {
        self.outcome
            .changes
            .iter()
            .filter_map(|change| if let Change::Log(entry) = change { Some(entry) } else { None })
    }

    /// Null unless it can run.
    fn team(&self, name: &str) -> &Value {
        if self.has_typo(name) { &Value::Null } else { &self.settings["teams"][name] }
    }

    fn has_typo(&self, team: &str) -> bool {
        self.settings["teams"][team].get(TYPO).is_some()
    }

    fn is_idle(&self) -> bool {
        self.outcome.changes.is_empty() && self.outcome.effects.is_empty()
    }
}

#[derive(Default)]
pub struct Oracle {
    pub runs: runs::Runs,
    pub tasks: tasks::Tasks,
    pub limits: limits::Limits,
    pub steering: steering::Steering,
    stages: stages::Stages,
    turns: turns::Turns,
    words: words::Words,
    holds: holds::Holds,
    follow_ups: follow_ups::FollowUps,
    posts: posts::Posts,
    chains: chains::Chains,
    branches: branches::Branches,
    worktrees: worktrees::Worktrees,
    /// The turns, checks and git jobs whose end has been reported.
    reported: BTreeSet<String>,
    logged: u64,
}

impl Oracle {
    pub fn judge(&mut self, step: &Step<'_>, coverage: &mut Coverage) {
        coverage.note("step");
        self.judge_reply(step, coverage);
        self.words.hear(&self.tasks);
        self.runs.hear(step);
        self.limits.judge(step);
        self.stages.hear(step, &mut self.tasks);
        self.turns.hear(step, &mut self.tasks, coverage);
        self.tasks.hear(step, &self.turns, coverage);
        self.branches.hear(step, &self.tasks, coverage);
        for entry in step.log() {
            coverage.note(&entry.kind);
            self.logged += 1;
            require!(entry.id == self.logged, "the log has no gap", "{entry:?}");
            self.runs.read(entry, step, &self.tasks, coverage);
            self.steering.read(entry, step, &self.tasks, coverage);
            self.branches.read(entry, step, &self.tasks, coverage);
            let before = entry.target_id.as_ref().and_then(|id| Some(self.tasks.by_id.get(id)?.status));
            self.tasks.read(entry, step, &self.turns, coverage);
            self.stages.read(entry, before, step, &self.tasks, coverage);
        }
        self.tasks.watch(step);
        self.stages.watch(step, &mut self.tasks, coverage);
        self.turns.watch(step, &mut self.tasks, &mut self.runs, coverage);
        self.posts.watch(step, coverage);
        self.steering.drop_settled_requests(step);
        self.runs.watch(step, &mut self.tasks, &mut self.steering, &self.posts);
        self.steering.watch(step, &self.tasks, &Vec::from_iter(self.runs.working()), coverage);
        self.words.watch(step, &self.tasks, coverage);
        self.branches.watch(step, &self.tasks, coverage);
        self.worktrees.watch(step, &self.tasks, &self.branches, coverage);
        self.worktrees.read_posts(&self.posts);
        if !self.worktrees.may_keep_turns_waiting() {
            self.turns.require_nobody_idle(step, &self.tasks, &self.runs, (&self.limits, &self.steering));
        }
        self.holds.watch(step, coverage);
        self.follow_ups.watch(step, coverage);
        self.chains.watch(step, &self.posts, coverage);
    }

    fn judge_reply(&mut self, step: &Step<'_>, coverage: &mut Coverage) {
        let outcome = step.outcome;
        let is_repeat = match step.request() {
            Some(
                Request::TurnEnded { id, .. } | Request::CheckEnded { id, .. } | Request::GitEnded { id, .. },
            ) => !self.reported.insert(id.clone()),
            _ => false,
        };
        coverage.note_if(is_repeat, "repeated report");
        coverage.note_if(outcome.reply.is_err(), "refusal");
        coverage
            .note_if(step.was_due && !matches!(step.request(), None | Some(Request::Tick)), "overdue timer");
        if !step.was_due {
            let is_accepted = outcome.reply.as_ref().is_ok_and(|reply| reply["outcome"] != "refused");
            require!(is_accepted || step.is_idle(), "a refusal changes nothing", "{outcome:#?}");
            require!(!is_repeat || step.is_idle(), "a repeated report changes nothing", "{outcome:#?}");
            let is_view = matches!(step.request(), Some(Request::View { .. }));
            require!(!is_view || step.is_idle(), "a view changes nothing", "{outcome:#?}");
        }
        let may_refuse = matches!(
            step.request(),
            Some(
                Request::Tool { .. }
                    | Request::Built { .. }
                    | Request::Command { .. }
                    | Request::Relay { .. }
                    | Request::View { .. }
            )
        );
        require!(may_refuse || outcome.reply.is_ok(), "the host's reports are taken", "{outcome:#?}");
        if let Some((.., reply)) = step.accepted_call() {
            require!(reply.to_string().chars().count() <= REPLY_CHARS, "a reply fits a model", "{reply}");
        }
    }

    /// The number that a post was first stored under.
    pub fn number_of_post(&self, id: &str) -> u64 {
        self.posts.first_number(id)
    }

    pub fn awaits_report(&self, id: &str) -> bool {
        self.posts.is_with_host(id)
    }

    pub fn require_all_ended(&self) {
        self.runs.require_results_delivered(&self.posts);
        self.turns.require_none_open();
        self.worktrees.require_all_ended();
        self.holds.require_none();
        self.chains.require_all_ended(&self.posts);
    }
}
