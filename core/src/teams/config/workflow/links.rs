//! What each stage comes after, and which is redone when it fails.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::stages::Stage;
use crate::base::graph::{find_cycle, reached};
use crate::base::name::Name;
use crate::base::shape::join;
use crate::base::text::{list, quoted, suggest};
use crate::teams::config::validate::Validator;

/// The places of the stages that the one at `place` depends on, directly or through others.
pub(super) fn earlier(stages: &[Stage], place: usize) -> BTreeSet<usize> {
    reached(place, |place| stages[place].depends_on.iter().copied())
}

impl Validator<'_> {
    /// `written` is each stage's `depends_on`.
    pub(super) fn link(
        &mut self,
        stages: &mut [Stage],
        written: Vec<Option<Vec<String>>>,
        handlers: IndexMap<String, String>,
    ) {
        let places =
            BTreeMap::from_iter(stages.iter().enumerate().map(|(place, it)| (it.name.clone(), place)));
        for (place, names) in written.into_iter().enumerate() {
            let at = join(&stages[place].path, "depends_on");
            let found = |names: Vec<String>| {
                let places = names
                    .iter()
                    .enumerate()
                    .filter_map(|(index, name)| self.place_of(&format!("{at}[{index}]"), name, &places));
                BTreeSet::from_iter(places).into_iter().collect()
            };
            stages[place].depends_on = names.map_or_else(|| Vec::from_iter(place.checked_sub(1)), found);
        }
        self.refuse_cycle(stages);
        for (failing, target) in handlers {
            let at = join("workflow.template.fail_handlers", &failing);
            let (from, to) = (self.place_of(&at, &failing, &places), self.place_of(&at, &target, &places));
            let Some((from, to)) = from.zip(to) else { continue };
            if to != from && !earlier(stages, from).contains(&to) {
                let how =
                    if earlier(stages, to).contains(&from) { "comes later" } else { "is on another branch" };
                self.error(
                    &at,
                    format!("{} {how}, so it cannot be redone. Name an earlier stage.", quoted(&target)),
                );
            }
            stages[from].on_failure = Some(stages[to].name.clone());
        }
    }

    fn place_of(&mut self, at: &str, wanted: &str, places: &BTreeMap<Name, usize>) -> Option<usize> {
        let found = places.get(&Name::new(wanted)).copied();
        if found.is_none() && !self.has_seen_enough() {
            let known = suggest(wanted, places.keys().map(Name::as_str));
            self.error(at, format!("There is no stage {}. {known}", quoted(wanted)));
        }
        found
    }

    fn refuse_cycle(&mut self, stages: &[Stage]) {
        let Some(cycle) = find_cycle((0..stages.len()).collect(), |place| &stages[place].depends_on) else {
            return;
        };
        let path = list(cycle.iter().map(|place| &stages[*place].name)).replace(", ", " → ");
        // Only an entry that was written can point forward.
        let culprit = cycle.windows(2).find(|pair| pair[0] <= pair[1]).map_or(cycle[0], |pair| pair[0]);
        self.error(
            &join(&stages[culprit].path, "depends_on"),
            format!(
                "These stages wait for each other in a cycle: {path}. A stage with no depends_on waits for the one \
                 before it. To go back to a stage, use fail_handlers."
            ),
        );
    }
}
