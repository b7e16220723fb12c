//! Lists and searches a worktree's files for a member that cannot run commands.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use troupe_core::git::FileQuery;

use super::command::{Call, Runner};
use super::fault::{Result, fail};
use super::worktree::git_dir_of;
use crate::exec::Output;
use crate::files::real_path;

const LISTED: usize = 200;
const MATCHES: usize = 100;
const LINE_CHARS: usize = 200;
const READ_BYTES: usize = 8 << 20;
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
    let wanted = real_path(&top.join(asked));
    let Some(relative) = wanted.strip_prefix(top).ok().filter(|it| !it.iter().any(|part| part == ".git"))
    else {
        fail!("{asked} is outside your folder's files. Give a path from its top, such as \"src\".");
    };
    if !wanted.exists() {
        fail!("There is no {asked} in your folder. Leave out \"path\" to see what there is.");
    }
    // The path is a model's, so it is where git starts, and no argument.
    let start = if wanted.is_dir() { relative } else { relative.parent().unwrap_or(relative) };
    let places = [("GIT_DIR", git_dir_of(top)?), ("GIT_WORK_TREE", top.to_owned())];
    let git = |args: &[&str]| runner.git(&top.join(start), args).with(|command| command.envs(places.clone()));
    let from_top = |found: &str| Some(start.join(found)).filter(|path| path.starts_with(relative));
    let (key, lines) = match text {
        Some(text) => ("matches", search(git(&["grep"]), text, from_top)?),
        None => {
            let mut files =
                git(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).entries()?;
            // A file in conflict is listed for each side.
            files.dedup();
            let is_there =
                |file: &&String| from_top(file).is_some_and(|path| top.join(path).symlink_metadata().is_ok());
            let lines = outline(files.iter().filter(is_there).map(String::as_str), LISTED);
            ("files", lines.iter().map(|line| start.join(line).display().to_string()).collect())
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

fn search(grep: Call, text: &str, from_top: impl Fn(&str) -> Option<PathBuf>) -> Result<Vec<String>> {
    if text.trim().is_empty() || text.trim().contains(['\n', '\0']) {
        fail!("Search for one line of text.");
    }
    let options = [
        "--no-index",
        "--exclude-standard",
        "--no-textconv",
        "--no-full-name",
        "--no-column",
        "-zniIF",
        "-f",
        "-",
    ];
    // In git's own locale, only ASCII has a letter case.
    let limited = |command: crate::exec::Command| {
        command.stdout(Output::head(READ_BYTES)).envs([("LC_ALL", "C.UTF-8")])
    };
    let found = grep.args(options).input(text.trim()).with(limited).attempt()?;
    let output = if found.code == 1 { found } else { found.succeeded()? }.stdout;
    let read = |line: &str| {
        let mut fields = line.splitn(3, '\0');
        let (path, number, words) = (from_top(fields.next()?)?, fields.next()?, fields.next()?);
        Some(format!(
            "{}:{number}: {}",
            path.display(),
            String::from_iter(words.trim().chars().take(LINE_CHARS))
        ))
    };
    Ok(output.text().lines().filter_map(read).take(MATCHES + 1).collect())
}

/// About `room` lines: every file if they fit, and otherwise folders with their counts, as deep as fits.
pub(super) fn outline<'f>(files: impl Iterator<Item = &'f str> + Clone, room: usize) -> Vec<String> {
    let at_depth = |depth: usize| {
        let mut counts = BTreeMap::new();
        for file in files.clone() {
            *counts
                .entry(file.match_indices('/').nth(depth).map_or(file, |(at, _)| &file[..=at]))
                .or_insert(0) += 1;
        }
        counts
    };
    let mut best = at_depth(0);
    for depth in 1.. {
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
