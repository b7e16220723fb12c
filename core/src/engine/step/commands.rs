//! The three ways to ask for something: a tool call, a slash command and a program's call. Each becomes a
//! [`Command`], which its feature checks and carries out.

use serde_json::Value;

use super::{Step, posts};
use crate::base::chat_text::as_chat_text;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{count, fold, quoted};
use crate::protocol::handoff::{HandoffCommand, HandoffReply};
use crate::protocol::teams::runs::StartRun;
use crate::protocol::{Actor, Attachment, Command, CommandReply, Origin, Reply, Role, SwitchCommand};
use crate::{handoff, switching, teams};

impl Step<'_> {
    pub(super) fn call_tool(
        &mut self,
        origin: Origin,
        tool: &str,
        args: Value,
        attachments: Vec<Attachment>,
    ) -> Result<Reply> {
        let mut command = match tool {
            handoff::TOOL => handoff::read_call(&self.handoff(), args)?,
            _ => teams::read_call(tool, self.config.tools.normalize(tool, args)?)?,
        };
        if let Some(own) = command.attachments() {
            *own = attachments;
        }
        self.carry_out(origin, Role::Agent, command)
    }

    /// Whether an agent is a member is for the teams to say, from its session.
    pub(super) fn carry_out(&mut self, origin: Origin, role: Role, mut command: Command) -> Result<Reply> {
        // A bot that has a team do what was handed to it passes the files on too.
        if let Some(start) = command.fields::<StartRun>() {
            start.attachments.extend(self.handoff().attachments_for(&origin));
        }
        let actor = Actor { origin: &origin, role };
        Ok(match command {
            Command::Team(about, command) => {
                let origin = self.handoff().on_behalf(origin);
                Reply::Team(self.try_teams(|step| teams::call(step, &origin, &about, command))?)
            }
            Command::Handoff(id, command) => {
                Reply::Handoff(handoff::dispatch(&mut self.handoff(), actor, id, command)?)
            }
            Command::Switch(command) => Reply::Chat(self.switching().run_command(actor, command)?.into()),
            Command::Posts(command) => Reply::Chat(self.posts_command(actor, command)?.into()),
        })
    }

    pub(super) fn slash_command(
        &mut self,
        name: &str,
        origin: Origin,
        args: &str,
        files: &[Attachment],
    ) -> Result<Reply> {
        // A refusal is posted too, and may quote what was sent.
        let reply =
            self.answer_person(name, origin, args, files).map_err(|why| why.reworded(as_chat_text))?;
        Ok(Reply::Chat(CommandReply { text: as_chat_text(&reply.text), ..reply }))
    }

    pub(super) fn answer_person(
        &mut self,
        name: &str,
        origin: Origin,
        args: &str,
        files: &[Attachment],
    ) -> Result<CommandReply> {
        let (verb, rest) = args.trim().split_once(char::is_whitespace).unwrap_or((args.trim(), ""));
        let command = match fold(name).as_str() {
            // A team of that name came first.
            "team" if fold(verb) == "posts" && !(rest.is_empty() && self.config.teams.knows(verb)) => {
                Command::Posts(posts::read(rest)?)
            }
            "team" => {
                let mut reply = self.try_teams(|step| teams::team_command(step, &origin, args, files))?;
                if fold(verb) == "status" {
                    let task = self.try_teams(|step| step.load_named_task(rest.trim()))?;
                    let name = task.map_or_else(|| rest.trim().to_owned(), |task| task.run.to_string());
                    reply
                        .text
                        .extend(self.unposted(&origin, &name).map(|unposted| format!("\n\n{unposted}")));
                }
                return Ok(reply);
            }
            "agent" => Command::Switch(switching::read_command(&self.config.catalog, args)),
            "agents" => Command::Switch(SwitchCommand::List),
            "stop" => Command::Handoff(None, HandoffCommand::Stop),
            _ => refuse!(
                NotFound,
                "Troupe has no command {}. It has team, agent, agents and stop.",
                quoted(name)
            ),
        };
        let lists_agents = matches!(command, Command::Switch(SwitchCommand::List));
        match self.carry_out(origin.clone(), Role::Person, command)? {
            Reply::Chat(reply) if lists_agents => {
                Ok(CommandReply { buttons: self.offer_agents(&origin), ..reply })
            }
            Reply::Chat(reply) => Ok(reply),
            Reply::Handoff(HandoffReply::Stopped { chains }) => {
                Ok(format!("Stopped {}.", count(chains, "chain")).into())
            }
            _ => unreachable!("no slash command has this reply"),
        }
    }
}
