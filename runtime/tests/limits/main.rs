//! Every limit, through the `troupe` process under a cap on memory and CPU time: input at the limit is
//! taken, and input past it is refused with the cause and changes nothing.

#![cfg(unix)]

mod capped;
mod config;
mod replies;
mod requests;
mod stores;
