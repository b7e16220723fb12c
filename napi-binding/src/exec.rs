//! The supervisor of child processes. Whatever waits does so on a thread of its own, and not in libuv's pool,
//! which a few long turns would fill.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use napi::Env;
use napi::bindgen_prelude::{Buffer, Object};
use napi_derive::napi;
use serde::Deserialize;
use troupe_core::Given;
use troupe_runtime::exec::polled::PolledProcess;
use troupe_runtime::exec::{self, Cancel};

use crate::engine::in_background;
use crate::{Result, from_json, to_json};

#[napi(catch_unwind)]
pub fn is_inherited(name: String) -> bool {
    exec::is_inherited(&name)
}

#[napi]
pub struct Process(Arc<PolledProcess>);

#[napi]
impl Process {
    #[napi(constructor, catch_unwind)]
    pub fn new(spec: String) -> Result<Self> {
        Ok(Self(Arc::new(PolledProcess::start(from_json(&spec)?))))
    }

    /// Null if it could not start.
    #[napi(catch_unwind)]
    pub fn pid(&self) -> Option<u32> {
        self.0.id()
    }

    /// Resolves to the next events.
    #[napi(catch_unwind)]
    pub fn poll<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        let process = self.0.clone();
        in_background(env, move || to_json(&process.poll(usize::MAX, Duration::MAX)))
    }

    /// Resolves once the program has taken it, or has ended. A second write must wait for that.
    #[napi(catch_unwind)]
    pub fn write<'env>(&self, env: &'env Env, bytes: Buffer) -> Result<Object<'env>> {
        let (process, bytes) = (self.0.clone(), bytes.to_vec());
        in_background(env, move || Ok(process.write(&bytes).is_ok()))
    }

    /// Only while no write is under way, or it would block.
    #[napi(catch_unwind)]
    pub fn close_input(&self) {
        self.0.close_input();
    }

    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

/// As when a worker thread is ended, whose poll would keep the program running.
impl Drop for Process {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[derive(Deserialize)]
struct CheckSpec {
    command: Vec<String>,
    cwd: PathBuf,
    env: BTreeMap<String, String>,
    timeout_ms: u64,
    lifeline: bool,
    stage: Option<StageSpec>,
}

#[derive(Deserialize)]
struct StageSpec {
    given: Given,
    workspace: PathBuf,
    state: PathBuf,
}

/// One run of a `verify` or `run` command.
#[napi]
#[derive(Default)]
pub struct Check(Cancel);

#[napi]
impl Check {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Resolves to the verdict.
    #[napi(catch_unwind)]
    pub fn run<'env>(&self, env: &'env Env, spec: String) -> Result<Object<'env>> {
        let (spec, cancel): (CheckSpec, _) = (from_json(&spec)?, self.0.clone());
        let mut check =
            exec::Check::new(&spec.command, spec.cwd, spec.env, Duration::from_millis(spec.timeout_ms));
        if let Some(StageSpec { given, workspace, state }) = spec.stage {
            check = check.for_stage(given, &workspace, &state);
        }
        let run = if spec.lifeline { exec::Check::run_with_lifeline } else { exec::Check::run };
        in_background(env, move || to_json(&run(check, &cancel)))
    }

    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.0.cancel();
    }
}
