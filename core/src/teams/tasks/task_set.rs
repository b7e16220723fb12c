//! A set of task ids, kept as ranges, so that an ended run's record stays small however many it had.

use serde::{Deserialize, Serialize};

use crate::base::ids::TaskId;
use crate::base::limits::TASKS_PER_RUN;

/// Stored as `["t0001-t0040", "t0052"]`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct TaskSet(Vec<Span>);

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Span {
    first: TaskId,
    last: TaskId,
}

impl TaskSet {
    pub fn len(&self) -> usize {
        self.0.iter().map(|span| (span.last.0 - span.first.0 + 1) as usize).sum()
    }

    /// The lowest id that is at least this one.
    pub fn first_from(&self, id: TaskId) -> Option<TaskId> {
        self.0.get(self.0.partition_point(|span| span.last < id)).map(|span| span.first.max(id))
    }
}

/// The ids must ascend.
impl FromIterator<TaskId> for TaskSet {
    fn from_iter<I: IntoIterator<Item = TaskId>>(ids: I) -> Self {
        let mut spans: Vec<Span> = Vec::new();
        for id in ids {
            match spans.last_mut().filter(|span| span.last.0 + 1 == id.0) {
                Some(span) => span.last = id,
                None => spans.push(Span { first: id, last: id }),
            }
        }
        Self(spans)
    }
}

impl From<Span> for String {
    fn from(Span { first, last }: Span) -> Self {
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    }
}

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (first, last) = text.split_once('-').unwrap_or((&text, &text));
        let span = TaskId::parse(first).zip(TaskId::parse(last)).map(|(first, last)| Self { first, last });
        let fits_a_run =
            |span: &Self| span.last.0.checked_sub(span.first.0).is_some_and(|gap| gap < TASKS_PER_RUN as u64);
        span.filter(fits_a_run).ok_or_else(|| format!("\"{text}\" is not a range of task ids"))
    }
}
