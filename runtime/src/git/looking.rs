//! Lists and searches a worktree's files for a member that cannot run commands.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde_json::{Value, json};
use troupe_core::git::FileQuery;

use super::command::{Call, Runner};
use super::fault::{Result, fail};
use super::worktree::{git_dir_of, locate};
use crate::files::real_path;

const LIST: [&str; 5] = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
const LISTED: usize = 200;
const MATCHES: usize = 100;
const PATH_BYTES: usize = 4096;
const LINE_CHARS: usize = 200;
const FILE_BYTES: u64 = 16 << 20;
/// Git takes a file for binary if it has a NUL this early.
const SNIFFED_BYTES: u64 = 8000;
/// A tool's reply may have 12,000 characters.
const ROOM: usize = 11_000;

pub(super) fn look(runner: &Runner, query: &FileQuery) -> Value {
    answer(runner, query)
        .unwrap_or_else(|fault| json!({ "error": String::from_iter(fault.to_string().chars().take(500)) }))
}

fn answer(runner: &Runner, FileQuery { worktree, path, text }: &FileQuery) -> Result<Value> {
    let top = Path::new(worktree);
    // Models write "/" for the top, and full paths too.
    let asked = path.as_deref().filter(|path| *path != "/").unwrap_or(".");
    if asked.len() > PATH_BYTES {
        fail!("That path is too long.");
    }
    let wanted = real_path(&top.join(asked));
    let Some(relative) = wanted.strip_prefix(top).ok().filter(|it| !it.iter().any(|part| part == ".git"))
    else {
        fail!("{asked} is outside your folder's files. Give a path from its top, such as \"src\".");
    };
    if !wanted.exists() {
        fail!("There is no {asked} in your folder. Leave out \"path\" to see what there is.");
    }
    let places = [("GIT_DIR", git_dir_of(top)?), ("GIT_WORK_TREE", top.to_owned())];
    // The path and the text are a model's, so they are matched here, and are no arguments of git's.
    let mut files = files_in(runner, top, runner.git(top, &LIST).with(|command| command.envs(places)))?;
    files.retain(|file| Path::new(file).starts_with(relative));
    files.sort();
    // A file in conflict is listed for each side.
    files.dedup();
    let (key, lines) = match text {
        Some(text) => ("matches", search(top, &files, text.trim())?),
        None => {
            files.retain(|file| locate(top, file).symlink_metadata().is_ok());
            ("files", outline(&files, relative.iter().count(), LISTED))
        }
    };
    let fits = |size: &mut usize, line: &String| {
        *size += json!(line).to_string().encode_utf16().count() + 1;
        (*size <= ROOM).then(|| line.clone())
    };
    let shown =
        Vec::from_iter(lines.iter().take(if text.is_some() { MATCHES } else { usize::MAX }).scan(0, fits));
    let mut reply = json!({ key: shown });
    if shown.len() < lines.len() {
        reply["more"] = "There are more. Narrow it with \"path\" or a longer \"text\".".into();
    }
    Ok(reply)
}

/// With those of submodules, which git lists as one entry each.
fn files_in(runner: &Runner, folder: &Path, list: Call) -> Result<Vec<String>> {
    let has_submodules = folder.join(".gitmodules").exists();
    let unfold = |entry: String| {
        let inner = folder.join(&entry);
        let is_submodule = has_submodules && inner.join(".git").is_dir() && real_path(&inner) == inner;
        match is_submodule.then(|| files_in(runner, &inner, runner.git(&inner, &LIST))) {
            Some(Ok(files)) => {
                files.iter().map(|file| format!("{}/{file}", entry.trim_end_matches('/'))).collect()
            }
            _ => vec![entry],
        }
    };
    Ok(list.entries()?.into_iter().flat_map(unfold).collect())
}

fn search(top: &Path, files: &[String], text: &str) -> Result<Vec<String>> {
    if text.is_empty() || text.contains(['\n', '\0']) {
        fail!("Search for one line of text.");
    }
    let wanted = text.to_lowercase();
    let matches_in = |file: &String| {
        let path = locate(top, file);
        // A tracked folder may have been replaced by a link.
        let has_it = |body: &String| body.to_lowercase().contains(&wanted) && real_path(&path) == path;
        let body = read_text(&path).filter(has_it).unwrap_or_default();
        let lines = (1..).zip(body.lines()).filter(|(_, line)| line.to_lowercase().contains(&wanted));
        let shown = |(number, line): (usize, &str)| {
            format!("{file}:{number}: {}", String::from_iter(line.trim().chars().take(LINE_CHARS)))
        };
        Vec::from_iter(lines.take(MATCHES + 1).map(shown))
    };
    Ok(files.iter().flat_map(matches_in).take(MATCHES + 1).collect())
}

/// None for a binary file, a link and the like.
fn read_text(path: &Path) -> Option<String> {
    path.symlink_metadata().ok().filter(|found| found.is_file())?;
    let (file, mut bytes) = (File::open(path).ok()?, Vec::new());
    (&file).take(SNIFFED_BYTES).read_to_end(&mut bytes).ok().filter(|_| !bytes.contains(&0))?;
    file.take(FILE_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// About `room` lines: every file if they fit, and otherwise folders with their counts, as deep as fits.
/// All of them are in one folder, `least_depth` down.
pub(super) fn outline<'f>(files: &'f [String], least_depth: usize, room: usize) -> Vec<String> {
    let at_depth = |depth: usize| {
        let mut counts = BTreeMap::new();
        let shorten =
            |file: &'f String| file.match_indices('/').nth(depth).map_or(&file[..], |(at, _)| &file[..=at]);
        let names = Vec::from_iter(files.iter().map(shorten));
        for same in names.chunk_by(|one, next| one == next) {
            *counts.entry(same[0]).or_insert(0) += same.len();
        }
        counts
    };
    let mut best = at_depth(least_depth);
    for depth in least_depth + 1.. {
        let deeper = best.keys().any(|name| name.ends_with('/')).then(|| at_depth(depth));
        match deeper.filter(|deeper| deeper.len() <= room && *deeper != best) {
            Some(deeper) => best = deeper,
            None => break,
        }
    }
    let (folders, files): (Vec<_>, Vec<_>) = best.iter().partition(|(name, _)| name.ends_with('/'));
    let folders = folders
        .iter()
        .map(|(name, count)| format!("{name} ({count} file{})", if **count == 1 { "" } else { "s" }));
    let lines = folders.chain(files.iter().map(|(name, _)| (**name).to_owned())).take(room);
    lines.chain((best.len() > room).then(|| format!("(and {} more)", best.len() - room))).collect()
}
