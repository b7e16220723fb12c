//! Makes a run's stages, and opens each when its time comes.

use super::command::begin_command;
use super::fan_out::{fan_out, leave_out};
use super::quotes::quotable;
use crate::base::ids::{RunId, TaskId};
use crate::base::text::{clip, is_longer_than};
use crate::teams::config::{Stage, Team};
use crate::teams::context::WritesTasks;
use crate::teams::staffing;
use crate::teams::tasks::{Edit, Flow, Kind, Task, Transition, cut_out};
use crate::teams::workflow::escalation::{fail_if_stage_is_gone, fail_unworkable};
use crate::teams::workflow::order::awaits_input;
use crate::teams::workflow::planning::draft_task;
use crate::teams::workflow::rework::reblock_later_stages;
use crate::teams::workflow::scope::{Filling, scope_for};

/// How much of the goal a stage keeps in its description: enough for titles, lists and finding lessons.
const GOAL_CHARS: usize = 2000;

pub(crate) fn add_stages<'a>(cx: &mut impl WritesTasks<'a>, team: &Team, run: RunId, goal: &str) {
    let first = cx.ledger().tasks.last() + 1;
    let (goal, is_description_cut) = (clip(goal, GOAL_CHARS), is_longer_than(goal, GOAL_CHARS));
    for stage in &team.workflow.stages {
        let route = staffing::route_stage(cx, team, run, stage);
        let draft = draft_task(cx, run, format!("[{}] {goal}", stage.name).into(), route);
        cx.add_task(Task {
            stage: Some(stage.name.clone()),
            skills: stage.skills.clone(),
            depends_on: stage.depends_on.iter().map(|place| TaskId(first + *place as u64)).collect(),
            flow: Flow {
                kind: kind_of(stage),
                is_scripted: !stage.is_plain(),
                is_description_cut,
                ..Flow::default()
            },
            ..draft
        });
    }
}

fn kind_of(stage: &Stage) -> Kind {
    match (&stage.for_each, &stage.run) {
        (Some(_), _) => Kind::FanOut,
        (None, Some(_)) => Kind::Command,
        (None, None) => Kind::Member,
    }
}

/// False if it has to wait for the last words of a turn.
pub(super) fn open<'a>(cx: &mut impl WritesTasks<'a>, id: TaskId) -> bool {
    if cx.task(id).flow.is_waived {
        let items = Vec::from_iter(cx.tasks.items_of(id).map(|item| item.id));
        leave_out(cx, &items);
        cx.move_task(id, Transition::Skip { why: "a person chose to go on without it" });
        return true;
    }
    if fail_if_stage_is_gone(cx, id) {
        return true;
    }
    let task = cx.task(id);
    let opened = match cx.stage_of(task) {
        // Its stage has opened it, so it is a command.
        _ if task.whole().is_some() => {
            begin_command(cx, id);
            Ok(())
        }
        Some(stage) if !stage.is_plain() && awaits_input(&cx.tasks, id) => return false,
        Some(stage) => open_stage(cx, stage, id),
        None => {
            cx.edit_task(id, Edit::Flow(&|flow| flow.is_open = true));
            Ok(())
        }
    };
    opened.unwrap_or_else(|cause| fail_unworkable(cx, id, &cause));
    true
}

fn open_stage<'a>(cx: &mut impl WritesTasks<'a>, stage: &Stage, id: TaskId) -> Result<(), String> {
    let (kind, task) = (kind_of(stage), cx.task(id));
    let when = stage.when.as_ref();
    let holds = when.map_or(Ok(true), |when| when.holds(&scope_for(cx, task, when)));
    let holds = holds.map_err(|why| format!("its when cannot be worked out: {why}"))?;
    let template = stage.instructions.as_ref().filter(|_| holds && kind == Kind::Member);
    let instructions = template.map(|template| Filling::new(cx, task, template).render(None)).transpose();
    let instructions = instructions.map_err(|why| format!("its instructions cannot be filled in: {why}"))?;
    let (instructions, gaps) =
        instructions.map(|text| cut_out(&text, &quotable(&cx.runs[&task.run], &[]))).unzip();
    cx.edit_task(
        id,
        Edit::Flow(&|flow| {
            (flow.kind, flow.is_scripted, flow.is_open) = (kind, !stage.is_plain(), true);
            (flow.instructions, flow.gaps) = (instructions.clone(), gaps.clone().unwrap_or_default());
        }),
    );
    if !holds || kind != Kind::FanOut {
        let items = Vec::from_iter(cx.tasks.items_of(id).map(|item| item.id));
        if leave_out(cx, &items) {
            reblock_later_stages(cx, id);
        }
    }
    match (when.filter(|_| !holds), kind) {
        (Some(when), _) => cx.move_task(id, Transition::Skip { why: &format!("{} is false", when.source) }),
        (None, Kind::Member) => {}
        (None, Kind::Command) => begin_command(cx, id),
        (None, Kind::FanOut) => fan_out(cx, stage, id)?,
    }
    Ok(())
}
