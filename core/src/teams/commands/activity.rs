//! The activity log as a member reads it: the entries of its own chat.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::rights::Permit;
use crate::base::ids::RunId;
use crate::base::page::{Cursor, page};
use crate::base::refusal::Result;
use crate::base::text::fold;
use crate::protocol::teams::mail::{ActivityRead, ListedActivity, ReadActivity};
use crate::store::storage::{Activity, ActivityQuery};
use crate::teams::context::World;

/// More entries than can fit in one reply.
const BATCH: usize = 200;
/// How many entries, of all chats, one call looks at.
const SEARCHED: usize = 10_000;

pub(super) fn read(world: &World<'_>, permit: &Permit<'_>, command: ReadActivity) -> Result<ActivityRead> {
    let ReadActivity { window, kind, agent } = command;
    let (run, from) = (permit.seat().run, Cursor::parse(window.cursor.as_ref())?);
    // Every entry from the start is what "all" means; the newest N is a window on the end.
    let from_id = from.number().or((window.limit == 0).then_some(0));
    let wanted = if from_id.is_some() { BATCH } else { window.limit.min(SEARCHED) };
    let mut query = ActivityQuery {
        team_key: world.runs[&run].team.folded().to_owned(),
        run: None,
        agent_key: agent.as_deref().map(fold),
        kind: kind.as_deref().map(fold),
        since: window.since,
        from_id,
        limit: wanted,
    };
    let (entries, unsearched) = loop {
        let all = world.read_log(&query)?;
        let next = all.last().filter(|_| all.len() == query.limit).map(|last| last.id + 1);
        let own = of_same_chat(world, run, all)?;
        if own.len() >= wanted || next.is_none() || query.limit == SEARCHED {
            break (own, from_id.and(next));
        }
        query.limit = SEARCHED.min(query.limit * 10);
    };
    let first = if from_id.is_some() { 0 } else { entries.len().saturating_sub(wanted) };
    let items = entries[first..].iter().map(|entry| {
        let listed = ListedActivity {
            id: format!("act-{}", entry.id),
            kind: &entry.kind,
            agent: &entry.agent,
            description: &entry.description,
            target_id: entry.target_id.as_deref(),
            metadata: &entry.metadata,
            timestamp: entry.timestamp.iso(),
        };
        Ok((entry.id, json!(listed)))
    });
    let found = page(items, &from, 0)?;
    let cursor = found.cursor.or(unsearched.map(|id| format!("0:{id}")));
    Ok(ActivityRead {
        count: found.items.len(),
        entries: found.items,
        cursor,
        team: permit.team().name.clone(),
    })
}

fn of_same_chat(world: &World<'_>, run: RunId, mut entries: Vec<Activity>) -> Result<Vec<Activity>> {
    let home = world.runs[&run].home();
    let run_of = |entry: &Activity| RunId::parse(entry.run.as_deref()?);
    let mut own = BTreeSet::new();
    for id in BTreeSet::from_iter(entries.iter().filter_map(run_of)) {
        own.extend(world.load_run(id)?.filter(|other| other.home() == home).map(|other| other.id));
    }
    entries.retain(|entry| match run_of(entry) {
        Some(id) => own.contains(&id),
        None => entry.metadata.get("home").and_then(Value::as_str).unwrap_or_default() == home.as_str(),
    });
    Ok(entries)
}
