//! Whether the live records, which are all that the engine holds in memory, grow with time.

use std::collections::BTreeMap;

use crate::support::Store;

/// The rows and their bytes at moments with no run under way, by month.
#[derive(Default)]
pub struct Footprint(BTreeMap<String, Vec<(usize, usize)>>);

impl Footprint {
    pub fn measure(&mut self, month: String, store: &Store) {
        // A month's totals are kept for good. Their key ends in `2027-01`, and a day's in `2027-01-31`.
        let is_monthly =
            |(kind, key): &(String, String)| kind == "cost_total" && key.matches('-').count() == 1;
        let rows = store.live.iter().filter(|(id, _)| !is_monthly(id));
        let size = rows.fold((0, 0), |(rows, bytes), (_, body)| (rows + 1, bytes + body.len()));
        self.0.entry(month).or_default().push(size);
    }

    /// Outages and stopped turns come and go, so the late month's least is held to the early month's most.
    pub fn require_flat(&self, early: &str, late: &str) {
        let (early, late) = (self.0[early].iter(), self.0[late].iter());
        let most = early.fold((0, 0), |most, size| (most.0.max(size.0), most.1.max(size.1)));
        let least =
            late.fold((usize::MAX, usize::MAX), |least, size| (least.0.min(size.0), least.1.min(size.1)));
        println!("Live rows and bytes: up to {most:?} early in the year, and from {least:?} at its end.");
        require!(least.0 <= most.0 && least.1 <= most.1, "memory is flat", "{least:?} against {most:?}");
    }
}
