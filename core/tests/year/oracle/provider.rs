//! What the engine has been told of one model's provider, and so may and must do.

use std::collections::BTreeSet;

use crate::calendar::{Clock, HOUR, MINUTE, SECOND};
use crate::coverage::Coverage;
use crate::events::Trouble;
use crate::settings::Job;

const LONGEST_WAIT: u64 = 15 * MINUTE;
const PROBE_PASSES: u64 = 6 * MINUTE;
/// An outage that nobody has tried for so long may be taken to be over.
const FORGOTTEN: u64 = 6 * HOUR;

struct Outage {
    trouble: Trouble,
    /// The next try is neither before the one nor after the other.
    earliest: Clock,
    latest: u64,
    probe: Option<(String, Clock)>,
    /// The chats that may not be told again, unless it comes to need a person.
    told: BTreeSet<Job>,
    needed_a_person: bool,
}

#[derive(Default)]
pub struct Provider {
    outage: Option<Outage>,
    /// The chats that have been told since a probe was last answered.
    informed: BTreeSet<Job>,
}

impl Provider {
    pub fn wake(&mut self, turn: &str, now: Clock) {
        self.outage.take_if(|it| it.probe.is_none() && now.wall > it.earliest.wall + FORGOTTEN);
        let Some(outage) = &mut self.outage else { return };
        require!(outage.probe.is_none(), "one probe at a time", "{turn} beside {:?}", outage.probe);
        require!(now.has_reached(outage.earliest), "no try is early", "{turn} before {:?}", outage.earliest);
        outage.probe = Some((turn.to_owned(), now.plus(PROBE_PASSES)));
    }

    fn take_probe(&mut self, turn: &str) -> bool {
        self.outage.as_mut().and_then(|it| it.probe.take_if(|(id, _)| id == turn)).is_some()
    }

    pub fn fail(
        &mut self,
        turn: &str,
        (trouble, stated): (Trouble, Option<u64>),
        now: Clock,
        coverage: &mut Coverage,
    ) {
        coverage.note(&format!("outage: {trouble:?}"));
        let was_probe = self.take_probe(turn);
        coverage.note_if(was_probe, "probe failed");
        let earliest =
            now.plus(stated.unwrap_or(if trouble.needs_a_person() { 5 * MINUTE } else { 10 * SECOND }));
        let latest = now.wall + stated.unwrap_or(0).max(LONGEST_WAIT);
        let fresh =
            Outage { trouble, earliest, latest, probe: None, told: BTreeSet::new(), needed_a_person: false };
        let outage = self.outage.get_or_insert(fresh);
        outage.latest = outage.latest.max(latest);
        // A turn that was under way when the outage began may put the next try off, and need not.
        if was_probe {
            (outage.trouble, outage.earliest, outage.latest) = (trouble, earliest, latest);
        }
        if trouble.needs_a_person() && !std::mem::replace(&mut outage.needed_a_person, true) {
            outage.told.clear();
        }
    }

    pub fn answer(&mut self, turn: &str, coverage: &mut Coverage) {
        if self.take_probe(turn) {
            *self = Self::default();
            coverage.note("probe answered");
        }
    }

    /// The turn has ended and shown nothing.
    pub fn abandon(&mut self, turn: &str, coverage: &mut Coverage) {
        let was_probe = self.take_probe(turn);
        coverage.note_if(was_probe, "probe cut short");
    }

    pub fn pass_long_probe(&mut self, now: Clock, coverage: &mut Coverage) {
        if let Some((turn, _)) =
            self.outage.as_ref().and_then(|it| it.probe.clone()).filter(|it| now.has_reached(it.1))
        {
            self.answer(&turn, coverage);
        }
    }

    /// A person asks for a try, or else a restart or an edit may have mended a key.
    pub fn allow_try(&mut self, is_asked: bool, now: Clock) {
        if let Some(outage) = self.outage.as_mut().filter(|it| is_asked || it.trouble.needs_a_person()) {
            outage.earliest = Clock { wall: outage.earliest.wall.min(now.wall), up: now.up };
        }
    }

    pub fn tell(&mut self, chat: Job, text: &str) {
        let is_news = self.outage.as_mut().is_some_and(|outage| outage.told.insert(chat));
        require!(is_news, "a chat hears of an outage once", "{chat:?}: {text}");
        self.informed.insert(chat);
    }

    /// Whether a run of this chat may stand still for it.
    pub fn excuses(&self, chat: Job, now: u64) -> bool {
        self.informed.contains(&chat)
            && self.outage.as_ref().is_some_and(|it| now < it.latest || it.probe.is_some())
    }
}
