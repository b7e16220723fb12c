//! Starts runs by the clock. A time is used up in the transaction that acts on it, so no crash repeats one.

mod firing;
mod fitting;
mod outcomes;
mod polling;
mod steering;

pub(crate) use firing::tend;
pub(crate) use fitting::{fit_schedules, restart_polls};
pub(crate) use outcomes::note_scheduled_end;
pub(crate) use polling::{end_poll, time_out_poll};
pub(crate) use steering::{pause, resume, run_now};

use crate::teams::context::{DirectsHost, WritesBranches, WritesRuns, WritesSchedules, WritesTasks};

/// The parts that a schedule changes when it starts a run.
pub(crate) trait StartsRuns<'a>:
    WritesSchedules<'a> + WritesTasks<'a> + WritesRuns<'a> + WritesBranches<'a> + DirectsHost<'a>
{
}

impl<'a, T: WritesSchedules<'a> + WritesTasks<'a> + WritesRuns<'a> + WritesBranches<'a>> StartsRuns<'a>
    for T
{
}
