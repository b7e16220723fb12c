//! The actions that only read: `read`, `context` and `status`.

use serde_json::{Value, json};

use super::args::Args;
use super::chain::{Chain, ChainId, Stage, StageId, room_of};
use super::config::Handoff;
use super::tool::Caller;
use super::tx::Tx;
use crate::base::limits::REPLY_CHARS;
use crate::base::page::{Cursor, page, single};
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{clip, quoted};
use crate::protocol::view::HandoffStatus;

/// With less room than this, the upstream history gets a page of its own.
const HISTORY_CHARS: usize = 3000;
const HISTORY_PAGE: &str = "history";
const SUMMARY_CHARS: usize = 300;

impl Tx<'_> {
    pub(super) fn read(&self, handoff: &Handoff, caller: &Caller<'_>, args: &Args) -> Result<Value> {
        let item = match &args.file {
            Some(file) => {
                let (path, content) = self.read_file(handoff, caller, file)?;
                json!({ "file": clip(&path, SUMMARY_CHARS - 50), "content": content })
            }
            None => {
                let (_, id) = self.visible(caller, args)?;
                json!({ "id": id.to_string(), "content": self.content(id)? })
            }
        };
        single(item, args.cursor.as_ref())
    }

    /// The chain's stages in full. `upstream` tells the host whose history to add, if it allows that.
    pub(super) fn context(&self, caller: &Caller<'_>, args: &Args) -> Result<Value> {
        let (chain, id) = self.visible(caller, args)?;
        let cursor = Cursor::parse(args.cursor.as_ref())?;
        let first =
            if cursor.position == HISTORY_PAGE { usize::MAX } else { cursor.number().unwrap_or(0) as usize };
        let stages = chain
            .numbered()
            .skip(first)
            .map(|(id, stage)| Ok((id.index, entry(&chain, id, stage, usize::MAX))));
        let page = page(stages, &cursor, usize::MAX)?;
        let mut reply = json!({ "chain": chain.id.to_string(), "initiator": chain.initiator(), "handoffs": page.items, "cursor": page.cursor });
        if caller.stage != Some(id) || !reply["cursor"].is_null() {
            return Ok(reply);
        }
        let room = (REPLY_CHARS - 1000).saturating_sub(reply.to_string().encode_utf16().count());
        if room < HISTORY_CHARS {
            reply["cursor"] = format!("0:{HISTORY_PAGE}").into();
            return Ok(reply);
        }
        let (agent, session) = match chain.stages[id.index].parent {
            Some(parent) => {
                let agent = chain.stages[parent].to.clone();
                let session = chain.stage_id(parent).session(&agent, self.ledger);
                (agent, session)
            }
            None => chain.initiator_session(),
        };
        reply["upstream"] = json!({ "agent": agent, "session": session, "max_chars": room });
        Ok(reply)
    }

    /// One chain, or those of the caller's chat: the live ones and the last to end.
    pub(super) fn status(&self, handoff: &Handoff, caller: &Caller<'_>, args: &Args) -> Result<Value> {
        let chains = match args.id.is_some() || caller.stage.is_some() {
            true => vec![self.visible(caller, args)?.0],
            false => self.chains_at(caller)?,
        };
        let cursor = Cursor::parse(args.cursor.as_ref())?;
        let first = StageId::parse(&cursor.position).unwrap_or(StageId { chain: ChainId(0), index: 0 });
        let stages =
            chains.iter().flat_map(|chain| chain.numbered().map(move |(id, stage)| (chain, id, stage)));
        let stages = stages.filter(|(_, id, _)| *id >= first);
        let page = page(
            stages.map(|(chain, id, stage)| Ok((id, entry(chain, id, stage, SUMMARY_CHARS)))),
            &cursor,
            usize::MAX,
        )?;
        let mut reply = json!({ "handoffs": page.items, "cursor": page.cursor });
        if let [chain] = &chains[..] {
            (reply["hops"], reply["max_hops"]) = (chain.hops().into(), handoff.max_hops.into());
        }
        Ok(reply)
    }

    /// Another chat's chains stay hidden, but for the owner and for the person who began them.
    pub(super) fn may_see(&self, caller: &Caller<'_>, chain: &Chain) -> bool {
        let asker = self.config.rights.asker(&caller.person);
        caller.is_at(chain)
            || (caller.stage.is_none() && (asker.sees_all() || asker.is_behind(&chain.origin)))
    }

    pub(super) fn chains_at(&self, caller: &Caller<'_>) -> Result<Vec<Chain>> {
        let room = room_of(if caller.stage.is_some() { &caller.person } else { caller.origin });
        let mut ids = self.state.chains.by().room.all(&room);
        ids.extend(self.state.echoes.get(&room).into_iter().flat_map(|echoes| &echoes.ended));
        ids.sort();
        let chains =
            ids.into_iter().filter_map(|id| self.find_chain(id).transpose()).collect::<Result<Vec<_>>>()?;
        Ok(chains
            .into_iter()
            .filter(|chain| caller.is_at(chain) || chain.is_in_chat_of(&caller.person))
            .collect())
    }

    /// The stage that a call names, or else the caller's own or its chat's latest.
    fn visible(&self, caller: &Caller<'_>, args: &Args) -> Result<(Chain, StageId)> {
        let unknown = |id: &str| {
            refusal!(
                NotFound,
                "There is no hand-off {} here. \"status\" lists those that there are.",
                quoted(id)
            )
        };
        let id = match (&args.id, caller.stage) {
            (Some(id), _) => StageId::parse(id).ok_or_else(|| unknown(id))?,
            (None, Some(own)) => own,
            (None, None) => match self.chains_at(caller)?.last() {
                Some(chain) => chain.stage_id(chain.stages.len() - 1),
                None => {
                    refuse!(NotFound, "This conversation has no hand-off. To read a file, give \"file\".")
                }
            },
        };
        let chain = self
            .find_chain(id.chain)?
            .filter(|chain| self.may_see(caller, chain) && id.index < chain.stages.len());
        Ok((chain.ok_or_else(|| unknown(&id.to_string()))?, id))
    }
}

fn entry(chain: &Chain, id: StageId, stage: &Stage, most: usize) -> Value {
    let (status, text) = stage.status();
    let mut entry = json!({
        "id": id.to_string(),
        "from": chain.sender_of(stage),
        "to": stage.to,
        "status": status,
        "task": clip(&stage.task, most),
        "file": stage.file,
    });
    if let Some(text) = text {
        let key = match status {
            HandoffStatus::Asking => "question",
            HandoffStatus::Finished => "result",
            _ => "cause",
        };
        entry[key] = clip(text, most).into();
    }
    entry
}
