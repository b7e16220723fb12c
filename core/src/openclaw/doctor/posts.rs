//! Posts that have not reached their chat.

use super::{Case, Finding, warning};
use crate::engine::state::State;
use crate::store::outbox::unposted::{REMEDY, Stuck};

const SHOWN: usize = 20;

/// It warns if a post has failed to reach its chat.
pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let mut state = State::default();
    for record in case.records {
        // The check of the database reports a record that cannot be read.
        state.table_of(&record.kind).map(|table| table.load(&record.body));
    }
    let finding = |post: &Stuck| {
        let then = if post.view.given_up { REMEDY } else { "Troupe tries for about a day." };
        warning(post.in_words(), format!("Check that the bot is connected and may post there. {then}"))
    };
    state.stuck_posts().iter().rev().take(SHOWN).map(finding).collect()
}
