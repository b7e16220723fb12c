//! Puts a text in the outbox, for the chat that it belongs in.

use super::Notifies;
use crate::base::ids::RunId;
use crate::protocol::{NoticeKind, Origin, OutFile};
use crate::store::outbox::Draft;
use crate::teams::runs::Run;

pub(super) fn post_sentence<'a>(cx: &mut impl Notifies<'a>, run: RunId, kind: NoticeKind, sentence: &str) {
    let text = format!("{} {run}: {sentence}", cx.runs[&run].team);
    post(cx, run, kind, &text, Vec::new());
}

/// Posts what is still worth reading when its run has ended, or has no run.
pub(super) fn post_apart<'a>(cx: &mut impl Notifies<'a>, about: String, to: &Origin, text: &str) {
    if !to.is_operator() {
        cx.post(Draft::of_message(about, to.clone(), text));
    }
}

/// Posts in the conversation that started the run. A terminal has none, and follows the views instead.
pub(super) fn post<'a>(
    cx: &mut impl Notifies<'a>,
    run: RunId,
    kind: NoticeKind,
    text: &str,
    files: Vec<OutFile>,
) {
    let Run { team, origin, .. } = &cx.runs[&run];
    if !origin.is_operator() {
        cx.post(Draft::of_run(kind, team.clone(), run.to_string(), origin.clone(), text).with_files(files));
    }
}
