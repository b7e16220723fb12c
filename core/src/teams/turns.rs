//! The end of a turn. Whatever it left open is nudged once, then retried, then escalated.

use super::config::{Manner, NotifyLevel};
use super::ids::{AttemptId, RunId, TaskId};
use super::state::{Duty, DutyState, Job, RunStatus, Said, Session, Waiting};
use super::status::Status;
use super::tx::Tx;
use crate::base::reading::{Flaw, LastWords};
use crate::base::text::{clip, count, one_line};
use crate::base::time::back_off_ms;
use crate::feature::tools::read_last_words;
use crate::protocol::view::TurnEnd;
use crate::protocol::{Effect, TurnOutcome, WakeReason};

/// How an attempt came to nothing.
pub(super) enum Setback<'a> {
    /// The host or provider failed, and may need time to recover.
    Error(&'a str),
    /// The member went quiet, or ran out of time.
    Stall(&'a str),
    /// The member cannot run until a person mends something.
    Lasting(&'a str),
}

impl Tx<'_> {
    pub fn end_turn(
        &mut self,
        id: &str,
        outcome: TurnOutcome,
        text: &str,
        tokens: u64,
        folder: Option<&str>,
    ) {
        let Some((attempt, number)) = Session::parse_turn_id(id, self.ledger) else { return };
        let is_news = |session: &&Session| session.turns == number && session.turns_counted < number;
        let Some(session) = self.state.sessions.get(&attempt).filter(is_news).cloned() else { return };
        self.state.sessions.update(&attempt, |session| session.turns_counted = number);
        self.state.runs.update(&session.run, |run| {
            let usage = run.usage.entry(session.member.clone()).or_default();
            usage.tokens = usage.tokens.saturating_add(tokens);
        });
        self.record_turn(
            attempt,
            if matches!(outcome, TurnOutcome::Ok | TurnOutcome::CutOff) {
                TurnEnd::Ok
            } else {
                TurnEnd::Error
            },
            tokens,
        );
        // An aborted turn still cost its tokens, but its work has been dealt with.
        let Some(turn) = session.running else { return };
        let spent = self.ledger.uptime.since(turn.started);
        self.state.sessions.update(&attempt, |session| {
            session.running = None;
            session.spent_ms += spent;
        });
        match outcome {
            TurnOutcome::Ok | TurnOutcome::CutOff => {
                self.conclude_turn(attempt, text, outcome == TurnOutcome::CutOff, folder);
            }
            TurnOutcome::Error => {
                let cause = format!("the turn failed: {}", one_line(text, 500));
                self.fail_attempt(attempt, &Setback::Error(&cause));
            }
            TurnOutcome::NotStarted => {
                let cause = format!("{} cannot start: {}", session.member, one_line(text, 500));
                self.log_run(session.run, "member_unavailable", &cause);
                self.report(session.run, NotifyLevel::Milestones, cause.clone());
                self.fail_attempt(attempt, &Setback::Lasting(&cause));
            }
        }
    }

    /// Ends a turn through no fault of the member's, so it uses up no attempt.
    pub(super) fn interrupt(&mut self, attempt: AttemptId, note: &str) {
        let jobs = self.state.duties.by().attempt.all(&attempt);
        self.replace_attempt(attempt);
        for job in jobs {
            if let Job::Work(id) = job
                && self.task(id).status == Status::Working
            {
                self.state.tasks.update(&id, |task| task.message = Some(note.into()));
                self.move_task(id, Status::Pending, note);
            }
        }
    }

    pub(super) fn active_duties(&self, attempt: AttemptId) -> Vec<Job> {
        let mut jobs = self.state.duties.by().attempt.all(&attempt);
        jobs.retain(|job| self.is_active(job));
        jobs
    }

    fn is_active(&self, job: &Job) -> bool {
        self.state.duties.get(job).is_some_and(|duty| duty.state == DutyState::Active)
    }

    /// Counts the mail that a turn was shown as read. A command-line member's next turn is a new
    /// process, so if it has work to go on with, it is shown that mail again, and its own last words.
    fn remember_turn(&mut self, attempt: AttemptId, last_words: &str) {
        let session = &self.state.sessions[&attempt];
        let member = self.config.teams.get(&session.team).and_then(|team| team.member(&session.member));
        let forgets = member.is_some_and(|member| member.cli().is_some());
        let goes_on =
            forgets && self.state.duties.by().attempt.iter(&attempt).any(|job| self.is_unfinished(job));
        for message in self.state.messages.by().shown_in.all(&attempt) {
            match goes_on {
                true => self.state.messages.update(&message, |message| message.shown_in = None),
                false => self.state.messages.remove(&message),
            }
        }
        if forgets {
            self.state
                .sessions
                .update(&attempt, |session| session.last_words = Some(clip(last_words, 8000).into()));
        }
    }

    fn is_unfinished(&self, job: &Job) -> bool {
        match job {
            Job::Work(id) => !self.task(*id).status.has_ended() && self.task(*id).status != Status::InReview,
            Job::Lead(run) => !self.state.tasks.by().run.any(run),
            Job::Review(_) | Job::Reply(_) => self.is_active(job),
            Job::Mail(..) => false,
        }
    }

    fn conclude_turn(&mut self, attempt: AttemptId, text: &str, is_cut_off: bool, folder: Option<&str>) {
        let Session { run, member, .. } = self.state.sessions[&attempt].clone();
        let member =
            self.is_working(run).then(|| self.state.member(self.team_of(run), run, &member)).flatten();
        let Some(member) = member else { return self.remember_turn(attempt, "") };
        let mut words = read_last_words(text, !member.is_bare());
        words.flaw = is_cut_off.then_some(Flaw::CutOff).or(words.flaw);
        self.keep_words_of_resumed(attempt, &words.text);
        self.add_late_words(attempt, &words);
        self.take_reply(attempt, &member, &words, folder);
        self.remember_turn(attempt, &words.text);
        for job in self.active_duties(attempt) {
            // Settling one duty can end the others.
            if self.is_active(&job) {
                self.conclude_duty(attempt, job, &words, member.manner);
            }
        }
    }

    fn conclude_duty(&mut self, attempt: AttemptId, job: Job, words: &LastWords, manner: Manner) {
        self.keep_words(&job, &words.text);
        let was_nudged = self.state.duties[&job].cue == WakeReason::Nudge;
        let cause = |usual| words.flaw.map_or(usual, Flaw::cause);
        let must_try_again = !was_nudged && words.flaw == Some(Flaw::WrittenCall);
        match job {
            Job::Mail(..) => self.park(&job),
            // Its summing-up has yet to take in the latest instruction.
            Job::Lead(run) if self.state.runs[&run].wrapping_up && self.has_unseen(attempt, None, false) => {
                self.state
                    .duties
                    .update(&job, |duty| (duty.state, duty.cue) = (DutyState::Queued, WakeReason::WrapUp));
            }
            Job::Lead(run)
                if self.state.tasks.by().run.any(&run) && !(must_try_again && self.is_expected(run)) =>
            {
                self.conclude_lead(run, words.answer().filter(|_| manner == Manner::Replies));
            }
            _ if !was_nudged => self.state.duties.update(&job, |duty| {
                (duty.state, duty.cue) = (DutyState::Queued, WakeReason::Nudge);
            }),
            Job::Lead(run) => self.fail_unplanned(run, cause("it ended two turns without a plan")),
            Job::Review(task) => self.ask_person_to_approve(task, Some("it did not decide")),
            Job::Reply(task) => self.leave_unanswered(task, "it ended two turns without one"),
            Job::Work(_) => {
                self.fail_attempt_with(
                    attempt,
                    vec![job],
                    &Setback::Stall(cause("it ended two turns without reporting")),
                );
            }
        }
    }

    /// Whether the orchestrator has yet to sum up, or to decide on what it was told of.
    fn is_expected(&self, run: RunId) -> bool {
        let is_told = |id: &TaskId| self.task(*id).waiting == Some(Waiting::Orchestrator { told: true });
        self.state.runs[&run].wrapping_up || self.state.tasks.by().for_orchestrator.iter(&run).any(is_told)
    }

    /// The orchestrator's turn is over, so what it did not decide is decided for it.
    fn conclude_lead(&mut self, run: RunId, reply: Option<&str>) {
        let job = Job::Lead(run);
        self.close_plan(run);
        match reply {
            _ if !self.state.runs[&run].wrapping_up => {
                let said = self.said_for(&job);
                self.state
                    .duties
                    .update(&job, |duty| (duty.state, duty.said) = (DutyState::Parked, Said::default()));
                self.decide_by_default(run, said.as_deref());
            }
            Some(result) => self.close_run(run, Some(&self.with_said(&job, result))),
            None => self.close_without_result(run),
        }
    }

    fn fail_unplanned(&mut self, run: RunId, cause: &str) {
        let lead = &self.state.duties[&Job::Lead(run)].member;
        self.abort_run(run, RunStatus::Failed, "run_failed", &format!("{lead} planned no tasks: {cause}"));
    }

    pub(super) fn fail_attempt(&mut self, attempt: AttemptId, setback: &Setback<'_>) {
        self.fail_attempt_with(attempt, self.active_duties(attempt), setback);
    }

    fn fail_attempt_with(&mut self, attempt: AttemptId, jobs: Vec<Job>, setback: &Setback<'_>) {
        let before: Vec<_> = jobs.iter().map(|job| self.state.duties[job].clone()).collect();
        self.replace_attempt(attempt);
        for duty in before {
            if self.state.duties.get(&duty.job).is_some_and(|duty| duty.state == DutyState::Queued) {
                self.retry_or_escalate(&duty, setback);
            }
        }
    }

    fn retry_or_escalate(&mut self, duty: &Duty, setback: &Setback<'_>) {
        let (Setback::Error(cause) | Setback::Stall(cause) | Setback::Lasting(cause)) = *setback;
        let is_lasting = matches!(setback, Setback::Lasting(_));
        let failures = duty.failures + 1;
        let is_last = is_lasting || failures >= self.team_of(duty.run).workflow.max_attempts;
        let verdict = format!("{cause} ({})", count(failures as usize, "attempt"));
        match duty.job {
            Job::Mail(..) if is_last => return self.park(&duty.job),
            Job::Work(task) if is_last => {
                self.fail_task(task, &verdict);
                if !is_lasting {
                    self.learn_from_failure(task);
                }
                return self.escalate_failure(task, true);
            }
            Job::Reply(task) if is_last => return self.leave_unanswered(task, &verdict),
            Job::Review(task) if is_last => return self.ask_person_to_approve(task, Some(&verdict)),
            Job::Lead(run) if is_last && self.state.tasks.by().run.any(&run) => {
                if self.state.runs[&run].plan_is_open {
                    let doubt = format!(
                        "The plan may be incomplete, as {} could not finish it: {verdict}.",
                        duty.member
                    );
                    self.report(run, NotifyLevel::Result, doubt);
                }
                return self.conclude_lead(run, None);
            }
            Job::Lead(run) if is_last => return self.fail_unplanned(run, &verdict),
            Job::Work(task) => {
                self.state.tasks.update(&task, |task| task.message = Some(cause.into()));
                self.move_task(task, Status::Pending, &verdict);
                if self.task(task).status == Status::Blocked {
                    return;
                }
            }
            Job::Lead(_) | Job::Reply(_) | Job::Review(_) | Job::Mail(..) => {}
        }
        let state = match setback {
            Setback::Error(_) => DutyState::Delayed(self.ledger.uptime.plus(back_off_ms(failures))),
            Setback::Stall(_) | Setback::Lasting(_) => DutyState::Queued,
        };
        self.state.duties.update(&duty.job, |duty| (duty.state, duty.failures) = (state, failures));
    }

    /// Takes away an attempt's right to act, and stops its turn. What it was in the middle of is
    /// queued for a new attempt, and the mail that it was shown is unread again.
    pub(super) fn replace_attempt(&mut self, attempt: AttemptId) {
        let session = &self.state.sessions[&attempt];
        if session.running.is_some() {
            self.effects.push(Effect::Abort {
                id: session.turn_id(self.ledger),
                to: session.address(),
                attempt: attempt.to_string(),
                session: session.host_key(self.ledger),
            });
            self.record_turn(attempt, TurnEnd::Aborted, 0);
        }
        self.state.sessions.update(&attempt, |session| (session.running, session.replaced) = (None, true));
        for message in self.state.messages.by().shown_in.all(&attempt) {
            self.state.messages.update(&message, |message| message.shown_in = None);
        }
        for job in self.state.duties.by().attempt.all(&attempt) {
            self.state.duties.update(&job, |duty| {
                duty.attempt = None;
                if duty.state == DutyState::Active {
                    duty.state = DutyState::Queued;
                }
                // A new session has no earlier turn to be reminded of.
                if duty.cue == WakeReason::Nudge {
                    duty.cue = match job {
                        Job::Lead(_) => WakeReason::Plan,
                        Job::Reply(_) => WakeReason::Question,
                        Job::Review(_) => WakeReason::Review,
                        Job::Work(_) => WakeReason::Task,
                        Job::Mail(..) => WakeReason::Message,
                    };
                }
            });
        }
    }
}
