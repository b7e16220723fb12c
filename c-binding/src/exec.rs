//! The supervisor of child processes: for a check, and for any other program.

use std::ffi::c_char;
use std::path::Path;

use serde_json::json;
use troupe_runtime::Error;
use troupe_runtime::exec::polled::PolledProcess;

use crate::boundary::{Failure, TroupeStatus, answer, borrow, create, destroy, optional_text, quietly};
use crate::service::{Troupe, json_in, patience, too_late};

/// A program under Troupe's supervision. It ends, with what it started, if your process dies.
///
/// Troupe installs no signal handler and raises no SIGPIPE. Do not ignore SIGCHLD, and do not wait for
/// children that are not your own, or the exit codes of programs and checks are lost.
///
/// On Linux, a timeout, a cancel or the death of your process ends all that the program started, in any process
/// group. On macOS they end only its own group. When it exits, a daemon that has left the group stays.
pub struct TroupeProcess(PolledProcess);

/// Carries out a `check` or a `cancel_check`, and does not wait. `effect` is the text that troupe_poll gave.
/// For any other effect it does nothing, so every effect can be passed to it.
///
/// The command runs on this machine, with only PATH, HOME, the locale and the like. `workspace` is the folder
/// of the effect's `agent`, or with NULL the working folder. Troupe reports the verdict itself, and
/// troupe_complete does nothing for such a check. One that is passed twice runs once, and one that is not
/// passed is yours to run. troupe_close stops those that are running.
///
/// A check with `given` is a stage's command. It gets those variables and files, its stdout is the stage's
/// output, and `workspace` is made for it if need be.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_carry_out_check(
    handle: *const Troupe,
    effect: *const c_char,
    workspace: *const c_char,
    out: *mut *mut c_char,
) -> TroupeStatus {
    let work = || {
        let (troupe, effect) = unsafe { (borrow(handle)?, json_in(effect, "effect")?) };
        let workspace = unsafe { optional_text(workspace, "workspace") }?.unwrap_or(".");
        troupe.service.carry_out_check(&effect, Path::new(workspace));
        Ok(None)
    };
    unsafe { answer(out, work) }
}

/// Carries out a `git` or a `cancel_git`, does not wait, and reports how it ended. `effect` is the text that
/// troupe_poll gave. For any other effect it does nothing, so every effect can be passed to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_carry_out_git(
    handle: *const Troupe,
    effect: *const c_char,
    out: *mut *mut c_char,
) -> TroupeStatus {
    let work = || {
        let (troupe, effect) = unsafe { (borrow(handle)?, json_in(effect, "effect")?) };
        troupe.service.carry_out_git(&effect);
        Ok(None)
    };
    unsafe { answer(out, work) }
}

/// Starts a program, with no shell. `spec` is JSON: `command` (the program and its arguments), `cwd`, and
/// optionally `timeout_ms` and `env` (all its variables; by default those that a check gets).
///
/// A program that cannot start still gets a handle, and troupe_process_poll says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_process_start(
    spec: *const c_char,
    handle: *mut *mut TroupeProcess,
    out: *mut *mut c_char,
) -> TroupeStatus {
    let start = || Ok(TroupeProcess(PolledProcess::start(unsafe { json_in(spec, "spec") }?)));
    unsafe { answer(out, || create(handle, start)) }
}

/// Writes to a program's stdin, or with NULL closes it. It waits while the program is not reading, so write a
/// long text on another thread than the one that polls. Gives TROUPE_STATUS_CLOSED if the text was not all
/// taken because the input is closed or the program has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_process_write(
    handle: *const TroupeProcess,
    text: *const c_char,
    out: *mut *mut c_char,
) -> TroupeStatus {
    let work = || {
        let TroupeProcess(process) = unsafe { borrow(handle) }?;
        match unsafe { optional_text(text, "text") }? {
            Some(text) => process.write(text.as_bytes()).map_err(|_| Failure {
                words: "The program takes no more input.".to_owned(),
                ..Error::Closed.into()
            })?,
            None => process.close_input(),
        }
        Ok(None)
    };
    unsafe { answer(out, work) }
}

/// Gives a program's next event, as JSON, and waits as troupe_poll does. The last has the `type` `ended`, and
/// further calls give it again. A program whose output nobody polls for has to wait.
///
/// The `type` is one of these:
/// - `stdout`, whose `text` is one line without its end, cut at 16 MiB.
/// - `stdout_closed`, after which no more lines come.
/// - `stderr`, with `text` as it comes.
/// - `ended`, whose `outcome` is `exited` with `code`, `signaled` with `signal`, `timed_out`, `canceled`,
///   `lost`, or `not_started` with `message` and a `kind`: `no_folder`, `no_program`, `not_permitted`,
///   `invalid` or `system`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_process_poll(
    handle: *const TroupeProcess,
    timeout_ms: i64,
    out: *mut *mut c_char,
) -> TroupeStatus {
    let work = || match unsafe { borrow(handle) }?.0.poll(1, patience(timeout_ms)).pop() {
        Some(event) => Ok(Some(json!(event).to_string())),
        None => Err(too_late("No event came in time.")),
    };
    unsafe { answer(out, work) }
}

/// Ends a program and what it started, with SIGTERM and 3 seconds later SIGKILL. It does not wait. NULL is
/// allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_process_cancel(handle: *const TroupeProcess) {
    quietly(|| unsafe { borrow(handle) }.map(|process| process.0.cancel()));
}

/// Cancels a program if need be, waits for its end, and frees its handle. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_process_free(handle: *mut TroupeProcess) {
    unsafe { destroy(handle) }
}
