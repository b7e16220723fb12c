//! Reading messages and topic events.

use std::collections::BTreeSet;

use serde_json::json;

use super::rights::Permit;
use crate::base::json::read_stored;
use crate::base::name::Name;
use crate::base::page::{Cursor, page};
use crate::base::refusal::Result;
use crate::base::text::one_line;
use crate::base::time::Timestamp;
use crate::protocol::teams::mail::{
    EventsRead, ListTopics, ListedEvent, Mail, MailRead, ReadEvents, ReadMail, TopicsListed,
};
use crate::teams::context::{World, WritesMail};
use crate::teams::memory::{TopicEvent, Tray};

pub(super) fn read_mail<'a>(
    cx: &mut impl WritesMail<'a>,
    permit: &Permit<'_>,
    ReadMail { window, ack }: ReadMail,
) -> Result<MailRead> {
    let (seat, from) = (permit.seat(), Cursor::parse(window.cursor.as_ref())?);
    let (run, member) = (&cx.runs[&seat.run], &seat.member.name);
    let inbox = match cx.members.is_spawned(run.id, member) {
        true => cx.inbox(run.id, member),
        false => cx.mail.inbox_with_leftovers(run, member, &cx.runs),
    };
    let items = inbox.read(Tray::All, from.number().unwrap_or(0)).map(|message| {
        let listed = Mail {
            from_other_run: (message.run != run.id).then_some(message.run),
            from: message.from.to_string(),
            text: cx.mail.text(&message.text).to_owned(),
            time: message.sent_at.iso(),
        };
        Ok((message.serial, json!(listed)))
    });
    let found = page(items, &from, window.limit)?;
    if ack {
        let read = found.finished.iter().filter_map(|serial| serial.parse().ok());
        read.for_each(|serial| cx.mail_mut().remove(serial));
    }
    Ok(MailRead {
        member: seat.member.name.clone(),
        count: found.items.len(),
        messages: found.items,
        cursor: found.cursor,
        team: permit.team().name.clone(),
    })
}

pub(super) fn read_events(
    world: &World<'_>,
    permit: &Permit<'_>,
    ReadEvents { window, topic }: ReadEvents,
) -> Result<EventsRead> {
    let (team, own, from) = (permit.team(), permit.seat().run, Cursor::parse(window.cursor.as_ref())?);
    let wanted = Name::new(&topic);
    let is_new = |at: Timestamp| window.since.is_none_or(|since| at > since);
    let is_wanted =
        |event: &&TopicEvent| (wanted.as_str() == "*" || event.topic == wanted) && is_new(event.sent_at);
    let events: Vec<_> = world.topics.for_run(&world.runs[&own]).filter(is_wanted).collect();
    let start = match (from.number(), window.limit) {
        (Some(first), _) => events.partition_point(|event| event.serial < first),
        (None, 0) => 0,
        (None, newest) => events.len().saturating_sub(newest),
    };
    let items = events[start..].iter().map(|event| {
        let listed = ListedEvent {
            id: format!("ev-{}", event.serial),
            from_other_run: (event.run != own).then_some(event.run),
            topic: &event.topic,
            from: &event.from,
            message: world.mail.text(&event.text),
            data: event.data.as_deref().map(read_stored),
            timestamp: event.sent_at.iso(),
        };
        Ok((event.serial, json!(listed)))
    });
    let found = page(items, &from, 0)?;
    let dropped = world
        .teams
        .get(&team.name)
        .and_then(|record| record.events_dropped_until)
        .filter(|until| is_new(*until));
    let warning = dropped.map(|until| {
        format!(
            "Events up to {} were dropped: the backlog keeps the last {}.",
            until.iso(),
            team.memory.max_events
        )
    });
    Ok(EventsRead {
        topic: one_line(&topic, 100),
        count: found.items.len(),
        events: found.items,
        cursor: found.cursor,
        warning,
        team: team.name.clone(),
    })
}

pub(super) fn list_topics(
    world: &World<'_>,
    permit: &Permit<'_>,
    ListTopics { cursor }: ListTopics,
) -> Result<TopicsListed> {
    let from = Cursor::parse(cursor.as_ref())?;
    let topics: BTreeSet<_> =
        world.topics.for_run(&world.runs[&permit.seat().run]).map(|event| &event.topic).collect();
    let rest = topics.iter().filter(|topic| topic.folded() >= from.position.as_str());
    let found = page(rest.map(|topic| Ok((topic.folded(), json!(topic)))), &from, 0)?;
    Ok(TopicsListed {
        count: found.items.len(),
        topics: found.items,
        cursor: found.cursor,
        hint: "Read one with \"topic\".",
        team: permit.team().name.clone(),
    })
}
