//! The copies of attachments, each run's or chain's in `files/<id>/<instance>/in`.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use troupe_core::Refusal;
use troupe_core::copies::{Files, Wanted};
use uuid::Uuid;

const NOT_TEXT: &str = "it is not UTF-8 text";

pub(crate) struct Copies {
    root: PathBuf,
    is_temporary: bool,
}

impl Copies {
    /// With no state folder they last as long as this does.
    pub fn new(state: Option<&Path>) -> Self {
        let temporary = || std::env::temp_dir().join(format!("troupe-{}", Uuid::new_v4().simple()));
        Self {
            root: state.map_or_else(temporary, |state| state.join(troupe_core::kept_files::FILES_FOLDER)),
            is_temporary: state.is_none(),
        }
    }

    fn path_of(&self, key: &str) -> PathBuf {
        self.root.join(key).join("in")
    }

    /// Copies all, onto the disk itself, or none.
    pub fn add(&self, key: &str, wanted: &[Wanted]) -> Result<(), Refusal> {
        let folder = self.path_of(key);
        let copied = |file: &Wanted| copy(file, &folder).map_err(|error| file.refusal(&in_words(&error)));
        wanted.iter().try_for_each(copied).inspect_err(|_| self.take_back(key, wanted))?;
        // Windows and some network disks cannot sync a folder.
        for folder in folder.ancestors().take(5) {
            File::open(folder).and_then(|folder| folder.sync_all()).ok();
        }
        Ok(())
    }

    /// Undoes [`add`](Self::add).
    pub fn take_back(&self, key: &str, wanted: &[Wanted]) {
        let folder = self.path_of(key);
        wanted.iter().for_each(|file| drop(fs::remove_file(folder.join(&file.name))));
        self.remove_if_empty(&folder);
    }

    pub fn delete(&self, key: &str) {
        let folder = self.path_of(key);
        fs::remove_dir_all(&folder).ok();
        self.remove_if_empty(&folder);
    }

    /// Deletes what a crash left: copies whose run was never stored, or has been pruned.
    pub fn sweep(&self, is_wanted: impl Fn(&str) -> bool) {
        for owner in names_in(&self.root) {
            let keys = names_in(&self.root.join(&owner)).map(|instance| format!("{owner}/{instance}"));
            keys.filter(|key| self.path_of(key).exists() && !is_wanted(key))
                .for_each(|key| self.delete(&key));
        }
    }

    fn remove_if_empty(&self, folder: &Path) {
        let below_root = folder.ancestors().take_while(|folder| *folder != self.root);
        below_root.for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

impl Drop for Copies {
    fn drop(&mut self) {
        if self.is_temporary {
            fs::remove_dir_all(&self.root).ok();
        }
    }
}

impl Files for Copies {
    fn folder(&self, key: &str) -> String {
        self.path_of(key).display().to_string()
    }

    fn size(&self, path: &str) -> Result<u64, String> {
        open(path).and_then(|file| file.metadata()).map(|it| it.len()).map_err(|error| in_words(&error))
    }

    fn are_same(&self, first: &str, second: &str) -> bool {
        have_same_bytes(first, second).unwrap_or(false)
    }

    fn text(&self, path: &str, most_chars: usize) -> Result<String, String> {
        // No encoding takes more than four bytes for a character, or for its byte-order mark.
        let (mut bytes, most) = (Vec::new(), 4 * (most_chars as u64 + 2));
        open(path)
            .and_then(|file| file.take(most).read_to_end(&mut bytes))
            .map_err(|error| in_words(&error))?;
        let mut decoder = encoding_rs::UTF_8.new_decoder();
        let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len()).ok_or(NOT_TEXT)?;
        let (mut text, is_whole) = (String::with_capacity(room), (bytes.len() as u64) < most);
        match decoder.decode_to_string_without_replacement(&bytes, &mut text, is_whole) {
            (encoding_rs::DecoderResult::InputEmpty, _) if !text.contains('\0') => {
                Ok(text.chars().take(most_chars).collect())
            }
            _ => Err(NOT_TEXT.to_owned()),
        }
    }
}

/// Only a plain file. A pipe or a device is not even opened, since that may wait for ever or have an effect.
fn open(path: &str) -> io::Result<File> {
    let require_file = |found: fs::Metadata| match found {
        _ if found.is_file() => Ok(()),
        _ if found.is_dir() => Err(io::Error::other("it is a folder; attach its files, or an archive of it")),
        _ => Err(io::Error::other("it is not a plain file")),
    };
    require_file(fs::metadata(path)?)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, nix::fcntl::OFlag::O_NONBLOCK.bits());
    let file = options.read(true).open(path)?;
    require_file(file.metadata()?).map(|()| file)
}

fn copy(wanted: &Wanted, folder: &Path) -> io::Result<()> {
    let (mut builder, mut options) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o400);
    }
    let (source, path) = (open(&wanted.source)?, folder.join(&wanted.name));
    builder.recursive(true).create(folder)?;
    // A crash may have left one.
    fs::remove_file(&path).ok();
    let mut file = options.write(true).create_new(true).open(path)?;
    if io::copy(&mut source.take(wanted.bytes + 1), &mut file)? != wanted.bytes {
        return Err(io::Error::other("its size changed while it was being copied"));
    }
    file.sync_all()
}

fn have_same_bytes(first: &str, second: &str) -> io::Result<bool> {
    let (mut first, mut second) = (BufReader::new(open(first)?), BufReader::new(open(second)?));
    loop {
        let (ours, theirs) = (first.fill_buf()?, second.fill_buf()?);
        let length = ours.len().min(theirs.len());
        if length == 0 || ours[..length] != theirs[..length] {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        first.consume(length);
        second.consume(length);
    }
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(folder).into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().into_string().ok())
}

fn in_words(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => "there is no such file".to_owned(),
        _ => error.to_string(),
    }
}
