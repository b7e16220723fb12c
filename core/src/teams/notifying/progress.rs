//! Tells a chat how its run moves on: in one message that is edited, or where that cannot be done, in notices.

use std::collections::BTreeMap;

use super::Notifies;
use super::addressing::post_sentence;
use crate::base::ids::RunId;
use crate::base::text::{clip, is_longer_than};
use crate::protocol::NoticeKind;
use crate::store::outbox::{Draft, Wording};
use crate::teams::config::NotifyLevel;
use crate::teams::context::{Event, World};
use crate::teams::prompts;
use crate::teams::runs::Run;

const PROGRESS_CHARS: usize = 3500;

/// The sentences of one request's progress notices. A run gets one notice for them all.
#[derive(Default)]
pub(crate) struct Progress(BTreeMap<RunId, Vec<String>>);

pub(super) fn note_progress<'a>(cx: &mut impl Notifies<'a>, event: &Event) {
    if let Event::RunDrained(run) = *event {
        let text = cx
            .outbox()
            .has_card(&run.to_string())
            .then(|| prompts::progress_message(cx, &cx.runs[&run]).text);
        return text.into_iter().for_each(|text| cx.close_card(run, text));
    }
    let Some((run, level, sentence)) = prompts::progress_in(cx, event) else { return };
    let is_warning = matches!(event, Event::PlanCutShort { .. } | Event::MemberUnavailable { .. });
    if cx.can_move(run)
        // A scheduled run may turn out to have nothing to say.
        && (cx.runs[&run].occasion.is_none() || level == NotifyLevel::Result)
        && cx.team_of(run).notify >= level
        && (is_warning || !has_progress_message(cx, run))
    {
        cx.progress_mut().0.entry(run).or_default().push(sentence);
    }
}

/// Posts what this request has to report.
pub(crate) fn post_progress<'a>(cx: &mut impl Notifies<'a>) {
    for run in cx.touched_runs() {
        open_progress_message(cx, run);
        if cx.outbox().is_card_behind(&run.to_string(), || prompts::progress_message(cx, &cx.runs[&run]).text)
        {
            cx.stir_card(run);
        }
    }
    for (run, sentences) in std::mem::take(&mut cx.progress_mut().0) {
        // A run that has just ended has said it all in its result.
        if cx.runs.is_working(run) {
            let news = sentences.join(" ").replace("\n ", "\n");
            let mut text = clip(&news, PROGRESS_CHARS).trim_end().to_owned();
            if is_longer_than(&news, PROGRESS_CHARS) {
                text += &format!("\n/team status {run} has the board.");
            }
            post_sentence(cx, run, NoticeKind::Progress, &text);
        }
    }
}

/// What a run's progress message is to say now. None if the run has left memory.
pub(crate) fn progress_wording(world: &World<'_>, run: &str) -> Option<Wording> {
    Some(prompts::progress_message(world, world.runs.get(&RunId::parse(run)?)?))
}

fn open_progress_message<'a>(cx: &mut impl Notifies<'a>, id: RunId) {
    if has_progress_message(cx, id) && !cx.outbox().has_card(&id.to_string()) {
        let run = &cx.runs[&id];
        let text = prompts::progress_message(cx, run).text;
        cx.open_card(Draft::of_run(
            NoticeKind::Progress,
            run.team.clone(),
            id.to_string(),
            run.origin.clone(),
            &text,
        ));
    }
}

fn has_progress_message<'a>(cx: &impl Notifies<'a>, id: RunId) -> bool {
    let Run { origin, occasion, .. } = &cx.runs[&id];
    cx.config.platforms.of(origin).edits
        && occasion.is_none()
        && cx.can_move(id)
        && cx.team_of(id).notify > NotifyLevel::Result
        && cx.outbox().can_show_progress(&id.to_string())
}
