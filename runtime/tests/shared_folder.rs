//! Hand-offs' files, on a real file system.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};
use troupe_runtime::{Simulation, load_config};

fn open(state: &Path) -> Simulation {
    fs::write(state.join("openclaw.json"), r#"{ "handoff": { "maxChatWords": 3 } }"#).unwrap();
    Simulation::open(load_config(&state.join("openclaw.json")).unwrap(), None).unwrap()
}

fn call(simulation: &mut Simulation, args: Value) -> Value {
    simulation.play(&json!({ "as": "agent:main", "tool": "team_handoff", "args": args }).to_string())["reply"]
        .take()
}

#[test]
fn long_content_is_saved_beside_the_config_and_never_over_another_file() {
    let state = tempfile::tempdir().unwrap();
    let files = ["one two three four", "five six seven eight"].map(|content| {
        let sent = call(
            &mut open(state.path()),
            json!({ "action": "send", "to": "rex", "task": "Read", "content": content }),
        );
        (sent["file"].as_str().unwrap().to_owned(), content)
    });
    for (file, content) in files {
        assert_eq!(Path::new(&file).parent().unwrap(), state.path().canonicalize().unwrap().join("shared"));
        assert_eq!(
            fs::read_to_string(file).unwrap(),
            format!("# Hand-off h0001-1, from main to rex\n\nRead\n\n{content}\n")
        );
    }
}

#[test]
fn nothing_outside_the_folder_can_be_sent_or_read() {
    let state = tempfile::tempdir().unwrap();
    let at = |path: &str| state.path().join(path);
    for folder in ["shared/inner", "shared-too"] {
        fs::create_dir_all(at(folder)).unwrap();
    }
    for (file, text) in [
        ("secret", &b"secret"[..]),
        ("shared-too/x", b"secret"),
        ("shared/notes.md", b"notes"),
        ("shared/photo", b"\xff\x00"),
    ] {
        fs::write(at(file), text).unwrap();
    }
    for (link, target) in
        [("shared/file", "secret"), ("shared/up", "."), ("shared/inner/same", "shared/notes.md")]
    {
        symlink(at(target), at(link)).unwrap();
    }
    let mut simulation = open(state.path());
    let absolute = at("secret").display().to_string();
    let outside = [
        "../secret",
        "../missing",
        "inner/../../secret",
        "file",
        "up/secret",
        "none/../file",
        "../shared-too/x",
        &absolute,
    ];
    let endless = "a/".repeat(100_000);
    let others = [
        (&*endless, "too long"),
        ("inner", "not a file"),
        ("photo", "not UTF-8"),
        ("missing", "No such file"),
    ];
    for (file, cause) in outside.map(|file| (file, "outside the shared folder")).into_iter().chain(others) {
        for action in ["send", "read"] {
            let reply =
                call(&mut simulation, json!({ "action": action, "to": "rex", "task": "Read", "file": file }));
            assert!(reply["error"].as_str().is_some_and(|error| error.contains(cause)), "{file}: {reply}");
        }
    }
    for file in ["notes.md", "inner/same", "inner/../notes.md", at("shared/notes.md").to_str().unwrap()] {
        assert_eq!(call(&mut simulation, json!({ "action": "read", "file": file }))["content"], "notes");
    }
}
