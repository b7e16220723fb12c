use serde_json::{Value, json};

use crate::world::*;

fn ask() -> Value {
    json!({ "action": "ask", "message": "Which year?" })
}

fn asked() -> World {
    let mut world = World::new(json!({ "timeoutMs": 100_000, "maxHops": 2 }));
    world.begin(send("rex")).unwrap();
    world.call("rex", ask()).unwrap();
    world
}

#[test]
fn ask_wakes_the_initiator_in_its_own_session_and_its_last_words_resume_the_receiver() {
    let mut world = asked();
    refused(world.call("rex", ask()), "asked already");
    world.end("rex", "Waiting.");
    assert_eq!(world.turn("main").origin.session.unwrap(), "agent:main:group");
    has(&world.turn("main").message, "It asks: Which year?");
    world.end("main", "2025");

    assert_eq!(world.woken(), ["rex", "main", "rex"]);
    assert_eq!(world.wakes[0].origin, world.wakes[2].origin);
    has(&world.turn("rex").message, "The answer to your question: 2025");
    world.end("rex", "Done");
    assert_eq!(world.receipts()[2..], ["b [ASK]", "a [ANSWER]", "b [FINISH]"]);
}

#[test]
fn an_answer_waits_for_the_asking_turn_to_end_and_counts_once() {
    let mut world = asked();
    world.call("main", json!({ "action": "answer", "message": "2025" })).unwrap();
    refused(world.call("main", json!({ "action": "answer", "message": "2026" })), "No question");
    world.end("main", "I have answered.");
    assert_eq!(world.woken(), ["rex", "main"]);
    world.end("rex", "Waiting.");
    has(&world.turn("rex").message, "2025");
    world.only("[ANSWER]");
}

#[test]
fn an_initiator_with_several_questions_is_told_to_name_the_one_that_it_passes_on() {
    let mut world = asked();
    world.begin(send("nova")).unwrap();
    world.call("nova", ask()).unwrap();
    refused(world.begin(ask()), "Give the \"id\" of one: h0001-1, h0002-1");
    world.begin(json!({ "action": "ask", "id": "h0002-1", "message": "Which?" })).unwrap();
}

#[test]
fn the_initiator_may_put_the_question_to_the_person() {
    let mut world = asked();
    world.end("rex", "");
    world.call("main", json!({ "action": "ask", "message": "Which year do you mean?" })).unwrap();
    world.end("main", "I have asked.");
    world.restart();
    assert_eq!((world.running.len(), world.tagged("[ASK]").len()), (0, 2));

    let context = world.request(json!({ "type": "context", "origin": aria(json!({})) })).unwrap();
    has(context["text"].as_str().unwrap(), "Rex is waiting for an answer on h0001-1");
    let answer = json!({ "action": "answer", "message": "2024" });
    let elsewhere = aria(json!({ "conversation": "-200", "session": "agent:main:other" }));
    refused(world.call_from(&elsewhere, answer.clone()), "No question");
    refused(world.call_from(&aria(json!({ "agent": "nova" })), answer.clone()), "No question");
    world.begin(answer).unwrap();
    has(&world.turn("rex").message, "2024");
}

#[test]
fn a_question_that_gets_no_answer_times_out() {
    let mut world = asked();
    world.end("rex", "");
    world.end_turn(&world.turn("main").id, "error", "HTTP 500");
    has(world.tagged("[ASK]")[1], "Aria could not answer on h0001-1 (HTTP 500)");
    world.advance(100_000);
    has(world.only("[ERROR]"), "timed out waiting for an answer");
    assert!(world.tagged("[ANSWER]").is_empty());
}

#[test]
fn questions_and_what_is_sent_while_answering_them_cannot_go_on_for_ever() {
    let mut world = asked();
    assert_eq!(world.call("main", send("nova")).unwrap()["id"], "h0001-2");
    assert!(world.call("main", send("coder")).unwrap()["error"].is_string());
    for round in 1..=10 {
        world.end("rex", "");
        world.end("main", "Any");
        assert_eq!(world.call("rex", ask()).is_ok(), round < 10);
    }
}

#[test]
fn a_restart_repeats_the_question_or_the_answer() {
    let mut world = asked();
    world.restart();
    assert_eq!(world.running.len(), 1);
    world.end("main", "2025");
    world.restart();
    has(&world.turn("rex").message, "Task: Work for rex");
    has(&world.turn("rex").message, "The answer to your question: 2025");
    world.only("[ASK]");
}

#[test]
fn a_persons_turn_is_no_part_of_a_chain_whose_question_is_waiting() {
    let mut world = World::on(gateway(json!({ "switching": { "allow": { "nova": ["42"] } } })));
    world.begin(send("rex")).unwrap();
    world.call("rex", ask()).unwrap();
    let other = aria(json!({ "sender": "99" }));
    refused(world.call_from(&other, send("nova")), "switching.allow");
    assert_eq!(world.call_from(&other, send("coder")).unwrap()["id"], "h0002-1");
    world.call("coder", ask()).unwrap();
    refused(world.call("main", send("nova")), "switching.allow");
}

#[test]
fn an_answer_keeps_all_its_parts_and_a_silent_receiver_that_had_sent_has_no_result() {
    let mut world = World::new(json!({}));
    world.begin(send("rex")).unwrap();
    world.call("rex", send("nova")).unwrap();
    world.call("rex", ask()).unwrap();
    world.end("rex", "");
    world.call("main", json!({ "action": "answer", "message": "Use this", "content": "The data" })).unwrap();
    has(&world.turn("rex").message, "Use this\n\nThe data");
    world.end("nova", "Chart");
    world.end("rex", "");
    assert!(world.only("[FINISH]").ends_with("Nova finished h0001.\nChart"));
}
