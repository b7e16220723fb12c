//! Stops bots that answer each other with no person there, in every mode.

use super::config::Turns;
use super::talk::Chatter;
use super::tx::Tx;
use crate::chat::Room;

/// How many messages from bots a room's bots answer in a row. They then wait until a person speaks.
const MOST_IN_A_ROW: usize = 10;
/// The silence after which that count starts again. A bot that speaks only then, as one that posts alerts does,
/// is answering nobody.
const PAUSE_MS: u64 = 30 * 60_000;

pub(super) enum Hearing {
    Heard,
    /// With what the room is told, the first time.
    Unheard(Option<String>),
}

impl Tx<'_> {
    /// Counts a message, once for all of its copies.
    pub(super) fn count_chatter(&mut self, turns: &Turns, room: &Room, is_from_bot: bool) -> Hearing {
        let now = self.ledger.now;
        let stored = self.state.talks.get(room).and_then(|talk| talk.chatter);
        if !is_from_bot {
            if stored.is_some() {
                self.set_chatter(turns, room, None);
            }
            return Hearing::Heard;
        }
        let before = stored.filter(|chatter| chatter.lapses_at > now).map_or(0, |chatter| chatter.messages);
        if before > MOST_IN_A_ROW {
            return Hearing::Unheard(None);
        }
        self.set_chatter(turns, room, Some(Chatter { messages: before + 1, lapses_at: now.plus(PAUSE_MS) }));
        match before < MOST_IN_A_ROW {
            true => Hearing::Heard,
            false => Hearing::Unheard(Some(format!(
                "The bots have answered {MOST_IN_A_ROW} messages from bots in a row. They now wait for a person to speak."
            ))),
        }
    }
}
