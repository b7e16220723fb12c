//! What is kept of a run once it has ended, until it is pruned.

use super::keys::KEY_KIND;
use crate::base::ids::{RunId, TaskId};
use crate::base::refusal::Result;
use crate::base::time::Timestamp;
use crate::store::storage::Change;
use crate::store::table::Row;
use crate::teams::context::{Context, DirectsHost, Event, WritesTeams};
use crate::teams::runs::Run;
use crate::teams::tasks::{Status, Task};
use crate::teams::turns::{TURN_KIND, turn_key};
use crate::teams::{outgoing, projects, recording};

pub(crate) fn note_last_run<'a>(cx: &mut impl WritesTeams<'a>, event: &Event) {
    if let Event::RunEnded { run, .. } = *event {
        let team = cx.runs[&run].team.clone();
        cx.teams_mut().set_last_ended_run(&team, Some(run));
    }
}

/// Deletes a run with its tasks, turns and activity, if it ended before a time and its last turn is over.
/// Says whether it did.
pub(crate) fn prune_run<'a>(
    cx: &mut (impl WritesTeams<'a> + DirectsHost<'a>),
    number: u64,
    ended_before: Timestamp,
    dry_run: bool,
) -> Result<bool> {
    let id = RunId(number);
    let is_old = |run: &Run| run.end.as_ref().is_some_and(|end| end.at < ended_before);
    let is_idle = cx.runs.get(&id).is_none() && !cx.operations.by().run.any(&id);
    let Some(run) = cx.load_run(id)?.filter(|run| is_old(run) && is_idle) else {
        return Ok(false);
    };
    if !dry_run {
        let of_repository = projects::discard_records(cx, &run)?;
        let of_turns = recording::discard_records(cx, &run)?;
        cx.journal_mut().store(of_repository.into_iter().chain(of_turns));
        outgoing::forget_files(cx, &run);
        discard_run(cx, &run);
        note_pruned(cx, number)?;
    }
    Ok(true)
}

/// When the oldest run goes, lists need look no further back than the next that is left.
fn note_pruned<'a>(cx: &mut impl Context<'a>, number: u64) -> Result<()> {
    if number == cx.ledger().pruned_runs + 1 {
        let mut gone = number;
        while gone < cx.ledger().runs.last() && cx.load_run(RunId(gone + 1))?.is_none() {
            gone += 1;
        }
        cx.journal_mut().note_runs_pruned(gone);
    }
    Ok(())
}

fn discard_run<'a>(cx: &mut impl WritesTeams<'a>, run: &Run) {
    let id = run.id;
    let tasks =
        Vec::from_iter(cx.task_ids(run, &Status::ALL, TaskId(0)).map(|task| (Task::KIND, task.to_string())));
    let turns = (1..=run.total_usage().turns).map(|number| (TURN_KIND, turn_key(id, number)));
    let key = run.start_key.clone().map(|key| (KEY_KIND, key));
    let records = tasks.into_iter().chain(turns).chain(key).chain([(Run::KIND, id.to_string())]);
    cx.journal_mut().store(records.map(|(kind, key)| Change::Discard { kind: kind.to_owned(), key }));
    cx.journal_mut().store(run.attachments.discard().filter(|_| run.resumed_as.is_none()));
    cx.journal_mut().store([Change::Unlog { run: id.to_string() }]);
    if cx.teams.last_ended_run(&run.team) == Some(id) {
        cx.teams_mut().set_last_ended_run(&run.team, None);
    }
}
