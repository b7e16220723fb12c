//! A run's work in a repository: its files, its diff, and shipping it.

use serde_json::json;

use super::rights::Permit;
use crate::base::page::single;
use crate::base::refusal::{Result, refusal, refuse};
use crate::protocol::git::FileQuery;
use crate::protocol::teams::projects::{DiffPage, LookAtFiles, ProjectText, ReadDiff, ShipRun, ShowDiff};
use crate::teams::context::{World, WritesBranches};
use crate::teams::projects;
use crate::teams::prompts::{self, pages};

/// The engine reads no files, so its reply says where the runtime may look.
pub(super) fn look(
    world: &World<'_>,
    permit: &Permit<'_>,
    LookAtFiles { path, text }: LookAtFiles,
) -> Result<FileQuery> {
    let seat = permit.seat();
    let place = world.place_of(seat.run, &world.sessions[&seat.attempt].job);
    let folder = place.and_then(|place| world.worktrees.folder_of(place));
    let folder = folder
        .ok_or_else(|| refusal!(Conflict, "This run works in no project, so it has no files to show."))?;
    Ok(FileQuery { worktree: folder.to_owned(), path, text })
}

pub(super) fn read_diff(
    world: &World<'_>,
    permit: &Permit<'_>,
    ReadDiff { cursor }: ReadDiff,
) -> Result<DiffPage> {
    let diff = world.required_diff(permit.run().id, permit.task.as_ref().map(|task| task.id))?;
    single(json!({ "diff": prompts::diff_text(&diff, usize::MAX) }), cursor.as_ref()).map(DiffPage)
}

pub(super) fn show_diff(
    world: &World<'_>,
    permit: &Permit<'_>,
    ShowDiff { page }: ShowDiff,
) -> Result<ProjectText> {
    let (run, task) = (permit.run().id, permit.task.as_ref().map(|task| task.id));
    let id = task.map_or_else(|| run.to_string(), String::from);
    let text = format!("{id}: {}", prompts::diff_text(&world.required_diff(run, task)?, usize::MAX));
    Ok(ProjectText { text: pages::page_of("diff", &text, page, id)? })
}

pub(super) fn ship<'a>(
    cx: &mut impl WritesBranches<'a>,
    permit: &Permit<'_>,
    ShipRun { anyway }: ShipRun,
) -> Result<ProjectText> {
    let run = permit.run();
    if run.end.is_none() {
        refuse!(Conflict, "Run {} is still working. Ship it once it has reported.", run.id);
    }
    let branch = projects::ship(cx, run, permit.asker.origin, anyway)?;
    Ok(ProjectText { text: format!("Pushing {branch}. You will hear how it went.") })
}
