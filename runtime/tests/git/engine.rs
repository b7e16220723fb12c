//! Whole runs, through the engine and its store, with members that are shell scripts.

use std::collections::VecDeque;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use troupe_core::{Config, Effect, NoFiles};
use troupe_runtime::maintenance::prune_worktrees;
use troupe_runtime::{Input, Service};

use crate::project::Project;

const ROOT: &str = "TROUPE_TEST_PROJECT";
const PATIENCE: Duration = Duration::from_secs(120);

/// A service gives git this process's variables, so the test starts again with those of a project.
pub fn in_own_process(test: impl FnOnce(&Project)) {
    if let Some(root) = std::env::var_os(ROOT) {
        return test(&Project::at(root.into()));
    }
    let (project, mut again) = (Project::new(), Command::new(std::env::current_exe().unwrap()));
    again.args(["--exact", std::thread::current().name().unwrap()]).env_clear().envs(&project.env);
    again.env(ROOT, &project.root).envs(["GIT_DIR", "CARGO_TARGET_DIR"].map(|name| (name, "/elsewhere")));
    let report = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(report.contains("ok. 1 passed"), "{report}");
}

struct Host<'p> {
    project: &'p Project,
    troupe: Service,
    effects: Receiver<Effect>,
    /// What has been left to the test, and it has not yet asked for.
    waiting: VecDeque<Value>,
    /// A kind of git job that is not carried out.
    withheld: &'static str,
}

impl<'p> Host<'p> {
    fn open(project: &'p Project, verify: &[&str]) -> Self {
        let team = json!({
            "description": "d", "coordination": "orchestrator", "orchestrator": "lead", "projects": ["app"],
            "members": { "lead": { "role": "r" }, "ann": { "role": "r" }, "bob": { "role": "r" } },
        });
        let config = json!({ "projects": { "app": { "path": project.path, "verify": verify } }, "teams": { "dev": team } });
        let (troupe, effects) = Service::open(&project.state, Config::load(&config, &NoFiles)).unwrap();
        Self { project, troupe, effects, waiting: VecDeque::new(), withheld: "" }
    }

    fn send(&self, request: Value) -> Value {
        let (sender, answers) = mpsc::channel();
        let input = Input::Request(serde_json::from_value(request).unwrap());
        self.troupe.submit(input, move |answer| sender.send(answer).unwrap());
        answers.recv().unwrap().unwrap().unwrap()
    }

    fn tool(&self, caller: &Value, tool: &str, args: Value) -> Value {
        let origin = json!({ "agent": caller["agent"], "session": caller["session"] });
        self.send(json!({ "type": "tool", "origin": origin, "tool": tool, "args": args }))
    }

    fn next(&mut self, key: &str, value: &str) -> Value {
        loop {
            if let Some(index) = self.waiting.iter().position(|effect| effect[key] == value) {
                return self.waiting.remove(index).unwrap();
            }
            assert!(!self.waiting.iter().any(|it| it["kind"] == "result"), "no {value}: {:#?}", self.waiting);
            let effect =
                self.effects.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("{:#?}", self.waiting));
            let fields = json!(effect);
            if fields["type"] == "notify" {
                self.send(json!({ "type": "notice_ended", "id": fields["id"] }));
            }
            let is_carried_out = fields["job"]["step"] != self.withheld
                && (self.troupe.carry_out_git(&effect) || self.troupe.carry_out_check(&effect, "/".as_ref()));
            self.waiting.extend((!is_carried_out).then_some(fields));
        }
    }

    fn end_turn(&self, wake: &Value) {
        self.send(
            json!({ "type": "turn_ended", "id": wake["id"], "outcome": "ok", "text": "", "tokens": 10 }),
        );
    }

    /// Starts a run, whose lead gives these members a task each. Gives their wakes.
    fn start<const N: usize>(&mut self, members: [&str; N]) -> [Value; N] {
        self.tool(&json!({ "agent": "app" }), "team_run", json!({ "action": "start", "goal": "Build it" }));
        let lead = self.next("to", "dev/lead");
        let tasks =
            members.map(|name| json!({ "description": format!("Part of {name}"), "assign_to": name }));
        self.tool(&lead, "team_task", json!({ "action": "create", "tasks": &tasks[..] }));
        self.end_turn(&lead);
        members.map(|name| self.next("to", &format!("dev/{name}")))
    }

    fn work(&self, wake: &Value, script: &str) {
        self.project.sh_in(folder_of(wake), script);
        self.tool(wake, "team_task", json!({ "action": "update", "status": "COMPLETED", "result": "Done" }));
        self.end_turn(wake);
    }

    fn finish(&mut self) -> String {
        let lead = self.next("to", "dev/lead");
        self.tool(&lead, "team_run", json!({ "action": "complete", "result": "Built" }));
        self.end_turn(&lead);
        self.result()
    }

    fn result(&mut self) -> String {
        self.next("kind", "result")["text"].as_str().unwrap().to_owned()
    }
}

fn folder_of(wake: &Value) -> &Path {
    Path::new(wake["launch"]["folder"].as_str().unwrap())
}

fn history(project: &Project) -> String {
    project.sh("git log --reverse --format=%s main..troupe/r0001")
}

#[test]
fn changes_that_pass_alone_and_fail_together_end_as_a_branch_that_passes() {
    in_own_process(|project| {
        let verify = r#"test -z "$CARGO_TARGET_DIR$GIT_DIR"; ! cat *.port 2> /dev/null | sort | uniq -d | sed 's/$/ is taken/' | grep ."#;
        let mut host = Host::open(project, &["sh", "-ec", verify]);
        project.sh("echo dirty > a.txt; echo 80 > own.port");
        let [ann, bob] = host.start(["ann", "bob"]);
        host.withheld = "advance";
        host.work(&ann, "echo 80 > ann.port");
        let advance = host.next("type", "git");
        host.withheld = "";
        host.work(&bob, "echo 80 > bob.port");
        assert!(host.troupe.carry_out_git(&serde_json::from_value(advance).unwrap()));

        let again = host.next("to", "dev/bob");
        assert!(again["message"].as_str().unwrap().contains("80 is taken"), "{again}");
        assert_eq!((folder_of(&again), &*history(project)), (folder_of(&bob), "Part of ann"));
        host.work(&again, "test -e ann.port; echo 81 > bob.port");
        let result = host.finish();
        assert!(["troupe/r0001", "ann.port", "bob.port"].iter().all(|it| result.contains(it)), "{result}");
        assert_eq!((&*history(project), project.worktrees()), ("Part of ann\nPart of bob", 0));
        assert_eq!(project.sh("git status --short; cat a.txt"), " M a.txt\n?? own.port\ndirty");
    });
}

#[test]
fn a_move_of_the_branch_that_was_never_recorded_is_not_made_twice() {
    in_own_process(|project| {
        let mut host = Host { withheld: "advance", ..Host::open(project, &["true"]) };
        let [ann] = host.start(["ann"]);
        host.work(&ann, "echo four >> a.txt");
        let job = serde_json::from_value(host.next("type", "git")["job"].take()).unwrap();
        project.git().carry_out(&job, &troupe_runtime::exec::Cancel::default());
        let moved_to = project.commit_of("troupe/r0001");
        drop(host);

        assert!(Host::open(project, &["true"]).finish().contains("is complete"));
        assert_eq!((&*history(project), project.commit_of("troupe/r0001")), ("Part of ann", moved_to));
    });
}

#[test]
fn a_member_can_look_at_its_files_and_prune_spares_them() {
    in_own_process(|project| {
        let mut host = Host::open(project, &["true"]);
        let [ann] = host.start(["ann"]);
        project.sh_in(folder_of(&ann), "echo Needle > src/new.txt");
        assert_eq!(prune_worktrees(&project.state, false).unwrap(), []);
        let files = |args| host.tool(&ann, "team_files", args);
        assert_eq!(
            files(json!({ "action": "list", "path": "src" })),
            json!({ "files": ["src/b.txt", "src/new.txt"] })
        );
        let found = files(json!({ "action": "search", "text": "needle" }));
        assert_eq!(found, json!({ "matches": ["src/new.txt:1: Needle"] }));
        assert!(files(json!({ "action": "list", "path": ".." }))["error"].is_string());
        assert!(files(json!({ "action": "diff" }))["diff"].is_string());
    });
}

#[test]
fn a_verify_that_cannot_start_or_that_fails_on_the_base_is_the_owners_to_mend() {
    in_own_process(|project| {
        for (verify, words) in
            [("troupe-no-such-program", "troupe-no-such-program"), ("false", "already fails")]
        {
            let mut host = Host::open(project, &[verify]);
            let [ann] = host.start(["ann"]);
            host.work(&ann, "touch new.txt");
            let result = host.result();
            assert!(result.contains(words), "{result}");
        }
        assert_eq!(
            project.sh("git branch --no-merged main | tr -d ' '"),
            "troupe/r0001-t0001\ntroupe/r0002-t0002"
        );
    });
}
