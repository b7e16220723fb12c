//! The `/team` chat command: its words are read into commands, and their replies are put into words.

mod reading;
mod wording;

use super::commands::dispatch;
use super::tx::Tx;
use crate::base::limits::TEXT_BYTES;
use crate::base::refusal::{Result, refuse};
use crate::protocol::{Actor, CommandReply, Origin, Role};
use reading::Asked;

pub(crate) fn team_command(tx: &mut Tx<'_>, origin: &Origin, line: &str) -> Result<CommandReply> {
    if line.len() > TEXT_BYTES {
        refuse!(Limit, "The command is over 256 KiB. Shorten it.");
    }
    let actor = Actor { origin, role: Role::Person };
    match reading::read(tx, tx.config.asker(origin), line)? {
        Asked::Help => Ok(reading::HELP.to_owned().into()),
        Asked::One(about, command) => dispatch(tx, actor, &about, command).map(wording::of_one),
        Asked::Each(subjects, command) => {
            let replies = subjects.iter().map(|about| dispatch(tx, actor, about, command.clone()));
            replies.collect::<Result<_>>().map(wording::of_each)
        }
    }
}
