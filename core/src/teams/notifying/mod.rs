//! What the requester's chat is told of a run, as things happen in it. The outbox sees to the rest.

mod delivery;
mod posting;

pub(crate) use delivery::{log_delivery, standing};
pub(crate) use posting::{Notifies, Progress, notify, post_progress};
