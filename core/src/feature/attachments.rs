//! The attachments of a run or of a chain of hand-offs: their limits, their names, and how a prompt lists them.

use std::fmt::Display;
use std::iter::once;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::base::file_name::{numbered, safe_name};
use crate::base::limits::{ATTACHMENTS, ATTACHMENTS_BYTES};
use crate::base::refusal::{Result, refuse};
use crate::protocol::{Attached, Attachment};
use crate::store::copies::{Files, KIND, Wanted, unusable};
use crate::store::ledger::Ledger;
use crate::store::storage::{Archive, Change, Record};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Attachments {
    /// Of their folder. It has no path in it, since the state folder may be moved.
    key: String,
    pub files: Vec<Kept>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Kept {
    pub name: String,
    pub bytes: u64,
    /// The place among a run's instructions of the one that it came with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instruction: Option<usize>,
}

impl Attachments {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Takes in the files that it does not have yet. The change has them copied, and is None if there are none.
    pub fn add(
        &mut self,
        given: &[Attachment],
        owner: impl Display,
        (ledger, archive): (&Ledger, &dyn Archive),
    ) -> Result<Option<Change>> {
        let Some(first) = given.first() else { return Ok(None) };
        // Twice the limit, since a file may be given again by a reply to it.
        if given.len() > 2 * ATTACHMENTS {
            return too_many();
        }
        let disk = archive.files().ok_or_else(|| unusable(&name_of(first), "this program keeps no files"))?;
        if self.is_empty() {
            self.key = ledger.folder_key(owner);
        }
        let mut wanted = Vec::new();
        for file in given {
            let name = name_of(file);
            let bytes = disk.size(&file.path).map_err(|cause| unusable(&name, &cause))?;
            let Some(name) = self.name_for(file, bytes, &wanted, disk) else { continue };
            let total = self.files.iter().map(|kept| kept.bytes).fold(bytes, u64::saturating_add);
            if total > ATTACHMENTS_BYTES {
                let (size, most) = (size_in_words(bytes), size_in_words(ATTACHMENTS_BYTES));
                return Err(unusable(&name, &format!("it has {size}, and all together may have {most}")));
            }
            if self.files.len() == ATTACHMENTS {
                return too_many();
            }
            self.files.push(Kept { name: name.clone(), bytes, instruction: None });
            wanted.push(Wanted { source: file.path.clone(), name, bytes });
        }
        let record = Record { kind: KIND.to_owned(), key: self.key.clone(), body: json!(wanted).to_string() };
        Ok((!wanted.is_empty()).then_some(Change::Archive(record)))
    }

    /// Whether any of these is new to it. One that cannot be read any more goes by its name.
    pub fn lacks_any(&self, given: &[Attachment], archive: &dyn Archive) -> bool {
        given.iter().any(|file| match archive.files().map(|disk| (disk, disk.size(&file.path))) {
            Some((disk, Ok(bytes))) => self.name_for(file, bytes, &[], disk).is_some(),
            _ => !self.names().contains(&name_of(file)),
        })
    }

    /// A free name, also on a disk that ignores letter case. None if the file is here already.
    fn name_for(&self, file: &Attachment, bytes: u64, wanted: &[Wanted], disk: &dyn Files) -> Option<String> {
        let own = name_of(file);
        for name in (1..).map(|number| numbered(&own, number)) {
            let Some(kept) = self.files.iter().find(|kept| kept.name.to_lowercase() == name.to_lowercase())
            else {
                return Some(name);
            };
            if kept.bytes == bytes && disk.are_same(&self.path_of(kept, wanted, disk), &file.path) {
                break;
            }
        }
        None
    }

    /// The copies that this request wants are not made yet.
    fn path_of(&self, kept: &Kept, wanted: &[Wanted], disk: &dyn Files) -> String {
        match wanted.iter().find(|it| it.name == kept.name) {
            Some(wanted) => wanted.source.clone(),
            None => format!("{}/{}", disk.folder(&self.key), kept.name),
        }
    }

    /// The start of each file as text, or why there is none. `pending` looks up what this request has archived.
    pub fn texts<'r>(
        &self,
        most_chars: usize,
        archive: &dyn Archive,
        pending: impl Fn(&str, &str) -> Option<&'r str>,
    ) -> Vec<std::result::Result<String, String>> {
        let Some(disk) = archive.files() else { return Vec::new() };
        let wanted: Vec<Wanted> =
            pending(KIND, &self.key).and_then(|body| serde_json::from_str(body).ok()).unwrap_or_default();
        self.files.iter().map(|kept| disk.text(&self.path_of(kept, &wanted, disk), most_chars)).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.files.iter().map(|kept| kept.name.clone()).collect()
    }

    /// Those that came with one of a run's instructions.
    pub fn of_instruction(&self, place: usize) -> Self {
        let files = self.files.iter().filter(|kept| kept.instruction == Some(place));
        Self { key: self.key.clone(), files: files.cloned().collect() }
    }

    pub fn on_disk(&self, archive: &dyn Archive) -> Option<Attached> {
        self.files.first()?;
        Some(Attached { folder: archive.files()?.folder(&self.key), files: self.names() })
    }

    /// The copies, to be attached to other work.
    pub fn to_pass_on(&self, archive: &dyn Archive) -> Vec<Attachment> {
        let Some(Attached { folder, files }) = self.on_disk(archive) else { return Vec::new() };
        files.iter().map(|name| Attachment::new(format!("{folder}/{name}"))).collect()
    }

    /// For a prompt. It is empty if there are none.
    pub fn listing(&self, archive: &dyn Archive) -> String {
        let Some(Attached { folder, .. }) = self.on_disk(archive) else { return String::new() };
        let lines = self.files.iter().map(|kept| format!("- {}", kept.in_words()));
        Vec::from_iter(once(format!("Read-only, in {folder}/")).chain(lines)).join("\n")
    }

    /// What deletes the copies.
    pub fn discard(&self) -> Option<Change> {
        (!self.is_empty()).then(|| Change::Discard { kind: KIND.to_owned(), key: self.key.clone() })
    }
}

impl Kept {
    pub fn in_words(&self) -> String {
        format!("{} ({})", self.name, size_in_words(self.bytes))
    }
}

fn name_of(file: &Attachment) -> String {
    safe_name(file.name.as_ref().unwrap_or(&file.path))
}

fn too_many<T>() -> Result<T> {
    refuse!(
        Attachment,
        "Nothing was passed on, since that would make more than {ATTACHMENTS} attachments. Send fewer, or one archive of them."
    )
}

fn size_in_words(bytes: u64) -> String {
    match bytes {
        0..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{} KiB", bytes.div_ceil(1 << 10)),
        _ => format!("{} MiB", bytes.div_ceil(1 << 20)),
    }
}
