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
mod learnings;
mod members;
mod memory;
mod moves;
mod output;
mod parties;
mod planning;
mod projects;
mod query;
mod rights;
mod runs;
mod schedules;
mod send;
mod spawning;
mod steering;
mod turn_end;
mod update;
mod values;
mod verdicts;
mod waits;

use crate::base::ids::AttemptId;
use crate::base::refusal::Result;
use crate::base::text::{clip, is_longer_than, one_line};
use crate::feature::tools::required;
use crate::protocol::TaskStatus::{InReview, InputRequired};
use crate::protocol::teams::boards::BoardCommand;
use crate::protocol::teams::mail::MailCommand;
use crate::protocol::teams::members::MemberCommand;
use crate::protocol::teams::memory::MemoryCommand;
use crate::protocol::teams::projects::ProjectCommand;
use crate::protocol::teams::runs::RunCommand;
use crate::protocol::teams::schedules::ScheduleCommand;
use crate::protocol::teams::steering::SteeringCommand;
use crate::protocol::teams::tasks::TaskCommand;
use crate::protocol::teams::{CallReply, Subject, TeamCommand, TeamReply};
use crate::protocol::{Actor, Origin, Role};
use crate::teams::context::World;
use crate::teams::step::Step;
use crate::teams::{callers, scheduling, workflow};
use rights::Level::{Close, Read, Resume, See, Steer, Stop};
use rights::{Reach, Who};

// What a member is told to do instead.
const STARTS: &str = "Members cannot start runs. Add work to this run with team_task create.";
const TELLS: &str = "Only the requester adds to the goal. Write to a teammate with team_send.";
const CANCELS: &str =
    "Only the requester cancels a run. If your task cannot be done, set it to FAILED and say why.";

pub(super) fn dispatch(
    step: &mut Step<'_>,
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
                    let $permit = &rights::check(step, actor, about, $who, $reach)?;
                    $handler.map(TeamReply::from)
                })+)+
            }
        };
    }
    use Reach::*;
    use Who::*;
    table! { it, permit;
        Run(RunCommand) {
            StartRun:        Requester(STARTS),     TeamsTools       => runs::start(step, permit, it);
            QueryRun:        Anyone,                Team             => runs::query(step, permit, it);
            CompleteRun:     Anyone,                Run(Close)       => runs::complete(step, permit, it);
            TellRun:         Requester(TELLS),      Run(Steer)       => runs::tell(step, permit, it);
            CancelRun:       Requester(CANCELS),    Run(Stop)        => runs::cancel(step, permit, it);
            ResumeRun:       Person,                Run(Resume)      => steering::pausing::resume(step, permit, it);
        }
        Steering(SteeringCommand) {
            PauseRun:        Person,                Run(Stop)        => steering::pausing::pause(step, permit, it);
            RedoTask:        Person,                Task(Resume)     => steering::tasks::redo(step, permit, it);
            // What follows goes on without a stage that may have been there to check the work.
            SkipTask:        Authorised("skip"),    Task(Resume)     => steering::tasks::skip(step, permit, it);
            ApproveProposal: Authorised("approve"), Run(if it.note.is_empty() { Stop } else { Steer })
                                                                     => steering::proposals::approve(step, permit, it);
            RejectProposal:  Authorised("reject"),  Run(Steer)       => steering::proposals::reject(step, permit, it);
        }
        Task(TaskCommand) {
            CreateTask:      Anyone,                Run(Steer)       => planning::create_one(step, permit, it);
            CreateTasks:     Anyone,                Run(Steer)       => planning::create(step, permit, it);
            UpdateTask:      Anyone,                Task(Steer)      => update::update(step, permit, it);
            QueryTasks:      Anyone,                TaskOrRun(Read)  => query::query(step, permit, it);
            // A gate is the operator's, so having started the run is not enough.
            Approve:         Authorised("approve"), Waiting(InReview, &it.note)
                                                                     => verdicts::approve(step, permit, it);
            Reject:          Authorised("reject"),  Waiting(InReview, &it.feedback)
                                                                     => verdicts::reject(step, permit, it);
            Answer:          Person,                Waiting(InputRequired, &it.answer)
                                                                     => verdicts::answer(step, permit, it);
        }
        Memory(MemoryCommand) {
            SetMemory:       Anyone,                MemoryToWrite    => memory::set(step, permit, it);
            GetMemory:       Anyone,                MemoryToRead     => memory::get(step, permit, it);
            DeleteMemory:    Anyone,                MemoryToWrite    => memory::delete(step, permit, it);
            ListMemory:      Anyone,                MemoryToRead     => memory::list(step, permit, it);
        }
        Mail(MailCommand) {
            SendMail:        Teammate,              Team             => send::send(step, permit, it);
            ReadMail:        Teammate,              Team             => inbox::read_mail(step, permit, it);
            ReadEvents:      Teammate,              Team             => inbox::read_events(step, permit, it);
            ReadActivity:    Teammate,              Team             => activity::read(step, permit, it);
            ListTopics:      Teammate,              Team             => inbox::list_topics(step, permit, it);
        }
        Member(MemberCommand) {
            SpawnMember:     Spawner,               OwnLiveRun       => spawning::spawn(step, permit, it);
            DestroyMember:   Spawner,               OwnLiveRun       => spawning::destroy(step, permit, it);
            InterruptMember: Spawner,               OwnLiveRun       => spawning::interrupt(step, permit, it);
            ListRoster:      Spawner,               OwnLiveRun       => spawning::list(step, permit, it);
            ListMembers:     Person,                TeamIfNamed      => members::list(step, permit, it);
            ShowLog:         Person,                Member("logs")   => members::show_log(step, permit, it);
            HoldMember:      Owner("stop-agent"),   Member("stop-agent") => members::hold(step, permit, it);
            ReleaseMember:   Owner("start"),        Member("start")  => members::release(step, permit, it);
        }
        Project(ProjectCommand) {
            LookAtFiles:     Teammate,              OwnLiveRun       => projects::look(step, permit, it);
            ReadDiff:        Teammate,              TaskOrRun(Read)  => projects::read_diff(step, permit, it);
            ShowDiff:        Person,                TaskOrRun(Read)  => projects::show_diff(step, permit, it);
            // It publishes with the gateway's credentials.
            ShipRun:         Authorised("ship"),    Run(Resume)      => projects::ship(step, permit, it);
        }
        Schedule(ScheduleCommand) {
            ListSchedules:   Person,                Nothing          => schedules::list(step, permit, it);
            // Its runs have the operator's rights.
            SteerSchedule:   Owner("schedules"),    Nothing          => schedules::steer(step, permit, it);
        }
        Board(BoardCommand) {
            ListTeams:       Person,                Nothing          => boards::teams(step, permit, it);
            ShowOverview:    Person,                Nothing          => boards::overview(step, permit, it);
            ShowTeam:        Person,                Team             => boards::team(step, permit, it);
            ShowRun:         Person,                Run(See)         => boards::run(step, permit, it);
            ExplainTask:     Person,                Task(See)        => boards::explain(step, permit, it);
            ShowResult:      Person,                TaskOrRun(Read)  => boards::result(step, permit, it);
            ShowAttempts:    Person,                TaskOrRun(Read)  => boards::attempts(step, permit, it);
            ListLearnings:   Person,                Team             => learnings::list(step, permit, it);
            // Members act on what they are taught.
            RemoveLearning:  Person,                TeamsTools       => learnings::remove(step, permit, it);
        }
    }
}

/// Carries out the command of a model or a program.
pub(crate) fn call(
    step: &mut Step<'_>,
    origin: &Origin,
    about: &Subject,
    command: TeamCommand,
) -> Result<CallReply> {
    let actor = callers::actor_of(step, origin)?;
    if let Role::Member(attempt) = actor.role {
        scheduling::note_answer(step, attempt);
    }
    let reply = dispatch(step, actor, about, command)?;
    let question =
        if let Role::Member(attempt) = actor.role { question_waiting_for(step, attempt) } else { None };
    Ok(CallReply { reply, question })
}

/// A text that a command cannot do without.
fn stated<'t>(text: &'t String, name: &str, what: &str) -> Result<&'t str> {
    required(Some(text).filter(|text| !text.trim().is_empty()), name, what)
}

/// A member that is busy learns of a question from the replies to its tool calls.
fn question_waiting_for(world: &World<'_>, attempt: AttemptId) -> Option<String> {
    world.tasks.by().reply_deadline.first()?;
    let session = world.sessions.get(&attempt).filter(|session| !session.replaced)?;
    let task = workflow::questions_for(&world.tasks, session.run, &session.member).next()?;
    let question = task.message.as_deref().unwrap_or_default();
    let rest = if is_longer_than(question, 150) { " (team_task query has it all)" } else { "" };
    let (asker, text) = (clip(task.assignee.as_str(), 40), one_line(question, 150) + rest);
    Some(format!("{asker} waits for your team_send about {}: {text}", task.id))
}
