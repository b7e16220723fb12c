//! The ids of runs, tasks and attempts.

pub(super) use crate::base::ids::{AttemptId, RunId, TaskId};
