//! What a member does in a turn that gets as far as acting: its work, a review, or an answer.

use serde_json::{Value, json};
use troupe_core::calls::{self, NewTask};
use troupe_core::rehearsal::{Condition, holds};
use troupe_core::view::{DeliverableKind, TaskStatus};

use super::scene::Scene;
use super::turns::Turn;
use crate::rehearse::dice::Fault;
use crate::rehearse::values::as_text;

/// How many outputs are tried for one that a `fail_if` judges as wanted.
const TRIES: usize = 40;

/// Gives its last words, if those are its result.
pub(super) fn work(scene: &mut Scene<'_>, turn: &Turn, task: &str) -> Option<String> {
    let (team, stage) = (&scene.script.team, scene.stage_of(task));
    if turn.has_tools && stops_short(scene, turn, task, stage) {
        return None;
    }
    if team.orchestrator.is_none() && team.stages.is_empty() && turn.has_tools && scene.tasks.len() == 1 {
        share_out(scene, turn);
    }
    let output = stage.map_or_else(|| json!("The work is done"), |stage| output_of(scene, stage));
    let has_schema = stage.is_some_and(|stage| team.stages[stage].schema.is_some());
    let text = if has_schema { output.to_string() } else { as_text(&output) };
    scene.tell(&turn.member, |scene| match stage.is_some_and(|stage| scene.script.shapes.matters(stage)) {
        true => format!("hands in {}: {text}", scene.title(task)),
        false => format!("hands in {}", scene.title(task)),
    });
    if !turn.has_tools || (turn.replies && !team.asks_for_deliverables) {
        return Some(text);
    }
    let call = calls::update_task(&turn.origin, task).status(TaskStatus::Completed);
    let call = if has_schema { call.output(&output) } else { call.result(&text) };
    scene.send(match team.asks_for_deliverables {
        true => call.deliverable(DeliverableKind::Artifact, &format!("The work as of {} ms", scene.now_ms)),
        false => call,
    });
    None
}

/// Whether it fails its task or asks a question, in place of handing in. A gate may forbid either.
fn stops_short(scene: &mut Scene<'_>, turn: &Turn, task: &str, stage: Option<usize>) -> bool {
    let (team, update) = (&scene.script.team, || calls::update_task(&turn.origin, task));
    // With a `fail_if`, it is the output that sends work back.
    let judges =
        stage.is_some_and(|stage| team.stages[stage].has_handler && team.stages[stage].fail_if.is_none());
    if turn.fault == Some(Fault::GivingUp) || (judges && scene.dice.rejects(true)) {
        scene.tell(&turn.member, |scene| format!("fails {}", scene.title(task)));
        return scene.send(update().status(TaskStatus::Failed).message("It is not good enough"));
    }
    if turn.fault == Some(Fault::Question) {
        scene.tell(&turn.member, |_| "asks a question".to_owned());
        return scene.send(update().status(TaskStatus::InputRequired).message("Which way?"));
    }
    let Some(teammate) = team.members.iter().find(|member| member.name != turn.member) else { return false };
    if !scene.dice.asks_teammate() {
        return false;
    }
    scene.tell(&turn.member, |_| format!("asks {}", teammate.name));
    scene.question = Some((turn.member.clone(), scene.now_ms));
    scene.send(calls::ask_member(&turn.origin, &teammate.name, "Which way?"))
}

/// The peer who has the goal adds tasks, and aims each at a teammate as well as it may.
fn share_out(scene: &mut Scene<'_>, turn: &Turn) {
    let members = &scene.script.team.members;
    let can_delegate = scene.place_of_member(&turn.member).is_some_and(|place| members[place].can_delegate);
    let teammates = Vec::from_iter(members.iter().filter(|member| member.name != turn.member));
    for number in 1..scene.dice.between(1, scene.dice.most_tasks()) {
        let Some(teammate) = scene.dice.pick(&teammates) else { return };
        let task = NewTask::new(format!("Part {number}"));
        let task = if can_delegate { task.assign_to(&teammate.name) } else { task.skills(&teammate.skills) };
        scene.tell(&turn.member, |_| "adds a task".to_owned());
        scene.send(calls::create_tasks(&turn.origin, [task]));
    }
}

/// An output that fits the stage's schema. The dice say whether its `fail_if` is to hold.
pub(super) fn output_of(scene: &mut Scene<'_>, place: usize) -> Value {
    let (script, stage) = (scene.script, &scene.script.team.stages[place]);
    let is_to_fail = stage.fail_if.is_some() && scene.dice.rejects(stage.has_handler);
    for _ in 0..TRIES {
        let output = script.shapes.output(script.config, script.place, place, &mut scene.dice);
        scene.values["stages"][&stage.name] = json!({ "output": output, "skipped": false });
        scene.values["output"] = output;
        let fails = holds(script.config, script.place, place, Condition::FailIf, &scene.values);
        if fails.is_none_or(|fails| fails == is_to_fail) {
            break;
        }
    }
    scene.values["output"].take()
}

pub(super) fn review(scene: &mut Scene<'_>, turn: &Turn, task: &str) {
    let is_redone = scene.is_redone(task);
    let (verb, status, words) = match scene.dice.rejects(is_redone) {
        true => ("rejects", TaskStatus::RevisionRequested, "Mend it"),
        false => ("approves", TaskStatus::Completed, "It is good"),
    };
    scene.tell(&turn.member, |scene| format!("{verb} {}", scene.title(task)));
    scene.send(calls::update_task(&turn.origin, task).status(status).message(words));
}

/// Gives its last words, if those are its answer.
pub(super) fn reply(scene: &mut Scene<'_>, turn: &Turn) -> Option<String> {
    let ((asker, asked_at_ms), answer) = (scene.question.take()?, "Take the first way");
    scene.record.usage.reply_ms = scene.now_ms - asked_at_ms;
    scene.tell(&turn.member, |_| format!("answers {asker}"));
    if !turn.has_tools {
        return Some(answer.to_owned());
    }
    scene.send(calls::send_message(&turn.origin, &asker, answer));
    None
}
