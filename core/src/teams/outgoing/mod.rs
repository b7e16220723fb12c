//! The files that leave a run: with its result, with a request for approval, or for a folder of the operator's.
//!
//! A file is checked and copied when its task is handed in, and only that copy ever leaves. So what arrives is
//! what was handed in, whatever has become of the file, its workspace or its worktree since.

mod keeping;
mod listing;
mod names;
mod parcel;

pub(crate) use keeping::{forget_files, keep_handed_in_files};
pub(crate) use listing::{Content, listing, whole_path};
pub(crate) use parcel::{drop_posted_files, with_account, with_result};

use crate::protocol::kept_files::FILES_FOLDER;
use crate::teams::context::World;
use crate::teams::runs::Run;

/// The instance keeps it apart from what a run of the same id left before the database was restored.
fn folder_of(world: &World<'_>, run: &Run) -> String {
    let instance = String::from_iter(world.ledger().instance.chars().take(6));
    format!("{FILES_FOLDER}/{}/{instance}", run.first_id())
}
