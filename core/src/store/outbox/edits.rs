//! Edits of a message. Only the latest matters, and repeating one does no harm.

use super::post::Post;
use super::tries::Report;
use super::{Draft, Outbox};
use crate::protocol::{Effect, PostOutcome};
use crate::store::ledger::Ledger;

/// For an edit of which the host cannot say whether it arrived.
const BLIND_TRIES: u32 = 3;

impl Outbox {
    pub(super) fn put_edit(&mut self, draft: Draft, ledger: &mut Ledger, effects: &mut Vec<Effect>) {
        let edit = Post::new(ledger.serial.next(), draft);
        let latest = self.posts.by().queued.iter(&edit.queue()).next_back().map(|id| &self.posts[id]);
        match latest.filter(|latest| !self.is_with_host(latest)).map(|latest| latest.id) {
            Some(id) => {
                self.posts.update(&id, |latest| (latest.text, latest.subject) = (edit.text, edit.subject))
            }
            None => self.add(edit, ledger, effects),
        }
    }

    pub(super) fn fail_edit(
        &mut self,
        mut post: Post,
        report: Report,
        ledger: &mut Ledger,
        effects: &mut Vec<Effect>,
    ) {
        let (id, queue) = (post.id, post.queue());
        let (is_refused, is_latest) = (report.outcome == PostOutcome::Refused, !self.has_several(&queue));
        let is_unclear = report.outcome == PostOutcome::Abandoned;
        let is_in_vain = is_refused || (is_unclear && is_latest && post.tries.failures + 1 >= BLIND_TRIES);
        post.tries.fail(&Report { outcome: PostOutcome::Failed, ..report }, ledger);
        // One that has waited behind it takes its place, and its pause.
        for newer in self.posts.by().queued.all(&queue).into_iter().filter(|other| *other != id) {
            let Post { text, subject, .. } = self.posts[&newer].clone();
            post = Post { text, subject, ..post };
            self.posts.remove(&newer);
        }
        if !is_in_vain && !post.tries.is_given_up() {
            return self.posts.put(post);
        }
        self.posts.remove(&id);
        let Some((notice, edit)) = post.subject.notice().zip(post.edit()) else { return };
        if is_refused {
            self.note_uneditable(&notice.run, &edit.message);
        }
        if let Some((offer, text)) = notice.offer.zip(edit.instead.as_ref()) {
            self.post_news(offer, notice.to.clone(), text, ledger, effects);
        }
    }
}
