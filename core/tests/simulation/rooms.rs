//! Bots in a group. Each gets its own copy of a message: late, twice or never.

use troupe_core::{Message, Origin, SaidOutcome, Turn, Verdict, calls};

use crate::configs::{AGENTS, BOTS};
use crate::world::World;

const TEXTS: [&str; 9] =
    ["hi", "hi", "yes", "Nova?", "stars", "hello everyone", "panic", "law", "[ACK] Taken on."];

const PEOPLE: [&str; 4] = ["42", "42", "42", "77"];

#[derive(Clone)]
struct Delivery {
    origin: Origin,
    message: Message,
}

/// A verdict's id, and the agent that it is for.
type Seat = (String, Origin);

#[derive(Default)]
pub struct Rooms {
    coming: Vec<Delivery>,
    delivered: Vec<Delivery>,
    held: Vec<Seat>,
    speaking: Vec<Seat>,
    written: usize,
}

impl Rooms {
    pub fn release(&mut self, id: &str, turn: Turn) {
        let freed = self.held.extract_if(.., |(held, _)| held == id);
        self.speaking.extend(freed.filter(|_| turn == Turn::Go));
    }

    pub fn lose_turns(&mut self) {
        self.held.clear();
        self.speaking.clear();
    }
}

/// A bot in the group, with a message from a person.
pub fn in_group(bot: &str, thread: Option<&str>) -> Origin {
    let mut origin = Origin::agent(bot).in_session(format!("agent:{bot}:group")).in_chat("telegram", "-100");
    (origin.account, origin.sender) = (Some(bot.into()), Some("42".into()));
    origin.thread = thread.map(Into::into);
    origin
}

impl World<'_> {
    pub fn room_stirs(&mut self) {
        let rooms = &mut self.host.rooms;
        match self.dice.weighted(&[20, 1, 14, 1, 1]) {
            0 if rooms.coming.is_empty() || self.dice.one_in(8) => self.write_in_group(),
            0 => {
                let copy = rooms.coming.remove(self.dice.below(rooms.coming.len().min(4)));
                self.deliver(copy);
            }
            1 => {
                let again = self.dice.any(rooms.delivered.iter().rev().take(6));
                rooms.coming.extend(again.cloned());
            }
            2 => self.speak(),
            3 => {
                let Some((id, origin)) = self.dice.take(&mut rooms.held) else { return };
                self.report(calls::said(&origin, &[&id], SaidOutcome::Stopped, ""));
            }
            _ => {
                let (origin, to) = (in_group(self.dice.pick(&BOTS), None), self.dice.pick(&AGENTS));
                self.send(calls::command(&origin, "agent", to, true));
            }
        }
    }

    fn write_in_group(&mut self) {
        let (dice, rooms) = (&mut self.dice, &mut self.host.rooms);
        let mut message = Message::new(dice.pick(&TEXTS));
        rooms.written += 1;
        (message.id, message.group, message.authorized) = (Some(rooms.written.to_string()), true, true);
        message.mentions.extend(dice.one_in(4).then(|| dice.pick(&["nova", "rex_bot", "stranger"]).into()));
        message.from_bot = dice.one_in(8);
        let sender = if message.from_bot { dice.pick(&["rex_bot", "far_bot"]) } else { dice.pick(&PEOPLE) };
        let thread = dice.one_in(5).then_some("topic");
        for bot in BOTS {
            let (mut origin, mut message) = (in_group(bot, thread), message.clone());
            origin.sender = Some(sender.into());
            message.handles = vec![format!("{bot}_bot")];
            message.mentioned = dice.one_in(if message.from_bot { 2 } else { 10 });
            rooms.coming.extend((!dice.one_in(8)).then_some(Delivery { origin, message }));
        }
    }

    fn deliver(&mut self, copy: Delivery) {
        self.host.rooms.delivered.push(copy.clone());
        let Some(reply) = self.send(calls::chat(&copy.origin, copy.message)) else { return };
        let Verdict { agent, turn, id, .. } = serde_json::from_value(reply).expect("it is a verdict");
        self.coverage.note_if(agent != copy.origin.agent, "message switched");
        let mut origin = copy.origin;
        origin.agent = agent;
        let seat = id.map(|id| (id, origin));
        match turn {
            Turn::Hold => self.host.rooms.held.extend(seat),
            Turn::Go => self.host.rooms.speaking.extend(seat),
            _ => {}
        }
    }

    fn speak(&mut self) {
        let Some((id, origin)) = self.dice.take(&mut self.host.rooms.speaking) else { return };
        self.send(calls::briefing(&id, Vec::new()));
        let outcome =
            [SaidOutcome::Ok, SaidOutcome::Error, SaidOutcome::Stopped][self.dice.weighted(&[8, 2, 1])];
        let text = self.dice.pick(&["Yes.", "Yes.", "NO_REPLY"]);
        match self.dice.below(12) {
            0 => {}
            1 => self.report(calls::said(&origin, &[], outcome, text)),
            _ => self.report(calls::said(&origin, &[&id], outcome, text)),
        }
        if origin.agent != BOTS[0] && self.dice.one_in(2) {
            self.follow_up(&origin);
        }
    }

    /// The same person writes again at once, and names nobody.
    fn follow_up(&mut self, earlier: &Origin) {
        if !earlier.sender.as_deref().is_some_and(|sender| PEOPLE.contains(&sender)) {
            return;
        }
        let mut message = Message::new("and then?");
        self.host.rooms.written += 1;
        (message.id, message.group) = (Some(self.host.rooms.written.to_string()), true);
        for bot in BOTS {
            let mut origin = in_group(bot, earlier.thread.as_deref());
            origin.sender.clone_from(&earlier.sender);
            self.deliver(Delivery { origin, message: message.clone() });
        }
    }
}
