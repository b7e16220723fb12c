//! One play: a run from its start to its end, on an engine of its own.

mod commands;
mod host;
mod lead;
mod members;
mod person;
mod record;
mod scene;
mod store;
mod turns;

use troupe_core::calls;
use troupe_core::rehearsal::operator;
use troupe_core::view::Part;

pub(super) use self::record::{Ending, Errand, Moment, Record, Span};
use self::scene::Scene;
use super::dice::{Dice, Weather};
use super::script::Script;
use super::values::{as_text, is_same_name};

pub(super) fn play(script: &Script<'_>, seed: u64, is_watched: bool) -> Result<Record, String> {
    let mut scene = perform(script, seed, None, is_watched)?;
    let chances = scene.dice.chances;
    // That has counted the places where the one rework or question can come. The seeds share those out.
    if let Some(taken) = (seed / 10).checked_rem(chances) {
        scene = perform(script, seed, Some(taken), is_watched)?;
    }
    if Weather::of(seed) == Weather::Calm && !script.team.stages.is_empty() {
        note_skipped_stages(&mut scene);
    }
    Ok(Record { seed, chances, ..scene.record })
}

fn perform<'a>(
    script: &'a Script<'a>,
    seed: u64,
    taken: Option<u64>,
    is_watched: bool,
) -> Result<Scene<'a>, String> {
    let mut scene = Scene::new(script, Dice::new(seed, script.assumed, taken), is_watched);
    start(&mut scene)?;
    if Weather::of(seed) == Weather::Calm && !script.team.stages.is_empty() {
        note_routes(&mut scene);
    }
    host::carry_on(&mut scene);
    Ok(scene)
}

fn start(scene: &mut Scene<'_>) -> Result<(), String> {
    let Script { team, shapes, assumed, .. } = scene.script;
    let (mut call, mut words) = (calls::start_run(&operator(), &team.name, "Rehearse"), String::new());
    if let Some(project) = scene.dice.pick(&team.projects) {
        (call, words) = (call.project(project), format!(", project {project}"));
    }
    for (place, input) in team.inputs.iter().enumerate() {
        let given = assumed.inputs.iter().rfind(|(name, _)| is_same_name(name, &input.name));
        let value = match given {
            Some((_, text)) => Some(serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into())),
            None => shapes.input(place, input, &mut scene.dice),
        };
        if let Some(text) = given.map(|(_, text)| text.clone()).or(value.as_ref().map(as_text)) {
            words += &format!(", {}={text}", input.name);
            call = call.input(&input.name, text);
        }
        scene.values["inputs"][&input.name] = value.or(input.default.clone()).into();
    }
    scene.tell("a person", |_| format!("starts the run{words}"));
    scene.run = scene.call(call).map_err(|why| format!("Team {} cannot start: {why}", team.name))?.run;
    Ok(())
}

fn note_routes(scene: &mut Scene<'_>) {
    for task in scene.all_tasks().iter().filter(|task| !matches!(task.part, Some(Part::Item { .. }))) {
        if let Some((stage, member)) = scene.place_of_stage(task).zip(scene.place_of_member(&task.assignee)) {
            scene.record.routes.insert(stage, member);
        }
    }
}

fn note_skipped_stages(scene: &mut Scene<'_>) {
    for task in scene.all_tasks().iter().filter(|task| matches!(task.part, Some(Part::Skipped { .. }))) {
        scene.record.skipped.extend(scene.place_of_stage(task));
    }
}
