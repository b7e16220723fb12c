//! Moves or ends the work that has no place any more.

use std::collections::BTreeSet;

use super::standstill::{end_standstill, stand_still};
use crate::base::ids::{AttemptId, RunId, TaskId};
use crate::base::name::Name;
use crate::chat::rights::Barrier;
use crate::teams::config::Team;
use crate::teams::context::{TakesTurns, World, WritesMembers, WritesSchedules, WritesTasks, WritesTeams};
use crate::teams::lifecycle::{self, Abort};
use crate::teams::tasks::{Edit, Status};
use crate::teams::terms::Job;
use crate::teams::turns::{Rank, Session};
use crate::teams::{projects, recurring, scheduling, staffing, workflow};

/// The part of a run that a change may have left without a place.
struct Work {
    attempts: Vec<AttemptId>,
    jobs: Vec<Job>,
    tasks: Vec<TaskId>,
}

pub(crate) fn fit_to_config<'a>(
    cx: &mut (impl TakesTurns<'a> + WritesMembers<'a> + WritesTeams<'a> + WritesSchedules<'a>),
) {
    let teams = cx.config.teams;
    teams.valid.iter().for_each(|team| cx.teams_mut().drop_stale_holds(team));
    for run in Vec::from_iter(cx.runs.rows().map(|run| run.id)) {
        match (cx.configured_team_of(run), cx.runs.is_working(run)) {
            (Some(team), true)
                if is_outranked(cx, team, run) || !projects::has_its_project(cx, team, run) =>
            {
                stand_still(cx, run)
            }
            (Some(team), true) => fit_run(cx, team, run),
            (Some(_), false) => {}
            (None, true) if teams.may_return(&cx.runs[&run].team) => stand_still(cx, run),
            (None, true) => {
                lifecycle::abort_run(cx, run, Abort::Canceled, "its team was removed from the config");
            }
            (None, false) => scheduling::stop_turns(cx, run),
        }
    }
    scheduling::retry_mended(cx);
    recurring::fit_schedules(cx);
}

/// Whether its team now has tools that its sender lacks. A run from before runs carried their sender's
/// rights has no homes, and goes on.
fn is_outranked(world: &World<'_>, team: &Team, id: RunId) -> bool {
    let run = &world.runs[&id];
    let barrier = team.barrier(world.config.asker(&run.origin));
    !run.homes.is_empty() && barrier.is_some_and(|(_, why)| !matches!(why, Barrier::Unknown(_)))
}

fn fit_run<'a>(cx: &mut (impl TakesTurns<'a> + WritesMembers<'a>), team: &Team, run: RunId) {
    end_standstill(cx, run);
    lifecycle::fit_allowance(cx, team, run);
    if cx.runs[&run].pause.is_none() {
        workflow::start_reply_clocks(cx, run);
    }
    staffing::retire_ungranted(cx, team, run);
    let attempts = cx.sessions.by().run.all(&run);
    let (jobs, tasks) = (cx.duties.by().run.all(&run), cx.tasks.by().run.all(&run));
    fit_work(cx, team, run, Work { attempts, jobs, tasks });
    lifecycle::fit_proposal(cx, team, run);
}

/// Takes a spawned member out of its run, and routes its tasks again.
pub(crate) fn remove_member<'a>(
    cx: &mut (impl TakesTurns<'a> + WritesMembers<'a>),
    team: &Team,
    run: RunId,
    name: &Name,
) {
    let kind = cx.members[&(run, name.clone())].kind.clone();
    staffing::retire(cx, team, run, name);
    // A task that was given to it by name is best left to another of its type, for a revision too.
    let mut tasks: BTreeSet<_> = cx.tasks.ids_of((run, name), &Status::ALL, TaskId(0)).collect();
    for id in &tasks {
        if let Some(kind) = kind.as_ref().filter(|_| cx.task(*id).skills.is_empty()) {
            cx.edit_task(*id, Edit::Skill(kind.clone()));
        }
    }
    tasks.extend(cx.tasks.by().for_member.iter(&run));
    let attempts = cx.sessions.by().unreplaced_for_member.all(&(run, name.clone()));
    let jobs = cx.duties.by().member.all(&(run, name.clone()));
    fit_work(cx, team, run, Work { attempts, jobs, tasks: tasks.into_iter().collect() });
}

fn fit_work<'a>(cx: &mut impl TakesTurns<'a>, team: &Team, run: RunId, work: Work) {
    // Its limits may have changed.
    cx.runs_mut().touch(run);
    for attempt in work.attempts {
        if is_outdated(cx, team, &cx.sessions[&attempt]) {
            scheduling::replace_attempt(cx, attempt);
        }
    }
    for job in work.jobs {
        let member = &cx.duties[&job].member;
        let was_lead = matches!(job, Job::Lead(_)) && !team.is_led_by(member);
        if was_lead || cx.members.member(team, run, member).is_none() {
            scheduling::dismiss(cx, &job);
        }
    }
    work.tasks.into_iter().for_each(|id| fit_task(cx, team, id));
    if team.orchestrator.is_none() {
        cx.runs_mut().set_plan_open(run, false);
        workflow::decide_by_default(cx, run, None);
    }
}

fn fit_task<'a>(cx: &mut impl WritesTasks<'a>, team: &Team, id: TaskId) {
    let task = cx.task(id);
    if task.asked_member().is_some_and(|name| cx.members.member(team, task.run, name).is_none()) {
        workflow::leave_unanswered(cx, id, "it has left the team");
    }
    let task = cx.task(id);
    // These go to their stage's new member if they are reopened.
    let follows_template = !matches!(task.status, Status::InReview | Status::Failed);
    if !matches!(task.status, Status::Completed | Status::Canceled)
        && let Some(route) = staffing::new_route(cx, team, task, follows_template)
    {
        // A command that is under way has no turn to take from anyone.
        if task.is_for_member() { cx.reassign_task(id, route) } else { cx.edit_task(id, Edit::Route(route)) }
    }
    if cx.task(id).status == Status::InReview
        && !workflow::fail_if_stage_is_gone(cx, id)
        && !workflow::review_still_applies(cx, team, cx.task(id))
    {
        workflow::begin_review(cx, id);
    }
}

fn is_outdated(world: &World<'_>, team: &Team, session: &Session) -> bool {
    let member = world.members.member(team, session.run, &session.member);
    !session.replaced
        && member.is_none_or(|member| member.agent != session.agent || Rank::of(&member) != session.rank)
}
