//! The last result that each schedule reported. It outlasts its run, which may be pruned.

use serde::{Deserialize, Serialize};

use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::base::text::Text;
use crate::store::table::{Row, Table, read_only};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Report {
    pub schedule: Name,
    pub run: RunId,
    pub text: Text,
}

impl Row for Report {
    const KIND: &'static str = "schedule_report";
    type Key = Name;
    type Index = ();

    fn key(&self) -> Name {
        self.schedule.clone()
    }

    fn storage_key(&self) -> String {
        self.schedule.folded().to_owned()
    }

    fn index(&self, (): &mut (), _: bool) {}
}

#[derive(Default)]
pub(crate) struct Reports(Table<Report>);

read_only!(Reports, Report);

impl Reports {
    pub fn keep(&mut self, report: Report) {
        self.0.put(report);
    }

    pub fn forget(&mut self, schedule: &Name) {
        self.0.remove(schedule);
    }
}
