//! The chain of turns, commands and waits that made a play as long as it was.

use serde::Serialize;

use crate::rehearse::play::{Record, Span};

#[derive(Serialize)]
pub(super) struct Leg {
    /// None for a wait in which nobody was at work, such as for a provider.
    pub who: Option<String>,
    pub what: String,
    pub seconds: u64,
}

/// Goes back from the end. What ended last before a thing began is taken for what that waited for.
pub(super) fn longest_path(record: &Record) -> Vec<Leg> {
    let (mut legs, mut until_ms) = (Vec::new(), record.elapsed_ms);
    while until_ms > 0 {
        let before = record.spans.iter().filter(|span| span.to_ms <= until_ms);
        let span = before.max_by_key(|span| (span.to_ms, span.to_ms - span.from_ms));
        let (from_ms, who, what) = match span {
            Some(Span { from_ms, to_ms, who, what }) if *to_ms == until_ms => {
                (*from_ms, Some(who), what.as_str())
            }
            _ => (span.map_or(0, |span| span.to_ms), None, "a wait"),
        };
        legs.push(Leg {
            who: who.cloned(),
            what: what.to_owned(),
            seconds: until_ms / 1000 - from_ms / 1000,
        });
        until_ms = from_ms;
    }
    legs.reverse();
    legs
}
