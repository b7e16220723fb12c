//! `team_send`: direct messages, questions, broadcasts and topic events.

use serde_json::{Value, json};

use super::args::SendArgs;
use crate::base::limits::{KEY_CHARS, MESSAGE_WAKES_PER_RUN, NAME_CHARS, UNREAD_MESSAGES};
use crate::base::name::Name;
use crate::base::page::leading;
use crate::base::reading::is_bare_thanks;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{fold, is_longer_than, one_line};
use crate::protocol::{Origin, WakeReason};
use crate::teams::access::{Seated, TeamHints};
use crate::teams::config::{Member, Team};
use crate::teams::state::{Event, Job, Message, TeamRecord};
use crate::teams::tx::Tx;

const RECIPIENTS_CHARS: usize = 8000;

impl<'a> Tx<'a> {
    /// Identifies the caller of a tool that only members have.
    pub(in crate::teams) fn identify_teammate<'c>(
        &mut self,
        origin: &'c Origin,
        team: Option<&str>,
    ) -> Result<(&'c Team, Seated<'c>)>
    where
        'a: 'c,
    {
        let caller = self.identify(origin, &TeamHints { team, ..TeamHints::default() })?;
        let outsider = || {
            refusal!(
                Forbidden,
                "Only members send and read team messages. Use team_run or team_task instead."
            )
        };
        Ok((caller.team, caller.seat().cloned().ok_or_else(outsider)?))
    }

    pub(super) fn team_send_tool(&mut self, origin: &Origin, args: &SendArgs) -> Result<Value> {
        let (team, seat) = self.identify_teammate(origin, args.team.as_deref())?;
        let seat = &seat;
        let mut reply = json!({ "from": seat.member.name, "team": team.name });
        match self.state.unless_nobody(team, seat.run, &args.to) {
            to if args.expect_reply => reply["direct"] = self.send_question(team, seat, to, &args.message)?,
            None if args.topic.is_none() => {
                refuse!(Invalid, "Give \"to\" (a member, or \"all\"), \"topic\", or both.")
            }
            None => {}
            Some(to) if fold(to) == "all" => reply["direct"] = self.broadcast(team, seat, &args.message)?,
            Some(to) => reply["direct"] = self.send_direct(team, seat, to, &args.message)?,
        }
        match &args.topic {
            Some(topic) => reply["event"] = self.publish(team, seat, topic, args)?,
            None if args.data.as_deref().is_some_and(|data| data.trim() != "{}") => {
                refuse!(Invalid, "\"data\" goes with a topic. For a member, put it in the message.")
            }
            None => {}
        }
        let is_woken_to_answer = matches!(self.state.sessions[&seat.attempt].job, Job::Reply(_));
        if args.expect_reply || (is_woken_to_answer && !reply["direct"]["answered_task"].is_null()) {
            self.end_turn_if_done(Some(seat), &mut reply);
        }
        let target = args.to.as_ref().or(args.topic.as_ref()).map(|target| one_line(target, NAME_CHARS));
        self.log(
            &team.name,
            "message_sent",
            target.unwrap_or_default(),
            &args.message,
            json!({ "run_id": seat.run }),
        );
        Ok(reply)
    }

    fn deliver(&mut self, team: &Team, seat: &Seated<'_>, to: &Name, text: &str, direct: bool) -> Result<()> {
        let may_be_full =
            self.state.messages.by().inbox.count(&(team.name.clone(), to.clone())) >= UNREAD_MESSAGES;
        if may_be_full && self.unread(seat.run, to).count() >= UNREAD_MESSAGES {
            refuse!(
                Limit,
                "{to} has {UNREAD_MESSAGES} unread messages, which is the limit. Send no more until they are read."
            );
        }
        self.state.messages.put(Message {
            serial: self.ledger.serial.next(),
            team: team.name.clone(),
            run: seat.run,
            home: self.state.runs[&seat.run].home(),
            from: seat.member.name.clone(),
            to: to.clone(),
            text: text.into(),
            sent_at: self.ledger.now,
            direct,
            shown_in: None,
            previewed: false,
        });
        Ok(())
    }

    fn broadcast(&mut self, team: &Team, seat: &Seated<'_>, text: &str) -> Result<Value> {
        let roster = self.state.roster(team, seat.run);
        let others: Vec<_> =
            roster.iter().map(|member| &member.name).filter(|name| **name != seat.member.name).collect();
        for name in &others {
            self.deliver(team, seat, name, text, false)?;
        }
        let shown = leading(others.iter().map(|name| json!(name)), RECIPIENTS_CHARS);
        Ok(json!({ "sent": true, "broadcast": true, "recipients": shown, "count": others.len() }))
    }

    fn send_question(
        &mut self,
        team: &Team,
        seat: &Seated<'_>,
        to: Option<&str>,
        text: &str,
    ) -> Result<Value> {
        let to = to.filter(|to| fold(to) != "all");
        let to = to.ok_or_else(|| refusal!(Invalid, "expect_reply needs one member in \"to\"."))?;
        let to = self.state.find_member(team, seat.run, to)?;
        let parked = self.ask_member(seat, &to, text)?;
        let note = "End your turn: you are woken with the answer, or without it if none comes in time.";
        Ok(json!({ "sent": true, "to": to, "parked_task": parked, "note": note }))
    }

    fn send_direct(&mut self, team: &Team, seat: &Seated<'_>, to: &str, text: &str) -> Result<Value> {
        let to = &self.state.find_member(team, seat.run, to)?;
        if let Some(task) = self.question_answered_by(seat, to) {
            let question = one_line(self.task(task).message.as_deref().unwrap_or_default(), 300);
            self.answer(task, text);
            let note = "It counts as your answer to this question. If it was not one, send that now.";
            return Ok(
                json!({ "sent": true, "to": to, "answered_task": task, "question": question, "note": note }),
            );
        }
        let is_thanks = is_bare_thanks(text, to.as_str());
        let is_bare = team.member(to).is_some_and(Member::is_bare);
        if is_bare && !is_thanks && !self.state.tasks.by().load.any(&(seat.run, to.clone())) {
            refuse!(
                Conflict,
                "{to} has no tools and no task, so it would never read this. Ask with expect_reply, or make it a task."
            );
        }
        self.deliver(team, seat, to, text, !is_thanks)?;
        let may_wake = !is_thanks
            && !is_bare
            && self.is_working(seat.run)
            && self.state.runs[&seat.run].message_wakes < MESSAGE_WAKES_PER_RUN;
        let mut sent = json!({ "sent": true, "to": to });
        if team.is_led_by(to) {
            sent["note"] = format!(
                "{to} reads it at its next turn. For an answer now, set your task to INPUT_REQUIRED."
            )
            .into();
        } else if may_wake && *to != seat.member.name {
            self.enqueue(Job::Mail(seat.run, to.clone()), seat.run, to, WakeReason::Message);
        } else {
            sent["note"] = format!("{to} reads it at its next turn.").into();
        }
        Ok(sent)
    }

    fn publish(&mut self, team: &Team, seat: &Seated<'_>, topic: &str, args: &SendArgs) -> Result<Value> {
        // Its folded form, in which one character can become 18, goes into cursors.
        let is_long = is_longer_than(topic, NAME_CHARS) || is_longer_than(&fold(topic), KEY_CHARS);
        if topic.trim() == "*" || is_long || topic.contains(char::is_control) {
            refuse!(
                Invalid,
                "Name the topic with a few words: one line, at most {NAME_CHARS} characters, and not \"*\"."
            );
        }
        let serial = self.ledger.serial.next();
        self.state.events.put(Event {
            serial,
            team: team.name.clone(),
            run: seat.run,
            home: self.state.runs[&seat.run].home(),
            topic: Name::new(topic),
            from: seat.member.name.clone(),
            text: args.message.as_str().into(),
            data: args.data.as_deref().map(Into::into),
            sent_at: self.ledger.now,
        });
        let (backlog, own) = (self.state.events.by(), (team.name.clone(), self.state.runs[&seat.run].home()));
        let excess = backlog.count(&own).saturating_sub(team.memory.max_events);
        for oldest in backlog.iter(&own).take(excess).copied().collect::<Vec<_>>() {
            let events_dropped_until = Some(self.state.events[&oldest].sent_at);
            self.state.teams.put(TeamRecord { events_dropped_until, ..self.state.team_record(&team.name) });
            self.state.events.remove(&oldest);
        }
        let mut published = json!({ "published": true, "topic": topic, "event_id": format!("ev-{serial}") });
        if args.data.as_deref().is_some_and(|data| serde_json::from_str::<Value>(data).is_err()) {
            published["warning"] = "\"data\" is not valid JSON, so it was kept as text.".into();
        }
        Ok(published)
    }
}
