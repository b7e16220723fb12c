//! The `/agent` chat command.
//!
//! It needs `switching` in the config. Anyone may look, but only an authorised sender may make or end a switch.
//! A switch holds for one bot in one chat or thread, and in webchat for one session. In a group with several
//! bots, each bot that hears the command is switched. To pick one, mention it first, or on Telegram write
//! `/agent@rex_bot`. IRC has no such form, so use a rule there.

use super::chat::{Chat, Standing};
use super::config::{Switching, master_named};
use super::route::Tx;
use crate::base::limits::NAME_CHARS;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{clip, fold};
use crate::chat::Place;
use crate::chat::host::Catalog;
use crate::feature::Section;
use crate::protocol::{Actor, SwitchCommand};

const HELP: &str = "/agent: who answers here, and why\n\
    /agent list: the agents\n\
    /agent NAME: switch this conversation\n\
    /agent off: end the switch";

/// The command that the words after `/agent` mean.
pub(crate) fn read_command(catalog: &Catalog, words: &str) -> SwitchCommand {
    let words = clip(words.trim(), 2 * NAME_CHARS);
    match fold(&words).as_str() {
        "" => SwitchCommand::Explain,
        "list" => SwitchCommand::List,
        "help" if catalog.find("help").is_err() => SwitchCommand::Help,
        "off" | "reset" | "clear" => SwitchCommand::End,
        _ => SwitchCommand::To { agent: words.into() },
    }
}

/// Anyone in a chat may look. Whether they may reach the agent that they name is judged as for a rule.
fn check_rights(actor: Actor<'_>, command: &SwitchCommand) -> Result<()> {
    match command {
        SwitchCommand::Explain | SwitchCommand::List | SwitchCommand::Help => Ok(()),
        SwitchCommand::To { .. } | SwitchCommand::End if actor.is_authorised_person() => Ok(()),
        SwitchCommand::To { .. } | SwitchCommand::End => {
            refuse!(Forbidden, "Only an authorised sender may change who answers here.")
        }
    }
}

impl<'a> Tx<'a> {
    pub fn run_command(&mut self, actor: Actor<'_>, command: SwitchCommand) -> Result<String> {
        let (origin, verdict) = (actor.origin, check_rights(actor, &command));
        let place =
            Place::of(origin).ok_or_else(|| refusal!(Invalid, "The host did not say which chat this is."));
        let switching = match self.config.switching {
            Section::Valid(switching) => switching,
            Section::Disabled(_) if matches!(command, SwitchCommand::End) && verdict.is_ok() => {
                return Ok(self.end_switch(&place?).to_owned());
            }
            Section::Disabled(errors) => {
                refuse!(Config, "Switching is off until the operator fixes its config: {errors}")
            }
            Section::Absent => {
                refuse!(
                    Config,
                    "Switching is off. The operator can turn it on with \"switching\": {{}} in Troupe's config."
                )
            }
        };
        let place = place?;
        let chat = Chat::new(self.config, origin, &place);
        if chat.is_reserved() {
            refuse!(Forbidden, "This session belongs to {}, and cannot be switched.", origin.agent);
        }
        verdict?;
        let lapse = self.end_lapsed_switch(&place);
        let text = match command {
            SwitchCommand::Explain => self.explain(switching, &chat),
            SwitchCommand::List => self.list_agents(switching, &chat),
            SwitchCommand::Help => HELP.to_owned(),
            SwitchCommand::To { agent } => self.switch_to(switching, &chat, &agent)?,
            SwitchCommand::End => format!("{} {}", self.end_switch(&place), self.explain(switching, &chat)),
        };
        Ok(lapse.map(|lapse| format!("{lapse} {text}")).unwrap_or(text))
    }

    fn switch_to(&mut self, switching: &'a Switching, chat: &Chat<'_>, name: &str) -> Result<String> {
        let catalog = self.config.catalog;
        let name = name.trim_matches(['"', '\u{201c}', '\u{201d}']).trim_start_matches('@');
        let agent = match master_named(name, switching.master.as_ref()) {
            Some(master) => master,
            None => &catalog.find(name).map_err(|why| refusal!(NotFound, "{why}"))?.id,
        };
        let label = catalog.label(agent);
        if let Some(barrier) = chat.barrier(agent) {
            refuse!(Forbidden, "{}", barrier.explain(agent, chat.asker()));
        }
        let standing = self.standing(switching, chat);
        self.switch(chat, agent, chat.answerer(switching, &standing), None);
        Ok(format!("{label} answers here from now on. /agent off ends that."))
    }

    fn end_switch(&mut self, place: &Place) -> &'static str {
        let was_switched = self.state.switches.get(place).is_some();
        self.state.switches.remove(place);
        if was_switched { "The switch has ended." } else { "This chat is not switched." }
    }

    fn explain(&self, switching: &'a Switching, chat: &Chat<'_>) -> String {
        let catalog = self.config.catalog;
        let standing = self.standing(switching, chat);
        let why = match &standing {
            Standing::Switched(switch) => {
                let how =
                    switch.rule.as_ref().map_or("with /agent".to_owned(), |rule| format!("by rule {rule}"));
                let who = switch.sender.as_ref().map(|sender| format!(", for {sender},")).unwrap_or_default();
                format!("this chat was switched {how}{who} at {}", switch.at.minute())
            }
            Standing::Rule(rule) => format!("rule {} covers this chat", rule.label),
            Standing::Default(_) => "it is the default agent (switching.defaultAgent)".to_owned(),
            Standing::Host if catalog.is_bound(chat.place, &chat.host_agent) => {
                "a binding in the gateway's config names it".to_owned()
            }
            Standing::Host => "the gateway's own routing chose it".to_owned(),
        };
        let agent = standing.agent(chat);
        let answer = format!("{} answers here, because {why}.", catalog.label(agent));
        match chat.answerer(switching, &standing) {
            same if same == agent => answer,
            other => format!(
                "{} answers you, since {agent} is not open to you. The owner can add \"{}\" to switching.allow.{agent}. For those who may reach it, {answer}",
                catalog.label(other),
                chat.asker().as_entry()
            ),
        }
    }

    fn list_agents(&self, switching: &'a Switching, chat: &Chat<'_>) -> String {
        let catalog = self.config.catalog;
        let standing = self.standing(switching, chat);
        let current = chat.answerer(switching, &standing);
        let mut lines = vec!["Agents:".to_owned()];
        for agent in &catalog.agents {
            let marks = [
                (switching.master.as_ref() == Some(&agent.id), " [master]"),
                (agent.id == current, " [answers here]"),
                (agent.id != current && chat.barrier(&agent.id).is_some(), " [not open to you]"),
            ];
            let marks: String = marks.iter().filter(|(applies, _)| *applies).map(|(_, mark)| *mark).collect();
            let role = agent.role.as_ref().map(|role| format!(": {role}")).unwrap_or_default();
            lines.push(format!("• {}{marks}{role}", catalog.label(&agent.id)));
        }
        lines.push("/agent NAME switches this conversation.".to_owned());
        lines.join("\n")
    }
}
