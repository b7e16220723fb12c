//! The requester's chat on a platform with buttons and edits, and a person who presses old buttons as well as new.

use std::collections::BTreeMap;

use serde_json::json;
use troupe_core::{Button, Effect, NoticeKind, Origin, PostOutcome, Request, calls};

use crate::people::requester;
use crate::world::World;

#[derive(Clone, Debug)]
struct Message {
    to: Origin,
    text: String,
    /// They stay here when an edit takes them away, as on a screen that is out of date.
    buttons: Vec<Button>,
    shows_buttons: bool,
    /// The number of its post.
    post: u64,
    is_progress_of: Option<String>,
    /// The place among all notices of the one that gave it its text.
    version: usize,
    /// The engine was told its id, and no edit of it has been given up.
    is_editable: bool,
    is_being_sent_back: bool,
}

#[derive(Default)]
pub struct Chat {
    /// By id: the latest try of each notice, its place among them all, and the number of its post.
    notices: BTreeMap<String, (Effect, usize, u64)>,
    tries: usize,
    /// A message has the id of its notice.
    messages: BTreeMap<String, Message>,
}

impl World<'_> {
    pub fn note_notice(&mut self, effect: &Effect) {
        let Effect::Notify { id, .. } = effect else { return };
        let chat = &mut self.host.chat;
        chat.tries += 1;
        chat.notices.insert(id.clone(), (effect.clone(), chat.tries, self.oracle.number_of_post(id)));
    }

    /// Does in the chat what a notice asks for, if that is its outcome, and gives the report.
    pub fn end_notice(&mut self, id: &str, outcome: PostOutcome) -> Request {
        let chat = &mut self.host.chat;
        let (effect, version, post) = chat.notices[id].clone();
        let Effect::Notify { kind, run, text, to, buttons, edits, .. } = effect else { unreachable!() };
        let is_sent = outcome == PostOutcome::Sent;
        if let Some(edited) = edits {
            let message = chat.messages.get_mut(&edited);
            require!(message.is_some(), "only what was posted is edited", "{edited}");
            let message = message.expect("it is there");
            require!(message.to == to, "an edit stays in its chat", "{to:?} {message:?}");
            message.is_editable &= outcome != PostOutcome::Abandoned;
            if is_sent && version > message.version {
                (message.text, message.shows_buttons, message.version) = (text, false, version);
                self.coverage.note(if message.buttons.is_empty() {
                    "message edited"
                } else {
                    "buttons removed"
                });
            }
        } else if is_sent && !chat.messages.contains_key(id) {
            let is_progress_of =
                (kind == NoticeKind::Progress && text.contains(": Build it")).then(|| run.clone());
            let is_second = is_progress_of.is_some()
                && chat.messages.values().any(|it| it.is_progress_of == is_progress_of);
            require!(!is_second, "a run has one progress message", "{text}");
            let (shows_buttons, is_editable) = (!buttons.is_empty(), self.oracle.awaits_report(id));
            let message = Message {
                to,
                text,
                buttons,
                shows_buttons,
                post,
                is_progress_of,
                version,
                is_editable,
                is_being_sent_back: false,
            };
            chat.messages.insert(id.to_owned(), message);
        }
        let (error, messages) =
            ((!is_sent).then_some("the chat is down"), Vec::from_iter(is_sent.then_some(id)));
        let report = json!({ "type": "notice_ended", "id": id, "error": error, "outcome": outcome, "messages": messages });
        serde_json::from_value(report).expect("it is a request")
    }

    pub fn press_a_button(&mut self) {
        let pressable = self.host.chat.messages.iter().rev().filter(|(_, it)| !it.buttons.is_empty());
        let Some((id, message)) = self.dice.any(pressable.take(3)).map(|(id, it)| (id.clone(), it.clone()))
        else {
            return;
        };
        let button = &message.buttons[self.dice.below(message.buttons.len())];
        let [run, task] = ['r', 't'].map(|letter| id_in(&message.text, letter));
        let is_about_run = message.text.contains(&format!("{run}: The "));
        let task = if is_about_run { run } else { task };
        let typed = match button.label.as_str() {
            "Approve" => format!("approve {task}"),
            "Send back" => format!("reject {task} Words."),
            "Go on" => format!("resume {run}"),
            "Stop" => format!("stop {run}"),
            answer => format!("answer {task} {answer}"),
        };
        let is_about_task = !["Go on", "Stop"].contains(&&*button.label);
        let is_current =
            self.oracle.tasks.of(run).any(|it| it.id == task && it.question == Some(message.post))
                || self.oracle.steering.request_in(run) == Some(message.post);
        let is_authorised = !self.dice.one_in(5);
        let request: Request = match message.is_being_sent_back {
            true => calls::replied(&message.to, "Alice", &id, "Words.", is_authorised).into(),
            false => calls::press(&message.to, "Alice", &button.value, is_authorised).into(),
        };
        let typed = if message.is_being_sent_back { format!("reject {task} Words.") } else { typed };
        let typed = Request::from(calls::command(&requester(), "team", &typed, is_authorised));
        let Some(reply) = self.send_as(request, typed) else { return };
        let is_decided = reply["outcome"] == "decided";
        if is_decided {
            // Whoever started a run may answer, resume and stop it.
            let is_gate = ["Approve", "Send back"].contains(&&*button.label);
            require!(is_authorised || !is_gate, "a press has the rights of its command", "{message:?}");
            require!(
                is_current || !is_about_task,
                "a press decides only what its post showed",
                "{message:?}"
            );
            self.coverage.note(if is_about_task {
                "task decided by a press"
            } else {
                "pause decided by a press"
            });
        }
        self.coverage.note_if(!is_decided && is_authorised && !is_current && is_about_task, "stale press");
        self.coverage.note_if(
            reply["text"].as_str().is_some_and(|it| it.starts_with("Sent ")),
            "sent back by a reply",
        );
        let message = self.host.chat.messages.get_mut(&id).expect("it is there");
        message.is_being_sent_back |= is_decided && button.label == "Send back";
    }

    /// Once every run has ended, and every post has arrived.
    pub fn require_chat_up_to_date(&self) {
        for message in self.host.chat.messages.values().filter(|message| message.is_editable) {
            require!(!message.shows_buttons, "no button outlasts its question", "{message:?}");
            let has_ended = message.text.split(':').next().is_some_and(|heading| heading.contains(" has "));
            require!(
                has_ended || message.is_progress_of.is_none(),
                "a progress message shows its run's end",
                "{message:?}"
            );
        }
    }
}

/// The first id of a run or a task in a text.
fn id_in(text: &str, letter: char) -> &str {
    let is_id = |word: &&str| {
        word.len() == 5 && word.strip_prefix(letter).is_some_and(|it| it.parse::<u64>().is_ok())
    };
    text.split([' ', ':']).find(is_id).unwrap_or_default()
}
