//! What is the owner's stays as it is, and the owner's settings do not get in the way.

use std::fs;

use troupe_core::git::GitStep;

use crate::project::{Project, contents};
use crate::run::{Run, fields};

/// It merges, catches up, verifies, keeps work and pushes.
fn do_everything(project: &Project) {
    let mut run = Run::start(project);
    run.turn("t2", "echo c > c.txt");
    run.turn("t3", "echo d > d.txt");
    run.complete("t1", "echo four >> a.txt");
    assert_eq!(run.land("t2").files[0].path, "c.txt");
    run.turn("t3", "test -e c.txt");
    assert_eq!(run.close().kept.len(), 1);
    fields!(run.step(run.shipping(true)), Shipped { remote });
    assert_eq!((&*run.history(), &*run.show("a.txt")), ("Do t1, Do t2", "one\ntwo\nthree\nfour"));
}

fn with_remote() -> Project {
    Project::with("git init -q --bare --template= ../remote; git remote add origin ../remote")
}

#[test]
fn no_byte_of_the_owners_changes() {
    let project = with_remote();
    project.sh(
        "echo stashed > a.txt; git stash -q; git branch other; git tag v1
        git worktree add -q ../side other; echo dirty > ../side/a.txt
        git worktree add -q ../unmounted; rm -r ../unmounted
        echo staged > a.txt; git add a.txt; echo dirty >> a.txt; rm src/b.txt; echo own > c.txt; echo key > .env",
    );
    let before = contents(&project.root);
    do_everything(&project);
    let mut after = contents(&project.root);
    let may_be_new = ["/.git/objects/", "/troupe/r0001", "/remote/"];
    after.retain(|path, _| {
        before.contains_key(path) || !may_be_new.iter().any(|part| path.to_string_lossy().contains(part))
    });
    let changed = before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path));
    assert_eq!(Vec::from_iter(changed.map(|path| path.display().to_string())), [""; 0]);
}

#[test]
fn no_hook_runs() {
    let hooks = "pre-commit prepare-commit-msg commit-msg post-commit pre-merge-commit post-merge post-checkout \
        reference-transaction post-index-change pre-push pre-auto-gc";
    // Git runs hooks from its config since 2.54.
    let in_config = format!(
        r#"git config hook.lint.command "$ROOT/hook"; for it in {hooks}; do git config --add hook.lint.event $it; done"#
    );
    for (folder, settings) in
        [(".git/hooks", &*in_config), ("../hooks", r#"git config core.hooksPath "$ROOT/hooks""#)]
    {
        let project = with_remote();
        project.sh(&format!(
            r#"printf '#!/bin/sh\necho "$0 $*" >> "%s/ran"\n' "$ROOT" > ../hook; chmod +x ../hook; mkdir {folder}
            for it in {hooks}; do cp ../hook {folder}/$it; done
            {settings}; git config core.fsmonitor "$ROOT/hook""#
        ));
        do_everything(&project);
        assert_eq!(project.log("ran"), [""; 0]);
        project.sh("git -c core.fsmonitor= commit -q --allow-empty -m Own");
        assert!(project.log("ran").iter().any(|line| line.contains("post-commit")));
    }
}

#[test]
fn signing_and_other_settings_of_the_owners_change_nothing() {
    let project = with_remote();
    project.sh("git sparse-checkout set /src/ 2> /dev/null || git sparse-checkout set src");
    let settings = "[commit]\ngpgSign = true\nverbose = true\ncleanup = scissors\n[push]\ngpgSign = true\n\
        [gpg]\nprogram = false\n[merge]\nff = only\nverifySignatures = true\nautoStash = true\n\
        [status]\nshowUntrackedFiles = no\n[color]\nui = always\n[diff]\nexternal = false\nnoprefix = true\n\
        [log]\nshowSignature = true\n[branch]\nautoSetupMerge = always\n\
        [core]\neditor = false\npager = false\nautocrlf = true\nsafecrlf = true\n\
        [user]\nname = O\nemail = o@example.com\n";
    fs::write(project.root.join("home/.gitconfig"), settings).unwrap();
    let mut run = Run::unopened(&project, "r0009").opened();
    run.complete("t1", "test -e a.txt; test -e src/b.txt; echo unix > new.txt");
    do_everything(&project);
    assert!(!project.sh("cat .git/config").contains("troupe"));
}

#[test]
fn variables_that_point_at_another_repository_or_build_are_not_passed_on() {
    let mut project = Project::new();
    for name in ["GIT_DIR", "GIT_INDEX_FILE", "CARGO_TARGET_DIR", "GH_TOKEN", "OPENAI_API_KEY"] {
        project.env.insert(name, "/elsewhere".to_owned());
    }
    project.install("git", r#"env | grep elsewhere >> "$ROOT/seen"; exec "$GIT" "$@""#);
    let mut run = Run::start(&project).furnished(&[], r#"env | grep 'elsewhere\|^HOME=' >> "$ROOT/seen""#);
    run.complete("t1", "touch new.txt");
    assert_eq!(project.log("seen"), vec![format!("HOME={}", project.env["HOME"]); 2]);
}

#[test]
fn the_stash_is_reported_before_and_after_a_turn() {
    let project = Project::new();
    let run = Run::start(&project);
    assert_eq!(run.report(run.preparing("t1")).stash, Some(vec![]));
    project.sh("for it in 1 2; do echo $it > a.txt; git stash -q; done");
    let entries = ["stash@{0}", "stash@{1}"].map(|entry| project.commit_of(entry));
    assert_eq!(run.report(run.preparing("t1")).stash.unwrap(), entries);
    run.sh("t1", "git stash pop -q");
    let (tip, furnishing) = (run.head.tip.clone(), run.furnishing.clone());
    let commit = GitStep::Commit { worktree: "t1".into(), tip, from: None, message: "Do".into(), furnishing };
    assert_eq!(run.report(commit).stash.unwrap(), entries[1..]);
}
