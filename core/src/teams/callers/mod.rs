//! Who is calling, and which runs are theirs.

mod caller;
mod claims;

pub(crate) use caller::{Caller, Seated, actor_of};
pub(crate) use claims::{
    are_from_one_chat, last_ended_run, latest_runs, require_claim, require_say, working_runs,
};
