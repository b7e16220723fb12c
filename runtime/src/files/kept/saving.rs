//! Saves a run's files in a folder of the operator's, and replaces nothing there.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use troupe_core::view;

use super::open_copy;

/// What became of a run's files.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Saved {
    /// The result first, if there is one.
    pub files: Vec<SavedFile>,
    /// A sentence for each that may not leave, with why and where it is.
    pub left_out: Vec<String>,
    /// A sentence for each that could not be read or written.
    pub failed: Vec<String>,
}

/// A file in the operator's folder.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SavedFile {
    /// Where it is.
    pub path: String,
    /// The path that it would have had, if something else was there.
    pub instead_of: Option<String>,
    /// Whether it was there already, byte for byte.
    pub was_there: bool,
}

pub(crate) fn save(state: &Path, run: &view::Run, files: view::Files, folder: &Path) -> Saved {
    let mut saved = Saved { left_out: files.left_out, ..Saved::default() };
    let mut add = |name: &str, content: io::Result<Vec<u8>>| match content
        .and_then(|content| save_one(&folder.join(name), &content))
    {
        Ok(file) => saved.files.push(file),
        Err(error) => saved.failed.push(format!("{name}: {error}.")),
    };
    if let Some(result) = &run.result {
        add(&format!("{}-result.md", run.id), Ok(result.clone().into_bytes()));
    }
    for view::File { name, path, text, .. } in files.files {
        add(&name, path.map_or_else(|| Ok(text.unwrap_or_default().into_bytes()), |path| read(state, &path)));
    }
    saved
}

fn read(state: &Path, copy: &str) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    open_copy(state, Path::new(copy).strip_prefix(state).map_err(io::Error::other)?)
        .and_then(|mut copy| copy.read_to_end(&mut content))
        .map_err(|error| io::Error::other(format!("Troupe's copy cannot be read: {error}")))?;
    Ok(content)
}

fn save_one(wanted: &Path, content: &[u8]) -> io::Result<SavedFile> {
    fs::create_dir_all(wanted.parent().unwrap_or(wanted))?;
    for number in 1.. {
        let path = numbered(wanted, number);
        // It also refuses a link that has this name.
        let was_there = match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && holds(&path, content) => true,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
            created => {
                created?.write_all(content).inspect_err(|_| drop(fs::remove_file(&path)))?;
                false
            }
        };
        let instead_of = (number > 1).then(|| wanted.display().to_string());
        return Ok(SavedFile { path: path.display().to_string(), instead_of, was_there });
    }
    unreachable!("a folder holds fewer files than there are numbers")
}

fn holds(path: &Path, content: &[u8]) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() == content.len() as u64)
        && fs::read(path).is_ok_and(|found| found == content)
}

fn numbered(path: &Path, number: u64) -> PathBuf {
    if number == 1 {
        return path.to_owned();
    }
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let extension = path.extension().map(|it| format!(".{}", it.to_string_lossy())).unwrap_or_default();
    path.with_file_name(format!("{stem}-{number}{extension}"))
}
