//! The values that a stage's command gets. None is ever part of its command line.
//!
//! The command in a stage's `run` gets its values as variables, and never on its command line.
//!
//! | Variable | Holds |
//! |---|---|
//! | `TROUPE_GOAL`, `TROUPE_RUN` | The goal, and the run's id |
//! | `TROUPE_INPUT_PART` | The input `part` |
//! | `TROUPE_STAGE_PICK_VENDOR` | The output of the earlier stage `pick-vendor`. It is unset if that was skipped. |
//! | `TROUPE_ITEM` | Its item. The list that the item came from is then left out. |
//! | `TROUPE_LAST_RESULT`, `TROUPE_ONLY_IF` | In a schedule's run, its last result and what its `only_if` printed. Each is empty if there is none. |
//! | Any of these with `_FILE` added | The path of a file with the same value, which lasts as long as the command |
//! | `TROUPE_ATTACHMENTS` | The folder of the run's attachments, if it has any |
//!
//! A value always has its file. The variable itself is unset, and never cut, if the value is too long or has a
//! NUL. So read results from their files. In a name, a character outside ASCII becomes `U` and its code, such
//! as `U00E9`.

use crate::protocol::Given;
use crate::teams::config::{FILE_SUFFIX, shown, variable_for};
use crate::teams::context::World;
use crate::teams::tasks::Task;
use crate::teams::workflow::order::earlier_stages;
use crate::teams::workflow::scope::output_of;

/// One variable of a stage's command. A longer value is only in its file, since Windows takes 32,767 characters
/// in a variable, and a sandbox's client passes them all on one command line.
const VARIABLE_BYTES: usize = 16 * 1024;
/// All the variables of a stage's command together.
const VARIABLES_BYTES: usize = 64 * 1024;

pub(in crate::teams::workflow) fn given_to(world: &World<'_>, task: &Task) -> Given {
    let run = &world.runs[&task.run];
    let own = [("TROUPE_GOAL", run.goal.to_string()), ("TROUPE_RUN", run.id.to_string())];
    let scheduled = run.occasion.iter().flat_map(|occasion| {
        let last = occasion.last_result.as_ref().map(|(_, text)| &**text);
        [("TROUPE_LAST_RESULT", last), ("TROUPE_ONLY_IF", occasion.printed.as_deref())]
    });
    let own =
        own.into_iter().chain(scheduled.map(|(name, text)| (name, text.unwrap_or_default().to_owned())));
    let item = task.flow.item.iter().map(|item| ("TROUPE_ITEM", shown(&item.value)));
    let inputs = world.team_of(run.id).with_defaults(&run.inputs);
    // An item has its own part of the list, and would otherwise cost as much as all of it.
    let list = world.stage_of(task).and_then(|stage| stage.for_each.as_ref());
    let is_its_list = |name: &str| list.is_some_and(|list| list.paths_in("inputs", name).next().is_some());
    let inputs = inputs.filter(|(name, value)| !(value.is_array() && is_its_list(name)));
    let inputs = inputs.map(|(name, value)| (variable_for("INPUT", name), shown(value)));
    let sources = &world.task(task.node()).flow.sources;
    let stages = earlier_stages(&world.tasks, task.id).into_iter().rev().filter_map(|id| {
        let stage = Some(world.task(id)).filter(|it| !it.flow.is_skipped && !it.flow.is_output_lost)?;
        let value = match sources.iter().find(|(source, _)| *source == id && task.whole().is_some()) {
            Some((_, rest)) => rest.as_deref()?.to_owned(),
            None => shown(&output_of(world, stage)),
        };
        Some((variable_for("STAGE", stage.stage.as_ref()?.as_str()), value))
    });
    let (mut given, mut room) = (Given::default(), VARIABLES_BYTES);
    for (name, value) in
        item.chain(own).map(|(name, value)| (name.to_owned(), value)).chain(inputs).chain(stages)
    {
        if value.len() <= VARIABLE_BYTES.min(room) && !value.contains('\0') {
            room -= value.len();
            given.env.insert(name.clone(), value.clone());
        }
        given.files.insert(name + FILE_SUFFIX, value);
    }
    given.attached = run.attachments.on_disk(world.archive);
    given.env.extend(given.attached.as_ref().map(|it| ("TROUPE_ATTACHMENTS".to_owned(), it.folder.clone())));
    given
}
