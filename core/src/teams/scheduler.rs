//! Turns duties into wakes. It runs at the end of every transaction, over the runs that changed.

use std::collections::BTreeSet;

use super::config::{Member, NotifyLevel, Team};
use super::ids::{AttemptId, RunId};
use super::state::{Author, Duty, DutyState, Job, Rank, Run, Said, Session, Spawned, Turn, Waiting};
use super::status::Status;
use super::tx::Tx;
use crate::base::limits::MESSAGE_WAKES_PER_RUN;
use crate::base::name::Name;
use crate::base::text::one_line;
use crate::protocol::view::TurnRecord;
use crate::protocol::{Effect, WakeReason};

/// How many failures and questions one briefing puts before the orchestrator.
const DECISIONS_PER_TURN: usize = 20;

impl Tx<'_> {
    pub(super) fn settle(&mut self) {
        let author = std::mem::replace(&mut self.author, Author::Engine);
        let mut teams = BTreeSet::new();
        for run in self.touched_runs() {
            teams.insert(self.state.runs[&run].team.clone());
            if self.can_move(run) {
                self.give_up_on_late_words(run);
            }
            if self.can_move(run) {
                self.end_pauses(run);
                self.steer(run);
            }
        }
        let config = self.config;
        for team in teams.iter().filter_map(|name| config.teams.get(name)) {
            team.members.iter().for_each(|member| self.fill_free_turns(team, member, None));
        }
        for run in self.touched_runs() {
            if self.can_move(run) {
                self.fill_spawned_turns(run);
                self.announce_holds(run);
                self.stop_if_unaffordable(run);
            }
            if self.can_move(run) {
                self.wind_clock(run);
            }
        }
        self.author = author;
    }

    pub(super) fn touched_runs(&self) -> BTreeSet<RunId> {
        let state = &self.state;
        let runs = state.runs.touched().map(|run| run.id).chain(state.tasks.touched().map(|task| task.run));
        let runs = runs.chain(state.duties.touched().map(|duty| duty.run));
        let runs = runs.chain(state.sessions.touched().map(|session| session.run));
        runs.filter(|run| state.runs.get(run).is_some()).collect()
    }

    /// Calls the orchestrator when it is needed, or ends a peer run that can go no further.
    fn steer(&mut self, run: RunId) {
        let agenda = self.agenda(run);
        let Some(lead) = &self.team_of(run).orchestrator else {
            if agenda.is_some() {
                self.close_run(run, None);
            }
            return;
        };
        let job = Job::Lead(run);
        match (agenda, self.state.duties.get(&job).map_or(DutyState::Parked, |duty| duty.state)) {
            (Some(agenda), DutyState::Parked) => self.enqueue(job, run, lead, agenda),
            (None, DutyState::Queued | DutyState::Delayed(_)) => self.park(&job),
            _ => {}
        }
    }

    /// What the run needs from an orchestrator now.
    pub(super) fn agenda(&self, run: RunId) -> Option<WakeReason> {
        let tasks = self.state.tasks.by();
        if !tasks.run.any(&run) {
            Some(WakeReason::Plan)
        } else if tasks.for_orchestrator.any(&run) {
            Some(WakeReason::Decide)
        } else if self.state.runs[&run].plan_is_open {
            Some(WakeReason::Plan)
        } else {
            let is_over = tasks.active(run).next().is_none() && !tasks.awaiting_words.any(&run);
            is_over.then_some(WakeReason::WrapUp)
        }
    }

    /// Queues a duty afresh. It keeps its session if it stays with the same member.
    pub(super) fn enqueue(&mut self, job: Job, run: RunId, member: &Name, cue: WakeReason) {
        let attempt =
            self.state.duties.get(&job).filter(|duty| duty.member == *member).and_then(|duty| duty.attempt);
        let (team, member) = (self.state.runs[&run].team.clone(), member.clone());
        self.state.duties.put(Duty {
            job,
            run,
            team,
            member,
            state: DutyState::Queued,
            attempt,
            cue,
            failures: 0,
            said: Said::default(),
        });
    }

    pub(super) fn park(&mut self, job: &Job) {
        if self.state.duties.get(job).is_some_and(|duty| duty.state != DutyState::Parked) {
            self.state.duties.update(job, |duty| duty.state = DutyState::Parked);
        }
    }

    /// Removes a duty, and replaces the attempt that was opened for it.
    pub(super) fn dismiss(&mut self, job: &Job) {
        let attempt = self.state.duties.get(job).and_then(|duty| duty.attempt);
        self.state.duties.remove(job);
        if let Some(attempt) = attempt.filter(|attempt| self.state.sessions[attempt].job == *job) {
            self.replace_attempt(attempt);
        }
    }

    fn fill_spawned_turns(&mut self, run: RunId) {
        for member in self.state.spawned_in(run).map(Spawned::member).collect::<Vec<_>>() {
            self.fill_free_turns(self.team_of(run), &member, Some(run));
        }
    }

    /// A spawned member belongs to `only_run`, and shares nothing with one of its name in another.
    fn fill_free_turns(&mut self, team: &Team, member: &Member, only_run: Option<RunId>) {
        self.start_waiting_checks(team, member, only_run);
        let seat = (team.name.clone(), member.name.clone());
        if !self.state.duties.by().queue.any(&seat)
            || self.is_held(&team.name, &member.name)
            || self.is_kept_for_check(team, member, only_run)
        {
            return;
        }
        // Otherwise each request would walk the whole queue of a run that can start nothing.
        while self.state.runs.by().working.iter(&team.name).any(|run| self.may_wake_in(*run, &member.name)) {
            let running = match only_run {
                Some(run) => self.turns_of(run, &member.name).len(),
                None => self.state.sessions.by().running_for_seat.count(&seat),
            };
            let is_own = |job: &Job| only_run.is_none_or(|run| self.state.duties[job].run == run);
            let can_start =
                |job: &&Job| is_own(job) && self.can_start(job) && (running == 0 || !job.is_mail());
            let queue =
                self.state.duties.by().queue.iter(&seat).take_while(|_| running < member.max_parallel);
            let Some(job) = { queue }.find(can_start).cloned() else { return };
            match &job {
                Job::Mail(run, _) if !self.mail_is_worth_a_turn(*run, member) => self.park(&job),
                _ => self.wake(team, member, &job),
            }
        }
    }

    fn can_start(&self, job: &Job) -> bool {
        let duty = &self.state.duties[job];
        let is_mid_turn = duty.attempt.is_some_and(|attempt| self.state.sessions[&attempt].running.is_some());
        let is_early = matches!(job, Job::Work(id) if self.awaits_input(*id));
        !is_mid_turn && !is_early && self.may_wake_in(duty.run, &duty.member)
    }

    fn may_wake_in(&self, run: RunId, member: &Name) -> bool {
        let Run { paused, awaits_config, .. } = &self.state.runs[&run];
        !awaits_config && !paused.contains_key(member) && self.can_afford_turn(run)
    }

    fn mail_is_worth_a_turn(&self, run: RunId, member: &Member) -> bool {
        let has_mail = self.unread(run, &member.name).any(|message| message.direct && message.run == run);
        has_mail && !member.is_bare() && self.state.runs[&run].message_wakes < MESSAGE_WAKES_PER_RUN
    }

    fn wake(&mut self, team: &Team, member: &Member, job: &Job) {
        let Duty { run, cue, attempt, .. } = self.state.duties[job].clone();
        let reason = match (job, self.agenda(run), cue) {
            // It has yet to be given the digest, whatever it was to be reminded of.
            (Job::Lead(_), Some(WakeReason::WrapUp), _) if !self.state.runs[&run].wrapping_up => {
                WakeReason::WrapUp
            }
            (Job::Lead(_), _, WakeReason::Nudge) => cue,
            (Job::Lead(_), Some(agenda), _) => agenda,
            _ => cue,
        };
        let attempt = attempt.unwrap_or_else(|| self.open_attempt(run, member, job));
        self.start_turn(team, attempt, job, reason);
        self.state.duties.update(job, |duty| {
            (duty.state, duty.attempt, duty.cue) = (DutyState::Active, Some(attempt), reason);
        });
        self.begin_job(job);
        let (message, system) = self.brief(team, member, job, reason);
        self.mark_briefed(attempt, job);
        // Any briefing carries the member's mail, so no separate turn is owed for it.
        if !job.is_mail() {
            self.park(&Job::Mail(run, member.name.clone()));
        }
        let session = &self.state.sessions[&attempt];
        self.effects.push(Effect::Wake {
            id: session.turn_id(self.ledger),
            to: session.address(),
            reason,
            run: run.to_string(),
            task: job.task().map(String::from),
            attempt: attempt.to_string(),
            agent: session.agent.clone(),
            session: session.host_key(self.ledger),
            message,
            system,
            launch: member.launch(),
        });
    }

    fn open_attempt(&mut self, run: RunId, member: &Member, job: &Job) -> AttemptId {
        let id = AttemptId(self.ledger.attempts.next());
        self.state.sessions.put(Session {
            id,
            run,
            team: self.state.runs[&run].team.clone(),
            member: member.name.clone(),
            agent: member.agent.clone(),
            rank: Rank::of(member),
            job: job.clone(),
            turns: 0,
            turns_counted: 0,
            running: None,
            latest: None,
            spent_ms: 0,
            last_words: None,
            instructions_seen: 0,
            replaced: false,
        });
        id
    }

    fn start_turn(&mut self, team: &Team, attempt: AttemptId, job: &Job, reason: WakeReason) {
        let now = self.ledger.uptime;
        let Session { run, member, .. } = self.state.sessions[&attempt].clone();
        self.state.runs.update(&run, |run| run.usage.entry(member.clone()).or_default().turns += 1);
        let record = TurnRecord {
            number: self.state.runs[&run].total_usage().turns,
            member: member.to_string(),
            reason,
            task: job.task().map(String::from),
            started_at: self.ledger.now,
            ended_at: None,
            end: None,
            tokens: 0,
        };
        self.state.sessions.update(&attempt, |session| {
            if reason != WakeReason::Nudge {
                session.spent_ms = 0;
            }
            let left = team.workflow.task_timeout_ms.map(|ms| ms.saturating_sub(session.spent_ms));
            session.running = Some(Turn { started: now, deadline: left.map(|ms| now.plus(ms)) });
            session.turns += 1;
            session.latest = Some(record);
        });
    }

    /// Records what a turn that is about to start takes on.
    fn begin_job(&mut self, job: &Job) {
        match *job {
            Job::Work(id) if self.task(id).status != Status::Working => {
                let task = self.task(id);
                let started =
                    format!("{} started {id} ({}).", task.assignee, one_line(&task.description, 60));
                self.report(task.run, NotifyLevel::All, started);
                self.move_task(id, Status::Working, "its assignee was woken");
            }
            Job::Lead(run) => {
                let agenda = self.agenda(run);
                self.state.runs.update(&run, |run| {
                    run.wrapping_up = agenda == Some(WakeReason::WrapUp);
                    run.replanning = run.wrapping_up || agenda == Some(WakeReason::Decide);
                });
                for id in self.state.tasks.by().for_orchestrator.all(&run).iter().take(DECISIONS_PER_TURN) {
                    self.state
                        .tasks
                        .update(id, |task| task.waiting = Some(Waiting::Orchestrator { told: true }));
                }
            }
            Job::Mail(run, _) => self.state.runs.update(&run, |run| run.message_wakes += 1),
            Job::Work(_) | Job::Review(_) | Job::Reply(_) => {}
        }
    }
}
