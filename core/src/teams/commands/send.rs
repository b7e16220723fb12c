//! Direct messages, questions, broadcasts and topic events.

use serde::de::IgnoredAny;
use serde_json::json;

use super::rights::Permit;
use super::stated;
use super::turn_end::is_done;
use crate::base::limits::{KEY_CHARS, NAME_CHARS, UNREAD_MESSAGES};
use crate::base::name::Name;
use crate::base::page::leading;
use crate::base::reading::is_bare_thanks;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{fold, is_longer_than, one_line};
use crate::protocol::WakeReason;
use crate::protocol::teams::mail::{Delivery, Published, SendMail, Sent};
use crate::teams::callers::Seated;
use crate::teams::config::{Member, Team};
use crate::teams::context::{WritesMail, WritesTasks, WritesTeams, WritesTurns};
use crate::teams::memory::{Body, Message, TopicEvent, Tray};
use crate::teams::terms::Job;
use crate::teams::{scheduling, workflow};

const RECIPIENTS_CHARS: usize = 8000;

pub(super) fn send<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesTeams<'a> + WritesTurns<'a> + WritesMail<'a>),
    permit: &Permit<'_>,
    command: SendMail,
) -> Result<Sent> {
    let (team, seat, text) =
        (permit.team(), permit.seat(), stated(&command.message, "message", "what to say")?);
    let body = Body::own(text).unwrap_or_else(|| {
        let serial = cx.journal_mut().next_serial();
        cx.mail_mut().share(serial, text, command.topic.is_some())
    });
    let direct = match cx.members.unless_nobody(team, seat.run, &command.to) {
        to if command.expect_reply => Some(send_question(cx, team, seat, to, text)?),
        None if command.topic.is_none() => {
            refuse!(Invalid, "Give \"to\" (a member, or \"all\"), \"topic\", or both.")
        }
        None => None,
        Some(to) if fold(to) == "all" => Some(broadcast(cx, team, seat, &body)?),
        Some(to) => Some(send_direct(cx, team, seat, to, text, &body)?),
    };
    let event = match &command.topic {
        Some(topic) => Some(publish(cx, team, seat, topic, &body, command.data.as_deref())?),
        None if command.data.as_deref().is_some_and(|data| data.trim() != "{}") => {
            refuse!(Invalid, "\"data\" goes with a topic. For a member, put it in the message.")
        }
        None => None,
    };
    cx.mail_mut().release(&body);
    let is_woken_to_answer = matches!(cx.sessions[&seat.attempt].job, Job::Reply(_));
    let may_end =
        command.expect_reply || (is_woken_to_answer && matches!(direct, Some(Delivery::Answer { .. })));
    let ends_turn = (may_end && is_done(cx, seat)).then_some(true);
    let target = command.to.as_ref().or(command.topic.as_ref()).map(|target| one_line(target, NAME_CHARS));
    cx.journal_mut().log(
        &team.name,
        "message_sent",
        target.unwrap_or_default(),
        text,
        json!({ "run_id": seat.run }),
    );
    Ok(Sent { from: seat.member.name.clone(), team: team.name.clone(), direct, event, ends_turn })
}

fn broadcast<'a>(
    cx: &mut impl WritesMail<'a>,
    team: &Team,
    seat: &Seated<'_>,
    body: &Body,
) -> Result<Delivery> {
    let roster = cx.members.roster(team, seat.run);
    let others: Vec<_> =
        roster.iter().map(|member| &member.name).filter(|name| **name != seat.member.name).collect();
    for name in &others {
        deliver(cx, team, seat, name, body, false)?;
    }
    let recipients = leading(others.iter().copied().cloned(), RECIPIENTS_CHARS);
    Ok(Delivery::Broadcast { sent: true, broadcast: true, recipients, count: others.len() })
}

fn send_question<'a>(
    cx: &mut impl WritesTasks<'a>,
    team: &Team,
    seat: &Seated<'_>,
    to: Option<&str>,
    text: &str,
) -> Result<Delivery> {
    let to = to.filter(|to| fold(to) != "all");
    let to = to.ok_or_else(|| refusal!(Invalid, "expect_reply needs one member in \"to\"."))?;
    let to = cx.members.find(team, seat.run, to)?;
    let parked = workflow::ask_member(cx, seat, &to, text)?;
    let note = "End your turn: you are woken with the answer, or without it if none comes in time.";
    Ok(Delivery::Question { sent: true, to, parked_task: parked, note })
}

fn send_direct<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesTurns<'a> + WritesMail<'a>),
    team: &Team,
    seat: &Seated<'_>,
    to: &str,
    text: &str,
    body: &Body,
) -> Result<Delivery> {
    let to = &cx.members.find(team, seat.run, to)?;
    if let Some(task) = workflow::question_answered_by(cx, seat, to) {
        let question = one_line(cx.task(task).message.as_deref().unwrap_or_default(), 300);
        workflow::answer(cx, task, text);
        let note = "It counts as your answer to this question. If it was not one, send that now.";
        return Ok(Delivery::Answer { sent: true, to: to.clone(), answered_task: task, question, note });
    }
    let is_thanks = is_bare_thanks(text, to.as_str());
    let is_bare = team.member(to).is_some_and(Member::is_bare);
    if is_bare && !is_thanks && !cx.tasks.by().load.any(&(seat.run, to.clone())) {
        refuse!(
            Conflict,
            "{to} has no tools and no task, so it would never read this. Ask with expect_reply, or make it a task."
        );
    }
    deliver(cx, team, seat, to, body, !is_thanks)?;
    let may_wake =
        !is_thanks && !is_bare && cx.runs.is_working(seat.run) && cx.runs[&seat.run].may_wake_for_mail();
    let note = if team.is_led_by(to) {
        Some(format!("{to} reads it at its next turn. For an answer now, set your task to INPUT_REQUIRED."))
    } else if may_wake && *to != seat.member.name {
        scheduling::enqueue(cx, Job::Mail(seat.run, to.clone()), seat.run, to, WakeReason::Message);
        None
    } else {
        Some(format!("{to} reads it at its next turn."))
    };
    Ok(Delivery::Message { sent: true, to: to.clone(), note })
}

fn publish<'a>(
    cx: &mut (impl WritesTeams<'a> + WritesMail<'a>),
    team: &Team,
    seat: &Seated<'_>,
    topic: &str,
    body: &Body,
    data: Option<&str>,
) -> Result<Published> {
    // Its folded form, in which one character can become 18, goes into cursors.
    let is_long = is_longer_than(topic, NAME_CHARS) || is_longer_than(&fold(topic), KEY_CHARS);
    if topic.trim() == "*" || is_long || topic.contains(char::is_control) {
        refuse!(
            Invalid,
            "Name the topic with a few words: one line, at most {NAME_CHARS} characters, and not \"*\"."
        );
    }
    let serial = put_event(cx, team, seat, topic, body, data);
    let is_text = data.is_some_and(|data| serde_json::from_str::<IgnoredAny>(data).is_err());
    Ok(Published {
        published: true,
        topic: topic.to_owned(),
        event_id: format!("ev-{serial}"),
        warning: is_text.then_some("\"data\" is not valid JSON, so it was kept as text."),
    })
}

fn deliver<'a>(
    cx: &mut impl WritesMail<'a>,
    team: &Team,
    seat: &Seated<'_>,
    to: &Name,
    body: &Body,
    direct: bool,
) -> Result<()> {
    if cx.inbox(seat.run, to).count(Tray::All) >= UNREAD_MESSAGES {
        refuse!(
            Limit,
            "{to} has {UNREAD_MESSAGES} unread messages, which is the limit. Send no more until they are read."
        );
    }
    let message = Message {
        serial: cx.journal_mut().next_serial(),
        team: team.name.clone(),
        run: seat.run,
        began_as: cx.runs[&seat.run].began_as,
        home: cx.runs[&seat.run].home(),
        from: seat.member.name.clone(),
        to: to.clone(),
        text: body.clone(),
        sent_at: cx.now(),
        direct,
        directs_all: !direct
            && team.is_led_by(&seat.member.name)
            && !is_bare_thanks(cx.mail.text(body), to.as_str()),
        shown_in: None,
        previewed: false,
    };
    cx.mail_mut().deliver(message);
    Ok(())
}

/// Adds an event to its chat's backlog, drops the oldest beyond the limit, and gives its serial.
fn put_event<'a>(
    cx: &mut (impl WritesTeams<'a> + WritesMail<'a>),
    team: &Team,
    seat: &Seated<'_>,
    topic: &str,
    body: &Body,
    data: Option<&str>,
) -> u64 {
    let serial = cx.journal_mut().next_serial();
    let event = TopicEvent {
        serial,
        team: team.name.clone(),
        run: seat.run,
        home: cx.runs[&seat.run].home(),
        topic: Name::new(topic),
        from: seat.member.name.clone(),
        text: body.clone(),
        data: data.map(Into::into),
        sent_at: cx.now(),
    };
    for dropped in cx.topics_mut().publish(event, team.memory.max_events) {
        cx.teams_mut().note_dropped_events(&team.name, dropped.sent_at);
        cx.mail_mut().unpublish(&dropped.text);
    }
    serial
}
