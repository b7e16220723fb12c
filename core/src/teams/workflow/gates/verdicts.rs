//! Keeps what each gate has said, for people to look at.

use crate::base::ids::TaskId;
use crate::base::text::{clip, tail};
use crate::protocol::view::GateKind;
use crate::teams::context::WritesTasks;
use crate::teams::tasks::{Edit, Verdict};

const WORDS_CHARS: usize = 1000;

pub(crate) fn note_verdict<'a>(
    cx: &mut impl WritesTasks<'a>,
    id: TaskId,
    gate: GateKind,
    passed: bool,
    words: &str,
) {
    let words = match gate {
        GateKind::Verify | GateKind::Command => tail(words.trim(), WORDS_CHARS).into(),
        _ => clip(words.trim(), WORDS_CHARS).into(),
    };
    let (by, at) = (cx.journal.author.clone(), cx.now());
    let after_turn = cx.runs[&cx.task(id).run].total_usage().turns;
    cx.edit_task(id, Edit::Verdict(Verdict { gate, by, passed, words, at, after_turn }));
}
