//! Work in projects' repositories.

use std::collections::HashMap;
use std::path::Path;

use napi::Env;
use napi::bindgen_prelude::Object;
use napi_derive::napi;
use troupe_runtime::exec::Cancel;
use troupe_runtime::git::Git;
use troupe_runtime::maintenance;

use crate::doctor::declared;
use crate::engine::in_background;
use crate::{Result, fault, from_json, to_json};

/// One try of a git job.
#[napi]
#[derive(Default)]
pub struct GitJob(Cancel);

#[napi]
impl GitJob {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Resolves to the report.
    #[napi(catch_unwind)]
    pub fn run<'env>(&self, env: &'env Env, folder: String, job: String) -> Result<Object<'env>> {
        let (git, job, cancel) = (Git::new(Path::new(&folder)), from_json(&job)?, self.0.clone());
        in_background(env, move || to_json(&git.carry_out(&job, &cancel)))
    }

    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

/// `env` stands in for the gateway's variables.
#[napi(catch_unwind)]
pub fn examine_projects(host: String, base: String, folder: String, env: String) -> Result<String> {
    let git = Git::with_environment(Path::new(&folder), from_json::<HashMap<String, String>>(&env)?);
    to_json(&Vec::from_iter(
        declared(&host, base)?.0.projects().iter().flat_map(|project| git.examine(project)),
    ))
}

#[napi(catch_unwind)]
pub fn guess_project(folder: String) -> Result<String> {
    to_json(&Git::new(Path::new(&folder)).guess(Path::new(&folder)))
}

#[napi(catch_unwind)]
pub fn prune_worktrees(folder: String, dry_run: bool) -> Result<String> {
    to_json(&maintenance::prune_worktrees(Path::new(&folder), dry_run).map_err(fault)?)
}
