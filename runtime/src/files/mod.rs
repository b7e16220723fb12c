//! Reads the files that operators write.

pub(crate) mod attachments;
pub mod kept;
pub mod shared_folder;

use std::collections::BTreeSet;
use std::fs::{DirEntry, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use serde_json::json;
use troupe_core::{Config, ConfigFiles, MAX_CONFIG_BYTES, Problem, Severity, TeamDefinition, parse_document};

use crate::Error;

/// The files that a config names. A path is relative to this folder, or to the home folder if it
/// starts with `~/`. Text is UTF-8, or whatever its byte-order mark says.
#[derive(Debug, Clone)]
pub struct FilesIn(pub PathBuf);

impl FilesIn {
    fn path(&self, path: &str) -> PathBuf {
        let at_home = path
            .strip_prefix("~/")
            .or((path == "~").then_some(""))
            .zip(std::env::home_dir())
            .map(|(rest, home)| home.join(rest));
        at_home.unwrap_or_else(|| self.0.join(path))
    }
}

impl ConfigFiles for FilesIn {
    fn read(&self, path: &str) -> Result<String, String> {
        read_file(&self.path(path))
    }

    fn locate(&self, path: &str) -> String {
        real_path(&self.path(path)).display().to_string()
    }

    fn list(&self, path: &str) -> Result<Option<Vec<String>>, String> {
        let name = |entry: io::Result<DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
        match self
            .path(path)
            .read_dir()
            .and_then(|entries| entries.map(name).collect::<io::Result<BTreeSet<_>>>())
        {
            Ok(names) => Ok(Some(names.into_iter().collect())),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(error.to_string()),
        }
    }
}

/// The absolute path, with links and `..` resolved as far as it exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}

pub(crate) fn read_file(path: &Path) -> Result<String, String> {
    Ok(with_line_feeds(&read_exactly(path, MAX_CONFIG_BYTES)?))
}

pub(crate) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The text of a file, with its own line endings.
pub(crate) fn read_exactly(path: &Path, max_bytes: usize) -> Result<String, String> {
    // Opening a pipe would wait for ever. One that a shell passes as the config is read by `config_text`.
    if !path.metadata().map_err(|error| error.to_string())?.is_file() {
        return Err("it is not a file".to_owned());
    }
    decode(path, max_bytes)
}

fn decode(path: &Path, max_bytes: usize) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(max_bytes as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| error.to_string())? > max_bytes {
        return Err(format!("it is larger than {} MiB", max_bytes >> 20));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err("it is not UTF-8 text; save it as UTF-8".to_owned()),
    }
}

/// The text of a config that was named on a command line, where it may be a pipe.
pub fn config_text(path: &Path) -> Result<String, String> {
    Ok(with_line_feeds(&decode(path, MAX_CONFIG_BYTES)?))
}

/// Loads a file that holds the plugin's config or a whole `openclaw.json`, and finds what it names
/// relative to it. A team's folder, or its `TEAM.json`, gives a config with just that team.
///
/// # Errors
/// The file cannot be read or parsed. Mistakes in a well-formed one are in [`Config::problems`].
pub fn load_config(path: &Path) -> Result<Config, Error> {
    if path.is_dir() {
        return load_folder(path);
    }
    if path.is_file() && path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("TEAM.json")) {
        return load_folder(&path.with_file_name("."));
    }
    let text = config_text(path).map_err(|cause| Error::file(path, cause))?;
    let document = parse_document(&text).map_err(|cause| Error::file(path, cause))?;
    let base = path.parent().map(PathBuf::from).unwrap_or_default();
    Ok(Config::load(&document, &FilesIn(base)))
}

/// Skills are looked for where the host keeps them by default.
fn load_folder(folder: &Path) -> Result<Config, Error> {
    let folder = std::path::absolute(folder).map_err(|error| Error::file(folder, error))?;
    let config = Config::load(&json!({ "teamDirs": [folder.display().to_string()] }), &host_files());
    let is_error = |problem: &Problem| problem.severity == Severity::Error;
    if config.team_names().next().is_none() && !config.problems().iter().any(is_error) {
        return Err(Error::file(folder, "It has no TEAM.json, nor has any folder in it."));
    }
    Ok(config)
}

/// Loads the team in a folder with a `TEAM.json`.
///
/// # Errors
/// Every error in it, each with its file and field.
pub fn load_team(folder: &Path) -> Result<TeamDefinition, Error> {
    let folder = std::path::absolute(folder).map_err(|error| Error::file(folder, error))?;
    Ok(TeamDefinition::from_folder(&folder.display().to_string(), &host_files())?)
}

fn host_files() -> FilesIn {
    let by_default = || std::env::home_dir().unwrap_or_default().join(".openclaw");
    FilesIn(std::env::var_os("OPENCLAW_STATE_DIR").map_or_else(by_default, PathBuf::from))
}
