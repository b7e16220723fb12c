//! Guesses a project's settings from the files at the top of its repository, for `init`.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::command::Runner;
use crate::files::read_file;

const CARGO: &str = "cargo test";
const PYTEST: &str = "python3 -m pytest";

/// A file that gives a tool away, with that tool's test and setup commands. The first that is there counts.
const TOOLS: [(&str, &str, &str); 12] = [
    ("Cargo.toml", CARGO, ""),
    ("go.mod", "go test ./...", ""),
    ("uv.lock", "uv run --locked pytest", ""),
    ("poetry.lock", "poetry run pytest", "poetry install"),
    ("pytest.ini", PYTEST, ""),
    ("pyproject.toml", PYTEST, ""),
    ("setup.py", PYTEST, ""),
    ("gradlew", "./gradlew test", ""),
    ("pom.xml", "mvn --batch-mode test", ""),
    ("mix.exs", "mix test", "mix deps.get"),
    ("Rakefile", "bundle exec rake test", "bundle install"),
    ("deno.json", "deno test", ""),
];

/// The same for a `package.json` with a test script, by its lock file.
const NODE_TOOLS: [(&str, &str, &str); 4] = [
    ("pnpm-lock.yaml", "pnpm test", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "yarn test", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun run test", "bun install --frozen-lockfile"),
    ("package-lock.json", "npm test", "npm ci"),
];

/// Settings for a project.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Guess {
    /// The top folder of the repository.
    pub path: String,
    /// Its test command, or nothing.
    pub verify: Vec<String>,
    /// What a fresh checkout needs first, or nothing.
    pub setup: Vec<String>,
}

pub(super) fn guess(runner: &Runner, folder: &Path) -> Option<Guess> {
    let path = runner.git(folder, &["rev-parse", "--show-toplevel"]).text().ok()?;
    let top = Path::new(&path);
    let (verify, setup) = node_commands(top)
        .or_else(|| commands_in(top, &TOOLS))
        .or_else(|| make_commands(top))
        .unwrap_or_default();
    let is_tracked = |file| runner.git(top, &["ls-files", "--error-unmatch", file]).run().is_ok();
    let verify = match verify {
        // Otherwise it would mend a stale lock file, and pass on files that the commit does not have.
        CARGO if is_tracked("Cargo.lock") => "cargo test --locked",
        // Otherwise an editable install would have it test the owner's checkout.
        PYTEST if top.join("src").is_dir() => "env PYTHONPATH=src python3 -m pytest",
        other => other,
    };
    let words = |command: &str| command.split_whitespace().map(str::to_owned).collect();
    Some(Guess { verify: words(verify), setup: words(setup), path })
}

type Commands = (&'static str, &'static str);

fn commands_in(top: &Path, tools: &[(&str, &'static str, &'static str)]) -> Option<Commands> {
    tools.iter().find(|(file, ..)| top.join(file).exists()).map(|(_, verify, setup)| (*verify, *setup))
}

fn node_commands(top: &Path) -> Option<Commands> {
    let package: Value = serde_json::from_str(&read_file(&top.join("package.json")).ok()?).ok()?;
    // `npm init` writes a test script that only fails.
    package["scripts"]["test"].as_str().filter(|script| !script.contains("no test specified"))?;
    let has_any = |key| package[key].as_object().is_some_and(|packages| !packages.is_empty());
    let setup = if has_any("dependencies") || has_any("devDependencies") {
        "npm install --no-package-lock"
    } else {
        ""
    };
    commands_in(top, &NODE_TOOLS).or(Some(("npm test", setup)))
}

fn make_commands(top: &Path) -> Option<Commands> {
    let makefile = read_file(&top.join("Makefile")).ok()?;
    let has = |target| {
        makefile.lines().any(|line| line.split_once(':').is_some_and(|(name, _)| name.trim_end() == target))
    };
    [("test", "make test"), ("check", "make check")]
        .into_iter()
        .find(|(target, _)| has(*target))
        .map(|(_, verify)| (verify, ""))
}
