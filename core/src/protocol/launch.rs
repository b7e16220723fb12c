//! How a turn is run, where the member is not simply one of the host's agents.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Attached;

/// What the host needs for a turn, besides its agent and its session.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Launch {
    /// The turn is a new process of a command-line agent. The host has no such agent or session:
    /// they only make up the origin of the process's tool calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cli: Option<CliLaunch>,
    /// The turn is a spawned member's. It runs as a session of its orchestrator's agent, and the host
    /// must narrow it to this, or not run it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grant: Option<Grant>,
    /// If true, the turn is one completion by the agent's model, of just the wake's `system` and `message`,
    /// with no tools and no session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bare: Option<bool>,
    /// The worktree that the turn runs in, in place of its agent's workspace or a command-line member's `cwd`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// If true, the turn's deadline moves while it makes progress, and no limit of the host's should end it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_extensible: Option<bool>,
    /// The files that the turn must be able to read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attached: Option<Attached>,
}

/// What a spawned member may use.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Grant {
    /// Its tools, by their exact names. One that the agent lacks stays out.
    pub tools: Vec<String>,
    /// `provider/model`, if it is not the agent's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

/// A command-line agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "a comment on a variant would change the config's schema")]
pub enum CliKind {
    Claude,
    Codex,
    Gemini,
}

impl CliKind {
    pub(crate) fn command(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }
}

/// How to start a command-line member.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct CliLaunch {
    /// Which agent it is.
    pub kind: CliKind,
    /// The program: the operator's own path to it, or else its usual name.
    pub command: String,
    /// The model, as the program names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The models that the program is to fall back to, in order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallbacks: Option<Vec<String>>,
    /// `team/member` in a form that is safe as a relative path, for the member's own files.
    pub folder: String,
    /// The folder to run in, as the operator wrote it. Absent, it is the member's own workspace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// Whether to ask for extended thinking.
    pub thinking: bool,
    /// Whether to log in detail.
    pub verbose: bool,
    /// Whether it may change files in its folder.
    pub edit: bool,
    /// Whether the folder's own settings and hooks for the program may take effect.
    pub trust_folder: bool,
    /// The operator's own arguments.
    pub extra_args: Vec<String>,
    /// The names of further variables that it gets from the gateway's environment.
    pub env: Vec<String>,
}
