//! A diff is stored once, in the archive, under the id of its run or task. Live rows hold only a summary.

use crate::protocol::view::Diff;
use crate::store::storage::{Change, Record};

pub(crate) const DIFF_KIND: &str = "diff";
const FILES_NAMED: usize = 15;

pub(crate) fn diff_record(id: impl ToString, diff: &Diff) -> Change {
    let body = serde_json::to_string(diff).expect("a diff is plain data");
    Change::Archive(Record { kind: DIFF_KIND.to_owned(), key: id.to_string(), body })
}

pub(crate) fn summary_of(mut diff: Diff) -> Diff {
    diff.files.truncate(FILES_NAMED);
    Diff { patch: String::new(), is_cut: false, ..diff }
}
