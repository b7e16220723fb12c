//! Takes up live runs after a restart, or a change of config or of members, so that no task is left stranded.

mod fitting;
mod restart;
mod standstill;

pub(crate) use fitting::{fit_to_config, remove_member};
pub(crate) use restart::recover;
