//! A run's result, where no orchestrator gave one, and the notice of its end.

use std::collections::BTreeMap;

use super::files_out::Enclosures;
use super::hand_over::hand_over;
use super::pages::leading_pages;
use super::results::holders_of;
use super::{costs, notices};
use crate::base::graph::reached;
use crate::base::ids::{RunId, TaskId};
use crate::base::reading::reports_nothing;
use crate::base::text::{Text, list};
use crate::protocol::RunStatus;
use crate::teams::context::World;
use crate::teams::runs::Proposed;
use crate::teams::tasks::{Kind, Status, Task};
use crate::teams::terms::{Author, Job};
use crate::teams::workflow;

/// The notice for a run that has just ended.
pub(crate) fn ending_notice(world: &World<'_>, id: RunId, files: &Enclosures) -> String {
    let run = &world.runs[&id];
    let end = run.end.as_ref().expect("the run has ended");
    let unread = Vec::from_iter(world.tasks.of_run(id).filter(|task| is_unread_approval(world, task)));
    let done = Vec::from_iter(world.tasks.of_run(id).filter(|task| task.status == Status::Completed));
    let dropped =
        Vec::from_iter(workflow::canceled_at_gate(world, id).filter(|_| end.status == RunStatus::Completed));
    let documents = if files.has_documents { String::new() } else { notices::documents(&done) };
    let postscript = notices::approvals(&unread) + &documents + &notices::dropped_at_gate(&dropped);
    let branch = world.branches.get(&id).and_then(|branch| hand_over(run, branch));
    let cost =
        Some(run.total_usage()).filter(|used| world.expects_a_price(id) && used.turns > 0).map(costs::bill);
    // Items that a new list left out are not missing.
    let mut counts = BTreeMap::new();
    world
        .tasks
        .of_run(id)
        .filter(|task| !task.is_left_out())
        .for_each(|it| *counts.entry(it.status).or_default() += 1);
    let result = files.start.clone().or_else(|| Some(leading_pages(end.result.as_ref()?, 1, id).concat()));
    // The result comes last, since only that can be had again in full.
    let parts = [branch, files.remarks.clone(), result];
    notices::ending(run, (end, counts), world.unread_instructions(id), (cost, parts), &postscript)
}

/// Whether a scheduled run has ended well, and with nothing that its chat would want to hear.
pub(crate) fn has_nothing_to_report(world: &World<'_>, id: RunId) -> bool {
    let end = world.runs[&id].end.as_ref();
    end.is_some_and(|end| end.status == RunStatus::Completed && is_no_news(world, id, end.result.as_deref()))
}

/// The same for a run that is about to be complete with this result.
pub(crate) fn is_no_news(world: &World<'_>, id: RunId, result: Option<&str>) -> bool {
    let run = &world.runs[&id];
    run.occasion.is_some()
        && result.is_none_or(reports_nothing)
        && !world.tasks.by().status.any(&(id, Status::Failed))
        && world.branches.get(&id).is_none_or(|branch| branch.changes.files_changed == 0)
        && run.instructions.is_empty()
}

/// The results that no completed task has built on.
pub(crate) fn final_results(world: &World<'_>, run: RunId) -> Option<String> {
    let is_done = |task: &Task| task.status == Status::Completed;
    let has_output = |task: &Task| is_done(task) && (task.result.is_some() || !task.deliverables.is_empty());
    // These pass on what came before them.
    let is_silent =
        |task: &Task| is_done(task) && !has_output(task) && (task.flow.is_skipped || !task.is_for_member());
    let is_final = |task: &&Task| {
        let next = |id: TaskId| {
            world
                .tasks
                .by()
                .dependents
                .iter(&id)
                .copied()
                .filter(move |_| id == task.id || is_silent(world.task(id)))
        };
        let builds_on_it = |later: &Task| {
            has_output(later) && (later.updated_at >= task.updated_at || task.flow.kind == Kind::FanOut)
        };
        has_output(task) && !reached(task.id, next).into_iter().any(|id| builds_on_it(world.task(id)))
    };
    // The items of a stage that did not finish stand for themselves.
    let stands_alone = |task: &&Task| task.whole().is_none_or(|whole| !is_done(world.task(whole)));
    let finals = world.tasks.of_run(run).filter(stands_alone).filter(is_final);
    let mut finals = Vec::from_iter(finals.flat_map(|task| holders_of(world, task)));
    if world.runs[&run].occasion.is_some() {
        finals.retain(|task| {
            !task.deliverables.is_empty() || !task.result.as_deref().is_some_and(reports_nothing)
        });
        return notices::results(&finals);
    }
    let results = notices::results(&finals);
    let skipped = || Vec::from_iter(world.tasks.of_run(run).filter(|task| task.flow.is_skipped));
    results.or_else(|| notices::results(&skipped()))
}

/// Adds what members said in turns that came to nothing, so that a run's end loses no answer.
pub(crate) fn with_unreported_words(world: &World<'_>, run: RunId, result: Option<Text>) -> Option<Text> {
    let of_lead = world.duties.get(&Job::Lead(run)).filter(|_| result.is_none());
    let of_lead = of_lead.and_then(|duty| Some((&duty.member, duty.said.joined()?)));
    let unfinished = world.tasks.of_run(run).filter(|task| task.status != Status::Completed && !task.dropped);
    let of_tasks = Vec::from_iter(unfinished.filter_map(|task| Some((task, task.unreported()?))));
    let unapproved = match world.runs[&run].proposal.as_ref().map(|it| &it.of) {
        Some(Proposed::Result(Some(text))) => Some(format!("This result was not approved:\n{text}").into()),
        _ => None,
    };
    match (result.or(unapproved), notices::unreported(of_lead, &of_tasks)) {
        (Some(result), Some(words)) => Some(format!("{result}\n\n{words}").into()),
        (result, words) => result.or(words.map(Text::from)),
    }
}

/// A result begins with what a person has skipped, whatever its author made of that.
pub(crate) fn with_gaps(world: &World<'_>, run: RunId, result: Option<Text>) -> Option<Text> {
    let skipped = Vec::from_iter(world.tasks.by().waived.iter(&run).map(|id| world.task(*id).id_and_name()));
    if skipped.is_empty() {
        return result;
    }
    let text =
        format!("Skipped by a person, and so missing: {}.\n\n{}", list(skipped), result.unwrap_or_default());
    Some(text.trim_end().into())
}

/// With no orchestrator to sum up, an approver's note on the last work is for the requester.
fn is_unread_approval(world: &World<'_>, task: &Task) -> bool {
    let is_led = world.configured_team_of(task.run).is_some_and(|team| team.orchestrator.is_some());
    let is_members = task.approval.as_ref().is_some_and(|note| matches!(note.from, Author::Member(_)));
    is_members
        && !is_led
        && task.status == Status::Completed
        && !world.tasks.by().dependents.any(&task.node())
}
