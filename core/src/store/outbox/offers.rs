//! An offer's life: it is made, its posts arrive, it is decided or lapses, and its post then says so.

use super::offer::{Choice, Offer, Stage, Terms};
use super::{Draft, Outbox};
use crate::protocol::{Button, Effect, Origin};
use crate::store::ledger::Ledger;

/// A closed offer is kept to tell a late press, or a post that was still on its way, who decided.
const CLOSED_KEPT_MS: u64 = 15 * 60_000;
/// Nothing closes the buttons under a command's reply if nobody presses one.
const REPLY_KEPT_MS: u64 = 86_400_000;
const LAPSED: &str = "This is no longer open.";

impl Outbox {
    /// Posts these in order. Any of them may be replied to, and the last has the buttons.
    pub fn offer(&mut self, terms: Terms, posts: Vec<Draft>, ledger: &mut Ledger, effects: &mut Vec<Effect>) {
        self.withdraw_offer(&terms.subject, None, ledger, effects);
        let (mut offer, last) = (Offer::new(terms, ledger), posts.len());
        for (number, draft) in (1..).zip(posts) {
            let buttons = if number == last { offer.buttons() } else { Vec::new() };
            offer.face_post =
                self.put_numbered(draft.of_offer(offer.id, number == last, buttons), ledger, effects);
        }
        self.offers.put(offer);
    }

    /// Gives the buttons for a command's reply.
    pub fn offer_in_reply(&mut self, terms: Terms, ledger: &mut Ledger) -> Vec<Button> {
        self.offers.by().live.all(&terms.subject).iter().for_each(|old| self.offers.remove(old));
        let mut offer = Offer::new(terms, ledger);
        offer.dropped_at = Some(ledger.uptime.plus(REPLY_KEPT_MS));
        let buttons = offer.buttons();
        self.offers.put(offer);
        buttons
    }

    pub fn has_offer(&self, subject: &str) -> bool {
        self.offers.by().live.any(&subject.to_owned())
    }

    /// Closes an offer that was not decided from its post.
    pub fn withdraw_offer(
        &mut self,
        subject: &str,
        news: Option<&str>,
        ledger: &mut Ledger,
        effects: &mut Vec<Effect>,
    ) {
        for id in self.offers.by().live.all(&subject.to_owned()) {
            self.set_stage(
                id,
                Stage::Closed { news: news.unwrap_or(LAPSED).to_owned(), reply: None },
                ledger,
            );
            self.show_stage(id, None, ledger, effects);
        }
    }

    /// Moves an offer on because of a press or a reply. Where its post cannot be edited, a new one tells.
    pub fn decide(&mut self, id: u64, stage: Stage, ledger: &mut Ledger, effects: &mut Vec<Effect>) {
        self.set_stage(id, stage, ledger);
        let Offer { terms, stage, face, face_post, .. } = &self.offers[&id];
        let Some(news) = stage.news().filter(|_| terms.kept.is_some()) else { return };
        let instead = format!("{}: {news}", terms.subject);
        // A quick press comes before the host has reported the post, which is then edited.
        let is_about_to_be_known = self.posts.get(face_post).is_some_and(|post| self.is_with_host(post));
        if !terms.can_edit || (face.is_none() && !is_about_to_be_known) {
            return self.post_news(id, terms.to.clone(), &instead, ledger, effects);
        }
        self.show_stage(id, Some(instead), ledger, effects);
    }

    pub(super) fn post_news(
        &mut self,
        id: u64,
        to: Origin,
        text: &str,
        ledger: &mut Ledger,
        effects: &mut Vec<Effect>,
    ) {
        let draft = Draft::of_message(format!("offer:{id}"), to, text);
        self.put(draft.of_offer(id, false, Vec::new()), ledger, effects);
    }

    pub fn pressed(&self, value: &str) -> Option<(&Offer, &Choice)> {
        let offer = self.offers.get(&Offer::id_in(value)?)?;
        Some((offer, offer.choice(value)?))
    }

    /// The offers, of any chat, that have a post with this id or were made in the thread under it. Newest first.
    pub fn offers_at(&self, message: &str) -> impl Iterator<Item = &Offer> {
        self.offers.by().message.iter(&message.to_owned()).rev().map(|id| &self.offers[id])
    }

    /// Notes the messages that a try has posted. Their offer may have closed meanwhile.
    pub(super) fn note_offered(
        &mut self,
        post: u64,
        messages: &[String],
        ledger: &mut Ledger,
        effects: &mut Vec<Effect>,
    ) {
        let post = &self.posts[&post];
        let Some(notice) = post.subject.notice().filter(|notice| notice.edit.is_none()) else { return };
        let Some((id, last)) = notice.offer.zip(messages.last()) else { return };
        let face = notice.is_face.then(|| last.clone());
        if self.offers.get(&id).is_some() {
            let is_face = face.is_some();
            self.offers.update(&id, |offer| {
                offer.messages.extend_from_slice(messages);
                offer.face = offer.face.take().or(face);
            });
            if is_face {
                self.show_stage(id, None, ledger, effects);
            }
        } else if let Some(face) = face {
            let text = format!("{}\n\n{LAPSED}", post.text);
            self.put_edit(
                Draft::edit(notice.run.clone(), notice.to.clone(), face, text, None),
                ledger,
                effects,
            );
        }
    }

    pub(super) fn drop_next_offer(&mut self) {
        if let Some((_, &id)) = self.offers.by().dropped_at.first() {
            self.offers.remove(&id);
        }
    }

    fn set_stage(&mut self, id: u64, stage: Stage, ledger: &Ledger) {
        self.offers.update(&id, |offer| {
            if matches!(stage, Stage::Closed { .. }) {
                offer.dropped_at = Some(ledger.uptime.plus(CLOSED_KEPT_MS));
            }
            offer.stage = stage;
        });
    }

    fn show_stage(
        &mut self,
        id: u64,
        instead: Option<String>,
        ledger: &mut Ledger,
        effects: &mut Vec<Effect>,
    ) {
        let Offer { terms, stage, face, .. } = &self.offers[&id];
        if let (Some(face), Some(kept), Some(news)) =
            (face.as_ref().filter(|_| terms.can_edit), &terms.kept, stage.news())
        {
            let text = format!("{kept}\n\n{news}");
            let draft = Draft::edit(terms.subject.clone(), terms.to.clone(), face.clone(), text, instead);
            self.put_edit(draft.of_offer(id, false, Vec::new()), ledger, effects);
        }
    }
}
