//! What `check`, `doctor` and `init` find out about a project.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use troupe_core::{Config, NoFiles};

use crate::project::{Project, contents};

fn config(project: &Project, mut settings: Value) -> Value {
    settings["path"] = json!(project.path);
    let team = json!({
        "description": "d", "coordination": "peer", "members": { "a": { "role": "r" } }, "projects": ["app"],
    });
    json!({ "projects": { "app": settings }, "teams": { "dev": team } })
}

/// Each wanted line is the start of a finding.
#[track_caller]
fn assert_finds(project: &Project, settings: Value, wanted: &[&str]) {
    let config = Config::load(&config(project, settings), &NoFiles).checked().unwrap();
    let findings = project.git().examine(&config.projects()[0]);
    let found = Vec::from_iter(findings.iter().map(|it| {
        let message = it.message.replace(project.root.to_str().unwrap(), "");
        format!("{:?} {}: {message}", it.severity, it.path.trim_start_matches("projects.app."))
    }));
    let fits =
        found.len() == wanted.len() && found.iter().zip(wanted).all(|(it, start)| it.starts_with(start));
    assert!(fits, "{found:#?}");
}

#[test]
fn a_sound_project_has_no_findings_and_nothing_of_it_is_run() {
    let project = Project::with("echo 'touch ran' > test.sh; chmod +x test.sh; touch .env");
    let before = contents(&project.root);
    assert_finds(
        &project,
        json!({ "verify": ["./test.sh"], "setup": ["sh", "test.sh"], "copy": [".env"] }),
        &[],
    );
    assert_finds(
        &project,
        json!({ "verify": ["build/venv/pytest"], "setup": ["/bin/sh"], "base": "main" }),
        &[],
    );
    assert!(contents(&project.root) == before);
}

#[test]
fn each_fault_is_named_with_its_key() {
    let no_repository = "Error path: No run can start, because /my répo is not a git repository";
    assert_finds(&Project::empty(), json!({}), &[no_repository]);
    let project = Project::new();
    project.sh("touch test.sh");
    assert_finds(
        &project,
        json!({ "base": "dev" }),
        &["Error base: No run can start, because /my répo has no local"],
    );
    assert_finds(
        &project,
        json!({ "copy": ["a.txt", ".env"], "setup": ["troupe-no-such-program"] }),
        &[
            "Warning verify: It is not set",
            "Error setup: troupe-no-such-program is not on the PATH",
            "Warning copy[0]: a.txt is tracked",
            "Warning copy[1]: .env is not in the repository's folder",
        ],
    );
    assert_finds(&project, json!({ "verify": ["./test.sh"] }), &["Error verify: ./test.sh is not committed"]);
    assert_finds(
        &project,
        json!({ "verify": ["./a.txt"] }),
        &["Error verify: ./a.txt is not committed as a program"],
    );
    assert_finds(&project, json!({ "verify": ["/no/such"] }), &["Error verify: /no/such does not exist"]);
    project.sh("git config --global --unset user.name");
    assert_finds(
        &project,
        json!({ "verify": ["sh"] }),
        &["Error path: No run can start, because git has no identity"],
    );
}

#[test]
fn a_build_folder_that_worktrees_would_share_is_warned_of() {
    let (mut project, settings) =
        (Project::with("touch Cargo.toml; mkdir .cargo"), json!({ "verify": ["sh"] }));
    let set =
        |project: &Project, line: &str| fs::write(project.path.join(".cargo/config.toml"), line).unwrap();
    for own in ["[build]\ntarget-dir = \"out\"", "# target-dir = \"/shared\""] {
        set(&project, own);
        assert_finds(&project, settings.clone(), &[]);
    }
    set(&project, "build.target-dir = '/shared'");
    project.env.insert("CARGO_TARGET_DIR", "/shared".to_owned());
    let wanted =
        ["Warning verify: CARGO_TARGET_DIR is set", "Warning verify: /my répo/.cargo/config.toml gives"];
    assert_finds(&project, settings, &wanted);
}

#[test]
fn python_that_would_test_the_owners_checkout_gets_a_warning() {
    let project = Project::new();
    project.sh("mkdir .venv; touch .venv/pyvenv.cfg");
    project.install("pytest", "");
    let warnings =
        ["Warning copy[0]: .venv is a Python environment", "Warning verify: If your package is installed"];
    assert_finds(&project, json!({ "verify": ["pytest"], "copy": [".venv"] }), &warnings);
    assert_finds(&project, json!({ "verify": ["env", "PYTHONPATH=src", "pytest"] }), &[]);
}

#[test]
fn the_test_command_is_guessed_from_the_top_of_the_repository() {
    assert_eq!(Project::empty().git().guess(&Project::empty().path), None);
    let project = Project::new();
    for (script, verify, setup) in [
        ("", "", ""),
        (r"printf 'all:\ncheck: all\n' > Makefile", "make check", ""),
        ("touch pyproject.toml", "env PYTHONPATH=src python3 -m pytest", ""),
        ("touch Cargo.toml Cargo.lock", "cargo test", ""),
        ("git add Cargo.lock", "cargo test --locked", ""),
        (r#"echo '{"scripts":{"test":"echo no test specified"}}' > package.json"#, "cargo test --locked", ""),
        (r#"echo '{"scripts":{"test":"node --test"}}' > package.json"#, "npm test", ""),
        ("touch package-lock.json", "npm test", "npm ci"),
    ] {
        project.sh(script);
        let guess = project.git().guess(&project.path.join("src")).unwrap();
        assert_eq!((&*guess.verify.join(" "), &*guess.setup.join(" ")), (verify, setup));
        assert_eq!(Some(&*guess.path), project.path.to_str());
    }
}

#[test]
fn troupe_check_fails_for_an_error_and_not_for_a_warning() {
    let project = Project::new();
    let check = |settings| {
        let mut config = config(&project, settings);
        config["projects"]["app"]["path"] = json!("my répo");
        fs::write(project.root.join("config.json"), config.to_string()).unwrap();
        let mut troupe = Command::new(env!("CARGO_BIN_EXE_troupe"));
        troupe.arg("check").arg(project.root.join("config.json")).env_clear().envs(&project.env);
        let output = troupe.output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    let (is_valid, said) = check(json!({}));
    assert!(is_valid && said.contains("warning: projects.app.verify"), "{said}");
    let (is_valid, said) = check(json!({ "base": "dev" }));
    assert!(!is_valid && said.contains("error: projects.app.base"), "{said}");
}
