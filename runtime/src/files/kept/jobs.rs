//! Makes and deletes the copies.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, DirBuilder, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use troupe_core::kept_files::{FILES_FOLDER, FileJob, Original};

use super::beneath::{self, identity};
use super::{claim_of, open_copy};

/// The jobs of one request. One that fails leaves no file, and whoever wants that file is told so.
pub(super) struct Work<'w> {
    state: &'w Path,
    /// The new files, and the folders that have new names.
    unsynced: BTreeSet<PathBuf>,
    /// By the path that was to be written.
    failures: BTreeMap<String, String>,
}

impl<'w> Work<'w> {
    pub fn new(state: &'w Path) -> Self {
        Self { state, unsynced: BTreeSet::new(), failures: BTreeMap::new() }
    }

    pub fn carry_out(&mut self, job: &FileJob) {
        let (to, done) = match job {
            FileJob::Keep { original, run, to } => (to, self.keep(original, run, to)),
            FileJob::Rename { from, to } => {
                let copy = open_copy(self.state, Path::new(from));
                (to, copy.and_then(|mut copy| self.create(&self.state.join(to), &mut copy)))
            }
            FileJob::Write { text, to } => (to, self.create(&self.state.join(to), &mut text.as_bytes())),
            FileJob::Forget { run } => return self.forget(run),
        };
        if let Err(error) = done {
            fs::remove_file(self.state.join(to)).ok();
            self.failures.insert(to.clone(), error.to_string());
        }
    }

    /// All at once, which a disk does far sooner than one after each write. Windows and some network disks cannot
    /// sync a folder.
    pub fn sync(&self) {
        self.unsynced.iter().for_each(|path| drop(File::open(path).and_then(|file| file.sync_all())));
    }

    pub fn failure_of(&self, path: &str) -> Option<&str> {
        self.failures.get(path).map(String::as_str)
    }

    fn keep(&mut self, original: &Original, run: &str, to: &str) -> io::Result<()> {
        let kept = open_copy(self.state, Path::new(to)).and_then(|copy| copy.metadata());
        if kept.is_ok_and(|kept| kept.len() == original.bytes) {
            return Ok(());
        }
        let path = Path::new(&original.path);
        let file =
            beneath::open(path.parent().unwrap_or(path), path.file_name().unwrap_or_default().as_ref())?;
        let require_unchanged = || match identity(&file.metadata()?).version == original.version {
            true => Ok(()),
            false => Err(io::Error::other("the file changed while it was being handed in")),
        };
        require_unchanged()?;
        self.create(&self.state.join(to), &mut (&file).take(original.bytes))?;
        require_unchanged()?;
        self.create(&claim_of(self.state, &original.version), &mut run.as_bytes())
    }

    fn create(&mut self, path: &Path, content: &mut impl Read) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(path.parent().unwrap_or(path))?;
        // A request that could not be stored may have left one.
        fs::remove_file(path).ok();
        io::copy(content, &mut File::create_new(path)?)?;
        self.unsynced
            .extend(path.ancestors().take_while(|it| it.starts_with(self.state)).map(Path::to_owned));
        Ok(())
    }

    fn forget(&self, run: &str) {
        let folder = self.state.join(FILES_FOLDER).join(run);
        let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten();
        for version in entries(folder.clone()).flat_map(|instance| entries(instance.path().join("out"))) {
            fs::remove_file(claim_of(self.state, &version.file_name().to_string_lossy())).ok();
        }
        fs::remove_dir_all(folder).ok();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use troupe_core::kept_files::{OwnFolder, Survey};

    use super::*;

    #[test]
    fn a_file_that_is_replaced_between_its_survey_and_its_copy_is_not_copied() {
        let changes: [fn(&Path); 5] = [
            |_| {},
            |home| fs::write(home.join("own/in/a.txt"), "longer").unwrap(),
            |home| fs::rename(home.join("other/a.txt"), home.join("own/in/a.txt")).unwrap(),
            |home| {
                fs::remove_file(home.join("own/in/a.txt")).unwrap();
                symlink(home.join("other/a.txt"), home.join("own/in/a.txt")).unwrap();
            },
            |home| {
                fs::rename(home.join("own/in"), home.join("own/moved")).unwrap();
                symlink(home.join("other"), home.join("own/in")).unwrap();
            },
        ];
        for (index, change) in changes.into_iter().enumerate() {
            let home = tempfile::tempdir().unwrap();
            let at = |path: &str| home.path().join(path);
            for folder in ["own/in", "other"] {
                fs::create_dir_all(at(folder)).unwrap();
                fs::write(at(folder).join("a.txt"), "text").unwrap();
            }
            let (path, run) = (at("own/in/a.txt").display().to_string(), "r0001".to_owned());
            let folders = vec![OwnFolder {
                path: at("own").display().to_string(),
                withheld: Vec::new(),
                is_shared: true,
            }];
            let asked = Survey { path, folders, run: run.clone(), most: 1 };
            let state = at("state");
            let original = super::super::survey(&state, &asked).remove(0).verdict.unwrap();
            change(home.path());
            Work::new(&state).carry_out(&FileJob::Keep { original, run, to: "files/r0001/a.txt".to_owned() });
            assert_eq!(at("state/files/r0001/a.txt").exists(), index == 0, "change {index}");
            assert_eq!(beneath::open(&at("own"), "in/a.txt".as_ref()).is_ok(), index < 3, "change {index}");
        }
    }
}
