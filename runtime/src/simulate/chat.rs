//! The lines of a simulation that happen in a chat. Here the simulation plays the host's part.

use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use troupe_core::{Button, Message, Origin, SaidOutcome, Turn, calls};

use super::Simulation;
use super::lines::{Played, misuse};
use super::spelling::whole_number;
use crate::Error;

const COMMANDS: [&str; 3] = ["team", "agent", "agents"];
/// The commonest of the host's own. It gives a model any slash text that it does not know.
const HOST_COMMANDS: [&str; 8] = ["new", "reset", "stop", "status", "help", "model", "think", "compact"];

/// A place, or a message in it. Every field is optional. Send one `chat` line for each bot that receives a
/// message.
///
/// `/team`, `/agent` and `/agents` get `reply.text`. `/new`, `/reset`, `/stop`, `/status`, `/help`, `/model`,
/// `/think` and `/compact` count as the host's commands. For any other message the reply has `agent` (who
/// answers), `turn` (`go`, `hold` or `skip`) and on `go` the `context` that is added to the prompt. It also has
/// the turn's `id` in a room that takes turns, and `text` if the chat is told something. A `release` effect has
/// a `context` too. The reply to `said` has `text` if the post is spilled into a file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Room {
    /// The platform, such as `telegram`.
    channel: Option<String>,
    /// The bot's account there.
    account: Option<Id>,
    /// The chat's id.
    conversation: Option<Id>,
    /// The thread or topic in that chat.
    thread: Option<Id>,
    /// The channel of a Discord thread.
    parent: Option<Id>,
    /// The id of whoever wrote.
    sender: Option<Id>,
    /// The agent that the host routes the message to, or that posts. The default comes from the bindings, or is
    /// the host's default agent.
    agent: Option<String>,
    /// Whether the chat is a group.
    group: Option<bool>,
    /// Whether the platform says that a bot wrote the message.
    bot: bool,
    /// Whether the sender may run commands.
    authorized: Option<bool>,
    /// Whether the sender is the gateway's owner.
    owner: Option<bool>,
    /// The message.
    text: String,
    /// This account's id for the message, by which a second delivery is recognised.
    message_id: Option<Id>,
    /// The receiving bot's name on the platform.
    handle: Option<Id>,
    /// The handles or agent ids that the message mentions.
    mentions: Vec<Id>,
    /// The handle or agent id that it replies to.
    reply_to: Option<Id>,
    /// The label of a button, which is pressed in place of a message: the latest with that label. The reply has
    /// `outcome` (`decided` or `refused`) and `text`. The config needs [`platforms`](formats.md#platforms).
    press: Option<String>,
    /// The `id` of the `notify` effect that the message replies to. If a team takes it, the reply has
    /// `is_taken`.
    answers: Option<String>,
}

/// A chat id, written as a string or a whole number.
struct Id(String);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        match Value::deserialize(source)? {
            Value::String(text) => Ok(Self(text)),
            Value::Number(number) if !number.is_f64() => Ok(Self(number.to_string())),
            other => whole_number(&other)
                .map(|number| Self(number.to_string()))
                .ok_or_else(|| serde::de::Error::custom(format!("{other} is not an id; put it in quotes"))),
        }
    }
}

impl Room {
    pub fn origin(&self, agent: &str) -> Origin {
        let mut origin = Origin::agent(agent);
        origin.session = Some(format!("agent:{agent}:main"));
        origin.channel.clone_from(&self.channel);
        (origin.group, origin.owner, origin.authorized) = (self.group, self.owner, self.authorized);
        [origin.account, origin.conversation, origin.thread, origin.parent, origin.sender] =
            [&self.account, &self.conversation, &self.thread, &self.parent, &self.sender]
                .map(|id| Some(id.as_ref()?.0.clone()));
        origin
    }

    /// Whether a turn is in this room, as far as the line spells the room out.
    pub fn holds(&self, origin: &Origin) -> bool {
        let own = self.origin("");
        let chat = |origin: &Origin| {
            Some(origin.conversation.as_deref()?.split(":topic:").next()?.rsplit(':').next()?.to_owned())
        };
        chat(&own) == chat(origin) && own.thread.is_none_or(|thread| origin.thread == Some(thread))
    }

    /// In webchat the session stands for the conversation.
    fn is_named(&self) -> bool {
        self.channel.as_ref().is_some_and(|channel| channel == "webchat" || self.conversation.is_some())
    }

    fn into_message(self, agent: &str) -> Message {
        let mut message = Message::new(self.text);
        (message.group, message.authorized) = (self.group == Some(true), self.authorized == Some(true));
        message.from_bot = self.bot;
        message.id = self.message_id.map(|id| id.0);
        message.handles = self.handle.into_iter().map(|handle| handle.0).collect();
        message.mentions = self.mentions.into_iter().map(|id| id.0).collect();
        message.reply_to = self.reply_to.map(|id| id.0);
        let is_own = |id: &String| {
            let mut own = message.handles.iter().map(String::as_str).chain([agent]);
            own.any(|own| own.trim_start_matches('@').eq_ignore_ascii_case(id.trim_start_matches('@')))
        };
        message.mentioned = message.mentions.iter().chain(&message.reply_to).any(is_own);
        message
    }
}

/// The name and the arguments of `/name args` or `/name@bot args`.
fn command_in(text: &str) -> Option<(String, String)> {
    let line = text.trim().strip_prefix('/')?;
    let (word, args) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let name = word.split('@').next().filter(|name| !name.is_empty() && !name.contains('/'))?;
    Some((name.to_ascii_lowercase(), args.to_owned()))
}

impl Simulation {
    pub(super) fn chat(&mut self, room: Room) -> Played {
        let config = self.runtime.engine()?.config();
        let agent = room.agent.clone().unwrap_or_else(|| config.bound_agent(&room.origin("")).to_owned());
        let lacks_place = config.watches_chats() && !room.is_named();
        let mut origin = room.origin(&agent);
        if let Some(reply) = self.decide_from_post(&room, &origin)? {
            return Ok(reply);
        }
        let mut message = room.into_message(&agent);
        match command_in(&message.text) {
            Some((name, args)) if COMMANDS.contains(&name.as_str()) => {
                let reply = self.send(calls::command(&origin, &name, &args, message.authorized));
                let buttons = reply.as_ref().ok().and_then(|reply| Vec::deserialize(&reply["buttons"]).ok());
                self.note_buttons(&buttons.unwrap_or_default());
                // A refused command is still answered in the chat.
                let refused = |why: String| json!({ "text": why, "error": why });
                return Ok(reply.unwrap_or_else(|error| refused(error.to_string())));
            }
            other => message.command = other.is_some_and(|(name, _)| HOST_COMMANDS.contains(&name.as_str())),
        }
        if command_in(&message.text).is_some_and(|(name, _)| name == "stop") && message.authorized {
            self.send(calls::command(&origin, "stop", "", true))?;
        }
        if lacks_place {
            return Err(misuse("A chat needs a channel and a conversation."));
        }
        let verdict = self.call(calls::chat(&origin, message))?;
        origin.session = Some(format!("agent:{}:main", verdict.agent));
        origin.agent.clone_from(&verdict.agent);
        let teams = self.call(calls::context(&origin))?.text;
        let context = [teams, verdict.note].into_iter().flatten().collect();
        let mut reply = json!({ "agent": verdict.agent, "turn": verdict.turn, "context": null });
        match (verdict.turn, &verdict.id) {
            (Turn::Go, id) => reply["context"] = self.context(id.as_deref(), context),
            (Turn::Hold, Some(id)) => drop(self.held.insert(id.clone(), context)),
            _ => {}
        }
        for (key, value) in [("id", verdict.id), ("text", verdict.notice)] {
            value.into_iter().for_each(|value| reply[key] = value.into());
        }
        Ok(reply)
    }

    /// None if it is an ordinary message.
    fn decide_from_post(&mut self, room: &Room, origin: &Origin) -> Result<Option<Value>, Error> {
        let is_authorized = room.authorized == Some(true);
        if let Some(label) = &room.press {
            let value = self.buttons.get(label).ok_or_else(|| {
                misuse(format!(
                    "No post has had a button {label:?}. Buttons need \"platforms\" in the config."
                ))
            })?;
            return self.send(calls::press(origin, "", value, is_authorized)).map(Some);
        }
        let Some(notice) = &room.answers else { return Ok(None) };
        let heard = self.send(calls::replied(origin, "", notice, &room.text, is_authorized))?;
        Ok(Some(heard).filter(|heard| heard["is_taken"] == true))
    }

    pub(super) fn note_buttons(&mut self, buttons: &[Button]) {
        self.buttons.extend(buttons.iter().map(|button| (button.label.clone(), button.value.clone())));
    }

    /// What the model of a turn that has just been let go is given.
    pub(super) fn released_context(&mut self, id: &str, turn: Turn) -> Value {
        let earlier = self.held.remove(id).unwrap_or_default();
        if turn == Turn::Go { self.context(Some(id), earlier) } else { Value::Null }
    }

    fn context(&mut self, id: Option<&str>, mut parts: Vec<String>) -> Value {
        parts.extend(id.and_then(|id| self.call(calls::briefing(id, Vec::new())).ok()?.text));
        if parts.is_empty() { Value::Null } else { parts.join("\n\n").into() }
    }

    pub(super) fn said(&mut self, room: &Room) -> Played {
        let agent = room.agent.as_deref().ok_or_else(|| misuse("\"said\" needs the agent who spoke."))?;
        self.end_room_turn(agent, Some(room), SaidOutcome::Ok, &room.text)?;
        self.send(calls::outgoing(&room.origin(agent), &room.text))
    }

    pub(super) fn end_room_turn(
        &mut self,
        agent: &str,
        room: Option<&Room>,
        outcome: SaidOutcome,
        text: &str,
    ) -> Played {
        let room = room
            .filter(|room| room.is_named())
            .ok_or_else(|| misuse("An agent's turn needs its room: a channel and a conversation."))?;
        self.send(calls::said(&room.origin(agent), &[], outcome, text))
    }
}
