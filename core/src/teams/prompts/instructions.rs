//! Tells a woken member what to do and how to report it.

use super::proposals::is_plan_rejected;
use crate::base::ids::TaskId;
use crate::base::text::list;
use crate::protocol::WakeReason;
use crate::teams::config::{Manner, Member, Spawning, Team};
use crate::teams::context::World;
use crate::teams::tasks::Task;
use crate::teams::terms::Job;

const LEADING: &str = "Plan with team_task create, and finish with team_run complete. Tasks start by themselves, and you \
    are woken when all have ended or one needs a decision.";

const PLAN: &str = "Call team_task with action \"create\", \"final\": true, and a \"tasks\" list. Give each task a \
    description that stands on its own, assign_to, and depends_on (names from the list) if it needs another's result.";

const OR_ANSWER: &str = " If the goal needs no tasks, answer it with team_run complete.";

const FINISH_PLAN: &str = "If the goal needs more tasks, add them with team_task: action \"create\", \"final\": true, and a \
    \"tasks\" list. If the plan is whole, end your turn.";

const REVISE_PLAN: &str = "Change the plan as the requester asks. No task has started. Cancel each that no longer fits with \
    team_task update, status CANCELED. Add what is missing with team_task create. Then end your turn.";

const DECIDE: &str = "Decide on each with team_task update, and put \"final\": true in your last call.\n\
    - To retry a failed task: status PENDING, advice in \"message\", and assign_to if another member should try. One \
    that you leave FAILED is given up: what depends on it is canceled, and the run ends as FAILED.\n\
    - To answer a question: status WORKING, with the answer in \"message\". One that you leave goes to the requester.";

const WRAP_UP: &str = "The requester has seen none of the above, so give the whole answer, with any caveats. If the goal is \
    not met yet, instead create more tasks, or set one to REVISION_REQUESTED with feedback.";

const MAIL: &str =
    "Read the messages. Reply with team_send only if one asks you something, then end your turn.";

/// What holds for every turn of this sort. It names no run or task, so that it can be cached.
pub(super) fn rules(world: &World<'_>, team: &Team, member: &Member, job: &Job) -> String {
    match job {
        Job::Work(id) => work_rules(world, team, member, world.task(*id)),
        Job::Review(_) => {
            "Give your verdict with team_task update: status COMPLETED, or REVISION_REQUESTED.".to_owned()
        }
        Job::Lead(_) => LEADING.to_owned(),
        Job::Reply(_) | Job::Mail(..) => String::new(),
    }
}

/// The last words of a briefing.
pub(super) fn next_step(
    world: &World<'_>,
    team: &Team,
    member: &Member,
    job: &Job,
    reason: WakeReason,
) -> String {
    let replies = member.manner == Manner::Replies;
    match (job, reason) {
        (Job::Work(task), _) => hand_in_step(world, team, *task, replies),
        (Job::Review(task), _) => format!(
            "Check the work, then call team_task with action \"update\" and task_id \"{task}\". Give status COMPLETED to \
             approve it, with any caveat in \"message\", or REVISION_REQUESTED with what must change in \"message\"."
        ),
        (Job::Reply(_), _) if replies => "Reply with only your answer.".to_owned(),
        (Job::Reply(task), _) => format!(
            "Call team_send with to \"{}\" and your answer in \"message\". Only that call counts.",
            world.task(*task).assignee
        ),
        (Job::Lead(_), WakeReason::Decide) => DECIDE.to_owned(),
        (Job::Lead(_), WakeReason::WrapUp) if replies => {
            format!("Your reply is posted as the result. {WRAP_UP}")
        }
        (Job::Lead(_), WakeReason::WrapUp) => {
            format!("Call team_run with action \"complete\" and a \"result\". {WRAP_UP}")
        }
        (Job::Lead(run), _) if is_plan_rejected(world, *run) => REVISE_PLAN.to_owned(),
        (Job::Lead(run), _) if world.runs[run].plan_is_open => FINISH_PLAN.to_owned(),
        (Job::Lead(_), _) => {
            let answer = if team.workflow.needs_a_task(Some(&member.name)) { "" } else { OR_ANSWER };
            member.spawning.as_ref().map(spawn_first).unwrap_or_default() + PLAN + answer
        }
        (Job::Mail(..), _) => MAIL.to_owned(),
    }
}

fn hand_in_step(world: &World<'_>, team: &Team, id: TaskId, replies: bool) -> String {
    let task = world.task(id);
    let mut text = match (replies, world.has_schema(task)) {
        (true, false) => "Do the task, and reply with only its result.".to_owned(),
        (true, true) => "Do the task, and reply with only JSON that fits the schema.".to_owned(),
        (false, true) => format!(
            "Do the task, then call team_task with action \"update\", task_id \"{id}\", status COMPLETED and, in \
             \"output\", JSON that fits the schema."
        ),
        (false, false) => format!(
            "Do the task, then call team_task with action \"update\", task_id \"{id}\", status COMPLETED and your whole \
             answer in \"result\"."
        ),
    };
    if world.gate_of(task).is_some_and(|gate| gate.require_deliverables) {
        text += " List what you made in team_task's \"deliverables\": each file or document must exist.";
    } else if !replies && world.branches.get(&task.run).is_none() && world.keeps_files_of(task.run) {
        text += super::files_out::LIST_THEM;
    }
    let target = task
        .stage
        .as_ref()
        // With fail_if its output says so, and an item fails only itself.
        .filter(|_| {
            task.whole().is_none() && world.stage_of(task).is_some_and(|stage| stage.fail_if.is_none())
        })
        .and_then(|stage| team.workflow.handler_of(stage).filter(|target| *target != stage));
    if let Some(target) = target {
        text += &format!(
            " If the work of the {target} stage must change, set status FAILED with team_task instead, and say what in \"message\"."
        );
    }
    text
}

fn spawn_first(rules: &Spawning) -> String {
    let models = match &rules.models[..] {
        [] => String::new(),
        models => format!(" model_id may be one of: {}.", list(models)),
    };
    format!(
        "If the work needs more members, first add each with team_member: action \"spawn_agent\", a name, a \
         system_prompt, and the tools of yours that it needs. The run may have {} members in all.{models}\n",
        rules.max_members
    )
}

fn work_rules(world: &World<'_>, team: &Team, member: &Member, task: &Task) -> String {
    let mut text = match member.manner {
        Manner::Calls if world.has_schema(task) => "Hand in with team_task update: status COMPLETED and \"output\". If the task cannot be done, use",
        Manner::Calls => "Hand in with team_task update: status COMPLETED and \"result\". If the task cannot be done, use",
        _ => "Your last reply is handed in as your result. If the task cannot be done, call team_task update with",
    }
    .to_owned();
    text += " status FAILED, or INPUT_REQUIRED to ask something, and say why in \"message\".";
    if team.workflow.extends_on_progress {
        text += " After each step of long work, send an update with only \"message\": it keeps your attempt alive.";
    }
    if let Some(verify) = world.gate_of(task).and_then(|gate| gate.verify.as_ref()) {
        text += &format!(" Your work must then pass this command: {}", verify.command.join(" "));
    }
    if team.orchestrator.is_none() && team.members.len() > 1 && team.workflow.stages.is_empty() {
        let how = if member.can_delegate { "assign_to or required_skills" } else { "required_skills" };
        text += &format!(
            "\nTo share the work, create tasks (with {how}, and depends_on) before you hand in. The run ends when every \
             task has, and the last results go to the requester."
        );
    }
    text
}
