//! A throw-away repository, with a home folder and a `PATH` of its own.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use troupe_runtime::git::Git;

const FOLDERS: [&str; 4] = ["home", "bin", "my répo", "the état"];
const IDENTITY: &str =
    "[user]\nname = Olive Owner\nemail = olive@example.com\n[init]\ndefaultBranch = main\n";
const FIRST_COMMIT: &str = r"
    git init -q --template=
    mkdir src
    printf 'one\ntwo\nthree\n' > a.txt; echo b > src/b.txt; printf '.env\nbuild/\n' > .gitignore
    git add -A; git commit -qm first";

pub struct Project {
    _folder: Option<TempDir>,
    /// Scripts have it as `$ROOT`.
    pub root: PathBuf,
    pub path: PathBuf,
    pub state: PathBuf,
    pub env: BTreeMap<&'static str, String>,
}

impl Project {
    /// A folder that is no repository yet.
    pub fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = Self::at(folder.path().canonicalize().unwrap());
        FOLDERS.iter().for_each(|name| fs::create_dir(project.root.join(name)).unwrap());
        fs::write(project.root.join("home/.gitconfig"), IDENTITY).unwrap();
        Self { _folder: Some(folder), ..project }
    }

    /// One that another process has made.
    pub fn at(root: PathBuf) -> Self {
        let [home, bin, path, state] = FOLDERS.map(|name| root.join(name));
        let env = BTreeMap::from([
            ("HOME", home.display().to_string()),
            ("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap())),
            ("GIT_CONFIG_NOSYSTEM", "1".to_owned()),
        ]);
        Self { _folder: None, root, path, state, env }
    }

    /// With `a.txt`, `src/b.txt` and a `.gitignore` for `.env` and `build/`.
    pub fn new() -> Self {
        let project = Self::empty();
        project.sh(FIRST_COMMIT);
        project
    }

    /// With a second commit of what this script makes.
    pub fn with(script: &str) -> Self {
        let project = Self::new();
        project.sh(&format!("{script}\ngit add -A; git commit -qm second --allow-empty"));
        project
    }

    pub fn git(&self) -> Git {
        Git::with_environment(&self.state, self.env.clone())
    }

    /// As the owner, in the checkout.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.sh_in(&self.path, script)
    }

    #[track_caller]
    pub fn sh_in(&self, folder: &Path, script: &str) -> String {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-ec", script]).current_dir(folder).env_clear().env("ROOT", &self.root);
        // Without the programs that tests put in the way of Troupe's.
        shell.envs(&self.env).env("PATH", std::env::var_os("PATH").unwrap());
        let output = shell.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").output().unwrap();
        let said = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
        assert!(output.status.success(), "{script}\n{}\n{}", said(&output.stdout), said(&output.stderr));
        said(&output.stdout)
    }

    /// Puts a shell script first on Troupe's `PATH`. It has the real git as `$GIT`.
    pub fn install(&self, name: &str, script: &str) {
        let (draft, git) = (self.root.join("draft"), self.sh("command -v git"));
        fs::write(&draft, format!("#!/bin/sh\nROOT='{}' GIT='{git}'\n{script}\n", self.root.display()))
            .unwrap();
        // A file that this process has written may still be open in a child of another test, and could not be run.
        self.sh(&format!(r#"cp "$ROOT/draft" "$ROOT/bin/{name}"; chmod +x "$ROOT/bin/{name}""#));
    }

    pub fn uninstall(&self, name: &str) {
        fs::remove_file(self.root.join("bin").join(name)).unwrap();
    }

    /// Leaves Troupe only what is installed.
    pub fn hide_other_programs(&mut self) {
        self.env.insert("PATH", self.root.join("bin").display().to_string());
    }

    /// The lines that scripts have added to `$ROOT/<name>`.
    pub fn log(&self, name: &str) -> Vec<String> {
        fs::read_to_string(self.root.join(name)).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    pub fn files_in(&self, commit: &str) -> String {
        self.sh(&format!("git -c core.quotePath=false ls-tree -r --name-only {commit}")).replace('\n', " ")
    }

    pub fn show(&self, commit: &str, path: &str) -> String {
        self.sh(&format!("git show '{commit}:{path}'"))
    }

    pub fn commit_of(&self, name: &str) -> String {
        self.sh(&format!("git rev-parse --verify {name}"))
    }

    pub fn branches(&self) -> String {
        self.sh("git for-each-ref '--format=%(refname:lstrip=2)' refs/heads").replace('\n', " ")
    }

    /// How many git knows of, besides the owner's checkout.
    pub fn worktrees(&self) -> usize {
        self.sh("git worktree list").lines().count() - 1
    }
}

/// Every file below a folder, with its mode and its bytes.
pub fn contents(folder: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let mut files = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let found = path.symlink_metadata().unwrap();
        if found.is_dir() {
            files.append(&mut contents(&path));
        } else {
            files.insert(path.clone(), (found.permissions().mode(), fs::read(path).unwrap_or_default()));
        }
    }
    files
}
