//! The notices that each chat must get exactly once.

use std::collections::BTreeSet;

use troupe_core::NoticeKind;

use crate::settings::Job;

#[derive(Default)]
pub struct Post {
    owed: Vec<(Job, String)>,
    seen: BTreeSet<String>,
}

impl Post {
    pub fn expect(&mut self, chat: Job, gist: String) {
        self.owed.push((chat, gist));
    }

    /// A notice that a kill left unconfirmed comes again under the same id.
    pub fn is_new(&mut self, id: &str) -> bool {
        self.seen.insert(id.to_owned())
    }

    pub fn receive(&mut self, chat: Job, kind: NoticeKind, run: &str, text: &str) {
        let between =
            |start, end| text.split_once(start).and_then(|(_, rest)| rest.split_once(end)).map(|it| it.0);
        let gist = match kind {
            NoticeKind::Result => format!("result of {run}"),
            _ if text.contains("At the limit, work pauses") => {
                format!("warning of {}", between("(", ")").unwrap())
            }
            _ if text.contains("It skipped") => {
                format!("{} is in the way", between("because ", " ").unwrap())
            }
            _ if text.contains("It is paused after") => "paused by failures".to_owned(),
            _ if text.contains("Its only_if") => "only_if failed".to_owned(),
            _ if text.contains("the config has an error") => "broken".to_owned(),
            _ => text.to_owned(),
        };
        let position = self.owed.iter().position(|(to, owed)| *to == chat && *owed == gist);
        require!(position.is_some(), "a chat hears only what is due, and once", "{chat:?}: {text}");
        self.owed.remove(position.unwrap());
    }

    pub fn require_all_delivered(&self) {
        require!(self.owed.is_empty(), "a chat hears all that is due", "{:?}", self.owed);
    }
}
