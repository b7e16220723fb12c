//! Agent Teams' formats: a team's file of entries and learnings, and the index of its documents.

use indexmap::IndexMap;
use serde_json::Value;

use super::{Content, Item, Note, Plan};
use crate::base::json::parse_losslessly;
use crate::base::limits::{KEY_CHARS, LEARNINGS};
use crate::base::text::{count, is_longer_than, one_line, quoted};
use crate::base::time::Timestamp;
use crate::teams::STATED_CHARS;

const LEARNING_PREFIX: &str = "learnings:";
const SUMMARY_PREFIX: &str = "learnings:consolidated:";
/// What Agent Teams gives a learning that is bare text.
const PLAIN_CONFIDENCE: f64 = 0.5;

/// One of a team's files, while it is read.
pub(super) struct Store<'a> {
    pub team: &'a str,
    /// The file, as it is named to people.
    pub file: String,
    pub now: Timestamp,
    pub plan: &'a mut Plan,
}

impl Store<'_> {
    /// The entries, newest first, and then the learnings, most trusted first. So a full store takes the best.
    pub fn entries(&mut self, text: &str) -> Vec<Item> {
        let (mut entries, mut learnings, mut summaries) = (Vec::new(), Vec::new(), 0);
        for (key, record) in self.records(text) {
            if key.starts_with(SUMMARY_PREFIX) {
                summaries += 1;
                continue;
            }
            match self.entry(key, &record) {
                Some(item) if item.key.starts_with(LEARNING_PREFIX) => learnings.push(item),
                item => entries.extend(item),
            }
        }
        if summaries > 0 {
            let subject = format!("{} under {SUMMARY_PREFIX} of {}", count(summaries, "key"), self.team);
            self.plan.dropped.push(Note::new(subject, "Such a summary only repeats the learnings."));
        }
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.updated_at));
        entries.extend(self.best(learnings));
        entries
    }

    /// The documents, without their text, each with the name of its file.
    pub fn documents(&mut self, text: &str) -> Vec<(Item, String)> {
        let records = self.records(text);
        let document = |(key, record): (String, Value)| {
            let content_type = one_line(record["content_type"].as_str().unwrap_or("text/plain"), KEY_CHARS);
            let file = format!("{key}.{}", extension(&content_type));
            (self.item(key, &record, String::new(), Content::Document { content_type }), file)
        };
        records.into_iter().map(document).collect()
    }

    /// By key. Of two with one key the later counts, as it did.
    fn records(&mut self, text: &str) -> IndexMap<String, Value> {
        let mut fail = |text: String| self.plan.failed.push(Note::new(&self.file, text));
        let records = match serde_json::from_str(&without_half_characters(text)) {
            Ok(Value::Array(records)) => records,
            other => {
                let cause = other.map_or_else(|error| error.to_string(), |_| "it is not a list".to_owned());
                fail(format!("It is damaged, so nothing that it lists is imported: {cause}."));
                Vec::new()
            }
        };
        let mut keyed = IndexMap::new();
        for (index, record) in records.into_iter().enumerate() {
            match record["key"].as_str().filter(|key| !key.trim().is_empty()) {
                Some(key) => drop(keyed.insert(key.to_owned(), record)),
                None => fail(format!("Its record number {} has no key.", index + 1)),
            }
        }
        keyed
    }

    fn entry(&mut self, key: String, record: &Value) -> Option<Item> {
        let (expiry, value) = (&record["expires_at"], record.get("value"));
        let expires_at = time(expiry);
        let Some(value) = value.filter(|_| expires_at.is_some() || expiry.is_null()) else {
            let lack = if value.is_none() { "no value" } else { "an expires_at that is not a time" };
            self.plan.failed.push(Note::new(&self.file, format!("{} has {lack}.", quoted(&key))));
            return None;
        };
        let (text, content) = match key.starts_with(LEARNING_PREFIX) {
            true => learning(value),
            false => (entry_text(value), Content::Entry { expires_at }),
        };
        let item = self.item(key, record, text, content);
        if expires_at.is_some_and(|at| at <= self.now) {
            self.plan.dropped.push(item.note(self.team, "It has expired."));
            return None;
        }
        Some(item)
    }

    fn item(&self, key: String, record: &Value, text: String, content: Content) -> Item {
        let written_by = record["written_by"].as_str().unwrap_or_default().to_owned();
        let updated_at = time(&record["updated_at"]).or(time(&record["created_at"])).unwrap_or(self.now);
        Item { key, text, written_by, updated_at, content }
    }

    /// As many as a team keeps. Among equals the newest stay, and go last, since the engine takes the last for newest.
    fn best(&mut self, mut learnings: Vec<Item>) -> Vec<Item> {
        let trust = |item: &Item| {
            if let Content::Learning { confidence, .. } = item.content { confidence } else { 0.0 }
        };
        learnings.sort_by(|a, b| trust(b).total_cmp(&trust(a)).then(b.updated_at.cmp(&a.updated_at)));
        let why = format!("A team keeps its {LEARNINGS} most trusted learnings.");
        let surplus = learnings.split_off(LEARNINGS.min(learnings.len()));
        self.plan.dropped.extend(surplus.iter().map(|item| item.note(self.team, &why)));
        let long = learnings.iter().filter(|item| is_longer_than(&item.text, STATED_CHARS));
        let why = format!("Only its first {STATED_CHARS} characters are imported.");
        self.plan.dropped.extend(long.map(|item| item.note(self.team, &why)));
        learnings.sort_by(|a, b| trust(b).total_cmp(&trust(a)).then(a.updated_at.cmp(&b.updated_at)));
        learnings
    }
}

fn time(value: &Value) -> Option<Timestamp> {
    let spelled = |text: &str| text.parse().ok().map(Timestamp).or_else(|| Timestamp::from_iso(text));
    value.as_f64().map(|ms| Timestamp(ms as u64)).or_else(|| spelled(value.as_str()?))
}

/// The text that `team_memory` gives back as this value. It reads a text as JSON where it can.
fn entry_text(value: &Value) -> String {
    let plain = value.as_str().filter(|text| parse_losslessly(text).is_none());
    plain.map_or_else(|| value.to_string(), str::to_owned)
}

fn learning(value: &Value) -> (String, Content) {
    let text = value["content"].as_str().or(value.as_str()).map_or_else(|| value.to_string(), str::to_owned);
    let category = one_line(value["category"].as_str().unwrap_or_default(), KEY_CHARS);
    (
        text,
        Content::Learning { category, confidence: value["confidence"].as_f64().unwrap_or(PLAIN_CONFIDENCE) },
    )
}

fn extension(content_type: &str) -> &'static str {
    match content_type {
        "text/plain" => "txt",
        "text/markdown" => "md",
        "text/csv" => "csv",
        "application/json" => "json",
        _ => "bin",
    }
}

/// Agent Teams cuts results at 200 UTF-16 units, which can leave half of an emoji, as `\ud83d`. The
/// parser would refuse the whole file for it.
fn without_half_characters(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut whole, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        whole.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_half) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, false),
            (Some(0xD800..=0xDFFF), _) => (6, true),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, false),
        };
        whole.push_str(if is_half { "\u{fffd}" } else { &rest[..length] });
        rest = &rest[length..];
    }
    whole + rest
}
