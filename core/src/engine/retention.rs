//! Deletes old runs and chains of hand-offs by itself, a few at a time.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::time::Uptime;
use crate::feature::Findings;
use crate::store::table::{Row, Table};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct RetentionSpec {
    /// How many days a run is kept after it has ended, and an ended chain of hand-offs after it began.
    /// Required.
    #[schemars(range(min = 1))]
    days: Option<u32>,
}

pub(crate) struct Retention {
    pub ms: u64,
}

impl Retention {
    pub fn validate(spec: RetentionSpec, findings: &mut Findings<'_>) -> Self {
        let days =
            spec.days.ok_or("Required. Say for how many days ended runs are kept, such as 30.".to_owned());
        Self { ms: u64::from(findings.check("retention.days", days)) * 24 * 3_600_000 }
    }
}

/// How far the deleting has come. There is one, as long as the config has `retention`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sweep {
    /// In uptime, so that a clock which jumps ahead sets off no deleting.
    pub due: Uptime,
    /// The last run and the last chain that this pass has looked at.
    pub run: u64,
    pub chain: u64,
    /// No chain with this number or a lower one is left.
    pub chains_gone: u64,
}

impl Row for Sweep {
    const KIND: &'static str = "sweep";
    type Key = ();
    type Index = ();

    fn key(&self) {}

    fn storage_key(&self) -> String {
        String::new()
    }

    fn index(&self, (): &mut (), _: bool) {}
}

pub(crate) type Sweeps = Table<Sweep>;
