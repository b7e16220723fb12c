//! Hands operations to the host, tries them again, and gives them up.

use crate::base::ids::TaskId;
use crate::base::text::one_line;
use crate::protocol::Effect;
use crate::protocol::git::{GitOutcome, GitStep};
use crate::teams::branches::{Lane, Operation, Work};
use crate::teams::context::{Event, World, WritesBranches};
use crate::teams::workflow::CHECK_GRACE_MS;

/// The runtime limits each command. This covers a host that never reports.
const GIT_PATIENCE_MS: u64 = 3_600_000;
const RETRY_MS: u64 = 10_000;
const CAUSE_CHARS: usize = 1000;
/// A cause may read differently each time, as when it names a temporary file.
const MOST_TOLD: u8 = 3;

pub(super) fn ask_git<'a>(cx: &mut impl WritesBranches<'a>, lane: Lane, task: Option<TaskId>, step: GitStep) {
    let job = cx.branches[&lane.run()].job(step);
    begin_try(cx, Operation::new(lane, task, Work::Git(Box::new(job))));
}

/// Each try has an id of its own, so a late report on an earlier one is not taken for it.
pub(super) fn begin_try<'a>(cx: &mut impl WritesBranches<'a>, operation: Operation) {
    let (run, serial) = (operation.lane.run(), cx.journal_mut().next_serial());
    let id = id_of(cx, serial);
    let (effect, patience) = match operation.work.clone() {
        Work::Git(job) => {
            let patience = GIT_PATIENCE_MS.saturating_add(setup_time(&job.step));
            (Effect::Git { id, run: run.into(), job }, patience)
        }
        Work::Check { command, cwd, timeout_ms } => {
            let task = cx.task(operation.task.expect("a check is of a task's work"));
            let member = cx.members.member(cx.team_of(run), run, &task.assignee);
            let (task, agent) =
                (task.id.into(), member.map(|member| member.agent.clone()).unwrap_or_default());
            let check = Effect::Check {
                id,
                task,
                command,
                cwd: Some(cwd),
                agent,
                session: None,
                on_host: None,
                timeout_ms,
                given: None,
                cli: None,
            };
            (check, timeout_ms.saturating_add(CHECK_GRACE_MS))
        }
    };
    let (due, stash_known) =
        (cx.uptime().plus(patience), cx.branches.get(&run).map_or(0, |it| it.stash.len()));
    cx.operations_mut().put(Operation { serial: Some(serial), due, stash_known, ..operation });
    cx.add_effect(effect);
}

fn setup_time(step: &GitStep) -> u64 {
    match step {
        GitStep::Prepare { furnishing, .. }
        | GitStep::Commit { furnishing, .. }
        | GitStep::Stage { furnishing, .. } => furnishing.timeout_ms,
        _ => 0,
    }
}

/// Has it tried again in a while. The chat hears of each cause once.
pub(super) fn put_off<'a>(cx: &mut impl WritesBranches<'a>, operation: Operation, cause: &str) {
    let run = operation.lane.run();
    let is_known = [operation.obstacle.as_deref(), cx.operations.obstacle_in(run)].contains(&Some(cause));
    let is_news = !is_known && operation.times_told < MOST_TOLD;
    let (due, times_told) = (cx.uptime().plus(RETRY_MS), operation.times_told + u8::from(is_news));
    let obstacle = Some(cause.into());
    cx.operations_mut().put(Operation { serial: None, due, obstacle, times_told, ..operation });
    if is_news {
        cx.log_run(run, "git_blocked", cause);
        cx.announce(Event::GitBlocked { run, cause: cause.to_owned() });
    }
}

/// Gives up what a lane is doing. Git may still be writing there, so a job keeps the lane until it reports.
pub(super) fn drop_operation<'a>(cx: &mut impl WritesBranches<'a>, lane: Lane) {
    let Some(operation) = cx.operations.get(&lane).filter(|operation| !operation.is_dropped).cloned() else {
        return;
    };
    // Only `setup` and `verify` take long. Anything else is left to finish.
    if matches!(operation.step(), None | Some(GitStep::Prepare { .. } | GitStep::Stage { .. })) {
        cancel(cx, &operation);
    }
    if operation.serial.is_some() && operation.step().is_some() {
        cx.operations_mut().mark_dropped(lane);
    } else {
        cx.operations_mut().take(lane);
    }
}

pub(super) fn cancel<'a>(cx: &mut impl WritesBranches<'a>, operation: &Operation) {
    let Some(id) = operation.serial.map(|serial| id_of(cx, serial)) else { return };
    cx.add_effect(if operation.step().is_some() {
        Effect::CancelGit { id }
    } else {
        Effect::CancelCheck { id }
    });
}

/// The operation whose present try has this id.
pub(super) fn find<'w>(world: &'w World<'_>, id: &str) -> Option<&'w Operation> {
    let serial = world.ledger().id_in(id)?.strip_prefix('g')?.parse().ok()?;
    world.operations.by().serial.iter(&serial).next().map(|lane| &world.operations[lane])
}

fn id_of(world: &World<'_>, serial: u64) -> String {
    world.ledger().host_key(format_args!("g{serial}"))
}

pub(super) fn cause_of(outcome: GitOutcome) -> String {
    match outcome {
        GitOutcome::Failed { cause } | GitOutcome::Blocked { cause } => one_line(&cause, CAUSE_CHARS),
        _ => "the host's report does not fit the git effect that it was given".to_owned(),
    }
}
