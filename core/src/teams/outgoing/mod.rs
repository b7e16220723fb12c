//! The files that leave a run: with its result, with a request for approval, or for a folder of the operator's.
//!
//! A file is checked and copied when its task is handed in, and only that copy ever leaves. So what arrives is
//! what was handed in, whatever has become of the file, its workspace or its worktree since.

mod keeping;
mod listing;
mod names;
mod own_times;
mod parcel;

pub(crate) use keeping::{forget_files, keep_handed_in_files};
pub(crate) use listing::{Content, listing, whole_path};
pub(crate) use parcel::{with_account, with_proposal, with_result};

use crate::protocol::kept_files::FILES_FOLDER;
use crate::teams::context::World;
use crate::teams::runs::Run;

fn folder_of(world: &World<'_>, run: &Run) -> String {
    format!("{FILES_FOLDER}/{}", world.ledger().folder_key(run.first_id()))
}
