//! How a config reaches the files and folders that it names.

/// The file system, as far as loading a config needs it. A relative path starts at the host's state
/// folder. An `Err` says why, without the path.
pub trait ConfigFiles {
    /// The text of a file.
    fn read(&self, path: &str) -> Result<String, String>;

    /// The absolute form of a path, with its links followed as far as it exists.
    fn locate(&self, path: &str) -> String {
        path.to_owned()
    }

    /// The names in a folder, in order, or None if there is no such folder.
    fn list(&self, _path: &str) -> Result<Option<Vec<String>>, String> {
        Ok(None)
    }
}

/// For a config that names no files.
#[derive(Debug, Clone, Copy)]
pub struct NoFiles;

impl ConfigFiles for NoFiles {
    fn read(&self, _: &str) -> Result<String, String> {
        Err("this program reads no files".to_owned())
    }
}
