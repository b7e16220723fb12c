//! Pushes an ended run's branch and opens its pull request, because a person has asked.

use super::operations::{begin_try, cause_of};
use crate::base::refusal::{Result, refuse};
use crate::protocol::Origin;
use crate::protocol::git::{GitOutcome, GitStep, Head};
use crate::teams::branches::{Branches, Lane, Operation, Work};
use crate::teams::context::{Event, WritesBranches};
use crate::teams::prompts::shipments;
use crate::teams::runs::Run;

/// Gives the branch's name.
pub(crate) fn ship<'a>(
    cx: &mut impl WritesBranches<'a>,
    run: &Run,
    person: &Origin,
    may_publish_base: bool,
) -> Result<String> {
    let (id, lane) = (run.id, Lane::Branch(run.id));
    let Some(branch) = cx.load_branch(id)? else {
        refuse!(Conflict, "Run {id} worked in no project, so it has no branch to ship.");
    };
    let Some(closed) = &branch.closed else {
        refuse!(Conflict, "Run {id} has not handed its branch over yet. Ship it once it has reported.");
    };
    if branch.head.is_some() && closed.tip.is_none() {
        refuse!(Conflict, "{} was deleted before its run ended, so there is nothing to ship.", branch.name());
    }
    let ends = branch.head.clone().zip(closed.tip.clone());
    let Some((Head { base, base_commit, .. }, described)) =
        ends.filter(|(head, tip)| *tip != head.base_commit)
    else {
        refuse!(Conflict, "No work of run {id} reached its branch, so there is nothing to ship.");
    };
    if cx.operations.get(&lane).is_some() {
        refuse!(Conflict, "{} is being shipped already.", branch.name());
    }
    let (title, body) = shipments::pull_request(run, &branch);
    let step = GitStep::Ship { base, base_commit, described, title, body, may_publish_base };
    let operation = Operation::new(lane, None, Work::Git(Box::new(branch.job(step))));
    begin_try(cx, Operation { asked_by: Some(person.clone()), ..operation });
    Ok(branch.name())
}

/// `outcome` is None if the host never reported.
pub(super) fn end_shipping<'a>(
    cx: &mut impl WritesBranches<'a>,
    operation: &Operation,
    outcome: Option<GitOutcome>,
) -> Result<()> {
    let id = operation.lane.run();
    let (Some(run), Some(branch)) = (cx.load_run(id)?, cx.load_branch(id)?) else { return Ok(()) };
    let shipment = match outcome {
        Some(GitOutcome::Shipped { remote, request }) => shipments::pushed(&branch, &remote, request),
        Some(GitOutcome::BaseUnpublished { remote, commits }) => {
            shipments::held_back(&branch, &remote, commits)
        }
        Some(other) => shipments::failed(&branch, &cause_of(other)),
        None => shipments::unreported(&branch),
    };
    let text = shipment.text.clone();
    cx.journal_mut().log(&run.team, "run_shipped", id, &text, serde_json::json!({ "run_id": id }));
    cx.journal_mut().store([Branches::note_shipment(branch, shipment)]);
    if let Some(to) = operation.asked_by.clone() {
        cx.announce(Event::ShippingEnded { run: id, team: run.team, to: Box::new(to), text });
    }
    Ok(())
}
