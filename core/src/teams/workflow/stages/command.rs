//! A stage that runs a command. That has side effects, so Troupe never starts one again on a guess.

use crate::base::ids::TaskId;
use crate::base::limits::COMMAND_OUTPUT_BYTES;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{fold, one_line, quoted, tail};
use crate::protocol::CheckOutcome;
use crate::teams::branches::Place;
use crate::teams::context::{World, WritesRuns, WritesTasks};
use crate::teams::staffing;
use crate::teams::tasks::{Edit, Status, Task, Transition, Waiting};
use crate::teams::workflow::escalation::fail_unworkable;
use crate::teams::workflow::gates::{CHECK_GRACE_MS, OUTPUT_TAIL_CHARS, enter_gates};
use crate::teams::workflow::handing_in::{judge_output, misfit_of};
use crate::teams::workflow::order::earlier_stages;
use crate::teams::workflow::rework::fail_task;

const CHOICES: &str =
    "Answer \"again\" to run it again, \"done\" if it did its work, or \"fail\" to fail the stage.";

pub(super) fn begin_command<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) {
    let (stage, may_have_run) = (cx.stage_of(cx.task(id)), cx.task(id).flow.may_have_run);
    cx.move_task(id, Transition::Begin { why: "it runs a command" });
    match stage.filter(|stage| may_have_run && !stage.is_repeatable).and_then(|stage| stage.run.as_ref()) {
        Some(run) => {
            let command = one_line(&run.command.join(" "), 200);
            let question = format!(
                "The command was cut off, and may have done some or all of its work: {command}\n{CHOICES}"
            );
            cx.move_task(id, Transition::Ask { question: &question, of: None });
            cx.edit_task(id, Edit::AskPerson { comment: None, instead_of: None });
        }
        None => cx.edit_task(id, Edit::Wait(Waiting::Launch)),
    }
}

/// For a task that waits for its launch, once its folder is ready.
pub(crate) fn launch_command<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) {
    let Some(run) = cx.stage_of(cx.task(id)).and_then(|stage| stage.run.as_ref()) else {
        return fail_unworkable(cx, id, "the config no longer has this stage's run");
    };
    choose_site(cx, id);
    cx.edit_task(id, Edit::Flow(&|flow| (flow.may_have_run, flow.is_output_lost) = (true, false)));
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
    let own_folder = member_of(before.unwrap_or(task)).and_then(|member| member.cli()?.cwd.clone());
    let worktree = cx.worktrees.folder_of(Place::of_task(task.run, id)).map(str::to_owned);
    let folder = worktree.or(folder.as_deref().map(str::to_owned)).or(own_folder);
    if let Some(member) = before.filter(|_| !is_named).map(|before| before.assignee.clone()) {
        cx.edit_task(id, Edit::Route(staffing::in_workspace_of(&member)));
    }
    let session = session.as_deref().map(str::to_owned);
    cx.edit_task(id, Edit::HandIn { session, folder: folder.as_deref(), was_nudged: false });
}

/// What was handed in for the earlier stages, the latest stage first. One item stands for its stage.
fn work_before<'w>(world: &'w World<'_>, id: TaskId) -> impl Iterator<Item = &'w Task> {
    let work = |id| world.tasks.items_in(id, Status::Completed).next().unwrap_or(world.task(id));
    let earlier = earlier_stages(&world.tasks, id).into_iter().rev();
    earlier.map(work).filter(|task| task.submitted_by.is_some() && !task.flow.is_skipped)
}

pub(in crate::teams::workflow) fn end_command<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    id: TaskId,
    outcome: CheckOutcome,
    output: &str,
) {
    cx.edit_task(id, Edit::Flow(&|flow| flow.may_have_run = false));
    let cause = match outcome {
        CheckOutcome::NotStarted => {
            return fail_unworkable(
                cx,
                id,
                &format!("its command could not start: {}", one_line(output, 300)),
            );
        }
        CheckOutcome::Failed => {
            format!("its command failed. Its output ended with:\n{}", tail(output.trim(), OUTPUT_TAIL_CHARS))
        }
        CheckOutcome::Passed if output.len() > COMMAND_OUTPUT_BYTES => {
            "its command printed more than 256 KiB. Have it write a file, and print the path".to_owned()
        }
        CheckOutcome::Passed => {
            // As a shell takes a command's output.
            let output = output.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
            if !output.is_empty() {
                cx.edit_task(id, Edit::Result(output));
            }
            let lacks_result =
                output.is_empty() && cx.gate_of(cx.task(id)).is_some_and(|gate| gate.require_result);
            match misfit_of(cx, cx.task(id), output) {
                Some(misfit) => format!("what its command printed breaks the schema. {misfit}"),
                None if lacks_result => {
                    "its command printed nothing, and its gate requires a result".to_owned()
                }
                None => return judge_output(cx, id),
            }
        }
    };
    fail_task(cx, id, &cause, false);
}

/// Gives up on a command that is running, through no fault of its own. It is opened again when its run can move.
pub(crate) fn stop_command<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId, why: &str) {
    cx.move_task(id, Transition::Restart { note: why, why });
}

/// A person says what becomes of a command that was cut off.
pub(crate) fn decide_on_cut_command<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesRuns<'a>),
    id: TaskId,
    answer: &str,
) -> Result<()> {
    let word = fold(&one_line(answer, 40));
    match word.trim_matches(|c: char| c.is_ascii_punctuation()) {
        "again" | "retry" | "run it again" => {
            cx.move_task(id, Transition::Begin { why: "a person has it run again" });
            cx.edit_task(id, Edit::Wait(Waiting::Launch));
        }
        "done" => {
            if cx.stage_of(cx.task(id)).is_some_and(|stage| stage.output.is_some() || stage.fail_if.is_some())
            {
                refuse!(
                    Conflict,
                    "The output of {id} was lost, and its stage needs that. Answer \"again\" or \"fail\"."
                );
            }
            cx.move_task(id, Transition::Begin { why: "a person says that it did its work" });
            cx.edit_task(id, Edit::Flow(&|flow| (flow.may_have_run, flow.is_output_lost) = (false, true)));
            enter_gates(cx, id);
        }
        "fail" => {
            cx.edit_task(id, Edit::Flow(&|flow| flow.may_have_run = false));
            fail_unworkable(cx, id, "its command was cut off, and a person failed it");
        }
        _ => {
            refuse!(Invalid, "{} is no answer for {id}, whose command was cut off. {CHOICES}", quoted(answer))
        }
    }
    Ok(())
}
