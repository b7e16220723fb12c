//! The `/team` chat command: its words are read into commands, and their replies are put into words.

mod help;
mod reading;
mod steering;
mod wording;
mod words;

use words::Asked;

use super::commands::dispatch;
use crate::base::limits::TEXT_BYTES;
use crate::base::refusal::{Result, refuse};
use crate::protocol::{Actor, Attachment, CommandReply, Origin, Role};
use crate::teams::step::Step;

pub(crate) fn team_command(
    step: &mut Step<'_>,
    origin: &Origin,
    line: &str,
    files: &[Attachment],
) -> Result<CommandReply> {
    if line.len() > TEXT_BYTES {
        refuse!(Limit, "The command is over 256 KiB. Shorten it.");
    }
    let actor = Actor { origin, role: Role::Person };
    match reading::read(step, step.config.asker(origin), line)? {
        Asked::Help => Ok(help::HELP.to_owned().into()),
        Asked::One(about, mut command) => {
            command.attachments().into_iter().for_each(|own| own.extend_from_slice(files));
            dispatch(step, actor, &about, command).map(wording::of_one)
        }
        Asked::Each(subjects, command) => {
            let replies = subjects.iter().map(|about| dispatch(step, actor, about, command.clone()));
            replies.collect::<Result<_>>().map(wording::of_each)
        }
    }
}
