//! Starts a hand-off that has passed its checks.

use super::Stages;
use crate::base::refusal::Result;
use crate::handoff::access::{Cleared, Destination};
use crate::handoff::chain::{Chain, ChainId, Deed, Stage, StageId, room_of};
use crate::handoff::chains::CONTENT;
use crate::handoff::config::Handoff;
use crate::handoff::posts::Tag;
use crate::handoff::prose::{Prose, SENT};
use crate::handoff::turns::Cue;
use crate::protocol::handoff::{HandedOff, Sending};
use crate::protocol::{Attachment, Origin};
use crate::store::storage::{Change, Record};

impl Stages<'_> {
    pub fn start(&mut self, handoff: &Handoff, cleared: Cleared) -> Result<Sending> {
        let Cleared { parent, stage, content, attachments, destination } = cleared;
        let id = match destination {
            Destination::Sent(id) => id,
            Destination::AtLimit(chain) => {
                return Ok(Sending::AtHopLimit { error: self.meet_limit(handoff, chain, parent, &stage) });
            }
            Destination::Chain(chain) => {
                self.attach(chain, &attachments)?;
                self.add_stage(handoff, chain, stage, &content)?
            }
            Destination::NewChain { origin, earlier_hops } => {
                let chain = self.open_chain(*origin, earlier_hops);
                self.attach(chain, &attachments)?;
                self.add_stage(handoff, chain, stage, &content)?
            }
        };
        parent.into_iter().for_each(|parent| self.chains.edit(parent, |stage| stage.note(Deed::Sent)));
        let Stage { to, file, .. } = self.chains.stage(id);
        let attached = self.chains[id.chain].attachments.names();
        let (id, to, file) = (id.to_string(), to.clone(), file.clone());
        Ok(Sending::Sent(HandedOff { id, to, status: "sent".into(), file, attached, next: SENT.into() }))
    }

    pub fn attach(&mut self, chain: ChainId, files: &[Attachment]) -> Result<()> {
        let mut attachments = self.chains[chain].attachments.clone();
        if let Some(copying) = attachments.add(files, chain, (self.ledger, self.archive))? {
            self.changes.push(copying);
            self.chains.update(chain, |chain| chain.attachments = attachments);
        }
        Ok(())
    }

    fn open_chain(&mut self, origin: Origin, earlier_hops: usize) -> ChainId {
        let (id, room, began) = (ChainId(self.ledger.chains.next()), room_of(&origin), self.ledger.now);
        let (has_met_limit, stages, last_finished, answered_by, files, attachments) = Default::default();
        self.chains.add(Chain {
            id,
            origin,
            room,
            began,
            earlier_hops,
            has_met_limit,
            stages,
            last_finished,
            answered_by,
            files,
            attachments,
        });
        id
    }

    fn add_stage(
        &mut self,
        handoff: &Handoff,
        chain: ChainId,
        mut stage: Stage,
        content: &str,
    ) -> Result<StageId> {
        let id = StageId { chain, index: self.chains[chain].stages.len() };
        let (from, to) = (self.chains[chain].sender_of(&stage).to_owned(), stage.to.clone());
        let body = match &stage.file {
            Some(path) => {
                format!("{}\nThe material is in `{path}`", self.folder().for_chat(id, "task", &stage.task))
            }
            None if handoff.is_too_long(&stage.task, content) => {
                let prose = Prose { chain: &self.chains[chain], identities: self.identities };
                let saved = self.folder().save_file(handoff, id, &prose.document(id, &from, &stage, content));
                let path = stage.file.insert(saved.map_err(|why| {
                    why.reworded(|words| format!("Nothing was sent. {words} Tell the user."))
                })?);
                format!("{}\nRead `{path}` for the rest.", handoff.opening(&stage.task))
            }
            None => format!("{}\n\n{content}", stage.task),
        };
        let words = format!(
            "{} hands {id} to {}: {}",
            self.identities.name(&from),
            self.identities.name(&to),
            body.trim_end()
        );
        self.chains.add_stage(chain, stage);
        if !content.is_empty() {
            let record = Record { kind: CONTENT.to_owned(), key: id.to_string(), body: content.to_owned() };
            self.changes.push(Change::Archive(record));
        }
        self.posts().post(chain, Tag::Handoff, &from, Some(&to), &words);
        let receipt = format!("{} has taken on {id}.", self.identities.name(&to));
        self.posts().tell_initiator(chain, Tag::Ack, &to, &receipt);
        self.turns().wake_receiver(id, Cue::Start(content));
        Ok(id)
    }

    /// What the sender is told. It is no refusal, since the chat is told too.
    fn meet_limit(
        &mut self,
        handoff: &Handoff,
        chain: ChainId,
        parent: Option<StageId>,
        unsent: &Stage,
    ) -> String {
        parent.into_iter().for_each(|parent| self.chains.edit(parent, |stage| stage.note(Deed::MetLimit)));
        let limit = handoff.max_hops;
        if !self.chains[chain].has_met_limit {
            self.chains.update(chain, |chain| chain.has_met_limit = true);
            let from = self.chains[chain].sender_of(unsent).to_owned();
            let words = format!(
                "{chain} is at its hop limit of {limit} (handoff.maxHops), so {} did not hand this to {}: {}",
                self.identities.name(&from),
                self.identities.name(&unsent.to),
                handoff.opening(&unsent.task),
            );
            self.posts().tell_initiator(chain, Tag::Error, &from, &words);
        }
        let next = if parent.is_some() {
            "A plain reply is no longer posted: if you have a result, call finish with it. Then end"
        } else {
            "End"
        };
        format!(
            "Not sent: this chain is at its hop limit of {limit}, and the chat has been told. {next} your turn."
        )
    }
}
