//! One input on its way through the engine. It may stop to have a file saved.

use std::sync::Arc;

use super::config::Config;
use super::{Engine, Outcome};
use crate::base::time::Timestamp;
use crate::protocol::{Effect, Reply, Request};
use crate::store::pending::Pending;
use crate::store::saves::{Saves, SharedFile};
use crate::store::storage::{Archive, Change};

/// One thing for the engine to take in.
#[derive(Clone)]
#[non_exhaustive]
pub enum Input {
    /// A call, or news from the host.
    Request(Request),
    /// A new config.
    Reconfigure(Arc<Config>),
    /// Take up what the last owner left. It comes first, and once.
    Recover,
    /// A request from outside the engine's owner, which acts on no deadline.
    #[doc(hidden)]
    AtRest(Request),
}

/// How far the engine has come with an [`Input`].
#[must_use = "the file must be reported on, or the outcome stored"]
pub enum Progress<'e> {
    /// It is done.
    Done(Outcome),
    /// It needs a file to be saved first.
    Save(Box<Saving<'e>>),
}

/// An input that waits for a file, such as a hand-off that is too long for the chat.
///
/// The file is saved before the changes that name it are stored, so a crash may leave a file behind, but
/// never a post that names a missing one. If you drop this with no [`report`](Self::report), discard the
/// engine too, as when storing fails.
pub struct Saving<'e> {
    file: SharedFile,
    input: Input,
    pass: Pass<'e>,
}

impl<'e> Saving<'e> {
    /// What to save.
    pub fn file(&self) -> &SharedFile {
        &self.file
    }

    /// Goes on, given the full path of the file once it is on the disk, or why it could not be saved. Never
    /// overwrite a file, and sync it and its folder before you report.
    pub fn report(self, saved: Result<String, String>) -> Progress<'e> {
        let Self { file, input, mut pass } = self;
        pass.saves.report(file, saved);
        pass.run(input)
    }
}

impl Progress<'_> {
    /// For a program that saves no files.
    pub(super) fn without_files(mut self) -> Outcome {
        loop {
            match self {
                Self::Done(outcome) => return outcome,
                Self::Save(saving) => self = saving.report(Err("this program keeps no files".to_owned())),
            }
        }
    }
}

/// What lasts from an input's start to its end.
struct Pass<'e> {
    engine: &'e mut Engine,
    archive: &'e dyn Archive,
    now: Timestamp,
    saves: Saves,
    /// Those of the deadlines that fell due first.
    changes: Vec<Change>,
    effects: Vec<Effect>,
}

impl Engine {
    /// Takes an input as [`handle`](Self::handle), [`reconfigure`](Self::reconfigure) and
    /// [`recover`](Self::recover) do, but hands out each file that a hand-off needs saved.
    ///
    /// ```
    /// # use troupe_core::{Engine, Input, Outcome, Progress, SharedFile, Timestamp, storage::Archive};
    /// # fn save(_: &SharedFile) -> Result<String, String> { Ok(String::new()) }
    /// # fn take(engine: &mut Engine, input: Input, archive: &dyn Archive, now: Timestamp) -> Outcome {
    /// let mut progress = engine.begin(input, archive, now);
    /// loop {
    ///     match progress {
    ///         Progress::Done(outcome) => return outcome,
    ///         Progress::Save(saving) => {
    ///             let path = save(saving.file());
    ///             progress = saving.report(path);
    ///         }
    ///     }
    /// }
    /// # }
    /// ```
    pub fn begin<'e>(&'e mut self, input: Input, archive: &'e dyn Archive, now: Timestamp) -> Progress<'e> {
        match &input {
            Input::Request(_) | Input::AtRest(_) => {}
            Input::Reconfigure(config) => self.config = config.clone(),
            Input::Recover => self.ledger.now = now,
        }
        let (saves, changes, effects) = Default::default();
        Pass { engine: self, archive, now, saves, changes, effects }.run(input)
    }
}

impl<'e> Pass<'e> {
    fn run(mut self, input: Input) -> Progress<'e> {
        let (stored, now) = (self.archive, self.now);
        while matches!(input, Input::Request(_)) && self.engine.next_deadline().is_some_and(|due| due <= now)
        {
            let archive = &Pending { stored, changes: &self.changes };
            let fired = self.engine.step(archive, &self.saves, now, false, |step| {
                step.fire_next_timer();
                Ok(Reply::DONE)
            });
            if let Some(file) = self.saves.take_wanted() {
                return Progress::Save(Box::new(Saving { file, input, pass: self }));
            }
            self.changes.extend(fired.changes);
            self.effects.extend(fired.effects);
        }
        // Only hand-offs save files, so without them no input is taken twice.
        let spare = self.engine.config.handoff.valid().map(|_| input.clone());
        let always_store_clock = matches!(input, Input::Request(Request::Tick) | Input::Recover);
        let archive = &Pending { stored, changes: &self.changes };
        let outcome = self.engine.step(archive, &self.saves, now, always_store_clock, |step| {
            match input {
                Input::Request(request) | Input::AtRest(request) => return step.dispatch(request),
                Input::Reconfigure(_) => step.fit_to_config(),
                Input::Recover => step.recover(),
            }
            Ok(Reply::DONE)
        });
        if let Some((file, input)) = self.saves.take_wanted().zip(spare) {
            return Progress::Save(Box::new(Saving { file, input, pass: self }));
        }
        self.changes.extend(outcome.changes);
        self.effects.extend(outcome.effects);
        Progress::Done(Outcome { reply: outcome.reply, changes: self.changes, effects: self.effects })
    }
}
