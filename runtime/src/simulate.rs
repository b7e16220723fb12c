//! `troupe simulate`: the real engine and store on a virtual clock, with the caller as every agent.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use troupe_core::{Attempt, CheckOutcome, Config, Effect, Origin, Request, Timestamp, TurnOutcome};

use crate::{Error, Input, Runtime};

/// 2026-01-01T00:00:00Z.
const START: Timestamp = Timestamp(1_767_225_600_000);
const REQUESTER: &str = "main";

/// Plays a script of JSON lines against the engine. `docs/simulate.md` gives the format.
pub struct Simulation {
    runtime: Runtime,
    now: Timestamp,
    /// Not yet written out.
    effects: Vec<Effect>,
    /// The ids that `effect_done` may name.
    checks: HashSet<String>,
    posts: HashSet<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ToolLine {
    #[serde(rename = "as")]
    caller: String,
    tool: String,
    #[serde(default)]
    args: Value,
    attempt: Option<String>,
    room: Option<Room>,
    workspace: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TurnLine {
    turn_ended: String,
    attempt: Option<String>,
    outcome: Option<TurnOutcome>,
    text: Option<String>,
    tokens: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EffectLine {
    effect_done: String,
    ok: Option<bool>,
    exit_code: Option<i64>,
    #[serde(default)]
    output: String,
}

/// A place, or a message in it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Room {
    channel: Option<String>,
    account: Option<Id>,
    conversation: Option<Id>,
    thread: Option<Id>,
    sender: Option<Id>,
    agent: Option<String>,
    authorized: bool,
    text: String,
}

/// A chat id, written as a string or a whole number.
struct Id(String);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        match Value::deserialize(source)? {
            Value::String(text) => Ok(Self(text)),
            Value::Number(number) if !number.is_f64() => Ok(Self(number.to_string())),
            other => Err(serde::de::Error::custom(format!("{other} is not an id; put it in quotes"))),
        }
    }
}

impl Room {
    fn into_origin(self, agent: &str) -> Origin {
        let mut origin = Origin::agent(agent);
        origin.session = Some(format!("agent:{agent}:main"));
        origin.channel = self.channel;
        [origin.account, origin.conversation, origin.thread, origin.sender] =
            [self.account, self.conversation, self.thread, self.sender].map(|id| Some(id?.0));
        origin
    }
}

/// The reply, or the text of `reply.error`.
type Played = Result<Value, String>;

impl Simulation {
    /// Starts afresh in memory, or resumes the state in a folder, clock included.
    ///
    /// # Errors
    /// As for [`Runtime::open`].
    pub fn open(config: Config, state: Option<&Path>) -> Result<Self, Error> {
        let mut runtime = Runtime::open_as(state, Arc::new(config), "sim".to_owned())?;
        let now = runtime.engine()?.last_active().max(START);
        let effects = runtime.handle(vec![Input::Recover], now)?.remove(0).effects;
        let mut simulation =
            Self { runtime, now, effects: Vec::new(), checks: HashSet::new(), posts: HashSet::new() };
        simulation.collect(effects);
        Ok(simulation)
    }

    /// Plays one line, and gives the line to write for it: `{"reply": …, "effects": […]}`.
    pub fn play(&mut self, line: &str) -> Value {
        let reply = self.dispatch(line).unwrap_or_else(|error| json!({ "error": error }));
        let effects = std::mem::take(&mut self.effects);
        // The output is the chat, so a notice is delivered by being written.
        for effect in &effects {
            if let Effect::Notify { id, .. } = effect {
                self.send(Request::NoticeEnded { id: id.clone(), error: None }).ok();
            }
        }
        json!({ "reply": reply, "effects": effects })
    }

    fn dispatch(&mut self, line: &str) -> Played {
        let line: Value = serde_json::from_str(line.trim_start_matches('\u{feff}'))
            .map_err(|error| format!("The line is not JSON: {error}"))?;
        let kinds = ["as", "turn_ended", "advance_ms", "chat", "said", "effect_done"];
        match kinds.into_iter().find(|kind| line.get(kind).is_some()) {
            Some("as") => self.call_tool(parse(line)?),
            Some("turn_ended") => self.end_turn(parse(line)?),
            Some("advance_ms") => self.advance(parse(line["advance_ms"].clone())?),
            Some("chat") => self.chat(parse(line["chat"].clone())?),
            // Teams take no notice of what agents say in rooms.
            Some("said") => parse::<Room>(line["said"].clone()).map(|_| json!({})),
            Some(_) => self.end_check(parse(line)?),
            None => Err(format!("A line needs one of these keys: {}.", kinds.join(", "))),
        }
    }

    fn send(&mut self, request: Request) -> Played {
        let response = self
            .runtime
            .handle(vec![Input::Request(request)], self.now)
            .map_err(|error| error.to_string())?
            .remove(0);
        self.collect(response.effects);
        response.reply.map_err(|refusal| refusal.to_string())
    }

    fn collect(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            match &effect {
                Effect::Check { id, .. } => self.checks.insert(id.clone()),
                Effect::Notify { id, .. } => self.posts.insert(id.clone()),
                _ => false,
            };
            self.effects.push(effect);
        }
    }

    fn attempts(&mut self, member: &str, wanted: Option<&str>) -> Result<Vec<Attempt>, String> {
        let engine = self.runtime.engine().map_err(|error| error.to_string())?;
        let attempts = engine.attempts(member, wanted).map_err(|refusal| refusal.to_string())?;
        match (wanted, attempts.is_empty()) {
            (Some(id), true) => Err(format!("{member} has no attempt {id} in a live run.")),
            (None, true) => Err(format!("{member} has no turn. A member acts only after a wake effect.")),
            _ => Ok(attempts),
        }
    }

    fn call_tool(&mut self, line: ToolLine) -> Played {
        let agent =
            if line.caller == "requester" { Some(REQUESTER) } else { line.caller.strip_prefix("agent:") };
        let mut origin = match agent {
            Some(agent) => line.room.unwrap_or_default().into_origin(agent),
            None => {
                let attempts = self.attempts(&line.caller, line.attempt.as_deref())?;
                let on_task = attempts
                    .iter()
                    .find(|attempt| attempt.tasks.iter().any(|task| line.args["task_id"] == **task));
                on_task.unwrap_or(&attempts[0]).origin.clone()
            }
        };
        origin.workspace = line.workspace;
        self.send(Request::Tool { origin, tool: line.tool, args: line.args })
    }

    fn end_turn(&mut self, line: TurnLine) -> Played {
        let attempts = self.attempts(&line.turn_ended, line.attempt.as_deref())?;
        let attempt = attempts.into_iter().find(|attempt| attempt.running || line.attempt.is_some());
        self.send(Request::TurnEnded {
            id: attempt.ok_or_else(|| format!("{} has no turn running.", line.turn_ended))?.turn,
            outcome: line.outcome.unwrap_or(TurnOutcome::Ok),
            text: line.text.unwrap_or_default(),
            tokens: line.tokens.unwrap_or(0),
        })
    }

    fn end_check(&mut self, line: EffectLine) -> Played {
        let has_failed = line.ok == Some(false) || line.exit_code.is_some_and(|code| code != 0);
        if !self.checks.contains(&line.effect_done) {
            return match (self.posts.contains(&line.effect_done), has_failed) {
                (true, false) => Ok(json!({})),
                (true, true) => {
                    Err("A post counts as delivered once it is written, so it cannot fail.".to_owned())
                }
                (false, _) => {
                    Err("effect_done takes the id of a check or notify effect written since this start."
                        .to_owned())
                }
            };
        }
        let outcome = if has_failed { CheckOutcome::Failed } else { CheckOutcome::Passed };
        self.send(Request::CheckEnded { id: line.effect_done, outcome, output: line.output })
    }

    /// Stops at each deadline on the way, so that what one sets off happens at its own time.
    fn advance(&mut self, ms: u64) -> Played {
        let end = self.now.plus(ms);
        loop {
            let deadline = self.runtime.next_deadline().map_err(|error| error.to_string())?;
            self.now = deadline.map_or(end, |deadline| deadline.clamp(self.now, end));
            self.send(Request::Tick)?;
            if self.now == end {
                return Ok(json!({ "now_ms": end }));
            }
        }
    }

    fn chat(&mut self, mut room: Room) -> Played {
        let (text, authorized) = (std::mem::take(&mut room.text), room.authorized);
        let agent = room.agent.take().unwrap_or_else(|| REQUESTER.to_owned());
        let (command, args) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        let origin = room.into_origin(&agent);
        if !command.eq_ignore_ascii_case("/team") {
            let context = self.send(Request::Context { origin })?;
            return Ok(json!({ "agent": agent, "turn": "go", "context": context["text"] }));
        }
        // A refused command is still answered in the chat.
        let reply = self.send(Request::Command { origin, authorized, args: args.to_owned() });
        Ok(reply.unwrap_or_else(|error| json!({ "text": error, "error": error })))
    }
}

fn parse<T: serde::de::DeserializeOwned>(value: Value) -> Result<T, String> {
    serde_json::from_value(value).map_err(|error| format!("The line is malformed: {error}"))
}
