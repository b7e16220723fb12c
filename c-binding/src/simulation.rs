//! The test harness: `troupe simulate`, in this process.

use std::ffi::c_char;
use std::path::Path;

use parking_lot::Mutex;
use troupe_runtime::Simulation;

use crate::boundary::{
    TroupeStatus, answer, borrow, create, destroy, load_config, note_kind, optional_text, required_text,
};

/// An engine on virtual time, with the caller as every agent.
pub struct TroupeSimulation(Mutex<Simulation>);

/// Starts a simulation. The arguments are those of troupe_open, but with a NULL `state_folder` the state
/// is kept in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_simulation_open(
    config: *const c_char,
    base_folder: *const c_char,
    state_folder: *const c_char,
    handle: *mut *mut TroupeSimulation,
    out: *mut *mut c_char,
) -> TroupeStatus {
    let open = || {
        let (config, state) =
            unsafe { (load_config(config, base_folder)?, optional_text(state_folder, "state_folder")?) };
        Ok(TroupeSimulation(Mutex::new(Simulation::open(config, state.map(Path::new))?)))
    };
    unsafe { answer(out, || create(handle, open)) }
}

/// Plays one line of `troupe simulate`, and gives the line that it would write. A refusal is in that line,
/// and troupe_error_code has its kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_simulation_play(
    handle: *const TroupeSimulation,
    line: *const c_char,
    out: *mut *mut c_char,
) -> TroupeStatus {
    let work = || {
        let (simulation, line) = unsafe { (borrow(handle)?, required_text(line, "line")?) };
        let (played, kind) = simulation.0.lock().play_with_kind(line);
        note_kind(kind);
        Ok(Some(played.to_string()))
    };
    unsafe { answer(out, work) }
}

/// Frees a simulation, and releases its state folder. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_simulation_free(handle: *mut TroupeSimulation) {
    unsafe { destroy(handle) }
}
