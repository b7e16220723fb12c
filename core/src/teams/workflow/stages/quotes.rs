//! The long texts that a stage's instructions may quote, and that are stored elsewhere.

use serde_json::Value;

use crate::base::text::Text;
use crate::teams::config::{Formula, shown};
use crate::teams::context::World;
use crate::teams::runs::Run;
use crate::teams::tasks::{SHARED_BYTES, Source, Task};
use crate::teams::workflow::order::earlier_stages;
use crate::teams::workflow::scope::output_of;

/// `shared` is what a stage keeps for its items.
pub(super) fn quotable<'t>(run: &'t Run, shared: &'t [Text]) -> Vec<(Source, &'t str)> {
    let inputs = run.inputs.iter().filter_map(|(name, it)| Some((Source::Input(name.clone()), it.as_str()?)));
    let shared = shared.iter().enumerate().map(|(place, text)| (Source::Stage(place), &**text));
    [(Source::Goal, &*run.goal)].into_iter().chain(inputs).chain(shared).collect()
}

/// What a stage keeps already, and the long texts from earlier stages that both `samples` of its items'
/// instructions quote. An earlier stage may be redone, so its own result cannot be referred to.
pub(super) fn shared_by(
    world: &World<'_>,
    whole: &Task,
    template: &Formula,
    samples: [&str; 2],
) -> Vec<Text> {
    let is_read = |earlier: &&Task| {
        earlier.stage.as_ref().is_some_and(|name| template.paths_in("stages", name.as_str()).next().is_some())
    };
    let earlier = earlier_stages(&world.tasks, whole.id).into_iter().map(|id| world.task(id));
    let mut values = Vec::from_iter(earlier.filter(is_read).map(|stage| output_of(world, stage)));
    let mut shared = whole.flow.shared.clone();
    while let Some(value) = values.pop() {
        let text = shown(&value);
        if text.len() < SHARED_BYTES || shared.iter().any(|known| **known == text) {
            continue;
        }
        match value {
            _ if samples.iter().all(|sample| sample.contains(&text)) => shared.push(text.into()),
            Value::Array(items) => values.extend(items),
            Value::Object(fields) => values.extend(fields.into_values()),
            _ => {}
        }
    }
    shared
}
