//! A person changes the course of a run.

use serde::{Deserialize, Serialize};

use crate::protocol::Attachment;

topic! {
    Steering;
    SteeringCommand: PauseRun, RedoTask, SkipTask, ApproveProposal, RejectProposal;
    SteeringReply: Steered
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PauseRun;

/// Has a task done again, and all that was built on it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RedoTask {
    pub advice: String,
    pub attachments: Vec<Attachment>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SkipTask;

/// Approves a run's plan or result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ApproveProposal {
    pub note: String,
}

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
