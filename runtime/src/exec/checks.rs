//! The checks and git jobs that a host has left to its service. Each runs once, and only one that is still
//! wanted is reported.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use troupe_core::Effect;

use super::process::in_background;
use super::{Cancel, Check, Verdict, inherited_environment};

/// An effect that is passed twice comes again soon, if at all.
const REMEMBERED: usize = 1024;
const PAUSE_BETWEEN_REPORTS: Duration = Duration::from_millis(500);

#[derive(PartialEq)]
pub(crate) enum Reported {
    Done,
    /// The disk is full or failing. The verdict is offered again until the check is canceled.
    NotYet,
}

#[derive(Default)]
pub(crate) struct Checks(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    running: HashMap<String, Cancel>,
    /// The latest that ended or were canceled. With several threads, a cancel can overtake its check.
    over: VecDeque<String>,
    is_closed: bool,
}

impl Checks {
    /// False for an effect that is not about a check. `report` gets the check's id, and is dropped only once the
    /// check's processes are gone.
    pub fn carry_out(
        &self,
        effect: &Effect,
        workspace: &Path,
        state: &Path,
        report: impl Fn(&str, &Verdict) -> Reported + Clone + Send + 'static,
    ) -> bool {
        match effect {
            Effect::Check { id, command, cwd, timeout_ms, given, .. } => {
                let folder = cwd.as_ref().map_or_else(|| workspace.to_owned(), |cwd| workspace.join(cwd));
                let timeout = Duration::from_millis(*timeout_ms);
                let mut check = Check::new(command, folder, inherited_environment(), timeout);
                if let Some(given) = given {
                    check = check.for_stage(given.clone(), workspace, state);
                }
                self.start_check(id, check, report);
            }
            Effect::CancelCheck { id, .. } => self.0.lock().end(id),
            _ => return false,
        }
        true
    }

    pub fn knows(&self, id: &str) -> bool {
        self.0.lock().knows(id)
    }

    /// To the next owner of the state folder they were interrupted, and did not fail.
    pub fn close(&self) {
        let mut state = self.0.lock();
        state.is_closed = true;
        state.running.drain().for_each(|(_, cancel)| cancel.cancel());
    }

    /// Stops it, and leaves it to report how far it came.
    pub fn interrupt(&self, id: &str) {
        self.0.lock().running.get(id).inspect(|cancel| cancel.cancel());
    }

    fn start_check(
        &self,
        id: &str,
        check: Check,
        report: impl Fn(&str, &Verdict) -> Reported + Clone + Send + 'static,
    ) {
        self.start(id, |cancel| check.run(cancel), Verdict::not_started, report);
    }

    pub fn start<R>(
        &self,
        id: &str,
        work: impl FnOnce(&Cancel) -> R + Send + 'static,
        not_started: impl FnOnce(String) -> R,
        report: impl Fn(&str, &R) -> Reported + Clone + Send + 'static,
    ) {
        let Some(cancel) = self.0.lock().admit(id) else { return };
        let (state, own_id) = (self.0.clone(), id.to_owned());
        let conclude = move |verdict| {
            let is_wanted = || state.lock().running.contains_key(&own_id);
            while is_wanted() && report(&own_id, &verdict) == Reported::NotYet {
                std::thread::sleep(PAUSE_BETWEEN_REPORTS);
            }
            state.lock().end(&own_id);
        };
        let conclude_there = conclude.clone();
        if let Err(error) = in_background(move || conclude_there(work(&cancel))) {
            conclude(not_started(error.to_string()));
        }
    }
}

impl State {
    fn knows(&self, id: &str) -> bool {
        self.running.contains_key(id) || self.over.iter().any(|over| over == id)
    }

    fn admit(&mut self, id: &str) -> Option<Cancel> {
        (!self.is_closed && !self.knows(id)).then(|| self.running.entry(id.to_owned()).or_default().clone())
    }

    fn end(&mut self, id: &str) {
        self.running.remove(id).inspect(Cancel::cancel);
        if self.over.len() == REMEMBERED {
            self.over.pop_front();
        }
        self.over.push_back(id.to_owned());
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::sync::mpsc;

    use troupe_core::CheckOutcome;

    use super::*;

    #[test]
    fn a_verdict_that_cannot_be_stored_is_offered_again_until_it_is() {
        let (sender, offers) = mpsc::channel();
        let answers = Arc::new(Mutex::new(vec![Reported::Done, Reported::NotYet]));
        let check = Check::new(&["true".to_owned()], ".", inherited_environment(), Duration::from_secs(600));
        let checks = Checks::default();
        checks.start_check("check", check, move |_, verdict| {
            sender.send(verdict.outcome).unwrap();
            answers.lock().pop().unwrap()
        });
        assert_eq!(Vec::from_iter(offers), [CheckOutcome::Passed; 2]);
    }
}
