//! The engine, its store, and a twin that is reopened from that store again and again. The twin gets the
//! same inputs and must give the same outputs, which it can only if every row and index agrees.

use std::sync::Arc;

use troupe_core::storage::Change;
use troupe_core::{Config, Engine, Outcome, Request, Timestamp};

use crate::configs::{MEMBERS, Setup, TEAMS};
use crate::support::Store;

/// For so long, switching knows a group message from its other bots' copies. That is not stored, by design.
const COPY_WINDOW_MS: u64 = 15_000;

pub enum Input<'a> {
    Request(Box<Request>),
    Recover,
    Reconfigure(&'a Setup),
}

pub struct Machine {
    pub store: Store,
    engine: Engine,
    twin: Engine,
    knows_copies_until: Timestamp,
}

fn open(store: &Store, config: &Arc<Config>) -> Engine {
    Engine::restore(config.clone(), "sim", store.records()).expect("the engine reads what it wrote")
}

impl Machine {
    pub fn open(store: Store, setup: &Setup) -> Self {
        let (engine, twin) = (open(&store, &setup.config), open(&store, &setup.config));
        Self { store, engine, twin, knows_copies_until: Timestamp(0) }
    }

    /// Forgets all that is not stored.
    pub fn reopen(&mut self, setup: &Setup) {
        *self = Self::open(std::mem::take(&mut self.store), setup);
    }

    pub fn next_deadline(&self) -> Option<Timestamp> {
        self.engine.next_deadline()
    }

    pub fn feed(&mut self, input: &Input<'_>, now: Timestamp) -> Outcome {
        let [live, twin] = [&mut self.engine, &mut self.twin].map(|engine| match input {
            Input::Request(request) => engine.handle(Request::clone(request), &self.store, now),
            Input::Recover => engine.recover(&self.store, now),
            Input::Reconfigure(setup) => engine.reconfigure(setup.config.clone(), &self.store, now),
        });
        let is_same =
            live.reply == twin.reply && live.changes == twin.changes && live.effects == twin.effects;
        require!(is_same, "reopened state equals live state", "live {live:#?}\nreopened {twin:#?}");
        self.compare_deadlines();
        if matches!(input, Input::Request(request) if matches!(**request, Request::Chat { .. })) {
            self.knows_copies_until = now.plus(COPY_WINDOW_MS);
        }
        live
    }

    /// Says whether it could.
    pub fn reopen_twin(&mut self, now: Timestamp) -> bool {
        if now < self.knows_copies_until {
            return false;
        }
        let fresh = open(&self.store, self.engine.config());
        let spare = std::mem::replace(&mut self.twin, fresh);
        self.require_settled(spare);
        self.compare_deadlines();
        self.compare_attempts();
        true
    }

    /// Fitting to a config looks at every run afresh, so with the same one it finds what a step overlooked.
    fn require_settled(&self, mut spare: Engine) {
        let outcome = spare.reconfigure(spare.config().clone(), &self.store, spare.last_active());
        let is_news = |change: &&Change| match change {
            Change::Put(row) => self.store.live.get(&(row.kind.clone(), row.key.clone())) != Some(&row.body),
            _ => true,
        };
        let news: Vec<_> = outcome.changes.iter().filter(is_news).collect();
        let is_settled = news.is_empty() && outcome.effects.is_empty();
        require!(is_settled, "a step leaves nothing undone", "{news:#?} {:#?}", outcome.effects);
    }

    fn compare_deadlines(&self) {
        let (live, twin) = (self.engine.next_deadline(), self.twin.next_deadline());
        require!(live == twin, "reopened state equals live state", "deadlines {live:?} and {twin:?}");
    }

    fn compare_attempts(&self) {
        for member in &MEMBERS[..2] {
            let address = format!("{}/{member}", TEAMS[0]);
            let [live, twin] = [&self.engine, &self.twin].map(|engine| {
                let attempts = engine.attempts(&address, None).expect("it is in every config");
                Vec::from_iter(attempts.into_iter().map(|it| (it.turn, it.running, it.tasks)))
            });
            require!(live == twin, "reopened state equals live state", "attempts {live:?} and {twin:?}");
        }
    }
}
