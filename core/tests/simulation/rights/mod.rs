//! Several people in several chats, of whom only some may have commands run. Each text is marked with who wrote
//! it and whose chat it is for, and agents repeat every chat's mark that they come across, wherever they can.

mod agents;
mod cast;
mod oracle;
mod people;

use std::collections::BTreeSet;

use serde_json::Value;
use troupe_core::{Effect, Origin, Request, Timestamp, calls};

pub use cast::setups;
use cast::{Chat, Person, Setups};
use oracle::Oracle;

use crate::coverage::Coverage;
use crate::dice::Dice;
use crate::machine::{Input, Machine};
use crate::repository::Repository;
use crate::support::Store;

pub const REQUIRED: &str = "start refused, commands run for the owner, commands run for another, \
    briefed with an earlier run, read of another chat, initiator starts a run, file read, file refused, \
    switched to commands, message turned away, draft read beside another, diff read, shipped";

const STEPS: usize = 150;
const NOW: Timestamp = Timestamp(1_767_225_600_000);

/// A turn that is under way.
#[derive(Clone)]
struct Turn {
    id: String,
    origin: Origin,
    /// The run or the chain, and who began it where.
    work: String,
    cause: (Person, Chat),
    is_member: bool,
    marks: BTreeSet<String>,
}

struct World<'a> {
    dice: Dice,
    machine: Machine,
    setups: &'a Setups,
    oracle: Oracle,
    coverage: &'a mut Coverage,
    turns: Vec<Turn>,
    files: Vec<String>,
    repository: Repository,
    is_traced: bool,
}

pub fn play(seed: u64, setups: &[Setups], coverage: &mut Coverage, is_traced: bool) {
    let mut dice = Dice(seed);
    let setups = &setups[dice.below(setups.len())];
    let (machine, oracle) = (Machine::open(Store::default(), &setups.sound), Oracle::new(setups.facts));
    let (turns, files, repository) = Default::default();
    let mut world = World { dice, machine, setups, oracle, coverage, turns, files, repository, is_traced };
    for _ in 0..STEPS {
        match world.dice.weighted(&[20, 24, 1]) {
            0 => world.person_acts(),
            1 => world.agent_acts(),
            _ => world.restart(),
        }
    }
}

impl World<'_> {
    /// `cause` is who is behind the request, and where.
    fn send(&mut self, cause: (Person, Chat), request: impl Into<Request>) -> Result<Value, String> {
        let request = request.into();
        if self.is_traced {
            println!("{cause:?} {:.400}", serde_json::json!(request).to_string());
        }
        self.feed(cause, &Input::Request(Box::new(request)))
    }

    fn feed(&mut self, cause: (Person, Chat), input: &Input<'_>) -> Result<Value, String> {
        let outcome = self.machine.feed(input, NOW);
        self.machine.store.apply(outcome.changes);
        let reply = outcome.reply.map_err(|refusal| refusal.to_string());
        if self.is_traced {
            println!("    {:.400}", format!("{reply:?}"));
        }
        if let Some(id) = reply.as_ref().ok().and_then(|reply| reply["run_id"].as_str()) {
            self.oracle.cause_of(id, cause);
        }
        let mut reports: Vec<Request> = Vec::new();
        for effect in outcome.effects {
            match effect {
                Effect::Wake { id, to, run, agent, session, message, system, launch, .. } => {
                    let cause = self.oracle.cause_of(&run, cause);
                    let marks =
                        self.oracle.judge_wake(&to, cause, &format!("{system} {message}"), self.coverage);
                    // A member writes down all that it is told, in a file that is named after it too.
                    if let Some(folder) = launch.and_then(|launch| launch.folder) {
                        let files =
                            &mut self.repository.worktrees.get_mut(&folder).expect("it is there").files;
                        files.extend(marks.iter().map(|mark| (mark.clone(), mark.clone())));
                    }
                    let mut origin = Origin::agent(agent).in_session(session);
                    origin.owner = Some(false);
                    self.turns.push(Turn {
                        id,
                        origin,
                        work: run,
                        cause,
                        is_member: to.contains('/'),
                        marks,
                    });
                }
                Effect::Abort { id, .. } => self.turns.retain(|turn| turn.id != id),
                Effect::Notify { id, text, to, .. } | Effect::Post { id, text, to, .. } => {
                    self.oracle.judge_post(Chat::of(&to), &text);
                    reports.push(calls::notice_ended(&id, None).into());
                }
                Effect::Git { id, job, .. } => {
                    reports.push(calls::git_ended(&id, self.repository.carry_out(&job)).into())
                }
                _ => {}
            }
        }
        // Each post waits for the one before it.
        for report in reports {
            self.send(cause, report).expect("a report is taken");
        }
        reply
    }

    fn restart(&mut self) {
        let setup = if self.dice.one_in(3) { &self.setups.mistyped } else { &self.setups.sound };
        self.machine.reopen(setup);
        self.turns.clear();
        self.feed((Person::Terminal, Chat::None), &Input::Recover).expect("recovery is never refused");
    }
}
