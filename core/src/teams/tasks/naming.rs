//! What people call a task.

use super::task::Task;
use crate::base::name::Name;
use crate::base::text::one_line;

const NAME_CHARS: usize = 40;

impl Task {
    /// The name that its stage or its plan gave it.
    pub fn given_name(&self) -> Option<&Name> {
        self.label.as_ref().or(self.stage.as_ref().filter(|_| self.whole().is_none()))
    }

    pub fn short_name(&self) -> String {
        one_line(self.given_name().map_or(&self.description, Name::as_str), NAME_CHARS)
    }

    /// Such as `t0003 (review)`.
    pub fn id_and_name(&self) -> String {
        format!("{} ({})", self.id, self.short_name())
    }

    /// For where there is room for more. A stage's description only repeats the goal, and another may have the name in it.
    pub fn title(&self, most: usize) -> String {
        let about = one_line(&self.description, most);
        match &self.label {
            Some(label) if about.split(' ').any(|word| Name::new(word) == *label) => about,
            Some(_) => format!("{}: {about}", self.short_name()),
            None if self.given_name().is_some() => self.short_name(),
            None => about,
        }
    }
}
