//! What a host tells the engine: chat messages, and how effects ended.

use serde_json::Value;

use super::{Call, Done, Words, texts};
use crate::protocol::git::GitReport;
use crate::protocol::{
    CheckOutcome, Heard, HistoryPost, Message, Origin, PostOutcome, Pressed, Request, SaidOutcome, ToolCall,
    TurnOutcome, Verdict,
};

/// The turn of an [`Effect::Wake`](crate::Effect::Wake) is over. `text` is its last words, or the error.
pub fn turn_ended(id: &str, outcome: TurnOutcome, text: &str, tokens: u64) -> Call<Done> {
    let (id, text) = (id.to_owned(), text.to_owned());
    let (cached_tokens, usd, is_partial, folder) = Default::default();
    Call::new(Request::TurnEnded {
        id,
        outcome,
        text,
        tokens,
        cached_tokens,
        usd,
        is_partial,
        folder,
        calls: None,
    })
}

/// These add to a [`turn_ended`], and change no other call.
impl Call<Done> {
    /// What the turn cost, in US dollars. Without it, the price is unknown.
    pub fn usd(mut self, cost: f64) -> Self {
        if let Request::TurnEnded { usd, .. } = &mut self.request {
            *usd = Some(cost);
        }
        self
    }

    /// The cost is for a part of the turn, and what the rest cost is unknown.
    pub fn partial(mut self) -> Self {
        if let Request::TurnEnded { is_partial, .. } = &mut self.request {
            *is_partial = Some(true);
        }
        self
    }

    /// The tools that it called, for people to look at later.
    pub fn tool_calls(mut self, made: impl IntoIterator<Item = ToolCall>) -> Self {
        if let Request::TurnEnded { calls, .. } = &mut self.request {
            *calls = Some(made.into_iter().collect());
        }
        self
    }

    /// How many of its tokens were read from the provider's cache.
    pub fn cached_tokens(mut self, count: u64) -> Self {
        if let Request::TurnEnded { cached_tokens, .. } = &mut self.request {
            *cached_tokens = Some(count);
        }
        self
    }
}

/// The command of an [`Effect::Check`](crate::Effect::Check) is over.
pub fn check_ended(id: &str, outcome: CheckOutcome, output: &str) -> Call<Done> {
    Call::new(Request::CheckEnded { id: id.to_owned(), outcome, output: output.to_owned() })
}

/// The job of an [`Effect::Git`](crate::Effect::Git) is over.
#[doc(hidden)]
pub fn git_ended(id: &str, report: GitReport) -> Call<Done> {
    Call::new(Request::GitEnded { id: id.to_owned(), report: Box::new(report) })
}

/// An [`Effect::Notify`](crate::Effect::Notify) was delivered, or with an error, is to be tried again.
pub fn notice_ended(id: &str, error: Option<&str>) -> Call<Done> {
    Call::new(Request::NoticeEnded {
        id: id.to_owned(),
        error: error.map(str::to_owned),
        outcome: None,
        parts_sent: None,
        messages: Vec::new(),
    })
}

/// An [`Effect::Notify`](crate::Effect::Notify) was delivered, as the messages with these ids in the chat.
pub fn notice_posted(id: &str, messages: &[&str]) -> Call<Done> {
    let messages = texts(messages.iter().copied());
    Call::new(Request::NoticeEnded {
        id: id.to_owned(),
        error: None,
        outcome: None,
        parts_sent: None,
        messages,
    })
}

/// An [`Effect::Post`](crate::Effect::Post) was carried out, or failed.
pub fn post_ended(id: &str, outcome: PostOutcome) -> Call<Done> {
    Call::new(Request::PostEnded { id: id.to_owned(), outcome, error: None, parts_sent: None })
}

/// A notice or a post did not arrive whole. If the host split it, `parts_sent` of its parts did.
pub fn post_failed(id: &str, outcome: PostOutcome, error: &str, parts_sent: u32) -> Call<Done> {
    let (error, parts_sent) = (Some(error.to_owned()), Some(parts_sent).filter(|parts| *parts > 0));
    Call::new(Request::PostEnded { id: id.to_owned(), outcome, error, parts_sent })
}

/// A person wrote a slash command: `team`, `agent`, `agents` or `stop`. The reply answers them.
pub fn command(origin: &Origin, name: &str, args: &str, authorized: bool) -> Call<Words> {
    let (name, args) = (name.to_owned(), args.to_owned());
    Call::new(Request::Command { name, origin: origin.clone(), authorized, args, attachments: Vec::new() })
}

/// A person pressed the [`Button`](crate::Button) with this value. `name` is what the chat calls them.
pub fn press(origin: &Origin, name: &str, value: &str, authorized: bool) -> Call<Pressed> {
    let (name, value) = (Some(name.to_owned()), value.to_owned());
    Call::new(Request::Press { origin: origin.clone(), authorized, value, name })
}

/// A person replied to the message with the id `to`.
pub fn replied(origin: &Origin, name: &str, to: &str, text: &str, authorized: bool) -> Call<Heard> {
    let (name, to, text) = (Some(name.to_owned()), to.to_owned(), text.to_owned());
    Call::new(Request::Replied {
        origin: origin.clone(),
        authorized,
        to,
        text,
        id: None,
        mentioned: None,
        name,
        attachments: Vec::new(),
    })
}

/// What to add to an agent's prompt.
pub fn context(origin: &Origin) -> Call<Words> {
    Call::new(Request::Context { origin: origin.clone() })
}

/// A bot has received a message, which the host would have `origin`'s agent answer.
pub fn chat(origin: &Origin, message: Message) -> Call<Verdict> {
    Call::new(Request::Chat { origin: origin.clone(), message })
}

/// What goes before the prompt of the turn with a [`Verdict::id`], given what its `history` query found.
pub fn briefing(id: &str, history: Vec<HistoryPost>) -> Call<Words> {
    Call::new(Request::Briefing { id: id.to_owned(), history })
}

/// An agent's turn in a room is over. `ids` are the verdicts that it dealt with, or none for its oldest.
pub fn said(origin: &Origin, ids: &[&str], outcome: SaidOutcome, text: &str) -> Call<Done> {
    let ids = texts(ids.iter().copied());
    Call::new(Request::Said { origin: origin.clone(), ids, outcome, text: text.to_owned() })
}

/// A bot's account goes by these names and ids on its platform.
pub fn bot(channel: &str, account: &str, handles: impl IntoIterator<Item = impl Into<String>>) -> Call<Done> {
    Call::new(Request::Bot {
        channel: channel.to_owned(),
        account: account.to_owned(),
        handles: texts(handles),
    })
}

/// A model is about to call OpenClaw's `sessions_send`. See [`Request::Relay`].
pub fn relay(origin: &Origin, args: Value) -> Call<Words> {
    Call::new(Request::Relay { origin: origin.clone(), args, attachments: Vec::new() })
}

/// An agent's reply is about to be posted in a group. The reply's text, if any, replaces it.
pub fn outgoing(origin: &Origin, text: &str) -> Call<Words> {
    Call::new(Request::Outgoing { origin: origin.clone(), text: text.to_owned() })
}
