//! The end of a turn. Whatever it left open is nudged once, and then counts as a setback.

use super::attempts::record_turn;
use super::last_words::{keep_words, keep_words_of_resumed, take_reply};
use super::leading::{conclude_lead, fail_unplanned};
use super::outages::{note_answer, wait_out};
use super::setbacks::{Setback, fail_attempt, fail_duties};
use super::unseen::has_unseen;
use crate::base::ids::{AttemptId, RunId, TaskId};
use crate::base::reading::{Flaw, LastWords, ProviderError};
use crate::base::text::one_line;
use crate::feature::tools::read_last_words;
use crate::protocol::view::TurnEnd;
use crate::protocol::{ToolCall, TurnOutcome, WakeReason};
use crate::teams::config::Manner;
use crate::teams::context::{Event, TakesTurns, World, WritesCosts, WritesTurns};
use crate::teams::tasks::{Status, Waiting};
use crate::teams::terms::{Charge, Job};
use crate::teams::turns::Session;
use crate::teams::{accounting, recording, workflow};

/// The host's report on a turn.
pub(crate) struct TurnReport<'r> {
    pub outcome: TurnOutcome,
    /// The model's last words, or the cause of the error.
    pub text: &'r str,
    pub charge: Charge,
    /// Where a command-line member worked.
    pub folder: Option<&'r str>,
    pub calls: Option<&'r [ToolCall]>,
}

pub(crate) fn end_turn<'a>(
    cx: &mut (impl TakesTurns<'a> + WritesCosts<'a>),
    id: &str,
    report: &TurnReport<'_>,
) {
    let Some((attempt, number)) = Session::parse_turn_id(id, cx.ledger()) else { return };
    let TurnReport { outcome, text, charge, calls, .. } = *report;
    let is_awaited =
        |session: &&Session| session.turns == number && session.turns_counted < number && !session.replaced;
    let Some(Session { run, member, latest, .. }) = cx.sessions.get(&attempt).filter(is_awaited).cloned()
    else {
        // An aborted turn still has a cost, but its work has been dealt with.
        if let Some(turn) = accounting::book_late_report(cx, (attempt, number), charge) {
            recording::record_ending(cx, turn, calls, text);
        }
        return;
    };
    latest.iter().for_each(|turn| recording::record_ending(cx, (run, turn.number), calls, text));
    let (is_ok, now) = (matches!(outcome, TurnOutcome::Ok | TurnOutcome::CutOff), cx.uptime());
    let error = (outcome == TurnOutcome::Error).then(|| ProviderError::read(text, cx.now())).flatten();
    accounting::book_turn(cx, attempt, charge, error.is_some());
    record_turn(cx, attempt, if is_ok { TurnEnd::Ok } else { TurnEnd::Error }, charge);
    cx.sessions_mut().end_turn(attempt, now);
    cx.runs_mut().set_restarts(run, 0);
    match outcome {
        TurnOutcome::Ok | TurnOutcome::CutOff => {
            note_answer(cx, attempt);
            conclude_turn(cx, attempt, report);
        }
        TurnOutcome::Error => {
            let cause = one_line(text, 500);
            if !error.is_some_and(|error| wait_out(cx, attempt, error, (&cause, charge.tokens > 0))) {
                fail_attempt(cx, attempt, &Setback::Error(&format!("the turn failed: {cause}")));
            }
        }
        TurnOutcome::NotStarted => {
            let cause = format!("{member} cannot start: {}", one_line(text, 500));
            cx.log_run(run, "member_unavailable", &cause);
            cx.announce(Event::MemberUnavailable { run, cause: cause.clone() });
            fail_attempt(cx, attempt, &Setback::Lasting(&cause));
        }
    }
}

fn conclude_turn<'a>(cx: &mut impl TakesTurns<'a>, attempt: AttemptId, report: &TurnReport<'_>) {
    let Session { run, ref member, .. } = cx.sessions[&attempt];
    let member = cx.runs.is_working(run).then(|| cx.members.member(cx.team_of(run), run, member)).flatten();
    let Some(member) = member else { return remember_turn(cx, attempt, "") };
    let mut words = read_last_words(report.text, !member.is_bare());
    words.flaw = (report.outcome == TurnOutcome::CutOff).then_some(Flaw::CutOff).or(words.flaw);
    keep_words_of_resumed(cx, attempt, &words.text);
    workflow::add_late_words(cx, attempt, &words);
    take_reply(cx, attempt, &member, &words, report.folder);
    remember_turn(cx, attempt, &words.text);
    for job in cx.duties.active_in(attempt) {
        // Settling one duty can end the others.
        if cx.duties.is_active(&job) {
            conclude_duty(cx, attempt, job, &words, member.manner);
        }
    }
}

/// A command-line member's next turn is a new process, so if it has work to go on with, it is shown its mail
/// again, and its own last words.
fn remember_turn<'a>(cx: &mut impl WritesTurns<'a>, attempt: AttemptId, last_words: &str) {
    let session = &cx.sessions[&attempt];
    let member = cx.config.teams.get(&session.team).and_then(|team| team.member(&session.member));
    let forgets = member.is_some_and(|member| member.cli().is_some());
    let is_forgotten = forgets && cx.duties.by().attempt.iter(&attempt).any(|job| is_unfinished(cx, job));
    cx.announce(Event::TurnConcluded { attempt, is_forgotten });
    if forgets {
        cx.sessions_mut().keep_last_words(attempt, last_words);
    }
}

fn is_unfinished(world: &World<'_>, job: &Job) -> bool {
    match job {
        Job::Work(id) => !world.task(*id).status.has_ended() && world.task(*id).status != Status::InReview,
        Job::Lead(run) => !world.tasks.by().run.any(run),
        Job::Review(_) | Job::Reply(_) => world.duties.is_active(job),
        Job::Mail(..) => false,
    }
}

fn conclude_duty<'a>(
    cx: &mut impl TakesTurns<'a>,
    attempt: AttemptId,
    job: Job,
    words: &LastWords,
    manner: Manner,
) {
    keep_words(cx, &job, &words.text);
    let was_nudged = cx.duties[&job].cue == WakeReason::Nudge;
    let cause = |usual| words.flaw.map_or(usual, Flaw::cause);
    let must_try_again = !was_nudged && words.flaw == Some(Flaw::WrittenCall);
    match job {
        Job::Mail(..) => cx.duties_mut().park(&job),
        // Its summing-up has yet to take in the latest instruction.
        Job::Lead(run) if cx.runs[&run].wrapping_up && has_unseen(cx, attempt, None, false) => {
            cx.duties_mut().requeue(&job, WakeReason::WrapUp);
        }
        Job::Lead(run)
            if (cx.tasks.by().run.any(&run) || cx.runs[&run].wrapping_up)
                && !(must_try_again && is_expected(cx, run)) =>
        {
            conclude_lead(cx, run, words.answer().filter(|_| manner == Manner::Replies).ok_or(None));
        }
        _ if !was_nudged => cx.duties_mut().requeue(&job, WakeReason::Nudge),
        Job::Lead(run) => fail_unplanned(cx, run, cause("it ended two turns without a plan")),
        Job::Review(task) => workflow::ask_person_to_approve(cx, task, Some("it did not decide")),
        Job::Reply(task) => workflow::leave_unanswered(cx, task, "it ended two turns without one"),
        Job::Work(id) => {
            let misfit = cx
                .task(id)
                .flow
                .misfit
                .as_ref()
                .map(|misfit| format!("its reply breaks the schema. {misfit}"));
            let cause = misfit.as_deref().unwrap_or(cause("it ended two turns without reporting"));
            fail_duties(cx, attempt, &[job], &Setback::Stall(cause));
        }
    }
}

/// Whether the orchestrator has yet to sum up, or to decide on what it was told of.
fn is_expected(world: &World<'_>, run: RunId) -> bool {
    let is_told = |id: &TaskId| world.task(*id).waiting == Some(Waiting::Orchestrator { told: true });
    world.runs[&run].wrapping_up || world.tasks.by().for_orchestrator.iter(&run).any(is_told)
}
