//! A chat's message: hand-offs drop receipts, switching picks the agent, and its room says when it may answer.

use super::Step;
use crate::chat::{Inbound, Place};
use crate::handoff::Voice;
use crate::protocol::{Message, Origin, SaidOutcome, Turn, Verdict};

impl Step<'_> {
    pub(super) fn chat(&mut self, origin: &Origin, message: &Message) -> Verdict {
        let Some(inbound) = Inbound::new(origin, message) else { return Verdict::go(&origin.agent) };
        let (voice, room) = (self.handoff().hear(&inbound), &inbound.place.room);
        if let Voice::Unheard { notice } = voice {
            return Verdict { turn: Turn::Skip, notice, ..Verdict::go(&origin.agent) };
        }
        let routed = self.switching().route(&inbound);
        let verdict = self.turns().admit(&inbound, routed);
        if voice == Voice::Call && verdict.turn != Turn::Skip {
            self.handoff().count_call(room);
        }
        if verdict.turn == Turn::Go && verdict.note.is_some() {
            self.switching().note_given(room, &verdict.agent);
        }
        verdict
    }

    pub(super) fn said(&mut self, origin: &Origin, ids: Vec<String>, outcome: SaidOutcome, text: &str) {
        if let Some(notice) = self.turns().said(origin, &ids, outcome, text) {
            self.tell_chat(origin.clone(), ids.into_iter().next().unwrap_or_default(), &notice);
        }
        if let Some(place) = Place::of(origin).filter(|_| outcome == SaidOutcome::Ok) {
            self.switching().note_given(&place.room, &origin.agent);
        }
    }
}
