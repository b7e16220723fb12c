//! The supervisor, on real processes.
#![cfg(unix)]

mod checks;
mod endings;
mod hosts;
mod running;
mod stages;
mod witness;
