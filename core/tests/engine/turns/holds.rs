//! When a held bot is let go or dropped.

use super::*;

#[test]
fn ordered_gives_one_two_three_whatever_the_order_of_arrival() {
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let mut world = room("ordered");
        let mut verdicts = order.map(|index| (index, copy(&mut world, BOTS[index], "Views?")));
        verdicts.sort_by_key(|(index, _)| *index);
        let verdicts = verdicts.map(|(_, verdict)| verdict);
        assert_eq!((turns(&verdicts), verdicts[2].max_hold_ms), ([Go, Hold, Hold], Some(60_000)));
        let long = format!("{}The end.", "First. ".repeat(150));
        released(say(&mut world, "main", &long), &[("rex", Go)]);
        released(say(&mut world, "rex", "Second."), &[("nova", Go)]);
        let block = brief(&mut world, &verdicts[2]);
        has(&block, &format!("{long}\"\n- Rex, 0s ago, to this message: \"Second.\""));
        has(&block, "Turn: yours");
    }
}

#[test]
fn passing_and_failing_let_the_next_go_and_leave_no_remark() {
    for mode in ["ordered", "single"] {
        for (text, outcome) in
            [("", "ok"), (" no_reply\n", "ok"), ("**NO_REPLY**", "ok"), ("HTTP 400", "error")]
        {
            let mut world = room(mode);
            let verdicts = all(&mut world, "Views?");
            released(world.say("main", text, json!({ "outcome": outcome })), &[("rex", Go)]);
            has(
                &brief(&mut world, &verdicts[1]),
                "Recent replies: none\nComposing now: none\nPending ahead of you: none\nGave no answer: Aria",
            );
        }
    }
}

#[test]
fn a_bot_that_never_gets_the_message_costs_the_others_only_the_arrival_time() {
    for mode in ["ordered", "single"] {
        let mut world = room(mode);
        for text in ["one", "two", "three"] {
            assert_eq!(copy(&mut world, "rex", text).turn, Hold);
            released(wait(&mut world, 2999), &[]);
            released(wait(&mut world, 1), &[("rex", Go)]);
            say(&mut world, "rex", "Done.");
        }
        assert_eq!(copy(&mut world, "main", "one").turn, if mode == "single" { Skip } else { Go });
    }
}

#[test]
fn at_the_cap_ordered_lets_go_and_single_drops() {
    for (mode, turn) in [("ordered", Go), ("single", Skip)] {
        let mut world = room(mode);
        all(&mut world, "Views?");
        released(wait(&mut world, 59_999), &[]);
        released(wait(&mut world, 1), &[("rex", turn), ("nova", turn)]);
    }
    let mut world = World::new(gateway(settings(json!({ "mode": "single", "maxHoldMs": 1000 }))));
    assert_eq!(["nova", "rex"].map(|bot| copy(&mut world, bot, "Anyone?").turn), [Hold; 2]);
    released(wait(&mut world, 1000), &[("rex", Go), ("nova", Skip)]);
}

#[test]
fn an_emergency_holds_nobody_and_frees_those_held_earlier() {
    let mut world = room("ordered");
    assert_eq!(turns(&all(&mut world, "a helpful hint")), [Go, Hold, Hold]);
    released(world.releases(|world| drop(copy(world, "main", "I am SCARED"))), &[("rex", Go), ("nova", Go)]);
    let verdict = copy(&mut world, "nova", "I am SCARED");
    assert_eq!(verdict.turn, Go);
    let block = brief(&mut world, &verdict);
    assert!(block.contains("Every companion answers now") && !block.contains("NO_REPLY"), "{block}");
    let mut world = World::new(gateway(settings(json!({ "mode": "single", "emergencyKeywords": ["火事"] }))));
    assert_eq!(
        [turns(&all(&mut world, "火事です")), turns(&all(&mut world, "panic"))],
        [[Go; 3], [Go, Hold, Hold]]
    );
}

#[test]
fn stopping_the_speaker_drops_the_rest_but_a_cancelled_hold_does_not() {
    let mut world = room("ordered");
    let verdicts = all(&mut world, "Views?");
    released(world.say("rex", "", json!({ "outcome": "stopped", "ids": [verdicts[1].id] })), &[]);
    released(say(&mut world, "main", "Mine."), &[("nova", Go)]);
    all(&mut world, "More?");
    released(world.say("main", "", json!({ "outcome": "stopped" })), &[("rex", Skip), ("nova", Skip)]);
}

#[test]
fn a_restart_or_a_change_of_mode_ends_every_hold_but_another_edit_does_not() {
    for (mode, turn) in [("ordered", Go), ("single", Skip)] {
        let config = |turns| gateway(settings(merged(json!({ "mode": mode }), turns)));
        let mut world = room(mode);
        all(&mut world, "one");
        released(world.releases(|world| world.reconfigure(config(json!({ "lookbackMessages": 5 })))), &[]);
        released(
            world.releases(|world| world.restart(config(json!({})), SECOND)),
            &[("rex", turn), ("nova", turn)],
        );
        all(&mut world, "two");
        released(
            world.releases(|world| world.reconfigure(gateway(json!({})))),
            &[("rex", turn), ("nova", turn)],
        );
        assert_eq!(world.engine.next_deadline(), None);
    }
}
