//! Puts a run's plan or its result before a person, and takes that back when it no longer stands.

use crate::base::ids::RunId;
use crate::teams::context::{Event, WritesRuns};
use crate::teams::runs::{Proposal, Proposed};
use crate::teams::tasks::{Status, TaskEvent};

pub(super) fn propose<'a>(cx: &mut impl WritesRuns<'a>, run: RunId, of: Proposed) {
    let (since, noun) = (cx.now(), of.noun());
    cx.runs_mut().set_proposal(run, Some(Proposal { of, since, feedback: None }));
    cx.runs_mut().stop_wrapping_up(run);
    cx.log_run(run, "approval_requested", &format!("Its {noun} waits for a person"));
    cx.announce(Event::Proposed(run));
}

/// For a run that has tasks to do, and needs nothing of its orchestrator.
pub(crate) fn propose_plan_if_due<'a>(cx: &mut impl WritesRuns<'a>, run: RunId) {
    if cx.runs[&run].plan_needs_approval && cx.runs[&run].proposal.is_none() {
        propose(cx, run, Proposed::Plan);
    }
}

/// With `feedback`, it stays for the orchestrator to act on.
pub(super) fn close_proposal<'a>(cx: &mut impl WritesRuns<'a>, run: RunId, feedback: Option<&str>) {
    let Some(proposal) = cx.runs[&run].proposal.clone() else { return };
    let noun = proposal.of.noun();
    cx.runs_mut()
        .set_proposal(run, feedback.map(|text| Proposal { feedback: Some(text.into()), ..proposal }));
    cx.announce(Event::ProposalClosed { run, noun });
}

/// The orchestrator has had its turn with the feedback on its plan.
pub(crate) fn note_plan_revised<'a>(cx: &mut impl WritesRuns<'a>, run: RunId) {
    if matches!(cx.runs[&run].rejected_proposal(), Some((Proposed::Plan, _))) {
        cx.runs_mut().set_proposal(run, None);
    }
}

/// A person approves only what they were shown, so a change has them asked afresh.
pub(crate) fn withdraw_outdated_proposal<'a>(cx: &mut impl WritesRuns<'a>, event: &Event) {
    let Event::Task(event) = event else { return };
    let (id, changes_plan) = match *event {
        TaskEvent::Created { id, .. } | TaskEvent::Withdrawn(id) => (id, true),
        TaskEvent::Moved { id, to, .. } => (id, to == Status::Canceled),
        _ => return,
    };
    let task = cx.task(id);
    let is_outdated = |proposal: &Proposal| match proposal.of {
        Proposed::Plan => changes_plan && task.whole().is_none(),
        Proposed::Result(_) => !task.status.has_ended(),
    };
    if cx.runs[&task.run].open_proposal().is_some_and(is_outdated) {
        let run = task.run;
        close_proposal(cx, run, None);
    }
}
