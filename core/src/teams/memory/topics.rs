//! What members publish under a topic. The tools call each an event.

use serde::{Deserialize, Serialize};

use super::message::Body;
use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::base::text::Text;
use crate::base::time::Timestamp;
use crate::chat::rights::Home;
use crate::store::table::{Groups, Row, Table, read_only};
use crate::teams::runs::Run;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TopicEvent {
    pub serial: u64,
    pub team: Name,
    pub run: RunId,
    #[serde(default, skip_serializing_if = "Home::is_gateways")]
    pub home: Home,
    pub topic: Name,
    pub from: Name,
    pub text: Body,
    pub data: Option<Text>,
    pub sent_at: Timestamp,
}

impl Row for TopicEvent {
    const KIND: &'static str = "event";
    type Index = Groups<(Name, Home), u64>;
    keyed_by_serial!();

    fn index(&self, by_home: &mut Self::Index, present: bool) {
        by_home.set((self.team.clone(), self.home.clone()), self.serial, present);
    }
}

#[derive(Default)]
pub(crate) struct Topics(Table<TopicEvent>);

read_only!(Topics, TopicEvent);

impl Topics {
    /// The events of the chat that a run came from.
    pub fn for_run(&self, run: &Run) -> impl DoubleEndedIterator<Item = &TopicEvent> + use<'_> {
        self.by().iter(&(run.team.clone(), run.home())).map(|serial| &self[serial])
    }

    /// Keeps the last `most` of its chat, and gives those that fell out, oldest first.
    #[must_use]
    pub fn publish(&mut self, event: TopicEvent, most: usize) -> Vec<TopicEvent> {
        let backlog = (event.team.clone(), event.home.clone());
        self.0.put(event);
        let excess = self.by().count(&backlog).saturating_sub(most);
        self.take_out(self.by().iter(&backlog).take(excess).map(|serial| self[serial].clone()).collect())
    }

    /// Gives the events that it held.
    #[must_use]
    pub fn clear(&mut self, team: &Name) -> Vec<TopicEvent> {
        self.take_out(self.rows().filter(|event| event.team == *team).cloned().collect())
    }

    fn take_out(&mut self, events: Vec<TopicEvent>) -> Vec<TopicEvent> {
        events.iter().for_each(|event| self.0.remove(&event.serial));
        events
    }
}
