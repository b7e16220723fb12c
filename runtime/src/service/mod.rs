//! A [`Runtime`] on its own thread and the real clock. Callers never wait for the disk, and inputs
//! that arrive together share one sync.

mod clock;
mod copying;
mod one_shot;
pub mod runtime;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::thread::{JoinHandle, ThreadId};
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use troupe_core::calls::{self, Call};
use troupe_core::git::{GitOutcome, GitReport};
use troupe_core::{Config, Effect, FILES_TOOL, Origin, Refusal, Request, Timestamp, ToolDefinition};

use crate::exec::{Checks, Reported, Verdict, clear_given_files};
use crate::git::Git;
use crate::service::clock::{Clock, HEARTBEAT, wall_time};
use crate::service::one_shot::one_shot;
use crate::{Error, ErrorKind, Input, Runtime};

const BATCH: usize = 64;
/// Keeps a deadline that cannot be stored, as on a full disk, from spinning the thread.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

thread_local! {
    static IS_SERVING: Cell<bool> = const { Cell::new(false) };
}

type Done = Box<dyn FnOnce(Result<Result<Value, Refusal>, Error>) + Send>;

/// A durable engine on a thread of its own and the real clock. Threads may share it, and dropping it closes it.
pub struct Service {
    jobs: Mutex<Option<Sender<Job>>>,
    thread: Mutex<Option<JoinHandle<()>>>,
    thread_id: ThreadId,
    config: Mutex<Arc<Config>>,
    /// The thread's own, so that the folder is released when the thread ends.
    runtime: Weak<Mutex<Runtime>>,
    folder: PathBuf,
    checks: Checks,
    git: Git,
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
    /// The config has errors, or the folder has another owner or cannot be written, or its database is
    /// damaged or too new.
    pub fn open(folder: &Path, config: Config) -> Result<(Self, Receiver<Effect>), Error> {
        let (sender, effects) = mpsc::channel();
        Ok((Self::open_with(folder, config, move |effect| drop(sender.send(effect)))?, effects))
    }

    /// [`open`](Self::open), with a callback for the effects. It may run before this returns, and later
    /// runs on the service's thread, so it must not block.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_with(
        folder: &Path,
        config: Config,
        mut on_effect: impl FnMut(Effect) + Send + 'static,
    ) -> Result<Self, Error> {
        let runtime = Runtime::open(folder, Arc::new(config.checked()?))?;
        Self::start(runtime, move |effects| effects.into_iter().for_each(&mut on_effect))
    }

    /// Recovers the runtime's interrupted work, then serves it until closed.
    #[doc(hidden)]
    pub fn start(
        mut runtime: Runtime,
        mut on_effects: impl FnMut(Vec<Effect>) + Send + 'static,
    ) -> Result<Self, Error> {
        let began = wall_time();
        let clock = Clock::new(began);
        runtime.folder.as_deref().inspect(|folder| clear_given_files(folder));
        on_effects(runtime.handle(vec![Input::Recover], began)?.remove(0).effects);
        let config = Mutex::new(runtime.engine()?.config().clone());
        let folder = runtime.folder.clone().unwrap_or_else(|| ".".into());
        let git = Git::new(&folder);
        let (sender, jobs) = mpsc::channel();
        let served = Arc::new(Mutex::new(runtime));
        let runtime = Arc::downgrade(&served);
        let thread = std::thread::Builder::new()
            .name("troupe".into())
            .spawn(move || serve(&served, &jobs, clock, on_effects));
        let thread = thread.map_err(|error| Error::Internal(error.to_string()))?;
        let thread_id = thread.thread().id();
        Ok(Self {
            jobs: Mutex::new(Some(sender)),
            thread: Mutex::new(Some(thread)),
            thread_id,
            config,
            runtime,
            folder,
            checks: Checks::default(),
            git,
        })
    }

    /// Makes a call, and waits until it is stored. Threads that call at once share one sync. From async code,
    /// use [`send`](Self::send).
    ///
    /// # Errors
    /// It was refused or could not be stored, or the service is closed.
    pub fn call<R: DeserializeOwned>(&self, call: Call<R>) -> Result<R, Error> {
        Ok(Call::read(self.wait_for(Input::Request(call.into()))?)?)
    }

    /// [`call`](Self::call), without the wait. `done` runs on the service's thread, and must not block.
    pub fn send<R: DeserializeOwned>(
        &self,
        call: Call<R>,
        done: impl FnOnce(Result<R, Error>) + Send + 'static,
    ) {
        self.submit(Input::Request(call.into()), |answer| {
            done(answer.and_then(|reply| Ok(Call::read(reply?)?)))
        });
    }

    /// Carries out an [`Effect::Check`] or an [`Effect::CancelCheck`], and does not wait. For any other effect it
    /// does nothing, and gives false. The service runs no check that it is not given here.
    ///
    /// The command runs on this machine, outside any sandbox, with the
    /// [inherited variables](crate::exec::inherited_environment). `workspace` is the folder of the effect's
    /// `agent`, from which its `cwd` starts; a cancel needs none. The service reports the verdict itself. A check
    /// that is passed twice runs once.
    ///
    /// A stage's command also gets what the effect has as `given`, and `workspace` is made for it if need be.
    pub fn carry_out_check(&self, effect: &Effect, workspace: &Path) -> bool {
        let report = self.reporter();
        self.checks.carry_out(
            effect,
            workspace,
            &self.folder,
            move |id: &str, Verdict { outcome, output }: &Verdict| {
                report(calls::check_ended(id, *outcome, output).into())
            },
        )
    }

    /// Carries out an [`Effect::Git`] or an [`Effect::CancelGit`], does not wait, and reports how it ended. For
    /// any other effect it does nothing, and gives false.
    pub fn carry_out_git(&self, effect: &Effect) -> bool {
        match effect {
            Effect::Git { id, job, .. } => {
                let (git, job, report) = (self.git.clone(), job.clone(), self.reporter());
                self.checks.start(
                    id,
                    move |cancel| git.carry_out(&job, cancel),
                    |cause| GitReport { outcome: GitOutcome::Blocked { cause }, stash: None },
                    move |id, ending| report(calls::git_ended(id, ending.clone()).into()),
                );
            }
            Effect::CancelGit { id, .. } => self.checks.interrupt(id),
            _ => return false,
        }
        true
    }

    /// The service's thread lasts as long as this, so the folder is released only after the work's end.
    fn reporter(&self) -> impl Fn(Request) -> Reported + Clone + Send + use<> {
        let jobs = self.jobs.lock().clone();
        move |request| {
            let (input, (sender, stored)) = (Input::Request(request), one_shot());
            jobs.as_ref()
                .map(|jobs| jobs.send(Job { input, done: Box::new(|result| sender.send(result)) }).ok());
            match (!IS_SERVING.get()).then(|| stored.wait()).flatten() {
                Some(Err(error)) if error.kind() == ErrorKind::Disk => Reported::NotYet,
                _ => Reported::Done,
            }
        }
    }

    /// Whether this check was lately given to [`carry_out_check`](Self::carry_out_check).
    #[doc(hidden)]
    pub fn has_check(&self, id: &str) -> bool {
        self.checks.knows(id)
    }

    /// The tools to offer the model of an agent's session.
    pub fn tools_for(&self, origin: &Origin) -> Vec<ToolDefinition> {
        self.config.lock().tools_for(origin)
    }

    /// Switches to a new config, and moves or ends the work that it no longer has a place for.
    ///
    /// # Errors
    /// The config has errors, or as for [`call`](Self::call). Then the old one stays in force.
    pub fn reconfigure(&self, config: Config) -> Result<(), Error> {
        let config = Arc::new(config.checked()?);
        self.wait_for(Input::Reconfigure(config.clone()))?;
        *self.config.lock() = config;
        Ok(())
    }

    fn wait_for(&self, input: Input) -> Result<Value, Error> {
        if IS_SERVING.get() {
            return Err(Error::Misuse(
                "A service's callback cannot wait for a service. Use send.".to_owned(),
            ));
        }
        let (sender, reply) = one_shot();
        self.submit(input, move |result| sender.send(result));
        Ok(reply.wait().ok_or(Error::Closed)???)
    }

    /// Queues an input. `done` gets the engine's reply or refusal once it is stored, or the fault.
    #[doc(hidden)]
    pub fn submit(
        &self,
        input: Input,
        done: impl FnOnce(Result<Result<Value, Refusal>, Error>) + Send + 'static,
    ) {
        let is_look = matches!(&input, Input::Request(Request::Tool { tool, .. }) if tool == FILES_TOOL);
        let done: Done =
            if is_look { looking_first(self.git.clone(), Box::new(done)) } else { Box::new(done) };
        let job = Job { input, done };
        let unsent = match &*self.jobs.lock() {
            Some(sender) => sender.send(job).err().map(|unsent| unsent.0),
            None => Some(job),
        };
        if let Some(job) = unsent {
            (job.done)(Err(Error::Closed));
        }
    }

    /// Answers on the caller's thread, if the service is idle and the request needs no disk. Otherwise
    /// nothing is done. It overtakes what is queued, so the caller must have no input there.
    #[doc(hidden)]
    pub fn answer_at_once(&self, request: Request) -> Option<Value> {
        self.jobs.lock().as_ref()?;
        self.runtime.upgrade()?.try_lock()?.answer_from_memory(request, wall_time())
    }

    /// Finishes what is queued, stops its checks, and releases the state folder. In a callback it does not wait
    /// for that.
    pub fn close(&self) {
        self.checks.close();
        self.jobs.lock().take();
        if IS_SERVING.get() && std::thread::current().id() == self.thread_id {
            return;
        }
        // The lock is held throughout, so that a second caller waits too.
        let mut thread = self.thread.lock();
        thread.take().map(JoinHandle::join);
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.close();
    }
}

/// The engine only says where a member may look. A search takes a while, so it gets a thread of its own.
fn looking_first(git: Git, done: Done) -> Done {
    Box::new(move |result| {
        let allowed = result.as_ref().ok().and_then(|reply| reply.as_ref().ok());
        match allowed.and_then(|reply| serde_json::from_value(reply.clone()).ok()) {
            Some(query) => drop(std::thread::spawn(move || done(Ok(Ok(git.look(&query)))))),
            None => done(result),
        }
    })
}

/// The time, once any jump of the clock has been counted as downtime.
fn read(clock: &mut Clock, runtime: &Mutex<Runtime>, is_beating: bool) -> Timestamp {
    let (now, jump) = clock.read(is_beating);
    if let Some(jump) = jump {
        runtime.lock().skip(&jump);
    }
    now
}

fn serve(
    runtime: &Mutex<Runtime>,
    jobs: &Receiver<Job>,
    mut clock: Clock,
    mut on_effects: impl FnMut(Vec<Effect>),
) {
    let tick = || Job { input: Input::Request(Request::Tick), done: Box::new(|_| {}) };
    let mut least_wait = Duration::ZERO;
    IS_SERVING.set(true);
    loop {
        let now = read(&mut clock, runtime, true);
        let deadline = runtime.lock().next_deadline();
        let wait = match deadline {
            Ok(deadline) => deadline.map(|at| Duration::from_millis(at.since(now))),
            Err(_) => Some(PAUSE_AFTER_FAILURE),
        };
        let received =
            jobs.recv_timeout(wait.map_or(Duration::MAX, |wait| wait.clamp(least_wait, HEARTBEAT)));
        let now = read(&mut clock, runtime, wait.is_some());
        let first = match received {
            Ok(job) => job,
            Err(RecvTimeoutError::Timeout) if wait > Some(HEARTBEAT) => continue,
            Err(RecvTimeoutError::Timeout) => tick(),
            Err(RecvTimeoutError::Disconnected) => return,
        };
        let batch = [first].into_iter().chain(jobs.try_iter().take(BATCH - 1));
        let (inputs, callers): (Vec<_>, Vec<_>) = batch.map(|job| (job.input, job.done)).unzip();
        let stored = runtime.lock().store(inputs, now);
        let responses = stored.unwrap_or_else(|error| callers.iter().map(|_| Err(error.clone())).collect());
        least_wait = if responses.iter().all(Result::is_ok) { Duration::ZERO } else { PAUSE_AFTER_FAILURE };
        for (response, done) in responses.into_iter().zip(callers) {
            done(response.map(|response| {
                on_effects(response.effects);
                response.reply
            }));
        }
        runtime.lock().publish(now);
    }
}
