//! What models and people are told about hand-offs.

use super::chain::{Chain, Stage, StageId, StageState};
use super::config::Handoff;
use super::identity::Identities;
use crate::base::quoting::{after_label, enclosed};
use crate::base::text::{clip, count, list, one_line};
use crate::chat::host::Catalog;
use crate::chat::spelled_chat;

/// How much of a hand-off's content is in the receiver's message. It reads the rest with the tool.
const INLINE_CHARS: usize = 40_000;

pub(super) const DISABLED: &str =
    "Hand work to another bot. It is off because of a config error, which a call names.";
pub(super) const SENT: &str = "It is delivered, and the receipts and the result are posted for you. End your turn; do not wait or poll.";
pub(super) const DONE: &str = "It is posted in the chat for you. End your turn.";

pub(super) const WRITTEN_CALL: &str = "Your last reply was a tool call written as text, which does nothing. Call the tool \
    itself, or reply with only the result, in plain words.";

const RECEIVER_RULES: &str = "Another bot has handed you work. Your final reply is posted in its chat as the \
    result, so make it the result itself. Receipts are posted for you: do not acknowledge, thank or mention anyone. With \
    team_handoff you can hand work on (send), ask the initiator (ask), give up (error) or see what came before (context). \
    After send or ask, end your turn.";

pub(super) const GUIDANCE: &str = "To have another bot do something, call team_handoff with action send, then end your turn. \
    Mentioning it does not hand it work. Its receipts and result are posted in the chat for you, so do not wait for, \
    repeat or thank it. Put long material in \"content\", not in the chat.";

pub(super) fn receiver_rules(attachments: &str) -> String {
    match attachments {
        "" => RECEIVER_RULES.to_owned(),
        listing => format!("{RECEIVER_RULES}\n\n## Attached files\n{listing}"),
    }
}

/// None if there is nobody to hand work to.
pub(super) fn description(handoff: &Handoff, catalog: &Catalog, own: &str) -> Option<String> {
    let others = catalog.agents.iter().filter(|agent| agent.id != own && handoff.includes(&agent.id));
    let entries: Vec<_> = others
        .map(|agent| {
            let about = agent.role.as_ref().or(agent.names.first()).filter(|about| **about != agent.id);
            about.map_or(agent.id.clone(), |about| format!("{} ({})", agent.id, one_line(about, 60)))
        })
        .collect();
    let text = "Hand work to another bot (send), or act on work handed to you. Receipts and results are posted for you.";
    match (entries.is_empty(), catalog.is_complete) {
        (true, true) => None,
        (true, false) => Some(text.to_owned()),
        (false, _) => Some(format!("{text} Agents: {}.", list(entries))),
    }
}

pub(super) fn stopped_at_limit(last_words: &str) -> String {
    format!("It met the hop limit. {last_words}").trim_end().to_owned()
}

pub(super) fn calls_at_limit(limit: usize) -> String {
    format!(
        "[ERROR] The bots have answered each other {}, which is the hop limit (handoff.maxHops). They wait \
         until a person speaks to one of them.",
        count(limit, "time")
    )
}

/// The words about one chain.
#[derive(Clone, Copy)]
pub(super) struct Prose<'a> {
    pub chain: &'a Chain,
    pub identities: Identities<'a>,
}

impl Prose<'_> {
    fn envelope(&self, id: StageId, from: &str) -> String {
        let chain = self.chain;
        let handle = self.identities.mention(chain, chain.initiator());
        let lines = [
            ("GroupId", Some(spelled_chat(&chain.origin).unwrap_or("(none)").to_owned())),
            (
                "ReplyToUsername",
                Some(handle.as_deref().map_or("(unknown)", |own| own.trim_end_matches(':')).to_owned()),
            ),
            ("ThreadId", chain.room.thread.clone()),
            ("Channel", chain.origin.channel.clone()),
            ("From", Some(self.identities.config.catalog.label(from))),
            ("HandoffId", Some(id.to_string())),
        ];
        let lines =
            lines.into_iter().filter_map(|(key, value)| Some(format!("\n{key}: {}", one_line(&value?, 300))));
        format!("[ROUTING ENVELOPE]{}", lines.collect::<String>())
    }

    pub fn assignment(&self, id: StageId, content: &str) -> String {
        let stage = &self.chain.stages[id.index];
        let envelope = self.envelope(id, self.chain.sender_of(stage));
        let mut text = format!("{envelope}\n\nTask: {}", after_label(&stage.task));
        let source = stage.file.as_ref().map(|path| format!(" (saved in {path})")).unwrap_or_default();
        match content.char_indices().nth(INLINE_CHARS) {
            _ if content.is_empty() => {}
            None => text += &format!("\n\nContent{source}:\n{}", enclosed(content)),
            Some((end, _)) => {
                text += &format!(
                    "\n\nContent{source}:\n{}\n\n(Cut short. To read on, call team_handoff with action \"read\" and cursor \"{INLINE_CHARS}:\".)",
                    enclosed(&content[..end])
                );
            }
        }
        text
    }

    pub fn assignment_after_restart(&self, id: StageId, content: Option<&str>) -> String {
        let mut text = self.assignment(id, content.unwrap_or_default());
        if content.is_none() {
            text += "\n\n(Call team_handoff with action \"read\" for the content.)";
        }
        text += "\n\nThe gateway restarted during this work. Go on from where you were.";
        if let Some(answer) = &self.chain.stages[id.index].answer {
            text += &format!("\nThe answer to your question: {}", after_label(answer));
        }
        let sent = self.chain.sent_by(id);
        let sent: Vec<_> = sent.map(|(id, stage)| format!("{id} to {}", stage.to)).collect();
        if !sent.is_empty() {
            text += &format!("\nYou have already handed on {}. If that was all, end your turn.", list(sent));
        }
        text
    }

    pub fn resumption(&self, id: StageId) -> String {
        let answer = after_label(self.chain.stages[id.index].answer.as_deref().unwrap_or_default());
        format!(
            "{}\n\nThe answer to your question: {answer}\n\nGo on with the task.",
            self.envelope(id, self.chain.initiator())
        )
    }

    pub fn inquiry(&self, id: StageId) -> String {
        let stage = &self.chain.stages[id.index];
        format!(
            "{}\n\n{} is working on: {}\n\nIt asks: {}\n\nYour final reply is passed on as the answer. If only the person \
             can tell, call team_handoff with action \"ask\" to put it to them, and with \"answer\" once they have replied.",
            self.envelope(id, &stage.to),
            self.identities.name(&stage.to),
            after_label(&clip(&stage.task, 1000)),
            after_label(stage.question().map_or("", |question| question)),
        )
    }

    pub fn document(&self, id: StageId, from: &str, stage: &Stage, content: &str) -> String {
        format!(
            "# Hand-off {id}, from {} to {}\n\n{}\n\n{content}\n",
            self.identities.name(from),
            self.identities.name(&stage.to),
            stage.task
        )
    }

    /// What its branches gave, once it has ended.
    pub fn results(&self) -> String {
        let finished = self.chain.stages.iter().filter_map(|stage| match &stage.state {
            StageState::Finished(result) => {
                Some((stage, if result.is_empty() { "(It gave no result.)" } else { result }))
            }
            _ => None,
        });
        let mut parts: Vec<_> = match finished.collect::<Vec<_>>()[..] {
            [(_, only)] => vec![only.to_owned()],
            ref several => several
                .iter()
                .map(|(stage, result)| format!("{}: {result}", self.identities.name(&stage.to)))
                .collect(),
        };
        let failed =
            self.chain.stages.iter().filter(|stage| matches!(stage.state, StageState::Failed(_))).count();
        if failed > 0 {
            parts.insert(0, format!("({} of this chain failed.)", count(failed, "hand-off")));
        }
        parts.join("\n\n")
    }
}
