//! `/team pause` and `/team resume`.

use super::{if_given, require_movable, take_up_again};
use crate::base::refusal::{Result, refuse};
use crate::base::text::count;
use crate::protocol::RunStatus;
use crate::protocol::teams::runs::ResumeRun;
use crate::protocol::teams::steering::{PauseRun, Steered};
use crate::teams::commands::rights::Permit;
use crate::teams::context::{TakesTurns, WritesMembers, WritesRuns, WritesTasks};
use crate::teams::prompts::{self, costs, notices};
use crate::teams::runs::{Run, RunEnd};
use crate::teams::tasks::Status;
use crate::teams::{lifecycle, scheduling, workflow};

pub(in crate::teams::commands) fn pause<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    permit: &Permit<'_>,
    _: PauseRun,
) -> Result<Steered> {
    let (run, id) = (permit.run(), permit.run().id);
    require_movable(cx, id)?;
    // A pause for money can end by itself, so it gives way.
    if run.is_paused_by_person() || run.may_crash_gateway() {
        refuse!(Conflict, "Run {id} is already paused. /team resume {id} lets it go on.");
    }
    lifecycle::pause_for_person(cx, id);
    let text = match cx.sessions.by().running_in_run.count(&id) + cx.tasks.by().checking.count(&id) {
        0 => format!("Paused {id}."),
        _ => format!("Paused {id}. What is under way finishes, and nothing new starts."),
    };
    Ok(Steered { text, attached: Vec::new() })
}

pub(in crate::teams::commands) fn resume<'a>(
    cx: &mut (impl TakesTurns<'a> + WritesMembers<'a>),
    permit: &Permit<'_>,
    ResumeRun { advice, attachments }: ResumeRun,
) -> Result<Steered> {
    let old = permit.run().id;
    let run = match permit.run().status() {
        RunStatus::Working => require_movable(cx, old).map(|()| old)?,
        _ if permit.run().end.as_ref().is_some_and(RunEnd::is_all_skipped) => refuse!(
            Conflict,
            "Every task of {old} was skipped, so there is nothing to resume. /team redo with a task's id has that done."
        ),
        RunStatus::Failed | RunStatus::Canceled => take_up_again(cx, permit)?,
        RunStatus::Completed => refuse!(
            Conflict,
            "Run {old} is complete, so there is nothing to resume. /team redo with a task's id has that done again."
        ),
    };
    // Before any turn starts, so that each briefing has it.
    let advice = if_given(&advice).or((!attachments.is_empty()).then_some("See the attached files."));
    let attached = advice.map(|advice| workflow::tell(cx, run, advice, &attachments)).transpose()?;
    let kept = count(
        cx.tasks.by().status.count(&(run, Status::Completed)) - cx.tasks.missing(run).count(),
        "completed task",
    );
    let mut text =
        if run == old { go_on(cx, permit)? } else { format!("Resumed {old} as {run}, keeping {kept}.") };
    text.extend(advice.map(|_| " Members see your advice."));
    Ok(Steered { text, attached: attached.unwrap_or_default() })
}

/// Lets a live run past what holds it, and says so.
fn go_on<'a>(cx: &mut impl TakesTurns<'a>, permit: &Permit<'_>) -> Result<String> {
    let (team, run) = (permit.team(), permit.run());
    if run.is_paused_by_person() {
        return Ok(end_own_pause(cx, run));
    }
    let mut notice = None;
    if run.has_used_allowance(team) {
        lifecycle::let_go_on(cx, run.id);
        notice = Some(notices::goes_on(run, team));
    }
    if run.pause.is_some() || cx.limits_reached(run.id).next().is_some() {
        notice = Some(costs::let_past(team, run.id, &lifecycle::lift_pause(cx, permit.asker, run.id)?));
    }
    if notice.is_none() && scheduling::retry_for(cx, run.id) {
        notice = Some(format!("{} {} tries its provider again now.", team.name, run.id));
    }
    notice.map_or_else(|| still_working(run), Ok)
}

/// It lets the run past no limit, since the person has not been told of any.
fn end_own_pause<'a>(cx: &mut impl TakesTurns<'a>, run: &Run) -> String {
    let id = run.id;
    lifecycle::end_pause(cx, id);
    scheduling::settle(cx);
    match prompts::halt_of(cx, &cx.runs[&id]) {
        Some(halt) => format!("{} {id} is no longer paused by a person. {halt}", run.team),
        None => format!("{} {id} goes on.", run.team),
    }
}

fn still_working(run: &Run) -> Result<String> {
    let need = prompts::proposals::awaited(run).map(|need| format!(" {need}"));
    refuse!(Conflict, "Run {} is still working.{}", run.id, need.unwrap_or_default())
}
