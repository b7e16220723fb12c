//! Starts one turn.

use super::outages::begin_probe;
use crate::base::ids::AttemptId;
use crate::protocol::view::TurnRecord;
use crate::protocol::{Effect, Launch, WakeReason};
use crate::teams::config::{Member, Team};
use crate::teams::context::{Event, TakesTurns, World, WritesRuns, WritesTasks, WritesTurns};
use crate::teams::prompts::{self, Briefing, Shown};
use crate::teams::tasks::{Edit, Status, Transition};
use crate::teams::terms::Job;
use crate::teams::turns::Duty;
use crate::teams::{recording, workflow};

pub(super) fn wake<'a>(cx: &mut impl TakesTurns<'a>, team: &Team, member: &Member, job: &Job) {
    let duty = cx.duties[job].clone();
    let (run, reason) = (duty.run, reason_for(cx, &duty));
    let attempt = duty.attempt.unwrap_or_else(|| {
        let id = cx.journal_mut().next_attempt_id();
        cx.sessions_mut().open(id, &duty, member);
        id
    });
    start_turn(cx, team, attempt, job, reason);
    begin_probe(cx, member, attempt);
    begin_job(cx, job);
    let Briefing { message, system, shown } = prompts::brief(cx, team, member, job, reason);
    mark_briefed(cx, attempt, job, shown);
    recording::record_briefing(cx, run, &system, &message);
    // Any briefing carries the member's mail, so no separate turn is owed for it.
    if !job.is_mail() {
        cx.duties_mut().park(&Job::Mail(run, member.name.clone()));
    }
    let session = &cx.sessions[&attempt];
    let wake = Effect::Wake {
        id: session.turn_id(cx.ledger()),
        to: session.address(),
        reason,
        run: run.to_string(),
        task: job.task().map(String::from),
        attempt: attempt.to_string(),
        agent: session.agent.clone(),
        session: session.host_key(cx.ledger()),
        message,
        system,
        launch: launch_for(cx, member, job),
    };
    cx.add_effect(wake);
}

fn launch_for(world: &World<'_>, member: &Member, job: &Job) -> Option<Launch> {
    let place = world.place_of(world.duties[job].run, job).filter(|_| !member.is_bare());
    let folder = place.and_then(|place| world.worktrees.folder_of(place)).map(str::to_owned);
    let extends = world.team_of(world.duties[job].run).workflow.extends_on_progress;
    let is_extensible = (extends && matches!(job, Job::Work(_)) && !member.forgets()).then_some(true);
    let attached =
        world.runs[&world.duties[job].run].attachments.on_disk(world.archive).filter(|_| !member.is_bare());
    Some(Launch { folder, is_extensible, attached, ..member.launch().unwrap_or_default() })
        .filter(|it| *it != Launch::default())
}

fn reason_for(world: &World<'_>, Duty { job, run, cue, .. }: &Duty) -> WakeReason {
    match (job, workflow::agenda(world, *run), *cue) {
        // It has yet to be given the digest, whatever it was to be reminded of.
        (Job::Lead(_), Some(WakeReason::WrapUp), _) if !world.runs[run].wrapping_up => WakeReason::WrapUp,
        (Job::Lead(_), _, WakeReason::Nudge) => *cue,
        (Job::Lead(_), Some(agenda), _) => agenda,
        _ => *cue,
    }
}

fn start_turn<'a>(
    cx: &mut (impl WritesRuns<'a> + WritesTurns<'a>),
    team: &Team,
    attempt: AttemptId,
    job: &Job,
    reason: WakeReason,
) {
    let (run, member, now) = (cx.sessions[&attempt].run, cx.sessions[&attempt].member.clone(), cx.uptime());
    cx.runs_mut().count_turn(run, &member);
    let record = TurnRecord {
        number: cx.runs[&run].total_usage().turns,
        member: member.to_string(),
        reason,
        task: job.task().map(String::from),
        took_up: None,
        attempt: Some(attempt.to_string()),
        started_at: cx.now(),
        ended_at: None,
        end: None,
        tokens: 0,
        cached_tokens: None,
        usd: None,
        is_partial: None,
    };
    cx.sessions_mut().start_turn(attempt, record, team.workflow.task_timeout_ms, now);
    cx.duties_mut().activate(job, attempt, reason);
}

/// Records what a turn that is about to start takes on.
fn begin_job<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), job: &Job) {
    match *job {
        Job::Work(id) if cx.task(id).status != Status::Working => cx.move_task(id, Transition::Start),
        Job::Lead(run) => {
            let agenda = workflow::agenda(cx, run);
            cx.runs_mut().begin_leading(run, agenda);
            workflow::put_before_orchestrator(cx, run);
        }
        Job::Mail(run, _) => cx.runs_mut().count_message_wake(run),
        Job::Work(_) | Job::Review(_) | Job::Reply(_) => {}
    }
}

/// Records what a briefing holds: the run's instructions, its task's notes, mail and learnings.
fn mark_briefed<'a>(cx: &mut impl TakesTurns<'a>, attempt: AttemptId, job: &Job, shown: Shown) {
    let run = cx.sessions[&attempt].run;
    let given = cx.runs[&run].instructions.len();
    cx.sessions_mut().set_instructions_seen(attempt, given);
    if let Job::Work(id) = *job
        && cx.task(id).notes.iter().any(|note| !note.is_seen)
    {
        cx.edit_task(id, Edit::NotesSeen(usize::MAX));
    }
    cx.announce(Event::MailShown { attempt, whole: shown.whole_mail, in_part: shown.previewed_mail });
    if shown.has_new_learnings {
        let up_to = cx.journal_mut().next_serial();
        cx.runs_mut().mark_learnings_told(run, up_to);
    }
}
