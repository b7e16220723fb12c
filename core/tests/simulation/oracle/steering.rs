//! Holds a run to what a person has paused, skipped or is to approve.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use troupe_core::storage::{Activity, Change};
use troupe_core::{Effect, Request};

use super::Step;
use super::tasks::Tasks;
use crate::coverage::Coverage;

#[derive(Default)]
pub struct Steering {
    /// Each run whose plan has to be approved, with its team.
    unapproved_plans: BTreeMap<String, String>,
    paused: BTreeSet<String>,
    /// By run: the notice that asks for an approval which is still wanted.
    pub(super) requests: BTreeMap<String, u64>,
}

fn asks_for(step: &Step<'_>, team: &str, what: &str) -> bool {
    step.team(team)["workflow"]["approve"].as_array().is_some_and(|all| all.iter().any(|it| it == what))
}

impl Step<'_> {
    /// The id that follows one of these verbs, in a command that was taken.
    pub(super) fn subject_of(&self, verbs: &[&str]) -> Option<&str> {
        let Some(Request::Command { args, .. }) = self.request().filter(|_| self.outcome.reply.is_ok())
        else {
            return None;
        };
        let mut words = args.split(' ');
        words.next().filter(|verb| verbs.contains(verb)).and(words.next())
    }

    /// The run that a run which starts in this step goes on from.
    pub(super) fn earlier_run(&self, tasks: &Tasks) -> Option<String> {
        let id = self.subject_of(&["resume", "redo", "skip"])?;
        Some(tasks.by_id.get(id).map_or(id, |task| &task.run).to_owned())
    }

    /// Whether a person has taken work back to its start.
    pub(super) fn reopens_work(&self) -> bool {
        self.subject_of(&["redo", "skip"]).is_some()
            || self.subject_of(&["reject"]).is_some_and(|id| id.starts_with('r'))
    }
}

impl Steering {
    pub fn is_paused(&self, run: &str) -> bool {
        self.paused.contains(run)
    }

    pub fn request_in(&self, run: &str) -> Option<u64> {
        self.requests.get(run).copied()
    }

    pub(super) fn holds(&self, run: &str) -> bool {
        self.is_paused(run) || self.unapproved_plans.contains_key(run)
    }

    pub(super) fn read(&mut self, entry: &Activity, step: &Step<'_>, tasks: &Tasks, coverage: &mut Coverage) {
        let Some(run) = &entry.run else { return };
        match entry.kind.as_str() {
            "run_started" if asks_for(step, &entry.team, "plan") => {
                let is_approved = |old: String| {
                    !self.unapproved_plans.contains_key(&old) && tasks.of(&old).next().is_some()
                };
                if !step.earlier_run(tasks).is_some_and(is_approved) {
                    self.unapproved_plans.insert(run.clone(), entry.team.clone());
                }
            }
            "person_paused" => drop(self.paused.insert(run.clone())),
            "pause_lifted" | "restarts_paused" => drop(self.paused.remove(run)),
            "approval_given" if entry.description.contains("its plan") => {
                coverage.note("plan approved");
                self.unapproved_plans.remove(run);
            }
            "run_completed" if asks_for(step, &entry.team, "result") => {
                let was_asked = self.requests.contains_key(run) || step.was_due;
                require!(
                    was_asked && step.subject_of(&["approve"]) == Some(run),
                    "no result passes unapproved",
                    "{run}"
                );
                coverage.note("result approved");
            }
            _ => {}
        }
    }

    /// A request stands for as long as the stored run has it open.
    pub(super) fn drop_settled_requests(&mut self, step: &Step<'_>) {
        for (run, row) in step.run_rows() {
            let is_renewed =
                step.log().any(|it| it.kind == "approval_requested" && it.run.as_ref() == Some(&run));
            if is_renewed || row["proposal"].is_null() || !row["proposal"]["feedback"].is_null() {
                self.requests.remove(&run);
            }
        }
    }

    pub(super) fn watch(
        &mut self,
        step: &Step<'_>,
        tasks: &Tasks,
        working: &[&String],
        coverage: &mut Coverage,
    ) {
        let has_gone_on = |run: &String, team: &String| {
            working.contains(&run) && !step.team(team).is_null() && !asks_for(step, team, "plan")
        };
        self.unapproved_plans.retain(|run, team| !has_gone_on(run, team));
        for effect in &step.outcome.effects {
            let (run, is_work) = match effect {
                Effect::Wake { run, task, .. } => (run, task.is_some()),
                Effect::Check { task, given: Some(_), .. } => (&tasks.by_id[task].run, true),
                _ => continue,
            };
            require!(
                !is_work || !self.unapproved_plans.contains_key(run),
                "no work starts before its plan is approved",
                "{effect:?}"
            );
            // A deadline may start a turn before the command that found it overdue.
            require!(!self.is_paused(run) || step.was_due, "a paused run starts nothing", "{effect:?}");
        }
        for (run, row) in step.run_rows().filter(|(_, row)| row["end"]["status"] == "COMPLETED") {
            let result = row["end"]["result"].to_string();
            let skipped = tasks
                .of(&run)
                .filter(|task| task.is_waived && task.item.as_ref().is_none_or(|it| it.position.is_some()));
            for task in skipped.take(5) {
                require!(result.contains(&task.id), "a result says what is missing", "{}: {result}", task.id);
                coverage.note("result names a gap");
            }
        }
    }
}

impl Step<'_> {
    /// The runs that this step stores.
    fn run_rows(&self) -> impl Iterator<Item = (String, Value)> {
        self.outcome.changes.iter().filter_map(|change| {
            let (Change::Put(record) | Change::Archive(record)) = change else { return None };
            let row: Value =
                serde_json::from_str(Some(&record.body).filter(|_| record.kind == "run")?).ok()?;
            Some((record.key.clone(), row))
        })
    }
}
