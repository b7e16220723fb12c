//! A press of a button, or a reply to a question. Each is carried out as the slash command that it stands for,
//! so it has the same rights.

use super::Step;
use crate::base::chat_text::as_chat_text;
use crate::base::refusal::Result;
use crate::base::text::{digest, one_line};
use crate::chat::Place;
use crate::protocol::{Attachment, Button, Heard, Origin, Pressed};
use crate::store::ledger::Ledger;
use crate::store::outbox::{Act, Choice, Offer, Stage, Terms};

const NAME_CHARS: usize = 40;

/// Who pressed or replied.
pub(super) struct Person {
    origin: Origin,
    name: Option<String>,
    files: Vec<Attachment>,
}

impl Person {
    pub fn new(origin: Origin, authorized: bool, name: Option<String>) -> Self {
        Self { origin: Origin { authorized: Some(authorized), ..origin }, name, files: Vec::new() }
    }

    pub fn with_files(self, files: Vec<Attachment>) -> Self {
        Self { files, ..self }
    }

    fn did(&self, deed: &str) -> String {
        let names = self.name.iter().chain(&self.origin.sender).map(|name| one_line(name, NAME_CHARS));
        let name = names.into_iter().find(|name| !name.is_empty());
        format!("{} {deed}", name.as_deref().unwrap_or("Someone"))
    }
}

/// A message that replies to a post.
pub(super) struct Response<'r> {
    pub to: &'r str,
    pub id: Option<&'r str>,
    pub words: &'r str,
    /// Whether it is addressed to the bot that hears it, if it is addressed to anyone.
    pub mentioned: Option<bool>,
}

impl Response<'_> {
    /// The same for each bot that hears it.
    fn mark(&self) -> u64 {
        digest(self.id.unwrap_or(self.words))
    }
}

impl Step<'_> {
    pub(super) fn press(&mut self, person: &Person, value: &str) -> Pressed {
        let refused = |text: &str| Pressed::Refused { text: as_chat_text(text) };
        let Some((offer, choice)) = self.state.outbox.pressed(value) else {
            return refused("That button is no longer in use, so nothing has changed.");
        };
        if let Some(news) = offer.stage.news() {
            return refused(&format!("Nothing has changed. {news}"));
        }
        let (id, is_reply, choice) = (offer.id, offer.terms.kept.is_none(), choice.clone());
        match self.all_or_nothing(|step| step.choose(id, choice, person)) {
            Ok(news) => Pressed::Decided { text: as_chat_text(&news), is_reply },
            Err(why) => refused(&why.to_string()),
        }
    }

    fn choose(
        &mut self,
        id: u64,
        Choice { act, asks_for_words, .. }: Choice,
        person: &Person,
    ) -> Result<String> {
        let Some(request) = asks_for_words else {
            let news = person.did(&act.deed);
            self.move_offer(id, Stage::Closed { news: news.clone(), reply: None });
            return self.act(&act, "", person).map(|_| news);
        };
        // Only trying the command tells whether they may give it.
        let ledger = self.ledger.clone();
        self.act(&act, "words", person)?;
        self.undo(ledger);
        let (sender, news) = (person.origin.sender.clone(), person.did(&request));
        self.move_offer(id, Stage::AwaitsWords { sender, act, news: news.clone() });
        Ok(news)
    }

    pub(super) fn hear_reply(&mut self, person: &Person, reply: &Response<'_>) -> Heard {
        let words = match reply.words.trim() {
            "" if !person.files.is_empty() => "See the attached files.",
            words => words,
        };
        if words.is_empty() || is_command(words) {
            return Heard::default();
        }
        let here =
            self.state.outbox.offers_at(reply.to).filter(|offer| is_in_chat(&offer.terms.to, &person.origin));
        let Some(meaning) = here.filter_map(|offer| meaning(offer, &person.origin, reply)).next() else {
            return Heard::default();
        };
        let Meaning::Decides(id, act) = meaning else { return Heard { is_taken: true, text: None } };
        let answered = self.all_or_nothing(|step| {
            let news = person.did(&act.deed);
            step.move_offer(id, Stage::Closed { news, reply: Some(reply.mark()) });
            step.act(&act, words, person)
        });
        Heard { is_taken: true, text: Some(as_chat_text(&answered.unwrap_or_else(|why| why.to_string()))) }
    }

    /// The buttons under `/agent list`.
    pub(super) fn offer_agents(&mut self, origin: &Origin) -> Vec<Button> {
        let (catalog, room) = (&self.config.catalog, self.config.platforms.of(origin).buttons);
        let Some(place) = Place::of(origin).filter(|_| room > 0) else { return Vec::new() };
        let choice = |id: &str| {
            let label = catalog.label(id);
            let deed = format!("switched this chat to {label}. /agent off ends that.");
            // With the @, an agent called "off" is not read as that word.
            Choice::new(&label, None, Act::new("agent", format!("@{id}"), deed))
        };
        let terms = Terms {
            subject: format!("agents:{}:{}:{:?}", place.room, place.account, origin.sender),
            to: origin.clone(),
            kept: None,
            can_edit: false,
            choices: catalog.agents.iter().take(room).map(|agent| choice(&agent.id)).collect(),
            on_reply: None,
        };
        self.state.outbox.offer_in_reply(terms, self.ledger)
    }

    fn move_offer(&mut self, id: u64, stage: Stage) {
        self.state.outbox.decide(id, stage, self.ledger, &mut self.effects);
    }

    fn act(&mut self, Act { command, args, .. }: &Act, words: &str, person: &Person) -> Result<String> {
        Ok(self
            .answer_person(command, person.origin.clone(), &format!("{args} {words}"), &person.files)?
            .text)
    }

    /// A refusal is an answer here, so the engine does not roll it back. Nothing may have changed before.
    fn all_or_nothing<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let ledger = self.ledger.clone();
        work(self).inspect_err(|_| self.undo(ledger))
    }

    fn undo(&mut self, ledger: Ledger) {
        self.state.roll_back();
        self.changes.clear();
        self.effects.clear();
        *self.ledger = ledger;
    }
}

enum Meaning {
    Decides(u64, Act),
    /// It is another bot's to act on.
    Known,
}

/// What a reply means to an offer, if anything.
fn meaning(offer: &Offer, from: &Origin, reply: &Response<'_>) -> Option<Meaning> {
    let account = |origin| Place::of(origin).map(|place| place.account);
    let (is_own_bot, is_to_post) = (account(&offer.terms.to) == account(from), offer.was_posted_as(reply.to));
    // It asks someone else, such as a colleague or another bot.
    if reply.mentioned == Some(!is_own_bot) {
        return None;
    }
    let act = match &offer.stage {
        Stage::Open => offer.terms.on_reply.as_ref().filter(|_| is_to_post)?,
        Stage::AwaitsWords { sender, act, .. } if from.is_from(sender.as_deref()) => act,
        // Another bot may know the sender by another id.
        Stage::AwaitsWords { act, .. } if is_to_post && !is_own_bot => act,
        Stage::AwaitsWords { .. } => return None,
        Stage::Closed { reply: decisive, .. } => {
            return (!is_own_bot && *decisive == Some(reply.mark())).then_some(Meaning::Known);
        }
    };
    Some(if is_own_bot { Meaning::Decides(offer.id, act.clone()) } else { Meaning::Known })
}

/// A path, such as `/srv/data`, is none.
fn is_command(words: &str) -> bool {
    let name = words.strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
    name.is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || "_-@:".contains(c)))
}

/// A platform may give messages in different chats the same id.
fn is_in_chat(to: &Origin, from: &Origin) -> bool {
    let Some((there, here)) = Place::of(to).zip(Place::of(from)) else { return false };
    let is_direct = [to, from].iter().all(|origin| origin.group == Some(false) && origin.sender.is_some());
    there.room.channel == here.room.channel
        && match is_direct {
            // The host spells a direct chat in two ways, and a person has one with each bot.
            true => there.account == here.account && to.is_from(from.sender.as_deref()),
            false => there.room.chat == here.room.chat,
        }
}
