//! A [`Runtime`] on its own thread and the real clock. Callers never wait for the disk, and inputs
//! that arrive together share one sync.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use troupe_core::calls::Call;
use troupe_core::{Config, Effect, Refusal, Request, Timestamp};

use crate::one_shot::one_shot;
use crate::{Error, Input, Runtime};

const BATCH: usize = 64;
/// Keeps a deadline that cannot be stored, as on a full disk, from spinning the thread.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

thread_local! {
    static IS_SERVING: Cell<bool> = const { Cell::new(false) };
}

type Done = Box<dyn FnOnce(Result<Result<Value, Refusal>, Error>) + Send>;

/// The handle of a running engine, which threads may share. Dropping it closes it.
pub struct Service {
    worker: Mutex<Option<(Sender<Job>, JoinHandle<()>)>>,
}

struct Job {
    input: Input,
    done: Done,
}

impl Service {
    /// Takes ownership of a state folder, and recovers the work in it. The receiver gets every effect, in
    /// order, once it is stored, and ends when the service is closed.
    ///
    /// # Errors
    /// As for [`Runtime::open`] and [`start`](Self::start).
    pub fn open(folder: &Path, config: Config) -> Result<(Self, Receiver<Effect>), Error> {
        let (sender, effects) = mpsc::channel();
        let forward =
            move |effects: Vec<Effect>| effects.into_iter().for_each(|effect| drop(sender.send(effect)));
        Ok((Self::start(Runtime::open(folder, Arc::new(config))?, forward)?, effects))
    }

    /// Recovers the runtime's interrupted work, then serves it until closed. `on_effects` gets every
    /// effect, in order, once it is stored. It runs on the service's thread and must not block.
    ///
    /// # Errors
    /// Recovery could not be stored, or no thread could be started.
    pub fn start(
        mut runtime: Runtime,
        mut on_effects: impl FnMut(Vec<Effect>) + Send + 'static,
    ) -> Result<Self, Error> {
        runtime
            .handle(vec![Input::Recover], now())?
            .into_iter()
            .for_each(|response| on_effects(response.effects));
        let (sender, jobs) = mpsc::channel();
        let thread = std::thread::Builder::new()
            .name("troupe".into())
            .spawn(move || serve(runtime, &jobs, on_effects));
        let thread = thread.map_err(|error| Error::Internal(error.to_string()))?;
        Ok(Self { worker: Mutex::new(Some((sender, thread))) })
    }

    /// Makes a call, and waits until it is stored.
    ///
    /// # Errors
    /// It was refused or could not be stored, or the service is closed.
    pub fn call<R: DeserializeOwned>(&self, call: Call<R>) -> Result<R, Error> {
        Ok(Call::read(self.wait_for(Input::Request(call.into()))?)?)
    }

    /// [`send`](Self::send)s an input, and waits until it is stored.
    ///
    /// # Errors
    /// As for [`call`](Self::call).
    pub fn wait_for(&self, input: Input) -> Result<Value, Error> {
        if IS_SERVING.get() {
            return Err(Error::Misuse(
                "A service's callback cannot wait for a service. Use send.".to_owned(),
            ));
        }
        let (sender, reply) = one_shot();
        self.send(input, move |result| sender.send(result));
        Ok(reply.wait().ok_or(Error::Closed)???)
    }

    /// Queues an input. `done` gets the engine's reply or refusal once it is stored, or the fault.
    pub fn send(
        &self,
        input: Input,
        done: impl FnOnce(Result<Result<Value, Refusal>, Error>) + Send + 'static,
    ) {
        let job = Job { input, done: Box::new(done) };
        let unsent = match &*self.worker.lock() {
            Some((sender, _)) => sender.send(job).err().map(|unsent| unsent.0),
            None => Some(job),
        };
        if let Some(job) = unsent {
            (job.done)(Err(Error::Closed));
        }
    }

    /// Finishes what is queued, and releases the state folder.
    pub fn close(&self) {
        let Some((sender, thread)) = self.worker.lock().take() else { return };
        drop(sender);
        if !IS_SERVING.get() || thread.thread().id() != std::thread::current().id() {
            thread.join().ok();
        }
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.close();
    }
}

fn now() -> Timestamp {
    let since_epoch = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    Timestamp(u64::try_from(since_epoch.as_millis()).unwrap_or(u64::MAX))
}

fn serve(mut runtime: Runtime, jobs: &Receiver<Job>, mut on_effects: impl FnMut(Vec<Effect>)) {
    let tick = || Job { input: Input::Request(Request::Tick), done: Box::new(|_| {}) };
    let mut least_wait = Duration::ZERO;
    IS_SERVING.set(true);
    loop {
        let wait = match runtime.next_deadline() {
            Ok(deadline) => deadline.map_or(Duration::MAX, |at| Duration::from_millis(at.since(now()))),
            Err(_) => PAUSE_AFTER_FAILURE,
        };
        let first = match jobs.recv_timeout(wait.max(least_wait)) {
            Ok(job) => job,
            Err(RecvTimeoutError::Timeout) => tick(),
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let batch = [first].into_iter().chain(jobs.try_iter().take(BATCH - 1));
        let (inputs, callers): (Vec<_>, Vec<_>) = batch.map(|job| (job.input, job.done)).unzip();
        match runtime.handle(inputs, now()) {
            Ok(responses) => {
                least_wait = Duration::ZERO;
                for (response, done) in responses.into_iter().zip(callers) {
                    on_effects(response.effects);
                    done(Ok(response.reply));
                }
            }
            Err(error) => {
                least_wait = PAUSE_AFTER_FAILURE;
                callers.into_iter().for_each(|done| done(Err(error.clone())));
            }
        }
    }
}
