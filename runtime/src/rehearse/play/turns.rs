//! A turn: how long it takes, what it costs, and how it goes wrong.

use troupe_core::view::TaskStatus;
use troupe_core::{Origin, TurnOutcome, WakeReason, calls};

use super::scene::Scene;
use super::{lead, members};
use crate::rehearse::assumptions::WEIGHT_OF_TOOLS;
use crate::rehearse::dice::Fault;

/// A stalled turn takes as long as this many others, unless a timeout ends it.
const STALL: u64 = 60;
/// Where progress notes extend the time, they cut a turn into this many stretches.
const STRETCHES: u64 = 4;

/// What a turn is for.
enum Duty {
    Lead,
    Work(String),
    Review(String),
    Reply,
    Read,
}

pub(super) struct Turn {
    pub id: String,
    pub member: String,
    pub origin: Origin,
    pub has_tools: bool,
    pub replies: bool,
    pub fault: Option<Fault>,
    duty: Duty,
    stretch_ms: u64,
    notes_left: u64,
}

impl Turn {
    pub fn begin(
        scene: &mut Scene<'_>,
        id: String,
        to: &str,
        reason: WakeReason,
        task: Option<String>,
        (agent, session): (String, String),
    ) -> Self {
        let (team, member) = (&scene.script.team, to.rsplit('/').next().unwrap_or(to).to_owned());
        let (place, duty) = (scene.place_of_member(&member), duty_for(scene, &member, reason, task));
        // A spawned member has no place in the config.
        let (has_tools, replies) =
            place.map_or((true, false), |place| (team.members[place].has_tools, team.members[place].replies));
        if let Duty::Work(task) = &duty {
            let stage = scene.stage_of(task);
            scene.record.stages.extend(stage);
        }
        scene.record.members.extend(place.filter(|_| !matches!(duty, Duty::Reply | Duty::Read)));
        scene.record.usage.turns += 1;
        let (fault, ms) = (scene.dice.fault(), scene.dice.duration(scene.script.assumed.turn_seconds));
        let posts_notes = team.extends_on_progress && has_tools && matches!(duty, Duty::Work(_));
        let (stretch_ms, notes_left) = match fault {
            Some(Fault::Stall) => (ms * STALL, 0),
            None if posts_notes => (ms / STRETCHES, STRETCHES - 1),
            _ => (ms, 0),
        };
        scene.record.usage.turn_ms = scene.record.usage.turn_ms.max(stretch_ms);
        let origin = Origin::agent(agent).in_session(session);
        let turn = Self { id, member, origin, has_tools, replies, fault, duty, stretch_ms, notes_left };
        scene.tell(&turn.member, |scene| {
            let is_stalled = if fault == Some(Fault::Stall) { ", and stalls" } else { "" };
            format!("is woken: {}{}{is_stalled}", turn.title(scene), cue(reason))
        });
        turn
    }

    pub fn next_stretch_ms(&self) -> u64 {
        self.stretch_ms
    }

    pub fn title(&self, scene: &mut Scene<'_>) -> String {
        match &self.duty {
            Duty::Lead => "leading".to_owned(),
            Duty::Work(task) => scene.title(task),
            Duty::Review(task) => format!("review of {}", scene.title(task)),
            Duty::Reply => "a teammate's question".to_owned(),
            Duty::Read => "a message".to_owned(),
        }
    }

    /// Posts a progress note, if one is due before the turn's end.
    pub fn goes_on(&mut self, scene: &mut Scene<'_>) -> bool {
        let (Duty::Work(task), 1..) = (&self.duty, self.notes_left) else { return false };
        self.notes_left -= 1;
        let note = format!("Progress at {} ms", scene.now_ms);
        scene.send(calls::update_task(&self.origin, task).message(&note));
        true
    }

    pub fn end(self, scene: &mut Scene<'_>) {
        let (outcome, words) = match self.fault {
            Some(Fault::Error) => {
                scene.tell(&self.member, |_| "fails with an error".to_owned());
                (TurnOutcome::Error, "The request could not be read".to_owned())
            }
            Some(Fault::RateLimit) => {
                scene.tell(&self.member, |_| "hits a rate limit".to_owned());
                // No budget counts such a turn.
                scene.record.usage.turns -= 1;
                scene.send(
                    calls::turn_ended(&self.id, TurnOutcome::Error, "429 Rate limit reached", 0).usd(0.0),
                );
                return;
            }
            Some(Fault::Silence | Fault::Stall) => {
                scene.tell(&self.member, |_| "goes silent".to_owned());
                (TurnOutcome::Ok, String::new())
            }
            _ => (TurnOutcome::Ok, self.act(scene).unwrap_or_default()),
        };
        self.report(scene, outcome, &words);
    }

    pub fn abort(self, scene: &mut Scene<'_>) {
        scene.tell(&self.member, |_| "is stopped".to_owned());
        self.report(scene, TurnOutcome::Error, "The turn was stopped");
    }

    /// Gives its last words, if it has any.
    fn act(&self, scene: &mut Scene<'_>) -> Option<String> {
        match &self.duty {
            Duty::Lead => lead::lead(scene, self),
            Duty::Work(task) => return members::work(scene, self, task),
            Duty::Review(task) => members::review(scene, self, task),
            Duty::Reply => return members::reply(scene, self),
            Duty::Read => {}
        }
        None
    }

    fn report(&self, scene: &mut Scene<'_>, outcome: TurnOutcome, words: &str) {
        let (assumed, share) = (scene.script.assumed, if self.has_tools { 1 } else { WEIGHT_OF_TOOLS });
        let (tokens, usd) = (assumed.turn_tokens.div_ceil(share), assumed.turn_usd / share as f64);
        scene.record.usage.tokens += tokens;
        scene.record.usage.usd += usd;
        scene.send(calls::turn_ended(&self.id, outcome, words, tokens).usd(usd));
    }
}

fn duty_for(scene: &mut Scene<'_>, member: &str, reason: WakeReason, task: Option<String>) -> Duty {
    let leads =
        scene.script.team.orchestrator.is_some_and(|lead| scene.place_of_member(member) == Some(lead));
    match (reason, task) {
        (WakeReason::Review, Some(task)) => Duty::Review(task),
        (WakeReason::Question, _) => Duty::Reply,
        // A nudge does not say what it is a reminder of.
        (WakeReason::Nudge, Some(task)) => match scene.call(calls::task(&task)).map(|task| task.status) {
            Ok(TaskStatus::InReview) => Duty::Review(task),

            _ => Duty::Work(task),
        },
        (_, Some(task)) => Duty::Work(task),
        (_, None) if leads => Duty::Lead,
        (_, None) => Duty::Read,
    }
}

fn cue(reason: WakeReason) -> &'static str {
    match reason {
        WakeReason::Plan => ", to plan",
        WakeReason::Decide => ", to decide",
        WakeReason::WrapUp => ", to sum up",
        WakeReason::Revision => ", to revise it",
        WakeReason::Answer => ", with an answer",
        WakeReason::Unanswered => ", with no answer",
        WakeReason::Nudge => ", with a nudge",
        _ => "",
    }
}
