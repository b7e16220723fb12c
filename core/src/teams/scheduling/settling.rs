//! Turns duties into wakes. It runs at the end of every request, over the runs that changed.

use std::collections::BTreeSet;

use super::duties::enqueue;
use super::holds::announce_holds;
use super::run_clock::wind_clock;
use super::waking::wake;
use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::teams::config::Member;
use crate::teams::context::{TakesTurns, World, WritesRuns};
use crate::teams::lifecycle;
use crate::teams::members::Spawned;
use crate::teams::projects;
use crate::teams::runs::Run;
use crate::teams::tasks::Task;
use crate::teams::terms::{Author, Job, Seat};
use crate::teams::turns::DutyState;
use crate::teams::workflow::{self, Workspace};

pub(crate) fn settle<'a>(cx: &mut impl TakesTurns<'a>) {
    let author = std::mem::replace(&mut cx.journal_mut().author, Author::Engine);
    let mut teams = BTreeSet::new();
    for run in cx.touched_runs() {
        teams.insert(cx.runs[&run].team.clone());
        if cx.can_move(run) {
            workflow::give_up_on_late_words(cx, run);
        }
        while cx.can_move(run) && work_without_models(cx, run) {}
        if cx.can_move(run) {
            end_pauses(cx, run);
            steer(cx, run);
        }
    }
    let config = cx.config;
    for team in teams.iter().filter_map(|name| config.teams.get(name)) {
        for member in &team.members {
            fill_free_turns(cx, Workspace { team, member, only_run: None });
        }
    }
    for run in cx.touched_runs() {
        if cx.can_move(run) {
            fill_spawned_turns(cx, run);
            announce_holds(cx, run);
            lifecycle::stop_if_unaffordable(cx, run);
        }
        if cx.can_move(run) {
            wind_clock(cx, run);
        }
    }
    cx.journal_mut().author = author;
}

/// Says whether any stage moved, after which there may be more to do.
fn work_without_models<'a>(cx: &mut impl TakesTurns<'a>, run: RunId) -> bool {
    projects::drive(cx, run);
    let mut has_moved = workflow::advance(cx, run);
    for id in cx.tasks.by().to_launch.all(&run) {
        if cx.can_move(run) && workflow::has_room(cx, cx.task(id)) && projects::make_ready_for_command(cx, id)
        {
            workflow::launch_command(cx, id);
            has_moved = true;
        }
    }
    has_moved
}

fn end_pauses<'a>(cx: &mut impl WritesRuns<'a>, run: RunId) {
    let ended = cx.runs[&run].paused.values().filter(|attempt| !cx.sessions.is_running(**attempt));
    for attempt in BTreeSet::from_iter(ended.copied()) {
        cx.runs_mut().end_pauses_for(run, attempt);
    }
}

/// Calls the orchestrator when it is needed, or ends a peer run that can go no further.
fn steer<'a>(cx: &mut impl TakesTurns<'a>, run: RunId) {
    let agenda = workflow::agenda(cx, run);
    let Some(lead) = &cx.team_of(run).orchestrator else {
        if agenda.is_some() {
            lifecycle::close_run(cx, run, None);
        }
        return;
    };
    let job = Job::Lead(run);
    match (agenda, cx.duties.state_of(&job).unwrap_or(DutyState::Parked)) {
        (Some(agenda), DutyState::Parked) => enqueue(cx, job, run, lead, agenda),
        (None, DutyState::Queued | DutyState::Delayed(_)) => cx.duties_mut().park(&job),
        _ => {}
    }
}

fn fill_spawned_turns<'a>(cx: &mut impl TakesTurns<'a>, run: RunId) {
    let team = cx.team_of(run);
    for member in &Vec::from_iter(cx.members.spawned_in(run).map(Spawned::member)) {
        fill_free_turns(cx, Workspace { team, member, only_run: Some(run) });
    }
}

fn fill_free_turns<'a>(cx: &mut impl TakesTurns<'a>, workspace: Workspace<'_>) {
    workflow::start_waiting_checks(cx, workspace);
    let Workspace { team, member, .. } = workspace;
    let seat = (team.name.clone(), member.name.clone());
    if !cx.duties.by().queue.any(&seat)
        || cx.teams.is_held(&team.name, &member.name)
        || workspace.is_kept_for_check(cx)
    {
        return;
    }
    // A job whose worktree is being made keeps its place, so no more are made than can be used.
    let mut preparing = Vec::new();
    while let Some(job) = next_job(cx, workspace, &seat, &preparing) {
        match &job {
            Job::Mail(run, _) if !mail_is_worth_a_turn(cx, *run, member) => cx.duties_mut().park(&job),
            _ if !projects::make_ready(cx, member, &job) => preparing.push(job),
            _ => wake(cx, team, member, &job),
        }
    }
}

fn next_job(world: &World<'_>, workspace: Workspace<'_>, seat: &Seat, preparing: &[Job]) -> Option<Job> {
    let (team, member) = seat;
    // Otherwise each request would walk the whole queue of a run that can start nothing.
    world.runs.by().working.iter(team).find(|run| may_wake_in(world, **run, member))?;
    let running = preparing.len()
        + match workspace.only_run {
            Some(run) => world.sessions.turns_of(run, member).len(),
            None => world.sessions.by().running_for_seat.count(seat),
        };
    let is_next = |job: &&Job| {
        workspace.serves(world.duties[job].run)
            && can_start(world, job)
            && !preparing.contains(job)
            && (running == 0 || !job.is_mail())
    };
    let queue = world.duties.by().queue.iter(seat);
    queue.take_while(|_| running < workspace.member.max_parallel).find(is_next).cloned()
}

fn can_start(world: &World<'_>, job: &Job) -> bool {
    let duty = &world.duties[job];
    let is_mid_turn = duty.attempt.is_some_and(|attempt| world.sessions.is_running(attempt));
    let must_wait = |task: &Task| {
        task.awaits_opening()
            || workflow::awaits_input(&world.tasks, task.id)
            || !workflow::has_room(world, task)
    };
    let is_early = matches!(job, Job::Work(id) if must_wait(world.task(*id)));
    !is_mid_turn && !is_early && may_wake_in(world, duty.run, &duty.member)
}

fn may_wake_in(world: &World<'_>, run: RunId, member: &Name) -> bool {
    let Run { paused, awaits_config, .. } = &world.runs[&run];
    projects::can_have_turns(world, run)
        && !awaits_config
        && !paused.contains_key(member)
        && world.can_afford_turn(run)
}

fn mail_is_worth_a_turn(world: &World<'_>, run: RunId, member: &Member) -> bool {
    let has_mail = world.unread(run, &member.name).any(|message| message.direct && message.run == run);
    has_mail && !member.is_bare() && world.runs[&run].may_wake_for_mail()
}
