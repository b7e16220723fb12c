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
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use events::*;
pub use handoffs::*;
pub use members::*;
pub use memory::*;
pub use views::*;
pub use work::*;

use crate::base::refusal::{Refusal, refusal};
use crate::protocol::{Origin, Request};

/// A request whose reply is an `R`.
#[derive(Debug, Clone)]
#[must_use = "a call does nothing until it is given to an engine"]
pub struct Call<R> {
    request: Request,
    reply: PhantomData<fn() -> R>,
}

/// The reply of a call that has nothing to tell.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Done {}

impl<R> Call<R> {
    fn new(request: Request) -> Self {
        Self { request, reply: PhantomData }
    }

    fn tool(origin: &Origin, tool: &str, args: Value) -> Self {
        Self::new(Request::Tool { origin: origin.clone(), tool: tool.to_owned(), args })
    }

    fn args(&mut self) -> &mut Value {
        let Request::Tool { args, .. } = &mut self.request else { unreachable!("only a tool has arguments") };
        args
    }

    fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.args()[name] = json!(value);
        self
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
    Call::tool(origin, name, args)
}

pub(crate) fn texts(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}
