//! Turns of bots that are switched to another agent.

use super::*;

#[test]
fn a_switched_bot_keeps_its_seat_and_a_rule_gives_one_answer() {
    let switching = json!({ "switching": { "rules": [{ "agent": "nova", "keywords": "orbit" }, { "agent": "counsel", "keywords": "law" }] } });
    let mut world = World::new(gateway(merged(settings(json!({ "mode": "ordered" })), switching)));
    world.slash_agent("coder", json!({ "agent": "rex" })).unwrap();
    let verdicts = all(&mut world, "Views?");
    released(say(&mut world, "main", "One."), &[("coder", Go)]);
    has(&brief(&mut world, &verdicts[1]), "You stand in for Rex, 2 of 3");
    released(say(&mut world, "coder", "Two."), &[("nova", Go)]);
    say(&mut world, "nova", "Three.");
    for (text, agent) in [("orbit", "nova"), ("law", "counsel")] {
        let mut verdicts = Vec::new();
        let freed = world.releases(|world| {
            verdicts.extend(["rex", "nova", "main"].map(|bot| copy(world, bot, text).turn))
        });
        assert_eq!(verdicts, [Hold, Skip, Skip]);
        released(freed, &[(agent, Go)]);
        say(&mut world, agent, "Done.");
    }
}

fn switchable(mode: &str) -> World {
    let switching = json!({ "switching": { "rules": { "agent": "counsel", "keywords": "law" } } });
    World::new(gateway(merged(settings(json!({ "mode": mode })), switching)))
}

#[test]
fn a_copy_that_a_hold_kept_back_does_not_reach_the_same_agent_again() {
    let mut world = switchable("ordered");
    all(&mut world, "hello");
    assert_eq!(copy(&mut world, "main", "law?").turn, Go);
    say(&mut world, "counsel", "Yes.");
    world.advance(20 * SECOND);
    say(&mut world, "main", "Hello.");
    assert_eq!(copy(&mut world, "rex", "law?").turn, Skip);
}

#[test]
fn addressing_a_bot_addresses_the_agent_that_it_is_switched_to() {
    for (agent, bots) in [("coder", &["rex", "nova"][..]), ("rex", &["nova"])] {
        let mut world = switchable("single");
        for bot in bots {
            world.slash_agent(agent, json!({ "agent": bot })).unwrap();
        }
        assert_eq!(copy(&mut world, "rex", "Nova, you?").turn, Hold);
        released(
            world.releases(|world| assert_eq!(copy(world, "nova", "Nova, you?").turn, Skip)),
            &[(agent, Go)],
        );
        assert_eq!(copy(&mut world, "main", "Nova, you?").turn, Hold);
    }
}

#[test]
fn the_note_on_taking_over_waits_for_a_turn_that_is_taken() {
    let mut world = switchable("single");
    world.slash_agent("coder", json!({ "agent": "rex" })).unwrap();
    all(&mut world, "one");
    say(&mut world, "main", "Mine.");
    assert!(all(&mut world, "two")[1].note.is_some());
    released(say(&mut world, "main", ""), &[("coder", Go)]);
    say(&mut world, "coder", "Mine.");
    assert_eq!(all(&mut world, "three")[1].note, None);
}
