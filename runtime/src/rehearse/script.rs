//! All that the plays of one team have in common.

use std::sync::Arc;

use troupe_core::Config;
use troupe_core::rehearsal::{self, Limit, Outline};

use super::assumptions::Assumptions;
use super::values::Shapes;

pub(super) struct Script<'a> {
    pub config: &'a mut Arc<Config>,
    /// The team's place in the config.
    pub place: usize,
    pub team: Outline,
    pub shapes: Shapes,
    pub assumed: &'a Assumptions,
    /// As the config has them.
    pub limits: Vec<Limit>,
}

impl<'a> Script<'a> {
    pub fn new(config: &'a mut Arc<Config>, place: usize, assumed: &'a Assumptions) -> Self {
        let team = rehearsal::outline(config, place);
        let shapes = Shapes::new(between_plays(config), place, &team, assumed);
        let limits = rehearsal::limits(between_plays(config), place);
        Self { config, place, team, shapes, assumed, limits }
    }

    /// Does something with every limit lifted, but for the one that is kept.
    pub fn with_only<T>(&mut self, kept: Option<&Limit>, work: impl FnOnce(&Self) -> T) -> T {
        let lift =
            |limit: &Limit| Limit { value: limit.value.filter(|_| Some(limit) == kept), ..limit.clone() };
        let lifted = Vec::from_iter(self.limits.iter().map(lift));
        rehearsal::set_limits(between_plays(self.config), self.place, &lifted);
        let result = work(self);
        rehearsal::set_limits(between_plays(self.config), self.place, &self.limits);
        result
    }
}

fn between_plays(config: &mut Arc<Config>) -> &mut Config {
    Arc::get_mut(config).expect("no engine outlives its play")
}
