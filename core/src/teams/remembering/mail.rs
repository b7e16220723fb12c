//! When mail counts as read, and when it and the topics' backlog are dropped.

use crate::teams::context::{Event, WritesMail};

pub(crate) fn keep_mail_in_step<'a>(cx: &mut impl WritesMail<'a>, event: &Event) {
    match *event {
        Event::MailShown { attempt, ref whole, ref in_part } => {
            whole.iter().for_each(|serial| cx.mail_mut().mark_shown(*serial, attempt));
            in_part.iter().for_each(|serial| cx.mail_mut().mark_previewed(*serial));
        }
        Event::TurnConcluded { attempt, is_forgotten: false } => cx.mail_mut().remove_shown(attempt),
        Event::TurnConcluded { attempt, .. } | Event::AttemptReplaced(attempt) => {
            cx.mail_mut().restore_shown(attempt);
        }
        // Its mail goes with it, or a later member of that name would read it.
        Event::MemberLeaving { run, ref name } => {
            for serial in Vec::from_iter(cx.unread(run, name).map(|message| message.serial)) {
                cx.mail_mut().remove(serial);
            }
        }
        Event::RunDrained(run) => {
            for serial in cx.mail.outdated_by(&cx.runs[&run], &cx.runs) {
                cx.mail_mut().remove(serial);
            }
        }
        Event::RunOpening(ref team) => {
            let is_kept = cx.config.teams.get(team).is_some_and(|team| team.memory.events_outlive_runs);
            if !is_kept && !cx.runs.by().working.any(team) {
                for dropped in cx.topics_mut().clear(team) {
                    cx.mail_mut().unpublish(&dropped.text);
                }
            }
        }
        _ => {}
    }
}
