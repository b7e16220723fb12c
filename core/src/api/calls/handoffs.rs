//! Hand-offs between bots.

use super::{Call, Done, given, given_result};
pub use crate::protocol::handoff::HandedOff;
use crate::protocol::handoff::{HandOff, HandoffCommand, Statement};
use crate::protocol::{Command, Origin};

/// A receiver's session says which hand-off it is working on.
fn unnamed<R>(caller: &Origin, command: HandoffCommand) -> Call<R> {
    Call::command(caller, Command::Handoff(None, command))
}

fn statement(text: Option<String>) -> Statement {
    Statement { text, file: None, attachments: Vec::new() }
}

/// Gives work to another bot.
pub fn hand_off(sender: &Origin, to: &str, task: &str) -> Call<HandedOff> {
    unnamed(sender, HandoffCommand::Send(HandOff { to: given(to), task: given(task), ..HandOff::default() }))
}

impl Call<HandedOff> {
    /// The material to work on, however long.
    pub fn content(self, content: &str) -> Self {
        self.edit_command(|command| {
            if let Command::Handoff(_, HandoffCommand::Send(send)) = command {
                send.content = given(content);
            }
        })
    }
}

/// Ends the receiver's hand-off with a result.
pub fn finish_handoff(receiver: &Origin, result: &str) -> Call<Done> {
    unnamed(receiver, HandoffCommand::Finish(statement(given_result(result))))
}

/// Ends the receiver's hand-off without one.
pub fn fail_handoff(receiver: &Origin, cause: &str) -> Call<Done> {
    unnamed(receiver, HandoffCommand::Fail(statement(given(cause))))
}

/// Puts the receiver's question to the chain's initiator.
pub fn ask_about_handoff(receiver: &Origin, question: &str) -> Call<Done> {
    unnamed(receiver, HandoffCommand::Ask(statement(given(question))))
}

/// Answers the question in a hand-off.
pub fn answer_handoff(initiator: &Origin, handoff: &str, answer: &str) -> Call<Done> {
    Call::command(
        initiator,
        Command::Handoff(given(handoff), HandoffCommand::Answer(statement(given(answer)))),
    )
}
