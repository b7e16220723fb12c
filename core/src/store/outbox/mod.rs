//! Posts to a chat. Each is stored with the change that caused it, and kept until the host confirms it.

mod notice;
mod tries;
pub(crate) mod unposted;

pub(crate) use notice::{Notice, Outbox};
pub(crate) use tries::{Report, Tries};
