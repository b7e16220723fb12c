//! Ends a run with an honest status, and moves it out of memory.

use super::proposals::{close_proposal, propose};
use crate::base::ids::RunId;
use crate::base::text::{Text, list};
use crate::protocol::RunStatus;
use crate::teams::context::{Event, World, WritesRuns, WritesTasks};
use crate::teams::prompts::{self, notices};
use crate::teams::runs::{Proposed, Run, RunEnd};
use crate::teams::tasks::{Edit, Status, Task, Transition};
use crate::teams::terms::Job;
use crate::teams::workflow;

/// Why a run ends before its tasks have.
#[derive(Clone, Copy)]
pub(crate) enum Abort {
    Canceled,
    TimedOut,
    OverBudget,
    Failed,
    OutOfRounds,
}

impl Abort {
    /// The run's status, and the kind of its entry in the activity log.
    fn outcome(self) -> (RunStatus, &'static str) {
        match self {
            Self::Canceled => (RunStatus::Canceled, "run_canceled"),
            Self::TimedOut => (RunStatus::Canceled, "run_timeout"),
            Self::OverBudget => (RunStatus::Canceled, "run_budget_exceeded"),
            Self::Failed => (RunStatus::Failed, "run_failed"),
            Self::OutOfRounds => (RunStatus::Failed, "run_max_rounds_exceeded"),
        }
    }
}

/// Keeps a run in step with its tasks, and ends one that the workflow can take no further.
pub(crate) fn keep_run_in_step<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), event: &Event) {
    match *event {
        Event::Task(ref event) => {
            if let Some((id, _)) = event.entered().filter(|(_, status)| !status.has_ended()) {
                let run = cx.task(id).run;
                cx.runs_mut().stop_wrapping_up(run);
            } else if let Some((id, _)) = event.entered() {
                let run = cx.task(id).run;
                cx.runs_mut().set_restarts(run, 0);
            }
        }
        Event::OutOfRounds { task, ref feedback } => {
            let Run { id, rounds, .. } = cx.runs[&cx.task(task).run];
            let why = format!(
                "{} was still not good enough at the limit of workflow.max_rounds ({rounds}). Last feedback: {}",
                cx.task(task).id_and_name(),
                notices::excerpt(feedback, 500, task)
            );
            abort_run(cx, id, Abort::OutOfRounds, &why);
        }
        Event::CheckUnusable { run, ref cause } => {
            let why = format!("the verify command could not start ({cause}); fix it in the config");
            abort_run(cx, run, Abort::Failed, &why);
        }
        Event::ProjectUnusable { run, ref cause } => {
            abort_run(cx, run, Abort::Failed, cause);
        }
        _ => {}
    }
}

/// Ends a run whose tasks can go no further. Its tasks decide the status, whatever `result` says. One
/// that is complete may first have to be approved.
pub(crate) fn close_run<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    run: RunId,
    result: Option<&str>,
) {
    let (status, reason) = verdict(cx, run, result.is_some());
    let result = result.map(Text::from).or_else(|| prompts::final_results(cx, run).map(Text::from));
    let result = prompts::with_gaps(cx, run, prompts::with_unreported_words(cx, run, result));
    let has_no_news = !cx.runs[&run].has_proposed_result && prompts::is_no_news(cx, run, result.as_deref());
    if status == RunStatus::Completed && cx.team_of(run).workflow.result_needs_approval && !has_no_news {
        return propose(cx, run, Proposed::Result(result));
    }
    finish_run(cx, run, (status, reason.as_deref()), result);
}

pub(super) fn finish_run<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    run: RunId,
    (status, reason): (RunStatus, Option<&str>),
    result: Option<Text>,
) {
    let kind = match status {
        RunStatus::Failed => "run_failed",
        RunStatus::Canceled => "run_canceled",
        _ => "run_completed",
    };
    end_run(cx, run, (status, kind, false), reason, result);
    cx.announce(Event::RunEnded { run, is_aborted: false });
}

/// Closes a run for an orchestrator that gave no result. `cause` is what kept it from giving one.
pub(crate) fn close_without_result<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    run: RunId,
    cause: Option<&str>,
) {
    let last_words = cx.duties.said_for(&Job::Lead(run)).unwrap_or_default();
    let result = format!("{last_words}\n\n{}", prompts::final_results(cx, run).unwrap_or_default());
    let result = format!("{}\n\n{}", cause.map(notices::no_summary).unwrap_or_default(), result.trim());
    close_run(cx, run, Some(result.trim()).filter(|result| !result.is_empty()));
}

/// Ends a run early, and has its turns stopped. Returns how many tasks that canceled.
pub(crate) fn abort_run<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    run: RunId,
    abort: Abort,
    reason: &str,
) -> usize {
    let (status, kind) = abort.outcome();
    let result = prompts::with_unreported_words(cx, run, None);
    let canceled = end_run(cx, run, (status, kind, matches!(abort, Abort::Canceled)), Some(reason), result);
    cx.announce(Event::RunEnded { run, is_aborted: true });
    canceled
}

fn verdict(world: &World<'_>, run: RunId, has_result: bool) -> (RunStatus, Option<String>) {
    let describe = |task: &Task| {
        let cause = notices::excerpt(task.failure.as_deref().unwrap_or_default(), 250, task.id);
        format!("{} ({}) failed: {cause}", task.id, task.title(60))
    };
    // A stage answers for its items.
    let wholes = || world.tasks.of_run(run).filter(|task| task.whole().is_none());
    let mut failures = wholes().filter(|task| task.is_unrepaired_failure()).peekable();
    if failures.peek().is_some() {
        return (RunStatus::Failed, Some(list(failures.map(describe))));
    }
    if let Some(stage) = wholes().find_map(|task| task.stage.as_ref().filter(|_| task.dropped)) {
        return (RunStatus::Canceled, Some(format!("stage {stage} was canceled")));
    }
    // Other work that passed earlier must not stand in for what never did.
    let is_last = |task: &&Task| {
        let is_later = |other: &Task| (other.updated_at, other.id) > (task.updated_at, task.id);
        !world.tasks.of_run(run).any(|other| other.status == Status::Completed && is_later(other))
    };
    let last_dropped = workflow::canceled_at_gate(world, run).max_by_key(|task| (task.updated_at, task.id));
    if let Some(task) = last_dropped.filter(is_last) {
        return (
            RunStatus::Canceled,
            Some(format!("{} was canceled without having passed its gate", task.id_and_name())),
        );
    }
    let tasks = world.tasks.by();
    let mut completed = tasks.status.iter(&(run, Status::Completed));
    if completed.all(|id| world.task(*id).flow.is_waived) && (tasks.run.any(&run) || !has_result) {
        return (RunStatus::Canceled, Some("none of its tasks was completed".to_owned()));
    }
    (RunStatus::Completed, None)
}

fn end_run<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    run: RunId,
    (status, kind, was_stopped): (RunStatus, &str, bool),
    reason: Option<&str>,
    result: Option<Text>,
) -> usize {
    // One that was sent back stays, for a run that goes on from this one.
    if cx.runs[&run].open_proposal().is_some() {
        close_proposal(cx, run, None);
    }
    let mut canceled = 0;
    for id in cx.tasks.by().run.all(&run) {
        cx.edit_task(id, Edit::StopWaiting);
        if !cx.task(id).status.has_ended() {
            cx.move_task(id, Transition::CancelWithRun);
            canceled += 1;
        }
    }
    cx.log_run(run, kind, reason.unwrap_or("The run is complete"));
    let index = cx.tasks.by();
    let ids_in = |status| (status, index.status.iter(&(run, status)).copied().collect());
    let tasks = index.counts(run).into_keys().map(ids_in).collect();
    let spawned = cx.members.spawned_in(run).cloned().collect();
    let (given_up, waived) = (index.given_up.count(&run), Vec::from_iter(cx.tasks.missing(run)));
    let (at, reason) = (cx.now(), reason.map(Text::from));
    let end = RunEnd { status, at, reason, was_stopped, result, tasks, given_up, waived, spawned };
    cx.runs_mut().end(run, end);
    canceled
}

/// Archives the ended runs whose last turn is over, and so has had its tokens counted, and whose
/// worktrees are gone.
pub(crate) fn archive_drained_runs<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>)) {
    for run in cx.touched_runs() {
        if !cx.runs.is_working(run) && !cx.sessions.by().running_in_run.any(&run) && !cx.has_worktrees(run) {
            cx.announce(Event::RunDrained(run));
            cx.archive_tasks(run);
            let archived = cx.runs_mut().archive(run);
            cx.journal_mut().store([archived]);
        }
    }
}
