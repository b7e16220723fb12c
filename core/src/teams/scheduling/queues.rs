//! Which of a member's queued duties is next. Runs share its time.

use std::ops::RangeInclusive;

use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::teams::context::{World, WritesTurns};
use crate::teams::projects;
use crate::teams::runs::Run;
use crate::teams::tasks::Task;
use crate::teams::terms::{Job, Seat, Urgency};
use crate::teams::workflow::{self, Workspace};

const ALL_RUNS: RangeInclusive<RunId> = RunId(0)..=RunId(u64::MAX);

/// `preparing` has the jobs that hold a place already.
pub(super) fn next_job(
    world: &World<'_>,
    workspace: Workspace<'_>,
    seat: &Seat,
    preparing: &[Job],
) -> Option<Job> {
    let running = preparing.len()
        + match workspace.only_run {
            Some(run) => world.sessions.turns_of(run, &seat.1).len(),
            None => world.sessions.by().running_for_seat.count(seat),
        };
    let outages = world.outages_of(workspace.member);
    if running >= workspace.member.max_parallel || !outages.iter().all(|outage| outage.takes_a_probe()) {
        return None;
    }
    let is_next = |job: &Job| {
        can_start(world, job) && !preparing.contains(job) && !outages.iter().any(|it| it.passes_over(job))
    };
    let first = |urgency, runs| first_in(world, (seat.clone(), urgency), runs, &is_next);
    let runs = workspace.only_run.map_or(ALL_RUNS, |run| run..=run);
    let rotation = world.rotations.get(seat).filter(|_| workspace.only_run.is_none());
    first(Urgency::Unblocks, runs.clone())
        .or_else(|| rotation.and_then(|it| first(Urgency::Work, RunId(it.last_served.0 + 1)..=it.newest)))
        .or_else(|| first(Urgency::Work, runs.clone()))
        .or_else(|| (running == 0).then(|| first(Urgency::Mail, runs)).flatten())
}

/// A run that can start nothing is stepped over, however many duties it has.
fn first_in(
    world: &World<'_>,
    queue: (Seat, Urgency),
    runs: RangeInclusive<RunId>,
    is_next: &dyn Fn(&Job) -> bool,
) -> Option<Job> {
    let mut from = *runs.start();
    loop {
        let mut rest = world.duties.by().queue.iter_from(&queue, (from, Job::Lead(RunId(0)))).peekable();
        let run = rest.peek()?.0;
        // Runs get their places in order, so none after this has one.
        if run > *runs.end() || world.runs[&run].is_queued {
            return None;
        }
        if may_wake_in(world, run, &queue.0.1)
            && let Some((_, job)) = rest.take_while(|(of, _)| *of == run).find(|(_, job)| is_next(job))
        {
            return Some(job.clone());
        }
        from = RunId(run.0 + 1);
    }
}

/// For a job that is about to be woken.
pub(super) fn note_served<'a>(
    cx: &mut impl WritesTurns<'a>,
    workspace: Workspace<'_>,
    seat: &Seat,
    job: &Job,
) {
    if workspace.only_run.is_none() && job.urgency() == Urgency::Work {
        let run = cx.duties[job].run;
        let newest =
            cx.duties.by().queue.iter(&(seat.clone(), Urgency::Work)).next_back().map_or(run, |it| it.0);
        cx.rotations_mut().note_served(seat, run, newest);
    }
}

fn can_start(world: &World<'_>, job: &Job) -> bool {
    let is_mid_turn = world.duties[job].attempt.is_some_and(|attempt| world.sessions.is_running(attempt));
    let must_wait = |task: &Task| {
        task.awaits_opening()
            || workflow::awaits_input(&world.tasks, task.id)
            || !workflow::has_room(world, task)
    };
    let awaits_approval =
        world.runs[&world.duties[job].run].plan_needs_approval && !matches!(job, Job::Lead(_));
    !is_mid_turn && !awaits_approval && !matches!(job, Job::Work(id) if must_wait(world.task(*id)))
}

fn may_wake_in(world: &World<'_>, run: RunId, member: &Name) -> bool {
    let Run { paused, awaits_config, .. } = &world.runs[&run];
    projects::can_have_turns(world, run)
        && !awaits_config
        && !paused.contains_key(member)
        && world.may_spend(run)
}
