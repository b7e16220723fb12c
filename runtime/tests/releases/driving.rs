//! The work that a release left under way is taken to its end.

use std::time::Duration;

use troupe_core::view::{Need, Run, RunStatus, TaskStatus};
use troupe_core::{CheckOutcome, Effect, Origin, TurnOutcome, calls};
use troupe_runtime::Simulation;

use crate::releases;

fn runs(sim: &mut Simulation) -> Vec<Run> {
    sim.call(calls::runs().limit(1000)).unwrap().runs
}

/// Does what any turn may be for. What this one is not for is refused, and changes nothing.
fn take_turn(sim: &mut Simulation, member: &Origin, run: &str, task: Option<&str>) {
    if let Some(task) = task {
        return drop(sim.call(calls::complete_task(member, task, "Done after the upgrade.")));
    }
    for task in sim.call(calls::tasks(run)).unwrap().tasks {
        let next = match task.status {
            TaskStatus::Failed => TaskStatus::Pending,
            TaskStatus::InputRequired => TaskStatus::Working,
            _ => continue,
        };
        sim.call(calls::update_task(member, &task.id).status(next).message("Go on.")).ok();
    }
    sim.call(calls::complete_run(member, "Done after the upgrade.")).ok();
}

fn carry_out(sim: &mut Simulation, effect: Effect, posted: &mut Vec<String>) {
    match effect {
        Effect::Wake { id, to, run, task, agent, session, .. } => {
            if !to.starts_with("agent:") {
                take_turn(sim, &Origin::agent(agent).in_session(session), &run, task.as_deref());
            }
            sim.call(calls::turn_ended(&id, TurnOutcome::Ok, "Done after the upgrade.", 1)).unwrap();
        }
        Effect::Check { id, .. } => {
            sim.call(calls::check_ended(&id, CheckOutcome::Passed, "")).unwrap();
        }
        Effect::Git { id, .. } => sim.end_git(&id).unwrap(),
        Effect::Notify { text, .. } | Effect::Post { text, .. } => posted.push(text),
        _ => {}
    }
}

fn meet_needs(sim: &mut Simulation) {
    for run in runs(sim) {
        for need in run.needs {
            let words = match need {
                // A member takes any answer, and a command that was cut off takes this one.
                Need::Answer { task, .. } => format!("answer {task} again"),
                Need::Approval { task, .. } => format!("approve {task}"),
                Need::Plan { .. } | Need::Result { .. } => format!("approve {}", run.id),
                Need::Resume { .. } => format!("resume {}", run.id),
                // Troupe tries again by itself.
                Need::Git { .. } => continue,
                Need::Start { member, .. } => format!("start {}/{member}", run.team),
                other => panic!("Nothing here meets {other:?}."),
            };
            sim.call(calls::command(&sim.requester(), "team", &words, true)).unwrap();
        }
    }
}

/// Gives what was posted.
fn work_to_the_end(sim: &mut Simulation) -> Vec<String> {
    let mut posted = Vec::new();
    for _ in 0..200 {
        let effects = sim.take_effects();
        if effects.is_empty() {
            let has_runs = runs(sim).iter().any(|run| run.status == RunStatus::Working);
            if !has_runs && sim.call(calls::chats()).unwrap().chains.is_empty() {
                return posted;
            }
            meet_needs(sim);
            sim.advance(Duration::from_secs(if has_runs { 10 } else { 600 })).unwrap();
        }
        effects.into_iter().for_each(|effect| carry_out(sim, effect, &mut posted));
    }
    panic!("The work does not end: {:#?}", sim.call(calls::runs().status(RunStatus::Working)));
}

#[test]
fn runs_complete_chains_end_and_what_was_unsent_is_posted() {
    for release in releases() {
        let folder = release.copy();
        let mut sim = Simulation::open(release.config(), Some(folder.path())).unwrap();
        let before = runs(&mut sim);
        let fresh = sim.start("dev", "A goal after the upgrade").unwrap();
        assert!(before.iter().all(|run| run.id != fresh));

        let posted = work_to_the_end(&mut sim);
        for Run { id, status, .. } in &before {
            let expected = if *status == RunStatus::Working { RunStatus::Completed } else { *status };
            let run = sim.call(calls::run(id)).unwrap();
            assert_eq!(run.status, expected, "{}: {run:#?}", release.name());
        }
        assert!(before.iter().filter(|run| run.status == RunStatus::Working).count() > 10);
        for text in release.lines("reads.jsonl")[0]["unsent"].as_array().unwrap() {
            assert!(posted.iter().any(|post| post == text), "{}: {text} was not posted", release.name());
        }
    }
}
