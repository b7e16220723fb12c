//! Plays git for a harness. No repository is touched.

use serde_json::{Value, json};
use troupe_core::git::{GitJob, GitReport, GitStep};

/// The report of a job that went well, with made-up commits and folders. `given` replaces any of its fields.
pub(crate) fn report(effect: &str, job: &GitJob, given: Value) -> serde_json::Result<GitReport> {
    let (commit, folder) =
        (format!("commit-{effect}"), |name: &str| format!("/worktrees/{}/{name}", job.folder));
    let diff = |from: &str, to: &str| {
        let patch = "--- a/file\n+++ b/file\n@@ -0,0 +1 @@\n+line\n";
        json!({ "from": from, "to": to, "files_changed": 1, "added": 1, "files": [{ "path": "file", "lines": [1, 0] }], "patch": patch })
    };
    let mut report = match &job.step {
        GitStep::Open { resumes: Some(earlier), .. } if earlier.head.tip != earlier.head.base_commit => {
            json!({ "outcome": "opened", "head": earlier.head, "diff": diff(&earlier.head.base_commit, &earlier.head.tip) })
        }
        GitStep::Open { base, .. } => {
            let head =
                json!({ "base": base.as_deref().unwrap_or("main"), "base_commit": "base", "tip": "base" });
            json!({ "outcome": "opened", "head": head, "diff": {} })
        }
        GitStep::Prepare { worktree, .. } => json!({ "outcome": "prepared", "folder": folder(worktree) }),
        GitStep::Commit { .. } => json!({ "outcome": "committed", "commit": commit }),
        GitStep::Merge { tip, .. } => {
            json!({ "outcome": "merged", "onto": tip, "commit": commit, "diff": diff(tip, &commit) })
        }
        GitStep::Stage { .. } => json!({ "outcome": "staged", "folder": folder("verify") }),
        GitStep::Advance { commit, base_commit, .. } => {
            json!({ "outcome": "advanced", "diff": diff(base_commit, commit) })
        }
        GitStep::Close { tip, .. } => json!({ "outcome": "closed", "tip": tip }),
        GitStep::Ship { .. } => {
            let request = json!({ "state": "opened", "url": "https://github.example/pull/1" });
            json!({ "outcome": "shipped", "remote": "origin", "request": request })
        }
    };
    for (key, value) in given.as_object().into_iter().flatten() {
        report[key] = value.clone();
    }
    if let Value::String(outcome) = &mut report["outcome"] {
        outcome.make_ascii_lowercase();
    }
    serde_json::from_value(report)
}
