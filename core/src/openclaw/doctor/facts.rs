//! What only the machine can tell.

use serde::Deserialize;

/// The state of the host and its machine.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Facts {
    pub(super) host_version: String,
    /// Why `openclaw.json` cannot be used.
    pub(super) config_faults: Vec<String>,
    pub(super) gateway: Gateway,
    /// Those of [`needs`](super::needs) that are not met.
    pub(super) missing: Vec<super::Need>,
    /// Troupe's state folder.
    pub(super) folder: String,
    pub(super) is_writable: bool,
    pub(super) lock: Option<Lock>,
    pub(super) free_bytes: Option<u64>,
    pub(super) database_bytes: u64,
    pub(super) database_fault: Option<String>,
    /// What to do about that, if the database is damaged or too new.
    pub(super) database_remedy: Option<String>,
    /// What setup has written.
    #[serde(default)]
    pub(super) receipt: serde_json::Value,
    /// The names of this command's environment variables, which stand in for those of a gateway that is stopped.
    #[serde(default)]
    pub(super) variables: Vec<String>,
    /// The models whose price the host knows, as `provider/model`.
    #[serde(default)]
    pub(super) priced_models: Vec<String>,
    /// What is wrong or doubtful in the projects' repositories.
    #[serde(default)]
    pub(super) projects: Vec<ProjectFinding>,
}

#[derive(Debug, Deserialize)]
pub(super) struct ProjectFinding {
    /// The key of Troupe's config that it is about.
    pub path: String,
    pub is_error: bool,
    pub message: String,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub(super) enum Gateway {
    /// Nothing listens where the config says.
    Absent,
    /// Something does, but it turned the call down or was too slow.
    Unreachable {
        cause: String,
    },
    WithoutTroupe,
    Answering(Health),
}

#[derive(Debug, Deserialize)]
pub(super) struct Health {
    pub pid: u32,
    pub host_version: String,
    pub folder: String,
    /// The ids of the plugins that it has loaded.
    pub plugins: Vec<String>,
    /// The teams that it could start now.
    pub ready_teams: Vec<String>,
    /// Why Troupe's service is not running in it.
    pub failure: Option<String>,
    /// The names of its environment variables.
    #[serde(default)]
    pub variables: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Lock {
    pub pid: Option<u32>,
}

impl Facts {
    pub(super) fn health(&self) -> Option<&Health> {
        if let Gateway::Answering(health) = &self.gateway { Some(health) } else { None }
    }
}
