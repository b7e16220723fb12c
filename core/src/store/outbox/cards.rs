//! A run's progress message: posted once, and then edited, no more often than its chat can bear.

use serde::{Deserialize, Serialize};

use super::{Draft, Outbox};
use crate::base::text::digest;
use crate::base::time::Uptime;
use crate::protocol::{Effect, Origin};
use crate::store::ledger::Ledger;
use crate::store::table::{Groups, Row};

/// The least time between edits of a chat's progress messages. Telegram takes 20 posts and edits a minute in a
/// group, and questions need some of those.
const GAP_MS: u64 = 5000;
/// How often one that has ended looks whether its first post is still on its way.
const LOOK_AGAIN_MS: u64 = 600_000;

/// What a progress message is to say.
pub(crate) struct Wording {
    pub text: String,
    /// How soon time alone makes that untrue.
    pub fresh_for_ms: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Card {
    run: String,
    to: Origin,
    place: Place,
    /// A digest of the text that it was last given.
    shown: u64,
    not_before: Uptime,
    /// When its text is next worked out.
    due: Option<Uptime>,
    /// Its last text, once its run has left memory.
    last: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Place {
    /// In the outbox, as this post.
    Post(u64),
    /// In the chat, as this message.
    Message(String),
    /// It cannot be edited, so its run posts notices instead.
    Lost,
}

impl Card {
    fn chat(&self) -> (Option<String>, Option<String>) {
        (self.to.channel.clone(), self.to.conversation.clone())
    }
}

impl Outbox {
    /// False if the run's progress has to be told in notices after all.
    pub fn can_show_progress(&self, run: &str) -> bool {
        self.cards.get(&run.to_owned()).is_none_or(|card| card.place != Place::Lost)
    }

    pub fn has_card(&self, run: &str) -> bool {
        self.cards.get(&run.to_owned()).is_some()
    }

    pub fn open_card(&mut self, draft: Draft, ledger: &mut Ledger, effects: &mut Vec<Effect>) {
        let Some((run, to)) = draft.run_and_chat() else { return };
        let shown = digest(draft.text());
        let place = Place::Post(self.put_numbered(draft.into_card(), ledger, effects));
        self.cards.put(Card { run, to, place, shown, not_before: ledger.uptime, due: None, last: None });
    }

    /// Whether a run's message has been given another text than this.
    pub fn is_card_behind(&self, run: &str, text: impl FnOnce() -> String) -> bool {
        self.cards
            .get(&run.to_owned())
            .is_some_and(|card| matches!(card.place, Place::Message(_)) && card.shown != digest(&text()))
    }

    /// Has a run's message brought up to date, as soon as its chat can bear that.
    pub fn stir_card(&mut self, run: &str, now: Uptime) {
        let Some(card) = self.cards.get(&run.to_owned()) else { return };
        let soonest = card.not_before.max(now);
        if matches!(card.place, Place::Message(_)) && card.due.is_none_or(|due| due > soonest) {
            self.cards.update(&run.to_owned(), |card| card.due = Some(soonest));
        }
    }

    /// Gives the message of a run that leaves memory its last text.
    pub fn close_card(&mut self, run: &str, now: Uptime, text: String) {
        let run = run.to_owned();
        let Some(card) = self.cards.get(&run) else { return };
        if card.place == Place::Lost || self.was_dropped(card) {
            return self.cards.remove(&run);
        }
        self.cards.update(&run, |card| (card.last, card.due) = (Some(text), Some(now.plus(LOOK_AGAIN_MS))));
        self.stir_card(&run, now);
    }

    /// The run whose message is due next.
    pub fn next_card(&self) -> Option<(Uptime, &str)> {
        self.cards.by().due.first().map(|(at, run)| (*at, run.as_str()))
    }

    /// Edits a message that is due. `wording` is None for a run that has left memory.
    pub fn refresh_card(
        &mut self,
        run: &str,
        wording: Option<Wording>,
        ledger: &mut Ledger,
        effects: &mut Vec<Effect>,
    ) {
        let (mut card, now) = (self.cards[&run.to_owned()].clone(), ledger.uptime);
        let Place::Message(message) = card.place.clone() else {
            return match self.was_dropped(&card) {
                true => self.cards.remove(&card.run),
                false => self.cards.put(Card { due: Some(now.plus(LOOK_AGAIN_MS)), ..card }),
            };
        };
        let (is_over, fresh_for_ms) = (wording.is_none(), wording.as_ref().and_then(|it| it.fresh_for_ms));
        let text = wording.map(|wording| wording.text).or(card.last.take());
        if let Some(text) = text.filter(|text| digest(text) != card.shown) {
            (card.shown, card.not_before) = (digest(&text), self.after_gap(&card, now));
            let draft = Draft::edit(card.run.clone(), card.to.clone(), message, text, None);
            self.put_edit(draft, ledger, effects);
        }
        card.due = fresh_for_ms.map(|ms| now.plus(ms).max(card.not_before));
        if is_over { self.cards.remove(&card.run) } else { self.cards.put(card) }
    }

    /// A post is over. If it was a progress message, `message` is its id in the chat, where that is known.
    pub(super) fn note_card_posted(&mut self, run: &str, post: u64, message: Option<&String>, now: Uptime) {
        let Some(card) = self.cards.get(&run.to_owned()).filter(|card| card.place == Place::Post(post))
        else {
            return;
        };
        let (mut card, next) = (card.clone(), self.after_gap(card, now));
        let Some(message) = message else { return self.lose_card(card) };
        (card.place, card.not_before, card.due) = (Place::Message(message.clone()), next, Some(next));
        self.cards.put(card);
    }

    pub(super) fn note_uneditable(&mut self, run: &str, message: &str) {
        let place = Place::Message(message.to_owned());
        if let Some(card) = self.cards.get(&run.to_owned()).filter(|card| card.place == place) {
            self.lose_card(card.clone());
        }
    }

    fn lose_card(&mut self, card: Card) {
        match card.last {
            Some(_) => self.cards.remove(&card.run),
            None => self.cards.put(Card { place: Place::Lost, due: None, ..card }),
        }
    }

    /// It still failed when its run ended.
    fn was_dropped(&self, card: &Card) -> bool {
        matches!(card.place, Place::Post(id) if self.posts.get(&id).is_none())
    }

    /// The runs that are moving in one chat share its edits.
    fn after_gap(&self, card: &Card, now: Uptime) -> Uptime {
        let others = self.cards.by().moving.count(&card.chat()) - usize::from(card.due.is_some());
        now.plus(GAP_MS * (others as u64 + 1))
    }
}

#[derive(Default)]
pub(super) struct Index {
    due: Groups<Uptime, String>,
    moving: Groups<(Option<String>, Option<String>), String>,
}

impl Row for Card {
    const KIND: &'static str = "progress_message";
    type Key = String;
    type Index = Index;

    fn key(&self) -> String {
        self.run.clone()
    }

    fn storage_key(&self) -> String {
        self.run.clone()
    }

    fn index(&self, index: &mut Index, present: bool) {
        if let Some(due) = self.due {
            index.due.set(due, self.run.clone(), present);
            index.moving.set(self.chat(), self.run.clone(), present);
        }
    }
}
