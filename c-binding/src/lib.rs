//! Troupe's C API. `include/troupe.h` is generated from this crate, and opens with the rules that all of
//! it keeps.

#![expect(clippy::missing_safety_doc, reason = "the header states the rules once, for C's readers")]

mod boundary;
mod effects;
mod exec;
mod service;
mod simulation;

pub use boundary::{TroupeStatus, troupe_error_code, troupe_string_free};
pub use exec::*;
pub use service::*;
pub use simulation::*;

/// The release of the library, such as "0.1.0". The string is Troupe's, and is not to be freed.
#[unsafe(no_mangle)]
pub extern "C" fn troupe_version() -> *const std::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
