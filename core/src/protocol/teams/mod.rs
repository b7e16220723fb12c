//! What can be asked of teams, and the replies. Each topic's file has both.
//!
//! A reply's fields are in the order of its JSON, and those at its top that are `None` are left out. Some
//! replies are public in [`calls`](crate::calls), where a program reads only their public fields.

/// Declares a topic's two enums, with a variant for each type that is listed.
macro_rules! topic {
    ($topic:ident; $commands:ident: $($command:ident),+; $replies:ident: $($reply:ident),+) => {
        #[derive(Debug, Clone, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[allow(clippy::enum_variant_names, clippy::large_enum_variant, reason = "each is its type")]
        pub(crate) enum $commands {
            $($command($command)),+
        }

        #[derive(Serialize)]
        #[serde(untagged)]
        pub(crate) enum $replies {
            $($reply($reply)),+
        }

        impl From<$replies> for super::TeamReply {
            fn from(reply: $replies) -> Self {
                Self::$topic(reply)
            }
        }

        $(impl From<$command> for super::TeamCommand {
            fn from(command: $command) -> Self {
                Self::$topic($commands::$command(command))
            }
        }

        impl super::Variant for $command {
            fn of(command: &mut super::TeamCommand) -> Option<&mut Self> {
                match command {
                    super::TeamCommand::$topic($commands::$command(it)) => Some(it),
                    _ => None,
                }
            }
        })+

        $(impl From<$reply> for super::TeamReply {
            fn from(reply: $reply) -> Self {
                Self::$topic($replies::$reply(reply))
            }
        })+
    };
}

pub(crate) mod boards;
pub(crate) mod mail;
pub(crate) mod members;
pub(crate) mod memory;
pub(crate) mod projects;
pub(crate) mod runs;
pub(crate) mod schedules;
pub(crate) mod steering;
pub(crate) mod tasks;

use serde::{Deserialize, Serialize};

/// What a command is about, as the actor wrote it. What is left out is taken from who they are: a member
/// means its own run, and a requester their only team.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Subject {
    /// The team. A requester needs it only if it can use several, and names no run or task. A member's team
    /// comes from its session.
    pub team: Option<String>,
    /// The run. A requester needs it only to choose among a team's runs.
    pub run: Option<String>,
    /// The task, by its exact id or by the name that it was given in this run. A member may leave it out for
    /// the one task that it has in hand.
    pub task: Option<String>,
    /// A configured member, as `team/member` or by its name alone.
    pub member: Option<String>,
}

impl Subject {
    pub fn team(team: impl ToString) -> Self {
        Self { team: Some(team.to_string()), ..Self::default() }
    }

    pub fn run(run: impl ToString) -> Self {
        Self { run: Some(run.to_string()), ..Self::default() }
    }

    pub fn task(task: impl ToString) -> Self {
        Self { task: Some(task.to_string()), ..Self::default() }
    }

    pub fn member(member: impl ToString) -> Self {
        Self { member: Some(member.to_string()), ..Self::default() }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TeamCommand {
    Run(runs::RunCommand),
    Task(tasks::TaskCommand),
    Memory(memory::MemoryCommand),
    Mail(mail::MailCommand),
    Member(members::MemberCommand),
    Board(boards::BoardCommand),
    Project(projects::ProjectCommand),
    Schedule(schedules::ScheduleCommand),
    Steering(steering::SteeringCommand),
}

/// The struct of one command.
pub(crate) trait Variant {
    /// The struct in a command, if it is this one.
    fn of(command: &mut TeamCommand) -> Option<&mut Self>;
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum TeamReply {
    Run(runs::RunReply),
    Task(tasks::TaskReply),
    Memory(memory::MemoryReply),
    Mail(mail::MailReply),
    Member(members::MemberReply),
    Board(boards::BoardReply),
    Project(projects::ProjectReply),
    Schedule(schedules::ScheduleReply),
    Steering(steering::SteeringReply),
}

/// What a model or a program is told.
#[derive(Serialize)]
pub(crate) struct CallReply {
    #[serde(flatten)]
    pub reply: TeamReply,
    /// A teammate's question that waits for the caller.
    pub question: Option<String>,
}

impl TeamCommand {
    /// Its attachments, if it is one of those that pass them on.
    pub fn attachments(&mut self) -> Option<&mut Vec<super::Attachment>> {
        use runs::RunCommand::{ResumeRun, StartRun, TellRun};
        use steering::SteeringCommand::{RedoTask, RejectProposal};
        use tasks::TaskCommand::{Answer, Reject, UpdateTask};
        match self {
            Self::Run(StartRun(it)) => Some(&mut it.attachments),
            Self::Run(TellRun(it)) => Some(&mut it.attachments),
            Self::Run(ResumeRun(it)) => Some(&mut it.attachments),
            Self::Steering(RedoTask(it)) => Some(&mut it.attachments),
            Self::Steering(RejectProposal(it)) => Some(&mut it.attachments),
            Self::Task(UpdateTask(it)) => Some(&mut it.attachments),
            Self::Task(Answer(it)) => Some(&mut it.attachments),
            Self::Task(Reject(it)) => Some(&mut it.attachments),
            _ => None,
        }
    }
}
