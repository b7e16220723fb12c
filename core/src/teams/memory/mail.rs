//! Members' unread messages, and the long texts that those and the topics' events share.

use std::iter::successors;

use super::message::{Body, MailRow, Mailed, Message, SharedText, Tray};
use crate::base::ids::{AttemptId, RunId};
use crate::base::name::Name;
use crate::store::table::{AnyTable, Table};
use crate::teams::runs::{Run, Runs};

/// How many of a chat's ended runs keep their unread messages.
const ENDED_RUNS_KEPT: usize = 20;

#[derive(Default)]
pub(crate) struct Mail(Table<MailRow>);

impl Mail {
    /// For the engine to load, commit and roll back.
    pub fn storage(&mut self) -> &mut dyn AnyTable {
        &mut self.0
    }

    pub fn text<'m>(&'m self, body: &'m Body) -> &'m str {
        match body {
            Body::Own(text) => text,
            Body::Shared(serial) => {
                self.shared(*serial).map_or("(Its text is missing from the database.)", |text| &text.shared)
            }
        }
    }

    /// A member's mail in a run, and in those that the run was resumed from.
    pub fn inbox(&self, run: &Run, member: &Name) -> Inbox<'_> {
        let first = Mailed { first_id: run.first_id(), run: RunId(0) };
        let is_earlier = |it: &Mailed| it.first_id == first.first_id && it.run < run.id;
        let earlier =
            run.began_as.into_iter().flat_map(|_| self.runs_in_chat(run, first).take_while(is_earlier));
        Inbox { mail: self, member: member.clone(), runs: earlier.map(|it| it.run).chain([run.id]).collect() }
    }

    /// A member's mail in this one run.
    pub fn inbox_in(&self, run: RunId, member: &Name) -> Inbox<'_> {
        Inbox { mail: self, member: member.clone(), runs: vec![run] }
    }

    /// [`Self::inbox`], with what the ended runs of the chat have left unread.
    pub fn inbox_with_leftovers(&self, run: &Run, member: &Name, runs: &Runs) -> Inbox<'_> {
        let mut inbox = self.inbox(run, member);
        inbox.runs.extend(self.ended_runs(run, runs).map(|it| it.run));
        inbox
    }

    /// Stores a text that is about to be sent. Call [`Self::release`] once it has been.
    pub fn share(&mut self, serial: u64, text: &str, is_published: bool) -> Body {
        self.0.put(MailRow::Text(SharedText { serial, shared: text.into(), is_published }));
        Body::Shared(serial)
    }

    /// Drops a shared text, if no message or event has it.
    pub fn release(&mut self, body: &Body) {
        if let Body::Shared(serial) = *body
            && !self.0.by().readers.any(&serial)
            && self.shared(serial).is_some_and(|text| !text.is_published)
        {
            self.0.remove(&serial);
        }
    }

    /// The event with this body has left its topic's backlog.
    pub fn unpublish(&mut self, body: &Body) {
        if let Body::Shared(serial) = *body
            && let Some(text) = self.shared(serial)
        {
            self.0.put(MailRow::Text(SharedText { is_published: false, ..text.clone() }));
            self.release(body);
        }
    }

    pub fn deliver(&mut self, message: Message) {
        self.0.put(MailRow::Message(message));
    }

    pub fn mark_shown(&mut self, serial: u64, attempt: AttemptId) {
        self.update(serial, |message| message.shown_in = Some(attempt));
    }

    pub fn mark_previewed(&mut self, serial: u64) {
        self.update(serial, |message| message.previewed = true);
    }

    pub fn remove(&mut self, serial: u64) {
        if let Some(body) = self.message(serial).map(|message| message.text.clone()) {
            self.0.remove(&serial);
            self.release(&body);
        }
    }

    /// What an attempt was shown counts as read.
    pub fn remove_shown(&mut self, attempt: AttemptId) {
        self.0.by().shown_in.all(&attempt).into_iter().for_each(|serial| self.remove(serial));
    }

    /// What an attempt was shown is to be shown again.
    pub fn restore_shown(&mut self, attempt: AttemptId) {
        for serial in self.0.by().shown_in.all(&attempt) {
            self.update(serial, |message| message.shown_in = None);
        }
    }

    /// The messages that are no longer kept, now that this run has ended too.
    pub fn outdated_by(&self, ended: &Run, runs: &Runs) -> Vec<u64> {
        let mut left = Vec::from_iter(self.ended_runs(ended, runs));
        left.sort_by_key(|it| (it.first_id == ended.first_id(), it.run));
        left.truncate(left.len().saturating_sub(ENDED_RUNS_KEPT));
        let chat = (ended.team.clone(), ended.home());
        let of_run = |run| self.0.by().chat.iter_from(&chat, (run, 0)).take_while(move |(it, _)| *it == run);
        left.into_iter().flat_map(of_run).map(|(_, serial)| *serial).collect()
    }

    /// Those of a run's chat, but for one whose mail has gone on to a run that is under way.
    fn ended_runs(&self, of: &Run, runs: &Runs) -> impl Iterator<Item = Mailed> {
        let all = self.runs_in_chat(of, Mailed { first_id: RunId(0), run: RunId(0) });
        all.filter(|it| !runs.is_working(it.run) && runs.live_heir(&of.team, it.first_id).is_none())
    }

    fn runs_in_chat(&self, of: &Run, first: Mailed) -> impl Iterator<Item = Mailed> + use<'_> {
        let chat = (of.team.clone(), of.home());
        let after = move |from| self.0.by().chat.iter_from(&chat, from).next().map(|(run, _)| *run);
        successors(after((first, 0)), move |run| after((*run, u64::MAX)))
    }

    fn message(&self, serial: u64) -> Option<&Message> {
        if let MailRow::Message(message) = self.0.get(&serial)? { Some(message) } else { None }
    }

    fn shared(&self, serial: u64) -> Option<&SharedText> {
        if let MailRow::Text(text) = self.0.get(&serial)? { Some(text) } else { None }
    }

    fn update(&mut self, serial: u64, edit: impl FnOnce(&mut Message)) {
        if let Some(mut message) = self.message(serial).cloned() {
            edit(&mut message);
            self.deliver(message);
        }
    }
}

/// One member's unread messages in some runs. Reading it costs what is read, however many wait.
pub(crate) struct Inbox<'m> {
    mail: &'m Mail,
    member: Name,
    runs: Vec<RunId>,
}

impl<'m> Inbox<'m> {
    pub fn count(&self, tray: Tray) -> usize {
        self.keys(tray).map(|key| self.mail.0.by().tray.count(&key)).sum()
    }

    /// Oldest first, from the serial `first` on.
    pub fn read(&self, tray: Tray, first: u64) -> impl Iterator<Item = &'m Message> + use<'m> {
        let (mail, index) = (self.mail, &self.mail.0.by().tray);
        let keys = Vec::from_iter(self.keys(tray).filter(|key| index.any(key)));
        let next = move |from| keys.iter().filter_map(|key| index.iter_from(key, from).next()).min().copied();
        successors(next(first), move |serial| next(serial.checked_add(1)?))
            .filter_map(|serial| mail.message(serial))
    }

    fn keys(&self, tray: Tray) -> impl Iterator<Item = (RunId, Name, Tray)> {
        self.runs.iter().map(move |run| (*run, self.member.clone(), tray))
    }
}
