//! The user's commands and git. None is run: each takes its assumed time, and the dice say how it ends.

use serde_json::{Value, json};
use troupe_core::git::{GitJob, GitStep};
use troupe_core::{CheckOutcome, calls};

use super::members::output_of;
use super::scene::Scene;
use crate::rehearse::values::as_text;
use crate::simulate::git::report;

const WHO: &str = "a command";
const TIMED_OUT: &str = "It ran out of time";

/// A gate's or a project's `verify`, or a stage's `run`.
pub(super) struct Check {
    pub id: String,
    pub ms: u64,
    task: String,
    /// The stage whose `run` it is.
    stage: Option<usize>,
    is_killed: bool,
}

impl Check {
    pub fn begin(scene: &mut Scene<'_>, id: String, task: String, timeout_ms: u64, is_run: bool) -> Self {
        let (stage, (ms, is_killed)) = (scene.stage_of(&task).filter(|_| is_run), time(scene, timeout_ms));
        if let Some(stage) = stage {
            scene.record.stages.insert(stage);
            scene.record.members.extend(scene.script.team.stages[stage].candidates.first());
        }
        let check = Self { id, ms, task, stage, is_killed };
        scene.tell(WHO, |scene| format!("starts: {}", check.title(scene)));
        check
    }

    pub fn title(&self, scene: &mut Scene<'_>) -> String {
        format!("{}{}", if self.stage.is_some() { "" } else { "verify of " }, scene.title(&self.task))
    }

    pub fn end(self, scene: &mut Scene<'_>) {
        let stage = self.stage.map(|place| (place, &scene.script.team.stages[place]));
        let is_redone = match stage {
            // With a `fail_if`, it is the output that sends work back.
            Some((_, stage)) => stage.has_handler && stage.fail_if.is_none(),
            None => scene.is_redone(&self.task),
        };
        let (verb, outcome, output) = match stage {
            _ if self.is_killed => ("runs out of time", CheckOutcome::Unclear, TIMED_OUT.to_owned()),
            _ if scene.dice.rejects(is_redone) => ("fails", CheckOutcome::Failed, "It failed".to_owned()),
            Some((place, stage)) if stage.schema.is_some() => {
                ("passes", CheckOutcome::Passed, output_of(scene, place).to_string())
            }
            Some((place, _)) => ("passes", CheckOutcome::Passed, as_text(&output_of(scene, place))),
            None => ("passes", CheckOutcome::Passed, String::new()),
        };
        scene.tell(WHO, |scene| match stage.is_some_and(|(place, _)| scene.script.shapes.matters(place)) {
            true => format!("{verb}: {}: {output}", self.title(scene)),
            false => format!("{verb}: {}", self.title(scene)),
        });
        scene.send(calls::check_ended(&self.id, outcome, &output));
    }
}

/// A job in a project's repository. Only its `setup` takes any time.
pub(super) struct GitWork {
    pub id: String,
    pub ms: u64,
    job: Box<GitJob>,
    is_killed: bool,
}

impl GitWork {
    pub fn begin(scene: &mut Scene<'_>, id: String, job: Box<GitJob>) -> Self {
        let fresh = match &job.step {
            GitStep::Prepare { worktree, furnishing, afresh, .. } => {
                Some(furnishing).filter(|_| scene.worktrees.insert(worktree.clone()) || *afresh)
            }
            GitStep::Stage { furnishing, .. } => Some(furnishing),
            _ => None,
        };
        let (ms, is_killed) = fresh.filter(|it| !it.setup.is_empty()).map_or((0, false), |furnishing| {
            scene.tell(WHO, |_| "starts: setup".to_owned());
            time(scene, furnishing.timeout_ms)
        });
        Self { id, ms, job, is_killed }
    }

    pub fn end(self, scene: &mut Scene<'_>) {
        let mishap = match self.job.step {
            GitStep::Stage { .. } if self.is_killed => {
                json!({ "outcome": "setup_failed", "output": TIMED_OUT })
            }
            _ if self.is_killed => json!({ "outcome": "failed", "cause": "setup ran out of time" }),
            GitStep::Merge { .. } if scene.dice.mishap() => {
                json!({ "outcome": "conflicted", "files": ["file"] })
            }
            _ => Value::Null,
        };
        let report = report(&self.id, &self.job, mishap).expect("each of these is a report");
        scene.send(calls::git_ended(&self.id, report));
    }
}

/// How long a command runs, and whether that is because it is killed.
fn time(scene: &mut Scene<'_>, timeout_ms: u64) -> (u64, bool) {
    let ms = scene.dice.duration(scene.script.assumed.command_seconds);
    scene.record.usage.command_ms = scene.record.usage.command_ms.max(ms);
    (ms.min(timeout_ms), ms > timeout_ms)
}
