//! The engine and its database, kept in step.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use troupe_core::storage::Change;
use troupe_core::{Config, Effect, Engine, Outcome, Refusal, Request, Timestamp};

use crate::Error;
use crate::broadcast::Broadcast;
use crate::database::Database;

/// One thing for the engine to take in.
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "nearly every input is the large one")]
pub enum Input {
    /// A call, or news from the host.
    Request(Request),
    /// A new config.
    Reconfigure(Arc<Config>),
    /// Take up what the last owner left. It comes first, and once.
    Recover,
}

/// The engine's answer to one [`Input`], already stored.
#[derive(Debug)]
#[non_exhaustive]
pub struct Response {
    /// What to tell the caller.
    pub reply: Result<Value, Refusal>,
    /// What to do now, in order.
    pub effects: Vec<Effect>,
}

/// A durable engine. Nothing that it returns is ahead of the disk.
pub struct Runtime {
    /// None after a failure, until it has been read from the database again.
    engine: Option<Engine>,
    config: Arc<Config>,
    instance: String,
    database: Database,
    broadcast: Option<Broadcast>,
    /// The first and the last failure to store, since anything was stored. That time counts as downtime, or
    /// a turn would time out while its end waits for the disk.
    outage: Option<(Timestamp, Timestamp)>,
}

impl Runtime {
    /// Takes ownership of a state folder, which is made if need be. Send [`Input::Recover`] next.
    ///
    /// # Errors
    /// The folder has another owner or cannot be written, or its database is damaged or too new.
    pub fn open(folder: &Path, config: Arc<Config>) -> Result<Self, Error> {
        let instance = format!("{:012x}", uuid::Uuid::new_v4().as_u128() & 0xffff_ffff_ffff);
        Self::open_as(Some(folder), config, instance)
    }

    /// Without a folder, the state is kept in memory.
    pub(crate) fn open_as(
        folder: Option<&Path>,
        config: Arc<Config>,
        instance: String,
    ) -> Result<Self, Error> {
        if folder.is_some_and(|folder| folder.as_os_str().is_empty()) {
            return Err(Error::Misuse("The state folder's name is empty.".to_owned()));
        }
        // A daemon may change its working folder later.
        let absolute = |folder| std::path::absolute(folder).map_err(|error| Error::file(folder, error));
        let folder = folder.map(absolute).transpose()?;
        let folder = folder.as_deref();
        let database = folder.map_or_else(Database::in_memory, Database::open)?;
        let broadcast = folder.map(Broadcast::new);
        let mut runtime = Self { engine: None, config, instance, database, broadcast, outage: None };
        runtime.engine()?;
        Ok(runtime)
    }

    /// The engine as the database has it.
    pub(crate) fn engine(&mut self) -> Result<&Engine, Error> {
        let engine = self.take_engine()?;
        Ok(self.engine.insert(engine))
    }

    fn take_engine(&mut self) -> Result<Engine, Error> {
        if let Some(engine) = self.engine.take() {
            return Ok(engine);
        }
        let restored = Engine::restore(self.config.clone(), &self.instance, self.database.live_records()?);
        let mut engine = restored
            .map_err(|cause| Error::Damaged { path: self.database.path.clone(), cause: cause.to_string() })?;
        if let Some((first, last)) = self.outage {
            engine.discount(first, last);
        }
        Ok(engine)
    }

    /// When to send [`Request::Tick`].
    ///
    /// # Errors
    /// The state had to be read again after a failure, and could not be.
    pub fn next_deadline(&mut self) -> Result<Option<Timestamp>, Error> {
        Ok(self.engine()?.next_deadline())
    }

    /// Handles a request with the clock stopped and nothing recovered, as if no time had passed since
    /// the last owner stopped.
    pub(crate) fn handle_at_rest(&mut self, request: Request) -> Result<Result<Value, Refusal>, Error> {
        let then = self.engine()?.last_active();
        Ok(self.handle(vec![Input::Request(request)], then)?.remove(0).reply)
    }

    /// Handles the inputs in order, and stores all their changes with one sync.
    ///
    /// # Errors
    /// They could not be stored. Then none of them has happened.
    pub fn handle(&mut self, inputs: Vec<Input>, now: Timestamp) -> Result<Vec<Response>, Error> {
        self.store(inputs, now).inspect_err(|error| {
            if !matches!(error, Error::Internal(_)) {
                self.outage = Some((self.outage.map_or(now, |(first, _)| first), now));
            }
        })
    }

    fn store(&mut self, inputs: Vec<Input>, now: Timestamp) -> Result<Vec<Response>, Error> {
        // On any failure this engine is dropped, with whatever it did not get onto the disk.
        let mut engine = self.take_engine()?;
        let database = &self.database;
        let (mut changed, mut logged) = (false, false);
        let respond = |input| {
            let Outcome { reply, changes, effects, .. } = match input {
                Input::Request(request) => engine.handle(request, database, now),
                Input::Reconfigure(config) => engine.reconfigure(config, database, now),
                Input::Recover => {
                    logged = true;
                    engine.recover(database, now)
                }
            };
            changed |= !changes.is_empty();
            logged |= changes.iter().any(|change| matches!(change, Change::Log(_)));
            changes.iter().try_for_each(|change| database.apply(change))?;
            Ok(Response { reply, effects })
        };
        let work = || database.transaction(|| inputs.into_iter().map(respond).collect());
        let responses = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let words =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Error::Internal(words.unwrap_or("a panic").to_owned()))
        })?;
        self.config = engine.config().clone();
        self.engine = Some(engine);
        self.outage.take_if(|_| changed);
        if let Some(broadcast) = self.broadcast.as_mut().filter(|_| logged) {
            // The entries are safe in the database, and the next write copies what this one could not.
            broadcast.catch_up(database, now).ok();
        }
        Ok(responses)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use troupe_core::{Origin, calls};

    use super::*;

    fn memory(args: Value) -> Input {
        Input::Request(calls::tool(&Origin::agent("main"), "team_memory", args).into())
    }

    #[test]
    fn a_failed_commit_fails_its_whole_batch_and_leaves_memory_as_the_disk_has_it() {
        let team = json!({ "description": "d", "coordination": "peer", "members": { "a": { "role": "r" } } });
        let config = Config::load(&json!({ "teams": { "t": team } }), &troupe_core::NoFiles);
        let mut runtime = Runtime::open_as(None, Arc::new(config), "test".into()).unwrap();
        let set = |key: &str, size| memory(json!({ "action": "set", "key": key, "value": "x".repeat(size) }));
        runtime.handle(vec![set("kept", 1)], Timestamp(1)).unwrap();

        runtime.database.execute("PRAGMA max_page_count = 20");
        let error = runtime.handle(vec![set("small", 1), set("large", 500_000)], Timestamp(2)).unwrap_err();
        assert!(error.to_string().contains("nothing was changed: database or disk is full"), "{error}");

        runtime.database.execute("PRAGMA max_page_count = 1000");
        let inputs = vec![set("later", 500_000), memory(json!({ "action": "list" }))];
        let listed = runtime.handle(inputs, Timestamp(3)).unwrap().remove(1).reply.unwrap();
        let keys: Vec<_> = listed["entries"].as_array().unwrap().iter().map(|entry| &entry["key"]).collect();
        assert_eq!(keys, ["kept", "later"]);
    }

    #[test]
    fn time_in_which_nothing_can_be_stored_brings_no_deadline_nearer() {
        let team = json!({ "description": "d", "coordination": "peer", "members": { "a": { "role": "r" } } });
        let config = Config::load(&json!({ "teams": { "t": team } }), &troupe_core::NoFiles);
        let mut runtime = Runtime::open_as(None, Arc::new(config), "test".into()).unwrap();
        let start =
            calls::tool(&Origin::agent("main"), "team_run", json!({ "action": "start", "goal": "g" }));
        runtime.handle(vec![Input::Request(start.into())], Timestamp(0)).unwrap();
        let due = runtime.next_deadline().unwrap().unwrap();

        let set = || vec![memory(json!({ "action": "set", "key": "k", "value": "v" }))];
        runtime.database.execute("PRAGMA query_only = ON");
        runtime.handle(set(), Timestamp(1_000)).unwrap_err();
        runtime.handle(vec![memory(json!({ "action": "list" }))], Timestamp(2_000)).unwrap();
        runtime.handle(set(), due.plus(1_000)).unwrap_err();
        runtime.database.execute("PRAGMA query_only = OFF");
        assert_eq!(runtime.handle(set(), due.plus(2_000)).unwrap()[0].effects, []);
        runtime.engine = None;
        assert_eq!(runtime.next_deadline().unwrap(), Some(due.plus(due.0)));
    }
}
