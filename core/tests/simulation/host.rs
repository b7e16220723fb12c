//! The host's side of the effects. It carries some out twice, and reports late, twice or out of order.

use std::collections::BTreeSet;

use troupe_core::{
    CheckOutcome, Effect, Launch, Origin, PostOutcome, Request, TurnOutcome, WakeReason, calls,
};

use crate::chat::Chat;
use crate::dice::Dice;
use crate::graphs;
use crate::projects::Git;
use crate::rooms::Rooms;
use crate::world::World;

pub const WORDS: &str = "Some last words, and a few more.";
const CENT: f64 = 0.01;
const OUTAGES: [&str; 3] = ["429 Try again in 2 minutes.", "503 Service Unavailable", "401 Invalid API key"];
const WRITTEN_CALL: &str = r#"{"name": "team_task", "arguments": {}}"#;

#[derive(Clone)]
pub struct Turn {
    pub id: String,
    pub origin: Origin,
    pub reason: WakeReason,
    pub run: String,
    pub task: Option<String>,
    /// None in a hand-off.
    pub member: Option<String>,
    pub is_bare: bool,
    pub has_schema: bool,
    /// Its worktree.
    pub folder: Option<String>,
    pub has_acted: bool,
}

#[derive(Default)]
pub struct Host {
    pub turns: Vec<Turn>,
    /// Turns that ended, were aborted or were cut off. Their models may not have noticed.
    pub past_turns: Vec<Turn>,
    pub checks: Vec<String>,
    /// Those of all checks that run a stage's command.
    pub commands: BTreeSet<String>,
    pub notices: Vec<String>,
    pub posts: Vec<String>,
    pub reported: Vec<Request>,
    pub chat: Chat,
    pub rooms: Rooms,
    pub git: Git,
}

impl Host {
    /// A crash ends everything. After a mere reload, some of it still reports.
    pub fn lose_work(&mut self, dice: &mut Dice) {
        self.past_turns.append(&mut self.turns);
        let is_crash = !dice.one_in(3);
        self.git.lose_work(is_crash);
        if is_crash {
            [&mut self.checks, &mut self.notices, &mut self.posts].into_iter().for_each(Vec::clear);
            self.rooms.lose_turns();
        }
    }

    fn retire(&mut self, id: &str) {
        self.past_turns.extend(self.turns.extract_if(.., |turn| turn.id == id));
    }

    fn take_on(&mut self, effect: Effect, dice: &mut Dice) {
        match effect {
            Effect::Wake { id, to, reason, run, task, agent, session, launch, message, .. } => {
                let mut origin = Origin::agent(agent).in_session(session);
                origin.workspace = Some("/ws".into());
                let member = to.split_once('/').map(|(_, member)| member.to_owned());
                let Launch { bare, folder, .. } = launch.unwrap_or_default();
                let (is_bare, has_acted) = (bare == Some(true), false);
                let has_schema = message.contains("JSON Schema");
                self.turns.push(Turn {
                    id,
                    origin,
                    reason,
                    run,
                    task,
                    member,
                    is_bare,
                    has_schema,
                    folder,
                    has_acted,
                });
            }
            Effect::Abort { id, .. } => self.retire(&id),
            Effect::Check { id, given: Some(_), .. } => {
                self.commands.insert(id.clone());
                self.checks.push(id);
            }
            Effect::Git { id, job, .. } => self.git.take_on(id, job),
            Effect::CancelGit { id, .. } => self.git.cancel(&id, dice),
            Effect::Check { id, command, cwd: Some(cwd), .. }
                if self.git.repository.worktrees.contains_key(&cwd) =>
            {
                self.git.check(&id, &command, &cwd, dice);
            }
            Effect::Check { id, .. } => self.checks.push(id),
            // The verdict may be on its way already.
            Effect::CancelCheck { id, .. } => self.checks.retain(|check| *check != id || dice.one_in(2)),
            Effect::Notify { id, .. } => self.notices.push(id),
            Effect::Post { id, .. } => self.posts.push(id),
            Effect::Release { id, turn, .. } => self.rooms.release(&id, turn),
            other => panic!("the simulation does not know {other:?}"),
        }
    }
}

impl World<'_> {
    pub fn carry_out(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            if let Effect::Wake { launch: Some(Launch { folder: Some(folder), .. }), .. } = &effect {
                self.machine.store.files.push(format!("{folder}/made.txt"));
            }
            self.note_notice(&effect);
            if self.strikes("effect doubled") {
                self.host.take_on(effect.clone(), &mut self.dice);
            }
            self.host.take_on(effect, &mut self.dice);
        }
    }

    /// A running turn that is about to act, or now and then one that should have stopped.
    pub fn some_turn(&mut self, is_handoff: bool) -> Option<Turn> {
        let is_late = self.dice.one_in(self.mischief_odds * 3);
        let turns = if is_late { &mut self.host.past_turns } else { &mut self.host.turns };
        let turn = self
            .dice
            .any(turns.iter_mut().rev().filter(|turn| turn.member.is_none() == is_handoff).take(8))?;
        let before = turn.clone();
        turn.has_acted = true;
        Some(before)
    }

    pub fn end_turn(&mut self, id: &str, outcome: TurnOutcome, text: &str) {
        // One that was started twice ends twice.
        if let Some(index) = self.host.turns.iter().position(|turn| turn.id == id) {
            self.host.past_turns.push(self.host.turns.remove(index));
        }
        let tokens = if self.dice.one_in(25) { 15_000_000 } else { 100 };
        let tokens = if OUTAGES.contains(&text) && self.dice.one_in(2) { 0 } else { tokens };
        let report = calls::turn_ended(id, outcome, text, tokens);
        let is_priced = tokens > 0 && !self.dice.one_in(5);
        self.report(if is_priced { report.usd(CENT) } else { report });
    }

    pub fn end_turn_anyhow(&mut self, id: &str) {
        let outcomes = [TurnOutcome::Ok, TurnOutcome::Error, TurnOutcome::NotStarted, TurnOutcome::CutOff];
        let outcome = outcomes[self.dice.weighted(&[14, 5, 1, 1])];
        let text = self.dice.pick(&["", "NO_REPLY", WORDS, WORDS, WRITTEN_CALL]);
        let text = if outcome == TurnOutcome::Error && self.dice.one_in(3) {
            self.dice.pick(&OUTAGES)
        } else {
            text
        };
        self.end_turn(id, outcome, text);
    }

    pub fn printed_by(&mut self, check: &str) -> String {
        let is_json = self.host.commands.contains(check) && !self.dice.one_in(10);
        if is_json { graphs::output(&mut self.dice) } else { "output".to_owned() }
    }

    /// The last words of a turn that does its job by replying.
    pub fn reply_in(&mut self, turn: &Turn) -> String {
        if turn.has_schema && !self.dice.one_in(6) {
            graphs::output(&mut self.dice)
        } else {
            WORDS.to_owned()
        }
    }

    pub fn retry_posts(&mut self) {
        self.send(calls::command(&Origin::agent("main"), "team", "posts retry", true));
    }

    pub fn host_reports(&mut self) {
        if let Some(id) = self.dice.take(&mut self.host.checks) {
            let outcomes = [CheckOutcome::Passed, CheckOutcome::Failed, CheckOutcome::NotStarted];
            let outcome = outcomes[self.dice.weighted(&[20, 9, 1])];
            let is_unclear =
                outcome == CheckOutcome::Failed && self.host.commands.contains(&id) && self.dice.one_in(3);
            let (outcome, output) =
                (if is_unclear { CheckOutcome::Unclear } else { outcome }, self.printed_by(&id));
            self.report(calls::check_ended(&id, outcome, &output));
        }
        if let Some(id) = self.dice.take(&mut self.host.notices) {
            let outcomes = [PostOutcome::Sent, PostOutcome::Failed, PostOutcome::Abandoned];
            let outcome = outcomes[self.dice.weighted(&[10, 4, 1])];
            let report = self.end_notice(&id, outcome);
            self.report(report);
            // A person sees it in the status, now or at the end.
            if outcome == PostOutcome::Abandoned && self.dice.one_in(2) {
                self.retry_posts();
            }
        }
        if let Some(id) = self.dice.take(&mut self.host.posts) {
            let outcomes =
                [PostOutcome::Sent, PostOutcome::Failed, PostOutcome::Refused, PostOutcome::Abandoned];
            let outcome = outcomes[self.dice.weighted(&[12, 4, 2, 1])];
            self.report(calls::post_ended(&id, outcome));
            if outcome == PostOutcome::Abandoned && self.dice.one_in(2) {
                self.retry_posts();
            }
        }
        if self.dice.one_in(3)
            && let Some(index) = self.dice.index(&self.host.reported)
        {
            self.send(self.host.reported[index].clone());
        }
    }
}
