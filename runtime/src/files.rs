//! Reads the files that operators write.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use troupe_core::{Config, ConfigFiles, MAX_CONFIG_BYTES, parse_document};

use crate::Error;

/// The files that a config names. A path is relative to this folder, or to the home folder if it
/// starts with `~/`. Text is UTF-8, or whatever its byte-order mark says.
#[derive(Debug, Clone)]
pub struct FilesIn(pub PathBuf);

impl FilesIn {
    fn path(&self, path: &str) -> PathBuf {
        let at_home = path.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        at_home.unwrap_or_else(|| self.0.join(path))
    }
}

impl ConfigFiles for FilesIn {
    fn read(&self, path: &str) -> Result<String, String> {
        decode(&self.path(path))
    }

    fn locate(&self, path: &str) -> String {
        real_path(&self.path(path)).display().to_string()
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

pub(crate) fn decode(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(MAX_CONFIG_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| error.to_string())? > MAX_CONFIG_BYTES {
        return Err("it is larger than 4 MiB".to_owned());
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.replace("\r\n", "\n")),
        _ => Err("it is not UTF-8 text; save it as UTF-8".to_owned()),
    }
}

/// Loads a file that holds the plugin's config or a whole `openclaw.json`. Role files are found
/// relative to it.
///
/// # Errors
/// The file cannot be read or parsed. Mistakes in a well-formed one are in [`Config::problems`].
pub fn load_config(path: &Path) -> Result<Config, Error> {
    let text = decode(path).map_err(|cause| Error::file(path, cause))?;
    let document = parse_document(&text).map_err(|cause| Error::file(path, cause))?;
    let base = path.parent().map(PathBuf::from).unwrap_or_default();
    Ok(Config::load(&document, &FilesIn(base)))
}
