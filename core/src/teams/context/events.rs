//! What one folder says has happened, for others to react to.

use super::Gauge;
use crate::base::ids::{AttemptId, RunId, TaskId};
use crate::base::name::Name;
use crate::protocol::Origin;
use crate::teams::config::Supply;
use crate::teams::tasks::TaskEvent;

pub(crate) enum Event {
    Task(TaskEvent),
    /// The orchestrator has added these tasks.
    Planned {
        run: RunId,
        tasks: Vec<TaskId>,
        is_first: bool,
    },
    /// A failed task is now for someone to decide on.
    Escalated(TaskId),
    SentBack(TaskId),
    /// A failed stage has this one redone.
    LoopedBack {
        failed: TaskId,
        target: TaskId,
    },
    /// A task cannot stand as it is, and its run has no round of rework left.
    OutOfRounds {
        task: TaskId,
        feedback: String,
    },
    /// The `verify` command cannot be started, which no revision can mend.
    CheckUnusable {
        run: RunId,
        cause: String,
    },
    /// Something is wrong with the repository or the project's settings, which only the owner can mend.
    ProjectUnusable {
        run: RunId,
        cause: String,
    },
    /// A git job has to wait until a person clears its way.
    GitBlocked {
        run: RunId,
        cause: String,
    },
    /// These entries have gone from the repository's stash.
    StashLost {
        run: RunId,
        commits: Vec<String>,
    },
    /// An ended run's worktrees are gone, and its branch is as it will stay.
    HandedOver(RunId),
    /// The run may have left memory long ago.
    ShippingEnded {
        run: RunId,
        team: Name,
        to: Box<Origin>,
        text: String,
    },
    /// This team is about to start a run.
    RunOpening(Name),
    /// An aborted run's turns are stopped at once. Others get a moment to finish.
    RunEnded {
        run: RunId,
        is_aborted: bool,
    },
    /// It is time to post an ended run's result.
    ResultReady(RunId),
    /// An ended run's last turn is over, and it is about to leave memory.
    RunDrained(RunId),
    /// A spawned member is about to leave its run.
    MemberLeaving {
        run: RunId,
        name: Name,
    },
    /// Troupe has ended this attempt's turn, before the host reported on it.
    TurnStopped(AttemptId),
    /// An attempt has lost its right to act.
    AttemptReplaced(AttemptId),
    /// A turn has ended well. With `is_forgotten`, its member goes on with the work and remembers nothing.
    TurnConcluded {
        attempt: AttemptId,
        is_forgotten: bool,
    },
    /// A turn was shown these messages: whole, or only their start.
    MailShown {
        attempt: AttemptId,
        whole: Vec<u64>,
        in_part: Vec<u64>,
    },
    /// The run takes no more turns until a person lets it, or its budget has room.
    Paused(RunId),
    /// Its plan or its result now waits for a person.
    Proposed(RunId),
    /// That no longer waits. `noun` says which it was.
    ProposalClosed {
        run: RunId,
        noun: &'static str,
    },
    BudgetHasRoom(RunId),
    /// A turn of this run has taken the spending near a limit. The run may have left memory.
    BudgetRunsLow {
        run: RunId,
        team: Name,
        to: Box<Origin>,
        gauge: Gauge,
    },
    /// The run waits for an outage that its chat has not heard of.
    ProviderAwaited {
        run: RunId,
        supply: Supply,
    },
    ScheduleNews {
        name: Name,
        to: Box<Origin>,
        text: String,
    },
    /// The run needs a member whom a person has stopped.
    HeldUp {
        run: RunId,
        member: Name,
    },
    /// The run stands still until its team's config is fixed.
    ConfigAwaited(RunId),
    ConfigRestored(RunId),
    MemberJoined {
        run: RunId,
        name: Name,
    },
    MemberUnavailable {
        run: RunId,
        cause: String,
    },
    /// The orchestrator's attempts ran out while it added tasks.
    PlanCutShort {
        run: RunId,
        lead: Name,
        cause: String,
    },
}
