//! The host's own `sessions_send`, which would set off turn after turn of ping-pong, becomes a hand-off.

use serde_json::Value;

use super::Access;
use super::sending::{Cleared, Parcel};
use crate::base::limits::TEXT_BYTES;
use crate::base::refusal::{Result, refuse};
use crate::base::text::fold;
use crate::chat::Room;
use crate::handoff::chain::{is_group, room_of};
use crate::protocol::{Attachment, Origin};

impl Access<'_> {
    /// None leaves the call to the host, which also refuses what it would have.
    pub fn relayed(
        &self,
        origin: &Origin,
        args: &Value,
        attachments: &[Attachment],
    ) -> Result<Option<Cleared>> {
        let Some(handoff) = self.config.handoff.valid() else { return Ok(None) };
        let Ok(caller) = self.caller(handoff, origin) else { return Ok(None) };
        let is_answering = || !self.chains.answering_in(origin).is_empty();
        let is_ours = (caller.stage.is_some() || is_group(origin) || is_answering())
            && !handoff.policy.confines(&caller.agent);
        let chain = caller.stage.and_then(|id| self.chains.get(id.chain));
        let room = chain.map_or_else(|| room_of(origin), |chain| chain.room.clone());
        let is_peer =
            |to: &String| handoff.includes(to) && *to != caller.agent && !self.config.catalog.lacks(to);
        let task = args["message"].as_str().map(str::trim).filter(|message| is_ours && !message.is_empty());
        let Some((to, task)) = target(args, &room).filter(is_peer).zip(task) else { return Ok(None) };
        if task.len() > TEXT_BYTES {
            refuse!(
                Limit,
                "The message is over 256 KiB. Save it in {}, and send that file with team_handoff.",
                handoff.shared_dir
            );
        }
        if caller.stage.is_some() {
            let id = self.own_live_stage(&caller)?;
            if [self.chains[id.chain].initiator(), self.chains[id.chain].sender_of(self.chains.stage(id))]
                .contains(&to.as_str())
            {
                refuse!(
                    Invalid,
                    "Not sent: {to} gets your final reply as the result, so put it there. For a question, call team_handoff with action ask."
                );
            }
        }
        self.clear_to_send(handoff, &caller, &Parcel { to: &to, task, content: "", file: None, attachments })
            .map(Some)
    }
}

/// The agent that the call is for. One for another conversation must not be posted in this one.
fn target(args: &Value, room: &Room) -> Option<String> {
    let given = |key: &str| args[key].as_str().map(fold).filter(|text| !text.is_empty());
    if given("mode").is_some_and(|mode| mode != "followup") {
        return None;
    }
    let Some(session) = given("sessionKey").filter(|key| key != "main") else {
        return given("agentId").filter(|_| given("label").is_none());
    };
    let (agent, rest) = session.strip_prefix("agent:")?.split_once(':')?;
    let is_here = format!("{rest}:").contains(&format!(":{}:", fold(&room.chat)));
    (is_here || !rest.contains(':')).then(|| agent.to_owned())
}
