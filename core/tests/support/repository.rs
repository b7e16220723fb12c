//! A model of a git repository, which carries out the engine's git jobs. A file has one line, so two changes
//! to it conflict.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use troupe_core::git::{EarlierBranch, GitJob, GitReport, GitStep, Leaving};

pub const MARKER: &str = "<<<<<<<";

pub type Files = BTreeMap<String, String>;

#[derive(PartialEq)]
struct Commit {
    parent: Option<String>,
    files: Files,
    message: String,
}

pub struct Worktree {
    /// The branch's commit that it last caught up with.
    pub base: String,
    pub files: Files,
}

pub struct Repository {
    commits: Vec<Commit>,
    pub branches: BTreeMap<String, String>,
    /// By folder.
    pub worktrees: BTreeMap<String, Worktree>,
    pub stash: Vec<String>,
    /// The branches that have a pull request.
    pub pull_requests: BTreeSet<String>,
}

impl Default for Repository {
    fn default() -> Self {
        let files = Files::from([("README".into(), "A shop".into())]);
        let commits = vec![Commit { parent: None, files, message: "Begin".into() }];
        let (worktrees, stash, pull_requests) = Default::default();
        Self { commits, branches: [("main".into(), "c0".into())].into(), worktrees, stash, pull_requests }
    }
}

pub fn folder_of(job: &GitJob, worktree: &str) -> String {
    format!("/trees/{}/{worktree}", job.folder)
}

pub fn report(fields: Value) -> GitReport {
    serde_json::from_value(fields).expect("it is a report")
}

/// Gives the merged files, and the names of those that conflict.
fn combine(base: &Files, ours: &Files, theirs: &Files) -> (Files, Vec<String>) {
    let (mut files, mut conflicts) = (theirs.clone(), Vec::new());
    for (name, text) in ours.iter().filter(|(name, text)| base.get(*name) != Some(text)) {
        let rival = theirs.get(name).filter(|other| *other != text && base.get(name) != Some(other));
        conflicts.extend(rival.map(|_| name.clone()));
        files.insert(name.clone(), if rival.is_some() { MARKER.to_owned() } else { text.clone() });
    }
    (files, conflicts)
}

impl Repository {
    /// `name` is a branch's or a commit's.
    fn find(&self, name: &str) -> &Commit {
        let id = self.branches.get(name).map_or(name, String::as_str);
        &self.commits[id[1..].parse::<usize>().unwrap_or_else(|_| panic!("there is no {name}"))]
    }

    pub fn files(&self, name: &str) -> &Files {
        &self.find(name).files
    }

    /// A commit and its ancestors, newest first.
    pub fn history<'r>(&'r self, commit: &'r str) -> impl Iterator<Item = &'r str> {
        std::iter::successors(Some(commit), |id| self.find(id).parent.as_deref())
    }

    /// The same commit always has the same id, so a job is safe to repeat.
    fn commit(&mut self, parent: &str, files: Files, message: &str) -> String {
        let commit = Commit { parent: Some(parent.into()), files, message: message.into() };
        let known = self.commits.iter().position(|other| *other == commit);
        self.commits.extend(known.is_none().then_some(commit));
        format!("c{}", known.unwrap_or(self.commits.len() - 1))
    }

    /// As someone who is not Troupe.
    pub fn commit_on(&mut self, branch: &str, file: &str, text: &str) {
        let (tip, mut files) = (self.branches[branch].clone(), self.files(branch).clone());
        files.insert(file.into(), text.into());
        let commit = self.commit(&tip, files, "By hand");
        self.branches.insert(branch.into(), commit);
    }

    /// `lint` objects to an "ugly" file. Any other command fails on a "bug", or if two files "clash".
    pub fn passes(&self, command: &[String], folder: &str) -> bool {
        let (_, worktree) =
            self.worktrees.iter().find(|(top, _)| folder.starts_with(*top)).expect("it is there");
        let count = |word| worktree.files.values().filter(|text| text.contains(word)).count();
        if command[0] == "lint" { count("ugly") == 0 } else { count("bug") == 0 && count("clash") < 2 }
    }

    fn diff(&self, from: &str, to: &str) -> Value {
        let changed = self.files(to).iter().filter(|(name, text)| self.files(from).get(*name) != Some(text));
        let describe = |(name, text): (&String, &String)| {
            (json!({ "path": name, "lines": [1, 0] }), format!("+++ b/{name}\n+{text}\n"))
        };
        let (files, patch): (Vec<_>, String) = changed.map(describe).unzip();
        json!({ "from": from, "to": to, "files_changed": files.len(), "added": files.len(), "files": files, "patch": patch })
    }

    pub fn carry_out(&mut self, job: &GitJob) -> GitReport {
        let mut fields = match &job.step {
            GitStep::Open { base, resumes } => self.open(job, base.as_deref(), resumes.as_ref()),
            GitStep::Prepare { worktree, from, landed, afresh, .. } => {
                self.worktrees.retain(|folder, _| !afresh || *folder != folder_of(job, worktree));
                self.prepare(job, worktree, from.as_deref(), landed.as_deref())
            }
            GitStep::Commit { worktree, .. } => {
                let folder = folder_of(job, worktree);
                match self.worktrees[&folder].files.values().any(|text| text == MARKER) {
                    true => json!({ "outcome": "returned", "cause": "A file still has conflict markers." }),
                    false => json!({ "outcome": "committed", "commit": self.snapshot(&folder) }),
                }
            }
            GitStep::Merge { commit, message, .. } => self.merge(job, commit, message),
            GitStep::Stage { commit, .. } => {
                let (folder, files) = (folder_of(job, "verify"), self.files(commit).clone());
                self.worktrees.insert(folder.clone(), Worktree { base: commit.clone(), files });
                json!({ "outcome": "staged", "folder": folder })
            }
            GitStep::Advance { onto, commit, .. }
                if ![onto, commit].contains(&&self.branches[&job.branch]) =>
            {
                json!({ "outcome": "moved" })
            }
            GitStep::Advance { commit, base_commit, .. } => {
                self.branches.insert(job.branch.clone(), commit.clone());
                json!({ "outcome": "advanced", "diff": self.diff(base_commit, commit) })
            }
            GitStep::Close { worktrees, .. } => self.close(job, worktrees),
            GitStep::Ship { .. } => {
                let state = if self.pull_requests.insert(job.branch.clone()) { "opened" } else { "found" };
                let request = json!({ "state": state, "url": "https://github.example/pull/1" });
                json!({ "outcome": "shipped", "remote": "origin", "request": request })
            }
        };
        if matches!(job.step, GitStep::Prepare { .. } | GitStep::Commit { .. } | GitStep::Close { .. }) {
            fields["stash"] = json!(self.stash);
        }
        report(fields)
    }

    fn open(&mut self, job: &GitJob, base: Option<&str>, resumes: Option<&EarlierBranch>) -> Value {
        let base = base.unwrap_or("main");
        let earlier = resumes.map(|it| (it.head.base_commit.clone(), self.branches[&it.branch].clone()));
        let fresh = (self.branches[base].clone(), self.branches[base].clone());
        let (base_commit, tip) = earlier.filter(|(first, last)| first != last).unwrap_or(fresh);
        self.branches.entry(job.branch.clone()).or_insert(tip.clone());
        let head = json!({ "base": base, "base_commit": base_commit, "tip": tip });
        json!({ "outcome": "opened", "head": head, "diff": self.diff(&base_commit, &tip) })
    }

    fn snapshot(&mut self, folder: &str) -> String {
        let Worktree { base, files } = &self.worktrees[folder];
        self.commit(&base.clone(), files.clone(), folder)
    }

    fn merged_with(&self, work: &str, onto: &str) -> (Files, Vec<String>) {
        let Commit { parent, files, .. } = self.find(work);
        combine(self.files(parent.as_ref().expect("work has a base")), files, self.files(onto))
    }

    fn prepare(&mut self, job: &GitJob, name: &str, from: Option<&str>, landed: Option<&str>) -> Value {
        let (folder, tip) = (folder_of(job, name), self.branches[&job.branch].clone());
        let work = self.worktrees.contains_key(&folder).then(|| self.snapshot(&folder));
        let (files, conflicts) = match work.as_deref().or(from).filter(|work| Some(*work) != landed) {
            Some(work) => self.merged_with(work, &tip),
            None => (self.files(&tip).clone(), Vec::new()),
        };
        let guide = files.get("AGENTS.md").map(|text| json!({ "file": "AGENTS.md", "text": text }));
        let listing = json!(Vec::from_iter(files.keys()));
        self.worktrees.insert(folder.clone(), Worktree { base: tip, files });
        json!({ "outcome": "prepared", "folder": folder, "guide": guide, "listing": listing, "conflicts": conflicts })
    }

    fn merge(&mut self, job: &GitJob, work: &str, message: &str) -> Value {
        let onto = self.branches[&job.branch].clone();
        let (files, conflicts) = self.merged_with(work, &onto);
        if !conflicts.is_empty() {
            return json!({ "outcome": "conflicted", "files": conflicts });
        }
        let commit =
            if files == *self.files(&onto) { onto.clone() } else { self.commit(&onto, files, message) };
        json!({ "outcome": "merged", "onto": onto, "commit": commit, "diff": self.diff(&onto, &commit) })
    }

    fn close(&mut self, job: &GitJob, leaving: &[Leaving]) -> Value {
        let top = folder_of(job, "");
        for folder in Vec::from_iter(self.worktrees.keys().filter(|it| it.starts_with(&top)).cloned()) {
            let (name, commit) = (&folder[top.len()..], self.snapshot(&folder));
            let Worktree { base, files } = self.worktrees.remove(&folder).expect("it was listed");
            let has_landed =
                leaving.iter().any(|it| it.worktree == name && it.landed == Some(commit.clone()));
            if files != *self.files(&base) && !has_landed {
                self.branches.insert(format!("{}-{name}", job.branch), commit);
            }
        }
        let kept = self.branches.iter().filter_map(|(branch, commit)| {
            let worktree = branch.strip_prefix(&job.branch)?.strip_prefix('-')?;
            Some(json!({ "worktree": worktree, "branch": branch, "commit": commit }))
        });
        json!({ "outcome": "closed", "tip": self.branches.get(&job.branch), "kept": Vec::from_iter(kept) })
    }
}
