//! Decides which files may leave the machine.
//!
//! The path comes from a model. With its links resolved, a file must be in one of the run's own folders. Even
//! there, what may be secret or another chat's stays: a hidden file, an agent's own memory, what a project's
//! `copy` brought, a file that was written outside the run's own time, a hard link, a pipe or a device, and all
//! of a workspace that contains the state folder.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use troupe_core::Timestamp;
use troupe_core::kept_files::{Flaw, Original, OwnFolder, Survey, Surveyed};

use super::beneath::{self, identity};
use super::claim_of;
use crate::files::real_path;

const PATH_BYTES: usize = 4096;

pub(crate) fn survey(state: &Path, asked: &Survey) -> Vec<Surveyed> {
    let folders = asked.folders.iter().filter(|folder| Path::new(&folder.path).is_absolute());
    let folders = folders.map(|folder| (real_path(Path::new(&folder.path)), folder)).collect();
    let entries_left = asked.most;
    let mut surveyor = Surveyor { asked, state: real_path(state), folders, entries_left, found: Vec::new() };
    let path = Path::new(&asked.path);
    let verdict = match path.is_absolute() && asked.path.len() <= PATH_BYTES {
        true => surveyor.visit(path, ""),
        false => Err(Flaw::Outside),
    };
    surveyor.found.extend(verdict.err().map(|flaw| Surveyed { within: String::new(), verdict: Err(flaw) }));
    surveyor.found
}

struct Surveyor<'s> {
    asked: &'s Survey,
    state: PathBuf,
    /// By their paths with links resolved.
    folders: Vec<(PathBuf, &'s OwnFolder)>,
    entries_left: usize,
    found: Vec<Surveyed>,
}

impl Surveyor<'_> {
    fn visit(&mut self, path: &Path, within: &str) -> Result<(), Flaw> {
        // Its place is judged first, so that nobody learns what exists outside.
        let real = path.canonicalize().unwrap_or_else(|_| real_path(path));
        let (folder, own, rest) = self.place(&real)?;
        let kind = real.symlink_metadata().map_err(unreadable)?.file_type();
        // A folder that leads to another could lead back to itself.
        if kind.is_dir() && (within.is_empty() || !path.is_symlink()) {
            return self.walk(&real, within);
        }
        if !kind.is_file() {
            return Err(if kind.is_symlink() { Flaw::Missing } else { Flaw::NotAFile });
        }
        let original = self.examine(folder, rest, own.is_shared)?;
        self.found.push(Surveyed { within: within.to_owned(), verdict: Ok(original) });
        Ok(())
    }

    fn walk(&mut self, folder: &Path, within: &str) -> Result<(), Flaw> {
        let entries = folder.read_dir().map_err(unreadable)?.take(self.entries_left + 1);
        let mut names = entries
            .map(|entry| Ok(entry?.file_name()))
            .collect::<io::Result<Vec<_>>>()
            .map_err(unreadable)?;
        let is_whole = names.len() <= self.entries_left;
        self.entries_left = self.entries_left.saturating_sub(names.len());
        names.sort();
        for name in names {
            let within = format!("{within}/{}", name.to_string_lossy()).trim_start_matches('/').to_owned();
            match self.visit(&folder.join(name), &within) {
                Ok(()) => {}
                Err(Flaw::TooMany) => return Err(Flaw::TooMany),
                Err(flaw) => self.found.push(Surveyed { within, verdict: Err(flaw) }),
            }
        }
        if is_whole { Ok(()) } else { Err(Flaw::TooMany) }
    }

    /// The innermost of the run's folders that has this path, and the path from there.
    fn place<'p>(&self, real: &'p Path) -> Result<(&Path, &OwnFolder, &'p Path), Flaw> {
        let holders =
            self.folders.iter().filter_map(|(it, own)| Some((it, own, real.strip_prefix(it).ok()?)));
        let innermost = holders.min_by_key(|(_, _, rest)| rest.components().count());
        let (folder, own, rest) = innermost.ok_or(Flaw::Outside)?;
        // The file system may not tell cases apart.
        let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
        if self.state.starts_with(folder) {
            Err(Flaw::BesideState)
        } else if rest.iter().any(|part| part.as_encoded_bytes().starts_with(b".")) {
            Err(Flaw::Hidden)
        } else if own.withheld.iter().any(|it| lower(rest).starts_with(lower(Path::new(it)))) {
            Err(Flaw::Withheld)
        } else {
            Ok((folder, own, rest))
        }
    }

    /// Judges the file that it has opened, since by now the path may lead to another.
    fn examine(&self, folder: &Path, rest: &Path, is_shared: bool) -> Result<Original, Flaw> {
        let opened = beneath::open(folder, rest).and_then(|file| file.metadata()).map_err(unreadable)?;
        let file = identity(&opened);
        if file.links > 1 {
            return Err(Flaw::HardLinked);
        }
        let touched = match fs::read_to_string(claim_of(&self.state, &file.version)) {
            Ok(run) if run == self.asked.run => None,
            Ok(_) => return Err(Flaw::OfOtherRun),
            Err(_) => is_shared.then_some(Timestamp(file.touched_ms)),
        };
        let path = folder.join(rest).into_os_string().into_string();
        let path = path.map_err(|_| Flaw::Unreadable("its name is not UTF-8".to_owned()))?;
        Ok(Original { path, bytes: opened.len(), version: file.version, touched })
    }
}

fn unreadable(error: io::Error) -> Flaw {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Flaw::Missing,
        _ => Flaw::Unreadable(error.to_string()),
    }
}
