//! What a run tells its chat, and what a chat is told of a message that went unanswered.

use serde::{Deserialize, Serialize};

use super::Tries;
use super::unposted::Stuck;
use crate::base::name::Name;
use crate::base::text::{clip, is_longer_than, tail};
use crate::base::time::Uptime;
use crate::chat::as_chat_text;
use crate::protocol::{Effect, NoticeKind, Origin};
use crate::store::ledger::Ledger;
use crate::store::table::{Groups, Row, Table};

/// The longest notice. Results come in pages that are shorter.
const NOTICE_CHARS: usize = 16_000;
/// How much of a longer one's end is kept, since that says how to reply.
const ENDING_CHARS: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Notice {
    pub id: u64,
    pub kind: NoticeKind,
    /// Empty for [`NoticeKind::Chat`].
    pub team: Name,
    /// The run, or for [`NoticeKind::Chat`], a key for the message.
    pub run: String,
    pub text: String,
    pub to: Origin,
    /// The task that a question is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asks_about: Option<String>,
    /// What it asks has been settled while it was on its way.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_settled: bool,
    #[serde(flatten)]
    pub tries: Tries,
}

impl Notice {
    pub fn of_run(
        ledger: &mut Ledger,
        kind: NoticeKind,
        (team, run): (Name, String),
        text: &str,
        to: Origin,
    ) -> Self {
        let rest = format!(
            "/team status {run} lists its tasks, and /team result with the id of a task or the run shows all of it."
        );
        Self {
            id: ledger.serial.next(),
            kind,
            team,
            run,
            text: shortened(text, &rest),
            to,
            asks_about: None,
            is_settled: false,
            tries: Tries::default(),
        }
    }

    pub fn of_message(ledger: &mut Ledger, about: String, text: &str, to: Origin) -> Self {
        let (kind, team, text) = (NoticeKind::Chat, Name::new(""), shortened(text, "Ask for the rest."));
        let (asks_about, is_settled, tries) = Default::default();
        Self { id: ledger.serial.next(), kind, team, run: about, text, to, asks_about, is_settled, tries }
    }

    pub fn id_in(key: &str, ledger: &Ledger) -> Option<u64> {
        ledger.id_in(key)?.strip_prefix('n')?.parse().ok()
    }
}

fn shortened(text: &str, way_to_the_rest: &str) -> String {
    if !is_longer_than(text, NOTICE_CHARS) {
        return text.to_owned();
    }
    let start = clip(text, NOTICE_CHARS - 2 * ENDING_CHARS);
    format!("{start}\n\n(Cut short here. {way_to_the_rest})\n\n…{}", tail(text, ENDING_CHARS))
}

pub(crate) type Outbox = Table<Notice>;

impl Outbox {
    #[must_use]
    pub fn send(&mut self, mut notice: Notice, ledger: &Ledger) -> Effect {
        notice.tries.begin();
        let effect = Effect::Notify {
            id: ledger.host_key(format_args!("n{}", notice.id)),
            kind: notice.kind,
            run: notice.run.clone(),
            text: as_chat_text(&notice.text),
            to: notice.to.clone(),
            failures: notice.tries.failures_so_far(),
            parts_sent: notice.tries.parts_sent(),
        };
        self.put(notice);
        effect
    }

    pub fn stuck(&self) -> impl Iterator<Item = Stuck> {
        self.rows().filter_map(|notice| {
            let of_run = (notice.kind != NoticeKind::Chat).then_some(&notice.run);
            let stuck = Stuck::new(notice.id, of_run.cloned(), &notice.to, &notice.text, &notice.tries)?;
            Some(Stuck { team: of_run.map(|_| notice.team.clone()), ..stuck })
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
        if let Some(at) = self.tries.retry_at {
            retries.set(at, self.id, present);
        }
    }
}
