//! Runs `troupe` under caps that only a blow-up would reach. They are on CPU time, so load does not count.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

pub const KIB: usize = 1024;
pub const MIB: usize = 1024 * KIB;

fn troupe(command: &str, config: &Path) -> Command {
    let mut shell = Command::new("sh");
    let script = r#"ulimit -v 786432; ulimit -t 60; exec "$0" "$@""#;
    shell.args(["-c", script, env!("CARGO_BIN_EXE_troupe"), command]).arg(config);
    shell
}

/// The output of `troupe check`, as `Ok` for a valid config.
pub fn check_file(file: &Path) -> Result<String, String> {
    let output = troupe("check", file).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    match output.status.code() {
        Some(0) => Ok(text),
        Some(1) => Err(text),
        _ => panic!("{}: {text:.500}", output.status),
    }
}

pub fn check(config: impl Display) -> Result<String, String> {
    check_named("config.json", config)
}

pub fn check_named(name: &str, config: impl Display) -> Result<String, String> {
    let folder = tempdir().unwrap();
    std::fs::write(folder.path().join(name), config.to_string()).unwrap();
    check_file(&folder.path().join(name))
}

#[track_caller]
pub fn has(text: &str, words: &str) {
    assert!(text.contains(words), "expected {words:?} in: {text:.1000}");
}

pub fn nest(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

/// The team `dev`, of the peers `a` and `b` unless `settings` has others.
pub fn team(settings: Value) -> Value {
    let members = json!({ "a": { "role": "First" }, "b": { "role": "Second" } });
    let mut team = json!({ "description": "Works", "coordination": "peer", "members": members });
    team.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    json!({ "teams": { "dev": team } })
}

pub fn members(count: usize) -> Value {
    (0..count).map(|n| (format!("m{n}"), json!({ "role": "Works" }))).collect()
}

pub fn call(caller: &str, tool: &str, args: Value) -> Value {
    json!({ "as": caller, "tool": tool, "args": args })
}

pub struct Session {
    child: Child,
    pub input: ChildStdin,
    output: BufReader<ChildStdout>,
    _folder: TempDir,
}

impl Session {
    pub fn open(config: &Value) -> Self {
        let folder = tempdir().unwrap();
        let file = folder.path().join("config.json");
        std::fs::write(&file, config.to_string()).unwrap();
        let mut child =
            troupe("simulate", &file).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        Self { child, input, output, _folder: folder }
    }

    /// With the run `r0001` under way, and its first member in a turn.
    pub fn running(config: &Value) -> Self {
        let mut session = Self::open(config);
        session.accepts(call("requester", "team_run", json!({ "action": "start", "goal": "Go" })));
        session
    }

    #[track_caller]
    pub fn answer(&mut self) -> Value {
        let mut line = String::new();
        if self.output.read_line(&mut line).unwrap() == 0 {
            panic!("troupe ended: {}", self.child.wait().unwrap());
        }
        serde_json::from_str(&line).unwrap()
    }

    #[track_caller]
    fn play(&mut self, line: impl Display) -> Value {
        // If it has died, the missing answer says how.
        self.input.write_all(format!("{line}\n").as_bytes()).ok();
        self.answer()
    }

    /// The reply, which is held to a model's limit.
    #[track_caller]
    pub fn accepts(&mut self, line: impl Display) -> Value {
        let reply = self.play(line)["reply"].take();
        assert!(reply["error"].is_null(), "{reply}");
        fits(&reply);
        reply
    }

    #[track_caller]
    pub fn refuses(&mut self, line: impl Display, cause: &str) {
        let before = self.state();
        let answer = self.play(line);
        has(answer["reply"]["error"].as_str().unwrap_or("it was accepted"), cause);
        fits(&answer["reply"]);
        assert_eq!((&answer["effects"], self.state()), (&json!([]), before));
    }

    /// Every change to a run adds to its activity.
    fn state(&mut self) -> [Value; 5] {
        let list = |store| call("requester", "team_memory", json!({ "action": "list", "store": store }));
        let view = |query| json!({ "view": query });
        let activity = view(json!({ "of": "activity", "run": "r0001", "limit": 1 }));
        [view(json!({ "of": "runs" })), view(json!({ "of": "chats" })), activity, list("kv"), list("docs")]
            .map(|line| self.play(line))
    }

    /// Every page of a reply.
    #[track_caller]
    pub fn pages(&mut self, mut line: Value) -> Vec<Value> {
        let mut pages = Vec::new();
        loop {
            let page = self.accepts(&line);
            line["args"]["cursor"] = page["cursor"].clone();
            pages.push(page);
            if line["args"]["cursor"].is_null() {
                return pages;
            }
        }
    }
}

#[track_caller]
fn fits(reply: &Value) {
    let size = reply.to_string().encode_utf16().count();
    assert!(size <= 12_000, "a reply has {size} characters");
}

impl Drop for Session {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
