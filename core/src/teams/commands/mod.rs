//! The one way in for whatever is asked of teams, whether by a tool call, by `/team` or by a program.
//!
//! [`dispatch`] has a row for each command: who may ask for it, what they must be able to reach, and its
//! handler. `rights` judges the first two, and a handler runs only with the [`Permit`](rights::Permit) that
//! this gives. Who may make which change to one task depends on its state, so `parties` judges that.

mod activity;
mod boards;
mod documents;
pub(super) mod finding;
mod inbox;
mod members;
mod memory;
mod moves;
mod output;
mod parties;
mod planning;
mod query;
mod rights;
mod runs;
mod send;
mod spawning;
mod stores;
mod turn_end;
mod update;
mod values;
mod verdicts;

pub(super) use documents::{admitted_type, document_key};
pub(super) use memory::check_key;

use self::rights::Level::{Close, Read, Resume, See, Steer, Stop};
use self::rights::{Reach, Who};
use super::access::actor_of;
use super::status::Status::{InReview, InputRequired};
use super::tx::Tx;
use crate::base::refusal::Result;
use crate::feature::tools::required;
use crate::protocol::teams::boards::BoardCommand;
use crate::protocol::teams::mail::MailCommand;
use crate::protocol::teams::members::MemberCommand;
use crate::protocol::teams::memory::MemoryCommand;
use crate::protocol::teams::runs::RunCommand;
use crate::protocol::teams::tasks::TaskCommand;
use crate::protocol::teams::{CallReply, Subject, TeamCommand, TeamReply};
use crate::protocol::{Actor, Origin, Role};

// What a member is told to do instead.
const STARTS: &str = "Members cannot start runs. Add work to this run with team_task create.";
const TELLS: &str = "Only the requester adds to the goal. Write to a teammate with team_send.";
const CANCELS: &str =
    "Only the requester cancels a run. If your task cannot be done, set it to FAILED and say why.";

pub(super) fn dispatch<'a>(
    tx: &mut Tx<'a>,
    actor: Actor<'_>,
    about: &Subject,
    command: TeamCommand,
) -> Result<TeamReply> {
    /// In a row, `it` is the command's struct, and `permit` is what the check of rights gave.
    macro_rules! table {
        ($it:ident, $permit:ident; $($topic:ident($enum:ident) {
            $($command:ident: $who:expr, $reach:expr => $handler:expr;)+
        })+) => {
            match command {
                $($(TeamCommand::$topic($enum::$command($it)) => {
                    let $permit = &rights::check(tx, actor, about, $who, $reach)?;
                    $handler.map(TeamReply::from)
                })+)+
            }
        };
    }
    use Reach::*;
    use Who::*;
    table! { it, permit;
        Run(RunCommand) {
            StartRun:        Requester(STARTS),     TeamsTools       => runs::start(tx, permit, it);
            QueryRun:        Anyone,                Team             => runs::query(tx, permit, it);
            CompleteRun:     Anyone,                Run(Close)       => runs::complete(tx, permit, it);
            TellRun:         Requester(TELLS),      Run(Steer)       => runs::tell(tx, permit, it);
            CancelRun:       Requester(CANCELS),    Run(Stop)        => runs::cancel(tx, permit, it);
            ResumeRun:       Person,                Run(Resume)      => runs::resume(tx, permit, it);
        }
        Task(TaskCommand) {
            CreateTask:      Anyone,                Run(Steer)       => planning::create_one(tx, permit, it);
            CreateTasks:     Anyone,                Run(Steer)       => planning::create(tx, permit, it);
            UpdateTask:      Anyone,                Task(Steer)      => update::update(tx, permit, it);
            QueryTasks:      Anyone,                TaskOrRun(Read)  => query::query(tx, permit, it);
            // A gate is the operator's, so having started the run is not enough.
            Approve:         Authorised("approve"), Waiting(InReview, &it.note)
                                                                     => verdicts::approve(tx, permit, it);
            Reject:          Authorised("reject"),  Waiting(InReview, &it.feedback)
                                                                     => verdicts::reject(tx, permit, it);
            Answer:          Person,                Waiting(InputRequired, &it.answer)
                                                                     => verdicts::answer(tx, permit, it);
        }
        Memory(MemoryCommand) {
            SetMemory:       Anyone,                MemoryToWrite    => memory::set(tx, permit, it);
            GetMemory:       Anyone,                MemoryToRead     => memory::get(tx, permit, it);
            DeleteMemory:    Anyone,                MemoryToWrite    => memory::delete(tx, permit, it);
            ListMemory:      Anyone,                MemoryToRead     => memory::list(tx, permit, it);
        }
        Mail(MailCommand) {
            SendMail:        Teammate,              Team             => send::send(tx, permit, it);
            ReadMail:        Teammate,              Team             => inbox::read_mail(tx, permit, it);
            ReadEvents:      Teammate,              Team             => inbox::read_events(tx, permit, it);
            ReadActivity:    Teammate,              Team             => activity::read(tx, permit, it);
            ListTopics:      Teammate,              Team             => inbox::list_topics(tx, permit, it);
        }
        Member(MemberCommand) {
            SpawnMember:     Spawner,               OwnLiveRun       => spawning::spawn(tx, permit, it);
            DestroyMember:   Spawner,               OwnLiveRun       => spawning::destroy(tx, permit, it);
            InterruptMember: Spawner,               OwnLiveRun       => spawning::interrupt(tx, permit, it);
            ListRoster:      Spawner,               OwnLiveRun       => spawning::list(tx, permit, it);
            ListMembers:     Person,                TeamIfNamed      => members::list(tx, permit, it);
            ShowLog:         Person,                Member("logs")   => members::show_log(tx, permit, it);
            HoldMember:      Owner("stop-agent"),   Member("stop-agent") => members::hold(tx, permit, it);
            ReleaseMember:   Owner("start"),        Member("start")  => members::release(tx, permit, it);
        }
        Board(BoardCommand) {
            ListTeams:       Person,                Nothing          => boards::teams(tx, permit, it);
            ShowOverview:    Person,                Nothing          => boards::overview(tx, permit, it);
            ShowTeam:        Person,                Team             => boards::team(tx, permit, it);
            ShowRun:         Person,                Run(See)         => boards::run(tx, permit, it);
            ExplainTask:     Person,                Task(See)        => boards::explain(tx, permit, it);
            ShowResult:      Person,                TaskOrRun(Read)  => boards::result(tx, permit, it);
        }
    }
}

/// Carries out the command of a model or a program.
pub(crate) fn call(
    tx: &mut Tx<'_>,
    origin: &Origin,
    about: &Subject,
    command: TeamCommand,
) -> Result<CallReply> {
    let actor = actor_of(tx, origin)?;
    let reply = dispatch(tx, actor, about, command)?;
    let question =
        if let Role::Member(attempt) = actor.role { tx.question_waiting_for(attempt) } else { None };
    Ok(CallReply { reply, question })
}

/// A text that a command cannot do without.
fn stated<'t>(text: &'t String, name: &str, what: &str) -> Result<&'t str> {
    required(Some(text).filter(|text| !text.trim().is_empty()), name, what)
}
