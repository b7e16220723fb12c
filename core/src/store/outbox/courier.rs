//! What the engine does with the outbox: it takes the host's reports, tries again, gives up and recovers.

use super::Outbox;
use super::post::{Post, Queue};
use super::tries::Report;
use crate::base::name::Name;
use crate::protocol::{Effect, NoticeKind, PostOutcome};
use crate::store::ledger::Ledger;

/// How often a bot's own account may fail before the initiator's posts for it.
const OWN_TRIES: u32 = 3;

/// How a run stands now, which decides whether its late notices are still worth reading.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Standing {
    Working,
    WaitsForPerson,
    Ended,
}

/// A run's notice that has been delivered, or will not be tried again.
pub(crate) struct Ended {
    pub team: Name,
    pub run: String,
    pub kind: NoticeKind,
    /// Why it was not delivered, if it was not.
    pub failure: Option<String>,
}

pub(crate) struct Courier<'a, Runs> {
    pub outbox: &'a mut Outbox,
    pub ledger: &'a mut Ledger,
    pub effects: &'a mut Vec<Effect>,
    pub standing_of: Runs,
}

impl<Runs: Fn(&str) -> Standing> Courier<'_, Runs> {
    /// Takes the host's report on a post. One that is repeated does no harm.
    pub fn take_report(&mut self, key: &str, report: Report) -> Option<Ended> {
        let post = self.outbox.posts.get(&Post::id_in(key, self.ledger)?)?;
        let (id, is_given_up) = (post.id, post.tries.is_given_up());
        self.outbox.note_offered(id, &report.messages, self.ledger, self.effects);
        let post = &self.outbox.posts[&id];
        if self.outbox.is_with_host(post) || (is_given_up && report.outcome == PostOutcome::Sent) {
            // One that is given up may have been at fault itself, so those behind it get their own try.
            let spares_others = report.outcome == PostOutcome::Abandoned;
            return self.end_try(id, report, spares_others);
        }
        if is_given_up {
            self.outbox.posts.update(&id, |post| post.tries.note_late(&report));
        }
        None
    }

    fn end_try(&mut self, id: u64, report: Report, spares_others: bool) -> Option<Ended> {
        let post = &self.outbox.posts[&id];
        let ended = post.of_run().map(|notice| Ended {
            team: notice.team.clone(),
            run: notice.run.clone(),
            kind: notice.kind,
            failure: None,
        });
        let is_sent = report.outcome == PostOutcome::Sent;
        if is_sent {
            self.discard(id);
        } else if post.edit().is_some() {
            self.outbox.fail_edit(post.clone(), report, self.ledger, self.effects);
            return None;
        } else {
            self.fail(post.clone(), &report, spares_others);
        }
        let ended =
            ended.filter(|_| self.outbox.posts.get(&id).is_none_or(|post| post.tries.is_given_up()))?;
        self.outbox.note_card_posted(&ended.run, id, report.messages.last(), self.ledger.uptime);
        Some(Ended { failure: (!is_sent).then(|| report.error.unwrap_or_default()), ..ended })
    }

    fn fail(&mut self, mut post: Post, report: &Report, spares_others: bool) {
        post.tries.fail(report, self.ledger);
        let (id, queue, is_given_up) = (post.id, post.queue(), post.tries.is_given_up());
        let is_in_vain = report.outcome == PostOutcome::Refused || post.tries.failures >= OWN_TRIES;
        if is_in_vain && !is_given_up && post.fall_back() {
            return self.outbox.send(post, self.ledger, self.effects);
        }
        // The board shows how a run stands, so nobody has to see to its lost progress.
        let is_lost_progress = is_given_up && post.notice_kind() == Some(NoticeKind::Progress);
        match is_lost_progress || self.is_stale(&post, true) {
            true => self.outbox.posts.remove(&id),
            false => self.outbox.posts.put(post),
        }
        self.drop_stale(&queue, !spares_others);
        self.outbox.send_next_after(id, &queue, self.ledger, self.effects);
    }

    /// A post's time has come: to be tried again, to be given up for want of a report, or to be deleted.
    pub fn fire_next_timer(&mut self) -> Option<Ended> {
        let is_due = |(at, _): &(&_, _)| Some(**at) == self.outbox.next_deadline();
        let Some((_, &id)) = self.outbox.posts.by().due.first().filter(is_due) else {
            self.outbox.drop_next_offer();
            return None;
        };
        let post = &self.outbox.posts[&id];
        if self.outbox.is_with_host(post) && self.outbox.has_several(&post.queue()) {
            return self.end_try(id, Report::missing(), false);
        } else if post.tries.is_given_up() {
            self.discard(id);
        } else if post.tries.is_paused() && self.outbox.is_first(post) {
            self.restart(&post.queue());
        } else {
            // It holds nothing back any more. Or 0.1.0 tried it by itself, and now it waits its turn.
            self.outbox.posts.update(&id, |post| post.tries.begin());
        }
        None
    }

    /// The last process may have stopped before it sent a post, or before it reported on one.
    pub fn recover(&mut self) {
        self.drop_stale_given_up();
        let firsts = self.outbox.posts.rows().filter(|post| self.outbox.is_first(post));
        Vec::from_iter(firsts.map(Post::queue)).iter().for_each(|queue| self.restart(queue));
    }

    /// Puts a post that was given up back in its queue.
    pub fn send_again(&mut self, id: u64) {
        let mut post = self.outbox.posts[&id].clone();
        let Some(first) = self.outbox.first_in(&post.queue()) else {
            return self.outbox.send(post, self.ledger, self.effects);
        };
        // It must not take the place of one that is with the host.
        if id < first.id {
            self.outbox.posts.remove(&id);
            post.id = self.ledger.serial.next();
        }
        post.tries.begin();
        self.outbox.enqueue(post, self.ledger);
    }

    pub fn discard(&mut self, id: u64) {
        let post = &self.outbox.posts[&id];
        let (queue, was_first) = (post.queue(), self.outbox.is_first(post));
        self.outbox.posts.remove(&id);
        if was_first {
            self.drop_stale_firsts(&queue);
            self.outbox.send_next_after(id, &queue, self.ledger, self.effects);
        }
    }

    /// Deletes the questions that were given up, and that nobody waits on any more.
    pub fn drop_stale_given_up(&mut self) {
        let stale =
            self.outbox.posts.rows().filter(|post| post.tries.is_given_up() && self.is_stale(post, true));
        Vec::from_iter(stale.map(|post| post.id)).iter().for_each(|id| self.outbox.posts.remove(id));
    }

    /// Sends the first post of a queue that is still worth reading.
    fn restart(&mut self, queue: &Queue) {
        self.drop_stale(queue, self.outbox.first_in(queue).is_some_and(|first| first.tries.failures > 0));
        if let Some(first) = self.outbox.first_in(queue) {
            self.outbox.send(first.clone(), self.ledger, self.effects);
        }
    }

    /// The others are looked at in their turn, so that a long queue is not read once for each post.
    fn drop_stale_firsts(&mut self, queue: &Queue) {
        while let Some(id) =
            self.outbox.first_in(queue).filter(|first| self.is_stale(first, false)).map(|it| it.id)
        {
            self.outbox.posts.remove(&id);
        }
    }

    fn drop_stale(&mut self, queue: &Queue, is_failing: bool) {
        for id in self.outbox.posts.by().queued.all(queue) {
            if self.is_stale(&self.outbox.posts[&id], is_failing) {
                self.outbox.posts.remove(&id);
            }
        }
        if is_failing {
            self.outbox.drop_overtaken(queue);
        }
    }

    /// A question that nobody waits on, or in a queue that is failing, the progress of a run that has ended.
    fn is_stale(&self, post: &Post, is_failing: bool) -> bool {
        post.of_run().is_some_and(|notice| match notice.kind {
            NoticeKind::Question => {
                notice.is_settled || (self.standing_of)(&notice.run) != Standing::WaitsForPerson
            }
            NoticeKind::Progress => is_failing && (self.standing_of)(&notice.run) == Standing::Ended,
            NoticeKind::Result | NoticeKind::Chat => false,
        })
    }
}
