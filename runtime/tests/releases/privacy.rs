//! The first release did not note whose its memory was. It is the owner's, and no one else's.

use serde_json::json;
use troupe_core::calls::{self, Store};
use troupe_core::{Config, NoFiles, Origin};
use troupe_runtime::Simulation;

use crate::releases;

#[test]
fn its_memory_and_runs_are_read_by_the_owner_and_not_by_a_stranger() {
    let release = releases().remove(0);
    let mut host = release.lines("openclaw.json").remove(0);
    host["commands"] = json!({ "ownerAllowFrom": ["telegram:1"] });
    let folder = release.copy();
    let mut sim = Simulation::open(Config::load(&host, &NoFiles), Some(folder.path())).unwrap();
    let stored = [(Store::Kv, "colour"), (Store::Docs, "notes"), (Store::Kv, "learnings:pattern:t0031")];
    for (sender, may) in [(None, true), (Some("1"), true), (Some("77"), false)] {
        let mut origin = Origin::agent("main").in_chat("telegram", "-900");
        (origin.sender, origin.authorized) = (sender.map(Into::into), Some(true));
        for (store, key) in stored {
            let read = sim.call(calls::recall(&origin, "dev", store, key)).unwrap();
            assert_eq!(read.text.is_some(), may, "{sender:?} {key}");
        }
        assert_eq!(sim.call(calls::command(&origin, "team", "status r0027", true)).is_ok(), may);
    }
}
