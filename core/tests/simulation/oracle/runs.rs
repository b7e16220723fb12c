//! Follows each run to its one result, and what its chat has been told and asked.

use std::collections::{BTreeMap, BTreeSet};

use troupe_core::storage::Activity;
use troupe_core::{Request, view};

use super::posts::{Post, Posts};
use super::steering::Steering;
use super::tasks::Tasks;
use super::{Oracle, Step};
use crate::coverage::Coverage;

const ALLOWED_TURNS: u64 = 200;
const ALLOWED_TOKENS: u64 = 20_000_000;

#[derive(Default)]
struct Run {
    team: String,
    has_ended: bool,
    turns: u64,
    /// What it has used since a person last let it go on.
    unasked_turns: u64,
    unasked_tokens: u64,
    /// The notice that asked whether it may go on.
    pause: Option<u64>,
    has_had_interruption: bool,
    result: Option<u64>,
    /// Each stopped member that the chat was told of, and the notice.
    held_up_by: BTreeMap<String, u64>,
}

#[derive(Default)]
pub struct Runs {
    by_id: BTreeMap<String, Run>,
    /// As `team/member`.
    stopped: BTreeSet<String>,
    /// The turns whose end has not been reported, and their runs.
    unpaid: BTreeMap<String, String>,
}

impl Runs {
    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.by_id.keys()
    }

    pub fn working(&self) -> impl Iterator<Item = &String> {
        self.by_id.iter().filter(|(_, run)| !run.has_ended).map(|(id, _)| id)
    }

    /// A member that the run's chat has been asked to start.
    fn stopped_member_of(&self, run: &str, posts: &Posts) -> Option<&String> {
        let is_open = |(member, notice): &(&String, &u64)| {
            self.stopped.contains(*member) && posts.is_delivered(**notice)
        };
        self.by_id[run].held_up_by.iter().find(is_open).map(|(member, _)| member)
    }

    fn is_asked_to_resume(&self, run: &str, posts: &Posts) -> bool {
        self.by_id[run].pause.is_some_and(|notice| posts.is_delivered(notice))
    }

    pub(super) fn hear(&mut self, step: &Step<'_>) {
        if let Some(Request::TurnEnded { id, tokens, .. }) = step.request()
            && let Some(run) = self.unpaid.remove(id)
        {
            self.get(&run).unasked_tokens += tokens;
        }
    }

    fn get(&mut self, id: &str) -> &mut Run {
        self.by_id.get_mut(id).unwrap_or_else(|| panic!("{id} was never logged as started"))
    }

    pub(super) fn read(&mut self, entry: &Activity, step: &Step<'_>, tasks: &Tasks, coverage: &mut Coverage) {
        let Some(id) = &entry.target_id else { return };
        match entry.kind.as_str() {
            "member_stopped" => drop(self.stopped.insert(format!("{}/{id}", entry.team))),
            "member_started" => drop(self.stopped.remove(&format!("{}/{id}", entry.team))),
            "member_interrupted" => {
                self.get(entry.run.as_ref().expect("it is in a run")).has_had_interruption = true
            }
            "run_started" => {
                coverage.note_if(self.working().next().is_some(), "runs side by side");
                let earlier =
                    self.by_id.insert(id.clone(), Run { team: entry.team.clone(), ..Run::default() });
                require!(earlier.is_none(), "a run's id is its own", "{id}");
            }
            "run_instructed" | "run_shipped" => {}
            "budget_renewed" => {
                let run = self.get(id);
                (run.unasked_turns, run.unasked_tokens, run.pause) = (0, 0, None);
            }
            "budget_has_room" | "pause_lifted" => self.get(id).pause = None,
            "provider_unavailable" => {
                let run = self.get(id);
                (run.turns, run.unasked_turns) = (run.turns - 1, run.unasked_turns.saturating_sub(1));
            }
            kind if kind.starts_with("run_") => {
                let is_stopped = matches!(step.request(), Some(Request::Command { .. }));
                require!(is_stopped || !step.has_typo(&entry.team), "a typo ends no run", "{id}");
                self.end(id, entry, tasks);
            }
            _ => {}
        }
    }

    fn end(&mut self, id: &str, entry: &Activity, tasks: &Tasks) {
        require!(!std::mem::replace(&mut self.get(id).has_ended, true), "a run ends once", "{id}");
        let has_stalled = entry.description.contains("nothing under way");
        require!(!has_stalled, "every run ends or waits on a visible question", "{id} stalled");
        for task in tasks.of(id) {
            let is_honest = task.status.has_ended()
                && !(task.has_failed && task.item.is_none() && entry.kind == "run_completed");
            require!(is_honest, "a run's end is honest", "{} is {} at {}", task.id, task.status, entry.kind);
        }
    }

    /// Whether it is certain that no stop, pause or budget keeps a member from a turn in this run.
    pub(super) fn may_wake(&self, id: &str, seat: &str, step: &Step<'_>) -> bool {
        let run = &self.by_id[id];
        let budget = &step.team(&run.team)["workflow"]["budget"];
        !self.stopped.contains(seat)
            && !step.team(&run.team).is_null()
            && run.unasked_turns < ALLOWED_TURNS
            && run.unasked_tokens < ALLOWED_TOKENS
            && !run.has_had_interruption
            && budget["max_tokens"].is_null()
            && budget["max_turns"].as_u64().is_none_or(|most| run.turns < most)
    }

    pub(super) fn pay_for_turn(&mut self, turn: &str, id: &str, seat: &str, step: &Step<'_>) {
        self.unpaid.insert(turn.to_owned(), id.to_owned());
        let is_logged = |kind: &str| step.log().any(|entry| entry.kind.starts_with(kind));
        let is_stopped = self.stopped.contains(seat) && !is_logged("member_stopped");
        require!(!is_stopped, "a stopped member takes no turn", "{seat}");
        let run = self.get(id);
        require!(!run.has_ended || is_logged("run_"), "an ended run starts no turn", "{id}");
        (run.turns, run.unasked_turns) = (run.turns + 1, run.unasked_turns + 1);
        let budget = &step.team(&run.team)["workflow"]["budget"];
        let most = budget["max_turns"].as_u64();
        // A deadline may start a turn before the report that found it overdue is counted.
        let is_within = (most.is_some() || run.unasked_turns <= ALLOWED_TURNS)
            && (!budget["max_tokens"].is_null() || run.unasked_tokens < ALLOWED_TOKENS || step.was_due);
        require!(is_within, "a run asks before it spends more", "{id}");
        require!(most.is_none_or(|most| run.turns <= most), "a run keeps to its budget", "{id}");
    }

    pub(super) fn watch(
        &mut self,
        step: &Step<'_>,
        tasks: &mut Tasks,
        steering: &mut Steering,
        posts: &Posts,
    ) {
        if step.request().is_none() {
            // A member who leaves the team is not stopped when it comes back.
            self.stopped.retain(|seat| {
                let (team, member) = seat.split_once('/').expect("a member is team/member");
                step.team(team).is_null() || step.team(team)["members"][member].is_object()
            });
        }
        for post @ Post { number, kind, queue: run, text, .. } in posts.fresh() {
            match kind.as_str() {
                "result" if post.is_runs_result() => {
                    let run = self.get(run);
                    require!(
                        run.has_ended && run.result.replace(*number).is_none(),
                        "a run ends once",
                        "{text}"
                    );
                }
                // Git's obstacles pass by themselves.
                "question" if text.contains("It waits, because") || post.is_preamble => {}
                "question" if text.contains(&format!("/team approve {run}")) => {
                    steering.requests.insert(run.clone(), *number);
                }
                "question" => self.note_question(*number, run, text, tasks),
                _ => {}
            }
        }
    }

    /// Reads a question as a person would: by the command that it says to reply with.
    fn note_question(&mut self, notice: u64, run: &str, text: &str, tasks: &mut Tasks) {
        let mut command = text.split_once("/team ").expect("a question names a command").1.split([' ', ',']);
        let (verb, subject) = command.next().zip(command.next()).expect("the command has a subject");
        match verb {
            "start" => {
                self.get(run).held_up_by.insert(subject.to_owned(), notice);
                return;
            }
            "resume" => return self.get(run).pause = Some(notice),
            "stop" => return,
            _ => {}
        }
        let task = tasks.get(subject);
        let awaited =
            if verb == "answer" { view::TaskStatus::InputRequired } else { view::TaskStatus::InReview };
        // A deadline may ask what the request that found it overdue answers.
        if task.status == awaited {
            let earlier = task.question.replace(notice);
            require!(earlier.is_none(), "a question is asked once", "{text}");
        }
    }

    pub(super) fn require_results_delivered(&self, posts: &Posts) {
        for (id, run) in &self.by_id {
            let is_told = run.result.is_some_and(|notice| posts.is_delivered(notice));
            require!(is_told, "every result reaches its chat", "{id}");
        }
    }
}

impl Oracle {
    pub fn stopped_member_of(&self, run: &str) -> Option<&String> {
        self.runs.stopped_member_of(run, &self.posts)
    }

    pub fn is_asked_to_resume(&self, run: &str) -> bool {
        self.runs.is_asked_to_resume(run, &self.posts)
    }

    /// For a run at rest: its chat has been asked, and its status shows the same questions.
    pub fn require_visible_questions(&self, view: &view::Run) {
        let is_asked = |notice: &u64| self.posts.is_delivered(*notice);
        let asked = self.tasks.of(&view.id).filter(|task| task.question.as_ref().is_some_and(is_asked));
        let asked: Vec<_> = asked.map(|task| &task.id).collect();
        let shown = view.needs.iter().filter_map(|need| match need {
            view::Need::Answer { task, .. } | view::Need::Approval { task, .. } => Some(task),
            _ => None,
        });
        let shown: Vec<_> = shown.collect();
        let is_held_up = view.needs.iter().any(|need| match need {
            view::Need::Start { .. } => self.stopped_member_of(&view.id).is_some(),
            view::Need::Resume { .. } => self.is_asked_to_resume(&view.id),
            view::Need::Plan { .. } | view::Need::Result { .. } => {
                self.steering.request_in(&view.id).as_ref().is_some_and(is_asked)
            }
            _ => false,
        });
        let is_visible = asked == shown && (is_held_up || !asked.is_empty());
        require!(
            is_visible,
            "every run ends or waits on a visible question",
            "{asked:?} were asked: {view:#?}"
        );
    }
}
