//! Which feature answers each query.

use super::Step;
use crate::base::refusal::Result;
use crate::protocol::Reply;
use crate::protocol::view::{Chats, Query};
use crate::teams;

impl Step<'_> {
    pub(super) fn view(&mut self, query: Query) -> Result<Reply> {
        let mut teams = |view: &dyn Fn(&teams::Tx<'_>) -> Result<Reply>| self.try_teams(|tx| view(tx));
        match query {
            Query::Teams {} => teams(&|tx| Ok(Reply::Teams(tx.view_teams()))),
            Query::Runs { team, status, before, limit } => teams(&|tx| {
                tx.view_runs(team.as_deref(), status, before.as_deref(), limit.unwrap_or(50)).map(Reply::Runs)
            }),
            Query::Run { run } => teams(&|tx| tx.view_run(&run).map(Reply::Run)),
            Query::Tasks { run, max_chars } => {
                teams(&|tx| tx.view_tasks(&run, max_chars.unwrap_or(usize::MAX).max(1)).map(Reply::Tasks))
            }
            Query::Task { task } => teams(&|tx| tx.view_task(&task).map(Reply::Task)),
            Query::Turns { run } => teams(&|tx| tx.view_turns(&run).map(Reply::Turns)),
            Query::Activity { run, after, limit } => {
                teams(&|tx| tx.view_activity(&run, after, limit.unwrap_or(200)).map(Reply::Activity))
            }
            Query::Chats {} => Ok(Reply::Chats(Chats {
                switches: self.state.switching.view(),
                chains: self.state.handoff.view(),
                unposted: self.state.stuck_posts().into_iter().map(|post| post.view).collect(),
            })),
        }
    }
}
