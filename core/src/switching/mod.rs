//! Switching: which agent answers a chat, for one message or until told otherwise.

mod chat;
mod command;
mod config;
mod route;
mod state;

pub(crate) use command::read_command;
pub(crate) use config::{Settings, Switching, SwitchingSpec, allow_lists};
pub(crate) use route::Tx;
pub(crate) use state::State;
