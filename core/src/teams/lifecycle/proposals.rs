//! Puts a run's plan or its result before a person, and takes that back when it no longer stands.

use crate::base::ids::RunId;
use crate::base::text::digest;
use crate::teams::context::{Event, World, WritesRuns};
use crate::teams::prompts;
use crate::teams::runs::{Proposal, Proposed};
use crate::teams::terms::Job;

pub(super) fn propose<'a>(cx: &mut impl WritesRuns<'a>, run: RunId, of: Proposed) {
    let (since, noun) = (cx.now(), of.noun());
    let shown = if matches!(of, Proposed::Plan) { digest_of_plan(cx, run) } else { 0 };
    cx.runs_mut().set_proposal(run, Some(Proposal { of, since, shown, feedback: None }));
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
        let said = cx.duties.said_for(&Job::Lead(run));
        cx.runs_mut().note_plan_revised(run, said.map(Into::into));
    }
}

/// A person approves only what they were shown, so a plan that has changed is taken back.
pub(crate) fn withdraw_changed_plan<'a>(cx: &mut impl WritesRuns<'a>, run: RunId) {
    let is_changed = |it: &Proposal| matches!(it.of, Proposed::Plan) && it.shown != digest_of_plan(cx, run);
    if cx.runs[&run].open_proposal().is_some_and(is_changed) {
        close_proposal(cx, run, None);
    }
}

/// So is a result, when there is work to do again.
pub(crate) fn withdraw_outdated_result<'a>(cx: &mut impl WritesRuns<'a>, event: &Event) {
    let Event::Task(event) = event else { return };
    let Some((id, _)) = event.entered().filter(|(_, status)| !status.has_ended()) else { return };
    let run = cx.task(id).run;
    if cx.runs[&run].awaits_approval_of_result() {
        close_proposal(cx, run, None);
    }
}

fn digest_of_plan(world: &World<'_>, run: RunId) -> u64 {
    digest(&prompts::proposals::plan(world, &world.runs[&run]))
}
