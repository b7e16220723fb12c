//! The prompt of a turn. The system prompt has what stays the same, most stable first so that providers can
//! cache it, and it outlasts compaction. The message is rebuilt from state, and has what is new.

use super::attachments::add_attachments;
use super::bare::brief_bare;
use super::instructions::{next_step, rules};
use super::news::{add_instructions, brief_learnings, brief_mail};
use super::notices;
use super::proposals::{add_feedback, is_plan_rejected};
use super::results::{add_results, add_results_built_on, outcome, query_for, remarks, title_of};
use super::roster::roster_lines;
use super::schedules::add_occasion;
use super::sections::{Briefing, Sections, bounded};
use super::stage::{add_inputs, add_item, add_schema, command_of, instructions_of, notes_for};
use super::worktree::{
    add_conflicts, add_diff_so_far, add_diff_to_review, add_folder, add_guide, add_listing,
};
use crate::base::ids::RunId;
use crate::base::limits::TEXT_BYTES;
use crate::base::text::{Text, clip, list};
use crate::protocol::WakeReason;
use crate::teams::config::{Manner, Member, Team};
use crate::teams::context::World;
use crate::teams::tasks::{Note, Status, Task, Waiting};
use crate::teams::terms::Job;
use crate::teams::workflow;

/// What the goal, the task, its feedback, its notes and its answers may each take in a briefing. A cut names
/// the call that gives the rest.
const INPUT_CHARS: usize = 24_000;
const ROSTER_CHARS: usize = 800;
const TASKS_SHOWN: usize = 60;

pub(crate) fn brief(
    world: &World<'_>,
    team: &Team,
    member: &Member,
    job: &Job,
    reason: WakeReason,
) -> Briefing {
    if member.is_bare() {
        return brief_bare(world, member, job);
    }
    let duty = &world.duties[job];
    let agenda = if matches!(job, Job::Lead(_)) {
        workflow::agenda(world, duty.run).unwrap_or(reason)
    } else {
        reason
    };
    let is_fresh = member.forgets() || duty.attempt.is_none_or(|id| world.sessions[&id].turns == 1);
    // The turn before a nudge was briefed a moment ago.
    let is_reminder = reason == WakeReason::Nudge && !is_fresh && agenda != WakeReason::Decide;

    let mut message = Sections::default();
    message.say(headline(member, job, reason));
    match job {
        Job::Work(id) if is_reminder => add_task_and_notes(world, &mut message, world.task(*id)),
        _ if is_reminder => {}
        Job::Work(id) => brief_work(world, &mut message, member, world.task(*id), is_fresh),
        Job::Review(id) => brief_review(world, &mut message, world.task(*id)),
        Job::Reply(id) => brief_question(world, &mut message, world.task(*id)),
        Job::Lead(_) => {
            brief_lead(world, &mut message, duty.run, agenda);
            add_feedback(world, &mut message, duty.run);
        }
        Job::Mail(..) => {}
    }
    if is_fresh {
        brief_fresh_session(world, &mut message, job, agenda);
        add_listing(world, &mut message, job);
    }
    add_instructions(world, &mut message, duty.run);
    let mut shown = brief_mail(world, &mut message, job);
    if !is_reminder {
        shown.has_new_learnings = brief_learnings(world, &mut message, team, job);
    }
    if let Job::Work(id) = job {
        add_schema(world, &mut message, world.task(*id));
    }
    message.add("What to do", &next_step(world, team, member, job, agenda));
    Briefing { message: message.finish(), system: system_prompt(world, team, member, job, duty.run), shown }
}

fn system_prompt(world: &World<'_>, team: &Team, member: &Member, job: &Job, run: RunId) -> String {
    let mut system = Sections::default();
    match world.members.is_spawned(run, &member.name) {
        true => system.quote("Your role", &member.role),
        false => system.add("Your role", &member.role),
    }
    // Whoever plans needs to know everyone.
    let room = if matches!(job, Job::Lead(_)) { usize::MAX } else { ROSTER_CHARS };
    system.add_lines("Team", roster_lines(team, &world.members.roster(team, run), member, room));
    system.add("How to report", &rules(world, team, member, job));
    add_guide(world, &mut system, job);
    system.say(format!("You are {} in team {}, run {run}.", member.name, team.name));
    add_folder(world, &mut system, team, job);
    system.quote("Goal", &bounded(&world.runs[&run].goal, INPUT_CHARS, "team_run status"));
    add_attachments(world, &mut system, run);
    add_inputs(world, &mut system, job, INPUT_CHARS);
    add_occasion(world, &mut system, job, INPUT_CHARS);
    if let Some(id) = job.task() {
        system.quote(
            &format!("Task {id} (team_task query gives it in full)"),
            &title_of(world, world.task(id), 500),
        );
    }
    system.finish()
}

fn add_description(world: &World<'_>, message: &mut Sections, title: &str, task: &Task) {
    let stages = || {
        workflow::stages_in_order(&world.tasks, task.run)
            .into_iter()
            .filter_map(|id| world.task(id).stage.as_ref())
    };
    if let Some(command) = command_of(world, task) {
        message.quote(title, &command);
        return add_item(world, message, task);
    }
    match (&task.stage, &instructions_of(world, task)) {
        (Some(stage), Some(instructions)) => message.quote(&format!("{title}, stage {stage}"), instructions),
        (Some(stage), None) => message.quote(
            title,
            &format!("[{stage}] Do only the {stage} stage of the goal. The stages are: {}.", list(stages())),
        ),
        // Only a heading: a small model hands in, as its result, any sentence that stands for the goal.
        (None, _) if task.description == world.runs[&task.run].goal => {
            message.say(format!("## {title} (the whole goal)"))
        }
        (None, _) => message.quote(title, &from_task(task, &task.description, INPUT_CHARS)),
    }
    add_item(world, message, task);
}

fn add_task_and_notes(world: &World<'_>, message: &mut Sections, task: &Task) {
    add_description(world, message, &format!("Your task: {}", task.id), task);
    let notes = Vec::from_iter(notes_for(world, task));
    let line = |note: &&Note| {
        format!("From {}: {}", note.from.in_words(), from_task(task, &note.text, INPUT_CHARS / notes.len()))
    };
    message.add_lines("Notes on the task", notes.iter().map(line));
}

fn brief_work(world: &World<'_>, message: &mut Sections, member: &Member, task: &Task, is_fresh: bool) {
    add_task_and_notes(world, message, task);
    add_results_built_on(world, message, task);
    add_diff_so_far(world, message, member, task);
    if task.result.is_some() {
        let room = if is_fresh { INPUT_CHARS } else { 4000 };
        message.quote("The result so far", &from_task(task, &notices::output(task), room));
    } else if let Some(said) = task.said.joined().filter(|_| is_fresh) {
        message.quote("Said in an earlier turn, and not handed in", &from_task(task, &said, INPUT_CHARS));
    }
    message.quote(
        "Feedback to act on",
        &from_task(task, task.feedback.as_deref().unwrap_or_default(), INPUT_CHARS),
    );
    add_conflicts(world, message, task);
    let exchange = |(question, answer): &(Text, Text)| {
        let answer = from_task(task, answer, INPUT_CHARS / task.answers.len());
        format!("Question: {}\n  Answer: {answer}", from_task(task, question, 500))
    };
    message.add_lines("Questions and answers", task.answers.iter().map(exchange));
    let progress = if is_fresh { &task.progress[..] } else { &[] };
    message.add_lines("Progress notes from earlier turns", progress.iter().map(ToString::to_string));
    let is_said = |text: &Text| {
        progress.contains(text)
            || task.notes.iter().any(|note| note.text == *text)
            || task.feedback.as_ref().is_some_and(|it| it.contains(&**text))
    };
    let latest = task.message.as_ref().filter(|text| !is_said(text));
    message.quote("Latest note on the task", &from_task(task, latest.map_or("", |text| text), 2000));
}

fn brief_review(world: &World<'_>, message: &mut Sections, task: &Task) {
    add_description(world, message, &format!("To review: {}, by {}", task.id, task.doer()), task);
    message.add_lines(
        "Notes on the task",
        task.notes.iter().map(|note| from_task(task, &note.text, INPUT_CHARS / task.notes.len())),
    );
    // An approval is of all the work, so the longest result that can be handed in is shown whole.
    let work = from_task(task, &outcome(task), 2 * TEXT_BYTES);
    message.quote("What was handed in", &(work + &remarks(task, INPUT_CHARS)));
    add_diff_to_review(world, message, task);
}

fn brief_question(world: &World<'_>, message: &mut Sections, task: &Task) {
    let question = from_task(task, task.message.as_deref().unwrap_or_default(), INPUT_CHARS);
    message.quote(&format!("{} asks you", task.assignee), &question);
    message.quote(&format!("The task that waits for it: {}", task.id), &title_of(world, task, 2000));
}

fn brief_lead(world: &World<'_>, message: &mut Sections, run: RunId, agenda: WakeReason) {
    let tasks = world.tasks.by();
    if agenda == WakeReason::WrapUp {
        let mut ids = tasks.run.all(&run);
        ids.retain(|id| !world.task(*id).is_left_out());
        // The end of the list is what a long digest keeps.
        ids.sort_by_key(|id| world.task(*id).is_unrepaired_failure());
        return add_results(world, message, "How the tasks ended", &ids);
    }
    if is_plan_rejected(world, run) {
        add_plan(world, message, run);
    }
    let decision = |task: &Task| {
        let (what, words) = match task.status {
            Status::Failed => ("FAILED", outcome(task)),
            _ => ("asks", task.message.as_deref().unwrap_or_default().to_owned()),
        };
        let words = from_task(task, &words, 2000);
        format!("{} ({}), with {}, {what}: {words}", task.id, title_of(world, task, 300), task.doer())
    };
    let waiting = tasks.for_orchestrator.iter(&run).map(|id| world.task(*id));
    let told = waiting.filter(|task| task.waiting == Some(Waiting::Orchestrator { told: true }));
    message.add_lines("To decide", told.map(decision));
    message
        .add_lines("Tasks now", tasks.counts(run).iter().map(|(status, count)| format!("{status}: {count}")));
}

fn add_plan(world: &World<'_>, message: &mut Sections, run: RunId) {
    let lines = world.tasks.of_run(run).take(TASKS_SHOWN).map(|task| task_line(world, task));
    message.add_lines("The plan (team_task query has all)", lines);
}

fn task_line(world: &World<'_>, task: &Task) -> String {
    format!("{} {} {}: {}", task.id, task.status, task.doer(), title_of(world, task, 200))
}

/// What an old session would remember, and a new one or a new process does not.
fn brief_fresh_session(world: &World<'_>, message: &mut Sections, job: &Job, agenda: WakeReason) {
    let duty = &world.duties[job];
    let line = |task: &Task| task_line(world, task);
    let is_cut_short = matches!(job, Job::Lead(run) if world.runs[run].plan_is_open);
    if is_cut_short {
        message.say("Your last turn was cut off while you added tasks, so the plan may be incomplete. Do not create these again.");
    }
    if (agenda == WakeReason::Decide || is_cut_short) && !is_plan_rejected(world, duty.run) {
        add_plan(world, message, duty.run);
    }
    let created = world.tasks.by().created_for.iter(job).rev().take(TASKS_SHOWN);
    message.add_lines(
        "Tasks that an earlier turn created (do not create them again)",
        created.map(|id| line(world.task(*id))),
    );
    let last_words = duty.attempt.and_then(|attempt| world.sessions[&attempt].last_words.as_deref());
    let has_them = matches!(job, Job::Work(id) if !world.task(*id).said.is_empty());
    match duty.said.joined() {
        Some(said) => message.quote("Said in an earlier turn", &clip(&said, TEXT_BYTES)),
        None if has_them => {}
        None => message.quote("The last words of your earlier turn", last_words.unwrap_or_default()),
    }
}

fn headline(member: &Member, job: &Job, reason: WakeReason) -> &'static str {
    let is_work = matches!(job, Job::Work(_));
    match reason {
        WakeReason::Plan => "Plan the work.",
        WakeReason::Decide => "A decision is needed.",
        WakeReason::WrapUp => "All tasks have ended.",
        WakeReason::Task => "You have a task.",
        WakeReason::Revision => "Your task needs a revision.",
        WakeReason::WaitOver => "Your wait is over. Go on with your task.",
        WakeReason::Answer => "Your question has been answered.",
        WakeReason::Unanswered => "Your question got no answer. Go on without one.",
        WakeReason::Question => "A teammate waits for your answer.",
        WakeReason::Review => "A task needs your approval.",
        WakeReason::Nudge if is_work && member.manner == Manner::Replies => {
            "Your last turn did not end with a result that could be handed in."
        }
        WakeReason::Nudge if member.forgets() => {
            "An earlier turn of yours ended without the call described below. Finish what it left, and make that call."
        }
        WakeReason::Nudge => {
            "Your last turn ended without the call described below. Make it now, with the tool and not as text."
        }
        WakeReason::Message if is_work => {
            "Something came for you while you worked. Act on it, and give your whole result again."
        }
        WakeReason::Message | WakeReason::Handoff => "You have a message.",
    }
}

fn from_task(task: &Task, text: &str, most: usize) -> String {
    bounded(text, most, &query_for(task))
}
