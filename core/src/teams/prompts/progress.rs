//! The sentences of a run's progress notices.

use super::notices;
use crate::base::ids::{RunId, TaskId};
use crate::teams::config::NotifyLevel;
use crate::teams::context::{Event, World};
use crate::teams::tasks::{Status, Task, TaskEvent};

/// The run that an event is progress in, the level at which a team reports it, and its sentence.
pub(crate) fn progress_in(world: &World<'_>, event: &Event) -> Option<(RunId, NotifyLevel, String)> {
    let of_task = |id: TaskId, level, sentence: &dyn Fn(&Task) -> String| {
        Some((world.task(id).run, level, sentence(world.task(id))))
    };
    let title = |task: &Task| task.title(60);
    match *event {
        Event::Task(TaskEvent::Started(id)) => of_task(id, NotifyLevel::All, &|task| {
            format!("{} started {id} ({}).", task.assignee, title(task))
        }),
        Event::Task(TaskEvent::Moved { id, to: Status::Completed, .. }) => {
            match world.task(id).stage.as_ref().filter(|_| world.task(id).whole().is_none()) {
                Some(stage) => of_task(id, NotifyLevel::Milestones, &|task| {
                    format!("Stage {stage} is {}.", if task.flow.is_skipped { "skipped" } else { "done" })
                }),
                None => of_task(id, NotifyLevel::All, &|task| {
                    format!("{} finished {id} ({}).", task.doer(), title(task))
                }),
            }
        }
        Event::Escalated(id) => of_task(id, NotifyLevel::All, &|task| {
            let cause = notices::excerpt(task.message.as_deref().unwrap_or_default(), 200, id);
            format!("{} by {} failed: {cause}", task.id_and_name(), task.doer())
        }),
        Event::SentBack(id) => of_task(id, NotifyLevel::Milestones, &|task| {
            format!("{} goes back to {} for a revision.", task.id_and_name(), task.doer())
        }),
        Event::LoopedBack { failed, target } => {
            let (stage, redone) = (world.task(failed).stage.as_ref()?, world.task(target).stage.as_ref()?);
            of_task(failed, NotifyLevel::Milestones, &|_| {
                format!("Stage {stage} failed, so {redone} is being redone.")
            })
        }
        // A plan that needs approval is posted when it is whole.
        Event::Planned { run, ref tasks, is_first } if !world.runs[&run].plan_needs_approval => {
            let tasks = Vec::from_iter(tasks.iter().map(|id| world.task(*id)));
            Some((run, NotifyLevel::Milestones, notices::plan(&tasks, is_first)))
        }
        Event::PlanCutShort { run, ref lead, ref cause } => Some((
            run,
            NotifyLevel::Result,
            format!("The plan may be incomplete, as {lead} could not finish it: {cause}."),
        )),
        Event::MemberJoined { run, ref name } => {
            Some((run, NotifyLevel::All, format!("{name} joined the run.")))
        }
        Event::MemberUnavailable { run, ref cause } => Some((run, NotifyLevel::Milestones, cause.clone())),
        _ => None,
    }
}
