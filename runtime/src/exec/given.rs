//! The files in which a stage's command finds its values.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder};
use std::io;
use std::path::{Path, PathBuf};

use uuid::Uuid;

/// In the state folder. That has one owner, who can tell that all it finds there is left from a crash.
const FOLDER: &str = "given";

/// Dropping it removes the files.
#[derive(Default)]
pub(super) struct GivenFiles {
    folder: Option<PathBuf>,
    /// By the name of their variables.
    pub paths: Vec<(String, PathBuf)>,
}

impl GivenFiles {
    pub fn write(state: &Path, texts: BTreeMap<String, String>) -> io::Result<Self> {
        let mut files = Self::default();
        if texts.is_empty() {
            return Ok(files);
        }
        // The command starts in another folder.
        let folder = std::path::absolute(state)?.join(FOLDER).join(Uuid::new_v4().simple().to_string());
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder)?;
        files.folder = Some(folder.clone());
        // Numbered, since a variable's name may be too long for a file.
        for (number, (name, text)) in texts.into_iter().enumerate() {
            let path = folder.join(number.to_string());
            fs::write(&path, text)?;
            files.paths.push((name, path));
        }
        Ok(files)
    }
}

impl Drop for GivenFiles {
    fn drop(&mut self) {
        self.folder.as_ref().map(fs::remove_dir_all);
    }
}

/// For the new owner of a state folder, before it starts any command.
pub(crate) fn clear_given_files(state: &Path) {
    fs::remove_dir_all(state.join(FOLDER)).ok();
}
