//! The engine and its database, kept in step.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
pub use troupe_core::Input;
use troupe_core::storage::{Activity, Change};
use troupe_core::{Config, Effect, Engine, Outcome, Progress, Refusal, Request, Timestamp};

use crate::Error;
use crate::files::attachments::Copies;
use crate::files::{kept, shared_folder};
use crate::service::clock::Jump;
use crate::service::copying::Copying;
use crate::store::Database;
use crate::store::broadcast::Broadcast;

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
    /// None if the state is kept in memory.
    pub(crate) folder: Option<PathBuf>,
    broadcast: Option<Broadcast>,
    /// What the last batch logged, if the broadcast has yet to hear of it.
    unpublished: Option<Vec<Activity>>,
    /// The first and the last failure to store, since anything was stored. That time counts as downtime, or
    /// a turn would time out while its end waits for the disk. A jump of the clock counts as such a failure.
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
        let mut database = folder.map_or_else(Database::in_memory, Database::open)?;
        database.copies = Some(Copies::new(folder));
        let broadcast = folder.map(Broadcast::new);
        let mut runtime = Self {
            engine: None,
            config,
            instance,
            database,
            folder: folder.map(Path::to_owned),
            broadcast,
            unpublished: None,
            outage: None,
        };
        runtime.engine()?;
        runtime.database.accept()?;
        Ok(runtime)
    }

    /// The engine as the database has it.
    pub(crate) fn engine(&mut self) -> Result<&Engine, Error> {
        let engine = self.take_engine()?;
        Ok(self.engine.insert(engine))
    }

    fn take_engine(&mut self) -> Result<Engine, Error> {
        self.engine.take().map_or_else(|| self.restore(self.config.clone(), self.outage), Ok)
    }

    fn restore(&self, config: Arc<Config>, outage: Option<(Timestamp, Timestamp)>) -> Result<Engine, Error> {
        let restored = Engine::restore(config, &self.instance, self.database.live_records()?);
        let mut engine = restored
            .map_err(|cause| Error::Damaged { path: self.database.path.clone(), cause: cause.to_string() })?;
        if let Some((first, last)) = outage {
            engine.discount(first, last);
        }
        Ok(engine)
    }

    /// Counts a jump of the clock as downtime.
    pub(crate) fn skip(&mut self, &Jump { from, to }: &Jump) {
        if let Some(engine) = &mut self.engine {
            engine.discount(from, to);
        }
        self.outage = Some((self.outage.map_or(from, |(first, _)| first), to));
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
        Ok(self.handle(vec![Input::AtRest(request)], then)?.remove(0).reply)
    }

    /// The reply to a request that needs neither a read nor a write. Any other is left unhandled.
    pub(crate) fn answer_from_memory(&mut self, request: Request, now: Timestamp) -> Option<Value> {
        let engine = self.engine.as_mut()?;
        let reply = guarded(|| engine.answer_from_memory(request, now));
        reply.inspect_err(|_| self.engine = None).ok()?
    }

    /// Handles the inputs in order, and stores all their changes with one sync.
    ///
    /// # Errors
    /// They could not be stored, and then none of them has happened. Or one of them met a bug.
    pub fn handle(&mut self, inputs: Vec<Input>, now: Timestamp) -> Result<Vec<Response>, Error> {
        let responses = self.store(inputs, now)?;
        self.publish(now);
        responses.into_iter().collect()
    }

    /// [`handle`](Self::handle), where a bug fails only its own input. Call [`publish`](Self::publish) next.
    pub(crate) fn store(
        &mut self,
        inputs: Vec<Input>,
        now: Timestamp,
    ) -> Result<Vec<Result<Response, Error>>, Error> {
        let mut copying = Copying::default();
        // On any failure this engine is dropped, with whatever it did not get onto the disk.
        let stored = self.take_engine().and_then(|engine| {
            let (config, outage) = (self.config.clone(), self.outage);
            let mut batch = Batch { engine: Some(engine), config, outage, logged: None };
            let respond = |input| self.respond(&mut batch, &mut copying, input, now);
            let responses =
                guarded(|| self.database.transaction(|| inputs.into_iter().map(respond).collect()))??;
            Ok((batch, responses))
        });
        copying.settle(&self.database, stored.is_ok());
        let (batch, responses) = stored.inspect_err(|_| {
            self.outage = Some((self.outage.map_or(now, |(first, _)| first), now));
        })?;
        Batch { engine: self.engine, config: self.config, outage: self.outage, logged: self.unpublished } =
            batch;
        Ok(responses)
    }

    fn respond(
        &self,
        batch: &mut Batch,
        copying: &mut Copying,
        input: Input,
        now: Timestamp,
    ) -> Result<Result<Response, Error>, Error> {
        let restore = || self.restore(batch.config.clone(), batch.outage);
        let mut engine = batch.engine.take().map_or_else(restore, Ok)?;
        if matches!(input, Input::Recover) {
            // The last owner may have stopped between a commit and its broadcast.
            batch.logged.get_or_insert_default();
            copying.sweeps = true;
        }
        let outcome = guarded(|| saving_files(engine.begin(input, &self.database, now)));
        let Outcome { reply, changes, effects, .. } = match outcome {
            Ok(outcome) => outcome,
            Err(bug) => return Ok(Err(bug)),
        };
        if let Err(refusal) = copying.prepare(&self.database, &changes) {
            // The engine is dropped, and read again without these changes.
            return Ok(Ok(Response { reply: Err(refusal), effects: Vec::new() }));
        }
        let effects = match &self.folder {
            Some(state) => kept::carry_out(state, effects),
            None => effects,
        };
        for change in changes {
            self.database.apply(&change)?;
            batch.outage = None;
            if let Change::Log(entry) = change {
                batch.logged.get_or_insert_default().push(entry);
            }
        }
        batch.config = engine.config().clone();
        batch.engine = Some(engine);
        Ok(Ok(Response { reply, effects }))
    }

    /// Copies what the last batch logged to `broadcast.jsonl`. No caller needs to wait for that.
    pub(crate) fn publish(&mut self, now: Timestamp) {
        if let Some((entries, broadcast)) = self.unpublished.take().zip(self.broadcast.as_mut()) {
            // The entries are safe in the database, and the next write copies what this one could not.
            broadcast.catch_up(&entries, &self.database, now).ok();
        }
    }
}

/// What the runtime will be once a transaction is committed.
struct Batch {
    engine: Option<Engine>,
    config: Arc<Config>,
    outage: Option<(Timestamp, Timestamp)>,
    logged: Option<Vec<Activity>>,
}

fn saving_files(mut progress: Progress<'_>) -> Outcome {
    loop {
        match progress {
            Progress::Done(outcome) => return outcome,
            Progress::Save(saving) => {
                let file = saving.file();
                let saved = shared_folder::save(&file.folder, &file.name, &file.text);
                progress = saving.report(saved.map_err(|error| error.to_string()));
            }
        }
    }
}

fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let words =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Error::Internal(words.unwrap_or("a panic").to_owned())
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use troupe_core::{Origin, calls};

    use super::*;

    fn runtime() -> Runtime {
        let team = json!({ "description": "d", "coordination": "peer", "members": { "a": { "role": "r" } } });
        let config = Config::load(&json!({ "teams": { "t": team } }), &troupe_core::NoFiles);
        Runtime::open_as(None, Arc::new(config), "test".into()).unwrap()
    }

    fn memory(args: Value) -> Input {
        Input::Request(calls::tool(&Origin::agent("main"), "team_memory", args).into())
    }

    #[test]
    fn a_failed_commit_fails_its_whole_batch_and_leaves_memory_as_the_disk_has_it() {
        let mut runtime = runtime();
        let set = |key: &str, size| memory(json!({ "action": "set", "key": key, "value": "x".repeat(size) }));
        runtime.handle(vec![set("kept", 1)], Timestamp(1)).unwrap();

        runtime.database.execute("PRAGMA max_page_count = 80");
        let error = runtime.handle(vec![set("small", 1), set("large", 500_000)], Timestamp(2)).unwrap_err();
        assert!(error.to_string().contains("nothing was changed: database or disk is full"), "{error}");

        runtime.database.execute("PRAGMA max_page_count = 4000");
        let inputs = vec![set("later", 500_000), memory(json!({ "action": "list" }))];
        let listed = runtime.handle(inputs, Timestamp(3)).unwrap().remove(1).reply.unwrap();
        let keys: Vec<_> = listed["entries"].as_array().unwrap().iter().map(|entry| &entry["key"]).collect();
        assert_eq!(keys, ["kept", "later"]);
    }

    #[test]
    fn a_bug_fails_only_the_input_that_met_it() {
        let mut runtime = runtime();
        let start =
            calls::tool(&Origin::agent("main"), "team_run", json!({ "action": "start", "goal": "g" }));
        let effects =
            runtime.handle(vec![Input::Request(start.into())], Timestamp(0)).unwrap().remove(0).effects;
        let [Effect::Wake { id, .. }] = &effects[..] else { panic!("{effects:?}") };
        let ending = json!({ "type": "turn_ended", "id": id, "outcome": "ok", "text": "", "tokens": 0 });
        runtime.database.execute("DELETE FROM live WHERE kind = 'run'");
        runtime.engine = None;

        let set = |key: &str| memory(json!({ "action": "set", "key": key, "value": "v" }));
        let inputs =
            vec![set("before"), Input::Request(serde_json::from_value(ending).unwrap()), set("after")];
        let responses = runtime.store(inputs, Timestamp(1)).unwrap();
        assert!(matches!(&responses[..], [Ok(_), Err(Error::Internal(_)), Ok(_)]), "{responses:?}");
        runtime.engine = None;
        let listed = runtime.handle(vec![memory(json!({ "action": "list" }))], Timestamp(2)).unwrap();
        assert_eq!(listed[0].reply.as_ref().unwrap()["count"], 2);
    }

    #[test]
    fn time_in_which_nothing_can_be_stored_brings_no_deadline_nearer() {
        let mut runtime = runtime();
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
