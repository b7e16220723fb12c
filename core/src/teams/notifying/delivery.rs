//! What the outbox asks of teams, and tells them.

use serde_json::json;

use super::Notifies;
use crate::base::ids::RunId;
use crate::store::outbox::{Ended, Standing};
use crate::teams::context::State;

/// The outbox asks this before it sends a notice late.
pub(crate) fn standing(state: &State, run: &str) -> Standing {
    match RunId::parse(run).and_then(|id| state.runs.get(&id)) {
        Some(run) if state.waits_for_person(run.id) => Standing::WaitsForPerson,
        Some(run) if run.end.is_none() => Standing::Working,
        _ => Standing::Ended,
    }
}

pub(crate) fn log_delivery<'a>(cx: &mut impl Notifies<'a>, Ended { team, run, kind, failure }: &Ended) {
    let (event, description) = match failure {
        None => ("requester_notified", "The notice was delivered".to_owned()),
        Some(cause) => ("requester_unreachable", format!("The notice was not delivered: {cause}")),
    };
    cx.journal_mut().log(team, event, run, &description, json!({ "run_id": run, "notice": kind }));
}
