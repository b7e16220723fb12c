//! `broadcast.jsonl`: a copy of the activity log for other programs to follow.
//!
//! The database is the source. The file's last whole line says how far the copy has got, so a
//! crash leaves neither a gap nor a repeat.
//!
//! Each line is one entry of the [activity log](#activity), as `{id, type, team, agent, data, ts}`. The ids are
//! `evt-1`, `evt-2` and so on, `type` is the entry's kind, and `ts` is its time. `data` has its `description`,
//! its `target_id` and the fields of its metadata.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use troupe_core::Timestamp;
use troupe_core::storage::Activity;

use crate::store::Database;

const FILE_NAME: &str = "broadcast.jsonl";
/// `broadcast.jsonl`, before it is renamed to `broadcast.jsonl.<ms>`.
const ROTATE_BYTES: u64 = 10 * 1024 * 1024;
/// How many of those renamed files are kept.
const ROTATED_FILES_KEPT: usize = 10;
const COPIED_AT_ONCE: usize = 500;
/// Far longer than any line.
const TAIL_BYTES: u64 = 64 * 1024;
/// The last entry that is safely in a rotated file.
const MARK: &str = "broadcast";

pub(crate) struct Broadcast {
    path: PathBuf,
    /// None until it is opened, and again after any failure.
    open: Option<OpenFile>,
}

struct OpenFile {
    file: File,
    bytes: u64,
    last_id: u64,
}

impl Broadcast {
    pub fn new(folder: &Path) -> Self {
        Self { path: folder.join(FILE_NAME), open: None }
    }

    /// Appends every entry that the file lacks, which is usually just the `newest`. After a failure,
    /// the next call starts over.
    pub fn catch_up(&mut self, newest: &[Activity], database: &Database, now: Timestamp) -> io::Result<()> {
        // Someone may have moved or deleted the file under us.
        let still_ours =
            |open: &OpenFile| fs::metadata(&self.path).is_ok_and(|file| file.len() == open.bytes);
        let mut open = match self.open.take() {
            Some(open) if still_ours(&open) => open,
            moved => self.reopen(database, moved.map_or(0, |open| open.last_id))?,
        };
        if newest.first().is_some_and(|first| first.id == open.last_id + 1) {
            for entries in newest.chunks(COPIED_AT_ONCE) {
                open = self.append(open, entries, database, now)?;
            }
        } else {
            let next = |id| database.activity_after(id, COPIED_AT_ONCE).map_err(io::Error::other);
            while let entries @ [_, ..] = &next(open.last_id)?[..] {
                open = self.append(open, entries, database, now)?;
            }
        }
        self.open = Some(open);
        Ok(())
    }

    fn append(
        &self,
        mut open: OpenFile,
        entries: &[Activity],
        database: &Database,
        now: Timestamp,
    ) -> io::Result<OpenFile> {
        if open.bytes > ROTATE_BYTES {
            open = self.rotate(open, database, now)?;
        }
        let lines: String = entries.iter().map(line).collect();
        open.file.write_all(lines.as_bytes())?;
        let last_id = entries.last().map_or(open.last_id, |last| last.id);
        Ok(OpenFile { file: open.file, bytes: open.bytes + lines.len() as u64, last_id })
    }

    fn reopen(&self, database: &Database, known_id: u64) -> io::Result<OpenFile> {
        let mut file = File::options().read(true).append(true).create(true).open(&self.path)?;
        let start = file.metadata()?.len().saturating_sub(TAIL_BYTES);
        let mut tail = Vec::new();
        file.seek(SeekFrom::Start(start))?;
        file.read_to_end(&mut tail)?;
        // A crash can leave half a line.
        tail.truncate(tail.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
        let bytes = start + tail.len() as u64;
        file.set_len(bytes)?;
        let in_file = tail.rsplit(|byte| *byte == b'\n').find_map(id_of);
        let rotated = database.mark(MARK).map_err(io::Error::other)?;
        // The file is ahead when the database was replaced by an older or an empty one.
        let newest = database.last_activity_id().map_err(io::Error::other)?;
        Ok(OpenFile { file, bytes, last_id: in_file.unwrap_or(known_id.max(rotated)).min(newest) })
    }

    fn rotate(&self, full: OpenFile, database: &Database, now: Timestamp) -> io::Result<OpenFile> {
        full.file.sync_all()?;
        database.set_mark(MARK, full.last_id).map_err(io::Error::other)?;
        let mut rotated = self.rotated_files()?;
        let stamp = rotated.last().map_or(now.0, |(newest, _)| now.0.max(newest + 1));
        fs::rename(&self.path, self.path.with_file_name(format!("{FILE_NAME}.{stamp}")))?;
        for (_, oldest) in rotated.drain(..rotated.len().saturating_sub(ROTATED_FILES_KEPT - 1)) {
            fs::remove_file(oldest)?;
        }
        self.reopen(database, full.last_id)
    }

    /// Oldest first.
    fn rotated_files(&self) -> io::Result<Vec<(u64, PathBuf)>> {
        let stamped = |entry: fs::DirEntry| {
            let stamp =
                entry.file_name().to_str()?.strip_prefix(FILE_NAME)?.strip_prefix('.')?.parse().ok()?;
            Some((stamp, entry.path()))
        };
        let mut files: Vec<_> =
            fs::read_dir(self.path.with_file_name("."))?.flatten().filter_map(stamped).collect();
        files.sort();
        Ok(files)
    }
}

fn line(entry: &Activity) -> String {
    let mut data = Map::from_iter([
        ("description".into(), json!(entry.description)),
        ("target_id".into(), json!(entry.target_id)),
    ]);
    data.extend(entry.metadata.clone());
    let id = format!("evt-{}", entry.id);
    format!(
        "{}\n",
        json!({ "id": id, "type": entry.kind, "team": entry.team, "agent": entry.agent, "data": data, "ts": entry.timestamp })
    )
}

fn id_of(line: &[u8]) -> Option<u64> {
    serde_json::from_slice::<Value>(line).ok()?["id"].as_str()?.strip_prefix("evt-")?.parse().ok()
}
