//! The running engine: open, call, poll, complete, close and free.

use std::ffi::c_char;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::json;
use troupe_core::{CheckOutcome, Effect, Origin, PostOutcome, Request, TurnOutcome, calls};
use troupe_runtime::Service;

use crate::boundary::{
    Failure, TroupeStatus, answer, borrow, create, destroy, invalid, load_config, optional_text, quietly,
    required_text, unusable,
};
use crate::effects::EffectQueue;

/// An engine on a thread of its own and the real clock.
pub struct Troupe {
    pub(crate) service: Service,
    effects: Arc<EffectQueue>,
}

/// How an effect ended.
#[repr(i32)]
pub enum TroupeOutcome {
    /// The turn finished, the check passed, or the text was posted.
    Ok = 0,
    /// It failed, and trying again or revising the work may help.
    Failed = 1,
    /// The member's or the check's program cannot start, or this bot cannot post in that chat. For a
    /// notice it is the same as a failure.
    Impossible = 2,
}

pub(crate) unsafe fn json_in<T: DeserializeOwned>(text: *const c_char, name: &str) -> Result<T, Failure> {
    troupe_core::parse_request(unsafe { required_text(text, name) }?)
        .map_err(|error| unusable(&error, format!("{name} cannot be read: {error}")))
}

pub(crate) fn patience(timeout_ms: i64) -> Duration {
    u64::try_from(timeout_ms).map_or(Duration::MAX, Duration::from_millis)
}

pub(crate) fn too_late(words: &str) -> Failure {
    Failure { status: TroupeStatus::Timeout, kind: None, words: words.to_owned() }
}

/// Takes ownership of a state folder, which is made if need be, and recovers the work in it.
///
/// `config` is JSON or JSON5: Troupe's config, or a whole openclaw.json. Its paths are relative to
/// `base_folder`, or with NULL to the working folder. `*handle` is NULL after a failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_open(
    config: *const c_char,
    base_folder: *const c_char,
    state_folder: *const c_char,
    handle: *mut *mut Troupe,
    out: *mut *mut c_char,
) -> TroupeStatus {
    let open = || {
        let (config, folder) =
            unsafe { (load_config(config, base_folder)?, required_text(state_folder, "state_folder")?) };
        let effects = Arc::new(EffectQueue::default());
        let queue = effects.clone();
        Ok(Troupe {
            service: Service::open_with(Path::new(folder), config, move |new| queue.push(new))?,
            effects,
        })
    };
    unsafe { answer(out, || create(handle, open)) }
}

/// Gives the tools to offer a model, as a JSON array. `origin` is JSON with its `agent` and `session`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_tools(
    handle: *const Troupe,
    origin: *const c_char,
    out: *mut *mut c_char,
) -> TroupeStatus {
    let work = || {
        let (troupe, origin): (_, Origin) = unsafe { (borrow(handle)?, json_in(origin, "origin")?) };
        Ok(Some(json!(troupe.service.tools_for(&origin)).to_string()))
    };
    unsafe { answer(out, work) }
}

/// Sends a request, as JSON, and waits until it is stored. Gives the reply, as JSON.
///
/// docs/reference/formats.md has the fields of requests and effects. For example:
///
/// ```json
/// {"type":"tool","origin":{"agent":"app"},"tool":"team_run","args":{"action":"start","goal":"An article"}}
/// {"type":"view","query":{"of":"run","run":"r0001"}}
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_call(
    handle: *const Troupe,
    request: *const c_char,
    out: *mut *mut c_char,
) -> TroupeStatus {
    let work = || {
        let (troupe, request): (_, Request) = unsafe { (borrow(handle)?, json_in(request, "request")?) };
        Ok(Some(troupe.service.call(request.into())?.to_string()))
    };
    unsafe { answer(out, work) }
}

/// Gives the next effect, as JSON. It waits for up to `timeout_ms`, or with a negative one until there is
/// an effect or the engine is closed. Each effect goes to one caller.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_poll(
    handle: *const Troupe,
    timeout_ms: i64,
    out: *mut *mut c_char,
) -> TroupeStatus {
    let work = || match unsafe { borrow(handle) }?.effects.take(patience(timeout_ms))? {
        Some(effect) => Ok(Some(json!(effect).to_string())),
        None => Err(too_late("No effect came in time.")),
    };
    unsafe { answer(out, work) }
}

/// Reports how an effect ended. `effect` is the text that troupe_poll gave, and `outcome` a TroupeOutcome.
///
/// `text`, which may be NULL, is a turn's last words, a check's output or the cause of a failure, and
/// `tokens` is what a turn used. For an effect that needs no report it does nothing, so every effect can
/// be passed to it.
///
/// If you ran a check that has `given` yourself and it passed, `text` is all of its stdout and nothing else.
///
/// To report more, such as a turn's cost and tool calls, or the parts and ids of a post, send the request
/// `turn_ended`, `notice_ended` or `post_ended` with troupe_call instead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_complete(
    handle: *const Troupe,
    effect: *const c_char,
    outcome: i32,
    text: *const c_char,
    tokens: u64,
    out: *mut *mut c_char,
) -> TroupeStatus {
    let work = || {
        let (troupe, effect) = unsafe { (borrow(handle)?, json_in(effect, "effect")?) };
        let text = unsafe { optional_text(text, "text") }?.unwrap_or_default();
        // C can put any number in an enum, which Rust may not hold.
        let known = [TroupeOutcome::Ok, TroupeOutcome::Failed, TroupeOutcome::Impossible];
        let outcome = usize::try_from(outcome).ok().and_then(|index| known.get(index));
        let (turn, check, post, error) =
            match outcome.ok_or_else(|| invalid("outcome is not a TroupeOutcome."))? {
                TroupeOutcome::Ok => (TurnOutcome::Ok, CheckOutcome::Passed, PostOutcome::Sent, None),
                TroupeOutcome::Failed => {
                    (TurnOutcome::Error, CheckOutcome::Failed, PostOutcome::Failed, Some(text))
                }
                TroupeOutcome::Impossible => {
                    (TurnOutcome::NotStarted, CheckOutcome::NotStarted, PostOutcome::Refused, Some(text))
                }
            };
        troupe.service.call(match effect {
            Effect::Wake { id, .. } => calls::turn_ended(&id, turn, text, tokens),
            Effect::Abort { id, .. } if tokens > 0 => calls::turn_ended(&id, turn, text, tokens),
            Effect::Check { id, .. } if !troupe.service.has_check(&id) => {
                calls::check_ended(&id, check, text)
            }
            Effect::Notify { id, .. } => calls::notice_ended(&id, error),
            Effect::Post { id, .. } if error.is_some_and(|error| !error.is_empty()) => {
                calls::post_failed(&id, post, text, 0)
            }
            Effect::Post { id, .. } => calls::post_ended(&id, post),
            _ => return Ok(None),
        })?;
        Ok(None)
    };
    unsafe { answer(out, work) }
}

/// Finishes the calls that are queued, releases the state folder, and wakes every troupe_poll. Later calls
/// give TROUPE_STATUS_CLOSED, and the next troupe_open takes up the work. NULL, or a second close, is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_close(handle: *const Troupe) {
    quietly(|| {
        let troupe = unsafe { borrow(handle) }?;
        troupe.effects.close();
        troupe.service.close();
        Ok(())
    });
}

/// Closes an engine if need be, and frees its handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_free(handle: *mut Troupe) {
    unsafe { destroy(handle) }
}
