//! Git jobs, on real repositories with the real `git`.
#![cfg(unix)]

mod closing;
mod conflicts;
mod crashes;
mod engine;
mod examining;
mod files;
mod furnishing;
mod habits;
mod landing;
mod looking;
mod members;
mod opening;
mod owner;
mod project;
mod run;
mod shipping;
mod submodules;
