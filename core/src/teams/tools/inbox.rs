//! `team_inbox`: messages, topic events and the activity log.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::args::{InboxAction, InboxArgs, Source};
use super::page::{Cursor, page};
use crate::base::json::parse_losslessly;
use crate::base::name::Name;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{one_line, quoted};
use crate::base::time::Timestamp;
use crate::protocol::Origin;
use crate::teams::access::Seated;
use crate::teams::config::Team;
use crate::teams::ids::RunId;
use crate::teams::state::{Event, Message};
use crate::teams::tx::Tx;

/// Which part of a source to read.
pub(super) struct Window {
    pub from: Cursor,
    /// 0 is no limit.
    pub limit: usize,
    pub since: Option<Timestamp>,
}

impl Tx<'_> {
    /// A member's unread messages, oldest first, without those of other live runs and of other chats.
    pub(in crate::teams) fn unread(
        &self,
        run: RunId,
        member: &Name,
    ) -> impl Iterator<Item = &Message> + use<'_> {
        let seat = (self.state.runs[&run].team.clone(), member.clone());
        let inbox = self.state.messages.by().inbox.iter(&seat).map(|serial| &self.state.messages[serial]);
        let (inherits, home) = (!self.state.is_spawned(run, member), self.state.runs[&run].home());
        inbox.filter(move |message| {
            message.run == run || (inherits && message.home == home && !self.is_working(message.run))
        })
    }

    /// The events of the chat that a run came from.
    pub(in crate::teams) fn events_for(
        &self,
        run: RunId,
    ) -> impl DoubleEndedIterator<Item = &Event> + use<'_> {
        let run = &self.state.runs[&run];
        self.state.events.by().iter(&(run.team.clone(), run.home())).map(|serial| &self.state.events[serial])
    }

    pub(super) fn team_inbox_tool(&mut self, origin: &Origin, args: &InboxArgs) -> Result<Value> {
        let (team, seat) = self.identify_teammate(origin, args.team.as_deref())?;
        let parse_time = |text: &String| {
            let wrong = || {
                refusal!(
                    Invalid,
                    "\"since\" is {}. Give an ISO time, such as 2026-01-31T09:00:00Z.",
                    quoted(text)
                )
            };
            Timestamp::from_iso(text.trim()).ok_or_else(wrong)
        };
        let since = args.since.as_ref().map(parse_time).transpose()?;
        let window =
            Window { from: Cursor::parse(args.cursor.as_ref())?, limit: args.limit.unwrap_or(10), since };
        // Beside another source, "*" is only padding.
        let topic = args.topic.as_deref().filter(|topic| *topic != "*" || args.source.is_none());
        let mut reply = match (args.source, topic) {
            _ if args.action == Some(InboxAction::ListTopics) => self.list_topics(seat.run, &window.from)?,
            (Some(Source::Activity), Some(_)) => {
                refuse!(Invalid, "The activity log has no topics. Use filter_type or filter_agent.")
            }
            (Some(Source::Activity), None) => self.read_activity(seat.run, args, &window)?,
            (Some(Source::Events), topic) | (_, topic @ Some(_)) => {
                self.read_events(team, seat.run, topic.unwrap_or("*"), &window)?
            }
            (Some(Source::Inbox) | None, None) => {
                self.read_messages(&seat, args.ack.unwrap_or(true), &window)?
            }
        };
        reply["team"] = json!(team.name);
        Ok(reply)
    }

    fn read_messages(&mut self, seat: &Seated<'_>, ack: bool, window: &Window) -> Result<Value> {
        let first = window.from.number().unwrap_or(0);
        let unread = self.unread(seat.run, &seat.member.name).skip_while(|message| message.serial < first);
        let items = unread.map(|Message { serial, from, text, sent_at, .. }| {
            Ok((serial, json!({ "from": from, "message": text, "time": sent_at.iso() })))
        });
        let found = page(items, &window.from, window.limit)?;
        for serial in found.finished.iter().filter(|_| ack).filter_map(|serial| serial.parse().ok()) {
            self.state.messages.remove(&serial);
        }
        let count = found.items.len();
        Ok(json!({
            "source": "inbox",
            "member": seat.member.name,
            "count": count,
            "messages": found.items,

            "cursor": found.cursor,
        }))
    }

    fn read_events(&self, team: &Team, own: RunId, topic: &str, window: &Window) -> Result<Value> {
        let wanted = Name::new(topic);
        let is_new = |at: Timestamp| window.since.is_none_or(|since| at > since);
        let is_wanted =
            |event: &&Event| (wanted.as_str() == "*" || event.topic == wanted) && is_new(event.sent_at);
        let events: Vec<_> = self.events_for(own).filter(is_wanted).collect();
        let start = match (window.from.number(), window.limit) {
            (Some(first), _) => events.partition_point(|event| event.serial < first),
            (None, 0) => 0,
            (None, newest) => events.len().saturating_sub(newest),
        };
        let items = events[start..].iter().map(|Event { serial, run, topic, from, text, data, sent_at, .. }| {
            let data = data.as_deref().map(|data| parse_losslessly(data).unwrap_or_else(|| data.into()));
            let id = format!("ev-{serial}");
            Ok((serial, json!({ "id": id, "from_other_run": (*run != own).then_some(run), "topic": topic, "from": from, "message": text, "data": data, "timestamp": sent_at.iso() })))
        });
        let found = page(items, &window.from, 0)?;
        let dropped = self.state.team_record(&team.name).events_dropped_until.filter(|until| is_new(*until));
        let warning = dropped.map(|until| {
            format!(
                "Events up to {} were dropped: the backlog keeps the last {}.",
                until.iso(),
                team.memory.max_events
            )
        });
        Ok(json!({
            "source": "event_queue",
            "topic": one_line(topic, 100),
            "count": found.items.len(),
            "events": found.items,
            "cursor": found.cursor,
            "warning": warning,
        }))
    }

    fn list_topics(&self, run: RunId, from: &Cursor) -> Result<Value> {
        let topics: BTreeSet<_> = self.events_for(run).map(|event| &event.topic).collect();
        let rest = topics.iter().filter(|topic| topic.folded() >= from.position.as_str());
        let found = page(rest.map(|topic| Ok((topic.folded(), json!(topic)))), from, 0)?;
        let hint = "Read one with \"topic\".";
        Ok(json!({ "count": found.items.len(), "topics": found.items, "cursor": found.cursor, "hint": hint }))
    }
}
