//! Gives a stage a task for each item of its list. A task stays with its item's value, wherever in a new list
//! that stands, so no item has what another was told or has found.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde_json::Value;

use super::gathering::failing;
use super::quotes::{quotable, shared_by};
use crate::base::ids::TaskId;
use crate::base::json::parse_embedded;
use crate::base::limits::{ITEMS_PER_STAGE, RENDERED_BYTES_PER_STAGE, TASKS_PER_RUN};
use crate::base::text::{Text, count, one_line, quoted};
use crate::teams::config::{Formula, Stage, shown};
use crate::teams::context::{World, WritesTasks};
use crate::teams::staffing;
use crate::teams::tasks::{
    Edit, Flow, Gap, Item, Kind, Status, Task, Transition, Try, cut_out, feedback_on_failure,
};
use crate::teams::workflow::dependents::cancel_dependents;
use crate::teams::workflow::order::earlier_stages;
use crate::teams::workflow::planning::draft_task;
use crate::teams::workflow::rework::reblock_later_stages;
use crate::teams::workflow::scope::{Filling, output_of, scope_for};

struct Entry {
    value: Arc<Value>,
    instructions: Option<Text>,
    gaps: Vec<Gap>,
    /// The task that an earlier list gave this value.
    task: Option<TaskId>,
}

/// # Errors
/// Why the stage fails.
pub(super) fn fan_out<'a>(cx: &mut impl WritesTasks<'a>, stage: &Stage, id: TaskId) -> Result<(), String> {
    let (whole, list) = (cx.task(id).clone(), stage.for_each.as_ref().expect("the stage has a list"));
    let mut entries = entries_of(cx, stage, &whole, list)?;
    let gone = match_tasks(cx, id, &mut entries);
    let new = entries.iter().filter(|entry| entry.task.is_none()).count();
    if cx.tasks.by().run.count(&whole.run) + new > TASKS_PER_RUN {
        return Err(format!("with its {new} items the run would have more than {TASKS_PER_RUN} tasks"));
    }
    let sources = sources_of(cx, &whole, list);
    let shared = cut_out_quotes(cx, stage, &whole, &mut entries);
    cx.edit_task(id, Edit::Flow(&|flow| (flow.sources, flow.shared) = (sources.clone(), shared.clone())));
    cx.move_task(id, Transition::Begin { why: &format!("it has {}", count(entries.len(), "item")) });
    if leave_out(cx, &gone) {
        reblock_later_stages(cx, id);
    }
    let feedback = whole.feedback.as_deref().filter(|_| whole.status == Status::RevisionRequested);
    for (entry, position) in entries.into_iter().zip(1..) {
        entry.task.into_iter().for_each(|item| take_up_again(cx, item, feedback));
        place(cx, stage, &whole, entry, position);
    }
    Ok(())
}

fn entries_of(world: &World<'_>, stage: &Stage, whole: &Task, list: &Formula) -> Result<Vec<Entry>, String> {
    let values = list.list(&scope_for(world, whole, list));
    let values = values.map_err(|why| format!("its for_each cannot be worked out: {why}"))?;
    if values.len() > ITEMS_PER_STAGE {
        return Err(format!(
            "{} has {} items, and the limit is {ITEMS_PER_STAGE}",
            list.source,
            values.len()
        ));
    }
    let template = stage.instructions.as_ref().map(|template| Filling::new(world, whole, template));
    let mut bytes = 0;
    let entry = |value: Value| {
        let text = template.as_ref().map(|template| template.render(Some(&value)));
        let unfilled =
            |why| format!("its instructions cannot be filled in for {}: {why}", quoted(&shown(&value)));
        let instructions = text.transpose().map_err(unfilled)?.map(Text::from);
        bytes += instructions.as_deref().map_or(0, str::len);
        if bytes > RENDERED_BYTES_PER_STAGE {
            return Err("the instructions of its items are together longer than 32 MiB".to_owned());
        }
        Ok(Entry { value: value.into(), instructions, gaps: Vec::new(), task: None })
    };
    values.into_iter().map(entry).collect()
}

/// Takes the long texts out of the entries' instructions. Gives those that the stage has to keep for them.
fn cut_out_quotes(world: &World<'_>, stage: &Stage, whole: &Task, entries: &mut [Entry]) -> Vec<Text> {
    let shared = match (&stage.instructions, &*entries) {
        (Some(template), [first, .., last]) => shared_by(
            world,
            whole,
            template,
            [first, last].map(|it| it.instructions.as_deref().unwrap_or_default()),
        ),
        _ => whole.flow.shared.clone(),
    };
    let quotable = quotable(&world.runs[&whole.run], &shared);
    for Entry { instructions, gaps, .. } in entries {
        if let Some(text) = instructions {
            (*text, *gaps) = cut_out(text, &quotable);
        }
    }
    shared
}

/// Gives each entry the task that its value had. Returns the tasks that are left over.
fn match_tasks(world: &World<'_>, whole: TaskId, entries: &mut [Entry]) -> Vec<TaskId> {
    let key = |value: &Value| {
        let mut value = value.clone();
        value.sort_all_objects();
        value.to_string()
    };
    let mut by_value = BTreeMap::<String, VecDeque<TaskId>>::new();
    // A canceled item that keeps its stage from passing gets a new task.
    let is_void =
        |task: &&Task| task.status == Status::Canceled && failing(world, task).contains(&task.status);
    for task in world.tasks.items_of(whole).filter(|task| !is_void(task)) {
        task.flow
            .item
            .iter()
            .for_each(|item| by_value.entry(key(&item.value)).or_default().push_back(task.id));
    }
    for entry in entries {
        entry.task = by_value.get_mut(&key(&entry.value)).and_then(VecDeque::pop_front);
    }
    let void = world.tasks.items_of(whole).filter(is_void).map(|task| task.id);
    by_value.into_values().flatten().chain(void).collect()
}

/// Takes items out of their stage. Says whether there were any.
pub(super) fn leave_out<'a>(cx: &mut impl WritesTasks<'a>, items: &[TaskId]) -> bool {
    let doubtful = Vec::from_iter(
        items.iter().map(|id| &cx.task(*id).flow).filter_map(|it| it.last_try.and(it.item.clone())),
    );
    if let Some(first) = doubtful.first() {
        let values = || doubtful.iter().map(|item| item.value.clone());
        cx.edit_task(first.of, Edit::Flow(&|flow| flow.doubtful_items.extend(values())));
    }
    for id in items.iter().copied() {
        cx.edit_task(id, Edit::Flow(&|flow| flow.item.iter_mut().for_each(|item| item.position = None)));
        if cx.task(id).status != Status::Canceled {
            cx.move_task(id, Transition::LeaveOut);
            cancel_dependents(cx, id);
        }
    }
    !items.is_empty()
}

/// A failed item is tried again. A completed one stands, unless there is feedback on the whole stage.
fn take_up_again<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, feedback: Option<&str>) {
    let own = cx.task(id).failure.as_deref().map(feedback_on_failure);
    match cx.task(id).status {
        Status::Failed => cx.move_task(id, Transition::Hold { feedback: feedback.or(own.as_deref()) }),
        Status::Completed if feedback.is_some() => cx.move_task(id, Transition::Hold { feedback }),
        _ => {}
    }
}

/// Makes the entry's task, or brings the one that it has up to date.
fn place<'a>(cx: &mut impl WritesTasks<'a>, stage: &Stage, whole: &Task, entry: Entry, position: usize) {
    let description = format!("[{} {position}] {}", stage.name, one_line(&shown(&entry.value), 200)).into();
    let kind = if stage.run.is_some() { Kind::Command } else { Kind::Member };
    let item = Item { of: whole.id, position: Some(position), value: entry.value };
    let open = |flow: &mut Flow| {
        (flow.kind, flow.is_scripted, flow.is_open) = (kind, true, true);
        (flow.item, flow.instructions) = (Some(item.clone()), entry.instructions.clone());
        flow.gaps.clone_from(&entry.gaps);
    };
    if let Some(id) = entry.task {
        cx.edit_task(id, Edit::Description(description));
        return cx.edit_task(id, Edit::Flow(&open));
    }
    let route = staffing::route_stage(cx, cx.team_of(whole.run), whole.run, stage);
    let draft = draft_task(cx, whole.run, description, route);
    let mut task = Task { stage: whole.stage.clone(), skills: whole.skills.clone(), ..draft };
    open(&mut task.flow);
    if let Some(at) = cx.task(whole.id).flow.doubtful_items.iter().position(|value| *value == item.value) {
        task.flow.last_try = Some(Try::Started);
        cx.edit_task(whole.id, Edit::Flow(&|flow| drop(flow.doubtful_items.remove(at))));
    }
    cx.add_task(task);
}

/// The stages that the list is read from, each with what its output has besides. If every item were shown the
/// whole list, a stage would cost the square of its length, and a small model would answer for all of it.
fn sources_of(world: &World<'_>, whole: &Task, list: &Formula) -> Vec<(TaskId, Option<Text>)> {
    let source = |earlier: &Task| {
        let paths = Vec::from_iter(list.paths_in("stages", earlier.stage.as_ref()?.as_str()));
        paths.first().filter(|_| !earlier.flow.is_skipped)?;
        let mut output = output_of(world, earlier);
        if !output.is_object() {
            let written = output.as_str().and_then(|text| parse_embedded(text).ok()?);
            return written.unwrap_or(output).is_array().then_some((earlier.id, None));
        }
        for (last, keys) in paths.iter().filter_map(|path| path.get(1..)?.split_last()) {
            let holder = keys.iter().try_fold(&mut output, |value, key| value.get_mut(key));
            holder
                .and_then(Value::as_object_mut)
                .into_iter()
                .for_each(|it| it.retain(|key, value| key != last || !value.is_array()));
        }
        Some((
            earlier.id,
            output.as_object().filter(|rest| !rest.is_empty()).map(|_| output.to_string().into()),
        ))
    };
    earlier_stages(&world.tasks, whole.id).into_iter().filter_map(|id| source(world.task(id))).collect()
}
