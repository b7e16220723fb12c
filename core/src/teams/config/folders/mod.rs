//! Teams in Planck's format: a folder with a `TEAM.json`, or an orchestrator alone. Each is translated
//! into what an operator would write under `teams`, and is an ordinary team from then on.

mod agent_spec;
mod definition;
mod member;
mod pools;
mod roots;
mod team_file;

pub use agent_spec::AgentSpec;
pub use definition::{TeamDefinition, TeamSource};
pub(crate) use roots::load_team_dirs;
#[cfg(test)]
pub(crate) use team_file::schema as team_file_schema;
