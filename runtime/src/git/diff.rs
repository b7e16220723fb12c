//! What differs between two commits.

use troupe_core::view::{Diff, FileChange};

use super::fault::Result;
use super::repository::Repository;
use crate::exec::Output;

/// The patch of a diff. A longer one is cut, and says so.
const PATCH_BYTES: usize = 512 << 10;
const FILES_LISTED: usize = 500;
/// Room for the list of a few hundred thousand files, which comes before the patch.
const READ_BYTES: usize = 32 << 20;

pub(super) fn diff(repository: &Repository, from: &str, to: &str) -> Result<Diff> {
    let mut diff = Diff::default();
    (diff.from, diff.to) = (from.to_owned(), to.to_owned());
    if from == to {
        return Ok(diff);
    }
    // `diff-tree` ignores the owner's settings for diffs, such as an external program.
    let args = [
        "diff-tree",
        "-r",
        "-z",
        "--find-renames",
        "--numstat",
        "--patch",
        "--ignore-submodules=none",
        from,
        to,
    ];
    let output = repository
        .git(&args)
        .with(|command| command.stdout(Output::head(READ_BYTES)))
        .attempt()?
        .succeeded()?
        .stdout;
    let text = output.text();
    let (list, patch) = text.split_once("\0\0").unwrap_or((&text, ""));
    let mut entries = list.split('\0');
    while let Some(file) = next_file(&mut entries) {
        let (added, removed) = file.lines.unwrap_or_default();
        (diff.files_changed, diff.added, diff.removed) =
            (diff.files_changed + 1, diff.added + added, diff.removed + removed);
        diff.files.extend((diff.files.len() < FILES_LISTED).then_some(file));
    }
    diff.is_cut = patch.len() > PATCH_BYTES || output.left_out > 0;
    let lines = patch.split_inclusive('\n').scan(0, |size, line| {
        *size += line.len();
        (*size <= PATCH_BYTES).then_some(line)
    });
    diff.patch = lines.collect();
    Ok(diff)
}

/// An entry is `added TAB removed TAB path`. For a rename, the two paths follow as entries of their own.
fn next_file<'t>(entries: &mut impl Iterator<Item = &'t str>) -> Option<FileChange> {
    let mut fields = entries.next()?.splitn(3, '\t');
    let (added, removed, path) = (fields.next()?, fields.next()?, fields.next()?);
    let mut file = FileChange::default();
    file.path = if path.is_empty() { entries.nth(1)? } else { path }.to_owned();
    file.lines = added.parse().ok().zip(removed.parse().ok());
    Some(file)
}
