//! Starting, looking up, steering and ending a run.

use serde_json::json;

use super::finding::{claim, select_run, team_run, working_for};
use super::planning::{list_created, require_descriptions};
use super::rights::Permit;
use super::stated;
use super::update::NOT_HANDED_IN;
use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::base::page::single;
use crate::base::reading::{NOTHING_TO_REPORT, is_nothing};
use crate::base::refusal::{Result, refuse};
use crate::base::text::{clip, list, list_of, one_line, quoted};
use crate::chat::rights::Claim;
use crate::protocol::RunStatus;
use crate::protocol::teams::runs::{
    ActiveRun, ActiveRuns, CancelRun, Canceled, CompleteRun, Consolidation, KeptLesson, QueryRun,
    RunCompletion, RunFound, RunSummary, Scheduled, Spent, StartRun, Started, TellRun, Told,
};
use crate::teams::branches::Branch;
use crate::teams::callers::{self, Caller};
use crate::teams::config::Team;
use crate::teams::context::{TakesTurns, World, WritesRuns, WritesTasks};
use crate::teams::lifecycle::{self, Abort, Order, StartKey};
use crate::teams::prompts::{self, costs};
use crate::teams::runs::Run;
use crate::teams::tasks::Status;
use crate::teams::terms::Job;
use crate::teams::{scheduling, workflow};

pub(super) fn start<'a>(
    cx: &mut impl TakesTurns<'a>,
    permit: &Permit<'_>,
    command: StartRun,
) -> Result<Started> {
    let (team, goal) = (permit.team(), stated(&command.goal, "goal", "what the team should achieve")?);
    require_descriptions(&command.tasks)?;
    let is_meant = |name: &&str| !is_nothing(name) || team.project(&Name::new(name)).is_some();
    let is_operator = permit.caller().asker.origin.is_operator();
    let argument = if is_operator { "--project" } else { "\"project\"" };
    let inputs = team.read_inputs(&command.inputs, is_operator)?;
    let project = team.choose_project(command.project.as_deref().filter(is_meant), argument)?;
    let key = command.key.as_deref().filter(|key| is_operator || !is_nothing(key));
    let key = key.map(|key| StartKey::new(permit.caller(), key, (goal, &inputs, project))).transpose()?;
    if let Some(earlier) = key.as_ref().map(|key| key.earlier_run(cx)).transpose()?.flatten() {
        if earlier.attachments.lacks_any(&command.attachments, cx.archive) {
            refuse!(
                Conflict,
                "This key belongs to {}, which has other attachments, so nothing was started. For a new run, give another key or none.",
                earlier.id
            );
        }
        let note = match earlier.end {
            Some(_) => {
                "This key has already started this run, and it has ended. Action \"status\" gives its result."
            }
            None => "This key has already started this run, so nothing new was started. End your turn.",
        };
        return Ok(started(team, &earlier, note));
    }
    let (plan, attachments) = (&command.tasks, &command.attachments);
    let order = Order { goal, inputs, project, plan, attachments, key, occasion: None };
    let run = lifecycle::start_run(cx, permit.caller(), order)?;
    scheduling::settle(cx);
    let (listed, rest) = list_created(cx, &cx.tasks.by().run.all(&run), &command.tasks);
    let (tasks, workflow_tasks) =
        if team.workflow.stages.is_empty() { (listed, Vec::new()) } else { (Vec::new(), listed) };
    let note = match cx.runs.is_working(run) {
        true if cx.runs[&run].is_queued => {
            "The team is busy, so the run is queued and begins by itself. Tell the user, and end your turn."
        }
        true => {
            "The result will be posted to this conversation. Tell the user that the team has started, and end your turn."
        }
        false => "The run has already ended, and its result is posted to this conversation. End your turn.",
    };
    Ok(Started { tasks, workflow_tasks, rest, ..started(team, &cx.runs[&run], note) })
}

fn started(team: &Team, run: &Run, note: &str) -> Started {
    Started {
        run: run.id.into(),
        status: run.status(),
        attached: run.attachments.names(),
        orchestrator: team.orchestrator.clone(),
        team_agents: team.members.iter().map(|member| clip(member.name.as_str(), 40).into()).collect(),
        note: Some(note.into()),
        tasks: Vec::new(),
        workflow_tasks: Vec::new(),
        rest: None,
    }
}

/// A run that is not there is an answer here, and no refusal.
pub(super) fn query(
    world: &World<'_>,
    permit: &Permit<'_>,
    QueryRun { cursor }: QueryRun,
) -> Result<RunFound> {
    let (caller, team) = (permit.caller(), &permit.team().name);
    let working = if permit.about.run.is_some() { Vec::new() } else { working_for(world, caller) };
    let run = match (&permit.about.run, caller.seat(), working.len()) {
        (Some(id), ..) => match team_run(world, caller, id)? {
            Some(run) => run,
            None => {
                let working = list(working_for(world, caller));
                let message = format!("Team {team} has no run {}. Working now: {working}.", quoted(id));
                return Ok(RunFound::NotFound { message });
            }
        },
        (None, None, 0) => {
            let message = format!("Team {team} has no run under way. Give run_id to see one that has ended.");
            return Ok(RunFound::NoActiveRun {
                message,
                last_run_id: callers::last_ended_run(world, caller.asker, team)?,
            });
        }
        (None, None, 2..) => {
            let brief = |run: &Run| ActiveRun {
                run_id: run.id,
                status: run.status(),
                goal: one_line(&run.goal, 100),
            };
            let active_runs = working.iter().map(|id| brief(&world.runs[id])).collect();
            return single(json!(ActiveRuns { active_runs }), cursor.as_ref()).map(RunFound::Page);
        }
        _ => select_run(world, caller, None)?,
    };
    single(json!(summary(world, caller, &run)?), cursor.as_ref()).map(RunFound::Page)
}

fn summary<'r>(world: &World<'_>, caller: &Caller<'r>, run: &'r Run) -> Result<RunSummary<'r>> {
    let (counts, usage, end) = (world.task_counts(run), run.total_usage(), run.end.as_ref());
    let waiting: Vec<_> = prompts::needs_from_person(world, run).take(10).collect();
    let may_read = claim(world, caller, run) == Claim::Full;
    let branch = world.load_branch(run.id)?.filter(|_| may_read);
    Ok(RunSummary {
        branch: branch.as_ref().map(Branch::name),
        hand_over: branch.and_then(|branch| prompts::hand_over::hand_over(run, &branch)),
        run_id: run.id,
        status: run.status(),
        goal: &run.goal,
        inputs: Some(&*run.inputs).filter(|inputs| may_read && !inputs.is_empty()),
        instructions: Some(&run.instructions[..]).filter(|given| may_read && !given.is_empty()),
        attachments: Some(run.attachments.names()).filter(|names| may_read && !names.is_empty()),
        orchestrator: caller.team.orchestrator.as_ref(),
        started_at: run.started_at.iso(),
        tasks: Status::ALL.map(|status| (status, counts.get(&status).copied().unwrap_or(0))).into(),
        round_count: run.rounds,
        usage: Spent { turns: usage.turns, tokens: usage.tokens },
        cost: costs::if_reported(costs::all_ended_turns(world, run)).map(costs::price),
        schedule: run.occasion.as_ref().filter(|_| may_read).map(|occasion| Scheduled {
            name: &occasion.schedule,
            due: &occasion.due_in_words,
            last_result: occasion.last_result.as_ref().map(|(_, text)| &**text),
            only_if_output: occasion.printed.as_deref(),
        }),
        delay: prompts::delay_of(world, run),
        waiting_for_user: Some(waiting).filter(|waiting| !waiting.is_empty()),
        completed_at: end.map(|end| end.at.iso()),
        reason: end.and_then(|end| end.reason.as_deref()),
        result: end.and_then(|end| end.result.as_deref()).filter(|_| may_read),
    })
}

pub(super) fn complete<'a>(
    cx: &mut impl TakesTurns<'a>,
    permit: &Permit<'_>,
    command: CompleteRun,
) -> Result<RunCompletion> {
    let (caller, run) = (permit.caller(), permit.run().id);
    if permit.run().status() == RunStatus::Completed {
        return Ok(RunCompletion::Already { run_id: run, status: "already_completed" });
    }
    if permit.run().awaits_approval_of_result() {
        refuse!(
            Conflict,
            "The result of run {run} has been given, and waits for a person to approve it. End your turn."
        );
    }
    let is_meant = |result: &&str| *result != NOTHING_TO_REPORT || permit.run().occasion.is_some();
    let result = command.result.as_deref().filter(is_meant).or(command.message.as_deref());
    require_work_done(cx, caller, run, result)?;
    scheduling::require_referent(
        cx,
        &Job::Lead(run),
        command.result.as_ref().filter(|_| caller.seat().is_some()),
    )?;
    if let Some(unread) = caller.seat().and_then(|seat| scheduling::show_unseen(cx, seat.attempt, None)) {
        return Ok(RunCompletion::PutOff {
            run_id: run,
            status: RunStatus::Working,
            unread,
            note: NOT_HANDED_IN,
        });
    }
    // An orchestrator that was woken again may point to what it has said.
    match result {
        Some(result) => {
            let result = cx.duties.with_said(&Job::Lead(run), result);
            lifecycle::close_run(cx, run, Some(&result));
        }
        None => lifecycle::close_without_result(cx, run, None),
    }
    Ok(describe_end(cx, caller, run))
}

fn require_work_done(world: &World<'_>, caller: &Caller<'_>, run: RunId, result: Option<&str>) -> Result<()> {
    let tasks = world.tasks.by();
    if tasks.active(run).next().is_some() {
        let open = tasks.active(run).map(|id| format!("{id} ({})", world.task(id).status));
        let open = list_of(tasks.active_count(run), open);
        refuse!(
            Conflict,
            "These tasks have not ended: {open}. End your turn and let them finish, or cancel them first."
        );
    }
    if let Some(id) = tasks.awaiting_words.iter(&run).next() {
        let assignee = &world.task(*id).assignee;
        refuse!(
            Conflict,
            "{id} has no result yet: that comes as {assignee}'s reply. End your turn, and let it finish."
        );
    }
    let team = caller.team;
    if !tasks.run.any(&run)
        && team.workflow.needs_a_task(team.orchestrator.as_ref().filter(|_| caller.seat().is_some()))
    {
        refuse!(
            Conflict,
            "This team's work must pass its gate, and only a task can. Create one with team_task; it may be for yourself."
        );
    }
    if !tasks.run.any(&run) && result.is_none() {
        refuse!(
            Conflict,
            "This run has no tasks. Create some with team_task, or give the answer in \"result\"."
        );
    }
    Ok(())
}

fn describe_end(world: &World<'_>, caller: &Caller<'_>, run: RunId) -> RunCompletion {
    let ended = &world.runs[&run];
    let learnings = world.learnings.best(ended, 10).into_iter().map(|learning| KeptLesson {
        key: learning.memory_key(),
        value: clip(&learning.content, 120).into(),
        confidence: learning.confidence,
        category: learning.category,
    });
    let kept = || world.learnings.for_run(ended);
    RunCompletion::Ended {
        run_id: run,
        status: ended.status(),
        reason: match &ended.end {
            Some(end) => end.reason.as_ref().map(|reason| one_line(reason, 500)),
            None => Some("The result waits for a person to approve it.".to_owned()),
        },
        ends_turn: caller.seat().map(|_| true),
        learnings: learnings.collect(),
        consolidation: caller.team.knowledge.consolidate.then(|| Consolidation {
            count: kept().count(),
            categories: kept().map(|kept| kept.category.as_str()).collect(),
        }),
    }
}

pub(super) fn tell<'a>(
    cx: &mut impl WritesRuns<'a>,
    permit: &Permit<'_>,
    TellRun { message, attachments }: TellRun,
) -> Result<Told> {
    let run = permit.run();
    let attached =
        workflow::tell(cx, run.id, stated(&message, "message", "what the team must know")?, &attachments)?;
    Ok(Told {
        run_id: run.id,
        status: RunStatus::Working,
        told: true,
        attached,
        note: "Members see it before they hand in. Work that is already completed is not redone.",
        team: run.team.clone(),
        halt: prompts::halt_or_delay_of(cx, run),
    })
}

pub(super) fn cancel<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    permit: &Permit<'_>,
    CancelRun { reason }: CancelRun,
) -> Result<Canceled> {
    let (run_id, status) = (permit.run().id, RunStatus::Canceled);
    let reason = one_line(reason.as_deref().unwrap_or("the requester canceled it"), 1000);
    Ok(Canceled {
        run_id,
        status,
        tasks_canceled: lifecycle::abort_run(cx, run_id, Abort::Canceled, &reason),
    })
}
