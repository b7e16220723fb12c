//! Posts a run's progress, its questions and its result.

use std::collections::BTreeMap;

use serde_json::json;

use crate::base::ids::{RunId, TaskId};
use crate::base::text::{clip, is_longer_than};
use crate::protocol::{NoticeKind, Origin};
use crate::store::outbox::Draft;
use crate::teams::config::NotifyLevel;
use crate::teams::context::{Context, Event};
use crate::teams::prompts::{self, costs, hand_over, notices};
use crate::teams::runs::Run;
use crate::teams::tasks::{Status, TaskEvent, Waiting};

const PROGRESS_CHARS: usize = 3500;

/// What this folder may change.
pub(crate) trait Notifies<'a>: Context<'a> {
    fn post(&mut self, draft: Draft);
    fn withdraw_question(&mut self, run: RunId, task: TaskId);
    fn progress_mut(&mut self) -> &mut Progress;
}

/// The sentences of one request's progress notices. A run gets one notice for them all.
#[derive(Default)]
pub(crate) struct Progress(BTreeMap<RunId, Vec<String>>);

pub(crate) fn notify<'a>(cx: &mut impl Notifies<'a>, event: &Event) {
    if let Some((run, level, sentence)) = prompts::progress_in(cx, event)
        && cx.can_move(run)
        // A scheduled run may turn out to have nothing to say.
        && (cx.runs[&run].occasion.is_none() || level == NotifyLevel::Result)
        && cx.team_of(run).notify >= level
    {
        cx.progress_mut().0.entry(run).or_default().push(sentence);
    }
    match *event {
        Event::Task(TaskEvent::PersonAsked { id, ref instead_of }) => {
            ask_person(cx, id, instead_of.as_deref())
        }
        Event::Task(TaskEvent::WaitEnded { id, waiting: Waiting::Person }) => {
            cx.withdraw_question(cx.task(id).run, id)
        }
        Event::ResultReady(run) if !prompts::has_nothing_to_report(cx, run) => {
            let text = prompts::ending_notice(cx, run);
            post(cx, run, None, NoticeKind::Result, &text);
        }
        Event::Paused(run) => {
            let (tally, why) =
                (notices::tally(&cx.tasks.by().counts(run)), prompts::halt_of(cx, &cx.runs[&run]));
            post_sentence(cx, run, NoticeKind::Question, &format!("{tally} {}", why.unwrap_or_default()));
        }
        Event::BudgetHasRoom(run) => {
            post_sentence(cx, run, NoticeKind::Progress, "Its budget has room again, and it goes on.");
        }
        Event::BudgetRunsLow { run, ref team, ref to, ref gauge } => {
            let text = costs::warning(cx, to, team, gauge);
            cx.journal_mut().log(team, "budget_warning", run, &text, json!({ "run_id": run }));
            post_apart(cx, format!("budget:{run}"), to, &format!("{team} {run}: {text}"));
        }
        Event::ProviderAwaited { run, ref supply } => {
            let sentence = prompts::provider_awaited(cx, &cx.runs[&run], &cx.outages[supply]);
            post_sentence(cx, run, NoticeKind::Progress, &sentence);
        }
        Event::ScheduleNews { ref name, ref to, ref text } => {
            post_apart(cx, format!("schedule:{name}"), to, &format!("Schedule {name}: {text}"));
        }
        Event::HeldUp { run, ref member } => {
            let sentence = notices::held(&cx.runs[&run].team, member);
            post_sentence(cx, run, NoticeKind::Question, &sentence);
        }
        Event::GitBlocked { run, ref cause } => {
            post_sentence(cx, run, NoticeKind::Question, &hand_over::obstacle(cause));
        }
        Event::StashLost { run, ref commits } if cx.runs.is_working(run) => {
            post_sentence(cx, run, NoticeKind::Progress, &hand_over::stash_loss(commits));
        }
        Event::ShippingEnded { run, ref team, ref to, ref text } if !to.is_operator() => {
            let text = format!("{team} {run}: {text}");
            cx.post(Draft::of_run(NoticeKind::Result, team.clone(), run.to_string(), (**to).clone(), &text));
        }
        Event::ConfigAwaited(run) => {
            post_sentence(cx, run, NoticeKind::Question, &notices::awaits_config(run))
        }
        Event::ConfigRestored(run) => {
            post_sentence(cx, run, NoticeKind::Progress, "The config is fixed, and the run goes on.");
        }
        _ => {}
    }
}

/// Posts what this request has to report.
pub(crate) fn post_progress<'a>(cx: &mut impl Notifies<'a>) {
    for (run, sentences) in std::mem::take(&mut cx.progress_mut().0) {
        // A run that has just ended has said it all in its result.
        if cx.runs.is_working(run) {
            let news = sentences.join(" ").replace("\n ", "\n");
            let mut text = clip(&news, PROGRESS_CHARS).trim_end().to_owned();
            if is_longer_than(&news, PROGRESS_CHARS) {
                text += &format!("\n/team status {run} has the board.");
            }
            post_sentence(cx, run, NoticeKind::Progress, &text);
        }
    }
}

fn ask_person<'a>(cx: &mut impl Notifies<'a>, id: TaskId, instead_of: Option<&str>) {
    let task = cx.task(id);
    let run = &cx.runs[&task.run];
    let (run_id, account) = (run.id, prompts::account(cx, run, task));
    let texts = match task.status {
        Status::InReview => notices::approval(run, task, &account, instead_of),
        _ => notices::question(run, task, &account),
    };
    texts.iter().for_each(|text| post(cx, run_id, Some(id), NoticeKind::Question, text));
}

fn post_sentence<'a>(cx: &mut impl Notifies<'a>, run: RunId, kind: NoticeKind, sentence: &str) {
    let text = format!("{} {run}: {sentence}", cx.runs[&run].team);
    post(cx, run, None, kind, &text);
}

/// Posts what is still worth reading when its run has ended, or has no run.
fn post_apart<'a>(cx: &mut impl Notifies<'a>, about: String, to: &Origin, text: &str) {
    if !to.is_operator() {
        cx.post(Draft::of_message(about, to.clone(), text));
    }
}

/// Posts in the conversation that started the run. A terminal has none, and follows the views instead.
fn post<'a>(cx: &mut impl Notifies<'a>, run: RunId, about: Option<TaskId>, kind: NoticeKind, text: &str) {
    let Run { team, origin, .. } = &cx.runs[&run];
    if !origin.is_operator() {
        cx.post(
            Draft::of_run(kind, team.clone(), run.to_string(), origin.clone(), text)
                .about(about.map(String::from)),
        );
    }
}
