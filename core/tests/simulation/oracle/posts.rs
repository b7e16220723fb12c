//! Follows every post, a notice or a hand-off's line alike, from when it is stored to its end.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use troupe_core::storage::Change;
use troupe_core::{Effect, PostOutcome, Request, Timestamp};

use super::Step;
use crate::coverage::Coverage;

const KINDS: [&str; 2] = ["notice", "handoff_line"];
const FIRST_PAUSE_MS: u64 = 2000;
const REPORT_WITHIN_MS: u64 = 600_000;

#[derive(Debug)]
pub(super) struct Post {
    /// The number that it was first stored under. One that is sent again may get another.
    pub number: u64,
    /// A notice's, or `line`.
    pub kind: String,
    /// Its run or chain.
    pub queue: String,
    pub text: String,
    /// It is a question's text, and another post says how to reply.
    pub is_preamble: bool,
    state: State,
    failures: u32,
    sent_at: Timestamp,
    /// It is a line that the initiator's bot can take over.
    has_stand_in: bool,
}

impl Post {
    /// How shipping went is posted as a result too, after the run's id and a colon.
    pub fn is_runs_result(&self) -> bool {
        self.kind == "result" && !self.text.split(' ').nth(1).is_some_and(|id| id.ends_with(':'))
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum State {
    Waiting,
    WithHost,
    Paused(Timestamp),
    GivenUp,
}

#[derive(Default)]
pub(super) struct Posts {
    stored: BTreeMap<u64, Post>,
    /// Those that the last step made.
    fresh: Vec<u64>,
    /// Those that the last step deleted.
    gone: Vec<u64>,
    delivered: BTreeSet<u64>,
    /// The queues in which a post has failed.
    troubled: BTreeSet<String>,
}

fn number_in(id: &str) -> u64 {
    id["troupe-sim-n".len()..].parse().expect("a post's id ends with its number")
}

fn sent_by(effect: &Effect) -> Option<(u64, u32)> {
    let (Effect::Notify { id, failures, edits: None, .. } | Effect::Post { id, failures, .. }) = effect
    else {
        return None;
    };
    Some((number_in(id), failures.unwrap_or(0)))
}

fn report_in(request: &Request) -> Option<(u64, PostOutcome)> {
    match request {
        Request::PostEnded { id, outcome, .. } => Some((number_in(id), *outcome)),
        Request::NoticeEnded { id, error, outcome, .. } => {
            let unsaid = if error.is_some() { PostOutcome::Failed } else { PostOutcome::Sent };
            Some((number_in(id), outcome.unwrap_or(unsaid)))
        }
        _ => None,
    }
}

impl Posts {
    pub fn fresh(&self) -> impl Iterator<Item = &Post> {
        self.fresh.iter().map(|number| &self.stored[number])
    }

    pub fn first_number(&self, id: &str) -> u64 {
        self.stored.get(&number_in(id)).map_or(0, |post| post.number)
    }

    pub fn is_with_host(&self, id: &str) -> bool {
        self.stored.get(&number_in(id)).is_some_and(|post| post.state == State::WithHost)
    }

    pub fn is_delivered(&self, number: u64) -> bool {
        self.delivered.contains(&number)
    }

    pub fn watch(&mut self, step: &Step<'_>, coverage: &mut Coverage) {
        self.fresh.clear();
        self.gone.drain(..).for_each(|number| drop(self.stored.remove(&number)));
        self.read_changes(step, coverage);
        if step.is_restart() {
            let queued = self.stored.values_mut().filter(|post| post.state != State::GivenUp);
            queued.for_each(|post| post.state = State::Waiting);
        }
        // A timer may send a post just before the request reports on it.
        let mut report = step.request().and_then(report_in);
        self.take_report(&mut report, step, coverage);
        for (number, failures) in step.outcome.effects.iter().filter_map(sent_by) {
            self.send(number, failures, step, coverage);
            self.take_report(&mut report, step, coverage);
        }
        self.judge_gone(coverage);
        self.require_queues_move();
    }

    fn read_changes(&mut self, step: &Step<'_>, coverage: &mut Coverage) {
        let mut rows = Vec::new();
        for change in &step.outcome.changes {
            match change {
                Change::Put(record) if KINDS.contains(&&*record.kind) => {
                    rows.push(serde_json::from_str::<Value>(&record.body).expect("a row is JSON"));
                }
                Change::Delete { kind, key } if KINDS.contains(&&**kind) => {
                    self.gone.push(key.parse().expect("its key is its number"));
                }
                _ => {}
            }
        }
        // The chat's own rules judge edits.
        rows.retain(|row| row["edit"].is_null());
        let is_known =
            |number: &u64| self.stored.contains_key(number) || rows.iter().any(|row| row["id"] == *number);
        self.gone = self.gone.iter().copied().filter(is_known).collect();
        self.give_up_unreported(&rows, step, coverage);
        let is_retry = matches!(step.request(), Some(Request::Command { args, .. }) if args == "posts retry");
        for row in rows {
            let number = row["id"].as_u64().expect("it has a number");
            // A timer may give a post up just before the request puts it back.
            let is_back = is_retry && row["trouble"]["is_given_up"] != true;
            match self.stored.get_mut(&number) {
                Some(post) if is_back && post.state == State::GivenUp => post.state = State::Waiting,
                Some(_) => {}
                None => self.add(number, &row, is_retry, coverage),
            }
        }
    }

    fn add(&mut self, number: u64, row: &Value, is_retry: bool, coverage: &mut Coverage) {
        let text = row["text"].as_str().expect("it has a text").to_owned();
        let kind = row["kind"].as_str().unwrap_or("line").to_owned();
        let queue = match &*kind {
            "line" => format!("h{:04}", row["chain"].as_u64().expect("a line has a chain")),
            _ if row["is_card"] == true => number.to_string(),
            "chat" => number.to_string(),
            _ => row["run"].as_str().expect("a notice has a run").to_owned(),
        };
        let is_same = |old: &u64| {
            self.stored
                .get(old)
                .is_some_and(|old| (old.state, &old.text, &old.queue) == (State::GivenUp, &text, &queue))
        };
        let post = match self.gone.iter().position(is_same).filter(|_| is_retry) {
            Some(index) => {
                coverage.note("post put back behind others");
                let old = self.stored.remove(&self.gone.remove(index)).expect("it was found");
                Post { state: State::Waiting, ..old }
            }
            None => {
                self.fresh.push(number);
                let has_stand_in = row["account"].is_string();
                Post {
                    number,
                    kind,
                    queue,
                    text,
                    is_preamble: row["offer"].is_u64() && row["is_face"] != true,
                    state: State::Waiting,
                    failures: 0,
                    sent_at: Timestamp::default(),
                    has_stand_in,
                }
            }
        };
        self.stored.insert(number, post);
    }

    fn give_up_unreported(&mut self, rows: &[Value], step: &Step<'_>, coverage: &mut Coverage) {
        let is_unreported = |row: &&Value| {
            let known = row["id"].as_u64().and_then(|number| self.stored.get(&number));
            row["trouble"]["cause"].as_str().is_some_and(|cause| cause.contains("ten minutes"))
                && known.is_some_and(|post| row["failures"] != post.failures)
        };
        let unreported =
            Vec::from_iter(rows.iter().filter(is_unreported).filter_map(|row| row["id"].as_u64()));
        let reported = step.request().and_then(report_in).map(|(number, _)| number);
        // The timer may have come just before the report.
        let is_late =
            |post: &&Post| post.state == State::WithHost && step.now.since(post.sent_at) >= REPORT_WITHIN_MS;
        let late = reported.and_then(|number| self.stored.get(&number)).filter(is_late);
        self.troubled.extend(late.map(|post| post.queue.clone()));
        let vanished = self.gone.iter().filter(|number| Some(**number) != reported && !step.is_restart());
        for number in unreported.iter().chain(vanished) {
            let Some(post) = self.stored.get_mut(number).filter(|post| post.state == State::WithHost) else {
                continue;
            };
            let has_waited = step.now.since(post.sent_at) >= REPORT_WITHIN_MS;
            require!(has_waited, "the host has time to report", "{post:?}");
            (post.state, post.failures) = (State::GivenUp, post.failures + 1);
            self.troubled.insert(post.queue.clone());
            coverage.note("post given up for want of a report");
        }
    }

    fn take_report(
        &mut self,
        report: &mut Option<(u64, PostOutcome)>,
        step: &Step<'_>,
        coverage: &mut Coverage,
    ) {
        let is_awaited = |(number, outcome): &mut (u64, _)| {
            let state = self.stored.get(number).map(|post| post.state);
            state == Some(State::WithHost) || (state, *outcome) == (Some(State::GivenUp), PostOutcome::Sent)
        };
        let Some((number, outcome)) = report.take_if(is_awaited) else { return };
        let post = self.stored.get_mut(&number).expect("it was found");
        if outcome == PostOutcome::Sent {
            require!(self.gone.contains(&number), "a delivered post is not kept", "{post:?}");
            post.state = State::Waiting;
            self.delivered.insert(post.number);
            return;
        }
        post.failures += 1;
        self.troubled.insert(post.queue.clone());
        let is_in_vain = outcome == PostOutcome::Refused || post.failures >= 3;
        post.state = match outcome {
            PostOutcome::Abandoned => State::GivenUp,
            _ if is_in_vain && std::mem::take(&mut post.has_stand_in) => State::Waiting,
            _ => State::Paused(step.now),
        };
        let what = if post.kind == "line" { "line" } else { "notice" };
        coverage
            .note(&format!("{what} {}", if post.state == State::GivenUp { "given up" } else { "failed" }));
    }

    fn send(&mut self, number: u64, failures: u32, step: &Step<'_>, coverage: &mut Coverage) {
        let post = self.stored.get(&number);
        require!(post.is_some(), "a post is stored before it is sent", "{number}");
        let post = post.expect("it is there");
        let is_in_the_way = |(other, earlier): &(&u64, &Post)| {
            let is_before = **other < number && earlier.state != State::GivenUp && !self.gone.contains(other);
            earlier.queue == post.queue && (is_before || earlier.state == State::WithHost)
        };
        let obstacle = self.stored.iter().find(is_in_the_way);
        require!(obstacle.is_none(), "no post overtakes another", "{post:?} with {obstacle:?}");
        let is_due = match post.state {
            State::Paused(since) => step.now.since(since) >= FIRST_PAUSE_MS,
            state => state == State::Waiting && !self.is_delivered(post.number),
        };
        require!(is_due && failures == post.failures, "a post is repeated only when that is due", "{post:?}");
        coverage.note_if(step.is_restart(), "post sent after a restart");
        coverage.note_if(
            post.kind != "line" && !self.fresh.contains(&number) && failures == 0 && !step.is_restart(),
            "notice waited its turn",
        );
        let post = self.stored.get_mut(&number).expect("it is there");
        (post.state, post.sent_at) = (State::WithHost, step.now);
    }

    fn judge_gone(&self, coverage: &mut Coverage) {
        for post in self.gone.iter().map(|number| &self.stored[number]) {
            let is_old_news = post.kind == "progress" && self.troubled.contains(&post.queue);
            let is_stale = (is_old_news || post.kind == "question") && post.state != State::WithHost;
            // One that was given up is kept for a month, which a jump of the clock may reach.
            let may_go = self.is_delivered(post.number) || is_stale || post.state == State::GivenUp;
            require!(may_go, "no post is lost", "{post:?}");
            coverage.note_if(is_stale && !self.is_delivered(post.number), "stale notice dropped");
        }
    }

    fn require_queues_move(&self) {
        let mut seen = BTreeSet::new();
        let queued = self
            .stored
            .iter()
            .filter(|(number, post)| post.state != State::GivenUp && !self.gone.contains(number));
        for (_, first) in queued.filter(|(_, post)| seen.insert(&post.queue)) {
            require!(first.state != State::Waiting, "no queue stands idle", "{first:?}");
        }
    }
}
