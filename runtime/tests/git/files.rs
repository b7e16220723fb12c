//! Every kind of file and of name, and git's filters.

use crate::project::Project;
use crate::run::{Run, assert_cause, fields};

#[test]
fn names_are_never_read_as_options_or_patterns() {
    let names = ["--force", "-rf", ":(top)x", "a b/é ü.txt", "line\nbreak", "quo\"te", "star*", "tab\t"];
    let project = Project::new();
    let mut run = Run::start(&project);
    let script = names.map(|name| format!("echo x > './{name}'")).join("\n");
    run.turn("t2", &format!("mkdir 'a b'; {}", script.replace("echo x", "echo y")));
    let diff = run.complete("t1", &format!("mkdir 'a b'; {script}"));
    assert_eq!(Vec::from_iter(diff.files.iter().map(|file| &file.path)), names);
    assert_eq!(fields!(run.hand_in("t2"), Conflicted { files }), names);
    assert_eq!(run.turn("t2", ""), names);
    assert_cause!(run.commit("t2"), Returned, "--force, -rf, :(top)x, a b/é ü.txt");
}

/// Other systems refuse such a name.
#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_kept_as_it_is() {
    let (project, name) = (Project::new(), r#""$(printf 'caf\351')""#);
    let mut run = Run::start(&project);
    run.turn("t2", &format!("echo two > {name}"));
    assert_eq!(run.complete("t1", &format!("echo one > {name}")).files[0].path, "caf\u{fffd}");
    assert_eq!(project.sh(&format!("git show troupe/r0001:{name}")), "one");
    fields!(run.hand_in("t2"), Conflicted { files });
    run.turn("t2", "git add -A");
    assert_cause!(run.commit("t2"), Returned, "conflict markers: caf\u{fffd}");
    run.complete("t2", &format!("rm {name}"));
    assert_eq!(run.files(), ".gitignore a.txt src/b.txt");
}

#[test]
fn binary_files_renames_modes_links_and_line_endings_land_as_they_are() {
    let project =
        Project::with("seq 50 > long.txt; echo x > run.sh; echo '*.bat text eol=crlf' > .gitattributes");
    let mut run = Run::start(&project);
    run.turn("t2", "echo 51 >> long.txt");
    let diff = run.complete(
        "t1",
        r"printf '\0\1\377' > logo.png; mv long.txt moved.txt; chmod +x run.sh; ln -s src/b.txt link
        printf 'a\r\nb\r\n' | tee dos.txt > go.bat",
    );
    let lines = |path| diff.files.iter().find(|file| file.path == path).unwrap().lines;
    assert_eq!((diff.files_changed, lines("logo.png"), lines("moved.txt")), (6, None, Some((0, 0))));
    run.land("t2");
    assert!(run.show("moved.txt").ends_with("50\n51"));
    assert_eq!((&*run.show("dos.txt"), &*run.show("go.bat")), ("a\r\nb", "a\nb"));
    run.sh("verify", r"test -x run.sh; test -L link; cmp go.bat dos.txt; printf '\0\1\377' | cmp - logo.png");
}

#[test]
fn a_file_can_become_a_folder_or_a_link_and_a_folder_a_file() {
    let project = Project::with("mkdir lib; touch lib/x");
    let mut run = Run::start(&project);
    run.complete("t1", "rm -r a.txt src lib; mkdir a.txt; touch a.txt/x src; ln -s a.txt lib");
    assert_eq!(run.files(), ".gitignore a.txt/x lib src");
}

#[test]
fn the_files_count_whatever_a_member_has_staged() {
    let project = Project::new();
    let mut run = Run::start(&project);
    run.complete(
        "t1",
        "echo old | tee a.txt gone.txt; git add .; echo new > a.txt; rm gone.txt
        touch meant.txt; git add -N meant.txt; git rm -q --cached src/b.txt",
    );
    assert_eq!((&*run.files(), &*run.show("a.txt")), (".gitignore a.txt meant.txt src/b.txt", "new"));
}

/// `secret.txt` is stored in capitals. The filter fails while there is a file `broken`.
fn with_filter(is_required: bool) -> Project {
    Project::with(&format!(
        r#"git config filter.crypt.clean "test ! -e '$ROOT/broken' && tr a-z A-Z"
        git config filter.crypt.smudge "test ! -e '$ROOT/broken' && tr A-Z a-z"
        git config filter.crypt.required {is_required}
        echo 'secret* filter=crypt' > .gitattributes; echo key > secret.txt"#
    ))
}

#[test]
fn a_worktree_has_the_keys_where_git_crypt_looks_for_them() {
    let project = with_filter(true);
    project.sh(r#"mkdir .git/git-crypt; echo 'tr A-Z a-z' > .git/git-crypt/key
        git config filter.crypt.smudge 'sh "$(git rev-parse --git-dir)/git-crypt/key"'"#);
    let run = Run::start(&project);
    run.turn("t1", "grep -q key secret.txt");
    run.close();
    project.sh("test -e .git/git-crypt/key");
}

#[test]
fn a_filter_that_fails_in_a_checkout_is_named_and_leaves_no_worktree() {
    for (is_required, named) in [(true, "filter crypt failed"), (false, "tr A-Z a-z' failed")] {
        let project = with_filter(is_required);
        let mut run = Run::start(&project);
        run.complete("t1", "grep -q key secret.txt; echo new > secret.txt");
        assert_eq!(run.show("secret.txt"), "NEW");
        project.sh("touch ../broken");
        assert_cause!(run.prepare("t2"), Failed, named);
        assert_cause!(run.commit("t2"), Failed, named);
        assert!(!run.folder("t2").exists());
        for _ in 0..2 {
            assert_cause!(run.stage(&run.head.base_commit), Failed, named);
        }
        project.sh("rm ../broken");
        assert_eq!((run.close().kept, project.worktrees()), (vec![], 0));
    }
}

#[test]
fn a_file_whose_filter_fails_is_never_committed_as_it_is() {
    for is_required in [true, false] {
        let project = with_filter(is_required);
        let mut run = Run::start(&project);
        // With an old time, git has no reason to read it a second time.
        run.turn(
            "t1",
            r#"echo plain > secret.new; touch -t 200001010000 secret.*; git status; touch "$ROOT/broken""#,
        );
        for _ in 0..2 {
            assert_cause!(run.commit("t1"), Failed, "filter");
        }
        assert_eq!(run.close().left.len(), 1);
        project.sh("rm ../broken");
        assert_eq!(project.show(&run.close().kept[0].branch, "secret.new"), "PLAIN");
    }
}
