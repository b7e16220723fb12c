//! Tells a database that has lost its end, which SQLite would often take for a new or a smaller one.
//!
//! The layouts are those of <https://sqlite.org/fileformat.html> and <https://sqlite.org/walformat.html>.
//! Nothing here grows with the size of the database.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::Error;

const WAL_HEADER: u64 = 32;
const FRAME_HEADER: u64 = 24;
/// SQLite locks the page at this offset, and never writes it.
const LOCK_OFFSET: u64 = 1 << 30;

/// Whether there is a database. Ask before SQLite does, which deletes the WAL of an empty one.
pub(super) fn exists(path: &Path) -> Result<bool, Error> {
    // The WAL first: an owner that is starting makes it second.
    let logged = length(&wal_of(path))?.is_some_and(|bytes| bytes > 0);
    match length(path)? {
        None if logged => Err(damaged(path, "it is missing, though its -wal file is there")),
        None if has_rollback_journal(path)? => {
            Err(damaged(path, "it is missing, though its -journal file is there"))
        }
        None if path.is_symlink() => Err(damaged(path, "it is a link to a file that is missing")),
        None => Ok(false),
        // To SQLite, one byte is none.
        Some(0 | 1) => Err(damaged(path, "it is empty")),
        Some(_) => Ok(true),
    }
}

pub(super) fn has_rollback_journal(path: &Path) -> Result<bool, Error> {
    Ok(length(&beside(path, "-journal"))?.is_some_and(|bytes| bytes > 0))
}

/// Before a new database is made, lest it be held against what another's WAL once had.
pub(super) fn forget_index(path: &Path) -> Result<(), Error> {
    let index = beside(path, "-shm");
    unless_missing(fs::remove_file(&index)).map(drop).map_err(|error| Error::on_disk(&index, &error))
}

/// Checks that the WAL is this database's, and as long as its last owner left it.
///
/// Call it before SQLite opens the database and rebuilds the index, and only while there is no owner:
/// closing a file gives up all of the process's locks on it.
pub(super) fn check_wal(path: &Path) -> Result<(), Error> {
    let (wal, index) = (wal_of(path), beside(path, "-shm"));
    let bytes = length(&wal)?.unwrap_or(0);
    let index = head::<132>(&index)?.and_then(|header| Index::read(&header));
    if bytes == 0 && index.is_none() {
        return Ok(());
    }
    if head::<20>(path)?.is_some_and(|header| is_backup(&header)) {
        let cause = "it is a backup, and the -wal file beside it is another database's";
        return if bytes == 0 { Ok(()) } else { Err(damaged(path, cause)) };
    }
    let Some(index) = index.filter(|index| bytes < index.wal_bytes) else { return Ok(()) };
    let advice = match head::<24>(&wal)? {
        // The index is never synced, so after a power cut it may describe an earlier WAL.
        Some(header) if header[16..] != index.salt => return Ok(()),
        None if index.is_copied => return Ok(()),
        // SQLite would lay what is left of it over the newer pages.
        _ if index.is_copied => "the database has all its changes, so delete the -wal file",
        _ if index.is_copy_begun => "the database may have only a part of some changes, so restore a backup",
        _ => "to go on without its latest changes, delete the -shm file",
    };
    Err(damaged(
        path,
        format!("its -wal file is cut short to {bytes} of {} bytes ({advice})", index.wal_bytes),
    ))
}

/// Checks that each of the database's pages is whole in its file or in the WAL. SQLite reads others as zeros.
pub(super) fn check_pages(path: &Path, pages: u64, page_bytes: u64) -> Result<(), Error> {
    let bytes = length(path)?.unwrap_or(0);
    if bytes >= pages * page_bytes {
        return Ok(());
    }
    let wal = wal_of(path);
    let logged = logged_pages(&wal, page_bytes).map_err(|error| Error::file(wal, error))?;
    let is_kept = |page| logged.contains(&page) || page == LOCK_OFFSET / page_bytes + 1;
    if (bytes / page_bytes + 1..=pages).all(is_kept) {
        return Ok(());
    }
    Err(damaged(path, format!("it is cut short to {bytes} bytes")))
}

/// What the `-shm` file remembers of the WAL.
struct Index {
    wal_bytes: u64,
    salt: [u8; 8],
    /// Whether a checkpoint has brought all of it into the database.
    is_copied: bool,
    /// Whether one may have brought some of it.
    is_copy_begun: bool,
}

impl Index {
    fn read(header: &[u8; 132]) -> Option<Self> {
        let number = |at| u64::from(u32::from_ne_bytes(field(header, at)));
        let (frames, copied) = (number(16), number(96));
        let page_bytes = u64::from(u16::from_ne_bytes(field(header, 14)));
        // The header is written twice, so that a torn one shows.
        (header[..48] == header[48..96] && frames > 0).then(|| Self {
            wal_bytes: WAL_HEADER + frames * (FRAME_HEADER + page_bytes),
            salt: field(header, 32),
            is_copied: copied >= frames,
            is_copy_begun: number(128) > 0,
        })
    }
}

/// A database that is not in WAL mode has no WAL of its own, so beside one it is a backup.
fn is_backup(header: &[u8; 20]) -> bool {
    header.starts_with(b"SQLite format 3\0") && header[18] == 1
}

fn logged_pages(wal: &Path, page_bytes: u64) -> io::Result<HashSet<u64>> {
    let mut pages = HashSet::new();
    let Some(mut file) = unless_missing(File::open(wal))? else { return Ok(pages) };
    let Some(header) = read_at::<24>(&mut file, 0)? else { return Ok(pages) };
    let mut offset = WAL_HEADER;
    // Frames with another salt are left over from before the WAL last started again.
    while let Some(frame) = read_at::<16>(&mut file, offset)?.filter(|frame| frame[8..] == header[16..]) {
        pages.insert(u32::from_be_bytes(field(&frame, 0)).into());
        offset += FRAME_HEADER + page_bytes;
    }
    Ok(pages)
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    std::array::from_fn(|index| bytes[at + index])
}

/// None if the file is missing or shorter.
fn head<const N: usize>(path: &Path) -> Result<Option<[u8; N]>, Error> {
    let read = || unless_missing(File::open(path))?.map_or(Ok(None), |mut file| read_at(&mut file, 0));
    read().map_err(|error| Error::on_disk(path, &error))
}

fn read_at<const N: usize>(file: &mut File, offset: u64) -> io::Result<Option<[u8; N]>> {
    let mut bytes = [0; N];
    file.seek(SeekFrom::Start(offset))?;
    match file.read_exact(&mut bytes) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
        read => read.map(|()| Some(bytes)),
    }
}

fn length(path: &Path) -> Result<Option<u64>, Error> {
    let file = unless_missing(fs::metadata(path)).map_err(|error| Error::on_disk(path, &error))?;
    Ok(file.map(|file| file.len()))
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

fn wal_of(path: &Path) -> PathBuf {
    beside(path, "-wal")
}

/// SQLite keeps its other files next to what a link points to.
fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    name.as_mut_os_string().push(suffix);
    name
}

fn damaged(path: &Path, cause: impl Into<String>) -> Error {
    Error::Damaged { path: path.into(), cause: cause.into() }
}
