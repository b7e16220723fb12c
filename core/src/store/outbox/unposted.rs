//! The posts that have not reached their chat, as `/team`, the status command and the doctor show them.

use super::Outbox;
use super::post::{Post, Subject};
use crate::base::name::Name;
use crate::base::text::{count, one_line};
use crate::protocol::Origin;
use crate::protocol::view::Unposted;

const SHOWN: usize = 5;
pub(crate) const REMEDY: &str =
    "/team posts retry sends what was given up again, and /team posts drop deletes it.";

/// A post that has failed.
pub(crate) struct Stuck {
    pub id: u64,
    /// Whose it is.
    pub origin: Origin,
    pub team: Option<Name>,
    pub view: Unposted,
}

impl Outbox {
    /// Oldest first. `room_of` names a chat, where there is one.
    pub fn stuck(&self, room_of: fn(&Origin) -> Option<String>) -> Vec<Stuck> {
        self.posts.rows().filter_map(|post| Stuck::of(post, room_of)).collect()
    }
}

impl Stuck {
    /// None if it has not failed. An edit is nothing that a person has to see to.
    fn of(post: &Post, room_of: fn(&Origin) -> Option<String>) -> Option<Self> {
        let trouble = post.tries.trouble.as_ref().filter(|_| post.edit().is_none())?;
        let (origin, of) = match &post.subject {
            Subject::Notice(notice) => (&notice.to, post.of_run().map(|notice| notice.run.clone())),
            Subject::Line(line) => (&line.origin, Some(line.chain.to_string())),
        };
        let session = || origin.session.clone().unwrap_or_else(|| origin.agent.clone());
        let view = Unposted {
            of,
            room: room_of(origin).unwrap_or_else(session),
            opening: one_line(&post.text, 200),
            since: trouble.since,
            failures: post.tries.failures,
            cause: trouble.cause.clone(),
            given_up: trouble.is_given_up,
        };
        let team = post.of_run().map(|notice| notice.team.clone());
        Some(Self { id: post.id, origin: origin.clone(), team, view })
    }

    /// Whether `/team status` with this name, or with none, is about it.
    pub fn concerns(&self, name: &str) -> bool {
        let is_its_run = self.view.of.as_ref().is_some_and(|id| id.eq_ignore_ascii_case(name));
        name.is_empty() || is_its_run || self.team == Some(Name::new(name))
    }

    /// Without its text, which not all who may see its state may read.
    pub fn in_words(&self) -> String {
        let Unposted { of, room, since, failures, cause, given_up, .. } = &self.view;
        let of = of.as_ref().map(|id| format!(" of {id}")).unwrap_or_default();
        let state = if *given_up { "was given up" } else { "will be tried again" };
        let tries = count(*failures as usize, "time");
        format!("A post{of} to {room} has failed {tries} since {}, and {state}: {cause}", since.minute())
    }
}

pub(crate) fn listing(posts: &[Stuck]) -> Option<String> {
    let lines = posts.iter().rev().take(SHOWN).map(Stuck::in_words);
    let more = (posts.len() > SHOWN).then(|| format!("And {} more.", posts.len() - SHOWN));
    let remedy = posts.iter().any(|post| post.view.given_up).then(|| REMEDY.to_owned());
    (!posts.is_empty()).then(|| Vec::from_iter(lines.chain(more).chain(remedy)).join("\n"))
}
