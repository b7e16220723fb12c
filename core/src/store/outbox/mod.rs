//! All that is posted in a chat: teams' notices, chats' notices and hand-offs' lines.
//!
//! A feature [puts](Outbox::put) a post in, and it is stored with the change that caused it. From then on
//! one rule holds for every post:
//!
//! - **Order.** Each run and each chain has a queue. Only its first post is with the host, and the next
//!   goes once that one has been delivered or given up.
//! - **Retry.** A post that fails is tried again ever less often, for about a day.
//! - **Giving up.** It then leaves its queue, and is kept for a person to send again or to delete.
//!   So is one that holds others back for ten minutes with no word from the host.
//! - **Recovery.** After a restart, the first post of each queue is sent again under the same id.
//! - **Stale posts.** What is no longer worth reading is dropped, so that it holds nothing up.
//! - **Edits.** Those of one message have a queue of their own, in which the latest replaces any that waits.
//!
//! A question's posts may come with an [`Offer`] of buttons, and a run may have a progress message, its card.
//!
//! The engine drives all of that through a [`Courier`].

mod cards;
mod courier;
mod edits;
mod offer;
mod offers;
mod post;
mod tries;
pub(crate) mod unposted;

pub(crate) use cards::Wording;
pub(crate) use courier::{Courier, Ended, Standing};
pub(crate) use offer::{Act, Choice, Offer, Stage, Terms};
pub(crate) use post::{Draft, Line};
pub(crate) use tries::Report;

use self::cards::Card;
use self::post::{Post, Queue};
use crate::base::time::Uptime;
use crate::protocol::{Effect, NoticeKind};
use crate::store::ledger::Ledger;
use crate::store::table::{AnyTable, Table};

#[derive(Default)]
pub(crate) struct Outbox {
    posts: Table<Post>,
    offers: Table<Offer>,
    cards: Table<Card>,
}

impl Outbox {
    /// Adds a post to the end of its queue.
    pub fn put(&mut self, draft: Draft, ledger: &mut Ledger, effects: &mut Vec<Effect>) {
        self.put_numbered(draft, ledger, effects);
    }

    fn put_numbered(&mut self, draft: Draft, ledger: &mut Ledger, effects: &mut Vec<Effect>) -> u64 {
        let id = ledger.serial.next();
        self.add(Post::new(id, draft), ledger, effects);
        id
    }

    fn add(&mut self, post: Post, ledger: &Ledger, effects: &mut Vec<Effect>) {
        let queue = post.queue();
        let Some(first) = self.first_in(&queue) else { return self.send(post, ledger, effects) };
        let (first, may_clear_the_way) = (first.id, first.tries.is_paused() && post.is_awaited());
        self.enqueue(post, ledger);
        if may_clear_the_way {
            self.drop_overtaken(&queue);
            self.send_next_after(first, &queue, ledger, effects);
        }
    }

    /// Takes back a run's question about a task. A late post would have a person judge what the task no
    /// longer holds.
    pub fn withdraw_question(&mut self, run: &str, task: &str, now: Uptime) {
        let queue = Queue::Run(run.to_owned());
        let index = self.posts.by();
        let unsent = index.queued.iter(&queue).chain(index.given_up.iter(&queue));
        for id in Vec::from_iter(unsent.copied().filter(|id| self.posts[id].asks_about(task))) {
            // The courier drops a queue's first, since it knows which of the others are still worth sending.
            match self.is_first(&self.posts[&id]) {
                true => self.posts.update(&id, |post| post.settle(now)),
                false => self.posts.remove(&id),
            }
        }
    }

    /// Whether a notice of this run has yet to be delivered, or was given up and is still kept.
    pub fn has_unsent(&self, run: &str) -> bool {
        let (index, queue) = (self.posts.by(), Queue::Run(run.to_owned()));
        index.queued.any(&queue)
            || index.given_up.any(&queue)
            || index.queued.any(&Queue::Card(run.to_owned()))
    }

    pub fn next_deadline(&self) -> Option<Uptime> {
        let (post, offer) = (self.posts.by().due.first(), self.offers.by().dropped_at.first());
        post.into_iter().chain(offer).map(|(at, _)| *at).min()
    }

    pub fn tables(&mut self) -> [&mut dyn AnyTable; 3] {
        [&mut self.posts, &mut self.offers, &mut self.cards]
    }

    fn first_in(&self, queue: &Queue) -> Option<&Post> {
        self.posts.by().queued.iter(queue).next().map(|id| &self.posts[id])
    }

    fn has_several(&self, queue: &Queue) -> bool {
        self.posts.by().queued.iter(queue).nth(1).is_some()
    }

    fn is_first(&self, post: &Post) -> bool {
        self.first_in(&post.queue()).is_some_and(|first| first.id == post.id)
    }

    fn is_with_host(&self, post: &Post) -> bool {
        !post.tries.is_paused() && self.is_first(post)
    }

    fn send(&mut self, mut post: Post, ledger: &Ledger, effects: &mut Vec<Effect>) {
        post.tries.begin();
        effects.push(post.effect(ledger));
        self.enqueue(post, ledger);
    }

    /// Stores a post, and sets a deadline for the host's report if one now waits for that.
    fn enqueue(&mut self, post: Post, ledger: &Ledger) {
        let queue = post.queue();
        self.posts.put(post);
        let holds_others_back = self.has_several(&queue);
        if let Some(first) =
            self.first_in(&queue).filter(|first| holds_others_back && first.tries.due_at().is_none())
        {
            let id = first.id;
            self.posts.update(&id, |first| first.tries.expect_report(ledger));
        }
    }

    /// Moves a queue on, if the post that was its first has left it.
    fn send_next_after(&mut self, first: u64, queue: &Queue, ledger: &Ledger, effects: &mut Vec<Effect>) {
        if let Some(next) = self.first_in(queue).filter(|next| next.id != first) {
            self.send(next.clone(), ledger, effects);
        }
    }

    /// For a queue whose first post has failed. Nobody should wait behind progress for a question or a
    /// result, nor behind a question for the result.
    fn drop_overtaken(&mut self, queue: &Queue) {
        let (mut is_before_awaited, mut is_before_result) = (false, false);
        for id in self.posts.by().queued.all(queue).iter().rev() {
            let post = &self.posts[id];
            let is_overtaken = match post.notice_kind() {
                // A run's result may be followed by another, on how its shipping went.
                Some(NoticeKind::Result) => false,
                Some(NoticeKind::Question) => is_before_result,
                _ => is_before_awaited,
            };
            is_before_awaited |= post.is_awaited();
            is_before_result |= post.notice_kind() == Some(NoticeKind::Result);
            if is_overtaken {
                self.posts.remove(id);
            }
        }
    }
}
