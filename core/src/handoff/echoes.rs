//! What chains and bots have lately done in each room.

use serde::{Deserialize, Serialize};

use super::chain::{Chain, ChainId};
use crate::base::time::Uptime;
use crate::chat::{Room, Searchable};
use crate::protocol::Origin;
use crate::store::table::{AnyTable, Groups, Row, Table};

/// A platform may split a long post, and only its first part has the tag.
const QUIET_MS: u64 = 60_000;
const ROOMS: usize = 1000;
const LINES: usize = 20;
const ENDED_CHAINS: usize = 5;
const MATCHED_CHARS: usize = 120;

#[derive(Clone, Serialize, Deserialize)]
struct RoomEchoes {
    room: Room,
    at: Uptime,
    lines: Vec<Posted>,
    ended: Vec<ChainId>,
    /// The agents of chains that have just ended, and until when they count as still in one.
    quiet: Vec<(String, Uptime)>,
    /// How often a participant's message has woken another since a person spoke.
    calls: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Posted {
    start: String,
    bytes: usize,
    /// Whose chain it was.
    person: Option<String>,
}

impl Row for RoomEchoes {
    const KIND: &'static str = "handoff_room";
    type Key = Room;
    type Index = Groups<Uptime, Room>;

    fn key(&self) -> Room {
        self.room.clone()
    }

    fn storage_key(&self) -> String {
        self.room.storage_key()
    }

    fn index(&self, by_age: &mut Self::Index, present: bool) {
        by_age.set(self.at, self.key(), present);
    }
}

#[derive(Default)]
pub(super) struct Echoes(Table<RoomEchoes>);

impl Echoes {
    pub fn table(&mut self) -> &mut dyn AnyTable {
        &mut self.0
    }

    pub fn calls(&self, room: &Room) -> usize {
        self.0.get(room).map_or(0, |echoes| echoes.calls)
    }

    /// The last chains to have ended there.
    pub fn ended(&self, room: &Room) -> &[ChainId] {
        self.0.get(room).map_or(&[], |echoes| &echoes.ended)
    }

    /// Whether an agent was in a chain there that has only just ended.
    pub fn is_quiet(&self, agent: &str, room: &Room, now: Uptime) -> bool {
        let mut quiet = self.0.get(room).into_iter().flat_map(|echoes| &echoes.quiet);
        quiet.any(|(own, until)| own == agent && *until > now)
    }

    /// A bot whose handle is unknown is told by its words. A person who quotes them adds some.
    pub fn is_echo(&self, origin: &Origin, room: &Room, text: &Searchable) -> bool {
        let mut lines = self.0.get(room).into_iter().flat_map(|echoes| &echoes.lines);
        lines.any(|line| {
            !origin.is_from(line.person.as_deref())
                && text.as_str().len() <= line.bytes
                && line.start == start_of(text)
        })
    }

    pub fn count_call(&mut self, room: &Room, now: Uptime) {
        self.edit(room, now, |echoes| echoes.calls += 1);
    }

    pub fn forget_calls(&mut self, room: &Room, now: Uptime) {
        if self.calls(room) > 0 {
            self.edit(room, now, |echoes| echoes.calls = 0);
        }
    }

    pub fn remember_line(&mut self, chain: &Chain, text: &str, now: Uptime) {
        let (text, person) = (Searchable::new(text), chain.origin.sender.clone());
        let line = Posted { start: start_of(&text), bytes: text.as_str().len(), person };
        self.edit(&chain.room, now, |echoes| push_within(&mut echoes.lines, line, LINES));
    }

    pub fn remember_end(&mut self, chain: &Chain, now: Uptime) {
        let mut agents: Vec<_> =
            chain.stages.iter().map(|stage| &stage.to).chain([&chain.origin.agent]).collect();
        agents.sort();
        agents.dedup();
        self.edit(&chain.room, now, |echoes| {
            push_within(&mut echoes.ended, chain.id, ENDED_CHAINS);
            echoes.quiet.retain(|(agent, until)| *until > now && !chain.involves(agent));
            echoes.quiet.extend(agents.into_iter().map(|agent| (agent.clone(), now.plus(QUIET_MS))));
        });
    }

    fn edit(&mut self, room: &Room, at: Uptime, edit: impl FnOnce(&mut RoomEchoes)) {
        let (lines, ended, quiet, calls) = Default::default();
        let known = self.0.get(room).cloned();
        let mut echoes =
            known.unwrap_or_else(|| RoomEchoes { room: room.clone(), at, lines, ended, quiet, calls });
        edit(&mut echoes);
        self.0.put(RoomEchoes { at, ..echoes });
        if let Some((_, oldest)) = self.0.by().first().filter(|_| self.0.len() > ROOMS) {
            self.0.remove(&oldest.clone());
        }
    }
}

fn start_of(text: &Searchable) -> String {
    text.as_str().chars().take(MATCHED_CHARS).collect()
}

fn push_within<T>(list: &mut Vec<T>, item: T, most: usize) {
    list.drain(..(list.len() + 1).saturating_sub(most));
    list.push(item);
}
