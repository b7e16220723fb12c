//! The engine's side of the outbox: the host's reports, `/team posts`, and the same in `/team status`.

use super::Step;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{count, fold};
use crate::chat::Place;
use crate::chat::rights::Claim;
use crate::engine::state::State;
use crate::protocol::{Actor, Origin, PostsCommand};
use crate::store::outbox::unposted::{Stuck, listing};
use crate::store::outbox::{Courier, Draft, Ended, Report, Standing};
use crate::teams;

/// The command that the word after `/team posts` means.
pub(super) fn read(word: &str) -> Result<PostsCommand> {
    match fold(word).as_str() {
        "" => Ok(PostsCommand::List),
        "retry" => Ok(PostsCommand::Retry),
        "drop" => Ok(PostsCommand::Drop),
        _ => refuse!(Invalid, "Send /team posts by itself, or followed by retry or drop."),
    }
}

impl State {
    /// Oldest first.
    pub fn stuck_posts(&self) -> Vec<Stuck> {
        self.outbox.stuck(|origin| Some(Place::of(origin)?.room.to_string()))
    }
}

impl Step<'_> {
    pub(super) fn courier(&mut self) -> Courier<'_, impl Fn(&str) -> Standing> {
        let State { outbox, teams, .. } = &mut *self.state;
        Courier {
            outbox,
            ledger: self.ledger,
            effects: &mut self.effects,
            standing_of: |run: &str| teams::standing(teams, run),
        }
    }

    pub(super) fn end_post(&mut self, id: &str, report: Report) {
        let ended = self.courier().take_report(id, report);
        self.log_delivery(ended);
    }

    pub(super) fn fire_post_timer(&mut self) {
        let ended = self.courier().fire_next_timer();
        self.log_delivery(ended);
    }

    pub(super) fn edit_progress_message(&mut self) {
        let Some(run) = self.state.outbox.next_card().map(|(_, run)| run.to_owned()) else { return };
        let wording = self.try_teams(|step| Ok(teams::progress_wording(step, &run))).unwrap_or_default();
        self.state.outbox.refresh_card(&run, wording, self.ledger, &mut self.effects);
    }

    fn log_delivery(&mut self, ended: Option<Ended>) {
        if let Some(ended) = ended {
            self.teams(|step| teams::log_delivery(step, &ended));
        }
    }

    pub(super) fn tell_chat(&mut self, to: Origin, about: String, text: &str) {
        self.state.outbox.put(Draft::of_message(about, to, text), self.ledger, &mut self.effects);
    }

    /// What `/team status` adds for a team or a run, or with no name, for all.
    pub(super) fn unposted(&self, origin: &Origin, name: &str) -> Option<String> {
        let mut posts = self.stuck_posts_of(origin, Claim::Look);
        posts.retain(|post| post.concerns(name));
        listing(&posts)
    }

    pub(super) fn posts_command(&mut self, actor: Actor<'_>, command: PostsCommand) -> Result<String> {
        let (origin, is_retry) = (actor.origin, command == PostsCommand::Retry);
        if command == PostsCommand::List {
            return Ok(self.unposted(origin, "").unwrap_or_else(|| "No post has failed.".to_owned()));
        }
        if !actor.is_authorised_person() {
            refuse!(Forbidden, "Only an authorised sender may retry or drop posts.");
        }
        if is_retry {
            self.courier().drop_stale_given_up();
        }
        let mut posts = self.stuck_posts_of(origin, Claim::Full);
        posts.retain(|post| post.view.given_up);
        for Stuck { id, .. } in &posts {
            match is_retry {
                true => self.courier().send_again(*id),
                false => self.courier().discard(*id),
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
