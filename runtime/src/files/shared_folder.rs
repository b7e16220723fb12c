//! The folder in which hand-offs keep long texts. Nothing outside it is read or written.

use std::fs::{DirBuilder, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::files::{read_file, real_path};

const PATH_BYTES: usize = 4096;

/// The file's full path and its text. `path` is absolute, or relative to the folder.
pub(crate) fn read(folder: &str, path: &str) -> Result<(String, String), String> {
    if path.len() > PATH_BYTES {
        return Err("the path is too long".to_owned());
    }
    let folder = real_path(Path::new(folder));
    let file = real_path(&folder.join(path));
    if !file.starts_with(&folder) {
        return Err("it is outside the shared folder".to_owned());
    }
    Ok((file.display().to_string(), read_file(&file)?))
}

/// Saves a new file, under a numbered name if this one is taken, and gives its full path.
pub(crate) fn save(folder: &str, name: &str, text: &str) -> std::io::Result<String> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    // Each new name is in the folder above it, which must be synced too.
    let changed_folders = 1 + Path::new(folder).ancestors().take_while(|folder| !folder.exists()).count();
    builder.recursive(true).create(folder)?;
    let name = name.replace(['/', '\\'], "_");
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, "md"));
    for number in 1.. {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        let path = Path::new(folder).join(format!("{stem}{suffix}.{extension}"));
        // It also refuses a link that was left under this name.
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => {
                let mut file = created?;
                let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_all());
                written.inspect_err(|_| drop(std::fs::remove_file(&path)))?;
                // Windows and some network disks cannot sync a folder.
                for folder in real_path(Path::new(folder)).ancestors().take(changed_folders) {
                    File::open(folder).and_then(|folder| folder.sync_all()).ok();
                }
                return Ok(path.display().to_string());
            }
        }
    }
    unreachable!("a folder holds fewer files than there are numbers")
}
