//! Posts to a chat. Each is stored with the change that caused it, and kept until the host confirms it.

use serde::{Deserialize, Serialize};

use crate::chat::as_chat_text;
use crate::ledger::Ledger;
use crate::protocol::{Effect, NoticeKind, Origin};
use crate::table::{Groups, Row};
use crate::time::{Uptime, back_off_ms};

/// With back-off, about a day of trying.
pub(crate) const MAX_FAILURES: u32 = 300;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Notice {
    pub id: u64,
    pub kind: NoticeKind,
    pub team: crate::name::Name,
    pub run: String,
    pub text: String,
    pub to: Origin,
    pub failures: u32,
    pub retry_at: Option<Uptime>,
}

impl Notice {
    pub fn effect(&self, ledger: &Ledger) -> Effect {
        Effect::Notify {
            id: ledger.host_key(format_args!("n{}", self.id)),
            kind: self.kind,
            run: self.run.clone(),
            text: as_chat_text(&self.text),
            to: self.to.clone(),
            failures: Some(self.failures).filter(|failures| *failures > 0),
        }
    }

    pub fn id_in(key: &str, ledger: &Ledger) -> Option<u64> {
        ledger.id_in(key)?.strip_prefix('n')?.parse().ok()
    }

    /// The notice set for another try, if it deserves one. Late progress would only confuse.
    pub fn after_failure(&self, now: Uptime) -> Option<Self> {
        let failures = self.failures + 1;
        let retry_at = Some(now.plus(back_off_ms(failures)));
        (self.kind != NoticeKind::Progress && failures < MAX_FAILURES).then(|| Self {
            failures,
            retry_at,
            ..self.clone()
        })
    }
}

impl Row for Notice {
    const KIND: &'static str = "notice";
    type Key = u64;
    type Index = Groups<Uptime, u64>;

    fn key(&self) -> u64 {
        self.id
    }

    fn storage_key(&self) -> String {
        self.id.to_string()
    }

    fn index(&self, retries: &mut Self::Index, present: bool) {
        if let Some(at) = self.retry_at {
            retries.set(at, self.id, present);
        }
    }
}
