//! `/team approve` and `/team reject`, for a run's plan or result.

use super::{if_given, require_movable, steered};
use crate::base::refusal::{Result, refuse};
use crate::base::text::list;
use crate::protocol::teams::steering::{ApproveProposal, RejectProposal, Steered};
use crate::teams::commands::rights::Permit;
use crate::teams::context::{World, WritesRuns, WritesTasks};
use crate::teams::lifecycle::{self, SentTo};
use crate::teams::runs::{Proposed, Run};
use crate::teams::{prompts, workflow};

pub(in crate::teams::commands) fn approve<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    permit: &Permit<'_>,
    ApproveProposal { note }: ApproveProposal,
) -> Result<Steered> {
    let (of, id) = (awaited(cx, permit.run())?, permit.run().id);
    let noun = of.noun();
    if let (Proposed::Plan, Some(note)) = (&of, if_given(&note)) {
        workflow::tell(cx, id, note, &[])?;
    }
    cx.log_run(id, "approval_given", &format!("A person approved its {noun}. {note}"));
    lifecycle::accept_proposal(cx, id, of);
    Ok(steered(cx, id, format!("Approved the {noun} of {id}."), Vec::new()))
}

pub(in crate::teams::commands) fn reject<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    permit: &Permit<'_>,
    RejectProposal { feedback, attachments }: RejectProposal,
) -> Result<Steered> {
    let (of, id) = (awaited(cx, permit.run())?, permit.run().id);
    if feedback.is_empty() {
        refuse!(Invalid, "Say what to change: /team reject {id} followed by your feedback.");
    }
    let instead = format!(
        "Approve it, or raise the budget. After /team stop {id}, /team resume {id} starts with a new one."
    );
    workflow::require_turns_left(cx, id, &instead)?;
    cx.log_run(id, "approval_refused", &format!("A person sent its {} back: {feedback}", of.noun()));
    let text = match lifecycle::send_proposal_back(cx, id, &of, &feedback)? {
        SentTo::Orchestrator => format!("Sent the {} of {id} back to its orchestrator.", of.noun()),
        SentTo::Instructions => format!(
            "Nobody in this team can change the plan of {id}, so your feedback is added to what its members are told. /team approve {id} starts it."
        ),
        SentTo::Tasks(ids) => {
            format!(
                "Sent the result of {id} back to {}.",
                list(ids.iter().map(|id| cx.task(*id).id_and_name()))
            )
        }
    };
    let attached = match attachments[..] {
        [] => Vec::new(),
        _ => workflow::tell(cx, id, "Files for the feedback.", &attachments)?,
    };
    Ok(steered(cx, id, text, attached))
}

fn awaited(world: &World<'_>, run: &Run) -> Result<Proposed> {
    let Some(proposal) = run.open_proposal() else {
        let needs =
            String::from_iter(prompts::needs_from_person(world, run).take(5).map(|need| format!(" {need}")));
        refuse!(Conflict, "Neither the plan nor the result of {} waits for approval.{needs}", run.id);
    };
    require_movable(world, run.id)?;
    Ok(proposal.of.clone())
}
