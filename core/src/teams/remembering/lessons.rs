//! Captures what a team learns as its tasks end.

use serde_json::json;

use crate::base::ids::TaskId;
use crate::base::name::Name;
use crate::base::text::{Text, is_longer_than, one_line};
use crate::protocol::teams::tasks::LearningCategory;
use crate::teams::context::{Event, WritesLearnings};
use crate::teams::memory::{AUTOMATIC_CONFIDENCE, Learning, LearningSource, STATED_CHARS};
use crate::teams::tasks::{Status, TaskEvent};

/// A shorter result is a status word, and teaches nothing.
const RESULT_WORTH_KEEPING_CHARS: usize = 50;

pub(crate) struct Lesson<'l> {
    pub content: &'l str,
    pub category: LearningCategory,
    pub confidence: f64,
    pub source: LearningSource,
}

impl<'l> Lesson<'l> {
    fn automatic(content: &'l str, category: LearningCategory, source: LearningSource) -> Self {
        Self { content, category, confidence: AUTOMATIC_CONFIDENCE, source }
    }
}

pub(crate) fn learn_from<'a>(cx: &mut impl WritesLearnings<'a>, event: &Event) {
    forget_outdated(cx, event);
    // One item's result says nothing about another's, and a command learns nothing.
    let teaches = |id: TaskId| cx.task(id).is_for_member() && cx.task(id).whole().is_none();
    match *event {
        Event::Task(TaskEvent::Moved { id, to: Status::Completed, .. } | TaskEvent::ResultArrived(id))
            if teaches(id) =>
        {
            learn_from_result(cx, id);
        }
        Event::Task(TaskEvent::TaughtByFailure(id)) if teaches(id) => {
            let cause = cx.task(id).message.clone().unwrap_or_default();
            learn(cx, id, &Lesson::automatic(&cause, LearningCategory::Failure, LearningSource::Failure));
        }
        Event::RunOpening(ref team) => forget_ended_runs(cx, team),
        Event::RunEnded { run, .. } => {
            if let Some(team) = cx.configured_team_of(run) {
                let run = cx.runs[&run].clone();
                cx.learnings_mut().consolidate(team, &run);
            }
        }
        _ => {}
    }
}

pub(crate) fn learn<'a>(cx: &mut impl WritesLearnings<'a>, id: TaskId, lesson: &Lesson<'_>) {
    let Lesson { content, category, confidence, source } = *lesson;
    let content = one_line(content, if source == LearningSource::Result { 200 } else { STATED_CHARS });
    let serial = cx.journal_mut().next_serial();
    let task = cx.task(id);
    let (run, team) = (task.run, cx.runs[&task.run].team.clone());
    let learning = Learning {
        serial,
        team: team.clone(),
        run,
        home: cx.runs[&run].home(),
        task: id,
        category,
        content: content.as_str().into(),
        subject: one_line(&task.description, 200).into(),
        confidence,
        source,
        imported_key: None,
        words: Default::default(),
    };
    let mut details = json!({ "run_id": run, "category": category });
    if let Some(key) = cx.learnings_mut().add(learning) {
        details["replaces"] = key.into();
    }
    cx.journal_mut().log(&team, "learning_captured", id, &content, details);
}

/// Keeps the start of a result, unless the member stated a lesson of its own.
fn learn_from_result<'a>(cx: &mut impl WritesLearnings<'a>, id: TaskId) {
    let task = cx.task(id);
    let is_own_lesson = |old: &Learning| old.task == id && old.source == LearningSource::Stated;
    let is_stated = cx.learnings.of_team(&cx.runs[&task.run].team).any(is_own_lesson);
    let is_worth_keeping = |result: &Text| !is_stated && is_longer_than(result, RESULT_WORTH_KEEPING_CHARS);
    if let Some(result) = task.result.clone().filter(is_worth_keeping) {
        learn(cx, id, &Lesson::automatic(&result, LearningCategory::Insight, LearningSource::Result));
    }
}

/// A failure that is mended is no longer taught, and nor is a result that is being redone.
fn forget_outdated<'a>(cx: &mut impl WritesLearnings<'a>, event: &Event) {
    let Event::Task(TaskEvent::Moved { id, from, to, .. }) = *event else { return };
    let task = cx.task(id);
    let source = match (from, to) {
        (_, Status::Completed) if task.submitted_by.is_some() && !task.flow.is_skipped => {
            LearningSource::Failure
        }
        (Status::Completed, _) => LearningSource::Result,
        _ => return,
    };
    let is_outdated =
        |old: &&Learning| old.source == source && (old.task == id || task.earlier_ids.contains(&old.task));
    let outdated = cx.learnings.of_team(&cx.runs[&task.run].team).filter(is_outdated);
    for serial in Vec::from_iter(outdated.map(|old| old.serial)) {
        cx.learnings_mut().remove(serial);
    }
}

/// Applies `retention: "current-run"`.
fn forget_ended_runs<'a>(cx: &mut impl WritesLearnings<'a>, team: &Name) {
    if cx.config.teams.get(team).is_some_and(|team| !team.knowledge.across_runs) {
        let past = cx.learnings.of_team(team).filter(|learning| !cx.runs.is_working(learning.run));
        for serial in Vec::from_iter(past.map(|learning| learning.serial)) {
            cx.learnings_mut().remove(serial);
        }
    }
}
