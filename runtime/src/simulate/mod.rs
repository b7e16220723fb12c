//! `troupe simulate`: the real engine and store on a virtual clock, with the caller as every agent.

mod chat;
mod handoff;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use troupe_core::{Attempt, CheckOutcome, Config, Effect, PostOutcome, Request, Timestamp};

use crate::{Error, Input, Runtime};
use chat::Room;
use handoff::Turns;

/// 2026-01-01T00:00:00Z.
const START: Timestamp = Timestamp(1_767_225_600_000);
const REQUESTER: &str = "main";

/// Plays a script of JSON lines against the engine. `docs/simulate.md` gives the format.
pub struct Simulation {
    runtime: Runtime,
    now: Timestamp,
    /// Not yet written out.
    effects: Vec<Value>,
    /// The ids that `effect_done` may name.
    checks: HashSet<String>,
    posts: HashSet<String>,
    handoff_turns: Turns,
    /// What goes before the prompt of each held turn, besides its briefing.
    held: HashMap<String, Vec<String>>,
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
    room: Option<Room>,
    /// Its type depends on whose turn it is.
    outcome: Option<Value>,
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
        let (checks, posts, handoff_turns, held) = Default::default();
        let mut simulation = Self { runtime, now, effects: Vec::new(), checks, posts, handoff_turns, held };
        simulation.collect(effects);
        Ok(simulation)
    }

    /// Plays one line, and gives the line to write for it: `{"reply": …, "effects": […]}`.
    pub fn play(&mut self, line: &str) -> Value {
        let reply = self.dispatch(line).unwrap_or_else(|error| json!({ "error": error }));
        // The output is the chat, so a post is delivered by being written, and that may bring the next.
        let mut written = 0;
        while let Some(effect) = self.effects.get(written) {
            written += 1;
            let id = effect["id"].as_str().unwrap_or_default().to_owned();
            match effect["type"].as_str() {
                Some("notify") => drop(self.send(Request::NoticeEnded { id, error: None })),
                Some("post") => drop(self.send(Request::PostEnded { id, outcome: PostOutcome::Sent })),
                _ => {}
            }
        }
        json!({ "reply": reply, "effects": std::mem::take(&mut self.effects) })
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
            Some("said") => self.said(&parse(line["said"].clone())?),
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
            let mut written = json!(effect);
            match effect {
                Effect::Check { id, .. } => self.checks.extend([id]),
                Effect::Notify { id, .. } | Effect::Post { id, .. } => self.posts.extend([id]),
                Effect::Wake { id, to, .. } if to.starts_with("agent:") => {
                    let turns = self.attempts(&to, None).unwrap_or_default();
                    turns
                        .into_iter()
                        .filter(|turn| turn.turn == id)
                        .for_each(|turn| self.handoff_turns.start(turn));
                }
                Effect::Abort { id, .. } => self.handoff_turns.end(&id),
                Effect::Release { id, turn, .. } => written["context"] = self.released_context(&id, turn),
                _ => {}
            }
            self.effects.push(written);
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
        let pick = |agent| self.handoff_turns.acting(agent, line.room.as_ref(), line.attempt.as_deref());
        let turn = agent.map(pick).transpose()?.flatten();
        let mut origin = match (&turn, agent) {
            (Some(turn), _) => turn.origin.clone(),
            (None, Some(agent)) => line.room.unwrap_or_default().origin(agent),
            (None, None) => {
                let attempts = self.attempts(&line.caller, line.attempt.as_deref())?;
                let on_task = attempts
                    .iter()
                    .find(|attempt| attempt.tasks.iter().any(|task| line.args["task_id"] == **task));
                on_task.unwrap_or(&attempts[0]).origin.clone()
            }
        };
        origin.workspace = line.workspace;
        let action = line.args["action"].as_str().unwrap_or("send").to_ascii_lowercase();
        let is_handoff = ["sessions_send", "team_handoff"].contains(&line.tool.as_str());
        let reply = match line.tool.as_str() {
            "sessions_send" => self.send(Request::Relay { origin, args: line.args }),
            _ => self.send(Request::Tool { origin, tool: line.tool, args: line.args }),
        }?;
        turn.filter(|_| is_handoff).into_iter().for_each(|turn| self.handoff_turns.note(&turn.turn, &action));
        Ok(reply)
    }

    fn end_turn(&mut self, line: TurnLine) -> Played {
        let (outcome, text) = (line.outcome.unwrap_or_else(|| "ok".into()), line.text.unwrap_or_default());
        if let Some(agent) = line.turn_ended.strip_prefix("agent:") {
            return match self.handoff_turns.ending(agent, line.room.as_ref(), line.attempt.as_deref())? {
                Some(id) => self.send(Request::TurnEnded { id, outcome: parse(outcome)?, text, tokens: 0 }),
                // An initiator's own turn, which the engine does not wait for.
                None if line.room.is_none() && self.handoff_turns.are_used() => Ok(json!({})),
                None => self.end_room_turn(agent, line.room.as_ref(), parse(outcome)?, text),
            };
        }
        let attempts = self.attempts(&line.turn_ended, line.attempt.as_deref())?;
        let attempt = attempts.into_iter().find(|attempt| attempt.running || line.attempt.is_some());
        self.send(Request::TurnEnded {
            id: attempt.ok_or_else(|| format!("{} has no turn running.", line.turn_ended))?.turn,
            outcome: parse(outcome)?,
            text,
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
                (false, _) => Err(
                    "effect_done takes the id of a check, notify or post effect written since this start."
                        .to_owned(),
                ),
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
}

fn parse<T: serde::de::DeserializeOwned>(value: Value) -> Result<T, String> {
    serde_json::from_value(value).map_err(|error| format!("The line is malformed: {error}"))
}
