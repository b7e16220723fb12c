//! The engine's view of the files that come with requests.

/// What the engine may see of attachments and their copies.
pub trait Files {
    /// The full path of the folder with this key, which may not exist yet.
    fn folder(&self, key: &str) -> String;

    /// The size of a file in bytes. Anything but a plain file is an error.
    fn size(&self, path: &str) -> Result<u64, String>;

    /// Whether two files hold the same bytes.
    fn are_same(&self, first: &str, second: &str) -> bool;

    /// The first characters of a text file.
    fn text(&self, path: &str, most_chars: usize) -> Result<String, String>;
}
