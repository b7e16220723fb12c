//! Posts what a run's chat has to know of an event.

use serde_json::json;

use super::Notifies;
use super::addressing::{post, post_apart, post_sentence};
use super::asking::{ask_about_proposal, ask_person, ask_to_go_on, stop_asking, subject_of};
use super::progress::note_progress;
use crate::protocol::NoticeKind;
use crate::store::outbox::Draft;
use crate::teams::context::Event;
use crate::teams::outgoing;
use crate::teams::prompts::{self, costs, hand_over, notices};
use crate::teams::tasks::{TaskEvent, Waiting};

pub(crate) fn notify<'a>(cx: &mut impl Notifies<'a>, event: &Event) {
    note_progress(cx, event);
    match *event {
        Event::Task(TaskEvent::PersonAsked { id, ref instead_of }) => {
            ask_person(cx, id, instead_of.as_deref())
        }
        Event::Task(TaskEvent::WaitEnded { id, waiting: Waiting::Person }) => {
            stop_asking(cx, cx.task(id).run, &id.to_string())
        }
        Event::Proposed(run) => ask_about_proposal(cx, run),
        Event::ProposalClosed { run, noun } => stop_asking(cx, run, &subject_of(run, noun)),
        Event::ResultReady(run) if !prompts::has_nothing_to_report(cx, run) => {
            let (text, files) = outgoing::with_result(cx, run);
            post(cx, run, NoticeKind::Result, &text, files);
        }
        Event::Paused(run) => ask_to_go_on(cx, run),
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
