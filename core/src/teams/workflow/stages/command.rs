//! A stage that runs a command. That has side effects, so Troupe never starts one again on a guess.

use crate::base::ids::TaskId;
use crate::base::limits::COMMAND_OUTPUT_BYTES;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{fold, one_line, quoted, tail};
use crate::protocol::CheckOutcome;
use crate::protocol::view::GateKind;
use crate::teams::branches::Place;
use crate::teams::config::Stage;
use crate::teams::context::{World, WritesRuns, WritesTasks};
use crate::teams::staffing;
use crate::teams::tasks::{Edit, Task, Transition, Try, Waiting};
use crate::teams::workflow::escalation::fail_unworkable;
use crate::teams::workflow::gates::{CHECK_GRACE_MS, OUTPUT_TAIL_CHARS, note_verdict};
use crate::teams::workflow::handing_in::{judge_output, misfit_of};
use crate::teams::workflow::order::earlier_stages;
use crate::teams::workflow::rework::fail_task;

const CHOICES: &str = "\"again\" to run it again, \"done\" if it did its work, or \"fail\" to fail the stage";

pub(super) fn begin_command<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) {
    let (task, stage) = (cx.task(id), cx.stage_of(cx.task(id)));
    let doubt = match task.flow.last_try {
        Some(Try::Started) => Some("was cut off, and may have done some or all of its work"),
        Some(Try::Succeeded) if task.failure.is_some() => {
            Some("has run already, though its stage then failed")
        }
        _ => None,
    };
    cx.move_task(id, Transition::Begin { why: "it runs a command" });
    match (doubt, stage.filter(|stage| !stage.is_repeatable).and_then(|stage| stage.run.as_ref())) {
        (Some(doubt), Some(run)) => {
            let question =
                format!("The command {doubt}: {}\nAnswer {CHOICES}.", one_line(&run.command.join(" "), 200));
            let choices = &["again", "done", "fail"].map(Into::into);
            cx.move_task(id, Transition::Ask { question: &question, choices, of: None });
            cx.edit_task(id, Edit::AskPerson { comment: None, instead_of: None });
        }
        (Some(_), None) => run_again(cx, id),
        (None, _) => cx.edit_task(id, Edit::Wait(Waiting::Launch)),
    }
}

fn run_again<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) {
    cx.edit_task(id, Edit::Flow(&|flow| flow.last_try = None));
    cx.edit_task(id, Edit::Wait(Waiting::Launch));
}

/// For a task that waits for its launch, once its folder is ready. One whose command has succeeded, and whose
/// run ended before its gates had passed it, is only handed in.
pub(crate) fn launch_command<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), id: TaskId) {
    let Some(run) = cx.stage_of(cx.task(id)).and_then(|stage| stage.run.as_ref()) else {
        return fail_unworkable(cx, id, "the config no longer has this stage's run");
    };
    choose_site(cx, id);
    cx.edit_task(id, Edit::StopWaiting);
    if cx.task(id).flow.last_try == Some(Try::Succeeded) {
        return hand_in_output(cx, id);
    }
    cx.edit_task(id, Edit::DropResult);
    cx.edit_task(id, Edit::Flow(&|flow| (flow.last_try, flow.is_output_lost) = (Some(Try::Started), false)));
    let (serial, deadline) =
        (cx.journal_mut().next_serial(), cx.uptime().plus(run.timeout_ms + CHECK_GRACE_MS));
    cx.edit_task(id, Edit::Wait(Waiting::Command { serial, deadline }));
}

/// It runs where the files of the work before it are: in its member's workspace, sandbox or folder. With no
/// member named, that is whoever last had tools to make files with.
fn choose_site<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) {
    let (task, team) = (cx.task(id), cx.team_of(cx.task(id).run));
    let is_named = cx.stage_of(task).is_some_and(|stage| stage.role.is_some() || !stage.skills.is_empty());
    let member_of = |task: &Task| cx.members.member(team, task.run, &task.assignee);
    let has_files = |before: &&Task| match is_named {
        true => before.assignee == task.assignee,
        false => member_of(before).is_some_and(|member| !member.is_bare() || !before.is_for_member()),
    };
    let before = work_before(cx, id).find(has_files);
    let (session, folder) =
        before.map(|it| (it.submitted_from.clone(), it.submitted_in.clone())).unwrap_or_default();
    let worktree = cx.worktrees.folder_of(Place::of_task(task.run, id)).map(str::to_owned);
    let folder = worktree.or(folder.as_deref().map(str::to_owned));
    if let Some(member) = before.filter(|_| !is_named).map(|before| before.assignee.clone()) {
        cx.edit_task(id, Edit::Route(staffing::in_workspace_of(&member)));
    }
    let session = session.as_deref().map(str::to_owned);
    cx.edit_task(id, Edit::HandIn { session, folder: folder.as_deref(), was_nudged: false });
}

/// What was handed in for the earlier stages, the latest stage first. One item stands for its stage.
fn work_before<'w>(world: &'w World<'_>, id: TaskId) -> impl Iterator<Item = &'w Task> {
    let work = |id| world.tasks.done_items(id).next().unwrap_or(world.task(id));
    let earlier = earlier_stages(&world.tasks, id).into_iter().rev();
    earlier.map(work).filter(|task| task.submitted_by.is_some() && !task.flow.is_skipped)
}

pub(in crate::teams::workflow) fn end_command<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    id: TaskId,
    outcome: CheckOutcome,
    output: &str,
) {
    let last_try = match outcome {
        CheckOutcome::Passed if output.len() <= COMMAND_OUTPUT_BYTES => Some(Try::Succeeded),
        CheckOutcome::Passed | CheckOutcome::Unclear => Some(Try::Started),
        CheckOutcome::Failed | CheckOutcome::NotStarted => None,
    };
    cx.edit_task(id, Edit::Flow(&|flow| flow.last_try = last_try));
    note_verdict(cx, id, GateKind::Command, outcome == CheckOutcome::Passed, output);
    match outcome {
        CheckOutcome::NotStarted => {
            fail_unworkable(cx, id, &format!("its command could not start: {}", one_line(output, 300)));
        }
        CheckOutcome::Failed | CheckOutcome::Unclear => {
            let cause = format!(
                "its command failed. Its output ended with:\n{}",
                tail(output.trim(), OUTPUT_TAIL_CHARS)
            );
            fail_task(cx, id, &cause, false);
        }
        CheckOutcome::Passed if output.len() > COMMAND_OUTPUT_BYTES => {
            fail_task(
                cx,
                id,
                "its command printed more than 256 KiB. Have it write a file, and print the path",
                false,
            );
        }
        CheckOutcome::Passed => {
            // As a shell takes a command's output.
            let output = output.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
            if !output.is_empty() {
                cx.edit_task(id, Edit::Result(output));
            }
            hand_in_output(cx, id);
        }
    }
}

fn hand_in_output<'a>(cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>), id: TaskId) {
    let task = cx.task(id);
    let lacks_result = task.result.is_none() && cx.gate_of(task).is_some_and(|gate| gate.require_result);
    let cause = match misfit_of(cx, task, task.result.as_deref().unwrap_or_default()) {
        Some(misfit) => format!("what its command printed breaks the schema. {misfit}"),
        None if lacks_result => "its command printed nothing, and its gate requires a result".to_owned(),
        None => return judge_output(cx, id),
    };
    fail_task(cx, id, &cause, false);
}

/// Gives up on a command that is running, through no fault of its own. It is opened again when its run can move.
pub(crate) fn stop_command<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, why: &str) {
    cx.move_task(id, Transition::Restart { note: why, why });
}

/// A person says what becomes of a command that may have done its work. Gives that in words.
pub(crate) fn decide_on_cut_command<'a>(
    cx: &mut impl WritesTasks<'a>,
    id: TaskId,
    answer: &str,
) -> Result<&'static str> {
    let (word, is_lost) = (fold(&one_line(answer, 40)), cx.task(id).result.is_none());
    match word.trim_matches(|c: char| c.is_ascii_punctuation()) {
        "again" | "retry" | "run it again" => {
            cx.move_task(id, Transition::Begin { why: "a person has it run again" });
            run_again(cx, id);
            Ok("runs again")
        }
        "done" => {
            let is_needed = |stage: &Stage| {
                stage.output.is_some()
                    || stage.fail_if.is_some()
                    || stage.gate.as_ref().is_some_and(|it| it.require_result)
            };
            if is_lost && cx.stage_of(cx.task(id)).is_some_and(is_needed) {
                refuse!(
                    Conflict,
                    "The output of {id} was lost, and its stage needs that. Answer \"again\" or \"fail\"."
                );
            }
            cx.edit_task(
                id,
                Edit::Flow(&|flow| (flow.last_try, flow.is_output_lost) = (Some(Try::Succeeded), is_lost)),
            );
            cx.move_task(id, Transition::Begin { why: "a person says that it did its work" });
            cx.edit_task(id, Edit::Wait(Waiting::Launch));
            Ok("counts as done")
        }
        "fail" => {
            fail_unworkable(cx, id, "a person chose not to run its command again");
            Ok("has failed")
        }
        _ => refuse!(
            Invalid,
            "{} is no answer for {id}, which runs a command. Answer {CHOICES}.",
            quoted(answer)
        ),
    }
}
