//! Typed requests. Each function makes a [`Call`], which knows the type of its reply.
//!
//! Give one to [`Engine::call`](crate::Engine::call), or to a `Service` or `Simulation` of `troupe-runtime`.
//! A call that takes an [`Origin`] acts as that caller, under the rules that hold for a model's tools.
//!
//! ```
//! use troupe_core::Origin;
//! use troupe_core::calls::{self, NewTask};
//!
//! let plan = [
//!     NewTask::new("Write the parser").name("parser").assign_to("builder"),
//!     NewTask::new("Test the parser").skills(["test"]).after(["parser"]),
//! ];
//! let start = calls::start_run(&Origin::agent("main"), "dev", "Parse dates").tasks(plan);
//! ```

mod events;
mod handoffs;
mod members;
mod memory;
mod views;
mod work;

use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use events::*;
pub use handoffs::*;
pub use members::*;
pub use memory::*;
pub use views::*;
pub use work::*;

pub use crate::protocol::{Done, Words};

use crate::base::reading::{entries_in, is_silence};
use crate::base::refusal::{Refusal, refusal};
use crate::protocol::teams::{Subject, TeamCommand, Variant};
use crate::protocol::{Attachment, BuiltCommand, Command, Origin, Request};

/// A request whose reply is an `R`.
#[derive(Debug, Clone)]
#[must_use = "a call does nothing until it is given to an engine"]
pub struct Call<R> {
    request: Request,
    reply: PhantomData<fn() -> R>,
}

impl<R> Call<R> {
    fn new(request: Request) -> Self {
        Self { request, reply: PhantomData }
    }

    fn command(origin: &Origin, command: Command) -> Self {
        Self::new(Request::Built { origin: origin.clone(), command: BuiltCommand(Box::new(command)) })
    }

    fn of_team(origin: &Origin, about: Subject, command: impl Into<TeamCommand>) -> Self {
        Self::command(origin, Command::Team(about, command.into()))
    }

    /// Gives a file to the run that this call starts, tells or answers, or to the hand-off that it sends or
    /// answers. Any other call ignores it.
    pub fn attach(mut self, file: Attachment) -> Self {
        let attachments = match &mut self.request {
            Request::Tool { attachments, .. }
            | Request::Relay { attachments, .. }
            | Request::Command { attachments, .. }
            | Request::Replied { attachments, .. } => Some(attachments),
            Request::Built { command, .. } => command.0.attachments(),
            _ => None,
        };
        if let Some(attachments) = attachments {
            attachments.push(file);
        }
        self
    }

    fn edit_command(mut self, edit: impl FnOnce(&mut Command)) -> Self {
        if let Request::Built { command, .. } = &mut self.request {
            edit(&mut command.0);
        }
        self
    }

    /// Changes the command's struct, if it is a `C`.
    fn with<C: Variant>(self, edit: impl FnOnce(&mut C)) -> Self {
        self.edit_command(|command| command.fields::<C>().map(edit).unwrap_or_default())
    }
}

impl<R: DeserializeOwned> Call<R> {
    /// Gives a type to the reply, where the call was sent as a plain [`Request`].
    ///
    /// # Errors
    /// The reply reports an error, or is another call's.
    pub fn read(reply: Value) -> Result<R, Refusal> {
        // A hand-off at the hop limit is turned down, but not undone: the chat has been told.
        if let Some(why) = reply["error"].as_str() {
            return Err(refusal!(Limit, "{why}"));
        }
        serde_json::from_value(reply)
            .map_err(|error| refusal!(Invalid, "The reply does not fit the call: {error}"))
    }
}

impl<R> From<Call<R>> for Request {
    fn from(call: Call<R>) -> Self {
        call.request
    }
}

/// For a request that was read from JSON.
impl From<Request> for Call<Value> {
    fn from(request: Request) -> Self {
        Self::new(request)
    }
}

/// A tool call as a model wrote it. The reply is what to tell the model.
pub fn tool(origin: &Origin, name: &str, args: Value) -> Call<Value> {
    Call::new(Request::Tool { origin: origin.clone(), tool: name.to_owned(), args, attachments: Vec::new() })
}

pub(crate) fn texts(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}
/// A blank text counts as left out, as it does in a tool call.
fn given(text: &str) -> Option<String> {
    (!text.trim().is_empty()).then(|| text.to_owned())
}

/// A program may pass on a model's last words, and a token for silence is no result.
fn given_result(text: &str) -> Option<String> {
    given(text).filter(|text| !is_silence(text))
}

/// Names, of which one text may hold several with commas between.
fn names(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    texts(items).iter().flat_map(|item| entries_in(item)).map(str::to_owned).collect()
}

fn in_team(team: &str) -> Subject {
    Subject { team: given(team), ..Subject::default() }
}
