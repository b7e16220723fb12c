//! Puts replies into words for a person.

use crate::base::text::{count, list};
use crate::protocol::CommandReply;
use crate::protocol::teams::TeamReply;
use crate::protocol::teams::TeamReply::{Board, Member, Project, Run, Schedule, Steering, Task};
use crate::protocol::teams::boards::BoardReply;
use crate::protocol::teams::members::{Held, MemberReply, Released};
use crate::protocol::teams::projects::ProjectReply;
use crate::protocol::teams::runs::{RunReply, Told};
use crate::protocol::teams::schedules::ScheduleReply;
use crate::protocol::teams::steering::{Steered, SteeringReply};
use crate::protocol::teams::tasks::{Answered, Approved, Rejected, TaskReply};
use crate::teams::prompts::pages;

pub(super) fn of_one(reply: TeamReply) -> CommandReply {
    let attached = match &reply {
        Run(RunReply::Told(Told { attached, .. }))
        | Steering(SteeringReply::Steered(Steered { attached, .. }))
        | Task(
            TaskReply::Rejected(Rejected { attached, .. }) | TaskReply::Answered(Answered { attached, .. }),
        ) if !attached.is_empty() => attached.clone(),
        _ => return in_words(reply),
    };
    let text = format!("{} The team has these files: {}.", in_words(reply).text, attached.join(", "));
    CommandReply { attached, ..text.into() }
}

fn in_words(reply: TeamReply) -> CommandReply {
    fitted(match reply {
        Member(MemberReply::CommandReply(reply)) => return reply,
        Board(BoardReply::Board(board)) => board.text,
        Schedule(ScheduleReply::ScheduleText(reply)) => reply.text,
        Project(ProjectReply::ProjectText(reply)) => reply.text,
        Run(RunReply::Told(Told { team, run_id, halt, .. })) => {
            let halt = halt.map(|halt| format!(" {halt}")).unwrap_or_default();
            format!(
                "Told {team} {run_id}. Members see it before they hand in. Completed work is not redone.{halt}"
            )
        }
        Steering(SteeringReply::Steered(reply)) => reply.text,
        Task(TaskReply::Approved(Approved { task_id })) => format!("Approved {task_id}."),
        Task(TaskReply::Rejected(Rejected { task_id, sent_back_to, is_command, .. })) => match sent_back_to {
            Some(assignee) => format!("Sent {task_id} back to {assignee}."),
            None if is_command => format!("Rejected {task_id}. It ran a command, so its stage has failed."),
            None => format!("Rejected {task_id}. The run had no rounds left, so it has ended."),
        },
        Task(TaskReply::Answered(Answered { task_id, decision: Some(decision), .. })) => {
            format!("{task_id} {decision}.")
        }
        Task(TaskReply::Answered(Answered { task_id, assigned_to, .. })) => {
            format!("Passed your answer to {assigned_to} for {task_id}.")
        }
        Member(MemberReply::Held(Held { member, turns_ended })) => {
            let ended = count(turns_ended, "turn");
            format!("Stopped {member}, and ended {ended}. Its work waits for /team start {member}.")
        }
        Member(MemberReply::Released(Released::Now { doing })) => format!("Started {doing}"),
        Member(MemberReply::Released(Released::NotHeld { member })) => {
            format!("{member} is not stopped. It starts by itself whenever it has work.")
        }
        _ => unreachable!("/team asks for nothing that has this reply"),
    })
}

pub(super) fn of_each(replies: Vec<TeamReply>) -> CommandReply {
    let canceled = replies.iter().map(|reply| match reply {
        Run(RunReply::Canceled(canceled)) => (canceled.run_id, canceled.tasks_canceled),
        _ => unreachable!("/team does nothing else to several runs"),
    });
    let (runs, tasks): (Vec<_>, Vec<_>) = canceled.unzip();
    fitted(format!("Stopped {}, and canceled {}.", list(runs), count(tasks.iter().sum(), "task")))
}

fn fitted(text: String) -> CommandReply {
    pages::fitted(text, "/team status with a team or a run shows only that.").into()
}
