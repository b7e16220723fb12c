//! `/team posts`, and the same in `/team status`. A post may be a team's, a hand-off's or a room's.

use super::{State, Step};
use crate::base::refusal::{Result, refuse};
use crate::base::text::{count, fold};
use crate::chat::rights::Claim;
use crate::protocol::Origin;
use crate::store::outbox::Notice;
use crate::store::outbox::unposted::{Stuck, listing};

impl State {
    /// Oldest first.
    pub fn stuck_posts(&self) -> Vec<Stuck> {
        let mut posts: Vec<_> = self.outbox.stuck().chain(self.handoff.stuck_lines()).collect();
        posts.sort_by_key(|post| post.id);
        posts
    }
}

impl Step<'_> {
    pub(super) fn tell_chat(&mut self, to: Origin, about: String, text: &str) {
        let notice = Notice::of_message(self.ledger, about, text, to);
        self.effects.push(self.state.outbox.send(notice, self.ledger));
    }

    /// What `/team status` adds for a team or a run, or with no name, for all.
    pub(super) fn unposted(&self, origin: &Origin, name: &str) -> Option<String> {
        let mut posts = self.stuck_posts_of(origin, Claim::Look);
        posts.retain(|post| post.concerns(name));
        listing(&posts)
    }

    pub(super) fn posts_command(&mut self, origin: &Origin, action: &str) -> Result<String> {
        let is_retry = match fold(action).as_str() {
            "" => return Ok(self.unposted(origin, "").unwrap_or_else(|| "No post has failed.".to_owned())),
            _ if origin.authorized != Some(true) => {
                refuse!(Forbidden, "Only an authorised sender may retry or drop posts.")
            }
            "retry" => true,
            "drop" => false,
            _ => refuse!(Invalid, "Send /team posts by itself, or followed by retry or drop."),
        };
        let mut posts = self.stuck_posts_of(origin, Claim::Full);
        posts.retain(|post| post.view.given_up);
        for Stuck { id, .. } in &posts {
            match (self.state.outbox.get(id).cloned(), is_retry) {
                (Some(notice), true) => self.effects.push(self.state.outbox.send(notice, self.ledger)),
                (Some(_), false) => self.state.outbox.remove(id),
                (None, true) => self.handoff().repost_line(*id),
                (None, false) => self.handoff().forget_line(*id),
            }
        }
        Ok(match count(posts.len(), "post") {
            _ if posts.is_empty() => "No post has been given up.".to_owned(),
            posts if is_retry => format!("Sending {posts} again."),
            posts => format!("Deleted {posts}."),
        })
    }

    fn stuck_posts_of(&self, origin: &Origin, least: Claim) -> Vec<Stuck> {
        let mut posts = self.state.stuck_posts();
        posts.retain(|post| self.config.rights.asker(origin).claim_to(&post.origin) >= least);
        posts
    }
}
