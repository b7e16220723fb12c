//! Runs a team with no OpenClaw. This program is the host: it carries out each effect, and plays the
//! members with plain functions where a real host would call a model.
//!
//! Run it with `cargo run --example drive_a_team -- STATE_FOLDER`.

use std::path::{Path, PathBuf};

use troupe_core::calls::{self, NewTask};
use troupe_core::settings::{Gate, Member, Settings, Team};
use troupe_core::view::{Run, TaskStatus};
use troupe_core::{Effect, NoticeKind, Origin, TurnOutcome, WakeReason};
use troupe_runtime::{Error, Service};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("Name a folder to keep the state in.")?);
    let run = drive(&folder, "never odd or even")?;
    println!("{} is {}: {}", run.id, run.status, run.result.unwrap_or_default());
    Ok(())
}

fn drive(folder: &Path, goal: &str) -> Result<Run, Error> {
    let team = Team::led_by("lead", "Looks at a phrase")
        .member("lead", Member::new("Plans and sums up"))
        .member("counter", Member::new("Counts words").skills(["count"]))
        .member("mirror", Member::new("Reverses text").skills(["reverse"]))
        .gate(TaskStatus::Completed, Gate::default().require_result(true));
    let (troupe, effects) = Service::open(folder, Settings::default().team("words", team).build()?)?;
    let ours = troupe.call(calls::start_run(&Origin::agent("app"), "words", goal))?.run;

    // The first effects may be those of a run that an earlier process left unfinished.
    for effect in effects {
        match effect {
            Effect::Wake { id, to, reason, run, task, agent, session, .. } => {
                println!("{to} is woken: {reason:?}");
                let member = Origin::agent(agent).in_session(session);
                let (outcome, words) = match take_turn(&troupe, &member, reason, &run, task) {
                    Ok(()) => (TurnOutcome::Ok, String::new()),
                    Err(error) => (TurnOutcome::Error, error.to_string()),
                };
                troupe.call(calls::turn_ended(&id, outcome, &words, 0))?;
            }
            Effect::Notify { id, kind, run, .. } => {
                troupe.call(calls::notice_ended(&id, None))?;
                if kind == NoticeKind::Result && run == ours {
                    break;
                }
            }
            _ => {}
        }
    }
    troupe.call(calls::run(&ours))
}

/// A real host gives a model the wake's `system` and `message` and the tools of `Service::tools_for`, and
/// passes each tool call on with `calls::tool`.
fn take_turn(
    troupe: &Service,
    member: &Origin,
    reason: WakeReason,
    run: &str,
    task: Option<String>,
) -> Result<(), Error> {
    let goal = troupe.call(calls::run(run))?.goal;
    if let Some(task) = task {
        let result = match troupe.call(calls::task(&task))?.assignee.as_str() {
            "counter" => format!("{} words", goal.split_whitespace().count()),
            _ => goal.chars().rev().collect(),
        };
        troupe.call(calls::complete_task(member, &task, &result))?;
    } else if reason == WakeReason::Plan {
        let plan =
            [NewTask::new("Count it").skills(["count"]), NewTask::new("Reverse it").skills(["reverse"])];
        troupe.call(calls::create_tasks(member, plan))?;
    } else {
        let results = troupe.call(calls::tasks(run))?.tasks.into_iter().filter_map(|task| task.result);
        troupe.call(calls::complete_run(member, &Vec::from_iter(results).join("; ")))?;
    }
    Ok(())
}

#[test]
fn the_team_finishes_twice_in_one_folder() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(drive(folder.path(), "ab cd").unwrap().result.unwrap(), "2 words; dc ba");
    let second = drive(folder.path(), "xyz").unwrap();
    assert_eq!((second.id.as_str(), second.result.unwrap().as_str()), ("r0002", "1 words; zyx"));
}
