use serde_json::json;
use troupe_core::{Input, Progress, Request, TurnOutcome, calls};

use crate::world::*;

fn words(count: usize) -> String {
    (0..count).map(|number| format!("word{number}")).collect::<Vec<_>>().join(" ")
}

fn words_in_chat(world: &World) -> usize {
    world.posts.iter().map(|post| post.text.split_whitespace().count()).sum()
}

fn saved(world: &World) -> Vec<(String, String)> {
    world.store.shared.borrow().clone().into_iter().collect()
}

#[test]
fn two_thousand_words_reach_the_receiver_whole_and_the_chat_as_a_path() {
    for field in ["content", "task"] {
        let mut world = World::new(json!({}));
        world.begin(merged(send("rex"), json!({ field: words(2000) }))).unwrap();
        has(&world.turn("rex").message, &words(2000));
        world.end("rex", &words(1000));

        let files = saved(&world);
        let file = |name: &str| files.iter().find(|(path, _)| path.ends_with(name)).unwrap();
        has(&file("h0001-1.md").1, &words(2000));
        assert_eq!(file("h0001-result.md").1, words(1000));
        has(world.only("[HANDOFF]"), &file("h0001-1.md").0);
        has(world.only("[FINISH]"), &file("h0001-result.md").0);
        assert!(words_in_chat(&world) < 150);
    }
}

#[test]
fn words_are_counted_in_any_script() {
    let texts = [
        (words(300), false),
        (words(301), true),
        ("数据，".repeat(150), false),
        ("数据".repeat(151), true),
        ("ภาษาไทย".repeat(100), false),
        ("ภาษาไทย".repeat(200), true),
        ("QUJD".repeat(3000), true),
        (format!("a{}b", "\n".repeat(9000)), true),
    ];
    for (content, is_long) in texts {
        let mut world = World::new(json!({}));
        world.begin(merged(send("rex"), json!({ "content": content }))).unwrap();
        assert_eq!(
            (saved(&world).len() == 1, !world.only("[HANDOFF]").contains(&content)),
            (is_long, is_long)
        );
    }
}

#[test]
fn a_huge_content_can_be_read_on_from_where_the_message_stops() {
    let content = "\"é😀\"\n".repeat(20_000);
    let mut world = World::new(json!({}));
    world.begin(merged(send("rex"), json!({ "content": content }))).unwrap();
    let message = world.turn("rex").message;
    let (start, rest) =
        message.split_once("):\n<text>\n").unwrap().1.rsplit_once("\n</text>\n\n(Cut short.").unwrap();
    let (mut read, mut cursor) = (start.to_owned(), json!(rest.rsplit('"').nth(1)));
    while !cursor.is_null() {
        let page = world.call("rex", json!({ "action": "read", "cursor": cursor })).unwrap();
        read += page["content"].as_str().unwrap();
        cursor = page["cursor"].clone();
    }
    assert!(read == content);
}

#[test]
fn a_file_is_handed_over_by_its_text() {
    let mut world = World::new(json!({ "sharedDir": "/srv/share" }));
    world.store.shared.borrow_mut().insert("/srv/share/notes.md".into(), "The notes".into());
    refused(world.begin(merged(send("rex"), json!({ "file": "other.md" }))), "no such file");
    refused(world.begin(merged(send("rex"), json!({ "file": "notes.md", "content": "x" }))), "not both");
    world.begin(merged(send("rex"), json!({ "file": "notes.md" }))).unwrap();
    has(&world.turn("rex").message, "(saved in /srv/share/notes.md):\n<text>\nThe notes");
    assert!(!world.only("[HANDOFF]").contains("The notes"));
    assert_eq!(world.begin(json!({ "action": "read", "file": "notes.md" })).unwrap()["content"], "The notes");
}

#[test]
fn a_full_disk_refuses_a_send_but_loses_no_result() {
    let mut world = World::new(json!({}));
    world.store.is_full = true;
    refused(world.begin(merged(send("rex"), json!({ "content": words(400) }))), "no space left");
    assert!(world.posts.is_empty() && !world.has_live("chain"));
    world.begin(send("rex")).unwrap();
    world.end("rex", &words(400));
    has(world.only("[FINISH]"), &format!("{}\nNo file can be saved", words(400)));
}

#[test]
fn long_replies_are_spilled_only_on_request_and_only_in_groups() {
    for (is_on, over, length, is_spilled) in [
        (true, json!({}), 301, true),
        (true, json!({}), 300, false),
        (false, json!({}), 301, false),
        (true, json!({ "group": false }), 301, false),
    ] {
        let mut world = World::new(json!({ "spillLongReplies": is_on }));
        let reply = world
            .request(json!({ "type": "outgoing", "origin": aria(over), "text": words(length) }))
            .unwrap();
        assert_eq!((reply["text"].is_string(), saved(&world).len() == 1), (is_spilled, is_spilled));
    }
}

#[test]
fn a_long_task_counts_with_its_content() {
    let mut world = World::new(json!({}));
    world.begin(json!({ "action": "send", "to": "rex", "task": words(299), "content": words(299) })).unwrap();
    assert!(words_in_chat(&world) < 100);
}

fn long_send() -> Request {
    calls::tool(&aria(json!({})), "team_handoff", merged(send("rex"), json!({ "content": words(400) })))
        .into()
}

#[test]
fn a_program_that_saves_no_files_is_refused_a_long_send_and_still_gets_a_long_result() {
    let mut world = World::new(json!({}));
    let outcome = world.engine.handle(long_send(), &world.store, world.now);
    refused(world.absorb(outcome), "this program keeps no files");
    world.begin(send("rex")).unwrap();
    let ending = calls::turn_ended(&world.turn("rex").id, TurnOutcome::Ok, &words(400), 1);
    let outcome = world.engine.handle(ending.into(), &world.store, world.now);
    world.absorb(outcome).unwrap();
    has(world.only("[FINISH]"), &format!("{}\nNo file can be saved", words(400)));
    assert!(saved(&world).is_empty() && !world.has_live("chain"));
}

#[test]
fn the_path_that_is_reported_is_the_one_that_all_are_told() {
    let mut world = World::new(json!({ "sharedDir": "/srv/share" }));
    let Progress::Save(saving) = world.engine.begin(Input::Request(long_send()), &world.store, world.now)
    else {
        panic!("no file was asked for")
    };
    assert_eq!([&saving.file().folder, &saving.file().name], ["/srv/share", "20260101-000000-h0001-1.md"]);
    let Progress::Done(outcome) = saving.report(Ok("/elsewhere/file-2.md".into())) else {
        panic!("a second file was asked for")
    };
    assert_eq!(world.absorb(outcome).unwrap()["file"], "/elsewhere/file-2.md");
    has(world.only("[HANDOFF]"), "/elsewhere/file-2.md");
    has(&world.turn("rex").message, "/elsewhere/file-2.md");
}

#[test]
fn a_crash_while_a_result_is_saved_loses_no_hand_off() {
    let mut world = World::new(json!({}));
    world.begin(send("rex")).unwrap();
    let ending = calls::turn_ended(&world.turn("rex").id, TurnOutcome::Ok, &words(400), 1);
    let progress = world.engine.begin(Input::Request(ending.into()), &world.store, world.now);
    assert!(matches!(progress, Progress::Save(_)));
    drop(progress);
    world.restart();
    assert!(world.tagged("[FINISH]").is_empty());
    world.end("rex", &words(400));
    has(world.only("[FINISH]"), &saved(&world)[0].0);
}

#[test]
fn deadlines_and_a_request_that_each_save_a_file_come_out_as_one() {
    let mut world = World::new(json!({ "timeoutMs": 5000 }));
    for task in ["One", "Two"] {
        world.begin(merged(send("rex"), json!({ "task": task }))).unwrap();
        world.call("rex", send("nova")).unwrap();
        world.end("rex", &words(400));
    }
    world.now = world.now.plus(5000);
    let outcome = world.store.feed(&mut world.engine, Input::Request(long_send()), world.now);
    assert_eq!(world.absorb(outcome).unwrap()["id"], "h0003-1");
    assert_eq!(
        (world.tagged("[ERROR]").len(), world.tagged("[FINISH]").len(), saved(&world).len()),
        (2, 2, 3)
    );
}
