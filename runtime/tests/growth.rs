//! A call's work follows what it changes, and not the size of its run or chain. Work is counted in allocations.

mod desk;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use desk::{Desk, bots, chat, dev};
use serde_json::{Value, json};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: the system's allocator does all the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// What each of a series of calls costs, with this many tasks in the live run and in an ended one.
fn costs(size: usize) -> Vec<(Value, usize)> {
    let members = json!({ "lead": { "role": "r" }, "ann": { "role": "r" } });
    let team = json!({ "coordination": "orchestrator", "orchestrator": "lead", "dynamic": true, "members": members });
    let mut desk = Desk::new(&dev(team));
    let tasks = vec![json!({ "description": "Sweep", "assign_to": "ann" }); size];
    desk.tool(&chat(), "team_run", json!({ "action": "start", "goal": "g", "tasks": tasks }));
    desk.tool(&chat(), "team_run", json!({ "action": "cancel" }));
    let lead = desk.start(&chat(), "g");
    desk.act(&lead, "team_task", json!({ "action": "create", "tasks": tasks }));
    let ann = desk.last("wake");

    let calls = [
        (&lead, "team_task", json!({ "action": "create", "description": "Mop", "assign_to": "ann" })),
        (&lead, "team_task", json!({ "action": "query", "filter": "available" })),
        (&lead, "team_task", json!({ "action": "query", "filter": "mine", "filter_status": ["PENDING"] })),
        (&lead, "team_task", json!({ "action": "query", "task_id": "t0050" })),
        (&lead, "team_task", json!({ "action": "query", "run_id": "r0001", "filter_status": ["FAILED"] })),
        (&lead, "team_run", json!({ "action": "status", "run_id": "r0001" })),
        (&lead, "team_run", json!({ "action": "complete" })),
        (&lead, "team_member", json!({ "action": "spawn_agent", "type": "aide", "system_prompt": "Helps" })),
        (&lead, "team_member", json!({ "action": "destroy_agent", "name": "aide" })),
        (&ann, "team_task", json!({ "action": "update", "task_id": ann["task"], "status": "COMPLETED" })),
    ];
    let cost = |(wake, tool, args): (&Value, &str, Value)| {
        let origin = json!({ "agent": wake["agent"], "session": wake["session"] });
        let before = ALLOCATIONS.get();
        let reply = desk.try_send(json!({ "type": "tool", "origin": origin, "tool": tool, "args": args }));
        assert_eq!(reply.is_err(), args["action"] == "complete", "{args}: {reply:?}");
        (args, ALLOCATIONS.get() - before)
    };
    calls.map(cost).into()
}

#[test]
fn a_call_costs_no_more_among_thirty_times_the_tasks() {
    for ((args, few), (_, many)) in costs(100).into_iter().zip(costs(3000)) {
        assert!(many <= few * 13 / 10, "{args}: {many} allocations against {few}");
    }
}

#[test]
fn a_hand_off_costs_no_more_at_the_end_of_a_long_chain() {
    let mut host = bots();
    host["plugins"]["entries"]["troupe"]["config"]["handoff"]["maxHops"] = 100.into();
    let mut desk = Desk::new(&host);
    let send = |to| json!({ "action": "send", "to": to, "task": "Check the figures" });
    desk.tool(&chat(), "team_handoff", send("rex"));
    let hop = |to| {
        let (wake, before) = (desk.last("wake"), ALLOCATIONS.get());
        assert_eq!(desk.act(&wake, "team_handoff", send(to))["status"], "sent");
        desk.end_turn(&wake, "ok", 1);
        for _ in ["[HANDOFF]", "[ACK]"] {
            desk.send(json!({ "type": "post_ended", "id": desk.last("post")["id"], "outcome": "sent" }));
        }
        ALLOCATIONS.get() - before
    };
    let costs = Vec::from_iter(["main", "rex"].into_iter().cycle().take(99).map(hop));
    let [early, late] = [&costs[10..20], &costs[89..]].map(|hops| hops.iter().sum::<usize>());
    assert!(late <= early * 11 / 10, "{late} allocations against {early}");
}
