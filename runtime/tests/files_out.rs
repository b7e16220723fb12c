//! The files that leave a run, on a real file system.
#![cfg(unix)]

mod desk;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use desk::{DAY, Desk, chat, dev, operator};
use serde_json::{Value, json};
use tempfile::TempDir;
use troupe_runtime::maintenance;

/// A desk whose members have workspaces, and whose chat takes files of up to 20 kB.
struct Office {
    desk: Desk,
    home: TempDir,
}

fn host(config: Value) -> Value {
    json!({
        "plugins": { "entries": { "troupe": { "config": config } } },
        "platforms": { "telegram": { "postChars": 1000, "fileBytes": 20_000 }, "irc": { "fileBytes": 0 }, "signal": {} },
    })
}

fn chat_on(channel: &str, conversation: &str) -> Value {
    json!({ "agent": "main", "session": format!("agent:main:{conversation}"), "channel": channel, "conversation": conversation })
}

fn team(keys: Value) -> Value {
    let mut config = dev(keys);
    for member in config["teams"]["dev"]["members"].as_object_mut().unwrap().values_mut() {
        member["agent"] = "main".into();
    }
    config
}

impl Office {
    fn new(keys: Value) -> Self {
        Self::with(team(keys))
    }

    fn with(config: Value) -> Self {
        Self { desk: Desk::new(&host(config)), home: tempfile::tempdir().unwrap() }
    }

    fn at(&self, path: &str) -> PathBuf {
        self.home.path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), text).unwrap();
    }

    /// A member's workspace is named after it.
    fn hand_in(&mut self, wake: &Value, paths: &[&str]) {
        let workspace = self.at(wake["to"].as_str().unwrap().trim_start_matches("dev/"));
        self.hand_in_from(
            wake,
            &workspace,
            paths.iter().map(|path| json!({ "type": "file", "path": path })).collect(),
        );
    }

    fn hand_in_from(&mut self, wake: &Value, workspace: &Path, deliverables: Value) {
        let origin = json!({ "agent": wake["agent"], "session": wake["session"], "workspace": workspace });
        let args = json!({ "action": "update", "status": "COMPLETED", "result": "Done", "deliverables": deliverables });
        self.desk.tool(&origin, "team_task", args);
        self.desk.end_turn(wake, "ok", 10);
    }

    /// Takes a run of one task to its result.
    fn run(&mut self, paths: &[&str]) -> Value {
        let wake = self.desk.start(&chat(), "Count");
        self.hand_in(&wake, paths);
        self.notice("result")
    }

    /// Reports each notice as sent until one of this kind is out, and gives that.
    fn notice(&mut self, kind: &str) -> Value {
        loop {
            let notice = self.desk.last("notify");
            if notice["kind"] == kind {
                return notice;
            }
            self.deliver(&notice);
            assert_ne!(self.desk.last("notify")["id"], notice["id"], "no {kind} follows {notice}");
        }
    }

    fn deliver(&mut self, notice: &Value) {
        self.desk.send(json!({ "type": "notice_ended", "id": notice["id"], "error": null }));
    }

    fn save(&self, run: &str) -> maintenance::Saved {
        maintenance::save_files(self.desk.path(), self.desk.config.clone(), run, &self.at("out")).unwrap()
    }

    /// Every file under Troupe's `files/`.
    fn copies(&self) -> Vec<PathBuf> {
        fn under(path: PathBuf) -> Vec<PathBuf> {
            match path.read_dir() {
                Ok(entries) => entries.flat_map(|entry| under(entry.unwrap().path())).collect(),
                Err(_) => Vec::from_iter(path.exists().then_some(path)),
            }
        }
        under(self.desk.path().join("files"))
    }
}

/// Each as `name=content`, read as a host would.
fn sent(notice: &Value) -> Vec<String> {
    let read = |file: &Value| {
        let (name, path) = (file["name"].as_str().unwrap(), Path::new(file["path"].as_str().unwrap()));
        assert_eq!(path.file_name().unwrap(), name);
        assert_eq!(path.metadata().unwrap().len(), file["bytes"]);
        format!("{name}={}", fs::read_to_string(path).unwrap())
    };
    notice["files"].as_array().into_iter().flatten().map(read).collect()
}

#[track_caller]
fn assert_says(notice: &Value, words: &str) {
    let text = notice["text"].as_str().unwrap();
    assert!(text.contains(words), "no {words:?} in:\n{text}");
}

fn approved_by_a_person() -> Value {
    json!({ "workflow": { "gates": { "COMPLETED": { "approver": "human" } } } })
}

#[test]
fn files_and_documents_come_with_the_result_and_links_stay_links() {
    let mut office = Office::new(json!({}));
    let wake = office.desk.start(&chat(), "Count");
    office.write("ann/out/sums.csv", "a,b");
    let document = json!({ "action": "set", "store": "docs", "key": "notes", "value": "# Notes", "content_type": "text/markdown" });
    office.desk.act(&wake, "team_memory", document);
    let deliverables = json!([
        { "type": "file", "path": "out/sums.csv" },
        { "type": "doc", "doc_key": "notes" },
        { "type": "url", "url": "https://example.com/sums" },
    ]);
    office.hand_in_from(&wake, &office.at("ann"), deliverables);
    let result = office.notice("result");
    assert_eq!(sent(&result), ["sums.csv=a,b", "notes.md=# Notes"]);
    assert_says(&result, "https://example.com/sums");
    assert!(!result["text"].as_str().unwrap().contains("For the documents"), "{result}");
    assert!(office.desk.effects.iter().all(|effect| effect["type"].is_string()));
}

#[test]
fn a_file_that_is_not_the_runs_own_is_named_with_why_and_the_rest_still_go() {
    let outside = "it is outside the run's own folders";
    let cases = [
        ("../private.txt", outside),
        ("../nothing.txt", outside),
        ("../ann-too/x.txt", outside),
        ("..", outside),
        ("away.txt", outside),
        ("up/private.txt", outside),
        ("twin.txt", "it is a hard link"),
        ("pipe", "it is not a plain file"),
        (".env", "it is a hidden file"),
        ("settings.txt", "it is a hidden file"),
        (".config/token", "it is a hidden file"),
        ("MEMORY.md", "it is one of the agent's own files"),
        ("memory/today.md", "it is one of the agent's own files"),
        ("DREAMS.md", "it is one of the agent's own files"),
        ("media/inbound/a.csv", "it is one of the agent's own files"),
        ("memory", "it is one of the agent's own files"),
        ("missing.txt", "it was not there"),
        ("dangling.txt", "it was not there"),
        ("hollow", "it is a folder with no files"),
        ("empty.txt", "it is empty"),
    ];
    let mut office = Office::new(json!({}));
    for file in [
        "private.txt",
        "linked.txt",
        "ann-too/x.txt",
        "ann/.env",
        "ann/.config/token",
        "ann/MEMORY.md",
        "ann/memory/today.md",
    ] {
        office.write(file, "private");
    }
    for (link, target) in
        [("away.txt", "private.txt"), ("up", "."), ("settings.txt", "ann/.env"), ("dangling.txt", "ann/none")]
    {
        symlink(office.at(target), office.at("ann").join(link)).unwrap();
    }
    fs::hard_link(office.at("linked.txt"), office.at("ann/twin.txt")).unwrap();
    nix::unistd::mkfifo(&office.at("ann/pipe"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    fs::create_dir(office.at("ann/hollow")).unwrap();
    office.write("ann/empty.txt", "");
    for (index, (path, why)) in cases.into_iter().enumerate() {
        let good = format!("good{index}.txt");
        office.write(&format!("ann/{good}"), "fine");
        let result = office.run(&[path, &good]);
        assert_eq!(sent(&result), [format!("{good}=fine")], "{path}");
        assert_says(&result, &format!("{path}: {why}"));
        office.deliver(&result);
    }
    assert!(office.copies().iter().all(|copy| fs::read_to_string(copy).unwrap() != "private"));
}

#[test]
fn a_link_that_stays_inside_is_followed_and_a_folder_gives_its_files() {
    let mut office = Office::new(json!({}));
    for (path, text) in [
        ("v2.txt", "two"),
        ("site/index.html", "top"),
        ("site/a/index.html", "inner"),
        ("site/.git/config", "private"),
    ] {
        office.write(&format!("ann/{path}"), text);
    }
    office.write("private.txt", "private");
    for (link, target) in
        [("latest.txt", "ann/v2.txt"), ("site/away", "private.txt"), ("site/round", "ann/site")]
    {
        symlink(office.at(target), office.at("ann").join(link)).unwrap();
    }
    let result = office.run(&["latest.txt", "site"]);
    assert_eq!(sent(&result), ["latest.txt=two", "index.html=inner", "index-2.html=top"]);
    for words in
        ["site/.git: it is a hidden", "site/away: it is outside", "site/round: it is not a plain file"]
    {
        assert_says(&result, words);
    }
    assert_eq!(office.save("r0001").files.len(), 4);
    assert_eq!(fs::read_to_string(office.at("out/site/a/index.html")).unwrap(), "inner");
}

#[test]
fn nothing_leaves_a_workspace_that_holds_the_state_or_that_the_host_did_not_name() {
    let mut office = Office::new(json!({}));
    let state = office.desk.path().to_owned();
    fs::write(state.join("setup.json"), "private").unwrap();
    let wake = office.desk.start(&chat(), "Count");
    office.hand_in_from(&wake, &state, json!([{ "type": "file", "path": "setup.json" }]));
    let result = office.notice("result");
    assert_says(&result, "setup.json: its workspace also holds the gateway's state");
    office.deliver(&result);

    office.write("ann/a.txt", "a");
    let wake = office.desk.start(&chat(), "Count");
    let deliverables = json!([{ "type": "file", "path": office.at("ann/a.txt") }]);
    office.desk.act(
        &wake,
        "team_task",
        json!({ "action": "update", "status": "COMPLETED", "result": "Done", "deliverables": deliverables }),
    );
    office.desk.end_turn(&wake, "ok", 10);
    assert_says(&office.notice("result"), "a.txt: it is outside");
    assert_eq!(office.copies(), [] as [PathBuf; 0]);
}

#[test]
fn a_file_from_before_the_run_or_from_another_chats_run_stays() {
    let mut office = Office::new(json!({}));
    office.write("ann/report.txt", "theirs");
    let first = office.run(&["report.txt"]);
    assert_eq!(sent(&first), ["report.txt=theirs"]);
    office.deliver(&first);

    let wake = office.desk.start(&chat_on("telegram", "-200"), "Count");
    office.hand_in(&wake, &["report.txt"]);
    let second = office.notice("result");
    assert_eq!(sent(&second), [] as [&str; 0]);
    assert_says(&second, "report.txt: another run made it");
    office.deliver(&second);

    office.write("ann/keys.txt", "private");
    office.desk.now = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64 + DAY;
    let third = office.run(&["keys.txt"]);
    assert_eq!(sent(&third), [] as [&str; 0]);
    assert_says(&third, "keys.txt: it was written while this run was not at work");
}

/// Moves the engine's clock to a while after the real one, and waits until files are dated that late too.
fn go_on_later(office: &mut Office) {
    std::thread::sleep(std::time::Duration::from_millis(150));
    office.desk.now = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    std::thread::sleep(std::time::Duration::from_millis(20));
}

#[test]
fn what_another_chats_run_wrote_in_between_neither_leaves_nor_is_named() {
    let mut office = Office::new(json!({}));
    let ask = |office: &mut Office, wake: &Value| {
        go_on_later(office);
        let question = json!({ "action": "update", "status": "INPUT_REQUIRED", "message": "Which year?" });
        office.desk.act(wake, "team_task", question);
        office.desk.end_turn(wake, "ok", 10);
        go_on_later(office);
    };
    (0..400).for_each(|day| office.write(&format!("ann/out/{day:03}.txt"), "old"));
    go_on_later(&mut office);
    let ours = office.desk.start(&chat(), "Count");
    office.write("ann/out/first.txt", "ours");
    ask(&mut office, &ours);
    let theirs = office.desk.start(&chat_on("telegram", "-200"), "Count");
    office.write("ann/out/salaries.txt", "theirs");
    office.write("ann/plan.txt", "theirs");
    ask(&mut office, &theirs);

    office.desk.team("answer t0001 This one");
    office.write("ann/out/second.txt", "ours");
    let wake = office.desk.last("wake");
    office.hand_in(&wake, &["out", "plan.txt"]);
    let saved = office.save("r0001");
    let names = saved.files.iter().map(|file| Path::new(&file.path).file_name().unwrap());
    assert_eq!(Vec::from_iter(names), ["r0001-result.md", "first.txt", "second.txt"]);
    assert!(
        matches!(&saved.left_out[..], [only] if only.contains("plan.txt: it was written while")),
        "{saved:?}"
    );
}

#[test]
fn a_file_that_a_program_wrote_during_a_declared_wait_leaves() {
    let mut office = Office::new(json!({}));
    go_on_later(&mut office);
    let wake = office.desk.start(&chat(), "Render");
    office.desk.act(
        &wake,
        "team_task",
        json!({ "action": "update", "wait_seconds": 60, "message": "Rendering" }),
    );
    office.desk.end_turn(&wake, "ok", 10);
    go_on_later(&mut office);
    office.write("ann/film.txt", "frames");
    office.desk.advance(60_000);
    let wake = office.desk.last("wake");
    assert_eq!(wake["reason"], "wait_over");
    office.hand_in(&wake, &["film.txt"]);
    assert_eq!(sent(&office.notice("result")), ["film.txt=frames"]);
}

#[test]
fn a_file_that_a_stages_command_wrote_leaves() {
    let stages =
        json!([{ "name": "make", "role": "ann", "run": ["true"] }, { "name": "name", "role": "ann" }]);
    let mut office = Office::new(json!({ "workflow": { "template": { "stages": stages } } }));
    go_on_later(&mut office);
    office.desk.tool(&chat(), "team_run", json!({ "action": "start", "team": "dev", "goal": "Make" }));
    office.write("ann/made.txt", "made");
    go_on_later(&mut office);
    let check = office.desk.last("check");
    office
        .desk
        .send(json!({ "type": "check_ended", "id": check["id"], "outcome": "passed", "output": "Made" }));
    let wake = office.desk.last("wake");
    office.hand_in(&wake, &["made.txt"]);
    assert_eq!(sent(&office.notice("result")), ["made.txt=made"]);
}

#[test]
fn the_approver_and_the_chat_get_what_was_handed_in_whatever_becomes_of_the_file() {
    let mut office = Office::new(approved_by_a_person());
    let wake = office.desk.start(&chat(), "Count");
    office.write("ann/report.txt", "draft");
    office.hand_in(&wake, &["report.txt"]);
    let question = office.notice("question");
    assert_eq!(sent(&question), ["report.txt=draft"]);
    office.deliver(&question);

    // A revision need not name the file again.
    office.desk.team("reject t0001 Add the sums");
    office.write("ann/report.txt", "with sums");
    let wake = office.desk.last("wake");
    office.hand_in(&wake, &[]);
    let question = office.notice("question");
    assert_eq!(sent(&question), ["report.txt=with sums"]);
    office.deliver(&question);

    office.write("private.txt", "private");
    fs::remove_file(office.at("ann/report.txt")).unwrap();
    symlink(office.at("private.txt"), office.at("ann/report.txt")).unwrap();
    office.desk.team("approve t0001");
    assert_eq!(sent(&office.notice("result")), ["report.txt=with sums"]);
}

#[test]
fn a_file_that_was_changed_after_its_hand_in_is_said_to_be() {
    let mut office = Office::new(approved_by_a_person());
    let wake = office.desk.start(&chat(), "Count");
    assert!(wake.to_string().contains("List each file that you made for the requester"));
    ["a", "b"].into_iter().for_each(|name| office.write(&format!("ann/{name}.txt"), name));
    office.hand_in(&wake, &["a.txt", "b.txt"]);
    office.write("ann/b.txt", "mended");
    office.desk.team("approve t0001");
    let result = office.notice("result");
    assert_eq!(sent(&result), ["a.txt=a", "b.txt=b"]);
    assert_says(
        &result,
        &format!("changed since:\n- b.txt, now at {}\n\n", office.at("ann/b.txt").display()),
    );
}

#[test]
fn a_revision_keeps_its_own_file_when_another_chats_run_has_written_over_it() {
    let mut office = Office::new(approved_by_a_person());
    for (chat, text) in [(chat(), "ours"), (chat_on("telegram", "-200"), "all theirs")] {
        let wake = office.desk.start(&chat, "Count");
        office.write("ann/report.txt", text);
        office.hand_in(&wake, &["report.txt"]);
    }
    office.desk.team("reject t0001 Say more");
    let wake = office.desk.last("wake");
    office.hand_in(&wake, &["report.txt"]);
    office.desk.team("approve t0001");
    office.save("r0001");
    assert_eq!(fs::read_to_string(office.at("out/report.txt")).unwrap(), "ours");
}

#[test]
fn a_later_version_replaces_the_one_it_builds_on_and_other_namesakes_all_go() {
    let mut office = Office::new(json!({ "members": { "ann": {}, "bob": {} } }));
    let task = |id: &str, member: &str, after: &[&str]| json!({ "id": id, "description": id, "assign_to": member, "depends_on": after });
    let tasks = [task("draft", "ann", &[]), task("edit", "bob", &["draft"]), task("own", "bob", &["edit"])];
    office.desk.tool(
        &chat(),
        "team_run",
        json!({ "action": "start", "team": "dev", "goal": "Write", "tasks": tasks }),
    );
    let anns = office.at("ann/report.md").display().to_string();
    for (file, text, named) in [
        ("ann/report.md", "draft", "report.md"),
        ("ann/report.md", "edited", &anns),
        ("bob/report.md", "other", "report.md"),
    ] {
        office.write(file, text);
        let wake = office.desk.last("wake");
        office.hand_in(&wake, &[named]);
    }
    assert_eq!(sent(&office.notice("result")), ["t0002-report.md=edited", "t0003-report.md=other"]);
}

#[test]
fn a_file_past_the_platforms_limit_is_named_with_where_it_is() {
    let mut office = Office::new(json!({}));
    office.write("ann/full.bin", &"x".repeat(20_000));
    office.write("ann/over.bin", &"x".repeat(20_001));
    fs::File::create(office.at("ann/huge.bin")).unwrap().set_len(100_000_001).unwrap();
    let result = office.run(&["over.bin", "huge.bin", "full.bin"]);
    assert_eq!(desk::each(&result["files"], "name"), json!(["full.bin"]));
    let copy = office.copies().into_iter().find(|copy| copy.ends_with("over.bin")).unwrap();
    assert_says(
        &result,
        &format!("over.bin: it has 20.1 kB, and this chat takes 20 kB. It is at {}", copy.display()),
    );
    assert_says(&result, "ann/huge.bin: it is larger than 100 MB.");
}

#[test]
fn of_hundreds_of_files_a_chat_gets_ten_and_is_told_of_the_others() {
    let mut office = Office::new(json!({}));
    (0..301).for_each(|number| office.write(&format!("ann/pages/{number:03}.txt"), "page"));
    let result = office.run(&["pages"]);
    assert_eq!(sent(&result).len(), 10);
    assert_says(&result, "ann/pages: a task hands over at most 300 files");
    assert_says(&result, "no room here for 290 more files");
    assert_says(&result, "openclaw troupe watch r0001 --out");
    assert_eq!(office.save("r0001").files.len(), 301);
}

#[test]
fn a_long_result_is_a_file() {
    let mut office = Office::new(json!({}));
    let result_of = |office: &mut Office, text: &str| {
        let wake = office.desk.start(&chat(), "Count");
        office.desk.finish(&wake, text);
        office.notice("result")
    };
    let short = result_of(&mut office, &"s".repeat(3000));
    assert_eq!(sent(&short), [] as [&str; 0]);
    office.deliver(&short);

    let text = format!("```csv\n{}```\nThe end", "1,2,3\n".repeat(500));
    let long = result_of(&mut office, &text);
    assert_eq!(sent(&long), [format!("r0002-result.md={text}")]);
    assert_says(&long, "1,2,3\n```\n\nThat is the start. r0002-result.md has all of it");
    assert!(long["text"].as_str().unwrap().len() < 1000);
    office.deliver(&long);
    // A host that could not upload it has said where it is.
    assert_eq!(sent(&long).len(), 1);

    let past_the_limit = result_of(&mut office, &"word ".repeat(5000));
    assert_eq!(sent(&past_the_limit), [] as [&str; 0]);
    assert_says(&past_the_limit, "For the next, send /team result r0003 2");
}

#[test]
fn a_chat_that_cannot_upload_is_told_where_they_are_and_a_host_that_says_nothing_gets_no_more() {
    let mut office = Office::new(json!({}));
    let mut result_in = |channel: &str| {
        office.write(&format!("ann/{channel}.txt"), "a");
        let wake = office.desk.start(&chat_on(channel, "#room"), "Count");
        office.hand_in(&wake, &[&format!("{channel}.txt")]);
        let result = office.notice("result");
        office.deliver(&result);
        assert_eq!(result.get("files"), None);
        (result, office.copies())
    };
    let (plain, copies) = result_in("signal");
    assert!(
        copies.is_empty() && plain["text"].as_str().unwrap().starts_with("dev r0001 is complete.\n\nDone\n")
    );
    let (named, copies) = result_in("irc");
    let copy = copies.iter().find(|copy| copy.ends_with("irc.txt")).unwrap();
    assert_says(&named, &format!("on the gateway's machine:\n- {}", copy.display()));
}

#[test]
fn each_try_has_the_same_parts_after_a_restart_and_when_a_copy_is_lost() {
    let mut office = Office::new(json!({}));
    ["a", "b", "c"].into_iter().for_each(|name| office.write(&format!("ann/{name}.txt"), name));
    let first = office.run(&["a.txt", "b.txt", "c.txt"]);
    office.desk.send(json!({ "type": "notice_ended", "id": first["id"], "error": "busy", "parts_sent": 2 }));
    fs::remove_dir_all(office.at("ann")).unwrap();
    office.desk.close();
    office.desk.open();
    let second = office.desk.last("notify");
    assert_eq!(
        (&second["text"], &second["files"], &second["parts_sent"]),
        (&first["text"], &first["files"], &json!(2))
    );

    let copy = first["files"][1]["path"].as_str().unwrap();
    office.write("private.txt", "p");
    fs::remove_file(copy).unwrap();
    symlink(office.at("private.txt"), copy).unwrap();
    office.desk.close();
    office.desk.open();
    let third = office.desk.last("notify");
    assert_eq!((&third["text"], &third["files"][2]), (&first["text"], &first["files"][2]));
    let instead = "b.txt cannot be sent, since Troupe has no copy: it is gone, or has been changed.";
    assert_eq!(third["files"][1], json!({ "name": "b.txt", "bytes": 1, "instead": instead }));
}

#[test]
fn a_resumed_run_has_the_earlier_files_until_it_is_pruned_itself() {
    let mut office = Office::new(json!({}));
    let tasks = json!([{ "id": "a", "description": "One" }, { "description": "Two", "depends_on": ["a"] }]);
    office.desk.tool(
        &chat(),
        "team_run",
        json!({ "action": "start", "team": "dev", "goal": "Write", "tasks": tasks }),
    );
    office.write("ann/one.txt", "1");
    let wake = office.desk.last("wake");
    office.hand_in(&wake, &["one.txt"]);
    let wake = office.desk.last("wake");
    office.desk.team("stop r0001");
    office.desk.end_turn(&wake, "ok", 10);
    let stopped = office.notice("result");
    assert_eq!(sent(&stopped), [] as [&str; 0]);
    office.deliver(&stopped);

    office.desk.advance(DAY);
    let resume = json!({ "type": "command", "name": "team", "origin": chat(), "authorized": true, "args": "resume r0001" });
    office.desk.send(resume);
    let prune = |desk: &mut Desk, dry_run: bool| {
        desk.send(json!({ "type": "prune", "before": desk.now + 1, "dry_run": dry_run, "cursor": null }))["runs"].take()
    };
    assert_eq!(prune(&mut office.desk, false), 1);
    office.write("ann/two.txt", "2");
    let wake = office.desk.last("wake");
    office.hand_in(&wake, &["two.txt"]);
    let result = office.notice("result");
    assert_eq!(prune(&mut office.desk, false), 0);
    assert_eq!(sent(&result), ["one.txt=1", "two.txt=2"]);
    office.deliver(&result);

    assert_eq!(prune(&mut office.desk, true), 1);
    assert_ne!(office.copies(), [] as [PathBuf; 0]);
    assert_eq!(prune(&mut office.desk, false), 1);
    assert_eq!(office.copies(), [] as [PathBuf; 0]);
    assert!(office.at("ann/one.txt").exists());
}

#[test]
fn a_schedules_chat_gets_its_files_and_retention_deletes_the_copies() {
    let mut config = team(json!({}));
    config["retention"] = json!({ "days": 1 });
    config["schedules"] =
        json!({ "daily": { "team": "dev", "goal": "Count", "cron": "0 0 1 6 *", "to": "telegram:-100" } });
    let mut office = Office::with(config);
    office.desk.team("schedules run daily");
    office.write("ann/sums.csv", "1");
    let wake = office.desk.last("wake");
    office.hand_in(&wake, &["sums.csv"]);
    let result = office.notice("result");
    assert_eq!(sent(&result), ["sums.csv=1"]);
    office.deliver(&result);
    office.desk.advance(2 * DAY);
    assert_eq!(office.copies(), [] as [PathBuf; 0]);
}

#[test]
fn saving_replaces_nothing_and_repeats_nothing() {
    let mut office = Office::new(json!({}));
    let wake = office.desk.start(&operator(), "Count");
    for (path, text) in [
        ("ann/a.csv", "new"),
        ("ann/b.csv", "new"),
        ("ann/empty", ""),
        ("ann/.env", "private"),
        ("out/a.csv", "old"),
        ("mine", "old"),
    ] {
        office.write(path, text);
    }
    symlink(office.at("mine"), office.at("out/b.csv")).unwrap();
    office.hand_in(&wake, &["a.csv", "b.csv", "empty", ".env"]);
    for was_there in [false, true] {
        let saved = office.save("r0001");
        let names = saved.files.iter().map(|file| Path::new(&file.path).file_name().unwrap());
        assert_eq!(Vec::from_iter(names), ["r0001-result.md", "a-2.csv", "b-2.csv", "empty"]);
        assert!(saved.files.iter().all(|file| file.was_there == was_there));
        assert_eq!(saved.files[1].instead_of, Some(office.at("out/a.csv").display().to_string()));
        assert!(
            saved.failed.is_empty() && saved.left_out[0].contains(".env: it is a hidden file"),
            "{saved:?}"
        );
    }
    let texts = ["out/a.csv", "mine", "out/a-2.csv"].map(|path| fs::read_to_string(office.at(path)).unwrap());
    assert_eq!(texts, ["old", "old", "new"]);
}
