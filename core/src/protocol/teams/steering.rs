//! A person changes the course of a run.

use serde::{Deserialize, Serialize};

use crate::protocol::Attachment;

topic! {
    Steering;
    SteeringCommand: PauseRun, RedoTask, SkipTask, ApproveProposal, RejectProposal;
    SteeringReply: Steered
}

/// Pauses a run. Turns and commands that are under way finish, and no others start. The run waits through
/// restarts, and the wait counts toward no timeout.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PauseRun;

/// Has a task done again in a new session, and then all that was built on it. With advice, its member sees the
/// advice and its earlier result. With none, it starts from nothing. If the run has ended, a new run goes on
/// from it. An item of a list is redone alone, and its stage's id redoes every item. A command runs again, and
/// takes no advice. A redo costs no round and undoes nothing: files and commits stay as they were left.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RedoTask {
    pub advice: String,
    pub attachments: Vec<Attachment>,
}

/// Goes on without a task that is not completed, also in a run that has failed. Its turn is stopped, what it
/// had handed in is dropped, and the tasks that depend on it are told. It stays skipped until you redo it. A
/// skipped item is left out of its stage's output, and does not count toward `max_failures`. Instructions that
/// quote a skipped stage get their `default`, or else a blank.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SkipTask;

/// With a run's id, it approves the run's plan or result. A note on a plan becomes an instruction.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ApproveProposal {
    pub note: String,
}

/// With a run's id, it sends back the plan or the result, and the orchestrator changes it. Without an
/// orchestrator, feedback on a plan becomes an instruction, and feedback on a result has the last members'
/// tasks redone. You are then asked again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RejectProposal {
    pub feedback: String,
    pub attachments: Vec<Attachment>,
}

#[derive(Serialize)]
pub(crate) struct Steered {
    pub text: String,
    pub attached: Vec<String>,
}
