//! Many plays of one team.

use std::num::NonZero;
use std::thread::{self, ScopedJoinHandle};

use troupe_core::rehearsal::Limit;

use super::dice::Weather;
use super::play::{Ending, Record, play};
use super::script::Script;

/// Each list is in the order of the seeds.
pub(super) struct Plays {
    /// Every seed, on the config as it is.
    pub as_written: Vec<Record>,
    /// The seeds that have no faults, with every limit lifted, so that one mistake cannot hide another.
    pub free: Vec<Record>,
}

impl Plays {
    pub fn of(script: &mut Script<'_>, count: u64) -> Result<Self, String> {
        let (mut seeds, faultless): (Vec<_>, Vec<_>) =
            (1..=count).partition(|it| Weather::of(*it) == Weather::Faults);
        let free = script.with_only(None, |script| play_all(script, &faultless))?;
        // A run that came to no limit would go just the same with them.
        let is_clear = |record: &&Record| {
            let reaches = |limit: &Limit| record.usage.reaches(limit);
            record.ending == Ending::Completed && !script.limits.iter().any(reaches)
        };
        let (clear, others): (Vec<_>, Vec<_>) = free.iter().partition(is_clear);
        seeds.extend(others.iter().map(|record| record.seed));
        let mut as_written = play_all(script, &seeds)?;
        as_written.extend(clear.into_iter().cloned());
        as_written.sort_by_key(|record| record.seed);
        Ok(Self { as_written, free })
    }
}

fn play_all(script: &Script<'_>, seeds: &[u64]) -> Result<Vec<Record>, String> {
    let share = seeds.len().div_ceil(thread::available_parallelism().map_or(1, NonZero::get));
    thread::scope(|scope| {
        let play_each = |seeds: &[u64]| Vec::from_iter(seeds.iter().map(|seed| play(script, *seed, false)));
        let threads = Vec::from_iter(seeds.chunks(share.max(1)).map(|it| scope.spawn(move || play_each(it))));
        let finish = |thread: ScopedJoinHandle<'_, _>| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        threads.into_iter().flat_map(finish).collect()
    })
}
