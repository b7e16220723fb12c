//! Makes a worktree ready for a turn, and reads what its briefing needs.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use troupe_core::git::{GitOutcome, Guide};

use super::fault::Result;
use super::site::Site;
use super::worktree::{Found, Start, Worktree};
use crate::files::real_path;

const GUIDES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
/// More than a briefing shows, so that the briefing can tell when to say that it is cut.
const GUIDE_BYTES: u64 = 100_000;
const LISTED: usize = 40;

pub(super) fn prepare(
    site: &Site,
    name: &str,
    start: &Start<'_>,
    landed: Option<&str>,
) -> Result<GitOutcome> {
    let mut worktree = Worktree::named(site, name)?;
    let found = worktree.ensure(start)?;
    let is_new = found == Found::Nothing && start.from.is_none();
    if found != Found::Whole && !is_new {
        worktree.note_markers_since(start.tip)?;
    }
    if !is_new && !worktree.is_merging() && !has_commit(&worktree, start.tip)? {
        let snapshot = worktree.snapshot(start.tip)?;
        // The member has to see to that first.
        if snapshot.objection().is_none() {
            let commit = worktree.commit(&snapshot, "Work in progress")?;
            worktree.catch_up(start.tip, landed == Some(&commit), start)?;
        }
    }
    Ok(GitOutcome::Prepared {
        folder: worktree.folder.display().to_string(),
        guide: GUIDES.iter().find_map(|file| read_guide(&worktree.folder, file)),
        listing: listing(&worktree.git(&["ls-files", "-z"]).entries()?),
        conflicts: worktree.conflicts().to_vec(),
    })
}

fn has_commit(worktree: &Worktree<'_>, commit: &str) -> Result<bool> {
    Ok(worktree.git(&["merge-base", "--is-ancestor", commit, "HEAD"]).attempt()?.code == 0)
}

/// It may be a link to the other, but not to a file outside the worktree.
fn read_guide(folder: &Path, file: &str) -> Option<Guide> {
    let path =
        Some(real_path(&folder.join(file))).filter(|path| path.starts_with(folder) && path.is_file())?;
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(GUIDE_BYTES).read_to_end(&mut bytes).ok()?;
    let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").trim().to_owned();
    (!text.is_empty()).then(|| Guide { file: file.to_owned(), text })
}

fn listing(files: &[String]) -> Vec<String> {
    super::looking::outline(files.iter().map(String::as_str), LISTED)
}
