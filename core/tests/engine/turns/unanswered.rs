//! When a room is told that nobody will answer.

use troupe_core::NoticeKind;

use super::*;

const FAILED: &str = "Aria could not answer, and no other bot took over. Please send the message again.";

#[test]
fn it_is_told_when_the_chosen_bot_fails_or_passes_after_the_others_were_dropped() {
    for (seconds, text, outcome, told) in [
        (5, "", "error", false),
        (70, "On Friday.", "ok", false),
        (70, "", "stopped", false),
        (70, "", "error", true),
        (70, "NO_REPLY", "ok", true),
        (330, "", "error", true),
        (3600, "", "error", true),
        (3600, "On Friday.", "ok", false),
    ] {
        let mut world = room("single");
        let [chosen, ..] = all(&mut world, "When?");
        world.advance(seconds * SECOND);
        world.say("main", text, json!({ "outcome": outcome, "ids": [chosen.id] }));
        assert_eq!(
            world.posted(NoticeKind::Chat),
            Vec::from_iter(told.then_some(FAILED)),
            "{seconds} s, {outcome}"
        );
    }
}

#[test]
fn it_is_told_once_when_every_bot_fails_and_not_when_all_pass() {
    for mode in ["single", "ordered"] {
        for (outcome, notices) in [("error", 1), ("ok", 0)] {
            let mut world = room(mode);
            all(&mut world, "When?");
            BOTS.iter().for_each(|bot| drop(world.say(bot, "", json!({ "outcome": outcome }))));
            assert_eq!(world.posted(NoticeKind::Chat).len(), notices);
        }
    }
}

#[test]
fn it_is_told_when_the_host_drops_the_only_copy_while_that_is_held() {
    let mut world = room("ordered");
    let held = copy(&mut world, "rex", "When?");
    world.say("rex", "", json!({ "outcome": "stopped", "ids": [held.id] }));
    has(world.posted(NoticeKind::Chat)[0], "Rex was interrupted");
}
