use serde_json::json;

use crate::world::*;

const CALL: &str = r#"{"name": "team_handoff", "arguments": {"action": "finish", "result": "Up 7%"}}"#;

fn handed() -> World {
    let mut world = World::new(json!({}));
    world.begin(send("rex")).unwrap();
    world
}

#[test]
fn a_call_written_as_text_gets_one_more_turn_and_is_never_posted() {
    for (second, tag) in [("Up 7%", "[FINISH]"), (CALL, "[ERROR]")] {
        let mut world = handed();
        world.end("rex", CALL);
        assert_eq!(world.woken(), ["rex", "rex"]);
        world.end("rex", second);
        assert_eq!(world.woken().len(), 2);
        assert!(world.only(tag).contains("Up 7%") && !world.only(tag).contains("arguments"));
    }
}

#[test]
fn a_token_for_silence_is_not_posted_but_a_sentence_about_one_is() {
    for (words, is_posted) in
        [("ANNOUNCE_SKIP", false), ("REPLY_SKIP", false), ("HEARTBEAT_OK", false), ("I saw REPLY_SKIP", true)]
    {
        let mut world = handed();
        world.end("rex", words);
        assert_eq!(world.only("[FINISH]").contains(words), is_posted);
    }
}

#[test]
fn finishing_giving_up_and_asking_end_the_receivers_turn() {
    for (action, expected) in [("finish", true), ("error", true), ("ask", true), ("context", false)] {
        let reply = handed().call("rex", json!({ "action": action, "message": "Words" })).unwrap();
        assert_eq!(reply["ends_turn"] == true, expected, "{action}");
    }
}
