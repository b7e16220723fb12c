//! Hand-offs between bots.

use serde::Deserialize;
use serde_json::json;

use super::{Call, Done};
use crate::handoff::TOOL;
use crate::protocol::Origin;

/// The reply of [`hand_off`].
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct HandedOff {
    /// The hand-off's id.
    pub id: String,
    /// The receiver's agent id.
    pub to: String,
    /// The file that long content went into.
    pub file: Option<String>,
}

/// Gives work to another bot.
pub fn hand_off(sender: &Origin, to: &str, task: &str) -> Call<HandedOff> {
    Call::tool(sender, TOOL, json!({ "action": "send", "to": to, "task": task }))
}

impl Call<HandedOff> {
    /// The material to work on, however long.
    pub fn content(self, content: &str) -> Self {
        self.with("content", content)
    }
}

/// Ends the receiver's hand-off with a result.
pub fn finish_handoff(receiver: &Origin, result: &str) -> Call<Done> {
    Call::tool(receiver, TOOL, json!({ "action": "finish", "result": result }))
}

/// Ends the receiver's hand-off without one.
pub fn fail_handoff(receiver: &Origin, cause: &str) -> Call<Done> {
    Call::tool(receiver, TOOL, json!({ "action": "error", "message": cause }))
}

/// Puts the receiver's question to the chain's initiator.
pub fn ask_about_handoff(receiver: &Origin, question: &str) -> Call<Done> {
    Call::tool(receiver, TOOL, json!({ "action": "ask", "message": question }))
}

/// Answers the question in a hand-off.
pub fn answer_handoff(initiator: &Origin, handoff: &str, answer: &str) -> Call<Done> {
    Call::tool(initiator, TOOL, json!({ "action": "answer", "id": handoff, "message": answer }))
}
