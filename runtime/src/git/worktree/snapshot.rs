//! Commits what a member has left in a worktree.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader};

use super::files::locate;
use super::head::REBASES;
use super::status::{Change, Kind, Status};
use super::strays::{Stray, Strays};
use super::{Phase, Worktree, submodules};
use crate::git::fault::Result;

const TRAILER: &str = "Made-by: Troupe";
const NAMED: usize = 20;

pub(in crate::git) fn own_message(message: &str) -> String {
    format!("{message}\n\n{TRAILER}\n")
}

pub(in crate::git) fn is_own_message(message: &str) -> bool {
    message.trim_end().ends_with(TRAILER)
}

/// What a commit of a worktree would hold, and what is wrong with that. The words are for the author.
#[derive(Default)]
pub(in crate::git) struct Snapshot {
    head: String,
    to_stage: Vec<u8>,
    to_drop: Vec<u8>,
    to_unstage: Vec<u8>,
    has_changes: bool,
    pub left_out: BTreeSet<String>,
    /// Work that a commit cannot hold.
    pub outside_commit: Option<String>,
    /// Work that a commit can hold, but that must not be merged.
    pub unfinished: Option<String>,
}

impl Snapshot {
    pub fn objection(&self) -> Option<&String> {
        self.outside_commit.as_ref().or(self.unfinished.as_ref())
    }
}

impl Worktree<'_> {
    /// `tip` is where Troupe last left the run's branch.
    pub fn snapshot(&mut self, tip: &str) -> Result<Snapshot> {
        let status = self.status_when_detached(tip)?;
        let mut snapshot = Snapshot { has_changes: self.is_merging(), ..Snapshot::default() };
        let (mut strays, own_additions) = (Strays::of(self), self.additions_to_merge()?);
        for change in &status.changes {
            let name = change.name();
            let is_own = change.kind == Kind::Untracked
                || own_additions.as_ref().is_none_or(|own| own.contains(&*name));
            match (change.is_new() && is_own).then(|| strays.judge(&name)).flatten() {
                Some(stray) => snapshot.leave_out(change, stray),
                None if change.is_nested_repository() && is_own => {
                    snapshot.outside_commit = Some(format!(
                        "{name} is a git repository of its own, so its files cannot be committed. Delete the .git \
                         in it, or the whole folder, and hand in again."
                    ));
                }
                None if self.is_as_setup_left_it(&name) => {
                    // During a merge, what is staged may be the other side's.
                    if change.is_staged() && !self.is_merging() {
                        snapshot.to_unstage.extend(change.path.iter().chain(&[0]));
                    }
                }
                None => match submodules::objection(self, change)? {
                    Some(objection) => snapshot.outside_commit = Some(objection),
                    None => snapshot.take(change),
                },
            }
        }
        snapshot.outside_commit = snapshot.outside_commit.or(submodules::objection_to_hidden_files(self)?);
        snapshot.unfinished = self.unfinished(&status)?;
        Ok(Snapshot { head: status.head.unwrap_or_default(), ..snapshot })
    }

    /// Gives HEAD, which is a new commit only if something has changed.
    pub fn commit(&self, snapshot: &Snapshot, message: &str) -> Result<String> {
        if !snapshot.to_drop.is_empty() {
            self.git(&["update-index", "--force-remove", "-z", "--stdin"]).input(&*snapshot.to_drop).run()?;
        }
        if !snapshot.to_unstage.is_empty() {
            self.unstage(&snapshot.to_unstage)?;
        }
        if !snapshot.to_stage.is_empty() {
            self.stage(&snapshot.to_stage)?;
        }
        if !snapshot.has_changes {
            return Ok(snapshot.head.clone());
        }
        self.commit_index(message)?;
        self.head()
    }

    pub(super) fn commit_index(&self, message: &str) -> Result<()> {
        let commit =
            ["commit", "--quiet", "--no-verify", "--allow-empty", "--cleanup=whitespace", "--file=-"];
        self.git(&commit).input(own_message(message)).run()
    }

    fn stage(&self, paths: &[u8]) -> Result<()> {
        let add = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
        let added = self.git(&add).input(paths).attempt()?;
        // Git has then staged files as they are, though the filter might have encrypted them.
        if added.code == 0 && added.has_failed_filter() {
            self.unstage(paths)?;
        }
        added.succeeded().map(drop)
    }

    fn unstage(&self, paths: &[u8]) -> Result<()> {
        let reset = self.git(&["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"]);
        reset.with(|command| command.envs([("GIT_LITERAL_PATHSPECS", "1")])).input(paths).run()
    }

    /// During a merge, the other side's new files look like the member's own.
    fn additions_to_merge(&self) -> Result<Option<HashSet<String>>> {
        let added = ["diff-index", "--cached", "-z", "--name-only", "--diff-filter=A", "MERGE_HEAD", "--"];
        self.is_merging().then(|| self.git(&added).entries().map(HashSet::from_iter)).transpose()
    }

    fn unfinished(&mut self, status: &Status) -> Result<Option<String>> {
        // Git takes any file that is staged for resolved, so the files are remembered, and read.
        let unmerged = status.changes.iter().filter(|change| change.kind == Kind::Unmerged);
        let suspects =
            unmerged.map(|change| change.name().into_owned()).chain(self.record.conflicts.iter().cloned());
        let suspects = suspects.chain(self.staged_as_resolved(status)?);
        let marked = Vec::from_iter(BTreeSet::from_iter(suspects.filter(|path| self.has_markers(path))));
        let names = marked[..marked.len().min(NAMED)].join(", ");
        if marked != self.record.conflicts {
            self.record.conflicts = marked;
            self.save(Phase::Ready)?;
        }
        Ok(if REBASES.iter().any(|name| self.record.git_dir.join(name).exists()) {
            Some("A rebase is under way in your folder. Finish or abort it, and hand in again.".to_owned())
        } else {
            (!names.is_empty()).then(|| {
                format!("These files still have conflict markers: {names}. Resolve each, and hand in again.")
            })
        })
    }

    /// The files of a conflict that the member's own git command ran into.
    fn staged_as_resolved(&self, status: &Status) -> Result<Vec<String>> {
        if status.head.as_ref() == Some(&self.record.cut_from)
            && !status.changes.iter().any(Change::is_staged)
        {
            return Ok(Vec::new());
        }
        let entries = self.git(&["ls-files", "-z", "--resolve-undo"]).entries()?;
        Ok(entries.iter().filter_map(|entry| Some(entry.split_once('\t')?.1.to_owned())).collect())
    }

    fn has_markers(&self, path: &str) -> bool {
        let path = locate(&self.folder, path);
        let file = path.symlink_metadata().is_ok_and(|found| found.is_file()).then(|| File::open(&path).ok());
        let mut lines = file
            .flatten()
            .into_iter()
            .flat_map(|file| BufReader::new(file).split(b'\n'))
            .map_while(|line| line.ok());
        lines.any(|line| line.starts_with(b"<<<<<<< ") || line.starts_with(b">>>>>>> "))
    }
}

impl Snapshot {
    fn take(&mut self, change: &Change) {
        self.has_changes = true;
        if change.is_unstaged() || change.kind == Kind::Unmerged {
            let paths = if change.is_deleted() { &mut self.to_drop } else { &mut self.to_stage };
            paths.extend(change.path.iter().chain(&[0]));
        }
    }

    fn leave_out(&mut self, change: &Change, stray: Stray) {
        if change.kind == Kind::Tracked {
            self.to_drop.extend(change.path.iter().chain(&[0]));
        }
        if let Stray::Left(name) = stray
            && self.left_out.len() < NAMED
        {
            self.left_out.insert(name);
        }
    }
}
