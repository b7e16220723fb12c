//! The approver's word, which is a member's or a person's.

use crate::base::ids::{RunId, TaskId};
use crate::teams::config::{Approver, Gate};
use crate::teams::context::{World, WritesTasks};
use crate::teams::tasks::{Edit, Task, Waiting};
use crate::teams::terms::Job;

/// Who must approve this task. An approver's own work needs no second word from them.
pub(crate) fn approver_of(gate: &Gate, task: &Task) -> Option<Approver> {
    let author = task.submitted_by.clone().filter(|_| task.is_for_member()).map(Approver::Member);
    gate.keeper().filter(|keeper| author.as_ref() != Some(keeper))
}

pub(super) fn ask_approver<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, approver: Approver) {
    match approver {
        // The approver is asked once there is something to read.
        _ if cx.task(id).awaits_words.is_some() => {}
        Approver::Human => ask_person_to_approve(cx, id, None),
        Approver::Member(approver) => cx.edit_task(id, Edit::Wait(Waiting::Approver(approver))),
    }
}

/// `instead_of` says why, when the approver is a member who did not decide.
pub(crate) fn ask_person_to_approve<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, instead_of: Option<&str>) {
    let said = instead_of.and_then(|_| cx.duties.said_for(&Job::Review(id)));
    cx.edit_task(id, Edit::StopWaiting);
    cx.edit_task(id, Edit::AskPerson { comment: said.as_deref(), instead_of });
}

/// The tasks that were handed in to a gate, and then canceled on purpose.
pub(crate) fn canceled_at_gate<'s>(world: &'s World<'_>, run: RunId) -> impl Iterator<Item = &'s Task> {
    let team = world.configured_team_of(run);
    let project = team.zip(world.branches.get(&run)).and_then(|(team, branch)| team.project(&branch.project));
    let is_gated = team.is_some_and(|team| team.workflow.needs_a_task(None))
        || project.is_some_and(|it| it.verify.is_some());
    world
        .tasks
        .of_run(run)
        .filter(move |task| is_gated && task.dropped && task.submitted_by.is_some() && !task.is_left_out())
}
