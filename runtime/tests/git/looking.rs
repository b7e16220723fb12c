//! Listing and searching for a member that cannot run commands.

use serde_json::{Value, json};
use troupe_core::git::FileQuery;

use crate::project::Project;
use crate::run::Run;

fn look(run: &Run<'_>, path: Option<&str>, text: Option<&str>) -> Value {
    let (worktree, own) =
        (run.folder("t1").display().to_string(), |text: Option<&str>| text.map(str::to_owned));
    run.project.git().look(&FileQuery { worktree, path: own(path), text: own(text) })
}

fn at_work<'p>(project: &'p Project, script: &str) -> Run<'p> {
    let run = Run::start(project);
    run.turn("t1", script);
    run
}

#[test]
fn a_list_has_the_files_as_they_are_now_without_ignored_ones() {
    let project = Project::new();
    let run = at_work(&project, "rm a.txt; mkdir src/build; touch 'src/né w' src/build/out .env ./-x");
    let full = run.folder("t1").join("src").display().to_string();
    for top in [None, Some("."), Some("/"), Some("")] {
        assert_eq!(look(&run, top, None), json!({ "files": ["-x", ".gitignore", "src/b.txt", "src/né w"] }));
    }
    for folder in ["src", "./src/", &full] {
        assert_eq!(look(&run, Some(folder), None), json!({ "files": ["src/b.txt", "src/né w"] }));
    }
    assert_eq!(look(&run, Some("-x"), None), json!({ "files": ["-x"] }));
}

#[test]
fn a_search_is_for_plain_text_in_any_letter_case() {
    let project = Project::with("mkdir build; echo 'tracked two' > build/kept; git add -f build/kept");
    let script =
        r"mkdir src/build; echo '  --TWO.* x' | tee src/c.txt .env > src/build/out; printf 'two\0' > logo";
    let run = at_work(&project, script);
    let search = |path, text| look(&run, path, Some(text))["matches"].clone();
    assert_eq!(
        search(None, "two"),
        json!(["a.txt:2: two", "build/kept:1: tracked two", "src/c.txt:1: --TWO.* x"])
    );
    assert_eq!(search(None, "--two.*"), json!(["src/c.txt:1: --TWO.* x"]));
    assert_eq!(search(Some("src"), "two"), json!(["src/c.txt:1: --TWO.* x"]));
    assert_eq!(search(Some("a.txt"), "two"), json!(["a.txt:2: two"]));
    assert_eq!(search(None, "t.o"), json!([]));
    run.sh("t1", "echo 'École' > ü.txt");
    assert_eq!(search(None, "écOLE"), json!(["ü.txt:1: École"]));
    for text in [" ", "a\nb", "a\0"] {
        assert_eq!(look(&run, None, Some(text)), json!({ "error": "Search for one line of text." }));
    }
}

#[test]
fn nothing_outside_the_worktree_is_shown() {
    let project = Project::new();
    let run = at_work(
        &project,
        r#"echo secret > "$ROOT/home/key"; ln -s "$ROOT/home" home; ln -s home/key key
        echo secret > "$ROOT/home/b.txt"; rm -r src; ln -s "$ROOT/home" src"#,
    );
    for path in ["..", "../t1.json", "a.txt/../..", &project.env["HOME"], "home", "home/key", "key", ".git"] {
        for text in [None, Some("secret")] {
            let reply = look(&run, Some(path), text);
            assert!(reply["error"].as_str().unwrap_or_default().contains("is outside"), "{path}: {reply}");
        }
    }
    assert_eq!(look(&run, None, Some("secret")), json!({ "matches": [] }));
    assert_eq!(look(&run, Some(&"a/".repeat(500_000)), None), json!({ "error": "That path is too long." }));
    for path in ["nowhere", "*", "a\0"] {
        assert!(look(&run, Some(path), None)["error"].as_str().unwrap().starts_with("There is no"));
    }
}

#[test]
fn a_submodules_files_can_be_listed_and_searched() {
    let project = crate::submodules::with_submodules();
    let run = at_work(&project, "");
    let lib = Some("third party/lib");
    assert!(look(&run, lib, None)["files"].as_array().unwrap().contains(&json!("third party/lib/lib.c")));
    assert_eq!(look(&run, lib, Some("2")), json!({ "matches": ["third party/lib/lib.c:1: 2"] }));
}

#[test]
fn a_long_answer_is_cut_and_says_so() {
    let project = Project::new();
    let script =
        r#"mkdir many; for n in $(seq 300); do printf 'hit %0400d\n' $n > many/$n; done; seq 500 > numbers"#;
    let run = at_work(&project, script);
    assert_eq!(look(&run, None, None)["files"][0], "many/ (300 files)");
    let files = look(&run, Some("many"), None)["files"].take();
    assert_eq!((&files[0], &files[200]), (&json!("many/1"), &json!("(and 100 more)")));
    for (path, text) in [("many", "hit"), ("numbers", "1")] {
        let reply = look(&run, Some(path), Some(text));
        let shown = reply["matches"].as_array().unwrap().len();
        assert!((10..=100).contains(&shown) && reply["more"].is_string() && reply.to_string().len() < 12_000);
    }
}
