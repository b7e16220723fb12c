//! The `team_handoff` tool: who is calling, and what they ask for.

use serde_json::{Value, json};

use super::args::{Action, Args, TOOL};
use super::chain::{Chain, StageId};
use super::config::{Handoff, Settings};
use super::prose;
use super::send::Parcel;
use super::tx::Tx;
use crate::base::page::drop_empty_fields;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{fold, quoted};
use crate::chat::host::is_generated_agent;
use crate::feature::Section;
use crate::feature::tools::{ENDS_TURN, required, typed};
use crate::protocol::{Origin, ToolDefinition};

pub(super) struct Caller<'a> {
    pub origin: &'a Origin,
    /// The same, with the person whom the turn works for.
    pub person: Origin,
    pub agent: String,
    /// The stage whose session this is. It may have ended.
    pub stage: Option<StageId>,
}

impl Caller<'_> {
    /// Whether the call is made in this chain, its chat or its initiator's session.
    pub fn is_at(&self, chain: &Chain) -> bool {
        match self.stage {
            Some(stage) => stage.chain == chain.id,
            // Several people's direct chats may share one session.
            None if self.origin.sender.is_some() && chain.origin.sender.is_some() => {
                chain.is_in_chat_of(self.origin)
            }
            None => chain.is_in_chat_of(self.origin) || chain.is_in_session_of(self.origin),
        }
    }
}

/// A helper that a receiver spawns could otherwise start a chain with no hops and no person.
fn is_helper(origin: &Origin) -> bool {
    StageId::key_in(origin).is_none()
        && origin.session.as_deref().is_some_and(|key| key.contains(":subagent:"))
}

pub(crate) fn offered_tool(config: Settings<'_>, origin: &Origin) -> Option<ToolDefinition> {
    let agent = fold(&origin.agent);
    let description = match config.handoff {
        _ if is_helper(origin) || is_generated_agent(&agent) => return None,
        Section::Valid(handoff) if handoff.includes(&agent) => {
            prose::description(handoff, config.catalog, &agent)?
        }
        // The tool is how a user who asks for a hand-off learns what is wrong.
        Section::Disabled(_) => prose::DISABLED.to_owned(),
        _ => return None,
    };
    Some(config.tools.define(TOOL, description))
}

impl Tx<'_> {
    pub fn call_tool(&mut self, origin: &Origin, args: Value) -> Result<Value> {
        let handoff = self.settings()?;
        let args: Args = typed(self.config.tools.normalize(TOOL, args)?)?;
        let caller = self.caller(handoff, origin)?;
        let mut reply = match args.action {
            Action::Send => {
                let to = required(args.to.as_ref(), "to", "the agent to hand the work to")?;
                let task =
                    required(args.task.as_ref().or(args.message.as_ref()), "task", "what it is to do")?;
                let (content, file) = (args.content.as_deref().unwrap_or_default(), args.file.as_deref());
                self.send(handoff, &caller, &Parcel { to, task: task.trim(), content, file })
            }
            Action::Ask => {
                let question = &self.text_in(handoff, &caller, &args, "message", "your question")?;
                if caller.stage.is_none() && !self.questions_for(&caller).is_empty() {
                    self.ask_person(self.question_for(&caller, args.id.as_ref())?, question)
                } else {
                    self.ask(handoff, self.own_stage(&caller, &args)?, question)
                }
            }
            Action::Answer => {
                let answer = self.text_in(handoff, &caller, &args, "message", "your answer")?;
                self.answer_tool(&caller, &args, &answer)
            }
            Action::Finish => {
                let id = self.own_stage(&caller, &args)?;
                let result = self.text_in(handoff, &caller, &args, "result", "the outcome of your work")?;
                self.finish(id, &result);
                Ok(json!({ "id": id.to_string(), "status": "finished", "next": prose::DONE }))
            }
            Action::Error => {
                let id = self.own_stage(&caller, &args)?;
                let cause = self.text_in(handoff, &caller, &args, "message", "what went wrong")?;
                self.fail(id, &cause);
                Ok(json!({ "id": id.to_string(), "status": "failed", "next": prose::DONE }))
            }
            Action::Read => self.read(handoff, &caller, &args),
            Action::Context => self.context(&caller, &args),
            Action::Status => self.status(handoff, &caller, &args),
        }?;
        if caller.stage.is_some() && matches!(args.action, Action::Ask | Action::Finish | Action::Error) {
            reply[ENDS_TURN] = true.into();
        }
        drop_empty_fields(&mut reply);
        Ok(reply)
    }

    fn answer_tool(&mut self, caller: &Caller<'_>, args: &Args, answer: &str) -> Result<Value> {
        let id = self.question_for(caller, args.id.as_ref())?;
        let asker = self.config.rights.asker(&caller.person);
        if !self.questions_behind(caller.origin).contains(&id) && !asker.is_nobody() {
            self.check_allowed(&self.stage(id).to, &caller.person)?;
            if !asker.is_owner() && !asker.is_behind(&self.chain(id).origin) {
                let person = Origin { workspace: None, ..caller.person.clone() };
                self.state.chains.update(&id.chain, |chain| chain.answered_by.push(person));
            }
        }
        self.answer(id, answer);
        Ok(json!({ "id": id.to_string(), "status": "working", "next": prose::DONE }))
    }

    /// Models put a text in whichever fields come to mind, and none of them is dropped.
    fn text_in(
        &mut self,
        handoff: &Handoff,
        caller: &Caller<'_>,
        args: &Args,
        key: &str,
        what: &str,
    ) -> Result<String> {
        let file = args.file.as_ref().map(|file| self.read_file(handoff, caller, file)).transpose()?;
        let stage = caller.stage.or_else(|| self.question_for(caller, args.id.as_ref()).ok());
        if let Some((id, (path, _))) = stage.zip(file.clone()) {
            self.share_file(id.chain, path);
        }
        let file = file.map(|(path, _)| format!("File: `{path}`"));
        let parts: Vec<_> =
            [&args.result, &args.message, &args.content, &file].into_iter().flatten().cloned().collect();
        let text = (!parts.is_empty()).then(|| parts.join("\n\n"));
        Ok(required(text.as_ref().or(args.task.as_ref()), key, what)?.to_owned())
    }

    pub(super) fn caller<'o>(&self, handoff: &Handoff, origin: &'o Origin) -> Result<Caller<'o>> {
        let agent = fold(&origin.agent);
        if !handoff.includes(&agent) || self.config.catalog.lacks(&agent) || is_helper(origin) {
            refuse!(
                Forbidden,
                "You take no part in hand-offs: they are for the agents in handoff.agents, in their own chats."
            );
        }
        let parse = |key| {
            self.ledger
                .id_in(key)
                .and_then(StageId::parse)
                .ok_or_else(|| refusal!(NotFound, "This hand-off is unknown."))
        };
        let stage = StageId::key_in(origin).map(parse).transpose()?;
        Ok(Caller { origin, person: self.on_behalf(origin.clone()), agent, stage })
    }

    /// The stage that the caller is working on.
    pub(super) fn own_live_stage(&self, caller: &Caller<'_>) -> Result<StageId> {
        let Some(id) = caller.stage else {
            refuse!(Conflict, "You are not working on a hand-off in this conversation. Just reply.");
        };
        match self.state.chains.get(&id.chain).and_then(|chain| chain.stages.get(id.index)) {
            Some(stage) if stage.is_live() && stage.to == caller.agent => Ok(id),
            _ => refuse!(Conflict, "Hand-off {id} has ended. End your turn."),
        }
    }

    fn own_stage(&self, caller: &Caller<'_>, args: &Args) -> Result<StageId> {
        let id = self.own_live_stage(caller)?;
        let is_own =
            |named: &&String| StageId::parse(named) == Some(id) || fold(named) == id.chain.to_string();
        match args.id.as_ref().filter(|named| !is_own(named)) {
            Some(other) => {
                refuse!(Invalid, "Your hand-off is {id}, not {}. Leave \"id\" out.", quoted(other))
            }
            None => Ok(id),
        }
    }

    /// The questions that a turn in an initiator's session is taken to be for.
    fn questions_behind(&self, origin: &Origin) -> Vec<StageId> {
        // A chain from before chains carried their sender's standing leaves a plain call as it is.
        let binds = |id: &StageId| origin.owner == Some(false) || self.chain(*id).origin.authorized.is_some();
        let is_anothers = origin.authorized == Some(false) || origin.owner == Some(true);
        self.answering_in(origin).into_iter().filter(|id| !is_anothers && binds(id)).collect()
    }

    /// A turn that a hand-off woke has no sender of its own. This gives it the chat and the person that it is for.
    pub fn on_behalf(&self, origin: Origin) -> Origin {
        let own = StageId::key_in(&origin).and_then(|key| StageId::parse(self.ledger.id_in(key)?));
        let stages = own.map_or_else(|| self.questions_behind(&origin), |own| vec![own]);
        let mut chains = stages.iter().filter_map(|id| self.find_chain(id.chain).ok().flatten());
        let is_spawned = origin.session.as_deref().is_some_and(|key| key.contains(":subagent:"));
        let Some(chain) = chains.next() else {
            // Anyone's bot may have spawned it.
            return if is_spawned { Origin { owner: Some(false), ..origin } } else { origin };
        };
        // The host does not say which of several people's questions a turn is for.
        if chains.any(|other| (&other.origin.sender, &other.room) != (&chain.origin.sender, &chain.room)) {
            return Origin { owner: Some(false), ..origin };
        }
        let account = self.account_of(&chain, &fold(&origin.agent)).or(chain.origin.account.clone());
        // With several people's words in it, it is none of theirs.
        let person = match chain.answered_by.is_empty() {
            true => chain.origin,
            false => Origin { owner: Some(false), ..chain.origin.without_sender() },
        };
        Origin {
            agent: origin.agent,
            session: origin.session,
            workspace: origin.workspace,
            account,
            ..person
        }
    }
}
