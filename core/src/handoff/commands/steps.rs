//! The commands that move a hand-off on: sending, asking, answering and ending it.

use super::rights::{Permit, brings_in_person};
use crate::base::refusal::Result;
use crate::feature::tools::required;
use crate::handoff::access::Parcel;
use crate::handoff::chain::StageId;
use crate::handoff::prose;
use crate::handoff::tx::Tx;
use crate::protocol::Origin;
use crate::protocol::handoff::{HandOff, Moved, Sending, Statement};
use crate::protocol::view::HandoffStatus;

pub(super) fn send(tx: &mut Tx<'_>, permit: &Permit<'_>, command: HandOff) -> Result<Sending> {
    let parcel = Parcel {
        to: required(command.to.as_ref(), "to", "the agent to hand the work to")?,
        task: required(command.task.as_ref(), "task", "what it is to do")?.trim(),
        content: command.content.as_deref().unwrap_or_default(),
        file: command.file.as_deref(),
        attachments: &command.attachments,
    };
    let cleared = tx.access().clear_to_send(permit.handoff, &permit.caller, &parcel)?;
    tx.stages().start(permit.handoff, cleared)
}

pub(super) fn ask(tx: &mut Tx<'_>, permit: &Permit<'_>, question: Statement) -> Result<Moved> {
    let (id, question) = (permit.stage(), text_of(tx, permit, question, "message", "your question")?);
    if permit.caller.stage.is_none() {
        tx.stages().ask_person(id, &question)?;
        return Ok(moved(
            id,
            HandoffStatus::Asking,
            "End your turn. Call answer when the person has replied.",
        ));
    }
    tx.stages().ask(permit.handoff, id, &question)?;
    Ok(ending_turn(moved(id, HandoffStatus::Asking, "End your turn. You are woken with the answer.")))
}

pub(super) fn answer(tx: &mut Tx<'_>, permit: &Permit<'_>, mut answer: Statement) -> Result<Moved> {
    let files = std::mem::take(&mut answer.attachments);
    let (id, answer) = (permit.stage(), text_of(tx, permit, answer, "message", "your answer")?);
    let person = &permit.caller.person;
    let asker = tx.config.rights.asker(person);
    if brings_in_person(tx.access(), &permit.caller, id)
        && !asker.is_owner()
        && !asker.is_behind(&tx.state.chains[id.chain].origin)
    {
        let person = Origin { workspace: None, ..person.clone() };
        if !tx.state.chains[id.chain].answered_by.contains(&person) {
            tx.state.chains.update(id.chain, |chain| chain.answered_by.push(person));
        }
    }
    tx.stages().attach(id.chain, &files)?;
    let attached = (!files.is_empty()).then(|| tx.state.chains[id.chain].attachments.names());
    tx.stages().answer(id, &answer);
    Ok(Moved { attached, ..moved(id, HandoffStatus::Working, prose::DONE) })
}

pub(super) fn finish(tx: &mut Tx<'_>, permit: &Permit<'_>, result: Statement) -> Result<Moved> {
    let result = text_of(tx, permit, result, "result", "the outcome of your work")?;
    tx.stages().finish(permit.stage(), &result);
    Ok(ending_turn(moved(permit.stage(), HandoffStatus::Finished, prose::DONE)))
}

pub(super) fn fail(tx: &mut Tx<'_>, permit: &Permit<'_>, cause: Statement) -> Result<Moved> {
    let cause = text_of(tx, permit, cause, "message", "what went wrong")?;
    tx.stages().fail(permit.stage(), &cause);
    Ok(ending_turn(moved(permit.stage(), HandoffStatus::Failed, prose::DONE)))
}

fn moved(id: StageId, status: HandoffStatus, next: &'static str) -> Moved {
    Moved { id: id.to_string(), status, attached: None, next, ends_turn: None }
}

fn ending_turn(moved: Moved) -> Moved {
    Moved { ends_turn: Some(true), ..moved }
}

/// The statement as one text. Its file is shared with the chain.
fn text_of(
    tx: &mut Tx<'_>,
    permit: &Permit<'_>,
    statement: Statement,
    key: &str,
    what: &str,
) -> Result<String> {
    let mut parts = Vec::from_iter(statement.text);
    if let Some(file) = statement.file {
        let (path, _) = tx.access().read_file(permit.handoff, &permit.caller, &file)?;
        parts.push(format!("File: `{path}`"));
        tx.state.chains.share_file(permit.caller.stage.unwrap_or(permit.stage()), path);
    }
    let text = (!parts.is_empty()).then(|| parts.join("\n\n"));
    required(text.as_ref(), key, what).map(str::to_owned)
}
