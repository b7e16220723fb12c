//! The JSON lines of `troupe simulate`.
//!
//! `troupe simulate CONFIG` runs the real engine and store on a virtual clock that starts at 2026-01-01. There
//! is no model, so you play every agent. For each line of JSON that it reads, it at once writes one line,
//! `{"reply": …, "effects": […]}`, with the [effects](formats.md#effects) that followed. Posts count as
//! delivered, and no program and no git is run.
//!
//! | Line | What happens |
//! |---|---|
//! | [`{"as": …, "tool": …, "args": …}`](#toolline) | An agent calls a tool. |
//! | [`{"finish": …, "result": …}`](#finishline) | A member completes its task. |
//! | [`{"turn_ended": …}`](#turnline) | A turn ends. |
//! | [`{"effect_done": …}`](#effectline) | A check or a git job ends. |
//! | [`{"chat": {…}}`](#room) | A bot receives a message. |
//! | [`{"said": {…}}`](#room) | An agent posts in a room, which ends its oldest open turn there. |
//! | [`{"view": {"of": "run", "run": "r0001"}}`](formats.md#views) | The reply is that view. |
//! | `{"advance_ms": 60000}` | Time passes, and each deadline on the way fires. The clock ends with the year 9998. |
//!
//! The input is UTF-8, or UTF-16 with a byte-order mark, and choices may be in any letter case. A refusal, or a
//! line that is malformed or too long, gives `reply.error`. A team or a section with an error is reported on
//! stderr and disabled, as in the gateway, and setup is taken to have been run. With `--state`, the next start
//! resumes as after a crash, clock included, and the effects of recovery come with its first reply.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use troupe_core::calls::Call;
use troupe_core::{Attachment, CheckOutcome, Effect, Request, calls, parse_request};

use super::chat::Room;
use super::spelling::respell;
use super::{REQUESTER, Simulation};
use crate::{Error, ErrorKind};

const ERROR_CHARS: usize = 1990;

/// An agent calls a tool. While a hand-off has woken an agent, its calls belong to that turn: the oldest, in
/// `room` if one is given.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ToolLine {
    /// `requester` is the agent `main`, and `agent:rex` is another agent. `dev/alice` is a member of the team
    /// `dev`, which calls in the running turn that has the `task_id`, else in its oldest running turn, else in
    /// its latest session.
    #[serde(rename = "as")]
    caller: String,
    /// The tool's name. `sessions_send` gets `reply.text` if it becomes a hand-off. The files of long hand-offs
    /// are really written to `sharedDir`.
    tool: String,
    /// The tool's arguments.
    #[serde(default)]
    args: Value,
    /// Picks one of a member's sessions, such as `a0002`, even a replaced one. For an agent it picks a
    /// hand-off, such as `h0001-2`, even an ended one, and `chat` picks the agent's own session.
    attempt: Option<String>,
    /// The chat that the call comes from. It counts as a group unless it has `"group": false`. A call with no
    /// sender sees everything.
    room: Option<Room>,
    /// The folder that relative paths start at.
    workspace: Option<String>,
    /// The paths of files that came with the message. They are really copied, without `--state` to a temporary
    /// folder.
    #[serde(default)]
    attach: Vec<String>,
}

/// A member's oldest running turn ends, or an agent's turn in a hand-off or a room.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TurnLine {
    /// Whose turn it is, such as `dev/alice` or `agent:rex`.
    turn_ended: String,
    /// Picks a session or a hand-off, as for a tool call.
    attempt: Option<String>,
    /// The room of an agent's turn.
    room: Option<Room>,
    /// The default is `ok`. A member's turn may also end as `cut_off` at the model's output limit, as `error`,
    /// or as `not_started`, which is not retried. A turn in a room may end as `error`, or as `stopped` by a
    /// person, and there `ok` with no text is a pass.
    outcome: Option<Value>,
    /// The last words, or the cause of the error. For a member that hands in by replying, this is the result.
    text: Option<String>,
    /// The tokens that the turn used.
    tokens: Option<u64>,
    /// How many of those were read from the provider's cache.
    cached_tokens: Option<u64>,
    /// What the turn cost, in US dollars.
    usd: Option<f64>,
    /// Whether that cost is for only a part of the turn.
    #[serde(default)]
    is_partial: bool,
}

/// A `check` or a `git` effect ends. With only its id, it ends well, and a git job gets made-up commits.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EffectLine {
    /// The effect's `id`.
    effect_done: String,
    /// With `false`, it fails.
    ok: Option<bool>,
    /// With any but 0, it fails.
    exit_code: Option<i64>,
    /// A check's outcome, in place of the two above.
    outcome: Option<CheckOutcome>,
    /// What it printed. For a stage's command, this is its stdout.
    #[serde(default)]
    output: String,
    /// Fields that change a git job's report, such as `{"outcome": "conflicted", "files": ["a.js"]}` or
    /// `{"outcome": "blocked", "cause": "…"}`.
    git: Option<serde_json::Map<String, Value>>,
}

/// A member completes the task that it was woken to do or to approve, and its turn ends.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FinishLine {
    /// The member, such as `dev/alice`.
    finish: String,
    /// The result. For a stage with a schema, it is the output as JSON text.
    result: String,
}

/// The reply, or what becomes `reply.error`.
pub(super) type Played = Result<Value, Error>;

impl Simulation {
    /// Plays one line of `troupe simulate`, and gives the line to write for it:
    /// `{"reply": …, "effects": […]}`. It takes the effects, as [`take_effects`](Self::take_effects) does.
    pub fn play(&mut self, line: &str) -> Value {
        self.play_with_kind(line).0
    }

    /// [`play`](Self::play), with the kind of the line's `reply.error`.
    #[doc(hidden)]
    pub fn play_with_kind(&mut self, line: &str) -> (Value, Option<ErrorKind>) {
        let (reply, kind) = match self.dispatch(line) {
            // A hand-off at the hop limit is turned down in its reply.
            Ok(reply) if reply["error"].is_string() => (reply, Some(ErrorKind::Limit)),
            Ok(reply) => (reply, None),
            Err(error) => {
                // An error may quote the line.
                let words = String::from_iter(error.to_string().chars().take(ERROR_CHARS));
                (json!({ "error": words }), Some(error.kind()))
            }
        };
        let written = |(effect, context): (Effect, Option<Value>)| {
            let mut written = json!(effect);
            context.into_iter().for_each(|context| written["context"] = context);
            written
        };
        let effects = Value::from_iter(self.deliver().into_iter().map(written));
        (json!({ "reply": reply, "effects": effects }), kind)
    }

    pub(super) fn send(&mut self, request: impl Into<Request>) -> Played {
        self.handle(request.into())
    }

    fn dispatch(&mut self, line: &str) -> Played {
        let mut line: Value = parse_request(line.trim_start_matches('\u{feff}'))
            .map_err(|cause| misuse(format!("The line is not JSON that can be read: {cause}")))?;
        respell(&mut line);
        let kinds = ["as", "turn_ended", "advance_ms", "chat", "said", "effect_done", "finish", "view"];
        match kinds.into_iter().find(|kind| line.get(kind).is_some()) {
            Some("as") => self.call_tool(parse(line)?),
            Some("turn_ended") => self.play_turn_end(parse(line)?),
            Some("advance_ms") => {
                self.advance(Duration::from_millis(parse(line["advance_ms"].clone())?))?;
                Ok(json!({ "now_ms": self.now }))
            }
            Some("finish") => {
                let FinishLine { finish, result } = parse(line)?;
                let task = self.finish(&finish, &result)?;
                Ok(json!({ "task_id": task.id, "status": task.status, "assigned_to": task.assignee }))
            }
            Some("view") => self.send(parse::<Request>(json!({ "type": "view", "query": line["view"] }))?),
            Some("chat") => self.chat(parse(line["chat"].clone())?),
            Some("said") => self.said(&parse(line["said"].clone())?),
            Some(_) => self.end_effect(parse(line)?),
            None => Err(misuse(format!("A line needs one of these keys: {}.", kinds.join(", ")))),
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
        let action = line.args["action"].as_str().unwrap_or("send").trim().to_ascii_lowercase();
        let is_handoff = ["sessions_send", "team_handoff"].contains(&line.tool.as_str());
        let call = match line.tool.as_str() {
            "sessions_send" => Call::from(Request::from(calls::relay(&origin, line.args))),
            _ => calls::tool(&origin, &line.tool, line.args),
        };
        let reply = self.send(line.attach.into_iter().map(Attachment::new).fold(call, Call::attach))?;
        turn.filter(|_| is_handoff).into_iter().for_each(|turn| self.handoff_turns.note(&turn.turn, &action));
        Ok(reply)
    }

    fn play_turn_end(&mut self, line: TurnLine) -> Played {
        let (outcome, text) = (line.outcome.unwrap_or_else(|| "ok".into()), line.text.unwrap_or_default());
        if let Some(agent) = line.turn_ended.strip_prefix("agent:") {
            return match self.handoff_turns.ending(agent, line.room.as_ref(), line.attempt.as_deref())? {
                Some(id) => self.send(calls::turn_ended(&id, parse(outcome)?, &text, 0)),
                // An initiator's own turn, which the engine does not wait for.
                None if line.room.is_none() && self.handoff_turns.are_used() => Ok(json!({})),
                None => self.end_room_turn(agent, line.room.as_ref(), parse(outcome)?, &text),
            };
        }
        let attempts = self.attempts(&line.turn_ended, line.attempt.as_deref())?;
        let attempt = attempts.into_iter().find(|attempt| attempt.running || line.attempt.is_some());
        let turn = attempt.ok_or_else(|| misuse(format!("{} has no turn running.", line.turn_ended)))?.turn;
        if line.usd.is_some_and(|usd| usd < 0.0) {
            return Err(misuse("usd cannot be negative."));
        }
        let report = calls::turn_ended(&turn, parse(outcome)?, &text, line.tokens.unwrap_or(0));
        let report =
            line.usd.into_iter().fold(report.cached_tokens(line.cached_tokens.unwrap_or(0)), Call::usd);
        self.send(if line.is_partial { report.partial() } else { report })
    }

    fn end_effect(&mut self, line: EffectLine) -> Played {
        let has_failed = line.ok == Some(false) || line.exit_code.is_some_and(|code| code != 0);
        if self.git_jobs.contains_key(&line.effect_done) {
            let failure = has_failed.then(|| json!({ "outcome": "failed", "cause": line.output }));
            return self.end_git_with(&line.effect_done, failure.unwrap_or_else(|| json!(line.git)));
        }
        if !self.checks.contains(&line.effect_done) {
            return match (self.posts.contains(&line.effect_done), has_failed) {
                (true, false) => Ok(json!({})),
                (true, true) => {
                    Err(misuse("A post counts as delivered once it is written, so it cannot fail."))
                }
                (false, _) => Err(misuse(
                    "effect_done takes the id of a check, git, notify or post effect written since this start.",
                )),
            };
        }
        let outcome =
            line.outcome.unwrap_or(if has_failed { CheckOutcome::Failed } else { CheckOutcome::Passed });
        self.send(calls::check_ended(&line.effect_done, outcome, &line.output))
    }
}

pub(super) fn misuse(words: impl Into<String>) -> Error {
    Error::Misuse(words.into())
}

pub(super) fn parse<T: serde::de::DeserializeOwned>(value: Value) -> Result<T, Error> {
    serde_json::from_value(value).map_err(|error| misuse(format!("The line is malformed: {error}")))
}
