//! Puts a decision before a person: with buttons where the chat has them, and always with the command.

use super::Notifies;
use crate::base::ids::{RunId, TaskId};
use crate::base::text::is_longer_than;
use crate::protocol::{NoticeKind, OutFile};
use crate::store::outbox::{Act, Choice, Draft, Terms};
use crate::teams::outgoing;
use crate::teams::prompts::{self, choices, notices};
use crate::teams::runs::Run;
use crate::teams::tasks::Status;
use crate::teams::terms::Author;

/// A post with buttons is edited later, so no platform may have to split it.
const FACE_CHARS: usize = 1200;
const FACE_LINES: usize = 12;

pub(super) fn ask_person<'a>(cx: &mut impl Notifies<'a>, id: TaskId, instead_of: Option<&str>) {
    if cx.runs[&cx.task(id).run].origin.is_operator() {
        return;
    }
    let (account, files) = outgoing::with_account(cx, id);
    let task = cx.task(id);
    let run = &cx.runs[&task.run];
    let abilities = cx.config.platforms.of(&run.origin);
    // In a thread, some platforms have no way to reply to one message.
    let takes_replies = abilities.edits && run.origin.thread.is_none();
    let (request, choices, on_reply) = match task.status {
        Status::InReview => {
            (notices::approval(run, task, &account, instead_of), choices::of_approval(id), None)
        }
        _ => (
            notices::question(run, task, &account, takes_replies),
            choices::of_question(task),
            Some(choices::answer_in_words(id)),
        ),
    };
    let run = task.run;
    put(cx, run, Ask { subject: id.to_string(), request, files, choices, on_reply });
}

pub(super) fn ask_about_proposal<'a>(cx: &mut impl Notifies<'a>, id: RunId) {
    let Some(proposal) = cx.runs[&id].open_proposal().filter(|_| !cx.runs[&id].origin.is_operator()).cloned()
    else {
        return;
    };
    let (text, files) = outgoing::with_proposal(cx, id);
    let request = prompts::proposals::request(cx, &cx.runs[&id], &proposal.of, &text);
    let subject = subject_of(id, proposal.of.noun());
    put(cx, id, Ask { subject, request, files, choices: choices::of_approval(id), on_reply: None });
}

/// The run's id alone is the subject of its pause.
pub(super) fn subject_of(run: RunId, noun: &str) -> String {
    format!("{run} {noun}")
}

struct Ask {
    subject: String,
    request: notices::Request,
    files: Vec<OutFile>,
    choices: Vec<Choice>,
    on_reply: Option<Act>,
}

fn put<'a>(
    cx: &mut impl Notifies<'a>,
    run: RunId,
    Ask { subject, request, mut files, mut choices, on_reply }: Ask,
) {
    let run = &cx.runs[&run];
    let abilities = cx.config.platforms.of(&run.origin);
    let notices::Request { mut pages, heading, closing } = request;
    choices.truncate(abilities.buttons);
    let room = abilities.post_chars.map_or(FACE_CHARS, |most| FACE_CHARS.min(most / 2));
    let is_short = |page: &String| !is_longer_than(page, room) && page.lines().count() <= FACE_LINES;
    let is_interactive = abilities.edits || abilities.buttons > 0;
    if is_interactive && !matches!(&pages[..], [only] if is_short(only)) {
        pages.push(heading);
    }
    let kept = pages.last().cloned();
    pages.last_mut().into_iter().for_each(|last| *last += &format!("\n\n{closing}"));
    // The first has the files.
    let post = |text: &String| {
        question(run, text).about(Some(subject.clone())).with_files(std::mem::take(&mut files))
    };
    let posts = Vec::from_iter(pages.iter().map(post));
    if is_interactive {
        let (to, can_edit) = (run.origin.clone(), abilities.edits);
        cx.offer(Terms { subject, to, kept, can_edit, choices, on_reply }, posts);
    } else {
        posts.into_iter().for_each(|draft| cx.post(draft));
    }
}

pub(super) fn ask_to_go_on<'a>(cx: &mut impl Notifies<'a>, id: RunId) {
    let run = &cx.runs[&id];
    let (tally, why) = (notices::tally(cx, id), prompts::halt_of(cx, run));
    let text = format!("{} {id}: {tally} {}", run.team, why.unwrap_or_default());
    let (draft, to) = (question(run, &text), run.origin.clone());
    let mut choices = choices::of_pause(id);
    let abilities = cx.config.platforms.of(&to);
    let can_edit = abilities.edits;
    choices.truncate(abilities.buttons);
    if !choices.is_empty() {
        cx.offer(
            Terms { subject: id.to_string(), to, kept: Some(text), can_edit, choices, on_reply: None },
            vec![draft],
        );
    } else if !to.is_operator() {
        cx.post(draft);
    }
}

/// Takes back a question that was settled some other way than from its post.
pub(super) fn stop_asking<'a>(cx: &mut impl Notifies<'a>, run: RunId, subject: &str) {
    cx.withdraw_question(run, subject);
    withdraw(cx, subject);
}

/// A wait or a pause can end with no event of its own.
pub(crate) fn withdraw_settled_offers<'a>(cx: &mut impl Notifies<'a>) {
    let tasks = cx.tasks.touched().filter(|task| !cx.tasks.by().for_person.contains(&task.run, &task.id));
    let runs = cx.runs.touched().filter(|run| cx.runs.get(&run.id).and_then(Run::paused_since).is_none());
    let settled = tasks.map(|task| task.id.to_string()).chain(runs.map(|run| run.id.to_string()));
    for subject in Vec::from_iter(settled.filter(|subject| cx.outbox().has_offer(subject))) {
        withdraw(cx, &subject);
    }
}

fn withdraw<'a>(cx: &mut impl Notifies<'a>, subject: &str) {
    let news = matches!(cx.journal.author, Author::Person).then_some(choices::SETTLED);
    cx.withdraw_offer(subject, news);
}

fn question(run: &Run, text: &str) -> Draft {
    Draft::of_run(NoticeKind::Question, run.team.clone(), run.id.to_string(), run.origin.clone(), text)
}
