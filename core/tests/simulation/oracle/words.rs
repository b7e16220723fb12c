//! Follows what members say and are told: no words are lost, and no instruction is missed.

use std::collections::{BTreeMap, BTreeSet};

use troupe_core::view::TaskStatus::{self, Completed, InReview, Working};
use troupe_core::{Effect, Request, TurnOutcome};

use super::Step;
use super::tasks::Tasks;
use crate::coverage::Coverage;
use crate::host::WORDS;

#[derive(Default)]
pub(super) struct Words {
    /// By run.
    instructions: BTreeMap<String, Vec<String>>,
    /// Each session, and an instruction that it was shown.
    shown: BTreeSet<(String, String)>,
    /// The session of each turn that is under way, and the task that it was woken for.
    turns: BTreeMap<String, (String, Option<String>)>,
    /// Before this step: each task's status, its worker, and whether words were awaited for it.
    before: BTreeMap<String, (TaskStatus, Option<String>, bool)>,
}

impl Words {
    pub fn hear(&mut self, tasks: &Tasks) {
        let live = tasks.all().filter(|task| task.status == Working || task.awaits_words);
        self.before = live
            .map(|task| (task.id.clone(), (task.status, task.worker.clone(), task.awaits_words)))
            .collect();
    }

    pub fn watch(&mut self, step: &Step<'_>, tasks: &Tasks, coverage: &mut Coverage) {
        // A deadline's changes cannot be told from the request's.
        if !step.was_due && step.request().is_some() {
            self.judge_hand_ins(step, tasks, coverage);
            self.judge_turn_end(step, tasks, coverage);
        }
        self.judge_reply(step, tasks, coverage);
        for effect in &step.outcome.effects {
            match effect {
                Effect::Wake { id, run, task, session, message, .. } => {
                    self.turns.insert(id.clone(), (session.clone(), task.clone()));
                    for text in self.instructions.get(run).into_iter().flatten() {
                        require!(
                            message.contains(text),
                            "every briefing has the instructions",
                            "{id} lacks {text}"
                        );
                        self.shown.insert((session.clone(), text.clone()));
                    }
                }
                Effect::Abort { id, .. } => drop(self.turns.remove(id)),
                _ => {}
            }
        }
        if let Some(Request::TurnEnded { id, .. }) = step.request() {
            self.turns.remove(id);
        }
        for entry in step.log().filter(|entry| entry.kind == "run_instructed") {
            let run = entry.run.clone().expect("it is in a run");
            self.instructions.entry(run).or_default().push(entry.description.clone());
        }
    }

    fn judge_hand_ins(&self, step: &Step<'_>, tasks: &Tasks, coverage: &mut Coverage) {
        for (id, (before, worker, _)) in &self.before {
            let task = &tasks.by_id[id];
            if *before != Working
                || !task.is_for_member
                || task.is_waived
                || !matches!(task.status, InReview | Completed)
            {
                continue;
            }
            for text in self.instructions.get(&task.run).into_iter().flatten() {
                let is_seen = worker
                    .as_ref()
                    .is_some_and(|session| self.shown.contains(&(session.clone(), text.clone())));
                require!(is_seen, "nothing is handed in before an instruction is seen", "{id} missed {text}");
            }
            if let Some(Request::TurnEnded { outcome, text, .. }) = step.request() {
                require!(
                    *outcome == TurnOutcome::Ok && (text == WORDS || text.starts_with(r#"{"list":"#)),
                    "only an answer is a result",
                    "{id}: {text}"
                );
                coverage.note("reply handed in");
            }
        }
    }

    fn judge_turn_end(&self, step: &Step<'_>, tasks: &Tasks, coverage: &mut Coverage) {
        let Some(Request::TurnEnded { id, outcome: TurnOutcome::Ok, text, .. }) = step.request() else {
            return;
        };
        let Some((session, Some(task))) = self.turns.get(id).filter(|_| text == WORDS) else { return };
        let Some((_, _, was_awaited)) =
            self.before.get(task).filter(|(_, worker, _)| worker.as_ref() == Some(session))
        else {
            return;
        };
        let row = tasks.rows.get(task);
        let is_result =
            row.is_some_and(|row| row.result.as_ref().is_some_and(|result| result.contains(WORDS)));
        let is_kept = row.is_some_and(|row| row.said.iter().any(|words| words == WORDS));
        require!(is_result || is_kept, "no words are lost", "{task} lacks those of {id}");
        coverage.note_if(is_kept, "words kept");
        coverage.note_if(*was_awaited, "late words taken");
    }

    fn judge_reply(&mut self, step: &Step<'_>, tasks: &Tasks, coverage: &mut Coverage) {
        let Some((origin, _, reply)) = step.accepted_call() else { return };
        let Some(session) = &origin.session else { return };
        for item in reply["unread"].as_array().into_iter().flatten() {
            coverage.note("hand-in put off");
            self.shown.insert((session.clone(), item["message"].as_str().expect("it is a text").to_owned()));
        }
        if reply["ends_turn"] == true && reply["run_id"].is_null() {
            coverage.note("call ends a turn");
            let own =
                self.turns.values().filter(|(own, _)| own == session).filter_map(|(_, task)| task.as_ref());
            let is_awaited = own
                .filter_map(|id| tasks.by_id.get(id))
                .any(|task| task.awaits_words && task.worker.as_ref() == Some(session));
            require!(
                !is_awaited && reply["unread"].is_null(),
                "no turn is ended with words to come",
                "{reply}"
            );
        }
    }
}
