//! The files that a run has made.

use super::fields::required_run;
use crate::base::refusal::Result;
use crate::protocol::view;
use crate::teams::context::World;
use crate::teams::outgoing::{Content, listing, whole_path};
use crate::teams::tasks::Status;

pub(crate) fn view_files(world: &World<'_>, run: &str) -> Result<view::Files> {
    let run = required_run(world, run)?;
    let tasks = world.load_tasks(&run).collect::<Result<Vec<_>>>()?;
    let done = Vec::from_iter(tasks.iter().filter(|task| task.status == Status::Completed));
    let listing = listing(world, &run, &done);
    let files = listing.files.into_iter().map(|file| {
        let (path, text) = match file.content {
            Content::Copy { path, .. } => (Some(whole_path(world, path)), None),
            Content::Document(document) => (None, Some(world.document_body(document)?)),
        };
        Ok(view::File { name: file.name, path, text })
    });
    Ok(view::Files { files: files.collect::<Result<_>>()?, left_out: listing.left_out })
}
