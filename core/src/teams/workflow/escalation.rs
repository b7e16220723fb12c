//! Failures and questions: who is asked to decide, and what happens when they do not.

use super::dependents::cancel_task;
use crate::base::ids::{RunId, TaskId};
use crate::base::text::Text;
use crate::teams::context::{Event, WritesTasks};
use crate::teams::tasks::{Edit, Status, Transition, Waiting};

/// How many failures and questions one briefing puts before the orchestrator.
const DECISIONS_PER_TURN: usize = 20;

/// Puts a FAILED task before the orchestrator. Without one it stays open to a retry by its
/// creator or the requester while the run lasts, unless its attempts are used up.
pub(crate) fn escalate_failure<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, attempts_exhausted: bool) {
    let run = cx.task(id).run;
    cx.announce(Event::Escalated(id));
    // Its stage decides what an item's failure means.
    if cx.task(id).whole().is_some() {
        return;
    }
    if cx.team_of(run).orchestrator.is_some() {
        cx.edit_task(id, Edit::Wait(Waiting::Orchestrator { told: false }));
    } else if attempts_exhausted && cx.tasks.by().active(run).next().is_some() {
        give_up(cx, id);
    }
}

/// Fails a stage for a cause that is in the config or the inputs. No handler runs, as it would only come again.
pub(super) fn fail_unworkable<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, cause: &str) {
    cx.move_task(id, Transition::Fail { cause, teaches: false });
    escalate_failure(cx, id, false);
}

/// A stage that says more than who does it cannot be done, or passed, without its config.
pub(crate) fn fail_if_stage_is_gone<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) -> bool {
    let is_gone = cx.task(id).flow.is_scripted && cx.stage_of(cx.task(id)).is_none();
    if is_gone {
        fail_unworkable(cx, id, "the config no longer has this stage");
    }
    is_gone
}

fn give_up<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) {
    cancel_task(cx, id, "given up");
}

/// Puts a task's question before the orchestrator, or else a person.
pub(crate) fn escalate_question<'a>(
    cx: &mut impl WritesTasks<'a>,
    id: TaskId,
    question: &str,
    choices: &[Text],
) {
    let listed = (1..).zip(choices).map(|(number, choice)| format!("\n{number}. {choice}"));
    let question = &format!("{question}{}", String::from_iter(listed));
    cx.move_task(id, Transition::Ask { question, choices, of: None });
    let task = cx.task(id);
    match &cx.team_of(task.run).orchestrator {
        Some(lead) if *lead != task.assignee => {
            cx.edit_task(id, Edit::Wait(Waiting::Orchestrator { told: false }))
        }
        _ => cx.edit_task(id, Edit::AskPerson { comment: None, instead_of: None }),
    }
}

/// Chooses what the turn that the orchestrator is about to take must decide on.
pub(crate) fn put_before_orchestrator<'a>(cx: &mut impl WritesTasks<'a>, run: RunId) {
    for id in Vec::from_iter(cx.tasks.by().for_orchestrator.iter(&run).take(DECISIONS_PER_TURN).copied()) {
        cx.edit_task(id, Edit::Wait(Waiting::Orchestrator { told: true }));
    }
}

/// Settles what the orchestrator was told of and left open, or all that waits if it is gone:
/// a failure is given up, and a question goes on to the requester.
pub(crate) fn decide_by_default<'a>(cx: &mut impl WritesTasks<'a>, run: RunId, lead_said: Option<&str>) {
    let is_gone = cx.team_of(run).orchestrator.is_none();
    for id in cx.tasks.by().for_orchestrator.all(&run) {
        match (&cx.task(id).waiting, cx.task(id).status) {
            (Some(Waiting::Orchestrator { told }), _) if !told && !is_gone => {}
            (_, Status::Failed) => give_up(cx, id),
            (_, Status::InputRequired) => {
                cx.edit_task(id, Edit::AskPerson { comment: lead_said, instead_of: None })
            }
            _ => {}
        }
    }
}
