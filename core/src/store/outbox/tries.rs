//! When a post that failed is tried again, and when it is given up.

use serde::{Deserialize, Serialize};

use crate::base::text::one_line;
use crate::base::time::{Timestamp, Uptime};
use crate::protocol::PostOutcome;
use crate::store::ledger::Ledger;

/// The tries at a post before it is given up. With back-off, that is about a day.
const MAX_FAILURES: u32 = 300;
/// How long a post that was given up is kept for `/team posts retry`.
const KEPT_MS: u64 = 30 * 86_400_000;
/// How long a post may hold the next one back while the host says nothing of it. It is then given up.
const REPORT_WITHIN_MS: u64 = 600_000;
const CAUSE_CHARS: usize = 200;

/// What the host says of one try.
pub(crate) struct Report {
    pub outcome: PostOutcome,
    pub error: Option<String>,
    pub parts_sent: Option<u32>,
    /// The platform's ids of what it posted.
    pub messages: Vec<String>,
}

impl Report {
    fn cause(&self) -> String {
        one_line(self.error.as_deref().unwrap_or("The host gave no cause."), CAUSE_CHARS)
    }

    /// In place of one that never came. The post may have arrived, so it is not repeated.
    pub(super) fn missing() -> Self {
        let error = Some("The host did not say within ten minutes whether it arrived.".to_owned());
        Self { outcome: PostOutcome::Abandoned, error, parts_sent: None, messages: Vec::new() }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Tries {
    pub failures: u32,
    /// When it is next tried or, once given up, deleted. None while the host has it, or it waits its turn.
    retry_at: Option<Uptime>,
    /// When it is given up, if the host has it and others wait.
    #[serde(skip_serializing_if = "Option::is_none")]
    report_by: Option<Uptime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) trouble: Option<Trouble>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Trouble {
    pub since: Timestamp,
    pub cause: String,
    parts_sent: Option<u32>,
    pub is_given_up: bool,
}

impl Tries {
    pub fn begin(&mut self) {
        (self.retry_at, self.report_by) = (None, None);
        self.trouble.iter_mut().for_each(|trouble| trouble.is_given_up = false);
    }

    pub fn expect_report(&mut self, ledger: &Ledger) {
        self.report_by = Some(ledger.uptime.plus(REPORT_WITHIN_MS));
    }

    pub fn end_pause(&mut self, now: Uptime) {
        self.retry_at = self.retry_at.map(|_| now);
    }

    /// Keeps what a report says that came after it was given up, so that no part is sent twice.
    pub fn note_late(&mut self, report: &Report) {
        if let Some(trouble) = &mut self.trouble {
            (trouble.cause, trouble.parts_sent) = (report.cause(), report.parts_sent.max(trouble.parts_sent));
        }
    }

    pub fn due_at(&self) -> Option<Uptime> {
        self.retry_at.or(self.report_by)
    }

    pub fn fail(&mut self, report: &Report, ledger: &Ledger) {
        self.failures = self.failures.saturating_add(1);
        let is_given_up = report.outcome == PostOutcome::Abandoned || self.failures >= MAX_FAILURES;
        let pause_ms = (1000 << self.failures.min(9)).min(300_000);
        self.retry_at = Some(ledger.uptime.plus(if is_given_up { KEPT_MS } else { pause_ms }));
        self.report_by = None;
        self.trouble = Some(Trouble {
            since: self.trouble.as_ref().map_or(ledger.now, |trouble| trouble.since),
            cause: report.cause(),
            parts_sent: report.parts_sent.max(self.parts_sent()),
            is_given_up,
        });
    }

    pub fn is_given_up(&self) -> bool {
        self.trouble.as_ref().is_some_and(|trouble| trouble.is_given_up)
    }

    /// Whether it has failed, and waits for its next try or has been given up.
    pub fn is_paused(&self) -> bool {
        self.retry_at.is_some()
    }

    pub fn failures_so_far(&self) -> Option<u32> {
        Some(self.failures).filter(|failures| *failures > 0)
    }

    pub fn parts_sent(&self) -> Option<u32> {
        self.trouble.as_ref()?.parts_sent
    }
}
