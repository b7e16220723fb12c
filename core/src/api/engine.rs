//! The engine, driven with typed calls.

use serde::de::DeserializeOwned;

use super::calls::Call;
use crate::base::time::Timestamp;
use crate::engine::{Engine, Outcome};
use crate::store::storage::Archive;

impl Engine {
    /// [`handle`](Self::handle), with a typed reply.
    pub fn call<R: DeserializeOwned>(
        &mut self,
        call: Call<R>,
        archive: &dyn Archive,
        now: Timestamp,
    ) -> Outcome<R> {
        let Outcome { reply, changes, effects } = self.handle(call.into(), archive, now);
        Outcome { reply: reply.and_then(Call::read), changes, effects }
    }
}
