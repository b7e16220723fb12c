//! Reads `git status`.

use std::borrow::Cow;

use super::Worktree;
use crate::git::fault::Result;

#[derive(Default)]
pub(super) struct Status {
    /// None on a branch with no commit.
    pub head: Option<String>,
    /// None if HEAD is detached.
    pub branch: Option<String>,
    pub changes: Vec<Change>,
}

pub(super) struct Change {
    /// As git has it, which need not be UTF-8.
    pub path: Vec<u8>,
    pub kind: Kind,
    /// Git's letters for how the index differs from HEAD, and the file from the index.
    pub letters: [u8; 2],
    pub submodule: Option<Submodule>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Tracked,
    Unmerged,
    Untracked,
}

#[derive(Clone, Copy)]
pub(super) struct Submodule {
    pub is_moved: bool,
    pub is_edited: bool,
}

impl Change {
    pub fn name(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.path)
    }

    pub fn is_new(&self) -> bool {
        self.kind == Kind::Untracked || (self.kind == Kind::Tracked && self.letters.contains(&b'A'))
    }

    pub fn is_staged(&self) -> bool {
        self.kind == Kind::Tracked && self.letters[0] != b'.'
    }

    pub fn is_unstaged(&self) -> bool {
        self.kind != Kind::Unmerged && self.letters[1] != b'.'
    }

    pub fn is_deleted(&self) -> bool {
        self.kind == Kind::Tracked && self.letters[1] == b'D'
    }

    /// Git lists every untracked file by itself, but does not look into another repository.
    pub fn is_nested_repository(&self) -> bool {
        (self.kind == Kind::Untracked && self.path.ends_with(b"/"))
            || (self.is_new() && self.submodule.is_some())
    }

    fn read(entry: &[u8]) -> Option<Self> {
        let (kind, fields) = match entry.first()? {
            b'1' => (Kind::Tracked, 9),
            b'u' => (Kind::Unmerged, 11),
            b'?' => {
                return Some(Self {
                    path: entry.get(2..)?.to_vec(),
                    kind: Kind::Untracked,
                    letters: *b".?",
                    submodule: None,
                });
            }
            _ => return None,
        };
        let fields = Vec::from_iter(entry.splitn(fields, |byte| *byte == b' '));
        let submodule = match fields.get(2)? {
            [b'S', moved, edited, untracked] => {
                Some(Submodule { is_moved: *moved == b'C', is_edited: *edited == b'M' || *untracked == b'U' })
            }
            _ => None,
        };
        Some(Self { path: fields.last()?.to_vec(), kind, letters: fields[1].try_into().ok()?, submodule })
    }
}

impl Worktree<'_> {
    pub(super) fn status(&self) -> Result<Status> {
        let format = ["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"];
        let output = self.git(&format).args(["--untracked-files=all", "--ignore-submodules=none"]).bytes()?;
        let mut status = Status::default();
        for entry in output.split(|byte| *byte == 0) {
            let header = |name: &[u8], none: &[u8]| {
                Some(
                    String::from_utf8_lossy(entry.strip_prefix(name).filter(|value| *value != none)?)
                        .into_owned(),
                )
            };
            status.head = status.head.or_else(|| header(b"# branch.oid ", b"(initial)"));
            status.branch = status.branch.or_else(|| header(b"# branch.head ", b"(detached)"));
            status.changes.extend(Change::read(entry));
        }
        Ok(status)
    }
}
