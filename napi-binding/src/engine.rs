//! The running engine: open, call, poll and close. Nothing here blocks the event loop.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use napi::bindgen_prelude::{Object, ToNapiValue};
use napi::{Env, JsError};
use napi_derive::napi;
use troupe_runtime::{ErrorKind, Input, Runtime, Service};

use crate::config::Config;
use crate::effects::EffectQueue;
use crate::{Result, fault, fault_of, from_json, reply_json, to_json};

#[napi]
pub struct Engine {
    service: Arc<Service>,
    effects: Arc<EffectQueue>,
}

type Settle<T> = Box<dyn FnOnce(Result<T>) + Send>;

/// A promise that `start` arranges to settle, from any thread.
fn promise<'env, T: ToNapiValue + Send + 'static>(
    env: &'env Env,
    start: impl FnOnce(Settle<T>),
) -> Result<Object<'env>> {
    let (deferred, promise) = env.create_deferred().map_err(|error| fault_of(ErrorKind::Internal, error))?;
    // A promise takes only napi's own codes, unless it is given the error ready made.
    let thrown = |env, fault| napi::Error::from(JsError::from(fault).into_unknown(env));
    start(Box::new(move |result| deferred.resolve(move |env| result.map_err(|fault| thrown(env, fault)))));
    Ok(promise)
}

pub(crate) fn in_background<'env, T: ToNapiValue + Send + 'static>(
    env: &'env Env,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<Object<'env>> {
    promise(env, |settle| {
        let guarded = || {
            catch_unwind(AssertUnwindSafe(work))
                .unwrap_or_else(|_| Err(fault_of(ErrorKind::Internal, "Troupe hit an internal error.")))
        };
        std::thread::spawn(move || settle(guarded()));
    })
}

/// Takes ownership of a state folder, and recovers the work in it. Resolves to an `Engine`.
#[napi(catch_unwind)]
pub fn open<'env>(env: &'env Env, folder: String, config: &Config) -> Result<Object<'env>> {
    let config = config.loaded.clone();
    in_background(env, move || {
        let effects = Arc::new(EffectQueue::default());
        let queue = effects.clone();
        let runtime = Runtime::open(Path::new(&folder), config).map_err(fault)?;
        let service = Service::start(runtime, move |effects| queue.push(effects)).map_err(fault)?;
        Ok(Engine { service: Arc::new(service), effects })
    })
}

#[napi]
impl Engine {
    /// Resolves to the reply once it is stored: `{"error": …, "code": …}` for a refusal. Rejects on a fault.
    #[napi(catch_unwind)]
    pub fn call<'env>(&self, env: &'env Env, request: String) -> Result<Object<'env>> {
        self.send(env, Input::Request(from_json(&request)?))
    }

    /// The reply, if the engine is idle and needs no disk for it. On null, nothing has happened.
    #[napi(catch_unwind)]
    pub fn answer_at_once(&self, request: String) -> Option<String> {
        self.service.answer_at_once(from_json(&request).ok()?).map(|reply| reply.to_string())
    }

    #[napi(catch_unwind)]
    pub fn reconfigure<'env>(&self, env: &'env Env, config: &Config) -> Result<Object<'env>> {
        self.send(env, Input::Reconfigure(config.loaded.clone()))
    }

    /// Resolves to the next effects, or to null once the engine is closed.
    #[napi(catch_unwind)]
    pub fn poll<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        promise(env, |settle| self.effects.wait(Box::new(|effects| settle(to_json(&effects)))))
    }

    /// Resolves when queued calls are stored and the state folder is released.
    #[napi(catch_unwind)]
    pub fn close<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        self.effects.close();
        let service = self.service.clone();
        in_background(env, move || {
            service.close();
            Ok(())
        })
    }

    fn send<'env>(&self, env: &'env Env, input: Input) -> Result<Object<'env>> {
        promise(env, |settle| {
            self.service.submit(input, |result| settle(result.map(reply_json).map_err(fault)));
        })
    }
}
