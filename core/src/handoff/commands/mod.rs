//! The one way in for whatever is asked about hand-offs, whether by the tool, by `/stop` or by a program.

mod lookup;
mod rights;
mod steps;

use self::rights::{Permit, Reach};
use super::tx::Tx;
use crate::base::refusal::Result;
use crate::protocol::Actor;
use crate::protocol::handoff::HandoffCommand::{self, *};
use crate::protocol::handoff::HandoffReply as Reply;

/// `id` is the hand-off that the command is about, as the actor wrote it.
pub(crate) fn dispatch(
    tx: &mut Tx<'_>,
    actor: Actor<'_>,
    id: Option<String>,
    command: HandoffCommand,
) -> Result<Reply> {
    let reach = match &command {
        Send(_) | ReadFile { .. } => Reach::Nothing,
        Ask(_) => Reach::QuestionOrOwn,
        Answer(_) => Reach::Question,
        Finish(_) | Fail(_) => Reach::Own,
        ReadContent { .. } | Context { .. } => Reach::Visible,
        Status { .. } => Reach::VisibleIfAny,
        Stop => {
            rights::check_stop(actor)?;
            return Ok(Reply::Stopped { chains: tx.stages().stop(actor.origin) });
        }
    };
    let permit: &Permit<'_> = &rights::check(tx.config, tx.access(), actor, id.as_ref(), reach)?;
    match command {
        Send(it) => steps::send(tx, permit, it).map(Reply::Sending),
        Ask(it) => steps::ask(tx, permit, it).map(Reply::Moved),
        Answer(it) => steps::answer(tx, permit, it).map(Reply::Moved),
        Finish(it) => steps::finish(tx, permit, it).map(Reply::Moved),
        Fail(it) => steps::fail(tx, permit, it).map(Reply::Moved),
        ReadFile { file, cursor } => lookup::read_file(tx.access(), permit, &file, cursor).map(Reply::Piece),
        ReadContent { cursor } => lookup::read_content(tx.access(), permit, cursor).map(Reply::Piece),
        Context { cursor } => lookup::context(tx.access(), permit, cursor).map(Reply::Context),
        Status { cursor } => lookup::status(tx.access(), permit, cursor).map(Reply::Status),
        Stop => unreachable!("it needs no permit"),
    }
}
