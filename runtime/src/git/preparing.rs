//! Makes a worktree ready for a turn, and reads what its briefing needs.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use troupe_core::git::{GitOutcome, Guide, SHARED_WORKTREE};

use super::branch::keep;
use super::fault::Result;
use super::looking::outline;
use super::site::Site;
use super::worktree::{Start, Worktree};
use crate::files::{real_path, with_line_feeds};

const GUIDES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
/// More than a briefing shows, so that the briefing can tell when to say that it is cut.
const GUIDE_BYTES: u64 = 100_000;
const LISTED: usize = 40;

pub(super) fn prepare(
    site: &Site,
    name: &str,
    start: &Start<'_>,
    landed: Option<&str>,
    afresh: bool,
) -> Result<GitOutcome> {
    let mut worktree = Worktree::named(site, name)?;
    worktree.ensure(start)?;
    worktree.set_remade(false)?;
    worktree.note_stash()?;
    if afresh {
        let snapshot = worktree.snapshot(start.tip)?;
        worktree.commit(&snapshot, "What an earlier try left")?;
        worktree.catch_up(true, start)?;
    } else if !worktree.has_taken_in(start.tip)? {
        let snapshot = worktree.snapshot(start.tip)?;
        if name == SHARED_WORKTREE {
            // It is to show only merged work, so whatever was written there goes on a branch.
            keep(site, name, &worktree.commit(&snapshot, "Work outside any task")?)?;
            worktree.catch_up(true, start)?;
        } else if snapshot.objection().is_none() {
            // After an objection, the member has to see to that first.
            let commit = worktree.commit(&snapshot, "Work in progress")?;
            worktree.catch_up(landed == Some(&commit), start)?;
        }
    }
    let files = worktree.git(&["ls-files", "-z"]).entries()?;
    Ok(GitOutcome::Prepared {
        folder: worktree.folder.display().to_string(),
        guide: GUIDES.iter().find_map(|file| read_guide(&worktree.folder, file)),
        listing: outline(&files, 0, LISTED),
        conflicts: worktree.conflicts().to_vec(),
    })
}

/// It may be a link to the other, but not to a file outside the worktree.
fn read_guide(folder: &Path, file: &str) -> Option<Guide> {
    let path =
        Some(real_path(&folder.join(file))).filter(|path| path.starts_with(folder) && path.is_file())?;
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(GUIDE_BYTES).read_to_end(&mut bytes).ok()?;
    let text = with_line_feeds(&encoding_rs::UTF_8.decode(&bytes).0).trim().to_owned();
    (!text.is_empty()).then(|| Guide { file: file.to_owned(), text })
}
