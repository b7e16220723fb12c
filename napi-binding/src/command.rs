//! The `troupe` command, for `bin/launcher.rs` to call.

use std::ffi::OsString;
use std::panic::catch_unwind;

/// What a Rust program exits with after a panic.
const PANICKED: u8 = 101;

/// Gives the exit code. The arguments are handed over because under musl a library cannot find them.
///
/// # Safety
///
/// `args` points to `count` values, made by a program from the same build as this library.
#[unsafe(no_mangle)]
unsafe extern "C" fn troupe_command(args: *const OsString, count: usize) -> u8 {
    // SAFETY: the caller promises it, and keeps the values until this returns.
    let args = unsafe { std::slice::from_raw_parts(args, count) };
    catch_unwind(|| troupe_runtime::run_command(args.iter().cloned())).unwrap_or(PANICKED)
}
