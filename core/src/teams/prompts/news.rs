//! What a briefing tells a member besides its job: mail, events and learnings.

use super::sections::{Sections, Shown};
use crate::base::ids::RunId;
use crate::base::text::{clip, one_line};
use crate::teams::config::Team;
use crate::teams::context::World;
use crate::teams::memory::{Learning, LearningSource, STATED_CHARS, TopicEvent, Tray};
use crate::teams::terms::Job;

const MESSAGES_SHOWN: usize = 20;
const MESSAGE_CHARS: usize = 2000;
/// The learnings in a briefing: those that share the most, and the rarest, words with its task.
const LEARNINGS_SHOWN: usize = 3;
/// Room for the longest lesson. One that no longer fits is left out, never cut.
const LEARNINGS_CHARS: usize = STATED_CHARS + 200;
const NEW_LEARNINGS_SHOWN: usize = 5;
const EVENTS_SHOWN: usize = 3;

pub(super) fn brief_mail(world: &World<'_>, message: &mut Sections, job: &Job) -> Shown {
    let duty = &world.duties[job];
    let inbox = world.inbox(duty.run, &duty.member);
    let listed: Vec<_> = inbox.read(Tray::Fresh, 0).take(MESSAGES_SHOWN).collect();
    let mut waiting = inbox.count(Tray::Unshown) - listed.len();
    let (mut lines, mut shown) = (Vec::new(), Shown::default());
    for mail in listed {
        let whole = world.mail.text(&mail.text);
        let text = clip(whole, MESSAGE_CHARS);
        if text == whole {
            shown.whole_mail.push(mail.serial);
        } else {
            shown.previewed_mail.push(mail.serial);
            waiting += 1;
        }
        lines.push(format!("From {}: {text}", mail.from));
    }
    lines.extend((waiting > 0).then(|| format!("{waiting} more, or cut short: read them with team_inbox.")));
    message.add_lines("Unread messages", lines);

    let events = world
        .topics
        .for_run(&world.runs[&duty.run])
        .rev()
        .filter(|event| event.run == duty.run && event.from != duty.member);
    let line = |event: &TopicEvent| {
        format!("[{}] {}: {}", event.topic, event.from, one_line(world.mail.text(&event.text), 160))
    };
    message.add_lines("Latest events (team_inbox has all)", events.take(EVENTS_SHOWN).map(line));
    shown
}

/// Says whether it told the orchestrator of what is newly learned.
pub(super) fn brief_learnings(world: &World<'_>, message: &mut Sections, team: &Team, job: &Job) -> bool {
    let run = world.duties[job].run;
    let line = |learning: &Learning| {
        // The end of a stated lesson may be its exception.
        let most = if learning.source == LearningSource::Stated { STATED_CHARS } else { 200 };
        format!("({}) {}", learning.category.as_str(), clip(&learning.content, most))
    };
    let subject = job.task().map_or(&world.runs[&run].goal, |id| &world.task(id).description);
    // This run's results reach whoever needs them as results, and the orchestrator's news is below.
    let admit = |learning: &Learning| match job {
        Job::Mail(..) | Job::Reply(_) => false,
        _ if learning.run != run => true,
        Job::Lead(_) => false,
        Job::Work(id) | Job::Review(id) => {
            let is_feedback =
                world.task(*id).feedback.as_ref().is_some_and(|it| it.contains(&*learning.content));
            learning.source != LearningSource::Result && learning.task != *id && !is_feedback
        }
    };
    let relevant = world.learnings.relevant(&world.runs[&run], subject, LEARNINGS_SHOWN, admit);
    let mut room = LEARNINGS_CHARS;
    let fits = |line: &String| room.checked_sub(line.chars().count()).map(|left| room = left).is_some();
    message.add_lines("Learned earlier", relevant.into_iter().map(line).filter(fits));
    let tells_news = matches!(job, Job::Lead(_)) && team.knowledge.notify_leader;
    if tells_news {
        let told = world.runs[&run].learnings_told;
        let is_news =
            |new: &&Learning| new.run == run && new.serial > told && new.source == LearningSource::Stated;
        let news = world.learnings.of_team(&team.name).rev().filter(is_news).take(NEW_LEARNINGS_SHOWN);
        message.add_lines("Newly learned", news.map(line));
    }
    tells_news
}

pub(super) fn add_instructions(world: &World<'_>, message: &mut Sections, run: RunId) {
    let run = &world.runs[&run];
    let given = run.instructions.iter().enumerate().map(|(place, text)| {
        match &run.attachments.of_instruction(place).names()[..] {
            [] => text.to_string(),
            names => format!("{text} (Attached: {})", names.join(", ")),
        }
    });
    message.add_lines("The requester has since added", given);
}
