//! Which of a task's output is left from work that was turned down.

use super::task::Task;
use crate::base::text::digest;

impl Task {
    /// Whether it has been handed in or has failed before.
    pub fn is_being_redone(&self) -> bool {
        self.feedback.is_some() || self.submitted_by.is_some()
    }

    /// Whether it has feedback, and has been given no result since.
    pub fn lacks_new_result(&self) -> bool {
        let is_new = |result: &str| self.flow.redraft.result == Some(digest(result));
        self.feedback.is_some() && !self.result.as_deref().is_some_and(is_new)
    }

    pub fn lacks_new_deliverable(&self) -> bool {
        self.is_being_redone() && !self.flow.redraft.has_deliverable
    }
}
