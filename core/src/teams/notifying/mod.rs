//! What the requester's chat is told of a run, as things happen in it. The outbox sees to the rest.

mod addressing;
mod asking;
mod delivery;
mod posting;
mod progress;

pub(crate) use asking::withdraw_settled_offers;
pub(crate) use delivery::{log_delivery, standing};
pub(crate) use posting::notify;
pub(crate) use progress::{Progress, post_progress, progress_wording};

use crate::base::ids::RunId;
use crate::store::outbox::{Draft, Outbox, Terms};
use crate::teams::context::DirectsHost;

/// What this folder may change.
pub(crate) trait Notifies<'a>: DirectsHost<'a> {
    fn outbox(&self) -> &Outbox;
    fn post(&mut self, draft: Draft);
    fn offer(&mut self, terms: Terms, posts: Vec<Draft>);
    fn withdraw_offer(&mut self, subject: &str, news: Option<&str>);
    fn withdraw_question(&mut self, run: RunId, subject: &str);
    fn open_card(&mut self, draft: Draft);
    fn stir_card(&mut self, run: RunId);
    fn close_card(&mut self, run: RunId, text: String);
    fn progress_mut(&mut self) -> &mut Progress;
}
