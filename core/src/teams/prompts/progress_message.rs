//! A run's progress message: its tasks, who has each, the time and the cost.

use super::{costs, notices};
use crate::base::ids::TaskId;
use crate::base::text::{count, one_line};
use crate::protocol::RunStatus;
use crate::store::outbox::Wording;
use crate::teams::context::World;
use crate::teams::runs::Run;
use crate::teams::tasks::{Status, Task, Waiting};

/// With these, it fits one post on every platform.
const TASKS_SHOWN: usize = 10;
const TITLE_CHARS: usize = 50;
const NAME_CHARS: usize = 24;
const MINUTE_MS: u64 = 60_000;

/// In a long run, what is moving matters more than what came first.
const BY_INTEREST: [Status; 9] = [
    Status::InputRequired,
    Status::InReview,
    Status::Working,
    Status::RevisionRequested,
    Status::Failed,
    Status::Pending,
    Status::Blocked,
    Status::Completed,
    Status::Canceled,
];

pub(crate) fn progress_message(world: &World<'_>, run: &Run) -> Wording {
    let index = world.tasks.by();
    let ids = BY_INTEREST.iter().flat_map(|status| index.status.iter(&(run.id, *status)));
    let mut shown: Vec<TaskId> = ids.take(TASKS_SHOWN).copied().collect();
    shown.sort();
    let mut lines =
        vec![format!("{} {} {}: {}", run.team, run.id, standing(world, run), one_line(&run.goal, 120))];
    lines.extend(shown.iter().map(|id| task_line(world.task(*id))));
    let hidden = index.run.count(&run.id) - shown.len();
    lines.extend((hidden > 0).then(|| format!("And {hidden} more. /team status {} has the board.", run.id)));
    let (time, fresh_for_ms) = time(world, run);
    let tally = (!shown.is_empty()).then(|| notices::tally(world, run.id));
    let cost = costs::if_reported(costs::all_ended_turns(world, run)).map(|used| match used.known_cost() {
        Some(_) => format!("Cost: {}.", costs::price(used)),
        None => format!("Cost: unknown ({} tokens).", used.tokens),
    });
    lines.push(Vec::from_iter([tally, Some(time), cost].into_iter().flatten()).join(" "));
    Wording { text: lines.join("\n"), fresh_for_ms }
}

fn is_busy(world: &World<'_>, run: &Run) -> bool {
    let tasks = world.tasks.by();
    world.sessions.by().running_in_run.any(&run.id)
        || tasks.checking.any(&run.id)
        || tasks.merging.any(&run.id)
}

fn standing(world: &World<'_>, run: &Run) -> &'static str {
    match run.status() {
        RunStatus::Completed => "has finished",
        RunStatus::Failed => "has failed",
        RunStatus::Canceled => "has been canceled",
        RunStatus::Working if run.is_queued => "is queued",
        RunStatus::Working if run.paused_since().is_some() => "is paused",
        RunStatus::Working if is_busy(world, run) && !world.tasks.by().run.any(&run.id) => "is planning",
        RunStatus::Working if is_busy(world, run) => "is working",
        RunStatus::Working if world.waits_for_person(run.id) => "waits for a person",
        RunStatus::Working => "is waiting",
    }
}

fn task_line(task: &Task) -> String {
    let (mark, state) = match task.shown_status() {
        _ if task.flow.is_skipped || task.flow.is_waived => ("➖", "skipped"),
        Status::Completed => ("✅", "done"),
        Status::Failed => ("❌", "failed"),
        Status::Canceled => ("➖", "canceled"),
        Status::InReview if task.waiting == Some(Waiting::Person) => ("❓", "needs approval"),
        Status::InputRequired => ("❓", "has a question"),
        Status::InReview => ("🔎", "in review"),
        Status::Working if task.revisions > 0 => ("🔧", "revising"),
        Status::Working => ("🔧", "working"),
        Status::RevisionRequested => ("⏳", "sent back"),
        Status::Pending | Status::Blocked => ("⏳", "to do"),
    };
    let title = one_line(&task.title(TITLE_CHARS), TITLE_CHARS);
    format!("{mark} {} {title} ({}, {state})", task.id, one_line(task.doer(), NAME_CHARS))
}

/// A run that stands still, or is over a day old, is not edited as time passes, so it gives its start instead.
fn time(world: &World<'_>, run: &Run) -> (String, Option<u64>) {
    let ms = run.end.as_ref().map_or(world.now(), |end| end.at).since(run.started_at);
    let minutes = (ms / MINUTE_MS) as usize;
    match &run.end {
        Some(_) if minutes == 0 => (format!("Time: {}.", count(ms as usize / 1000, "second")), None),
        Some(_) => (format!("Time: {}.", span(minutes)), None),
        None if is_busy(world, run) && minutes < 24 * 60 => {
            let step = match minutes {
                0..10 => 1,
                10..120 => 5,
                _ => 60,
            };
            let next_ms = step as u64 * MINUTE_MS - ms % (step as u64 * MINUTE_MS);
            let about = match minutes {
                0 => "under a minute".to_owned(),
                1..10 => span(minutes),
                _ => format!("over {}", span(minutes - minutes % step)),
            };
            (format!("Time: {about}."), Some(next_ms))
        }
        None => (format!("Started on {}.", world.config.teams.budget.zone.show(run.started_at)), None),
    }
}

fn span(minutes: usize) -> String {
    match (minutes / 60, minutes % 60) {
        (0, minutes) => count(minutes, "minute"),
        (hours, 0) => count(hours, "hour"),
        (hours, minutes) => format!("{} {}", count(hours, "hour"), count(minutes, "minute")),
    }
}
