//! The gateway: it carries out the engine's effects, keeps the time, and sometimes crashes.

use std::collections::BTreeMap;

use troupe_core::view::{Need, Run};
use troupe_core::{Effect, Request, calls};

use super::commands::{Check, GitWork};
use super::person;
use super::record::{Ending, Span};
use super::scene::Scene;
use super::turns::Turn;
use crate::rehearse::assumptions::PERSON_SECONDS;

const DOWNTIME_MS: u64 = 30_000;
/// With no limit on rounds, or a provider that never recovers, a run need not end.
const STEPS_PER_TASK: usize = 150;

enum Job {
    Turn(Box<Turn>),
    Check(Check),
    Git(GitWork),
    Person(Need),
}

impl Job {
    fn id(&self) -> Option<&str> {
        match self {
            Self::Turn(turn) => Some(&turn.id),
            Self::Check(Check { id, .. }) | Self::Git(GitWork { id, .. }) => Some(id),
            Self::Person(_) => None,
        }
    }
}

#[derive(Default)]
struct Host {
    /// By when each is next due, and then by the order in which they began. Each has the time of its start.
    jobs: BTreeMap<(u64, u64), (u64, Job)>,
    begun: u64,
    crash_at_ms: Option<u64>,
    /// What the run waits for a person to do.
    needs: Vec<Need>,
}

/// Plays until the run has ended, or cannot be expected to.
pub(super) fn carry_on(scene: &mut Scene<'_>) {
    let (mut host, mut steps) = (Host::default(), 0);
    while scene.record.ending == Ending::Unfinished {
        host.carry_out_effects(scene);
        host.call_person(scene);
        steps += 1;
        if steps > STEPS_PER_TASK * (scene.tasks.len() + 1) || !host.step(scene) {
            scene.record.elapsed_ms = scene.now_ms;
            break;
        }
    }
    for (from_ms, job) in std::mem::take(&mut host.jobs).into_values() {
        note_span(scene, from_ms, &job);
    }
}

impl Host {
    fn carry_out_effects(&mut self, scene: &mut Scene<'_>) {
        while let Some(effect) = scene.effects.pop_front() {
            match effect {
                Effect::Wake { id, to, reason, task, agent, session, .. } => {
                    let turn = Turn::begin(scene, id, &to, reason, task, (agent, session));
                    self.begin(scene, turn.next_stretch_ms(), Job::Turn(Box::new(turn)));
                }
                Effect::Check { id, task, timeout_ms, given, .. } => {
                    let check = Check::begin(scene, id, task, timeout_ms, given.is_some());
                    self.begin(scene, check.ms, Job::Check(check));
                }
                Effect::Git { id, job, .. } => {
                    let work = GitWork::begin(scene, id, job);
                    self.begin(scene, work.ms, Job::Git(work));
                }
                Effect::Abort { id, .. } | Effect::CancelCheck { id, .. } => self.stop(scene, &id),
                Effect::Notify { id, .. } => drop(scene.send(calls::notice_ended(&id, None))),
                // A git job that is no longer wanted ends all the same, and the rest are not about runs.
                _ => {}
            }
        }
    }

    fn begin(&mut self, scene: &mut Scene<'_>, ms: u64, job: Job) {
        if matches!(job, Job::Turn(_) | Job::Check(_)) && self.crash_at_ms.is_none() {
            self.crash_at_ms = scene.dice.crash_within(ms).map(|after| scene.now_ms + after);
        }
        self.begun += 1;
        self.jobs.insert((scene.now_ms + ms, self.begun), (scene.now_ms, job));
    }

    fn stop(&mut self, scene: &mut Scene<'_>, id: &str) {
        let key = self.jobs.iter().find(|(_, (_, job))| job.id() == Some(id)).map(|(key, _)| *key);
        let Some((from_ms, job)) = key.and_then(|key| self.jobs.remove(&key)) else { return };
        note_span(scene, from_ms, &job);
        if let Job::Turn(turn) = job {
            turn.abort(scene);
        }
    }

    fn call_person(&mut self, scene: &mut Scene<'_>) {
        let Ok(Run { needs, rounds, .. }) = scene.call(calls::run(&scene.run)) else { return };
        scene.record.rounds = rounds;
        self.jobs.retain(|_, (_, job)| !matches!(job, Job::Person(need) if !needs.contains(need)));
        for need in &needs {
            if !self.needs.contains(need) && person::is_called(scene, need) {
                self.begin(scene, PERSON_SECONDS * 1000, Job::Person(need.clone()));
            }
        }
        self.needs = needs;
    }

    /// Goes on to the next thing that happens. False if nothing ever will.
    fn step(&mut self, scene: &mut Scene<'_>) -> bool {
        let (deadline, due) = (scene.next_deadline_ms(), self.jobs.first_key_value().map(|((at, _), _)| *at));
        let Some(next) = [deadline, due, self.crash_at_ms].into_iter().flatten().min() else { return false };
        if self.jobs.values().any(|(_, job)| !matches!(job, Job::Person(_))) {
            scene.record.usage.working_ms += next.saturating_sub(scene.now_ms);
        }
        scene.now_ms = scene.now_ms.max(next);
        if deadline == Some(next) {
            scene.send(Request::Tick);
        } else if self.crash_at_ms == Some(next) {
            self.crash(scene);
        } else if let Some(((_, order), (from_ms, mut job))) = self.jobs.pop_first() {
            if let Job::Turn(turn) = &mut job
                && turn.goes_on(scene)
            {
                self.jobs.insert((scene.now_ms + turn.next_stretch_ms(), order), (from_ms, job));
                return true;
            }
            note_span(scene, from_ms, &job);
            match job {
                Job::Turn(turn) => turn.end(scene),
                Job::Check(check) => check.end(scene),
                Job::Git(work) => work.end(scene),
                Job::Person(need) => person::answer(scene, &need),
            }
        }
        true
    }

    fn crash(&mut self, scene: &mut Scene<'_>) {
        scene.tell("the gateway", |_| "crashes".to_owned());
        let (kept, lost): (BTreeMap<_, _>, _) = std::mem::take(&mut self.jobs)
            .into_iter()
            .partition(|(_, (_, job))| matches!(job, Job::Person(_)));
        lost.values().for_each(|(from_ms, job)| note_span(scene, *from_ms, job));
        (self.jobs, self.crash_at_ms) = (kept, None);
        // The clock is stored every few seconds in a real gateway, and here only when it is asked to be.
        scene.send(Request::Tick);
        scene.effects.clear();
        scene.now_ms += DOWNTIME_MS;
        scene.tell("the gateway", |_| "is back".to_owned());
        scene.restart();
    }
}

fn note_span(scene: &mut Scene<'_>, from_ms: u64, job: &Job) {
    if !scene.is_watched || from_ms == scene.now_ms {
        return;
    }
    let (who, what) = match job {
        Job::Turn(turn) => (turn.member.clone(), turn.title(scene)),
        Job::Check(check) => ("a command".to_owned(), check.title(scene)),
        Job::Git(_) => ("a command".to_owned(), "setup".to_owned()),
        Job::Person(need) => (person::WHO.to_owned(), person::title(scene, need)),
    };
    scene.record.spans.push(Span { from_ms, to_ms: scene.now_ms, who, what });
}
