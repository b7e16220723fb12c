//! The activity log as a member reads it: the entries of its own chat.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::args::InboxArgs;
use super::inbox::Window;
use super::page::page;
use crate::base::refusal::Result;
use crate::base::text::fold;
use crate::store::storage::{Activity, ActivityQuery};
use crate::teams::ids::RunId;
use crate::teams::tx::Tx;

/// More entries than can fit in one reply.
const BATCH: usize = 200;
/// How many entries, of all chats, one call looks at.
const SEARCHED: usize = 10_000;

impl Tx<'_> {
    pub(super) fn read_activity(&self, run: RunId, args: &InboxArgs, window: &Window) -> Result<Value> {
        // Every entry from the start is what "all" means; the newest N is a window on the end.
        let from_id = window.from.number().or((window.limit == 0).then_some(0));
        let wanted = if from_id.is_some() { BATCH } else { window.limit.min(SEARCHED) };
        let mut query = ActivityQuery {
            team_key: self.state.runs[&run].team.folded().to_owned(),
            run: None,
            agent_key: args.filter_agent.as_deref().map(fold),
            kind: args.filter_type.as_deref().map(fold),
            since: window.since,
            from_id,
            limit: wanted,
        };
        let (entries, unsearched) = loop {
            let all = self.read_log(&query)?;
            let next = all.last().filter(|_| all.len() == query.limit).map(|last| last.id + 1);
            let own = self.of_same_chat(run, all)?;
            if own.len() >= wanted || next.is_none() || query.limit == SEARCHED {
                break (own, from_id.and(next));
            }
            query.limit = SEARCHED.min(query.limit * 10);
        };
        let first = if from_id.is_some() { 0 } else { entries.len().saturating_sub(wanted) };
        let items = entries[first..].iter().map(|entry| {
            let item = json!({
                "id": format!("act-{}", entry.id),
                "type": entry.kind,
                "agent": entry.agent,
                "description": entry.description,
                "target_id": entry.target_id,
                "metadata": entry.metadata,
                "timestamp": entry.timestamp.iso(),
            });
            Ok((entry.id, item))
        });
        let found = page(items, &window.from, 0)?;
        let cursor = found.cursor.or(unsearched.map(|id| format!("0:{id}")));
        Ok(
            json!({ "source": "activity", "count": found.items.len(), "entries": found.items, "cursor": cursor }),
        )
    }

    fn of_same_chat(&self, run: RunId, mut entries: Vec<Activity>) -> Result<Vec<Activity>> {
        let home = self.state.runs[&run].home();
        let run_of = |entry: &Activity| RunId::parse(entry.run.as_deref()?);
        let mut own = BTreeSet::new();
        for id in BTreeSet::from_iter(entries.iter().filter_map(run_of)) {
            own.extend(self.load_run(id)?.filter(|other| other.home() == home).map(|other| other.id));
        }
        entries.retain(|entry| match run_of(entry) {
            Some(id) => own.contains(&id),
            None => entry.metadata.get("home").and_then(Value::as_str).unwrap_or_default() == home.as_str(),
        });
        Ok(entries)
    }
}
