//! What a briefing tells a member besides its job: mail, events and learnings.

use super::sections::Sections;
use crate::base::text::{clip, one_line};
use crate::teams::config::Team;
use crate::teams::learnings::STATED_CHARS;
use crate::teams::state::{Event, Job, Learning, LearningSource};
use crate::teams::tx::Tx;

const MESSAGES_SHOWN: usize = 20;
const MESSAGE_CHARS: usize = 2000;
const LEARNINGS_SHOWN: usize = 3;
/// Room for the longest lesson. One that no longer fits is left out, never cut.
const LEARNINGS_CHARS: usize = STATED_CHARS + 200;
const NEW_LEARNINGS_SHOWN: usize = 5;
const EVENTS_SHOWN: usize = 3;

impl Tx<'_> {
    pub(super) fn brief_mail(&mut self, message: &mut Sections, job: &Job) {
        let duty = self.state.duties[job].clone();
        let unseen = || self.unread(duty.run, &duty.member).filter(|mail| mail.shown_in.is_none());
        let fresh = |own: bool| unseen().filter(move |mail| !mail.previewed && (mail.run == duty.run) == own);
        let shown: Vec<_> = fresh(true).chain(fresh(false)).take(MESSAGES_SHOWN).cloned().collect();
        let mut waiting = unseen().count() - shown.len();
        let mut lines = Vec::new();
        for mail in shown {
            let text = clip(&mail.text, MESSAGE_CHARS);
            if *text == *mail.text {
                self.state.messages.update(&mail.serial, |mail| mail.shown_in = duty.attempt);
            } else {
                self.state.messages.update(&mail.serial, |mail| mail.previewed = true);
                waiting += 1;
            }
            lines.push(format!("From {}: {text}", mail.from));
        }
        lines.extend(
            (waiting > 0).then(|| format!("{waiting} more, or cut short: read them with team_inbox.")),
        );
        message.add_lines("Unread messages", lines);

        let events = self
            .events_for(duty.run)
            .rev()
            .filter(|event| event.run == duty.run && event.from != duty.member);
        let line =
            |event: &Event| format!("[{}] {}: {}", event.topic, event.from, one_line(&event.text, 160));
        message.add_lines("Latest events (team_inbox has all)", events.take(EVENTS_SHOWN).map(line));
    }

    pub(super) fn brief_learnings(&mut self, message: &mut Sections, team: &Team, job: &Job) {
        let run = self.state.duties[job].run;
        let line = |learning: &Learning| {
            // The end of a stated lesson may be its exception.
            let most = if learning.source == LearningSource::Stated { STATED_CHARS } else { 200 };
            format!("({}) {}", learning.category.as_str(), clip(&learning.content, most))
        };
        let subject = job.task().map_or(&self.state.runs[&run].goal, |id| &self.task(id).description);
        // This run's results reach whoever needs them as results, and the orchestrator's news is below.
        let admit = |learning: &Learning| match job {
            Job::Mail(..) | Job::Reply(_) => false,
            _ if learning.run != run => true,
            Job::Lead(_) => false,
            Job::Work(id) | Job::Review(id) => {
                learning.source != LearningSource::Result && learning.task != *id
            }
        };
        let relevant = self.relevant_learnings(run, subject, LEARNINGS_SHOWN, admit);
        let mut room = LEARNINGS_CHARS;
        let fits = |line: &String| room.checked_sub(line.chars().count()).map(|left| room = left).is_some();
        message.add_lines("Learned earlier", relevant.into_iter().map(line).filter(fits));
        if matches!(job, Job::Lead(_)) && team.knowledge.notify_leader {
            let told = self.state.runs[&run].learnings_told;
            let is_news =
                |new: &&Learning| new.run == run && new.serial > told && new.source == LearningSource::Stated;
            let news = self.learnings_of(&team.name).rev().filter(is_news).take(NEW_LEARNINGS_SHOWN);
            message.add_lines("Newly learned", news.map(line));
            let now = self.ledger.serial.next();
            self.state.runs.update(&run, |run| run.learnings_told = now);
        }
    }
}
