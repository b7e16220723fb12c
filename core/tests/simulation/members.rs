//! Members of teams. They mostly do what they were woken for, and otherwise anything at all.

use serde_json::{Value, json};
use troupe_core::view::TaskStatus;
use troupe_core::{Origin, TurnOutcome, WakeReason, calls};

use crate::configs::{MEMBERS, SKILLS, SPAWNED};
use crate::graphs;
use crate::host::Turn;
use crate::world::World;

const STATUSES: [&str; 11] = [
    "COMPLETED",
    "COMPLETED",
    "FAILED",
    "INPUT_REQUIRED",
    "WORKING",
    "WORKING",
    "PENDING",
    "REVISION_REQUESTED",
    "CANCELED",
    "IN_REVIEW",
    "BLOCKED",
];
const RESULT: &str = "It is done, and this says so at such length that it is kept as a learning.";

impl World<'_> {
    pub fn member_acts(&mut self) {
        let Some(turn) = self.some_turn(false) else { return self.requester_acts() };
        self.write_files(&turn);
        if turn.is_bare && self.dice.one_in(self.mischief_odds) {
            self.end_turn_anyhow(&turn.id);
        } else if turn.is_bare || (turn.task.is_some() && self.dice.one_in(6)) {
            let reply = self.reply_in(&turn);
            self.end_turn(&turn.id, TurnOutcome::Ok, &reply);
        } else if self.dice.one_in(self.mischief_odds) {
            self.make_mischief(&turn);
        } else if !turn.has_acted {
            let leads = matches!(turn.reason, WakeReason::Plan | WakeReason::Decide | WakeReason::WrapUp);
            if leads && !self.dice.one_in(3) {
                self.manage_members(&turn.origin, "spawn_agent");
            }
            self.do_job(&turn);
            if leads && self.dice.one_in(2) {
                let action = self.dice.pick(&["interrupt_agent", "destroy_agent"]);
                self.manage_members(&turn.origin, action);
            }
        } else if self.dice.one_in(self.mischief_odds) {
            self.end_turn_anyhow(&turn.id);
        } else {
            self.end_turn(&turn.id, TurnOutcome::Ok, "");
        }
    }

    fn do_job(&mut self, turn: &Turn) {
        let Turn { origin, run, .. } = turn;
        match (turn.reason, &turn.task) {
            (WakeReason::Review, Some(task)) => {
                let verdict = self.dice.pick(&["COMPLETED", "COMPLETED", "REVISION_REQUESTED"]);
                self.set_status(origin, task, verdict);
            }
            (_, Some(task)) => match self.dice.weighted(&[12, 3, 2, 2, 2, 1, 1]) {
                0 => self.hand_in(turn, task),
                1 => self.set_status(origin, task, "FAILED"),
                2 => self.set_status(origin, task, "INPUT_REQUIRED"),
                3 => self.write_to_anyone(origin, true),
                4 => self.set_status(origin, task, "COMPLETED"),
                5 => self.report_progress(origin, task),
                _ => self.add_tasks(origin, run),
            },
            (WakeReason::Decide, _) => self.steer(origin, run),
            (WakeReason::WrapUp, _) => match self.dice.below(4) {
                0 => self.add_tasks(origin, run),
                1 => self.steer(origin, run),
                _ => drop(self.send(calls::complete_run(origin, "Summed up."))),
            },
            (WakeReason::Question, _) => {
                let asker = self
                    .dice
                    .any(self.oracle.tasks.of(run).filter(|task| task.status == TaskStatus::InputRequired));
                let to = asker.map(|task| task.assignee.clone());
                self.call(origin, "team_send", json!({ "to": to, "message": "The answer." }));
            }
            (WakeReason::Message, _) => self.use_memory(origin),
            _ => self.add_tasks(origin, run),
        }
    }

    fn make_mischief(&mut self, turn: &Turn) {
        let Turn { origin, run, .. } = turn;
        match self.dice.weighted(&[6, 4, 2, 2, 1, 2, 3, 5, 1, 5, 1]) {
            0 => self.meddle(origin, run),
            1 => self.steer(origin, run),
            2 => self.add_tasks(origin, run),
            3 => self.write_to_anyone(origin, false),
            4 => self.write_to_anyone(origin, true),
            5 => self.use_memory(origin),
            6 => {
                let action = self.dice.pick(&[
                    "spawn_agent",
                    "destroy_agent",
                    "interrupt_agent",
                    "interrupt_agent",
                    "list_team",
                ]);
                self.manage_members(origin, action);
            }
            7 => self.end_turn_anyhow(&turn.id),
            8 => drop(self.send(calls::context(origin))),
            9 => self.do_other_job(turn),
            _ => {
                let action = self.dice.pick(&["start", "status", "complete", "cancel"]);
                self.call(origin, "team_run", json!({ "action": action, "goal": "More" }));
            }
        }
    }

    /// Takes up or reports on any of its own tasks, which another of its sessions may have.
    fn do_other_job(&mut self, turn: &Turn) {
        let own = self.oracle.tasks.of(&turn.run).filter(|task| turn.member.as_ref() == Some(&task.assignee));
        let Some(task) = self.dice.any(own.filter(|task| !task.status.has_ended())) else { return };
        let (id, is_working) = (task.id.clone(), task.status == TaskStatus::Working);
        if !is_working {
            self.set_status(&turn.origin, &id, "WORKING");
        }
        if is_working || self.dice.one_in(2) {
            let status = self.dice.pick(&["COMPLETED", "FAILED", "INPUT_REQUIRED"]);
            self.set_status(&turn.origin, &id, status);
        }
    }

    pub fn hand_in(&mut self, Turn { origin, has_schema, .. }: &Turn, task: &str) {
        let file = json!([{ "type": "file", "path": "made.txt" }]);
        let output = has_schema.then(|| graphs::output(&mut self.dice));
        let args = json!({ "action": "update", "task_id": task, "status": "COMPLETED", "result": RESULT, "output": output, "deliverables": file });
        self.call(origin, "team_task", args);
    }

    fn report_progress(&mut self, origin: &Origin, task: &str) {
        let (step, wait) = (self.dice.below(3), self.dice.pick(&[0, 10, 600]));
        let args = json!({ "action": "update", "task_id": task, "message": format!("Step {step}."), "wait_seconds": wait });
        self.call(origin, "team_task", args);
    }

    pub fn set_status(&mut self, origin: &Origin, task: &str, status: &str) {
        let choices = (status == "INPUT_REQUIRED" && self.setup.has_buttons).then_some(["Yes", "No"]);
        self.call(
            origin,
            "team_task",
            json!({ "action": "update", "task_id": task, "status": status, "message": "Words.", "choices": choices }),
        );
    }

    /// Makes the move that a task's state invites, whether or not it is the caller's to make.
    pub fn steer(&mut self, origin: &Origin, run: &str) {
        let is_urgent = |status| matches!(status, TaskStatus::Failed | TaskStatus::InputRequired);
        let urgent = self.dice.any(self.oracle.tasks.of(run).filter(|task| is_urgent(task.status)));
        let Some(task) = urgent.or_else(|| self.dice.any(self.oracle.tasks.of(run))) else { return };
        let status = match task.status {
            TaskStatus::Failed => Some("PENDING"),
            TaskStatus::InputRequired | TaskStatus::Pending | TaskStatus::RevisionRequested => {
                Some("WORKING")
            }
            TaskStatus::Completed => Some("REVISION_REQUESTED"),
            TaskStatus::InReview => Some("COMPLETED"),
            _ => self.dice.one_in(3).then_some("CANCELED"),
        };
        let assignee = self.dice.maybe_of(if status.is_some() { 5 } else { 1 }, &MEMBERS);
        let args = json!({ "action": "update", "task_id": task.id, "status": status, "message": "Words.", "assign_to": assignee });
        self.call(origin, "team_task", args);
    }

    /// Any change to any task, in this run or another.
    pub fn meddle(&mut self, origin: &Origin, run: &str) {
        let is_anywhere = self.dice.one_in(6);
        let task = self.dice.any(self.oracle.tasks.all().filter(|task| is_anywhere || task.run == run));
        let args = json!({
            "action": "update",
            "task_id": task.map(|task| &task.id),
            "status": self.dice.pick(&STATUSES),
            "message": "Words.",
            "result": self.dice.maybe(3, "A result."),
            "assign_to": self.dice.maybe_of(8, &MEMBERS),
            "learning": self.dice.maybe(8, "Test it first."),
        });
        self.call(origin, "team_task", args);
    }

    /// Tasks that depend on each other, in any order and now and then in a cycle, and on `earlier` ones.
    pub fn plan(&mut self, earlier: &[String]) -> Value {
        let names = &["a", "b", "c", "d"][..1 + self.dice.below(4)];
        let task = |(index, name): (usize, &&str)| {
            let mut after: Vec<&str> =
                names[..index].iter().copied().filter(|_| self.dice.one_in(2)).collect();
            after.extend(self.dice.one_in(30).then(|| self.dice.pick(names)));
            after.extend(self.dice.any(earlier).filter(|_| self.dice.one_in(2)).map(String::as_str));
            let members = if self.dice.one_in(5) { &MEMBERS[..] } else { &MEMBERS[..2] };
            json!({
                "name": name,
                "description": "Some work",
                "assign_to": self.dice.maybe_of(2, members),
                "required_skills": self.dice.maybe_of(2, &SKILLS),
                "depends_on": after,
            })
        };
        let mut tasks: Vec<_> = names.iter().enumerate().map(task).collect();
        if self.dice.one_in(3) {
            tasks.reverse();
        }
        tasks.into()
    }

    pub fn add_tasks(&mut self, origin: &Origin, run: &str) {
        let earlier: Vec<_> = self.oracle.tasks.of(run).map(|task| task.id.clone()).collect();
        let (tasks, is_final) = (self.plan(&earlier), self.dice.one_in(2));
        self.call(
            origin,
            "team_task",
            json!({ "action": "create", "run_id": run, "tasks": tasks, "final": is_final }),
        );
    }

    fn write_to_anyone(&mut self, origin: &Origin, expect_reply: bool) {
        let to = self.dice.pick(&["web", "web", "api", "api", "pm", "qa", "ann", "all"]);
        let topic = self.dice.maybe(4, "news");
        self.call(
            origin,
            "team_send",
            json!({ "to": to, "message": "Hello.", "expect_reply": expect_reply, "topic": topic }),
        );
    }

    fn manage_members(&mut self, origin: &Origin, action: &str) {
        let name = self.dice.pick(&SPAWNED);
        let busy = self.dice.any(&self.host.turns).filter(|_| action == "interrupt_agent");
        let name = busy.and_then(|turn| turn.member.as_deref()).unwrap_or(name).to_owned();
        let kind = self.dice.maybe_of(2, &SKILLS);
        self.call(
            origin,
            "team_member",
            json!({ "action": action, "name": name, "type": kind, "system_prompt": "Helps" }),
        );
    }

    fn use_memory(&mut self, origin: &Origin) {
        let dice = &mut self.dice;
        let (tool, args) = match dice.below(4) {
            0 => ("team_inbox", json!({ "source": dice.pick(&["inbox", "inbox", "events"]) })),
            1 => (
                "team_task",
                json!({ "action": "query", "filter": dice.maybe_of(2, &["mine", "available"]), "filter_status": dice.maybe_of(2, &STATUSES) }),
            ),
            _ => {
                let (action, store) =
                    (dice.pick(&["set", "set", "get", "delete", "list"]), dice.pick(&["kv", "docs"]));
                let ttl = dice.maybe(3, 10);
                (
                    "team_memory",
                    json!({ "action": action, "store": store, "key": dice.pick(&["x", "y", "z"]), "value": "v", "ttl": ttl }),
                )
            }
        };
        self.call(origin, tool, args);
    }
}
