//! Attachments, on a real file system.
#![cfg(unix)]

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use troupe_core::{Attachment, Config, NoFiles, calls};
use troupe_runtime::{ErrorKind, Simulation};

struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn open(&self) -> Simulation {
        let team = |member: Value, stage: Value| {
            let workflow = json!({ "template": { "stages": [stage] } });
            json!({ "description": "d", "coordination": "peer", "members": { "m": member }, "workflow": workflow })
        };
        let (member, stage) = (json!({ "role": "r" }), json!({ "name": "s", "role": "m" }));
        let teams = json!({
            "dev": team(member.clone(), stage.clone()),
            "bare": team(json!({ "role": "r", "tools": "none" }), stage),
            "script": team(member, json!({ "name": "s", "run": ["wc"] })),
        });
        let shared = self.path("shared");
        let config = Config::load(&json!({ "teams": teams, "handoff": { "sharedDir": shared } }), &NoFiles);
        Simulation::open(config, Some(&self.0.path().join("state"))).unwrap()
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    fn file(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    /// All that is in Troupe's folder of files.
    fn kept(&self) -> Vec<PathBuf> {
        fs::read_dir(self.path("state/files")).into_iter().flatten().map(|it| it.unwrap().path()).collect()
    }
}

fn play(simulation: &mut Simulation, caller: &str, tool: &str, args: Value, files: &[String]) -> Value {
    simulation.play(&json!({ "as": caller, "tool": tool, "args": args, "attach": files }).to_string())
}

fn start(simulation: &mut Simulation, team: &str, files: &[String]) -> Value {
    play(simulation, "requester", "team_run", json!({ "action": "start", "team": team, "goal": "g" }), files)
}

fn effect<'l>(line: &'l Value, kind: &str) -> &'l Value {
    let effects = line["effects"].as_array().unwrap();
    effects.iter().find(|effect| effect["type"] == kind).unwrap_or_else(|| panic!("no {kind} in {line}"))
}

/// Where a line's wake finds a file.
fn lent(line: &Value, name: &str) -> PathBuf {
    let wake = effect(line, "wake");
    let folder = wake["launch"]["attached"]["folder"].as_str().unwrap_or_else(|| panic!("{wake}"));
    assert!(wake["system"].as_str().unwrap().contains(&format!("{folder}/\n")));
    assert!(wake["system"].as_str().unwrap().contains(&format!("\n- {name} (")));
    Path::new(folder).join(name)
}

fn prune(simulation: &mut Simulation) {
    simulation.advance(Duration::from_secs(60)).unwrap();
    let line = simulation.play(r#"{"advance_ms":0}"#);
    assert!(line["reply"]["error"].is_null());
    simulation.call(calls::prune(simulation.now(), None)).unwrap();
}

#[test]
fn the_copy_outlasts_its_source_a_restart_and_a_move_of_the_state_folder_and_goes_with_its_run() {
    let (first, desk, bytes) = (Desk::new(), Desk::new(), [0, 159, 146, 150, 10]);
    let source = first.file("photo.png", bytes);
    let started = start(&mut first.open(), "dev", std::slice::from_ref(&source));
    fs::remove_file(source).unwrap();
    assert_eq!(fs::read(lent(&started, "photo.png")).unwrap(), bytes);

    fs::rename(first.path("state"), desk.path("state")).unwrap();
    let mut simulation = desk.open();
    let copy = lent(&simulation.play(r#"{"advance_ms":0}"#), "photo.png");
    assert_eq!(fs::read(&copy).unwrap(), bytes);
    assert!(fs::metadata(&copy).unwrap().permissions().readonly());
    simulation.finish("dev/m", "Done").unwrap();
    prune(&mut simulation);
    assert_eq!(desk.kept(), [""; 0].map(PathBuf::from));
}

#[test]
fn what_cannot_be_attached_is_refused_by_name_and_leaves_no_run_and_no_copy() {
    let desk = Desk::new();
    let mut simulation = desk.open();
    fs::create_dir(desk.path("folder")).unwrap();
    nix::unistd::mkfifo(desk.path("pipe").as_str(), nix::sys::stat::Mode::S_IRWXU).unwrap();
    File::create(desk.path("huge.bin")).unwrap().set_len(1 << 40).unwrap();
    File::create(desk.path("full.bin")).unwrap().set_len(100 << 20).unwrap();
    let (good, requester) = (desk.file("good.csv", "a"), simulation.requester());
    for (name, cause) in [
        ("missing.csv", "there is no such file"),
        ("folder", "it is a folder"),
        ("pipe", "it is not a plain file"),
        ("huge.bin", "it has 1048576 MiB, and all together may have 100 MiB"),
        ("full.bin", "it has 100 MiB, and all together may have 100 MiB"),
    ] {
        let start = calls::start_run(&requester, "dev", "g").attach(Attachment::new(&good));
        let error = simulation.call(start.attach(Attachment::new(desk.path(name)))).unwrap_err();
        assert!(error.to_string().contains(&format!("{name} cannot be used: {cause}")), "{error}");
        assert_eq!(error.kind(), ErrorKind::Attachment);
    }
    let with_plan = calls::start_run(&requester, "dev", "g").tasks([calls::NewTask::new("t")]);
    simulation.call(with_plan.attach(Attachment::new(good))).unwrap_err();
    assert!(desk.kept().is_empty() && simulation.take_effects().is_empty());
    assert_eq!(simulation.start("dev", "g").unwrap(), "r0001");
}

#[test]
fn a_copy_that_fails_undoes_the_start_and_the_other_copies() {
    let desk = Desk::new();
    let mut simulation = desk.open();
    let files = [desk.file("a.csv", "1"), desk.file("b.csv", "2")];
    let first = lent(&start(&mut simulation, "dev", &files), "b.csv");
    let blocked = PathBuf::from(first.display().to_string().replace("r0001", "r0002"));
    fs::create_dir_all(&blocked).unwrap();

    let line = start(&mut simulation, "dev", &files);
    assert!(
        line["reply"]["error"].as_str().unwrap().starts_with("The attachment b.csv cannot be used"),
        "{line}"
    );
    assert_eq!(line["effects"], json!([]));
    assert!(!blocked.with_file_name("a.csv").exists() && first.exists());
    assert_eq!(simulation.start("dev", "g").unwrap(), "r0002");

    // What belongs to no run is gone after a restart.
    drop(simulation);
    drop(desk.open());
    assert!(!blocked.exists() && first.exists());
}

#[test]
fn a_member_with_no_tools_gets_text_in_any_unicode_encoding_and_is_told_of_the_rest() {
    let desk = Desk::new();
    let utf16 = Vec::from_iter("\u{feff}größe".encode_utf16().flat_map(u16::to_le_bytes));
    let files = [
        desk.file("wide.csv", utf16),
        desk.file("latin.csv", b"gr\xf6\xdfe"),
        desk.file("zeros.bin", [0; 4]),
        desk.file("long.txt", format!("a{}", "数".repeat(300_000))),
    ];
    let line = start(&mut desk.open(), "bare", &files);
    let message = effect(&line, "wake")["message"].as_str().unwrap();
    for part in [
        "wide.csv (12 B)\n<text>\ngröße\n</text>",
        "latin.csv (5 B)\n(You cannot be shown this file: it is not UTF-8 text.)",
        "zeros.bin (4 B)\n(You cannot be shown",
        "数数\n</text>\n(Cut short.",
    ] {
        assert!(message.contains(part), "{part}");
    }
}

#[test]
fn a_stages_command_is_given_the_folder() {
    let desk = Desk::new();
    let line = start(&mut desk.open(), "script", &[desk.file("-a b.csv", "1")]);
    let folder = effect(&line, "check")["given"]["env"]["TROUPE_ATTACHMENTS"].as_str().unwrap();
    assert_eq!(fs::read_to_string(format!("{folder}/a_b.csv")).unwrap(), "1");
}

#[test]
fn a_hand_off_carries_them_along_its_chain_and_into_a_run_that_a_receiver_starts() {
    let desk = Desk::new();
    let mut simulation = desk.open();
    let send = |to: &str| json!({ "action": "send", "to": to, "task": "Sum it" });
    let files = [desk.file("a.csv", "1")];
    let sent = play(&mut simulation, "agent:main", "team_handoff", send("rex"), &files);
    assert_eq!(sent["reply"]["attached"], json!(["a.csv"]));
    let repeated = play(&mut simulation, "agent:main", "team_handoff", send("rex"), &files);
    assert_eq!((&repeated["reply"]["id"], desk.kept().len()), (&sent["reply"]["id"], 1));
    fs::remove_file(&files[0]).unwrap();
    let handed_on = play(&mut simulation, "agent:rex", "team_handoff", send("nova"), &[]);
    assert_eq!(lent(&handed_on, "a.csv"), lent(&sent, "a.csv"));
    simulation.play(r#"{"turn_ended":"agent:rex"}"#);

    play(
        &mut simulation,
        "agent:nova",
        "team_handoff",
        json!({ "action": "ask", "message": "And Q4?" }),
        &[],
    );
    simulation.play(r#"{"turn_ended":"agent:nova"}"#);
    let answer = json!({ "action": "answer", "message": "Here" });
    let answered = play(&mut simulation, "agent:main", "team_handoff", answer, &[desk.file("b.csv", "2")]);
    assert_eq!(fs::read_to_string(lent(&answered, "b.csv")).unwrap(), "2");

    let order = json!({ "action": "start", "team": "dev", "goal": "g" });
    let in_run = lent(&play(&mut simulation, "agent:nova", "team_run", order, &[]), "a.csv");
    simulation.play(r#"{"turn_ended":"agent:nova","text":"Started"}"#);
    prune(&mut simulation);
    assert!(!lent(&sent, "a.csv").exists());
    assert_eq!(fs::read_to_string(in_run).unwrap(), "1");
}

#[test]
fn a_second_hand_off_in_the_same_words_with_another_file_is_no_repeat() {
    let desk = Desk::new();
    let mut simulation = desk.open();
    for text in ["1", "2"] {
        let args = json!({ "action": "send", "to": "rex", "task": "Sum it" });
        let sent = play(&mut simulation, "agent:main", "team_handoff", args, &[desk.file("a.csv", text)]);
        assert_eq!(fs::read_to_string(lent(&sent, "a.csv")).unwrap(), text);
    }
}
