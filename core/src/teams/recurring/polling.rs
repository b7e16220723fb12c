//! The end of a schedule's `only_if`.

use super::StartsRuns;
use super::firing::{poll_id, start, tend};
use super::outcomes::{fail, record};
use crate::base::limits::COMMAND_OUTPUT_BYTES;
use crate::base::name::Name;
use crate::base::text::{one_line, tail};
use crate::protocol::view::ScheduleOutcome;
use crate::protocol::{CheckOutcome, Effect};
use crate::teams::context::{DirectsHost, WritesSchedules};

/// The host reports on a check, which may be another's.
pub(crate) fn end_poll<'a>(cx: &mut impl StartsRuns<'a>, check: &str, outcome: CheckOutcome, output: &str) {
    let serial = cx.ledger().id_in(check).and_then(|id| id.strip_prefix("poll-")?.parse().ok());
    if let Some(name) = serial.and_then(|serial| cx.timetable.by().poll.iter(&serial).next().cloned()) {
        cx.timetable_mut().edit(&name, |entry| entry.poll = None);
        conclude(cx, &name, outcome, output);
    }
}

pub(crate) fn time_out_poll<'a>(cx: &mut impl StartsRuns<'a>, name: &Name) {
    cancel_poll(cx, name);
    conclude(cx, name, CheckOutcome::Unclear, "It timed out.");
}

/// Its time stays due.
pub(super) fn cancel_poll<'a>(cx: &mut (impl WritesSchedules<'a> + DirectsHost<'a>), name: &Name) {
    if let Some(poll) = cx.timetable[name].poll {
        cx.add_effect(Effect::CancelCheck { id: poll_id(cx, poll.serial) });
        cx.timetable_mut().edit(name, |entry| entry.poll = None);
    }
}

fn conclude<'a>(cx: &mut impl StartsRuns<'a>, name: &Name, outcome: CheckOutcome, output: &str) {
    let Some(schedule) = cx.config.teams.schedules.valid.get(name) else { return };
    cx.timetable_mut().edit(name, |entry| entry.restarts = 0);
    let said = one_line(tail(output, 300), 320);
    let failure = match outcome {
        CheckOutcome::Passed if output.len() <= COMMAND_OUTPUT_BYTES => {
            start(cx, schedule, Some(output));
            return tend(cx, name);
        }
        CheckOutcome::Failed => None,
        CheckOutcome::Passed => Some("Its only_if printed more than 256 KiB.".to_owned()),
        CheckOutcome::NotStarted => Some(format!("Its only_if could not start: {said}")),
        CheckOutcome::Unclear => Some(format!("Its only_if gave no answer: {said}")),
    };
    cx.timetable_mut().edit(name, |entry| entry.due = entry.due.split_off(1));
    match failure {
        Some(cause) => fail(cx, schedule, &cause, true),
        None => {
            cx.timetable_mut().edit(name, |entry| entry.failed_starts = 0);
            let said = if said.is_empty() { said } else { format!(" It said: {said}") };
            record(
                cx,
                name,
                ScheduleOutcome::NothingToDo,
                &format!("Its only_if found nothing to do.{said}"),
            );
        }
    }
    tend(cx, name);
}
