//! Tells a woken member what to do and how to report it.

use crate::name::Name;
use crate::protocol::WakeReason;
use crate::teams::config::{Member, Spawning, Team};
use crate::teams::ids::TaskId;
use crate::teams::state::Job;
use crate::teams::tx::Tx;
use crate::text::list;

const PLAN: &str = "Break the goal into tasks with one team_task call: action \"create\" and a \"tasks\" list. Give \
    each a description that stands on its own, assign_to or required_skills, and depends_on (names from the same \
    list) where it needs another's result. Then end your turn. Tasks start by themselves, and you are woken when all \
    have ended or one needs a decision. If the goal needs no tasks, answer it with team_run complete.";

const DECIDE: &str = "Decide on each with team_task update, then end your turn.\n\
    - To retry a failed task: status PENDING, advice in \"message\", and assign_to if another member should try. One \
    that you leave FAILED is given up: what depends on it is canceled, and the run ends as FAILED.\n\
    - To answer a question: status WORKING, with the answer in \"message\". One that you leave goes to the requester.";

const WRAP_UP: &str = "Call team_run with action \"complete\" and a \"result\". That text is posted to the requester, who \
    has seen none of the above, so make it the whole answer. If the goal is not met yet, instead create more tasks \
    or set a task to REVISION_REQUESTED with feedback, and end your turn.";

const MAIL: &str =
    "Read the messages. Reply with team_send only if one asks you something, then end your turn.";

impl Tx<'_> {
    pub(super) fn instructions(&self, team: &Team, member: &Member, job: &Job, reason: WakeReason) -> String {
        match (job, reason) {
            (Job::Work(task), _) => work(team, member, *task, self.task(*task).stage.as_ref()),
            (Job::Review(task), _) => format!(
                "Check the work, then call team_task with action \"update\", task_id \"{task}\", and status COMPLETED to \
                 approve it, or REVISION_REQUESTED with what must change in \"message\". Then end your turn."
            ),
            (Job::Reply(task), _) => format!(
                "Call team_send with to \"{}\" and your answer in \"message\". Only that call counts. Then end your turn.",
                self.task(*task).assignee
            ),
            (Job::Lead(_), WakeReason::Decide) => DECIDE.to_owned(),
            (Job::Lead(_), WakeReason::WrapUp) => WRAP_UP.to_owned(),
            (Job::Lead(_), _) => member.spawning.as_ref().map(spawn_first).unwrap_or_default() + PLAN,
            (Job::Mail(..), _) => MAIL.to_owned(),
        }
    }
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

fn work(team: &Team, member: &Member, task: TaskId, stage: Option<&Name>) -> String {
    let mut text = format!(
        "Do the task, then call team_task with action \"update\", task_id \"{task}\", status COMPLETED and your \
         \"result\". Only that call counts: nobody reads your reply. If it cannot be done, use status FAILED with the \
         cause in \"message\". To ask something, use INPUT_REQUIRED with the question. Then end your turn."
    );
    if let Some(target) =
        stage.and_then(|stage| team.workflow.handler_of(stage).filter(|target| *target != stage))
    {
        text += &format!(
            " FAILED also sends the work back to the {target} stage, so use it if that work must change."
        );
    }
    if let Some(gate) = team.workflow.completion() {
        if gate.require_deliverables {
            text += " List what you made in \"deliverables\": each file or document must exist.";
        }
        if let Some(verify) = &gate.verify {
            text += &format!(" Your work must then pass this command: {}", verify.command.join(" "));
        }
    }
    if team.orchestrator.is_none() && team.members.len() > 1 && team.workflow.stages.is_empty() {
        let how = if member.can_delegate { "assign_to or required_skills" } else { "required_skills" };
        text += &format!(
            "\nTo share the work, create tasks (with {how}, and depends_on) before you complete this one. The run \
             ends when every task has, and the last results go to the requester."
        );
    }
    text
}
