//! Views of teams, their runs and their tasks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Branch, Cost, DeliverableKind, RunStatus, TaskStatus};
use crate::base::time::Timestamp;
use crate::protocol::{Activity, WakeReason};

/// The configured teams.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "TeamsView"))]
#[non_exhaustive]
pub struct Teams {
    /// The valid ones in the config's order, then the disabled ones.
    pub teams: Vec<Team>,
}

/// A team. A disabled one has only its name and its obstacle.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "TeamView"))]
#[non_exhaustive]
pub struct Team {
    /// Its name.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// None in a peer team.
    pub orchestrator: Option<String>,
    /// Its declared members.
    pub members: Vec<Member>,
    /// Why it cannot start a run, with the fix.
    pub obstacle: Option<String>,
    /// The ids of its runs that are under way.
    pub working: Vec<String>,
    /// The id of the last run that ended, unless that has been pruned.
    pub last_run: Option<String>,
}

/// A member of a [`Team`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "MemberView"))]
#[non_exhaustive]
pub struct Member {
    /// Its name.
    pub name: String,
    /// The host's id of its agent.
    pub agent: String,
    /// How many turns it is in.
    pub running: usize,
    /// Whether a person has stopped it.
    pub stopped: bool,
}

/// Some runs, newest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct RunPage {
    /// The runs.
    pub runs: Vec<Run>,
    /// The `before` of the next page, if there is one.
    pub next: Option<String>,
}

/// One goal, from its start to its result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "RunView"))]
#[non_exhaustive]
pub struct Run {
    /// Such as `r0007`.
    pub id: String,
    /// The team.
    pub team: String,
    /// What was asked for.
    pub goal: String,
    /// Its inputs, defaults included, each as a template would show it. Absent if it has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub inputs: Option<BTreeMap<String, String>>,
    /// Whether and how it has ended.
    pub status: RunStatus,
    /// When it started.
    pub started_at: Timestamp,
    /// When it ended.
    pub ended_at: Option<Timestamp>,
    /// How many of its tasks have each status. A status that none has is left out.
    pub tasks: BTreeMap<TaskStatus, usize>,
    /// How many of the CANCELED ones had failed, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub given_up: Option<usize>,
    /// How often work was sent back or planned again.
    pub rounds: u32,
    /// What each member has used.
    pub usage: Vec<MemberUsage>,
    /// What it has cost so far.
    #[serde(default)]
    pub cost: Cost,
    /// The schedule that started it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub schedule: Option<String>,
    /// What it waits for by itself, in words: a place under `max_runs`, or a model's provider.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub delay: Option<String>,
    /// The same, for a program.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub delay_kind: Option<DelayKind>,
    /// How many turns are under way. One may outlast the run by a moment, and adds its tokens then.
    pub running: usize,
    /// What it waits for a person to do.
    pub waiting: Vec<String>,
    /// The same, for a program to act on.
    pub needs: Vec<Need>,
    /// Why it failed or was canceled.
    pub reason: Option<String>,
    /// Its answer.
    pub result: Option<String>,
    /// The plan in words, or the answer, that waits for a person's approval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub proposed: Option<String>,
    /// The ids of the tasks that it has gone on without, since a person skipped them. They count as COMPLETED.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub missing: Option<Vec<String>>,
    /// The run that took it up again.
    pub resumed_as: Option<String>,
    /// Its branch, if it works in a project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub branch: Option<Branch>,
}

/// Something that a [`Run`] waits for a person to do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Need {
    /// Answer the question in a task's [`message`](Task::message).
    #[non_exhaustive]
    Answer {
        /// The task's id.
        task: String,
        /// When the task last changed, which tells one question from the next.
        since: Timestamp,
    },
    /// Approve or reject what was handed in.
    #[non_exhaustive]
    Approval {
        /// The task's id.
        task: String,
        /// When the task last changed, which tells one submission from the next.
        since: Timestamp,
    },
    /// Approve or reject its plan, which is its tasks.
    #[non_exhaustive]
    Plan {
        /// When it asked, which tells one plan from the next.
        since: Timestamp,
    },
    /// Approve or reject its [`proposed`](Run::proposed) result.
    #[non_exhaustive]
    Result {
        /// When it asked, which tells one result from the next.
        since: Timestamp,
    },
    /// Start a member that a person has stopped.
    #[non_exhaustive]
    Start {
        /// The member's name.
        member: String,
    },
    /// Let it go on after a pause, with `/team resume`.
    #[non_exhaustive]
    Resume {
        /// When it paused, which tells one pause from the next.
        since: Timestamp,
        /// Why. The first of the run's [`waiting`](Run::waiting) says so in words.
        #[serde(default)]
        cause: PauseKind,
    },
    /// Fix the error in its team's config.
    #[non_exhaustive]
    Config {},
    /// Clear what stands in git's way, such as a checkout of the run's branch.
    #[non_exhaustive]
    Git {
        /// What that is.
        cause: String,
    },
}

/// Why a [`Run`] is paused.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PauseKind {
    /// It has used the turns or tokens that a run with no such limit may use before it asks.
    #[default]
    Allowance,
    /// It has reached `max_usd`.
    RunBudget,
    /// Its team or the gateway has reached `per_day` or `per_month`. This pause also ends by itself.
    PeriodBudget,
    /// The gateway kept restarting while it worked.
    Restarts,
    /// A person has paused it.
    Person,
}

/// What a [`Run`] waits for by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DelayKind {
    /// A place under `max_runs`.
    Queued,
    /// The end of a provider's rate or usage limit.
    Limit,
    /// A provider that cannot be reached.
    Down,
    /// Credit for a provider's account.
    NoCredit,
    /// A key that the provider takes.
    BadKey,
}

/// What one member has used in a [`Run`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct MemberUsage {
    /// The member.
    pub member: String,
    /// The turns that it was woken for.
    pub turns: u64,
    /// The tokens of those that have ended.
    pub tokens: u64,
    /// What those have cost.
    #[serde(default)]
    pub cost: Cost,
}

/// A run's tasks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "TasksView"))]
#[non_exhaustive]
pub struct Tasks {
    /// Oldest first.
    pub tasks: Vec<Task>,
}

/// A piece of work for one member.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "TaskView"))]
#[non_exhaustive]
pub struct Task {
    /// Such as `t0042`.
    pub id: String,
    /// Its run.
    pub run: String,
    /// A few words for it: its stage, the name that it was planned with, or the start of its description.
    #[serde(default)]
    pub name: String,
    /// What is to be done.
    pub description: String,
    /// True if a person has skipped it. Its status is COMPLETED once all before it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub skipped: Option<bool>,
    /// Where it stands.
    pub status: TaskStatus,
    /// True if it is CANCELED because it had failed. To a person, it has failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub given_up: Option<bool>,
    /// What it waits for or how it ended, in a sentence.
    pub explanation: String,
    /// The member who does it, or "Troupe" for a command and for a stage as the whole of its items.
    pub assignee: String,
    /// Why that member, such as `skill_exact_match`.
    pub routing_reason: String,
    /// The ids of the tasks that must be completed first.
    pub depends_on: Vec<String>,
    /// The workflow's stage that it stands for.
    pub stage: Option<String>,
    /// What it is in its workflow. Absent for a member's ordinary task or stage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub part: Option<Part>,
    /// The name of the stage that is redone if this one fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub on_failure: Option<String>,
    /// Its stage's instructions with their values put in, once it has begun.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub instructions: Option<String>,
    /// What was handed in.
    pub result: Option<String>,
    /// What its assignee said besides, and did not hand in.
    #[serde(default)]
    pub said: Option<String>,
    /// What the orchestrator or the approver said when it left the decision to a person.
    #[serde(default)]
    pub comment: Option<String>,
    /// The latest note: a question, the cause of a failure, or a word on progress.
    pub message: Option<String>,
    /// What it was sent back with, until it is handed in again.
    pub feedback: Option<String>,
    /// What was handed in besides the result.
    pub deliverables: Vec<Deliverable>,
    /// How many files its latest hand-in changes, if it has a [`Diff`](super::Diff).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub files_changed: Option<usize>,
    /// How often it was sent back.
    pub revisions: u32,
    /// When it was made.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
}

/// What a [`Task`] is in its workflow.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "PartView"))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// A stage whose `when` was false. Its status is COMPLETED.
    #[non_exhaustive]
    Skipped {},
    /// A stage that runs a command.
    #[non_exhaustive]
    Command {},
    /// A stage with `for_each`. It is WORKING until its items have ended.
    #[non_exhaustive]
    FanOut {},
    /// One item of such a stage.
    #[non_exhaustive]
    Item {
        /// The id of the stage's task.
        of: String,
        /// Its place in the list, from 1. None once a new list has left it out.
        position: Option<usize>,
    },
}

/// Something that a [`Task`] produced.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "DeliverableView"))]
#[non_exhaustive]
pub struct Deliverable {
    /// What sort of thing it is.
    pub kind: DeliverableKind,
    /// Its path, URL, document key or description.
    pub location: String,
}

/// A run's turns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "TurnsView"))]
#[non_exhaustive]
pub struct Turns {
    /// In the order in which they started.
    pub turns: Vec<TurnRecord>,
}

/// One turn of a member.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct TurnRecord {
    /// Its place among its run's turns, from 1.
    pub number: u64,
    /// The member.
    pub member: String,
    /// Why it was woken.
    pub reason: WakeReason,
    /// The task that it worked on or reviewed.
    pub task: Option<String>,
    /// The tasks that it started besides, unasked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub took_up: Option<Vec<String>>,
    /// The attempt that it is part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub attempt: Option<String>,
    /// When it was woken.
    pub started_at: Timestamp,
    /// None while it runs. A turn that a crash cut short ends at the next start.
    pub ended_at: Option<Timestamp>,
    /// None while it runs.
    pub end: Option<TurnEnd>,
    /// The tokens that it used.
    pub tokens: u64,
    /// How many of those were read from the provider's cache, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub cached_tokens: Option<u64>,
    /// What it cost, in US dollars. Absent if that is unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub usd: Option<f64>,
    /// If true, `usd` is for a part of the turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub is_partial: Option<bool>,
}

/// How a [`TurnRecord`] ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TurnEnd {
    /// The model finished.
    Ok,
    /// The host or the provider failed, or the member could not start.
    Error,
    /// Troupe stopped it: at a deadline, a cancel or a restart.
    Aborted,
}

/// Part of a run's log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ActivityPage {
    /// Oldest first.
    pub entries: Vec<Activity>,
}
