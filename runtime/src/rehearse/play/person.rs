//! The person whom a run asks. They always answer, and always let a paused run go on.

use troupe_core::calls;
use troupe_core::rehearsal::operator;
use troupe_core::view::Need;

use super::record::Errand;
use super::scene::Scene;

pub(super) const WHO: &str = "a person";

/// False for what no play brings about, such as a member that someone has stopped.
pub(super) fn is_called(scene: &mut Scene<'_>, need: &Need) -> bool {
    scene.record.errands.push(match need {
        Need::Approval { .. } | Need::Plan { .. } | Need::Result { .. } => Errand::Approval,
        Need::Answer { .. } => Errand::Answer,
        Need::Resume { .. } => Errand::Resume,
        _ => return false,
    });
    scene.tell(WHO, |scene| format!("is needed: {}", title(scene, need)));
    true
}

pub(super) fn title(scene: &mut Scene<'_>, need: &Need) -> String {
    match need {
        Need::Approval { task, .. } => format!("approval of {}", scene.title(task)),
        Need::Answer { task, .. } => format!("an answer for {}", scene.title(task)),
        Need::Plan { .. } => "approval of the plan".to_owned(),
        Need::Result { .. } => "approval of the result".to_owned(),
        _ => "leave to go on".to_owned(),
    }
}

pub(super) fn answer(scene: &mut Scene<'_>, need: &Need) {
    let run = scene.run.clone();
    match need {
        Need::Approval { task, .. } => {
            let is_redone = scene.is_redone(task);
            judge(scene, task, is_redone)
        }
        Need::Plan { .. } | Need::Result { .. } => judge(scene, &run, true),
        // A command that was cut off takes this word, and a member any.
        Need::Answer { task, .. } => write(scene, &format!("answer {task} again")),
        _ => write(scene, &format!("resume {run}")),
    };
}

/// A rejection is refused if the run could not pay for it. They then take the work as it is.
fn judge(scene: &mut Scene<'_>, id: &str, is_redone: bool) -> bool {
    (scene.dice.rejects(is_redone) && write(scene, &format!("reject {id} Mend it")))
        || write(scene, &format!("approve {id}"))
}

fn write(scene: &mut Scene<'_>, line: &str) -> bool {
    scene.tell(WHO, |_| format!("writes /team {line}"));
    scene.send(calls::command(&operator(), "team", line, true))
}
