//! Which feature answers each query.

use super::Step;
use crate::base::refusal::Result;
use crate::protocol::Reply;
use crate::protocol::view::{Chats, Query};
use crate::teams;

impl Step<'_> {
    pub(super) fn view(&mut self, query: Query) -> Result<Reply> {
        let mut teams = |view: &dyn Fn(&teams::World<'_>) -> Result<Reply>| self.try_teams(|step| view(step));
        match query {
            Query::Teams {} => teams(&|world| Ok(Reply::Teams(teams::view_teams(world)))),
            Query::Runs { team, status, needs_you, search, before, limit } => teams(&|world| {
                let (team, search) = (team.as_deref(), search.as_deref().unwrap_or_default());
                let filter = teams::RunFilter { team, status, needs_person: needs_you == Some(true), search };
                teams::view_runs(world, &filter, before.as_deref(), limit.unwrap_or(50)).map(Reply::Runs)
            }),
            Query::Attempts { id } => teams(&|world| teams::view_attempts(world, &id).map(Reply::Attempts)),
            Query::AttemptsInWords { id } => {
                teams(&|world| Ok(Reply::words(Some(teams::view_attempts_in_words(world, &id)?))))
            }
            Query::Learnings { team } => {
                teams(&|world| teams::view_learnings(world, &team).map(Reply::Learnings))
            }
            Query::Run { run } => teams(&|world| teams::view_run(world, &run).map(Reply::Run)),
            Query::Tasks { run, max_chars } => teams(&|world| {
                teams::view_tasks(world, &run, max_chars.unwrap_or(usize::MAX).max(1)).map(Reply::Tasks)
            }),
            Query::Task { task } => teams(&|world| teams::view_task(world, &task).map(Reply::Task)),
            Query::Diff { id } => teams(&|world| teams::view_diff(world, &id).map(Reply::Diff)),
            Query::Files { run } => teams(&|world| teams::view_files(world, &run).map(Reply::Files)),
            Query::Turns { run } => teams(&|world| teams::view_turns(world, &run).map(Reply::Turns)),
            Query::Activity { run, after, limit } => teams(&|world| {
                teams::view_activity(world, &run, after, limit.unwrap_or(200)).map(Reply::Activity)
            }),
            Query::Schedules {} => teams(&|world| Ok(Reply::Schedules(teams::view_schedules(world)))),
            Query::Costs { month, now } => {
                teams(&|world| teams::view_costs(world, month.as_deref(), now).map(Reply::Costs))
            }
            Query::Chats {} => Ok(Reply::Chats(Chats {
                switches: self.state.switching.view(),
                chains: self.state.handoff.view(),
                unposted: self.state.stuck_posts().into_iter().map(|post| post.view).collect(),
            })),
        }
    }
}
