//! Turns duties into wakes. It runs at the end of every request, over the runs that changed.

use std::collections::BTreeSet;

use super::duties::enqueue;
use super::holds::announce_holds;
use super::outages::announce_outages;
use super::queues::{next_job, note_served};
use super::run_clock::wind_clock;
use super::waking::wake;
use crate::base::ids::RunId;
use crate::teams::config::{Member, Team};
use crate::teams::context::{TakesTurns, World, WritesRuns};
use crate::teams::lifecycle;
use crate::teams::members::Spawned;
use crate::teams::projects;
use crate::teams::terms::{Author, Job};
use crate::teams::turns::DutyState;
use crate::teams::workflow::{self, Workspace};

pub(crate) fn settle<'a>(cx: &mut impl TakesTurns<'a>) {
    let author = std::mem::replace(&mut cx.journal_mut().author, Author::Engine);
    // A run that ends makes room for one that is queued.
    while settle_runs(cx).into_iter().filter(|team| lifecycle::admit_queued_runs(cx, team)).count() > 0 {}
    cx.journal_mut().author = author;
}

/// Gives the teams that it has looked at.
fn settle_runs<'a>(cx: &mut impl TakesTurns<'a>) -> Vec<&'a Team> {
    let mut teams = BTreeSet::new();
    for run in runs_to_settle(cx) {
        teams.insert(cx.runs[&run].team.clone());
        if has_begun(cx, run) {
            workflow::give_up_on_late_words(cx, run);
        }
        while has_begun(cx, run) && !cx.runs[&run].may_crash_gateway() && work_without_models(cx, run) {}
        if has_begun(cx, run) {
            end_pauses(cx, run);
            steer(cx, run);
        }
    }
    let config = cx.config;
    let teams = Vec::from_iter(teams.iter().filter_map(|name| config.teams.get(name)));
    for team in &teams {
        for member in &team.members {
            fill_free_turns(cx, Workspace { team, member, only_run: None });
        }
    }
    for run in runs_to_settle(cx) {
        if has_begun(cx, run) {
            fill_spawned_turns(cx, run);
            announce_holds(cx, run);
            announce_outages(cx, run);
            lifecycle::stop_if_unaffordable(cx, run);
        }
        if has_begun(cx, run) {
            wind_clock(cx, run);
        }
    }
    teams
}

fn runs_to_settle(world: &World<'_>) -> BTreeSet<RunId> {
    &world.touched_runs() | &world.journal.stirred
}

fn has_begun(world: &World<'_>, run: RunId) -> bool {
    world.can_move(run) && !world.runs[&run].is_queued
}

/// Says whether any stage moved, after which there may be more to do.
fn work_without_models<'a>(cx: &mut impl TakesTurns<'a>, run: RunId) -> bool {
    projects::drive(cx, run);
    let mut has_moved = workflow::advance(cx, run);
    for id in cx.tasks.by().to_launch.all(&run) {
        if cx.can_move(run)
            && cx.runs[&run].may_start_commands()
            && workflow::has_room(cx, cx.task(id))
            && projects::make_ready_for_command(cx, id)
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
    let (agenda, job) = (workflow::agenda(cx, run), Job::Lead(run));
    lifecycle::withdraw_changed_plan(cx, run);
    if agenda.is_none() && !cx.duties.is_active(&job) {
        lifecycle::propose_plan_if_due(cx, run);
    }
    let Some(lead) = &cx.team_of(run).orchestrator else {
        if agenda.is_some() {
            lifecycle::close_run(cx, run, None);
        }
        return;
    };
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
    if !cx.duties.any_queued_for(&seat)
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
            _ => {
                if preparing.is_empty() {
                    note_served(cx, workspace, &seat, &job);
                }
                wake(cx, team, member, &job);
            }
        }
    }
}

fn mail_is_worth_a_turn(world: &World<'_>, run: RunId, member: &Member) -> bool {
    let has_mail = world.unread(run, &member.name).any(|message| message.direct && message.run == run);
    has_mail && !member.is_bare() && world.runs[&run].may_wake_for_mail()
}
