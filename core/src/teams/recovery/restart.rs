//! Replaces the turns, the checks and the git jobs that the last process left.

use super::fitting::fit_to_config;
use crate::base::ids::RunId;
use crate::teams::context::{TakesTurns, WritesMembers, WritesSchedules, WritesTeams};
use crate::teams::tasks::Waiting;
use crate::teams::{lifecycle, projects, recurring, scheduling, workflow};

pub(crate) fn recover<'a>(
    cx: &mut (impl TakesTurns<'a> + WritesMembers<'a> + WritesTeams<'a> + WritesSchedules<'a>),
) {
    let runs = Vec::from_iter(cx.runs.rows().map(|run| run.id));
    let checking = runs.iter().flat_map(|run| cx.tasks.by().checking.iter(run));
    let checks = Vec::from_iter(checking.map(|id| (*id, cx.task(*id).waiting.clone())));
    projects::restart_operations(cx);
    recurring::restart_polls(cx);
    let is_busy = |run: &&RunId| cx.sessions.by().running_in_run.any(run) || cx.tasks.by().checking.any(run);
    let busy = Vec::from_iter(runs.iter().filter(is_busy).copied());
    fit_to_config(cx);
    for run in busy {
        if cx.can_move(run) {
            lifecycle::count_restart(cx, run);
        }
    }
    for run in runs {
        for attempt in cx.sessions.by().running_in_run.all(&run) {
            scheduling::interrupt(
                cx,
                attempt,
                "the gateway restarted, so part of the work may already be done",
            );
        }
    }
    for (id, before) in checks {
        match before {
            _ if cx.task(id).waiting != before => {}
            Some(Waiting::Command { .. }) => workflow::stop_command(cx, id, "the gateway restarted"),
            _ => workflow::begin_review(cx, id),
        }
    }
}
