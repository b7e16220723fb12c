//! The engine, its store, and now and then a twin that is reopened from that store. The twin gets the same
//! inputs and must give the same outputs, which it can only if every row and index agrees.

use std::sync::Arc;

use serde_json::Value;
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

impl Input<'_> {
    /// The runtime tries this way first for what every chat message causes.
    fn ask_memory_of(&self, engine: &mut Engine, now: Timestamp) -> Option<Value> {
        let Self::Request(request) = self else { return None };
        let is_about_chat = matches!(
            **request,
            Request::Chat { .. } | Request::Context { .. } | Request::Briefing { .. } | Request::Said { .. }
        );
        is_about_chat.then(|| engine.answer_from_memory(Request::clone(request), now))?
    }

    fn feed_to(&self, engine: &mut Engine, store: &Store, now: Timestamp) -> Outcome {
        let input = match self {
            Self::Request(request) => troupe_core::Input::Request(Request::clone(request)),
            Self::Recover => troupe_core::Input::Recover,
            Self::Reconfigure(setup) => troupe_core::Input::Reconfigure(setup.config.clone()),
        };
        store.feed(engine, input, now)
    }
}

pub struct Machine {
    pub store: Store,
    engine: Engine,
    twin: Option<Engine>,
    knows_copies_until: Timestamp,
}

fn open(store: &Store, config: &Arc<Config>) -> Engine {
    Engine::restore(config.clone(), "sim", store.records()).expect("the engine reads what it wrote")
}

impl Machine {
    pub fn open(store: Store, setup: &Setup) -> Self {
        Self { engine: open(&store, &setup.config), store, twin: None, knows_copies_until: Timestamp(0) }
    }

    /// Forgets all that is not stored.
    pub fn reopen(&mut self, setup: &Setup) {
        *self = Self::open(std::mem::take(&mut self.store), setup);
    }

    pub fn next_deadline(&self) -> Option<Timestamp> {
        self.engine.next_deadline()
    }

    pub fn feed(&mut self, input: &Input<'_>, now: Timestamp) -> Outcome {
        let live = input.feed_to(&mut self.engine, &self.store, now);
        if let Some(twin) = &mut self.twin {
            if let Some(reply) = input.ask_memory_of(twin, now) {
                let is_same =
                    live.reply.as_ref() == Ok(&reply) && live.changes.is_empty() && live.effects.is_empty();
                require!(is_same, "an answer from memory is the whole answer", "{reply} and {live:#?}");
            } else {
                let twin = input.feed_to(twin, &self.store, now);
                let is_same =
                    live.reply == twin.reply && live.changes == twin.changes && live.effects == twin.effects;
                require!(is_same, "reopened state equals live state", "live {live:#?}\nreopened {twin:#?}");
            }
            compare_deadlines(&self.engine, twin);
        }
        if matches!(input, Input::Request(request) if matches!(**request, Request::Chat { .. })) {
            self.knows_copies_until = now.plus(COPY_WINDOW_MS);
        }
        live
    }

    pub fn has_twin(&self) -> bool {
        self.twin.is_some()
    }

    pub fn open_twin(&mut self, now: Timestamp) {
        if now >= self.knows_copies_until {
            let twin = open(&self.store, self.engine.config());
            compare_deadlines(&self.engine, &twin);
            compare_attempts(&self.engine, &twin);
            self.twin = Some(twin);
        }
    }

    /// Fitting to a config looks at every run afresh, so with the same one it finds what a step overlooked.
    pub fn close_twin(&mut self) {
        let Some(mut twin) = self.twin.take() else { return };
        // Any new config may have mended a key, and has it tried again.
        if self.store.live.iter().any(|((kind, _), body)| kind == "outage" && body.contains("bad_key")) {
            return;
        }
        let outcome = twin.reconfigure(twin.config().clone(), &self.store, twin.last_active());
        let is_news = |change: &&Change| match change {
            Change::Put(row) => self.store.live.get(&(row.kind.clone(), row.key.clone())) != Some(&row.body),
            _ => true,
        };
        let news: Vec<_> = outcome.changes.iter().filter(is_news).collect();
        let is_settled = news.is_empty() && outcome.effects.is_empty();
        require!(is_settled, "a step leaves nothing undone", "{news:#?} {:#?}", outcome.effects);
    }
}

fn compare_deadlines(live: &Engine, twin: &Engine) {
    let (live, twin) = (live.next_deadline(), twin.next_deadline());
    require!(live == twin, "reopened state equals live state", "deadlines {live:?} and {twin:?}");
}

fn compare_attempts(live: &Engine, twin: &Engine) {
    for member in &MEMBERS[..2] {
        let address = format!("{}/{member}", TEAMS[0]);
        let [live, twin] = [live, twin].map(|engine| {
            let attempts = engine.attempts(&address, None).ok()?;
            Some(Vec::from_iter(attempts.into_iter().map(|it| (it.turn, it.running, it.tasks))))
        });
        require!(live == twin, "reopened state equals live state", "attempts {live:?} and {twin:?}");
    }
}
