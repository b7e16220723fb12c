//! Git jobs, on real repositories with the real `git`.
#![cfg(unix)]

mod landing;
mod project;
mod run;
