//! A receiver is found by its name without ornaments.

use serde_json::json;

use crate::world::*;

#[test]
fn a_bare_name_reaches_the_only_agent_that_has_it() {
    let names =
        json!({ "rex": { "name": "Juniper 🌿" }, "nova": { "name": "Bo ★" }, "coder": { "name": "Bo ☆" } });
    let mut world = World::on(merged(gateway(json!({})), json!({ "agents": { "entries": names } })));
    refused(world.begin(send("Bo")), "Use an id: nova, coder.");
    world.begin(send("Juniper")).unwrap();
    assert_eq!(world.woken(), ["rex"]);
}
