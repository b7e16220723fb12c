//! Whoever starts and steers runs: the requester's agent, and a person with `/team`.

use serde_json::{Value, json};
use troupe_core::view::TaskStatus;
use troupe_core::{Origin, calls};

use crate::configs::{MEMBERS, TEAMS};
use crate::world::World;

pub fn requester() -> Origin {
    let mut origin = Origin::agent("main").in_session("agent:main:main").in_chat("telegram", "7");
    (origin.sender, origin.group) = (Some("42".into()), Some(false));
    origin
}

impl World<'_> {
    pub fn requester_acts(&mut self) {
        let origin = &requester();
        let Some(run) = self.dice.any(self.oracle.runs.working()).cloned() else {
            return match (self.dice.below(6), self.dice.any(self.oracle.runs.all()).cloned()) {
                (0, Some(ended)) => self.change_course(&ended),
                (1 | 2, _) => self.resume(),
                _ => self.start_run(origin),
            };
        };
        let member = format!("{}/{}", TEAMS[0], self.dice.pick(&MEMBERS[..4]));
        match self.dice.weighted(&[3, 2, 10, 3, 1, 2, 1, 1, 3, 1, 4, 4, 2]) {
            0 => self.start_run(origin),
            1 => self.resume(),
            2 if self.setup.has_buttons && self.dice.one_in(2) => self.press_a_button(),
            2 => self.decide(&run),
            3 => self.steer(origin, &run),
            4 => self.meddle(origin, &run),
            5 => self.add_tasks(origin, &run),
            6 => {
                let action = self.dice.pick(&["cancel", "complete"]);
                self.call(origin, "team_run", json!({ "action": action, "run_id": run }));
            }
            7 => drop(self.command(&format!("stop-agent {member}"))),
            8 => drop(self.command(&format!("start {member}"))),
            9 => {
                let verb = self.dice.pick(&["stop", "status", "status"]);
                self.command(&format!("{verb} {run}"));
            }
            10 => {
                let text = format!("Mind point {}.", self.dice.below(1_000_000));
                match self.dice.one_in(2) {
                    true => self.command(&format!("tell {run} {text}")),
                    false => self.send(calls::tell_run(origin, &run, &text)),
                };
            }
            11 => self.change_course(&run),
            _ => self.look_at(&run),
        }
    }

    pub fn command(&mut self, line: &str) -> Option<Value> {
        self.send(calls::command(&requester(), "team", line, true))
    }

    pub fn start_run(&mut self, origin: &Origin) {
        let team = TEAMS[self.dice.weighted(&[4, 1])];
        let has_stages = self.setup.settings["teams"][team]["workflow"]["template"].is_object();
        let tasks = if has_stages || self.dice.one_in(2) { Value::Null } else { self.plan(&[]) };
        let key = self.dice.maybe(4, "monday");
        self.call(
            origin,
            "team_run",
            json!({ "action": "start", "team": team, "goal": "Build it", "tasks": tasks, "key": key }),
        );
    }

    pub fn resume(&mut self) {
        let Some(run) = self.dice.any(self.oracle.runs.all()).cloned() else { return };
        let is_resumed = self.command(&format!("resume {run}")).is_some();
        self.coverage.note_if(is_resumed, "run resumed");
    }

    fn change_course(&mut self, run: &str) {
        let Some(task) = self.dice.any(self.oracle.tasks.of(run)).map(|task| task.id.clone()) else { return };
        let (verb, words) = match self.oracle.steering.is_paused(run) && self.dice.one_in(2) {
            true => ("resume", ""),
            false => self.dice.pick(&[
                ("redo", ""),
                ("redo", " Better."),
                ("skip", ""),
                ("skip", ""),
                ("pause", ""),
            ]),
        };
        let subject = if verb == "resume" { run } else { &task };
        let has_ended = !self.oracle.runs.working().any(|working| working == run);
        if self.command(&format!("{verb} {subject}{words}")).is_some() {
            self.coverage
                .note(&format!("{verb}{}", if has_ended { " after the end" } else { " in a live run" }));
        }
    }

    /// Answers or judges a task, whether or not it waits for a person.
    fn decide(&mut self, run: &str) {
        if self.oracle.steering.request_in(run).is_some() {
            let line = self.dice.pick(&["approve {}", "approve {}", "reject {} Words."]);
            return drop(self.command(&line.replace("{}", run)));
        }
        let is_waiting = |status| matches!(status, TaskStatus::InReview | TaskStatus::InputRequired);
        let Some(task) = self.dice.any(self.oracle.tasks.of(run).filter(|task| is_waiting(task.status)))
        else {
            return;
        };
        let verb = match task.status {
            TaskStatus::InReview => self.dice.pick(&["approve", "approve", "reject"]),
            _ => "answer",
        };
        let is_choice = verb == "answer" && !task.is_for_member;
        let words =
            if is_choice { self.dice.pick(&["again", "again", "done", "fail", "Words."]) } else { "Words." };
        self.command(&format!("{verb} {} {words}", task.id));
    }

    /// Reads that go through the indexes, for the twin to agree with.
    fn look_at(&mut self, run: &str) {
        match self.dice.below(7) {
            0 => self.send(calls::teams()),
            1 => self.send(calls::runs()),
            2 => self.send(calls::tasks(run)),
            3 => self.send(calls::turns(run)),
            4 => self.command("agents"),
            5 => {
                let task = self.dice.any(self.oracle.tasks.of(run)).map_or(run, |task| &task.id).to_owned();
                let shown = self.command(&format!("show {task}"));
                self.coverage.note_if(
                    shown.as_ref().is_some_and(|it| it.to_string().contains("Briefing of")),
                    "attempt shown",
                );
                shown
            }
            _ => self.send(calls::context(&requester())),
        };
    }
}
