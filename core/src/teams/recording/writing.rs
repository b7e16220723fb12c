//! Stores what a turn was told, and how it went.

use super::texts::StoredText;
use super::{BRIEFING_KIND, ENDING_KIND, StoredBriefing, StoredEnding, archived};
use crate::base::ids::RunId;
use crate::base::text::{clip, one_line};
use crate::protocol::ToolCall;
use crate::teams::context::Context;
use crate::teams::turns::turn_key;

/// The tool calls that are kept from the start of a long turn, and again from its end.
const CALLS_AT_EACH_END: usize = 100;
const TOOL_CHARS: usize = 60;
/// What is kept of each call's arguments. Its result is not kept.
const DETAIL_CHARS: usize = 160;
/// What is kept of a turn's last words. Longer ones are usually the task's result, which is stored whole.
const LAST_WORDS_CHARS: usize = 4000;

/// For the turn that a run has just begun.
pub(crate) fn record_briefing<'a>(cx: &mut impl Context<'a>, run: RunId, system: &str, message: &str) {
    let (number, homes) = (cx.runs[&run].total_usage().turns, cx.runs[&run].readable_homes());
    let [system, message] = [system, message].map(|text| StoredText::store(cx, run, text));
    let briefing = StoredBriefing { system, message, homes };
    cx.journal_mut().store([archived(BRIEFING_KIND, turn_key(run, number), &briefing)]);
}

pub(crate) fn record_ending<'a>(
    cx: &mut impl Context<'a>,
    (run, number): (RunId, u64),
    calls: Option<&[ToolCall]>,
    last_words: &str,
) {
    let calls_left_out = calls.map_or(0, <[_]>::len).saturating_sub(2 * CALLS_AT_EACH_END);
    let in_short = |call: &ToolCall| {
        ToolCall::new(&one_line(&call.tool, TOOL_CHARS), &one_line(&call.detail, DETAIL_CHARS), call.failed)
    };
    let calls = calls.map(|calls| {
        let (first, rest) = calls.split_at(calls.len().min(CALLS_AT_EACH_END));
        first.iter().chain(&rest[calls_left_out..]).map(in_short).collect()
    });
    let last_words = Some(clip(last_words.trim(), LAST_WORDS_CHARS).into_owned()).filter(|it| !it.is_empty());
    let ending = StoredEnding { calls, calls_left_out, last_words };
    cx.journal_mut().store([archived(ENDING_KIND, turn_key(run, number), &ending)]);
}
