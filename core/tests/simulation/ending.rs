//! The end of a seed. The faults stop, and all that was begun must come to an end or to a question.

use troupe_core::view::{self, TaskStatus};
use troupe_core::{CheckOutcome, PostOutcome, TurnOutcome, WakeReason, calls};

use crate::configs::{MEMBERS, TEAMS};
use crate::people::requester;
use crate::world::{DAY, World};

const MOST_STEPS: usize = 5000;
/// The kinds of live record that are meant to outlast runs, rounds and chains. Each has a limit of its own.
const LASTING: [&str; 15] = [
    "ledger",
    "team",
    "message",
    "event",
    "entry",
    "document",
    "learning",
    "switch",
    "bot",
    "talk",
    "handoff_room",
    "cost_total",
    "outage",
    "rotation",
    "unreported_turn",
];

#[derive(Clone, Copy, PartialEq)]
enum Conduct {
    /// No turn or check ever ends, if a deadline will end it.
    Hang,
    Silent,
    Fail,
    Work,
}

impl World<'_> {
    pub fn wind_down(&mut self) {
        self.fault_odds = None;
        self.retry_posts();
        self.fix_config();
        let conduct = self.dice.pick(&[Conduct::Hang, Conduct::Silent, Conduct::Fail, Conduct::Work]);
        self.come_to_rest(conduct);
        for _ in 0..MOST_STEPS {
            let Some(run) = self.oracle.runs.working().next().cloned() else { return self.require_clean() };
            if self.dice.one_in(2) {
                self.press_a_button();
            } else {
                self.answer_questions(&run);
            }
            self.come_to_rest(Conduct::Work);
        }
        require!(false, "every run ends or waits on a visible question", "the questions never end");
    }

    fn come_to_rest(&mut self, conduct: Conduct) {
        let is_at_rest = (0..MOST_STEPS).any(|_| !self.move_on(conduct));
        require!(is_at_rest, "every run ends or waits on a visible question", "the work never ends");
        for run in Vec::from_iter(self.oracle.runs.working().cloned()) {
            self.coverage.note("run waits on a question");
            let view = self.view(&run);
            if !self.oracle.limits.is_queued(&run) {
                self.oracle.require_visible_questions(&view);
            }
        }
    }

    /// Does the next thing that needs no person. Says whether there was one.
    fn move_on(&mut self, conduct: Conduct) -> bool {
        let has_deadline = self.machine.next_deadline().is_some();
        if let Some(id) = self.host.notices.pop() {
            let report = self.end_notice(&id, PostOutcome::Sent);
            self.send(report);
        } else if let Some(id) = self.host.posts.pop() {
            self.send(calls::post_ended(&id, PostOutcome::Sent));
        } else if conduct == Conduct::Hang && has_deadline {
            self.tick();
        } else if let Some(id) = self.host.checks.pop() {
            let output = self.printed_by(&id);
            self.send(calls::check_ended(&id, CheckOutcome::Passed, &output));
        } else if let Some(report) = self.host.git.next_good_report() {
            self.send(report);
        } else if let Some(turn) = self.host.turns.first().cloned() {
            self.host.git.resolve_conflicts(&turn);
            match turn.task.as_ref().filter(|_| conduct == Conduct::Work && turn.member.is_some()) {
                Some(task) if turn.reason == WakeReason::Review => {
                    self.set_status(&turn.origin, task, "COMPLETED")
                }
                Some(_) if turn.is_bare => {
                    let reply = self.reply_in(&turn);
                    self.end_turn(&turn.id, TurnOutcome::Ok, &reply);
                    return true;
                }
                Some(task) => self.hand_in(&turn, task),
                None => {}
            }
            self.end_turn(
                &turn.id,
                if conduct == Conduct::Fail { TurnOutcome::Error } else { TurnOutcome::Ok },
                "",
            );
        } else if has_deadline {
            self.tick();
        } else {
            return false;
        }
        true
    }

    fn view(&mut self, run: &str) -> view::Run {
        serde_json::from_value(self.send(calls::run(run)).expect("the run is there")).expect("it is a run")
    }

    /// Does what the posts in the chat asked for, which must be enough to move the run on.
    fn answer_questions(&mut self, run: &str) {
        let asked = self.oracle.tasks.of(run).find(|task| task.question.is_some());
        let line = asked.map(|task| match task.status {
            TaskStatus::InReview => format!("approve {}", task.id),
            _ if !task.is_for_member => format!("answer {} again", task.id),
            _ => format!("answer {} Yes.", task.id),
        });
        let line = line.or_else(|| self.oracle.steering.request_in(run).map(|_| format!("approve {run}")));
        let line =
            line.or_else(|| self.oracle.stopped_member_of(run).map(|member| format!("start {member}")));
        let line = line.or_else(|| self.oracle.is_asked_to_resume(run).then(|| format!("resume {run}")));
        // A hand-off may have started the run in another chat, which only the owner can answer for.
        let mut owner = requester();
        owner.owner = Some(true);
        let is_accepted =
            line.as_ref().and_then(|line| self.send(calls::command(&owner, "team", line, true))).is_some();
        require!(
            is_accepted,
            "every run ends or waits on a visible question",
            "{run} does not take {line:?}"
        );
    }

    fn require_clean(&mut self) {
        self.oracle.require_all_ended();
        self.require_chat_up_to_date();
        for ((kind, key), body) in &self.machine.store.live {
            let is_for_spawned =
                || MEMBERS[4..].iter().any(|name| body.contains(&format!(r#""to":"{name}""#)));
            let is_meant = LASTING.contains(&kind.as_str()) && !(kind == "message" && is_for_spawned());
            require!(is_meant, "nothing piles up", "the {kind} {key} is still live: {body}");
        }
        let mut cursor = None;
        while let Some(next) =
            self.send(calls::prune(self.now.plus(DAY), cursor)).expect("it prunes")["cursor"].as_u64()
        {
            cursor = Some(next);
        }
        let store = &self.machine.store;
        let kept = store.archived.keys().find(|(_, key)| !TEAMS.iter().any(|team| key.starts_with(team)));
        require!(kept.is_none(), "nothing piles up", "pruning left {kept:?}");
        let logged = store.log.iter().find(|entry| entry.run.is_some());
        require!(logged.is_none(), "nothing piles up", "pruning left {logged:?}");
    }
}
