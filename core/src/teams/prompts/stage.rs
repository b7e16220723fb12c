//! What a member is told of its stage: the instructions, its item, the inputs, and the form of its output.

use serde_json::Value;

use super::sections::{Sections, bounded, fair_share};
use crate::base::text::{Text, list};
use crate::teams::config::shown;
use crate::teams::context::World;
use crate::teams::tasks::{Note, Task};
use crate::teams::terms::{Author, Job};

pub(super) fn instructions_of(world: &World<'_>, task: &Task) -> Option<Text> {
    world.whole_instructions(task).unwrap_or_else(|why| Some(why.to_string().into()))
}

/// An item is left out if the instructions have put it in.
pub(super) fn add_item(world: &World<'_>, message: &mut Sections, task: &Task) {
    let template = world.stage_of(task).and_then(|stage| stage.instructions.as_ref());
    if let Some(item) = task.flow.item.as_ref().filter(|_| template.is_none_or(|it| !it.reads_any("item"))) {
        let text = Some(shown(&item.value)).filter(|text| !text.trim().is_empty());
        message.quote(
            "The item. Other tasks do the rest of the list",
            &text.unwrap_or_else(|| item.value.to_string()),
        );
    }
}

/// A stage's instructions say which inputs matter. Any other work is shown them all, but for an item's list.
pub(super) fn add_inputs(world: &World<'_>, message: &mut Sections, job: &Job, most: usize) {
    let (run, task) = (world.duties[job].run, job.task().map(|id| world.task(id)));
    let list = task.and_then(|task| world.stage_of(task)?.for_each.as_ref());
    let is_wanted = |(name, _): &(&String, &Value)| {
        task.is_none_or(|task| task.flow.instructions.is_none())
            && list.is_none_or(|list| list.paths_in("inputs", name).next().is_none())
    };
    let inputs = world.team_of(run).with_defaults(&world.runs[&run].inputs).filter(is_wanted);
    let inputs = Vec::from_iter(inputs.map(|(name, value)| (name, shown(value))));
    let share = fair_share(inputs.iter().map(|(_, text)| text.chars().count()), most);
    let line =
        |(name, text): &(&String, String)| format!("{name}: {}", bounded(text, share, "team_run status"));
    message.add_lines("Inputs", inputs.iter().map(line));
}

/// For whoever judges what a command did.
pub(super) fn command_of(world: &World<'_>, task: &Task) -> Option<String> {
    command_in(world, task).map(|command| format!("It ran this command: {command}"))
}

pub(super) fn command_in(world: &World<'_>, task: &Task) -> Option<String> {
    let team = world.runs.get(&task.run).and_then(|run| world.config.teams.get(&run.team))?;
    let run = team.workflow.stage(task.stage.as_ref()?)?.run.as_ref()?;
    Some(run.command.join(" "))
}

/// An item has those of its stage too. Advice that is also its feedback is not shown twice.
pub(super) fn notes_for<'w>(world: &'w World<'_>, task: &'w Task) -> impl Iterator<Item = &'w Note> {
    let is_feedback = |note: &Note| {
        note.from == Author::Person && task.feedback.as_ref().is_some_and(|it| it.ends_with(&*note.text))
    };
    let all = task.whole().into_iter().flat_map(|whole| &world.task(whole).notes).chain(&task.notes);
    all.filter(move |note| !is_feedback(note))
}

pub(super) fn add_schema(world: &World<'_>, message: &mut Sections, task: &Task) {
    let Some(schema) = world.stage_of(task).and_then(|stage| stage.output.as_ref()) else { return };
    message.add("Your output must fit this JSON Schema", &schema.written.to_string());
    message.quote("Why your last reply was refused", task.flow.misfit.as_deref().unwrap_or_default());
}

/// A small model tends to wrap its answer in the schema's own keys, unless it is told which keys to write.
pub(super) fn ask_for_json(world: &World<'_>, task: &Task) -> Option<String> {
    let schema = &world.stage_of(task)?.output.as_ref()?.written;
    let form = match fixed_keys(schema) {
        Some(keys) => format!("a JSON object with these keys: {}", list(keys)),
        None => "JSON that fits the schema. Do not repeat the schema".to_owned(),
    };
    Some(format!("Reply with only your answer, as {form}."))
}

/// None unless it asks for an object that has all of its properties.
fn fixed_keys(schema: &Value) -> Option<&Vec<Value>> {
    let (properties, required) = (schema["properties"].as_object()?, schema["required"].as_array()?);
    let is_fixed = !required.is_empty() && properties.keys().all(|key| required.iter().any(|it| it == key));
    (schema["type"] == "object" && is_fixed).then_some(required)
}
