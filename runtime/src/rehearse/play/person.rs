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
        Need::Approval { .. } => Errand::Approval,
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
        _ => "leave to go on".to_owned(),
    }
}

pub(super) fn answer(scene: &mut Scene<'_>, need: &Need) {
    let line = match need {
        Need::Approval { task, .. } => {
            let is_redone = scene.is_redone(task);
            verdict(task, scene.dice.rejects(is_redone))
        }
        // A command that was cut off takes this word, and a member any.
        Need::Answer { task, .. } => format!("answer {task} again"),
        _ => format!("resume {}", scene.run),
    };
    scene.tell(WHO, |_| format!("writes /team {line}"));
    scene.send(calls::command(&operator(), "team", &line, true));
}

fn verdict(id: &str, rejects: bool) -> String {
    if rejects { format!("reject {id} Mend it") } else { format!("approve {id}") }
}
