//! What may keep a run from its turns: a queue, a budget in dollars, an outage, or a wait that a member declared.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use troupe_core::{Effect, Request, Timestamp, WakeReason};

use super::Step;

#[derive(Default)]
pub struct Limits {
    /// The runs that have not ended, and their teams.
    live: BTreeMap<String, String>,
    queued: BTreeSet<String>,
    /// The run of each turn that has yet to be reported.
    unpaid: BTreeMap<String, String>,
    /// What each run has cost since a person last let it go on, in cents.
    cents: BTreeMap<String, u64>,
    paused: BTreeSet<String>,
    asleep_until: BTreeMap<String, Timestamp>,
    has_had_outage: bool,
}

impl Limits {
    pub fn is_queued(&self, run: &str) -> bool {
        self.queued.contains(run)
    }

    /// Whether it is certain that none of these holds the run.
    pub fn hold_nothing_in(&self, run: &str, team: &Value) -> bool {
        let budget = &team["workflow"]["budget"];
        !self.has_had_outage
            && !self.queued.contains(run)
            && !self.paused.contains(run)
            && budget["max_usd"].is_null()
            && budget["per_day"].is_null()
    }

    pub fn judge(&mut self, step: &Step<'_>) {
        if let Some(Request::TurnEnded { id, usd, .. }) = step.request()
            && let Some(run) = self.unpaid.remove(id)
        {
            *self.cents.entry(run).or_default() += cents(usd.unwrap_or(0.0));
        }
        self.read_log(step);
        step.outcome.effects.iter().for_each(|effect| self.judge_wake(effect, step));
        for run in &self.queued {
            let team = &self.live[run];
            let is_needless = !step.team(team).is_null() && self.has_place(team, step);
            require!(!is_needless, "a run is queued only while its team has no place", "{run}");
        }
    }

    fn has_place(&self, team: &str, step: &Step<'_>) -> bool {
        let working = self.live.iter().filter(|(run, its)| *its == team && !self.queued.contains(*run));
        step.team(team)["max_runs"].as_u64().is_none_or(|most| (working.count() as u64) < most)
    }

    fn read_log(&mut self, step: &Step<'_>) {
        for entry in step.log() {
            let id = entry.target_id.clone().unwrap_or_default();
            match entry.kind.as_str() {
                "run_started" => {
                    let is_behind = self.queued.iter().any(|run| self.live[run] == entry.team);
                    if is_behind || !self.has_place(&entry.team, step) {
                        self.queued.insert(id.clone());
                    }
                    self.live.insert(id, entry.team.clone());
                }
                "place_given" => {
                    let first = self.queued.iter().find(|run| self.live[*run] == entry.team);
                    let is_due = first == Some(&id) && self.has_place(&entry.team, step);
                    require!(is_due, "queued runs begin in order, within max_runs", "{id}");
                    self.queued.remove(&id);
                }
                "run_instructed" | "run_shipped" => {}
                kind if kind.starts_with("run_") => {
                    self.live.remove(&id);
                    self.queued.remove(&id);
                }
                "restarts_paused" => self.paused.extend([id]),
                "pause_lifted" => {
                    self.paused.remove(&id);
                    self.cents.remove(&id);
                }
                "provider_unavailable" => self.has_had_outage = true,
                "task_waits" => {
                    let seconds = step.accepted_call().and_then(|(_, args, _)| args["wait_seconds"].as_u64());
                    self.asleep_until.insert(id, step.now.plus(seconds.expect("a call asked for it") * 1000));
                }
                // A manager's note ends a wait.
                "task_updated" => drop(self.asleep_until.remove(&id)),
                _ => {}
            }
        }
    }

    fn judge_wake(&mut self, effect: &Effect, step: &Step<'_>) {
        let Effect::Wake { id, to, run, task, reason, .. } = effect else { return };
        let Some((team, _)) = to.split_once('/') else { return };
        self.unpaid.insert(id.clone(), run.clone());
        require!(!self.queued.contains(run), "a queued run takes no turn", "{id}");
        require!(!self.paused.contains(run), "a paused run takes no turn", "{id}");
        let most = step.team(team)["workflow"]["budget"]["max_usd"].as_f64().map(cents);
        let is_spent = most.is_some_and(|most| self.cents.get(run).is_some_and(|spent| *spent >= most));
        // A deadline may start a turn before the report that found it overdue is counted.
        require!(!is_spent || step.was_due, "a run keeps to max_usd", "{id}");
        let until = task.as_ref().and_then(|task| self.asleep_until.remove(task));
        let is_early = *reason == WakeReason::WaitOver && until.is_some_and(|until| step.now < until);
        require!(!is_early, "a declared wait is kept", "{id}");
    }
}

fn cents(usd: f64) -> u64 {
    (usd * 100.0).round() as u64
}
