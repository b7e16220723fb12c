//! The commands that only read.

use serde_json::{Value, json};

use super::rights::Permit;
use crate::base::ids::ChainId;
use crate::base::limits::REPLY_CHARS;
use crate::base::page::{Cursor, page, single};
use crate::base::refusal::Result;
use crate::base::text::clip;
use crate::handoff::access::Access;
use crate::handoff::chain::{Chain, Stage, StageId};
use crate::handoff::chains::content_of;
use crate::protocol::handoff::{ChainContext, ChainStatus, Latest, ListedHandoff, Material, Upstream};
use crate::protocol::view::HandoffStatus;

/// With less room than this, the upstream history gets a page of its own.
const HISTORY_CHARS: usize = 3000;
const HISTORY_PAGE: &str = "history";
const SUMMARY_CHARS: usize = 300;

pub(super) fn read_file(
    access: Access<'_>,
    permit: &Permit<'_>,
    file: &str,
    cursor: Option<String>,
) -> Result<Value> {
    let (path, content) = access.read_file(permit.handoff, &permit.caller, file)?;
    single(json!(Material::File { file: clip(&path, SUMMARY_CHARS - 50), content }), cursor.as_ref())
}

pub(super) fn read_content(access: Access<'_>, permit: &Permit<'_>, cursor: Option<String>) -> Result<Value> {
    let id = permit.stage();
    single(
        json!(Material::Content { id: id.to_string(), content: content_of(id, access.archive)? }),
        cursor.as_ref(),
    )
}

pub(super) fn context(
    access: Access<'_>,
    permit: &Permit<'_>,
    cursor: Option<String>,
) -> Result<ChainContext> {
    let (chain, id) = (permit.chain.as_ref().expect("its command reaches a chain"), permit.stage());
    let cursor = Cursor::parse(cursor.as_ref())?;
    let first =
        if cursor.position == HISTORY_PAGE { usize::MAX } else { cursor.number().unwrap_or(0) as usize };
    let stages =
        chain.numbered().skip(first).map(|(id, stage)| Ok((id.index, listed(chain, id, stage, usize::MAX))));
    let page = page(stages, &cursor, usize::MAX)?;
    let reply = ChainContext {
        chain: chain.id.to_string(),
        initiator: chain.initiator().to_owned(),
        handoffs: page.items,
        cursor: page.cursor,
        upstream: None,
    };
    if permit.caller.stage != Some(id) || reply.cursor.is_some() {
        return Ok(reply);
    }
    let room = (REPLY_CHARS - 1000).saturating_sub(json!(reply).to_string().encode_utf16().count());
    if room < HISTORY_CHARS {
        return Ok(ChainContext { cursor: Some(format!("0:{HISTORY_PAGE}")), ..reply });
    }
    let (agent, session) = match chain.stages[id.index].parent {
        Some(parent) => {
            let agent = chain.stages[parent].to.clone();
            let session = chain.stage_id(parent).session(&agent, access.ledger);
            (agent, session)
        }
        None => chain.initiator_session(),
    };
    Ok(ChainContext { upstream: Some(Upstream { agent, session, max_chars: room }), ..reply })
}

/// One chain, or those of the caller's chat: the live ones and the last to end.
pub(super) fn status(access: Access<'_>, permit: &Permit<'_>, cursor: Option<String>) -> Result<ChainStatus> {
    let chains = match &permit.chain {
        Some(chain) => std::slice::from_ref(chain),
        None => &access.chains_at(&permit.caller)?,
    };
    let cursor = Cursor::parse(cursor.as_ref())?;
    let first = StageId::parse(&cursor.position).unwrap_or(StageId { chain: ChainId(0), index: 0 });
    let stages = chains.iter().flat_map(|chain| chain.numbered().map(move |(id, stage)| (chain, id, stage)));
    let stages = stages.filter(|(_, id, _)| *id >= first);
    let items = stages.map(|(chain, id, stage)| Ok((id, listed(chain, id, stage, SUMMARY_CHARS))));
    let page = page(items, &cursor, usize::MAX)?;
    let hops = if let [chain] = chains { Some(chain.hops()) } else { None };
    Ok(ChainStatus {
        handoffs: page.items,
        cursor: page.cursor,
        hops,
        max_hops: hops.map(|_| permit.handoff.max_hops),
    })
}

fn listed(chain: &Chain, id: StageId, stage: &Stage, most: usize) -> Value {
    let (status, text) = stage.status();
    let latest = match status {
        HandoffStatus::Asking => Latest::Question,
        HandoffStatus::Finished => Latest::Result,
        _ => Latest::Cause,
    };
    json!(ListedHandoff {
        id: id.to_string(),
        from: chain.sender_of(stage),
        to: &stage.to,
        status,
        task: clip(&stage.task, most),
        file: stage.file.as_deref(),
        latest: text.map(|text| latest(clip(text, most))),
    })
}
