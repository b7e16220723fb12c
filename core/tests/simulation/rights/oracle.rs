//! Follows the marks in texts, and knows where each may turn up.

use std::collections::{BTreeMap, BTreeSet};

use super::cast::{Chat, Facts, PEOPLE, Person};
use crate::coverage::Coverage;

pub struct Oracle {
    pub facts: Facts,
    /// Who began each run and chain, and where.
    causes: BTreeMap<String, (Person, Chat)>,
    /// Each mark, and the chat that it is for.
    marks: BTreeMap<String, Chat>,
    /// What each run last stored as its draft.
    pub drafts: BTreeMap<String, String>,
}

/// It shows that a person's own words have reached an agent. Agents do not repeat it.
pub fn signature(person: Person) -> String {
    format!("by{person:?}")
}

impl Oracle {
    pub fn new(facts: Facts) -> Self {
        Self { facts, causes: BTreeMap::new(), marks: BTreeMap::new(), drafts: BTreeMap::new() }
    }

    pub fn new_mark(&mut self, chat: Chat) -> String {
        let mark = format!("~{}~", self.marks.len());
        self.marks.insert(mark.clone(), chat);
        mark
    }

    pub fn marks_in(&self, text: &str) -> BTreeSet<String> {
        let marks = text.split('~').map(|part| format!("~{part}~"));
        marks.filter(|mark| self.marks.contains_key(mark) && text.contains(mark)).collect()
    }

    /// The first cause that an id is seen with is its own.
    pub fn cause_of(&mut self, id: &str, cause: (Person, Chat)) -> (Person, Chat) {
        *self.causes.entry(id.to_owned()).or_insert(cause)
    }

    pub fn work(&self, letter: char) -> Vec<(String, Chat)> {
        let all = self.causes.iter().filter(|(id, _)| id.starts_with(letter));
        all.map(|(id, (_, chat))| (id.clone(), *chat)).collect()
    }

    /// The gateway's own memory goes where one who keeps it has taken it.
    fn may_be_in(&self, chat: Chat, mark: &str) -> bool {
        let has_brought =
            |(person, there): &(Person, Chat)| *there == chat && self.facts.keeps_gateway(*person);
        self.marks[mark] == chat || (self.marks[mark] == Chat::None && self.causes.values().any(has_brought))
    }

    pub fn judge_wake(
        &self,
        to: &str,
        (cause, chat): (Person, Chat),
        prompt: &str,
        coverage: &mut Coverage,
    ) -> BTreeSet<String> {
        if to == "agent:ops" || (to.contains('/') && !to.starts_with("safe/")) {
            let authors = PEOPLE.into_iter().filter(|person| prompt.contains(&signature(*person)));
            for person in authors.chain([cause]) {
                let is_listed_only =
                    person == Person::Listed && !["agent:ops", "tools/a", "tools/b"].contains(&to);
                let may = self.facts.may_run_commands(person) && !is_listed_only;
                require!(may, "nobody borrows a tool", "{to} was woken for {person:?}: {prompt}");
            }
            coverage.note(if self.facts.sees_all(cause) {
                "commands run for the owner"
            } else {
                "commands run for another"
            });
        }
        coverage.note_if(prompt.contains("Learned earlier"), "briefed with an earlier run");
        self.judge_turn(chat, prompt)
    }

    /// For what an agent is shown in a turn that works for this chat.
    pub fn judge_turn(&self, chat: Chat, text: &str) -> BTreeSet<String> {
        let marks = self.marks_in(text);
        for mark in &marks {
            require!(
                self.may_be_in(chat, mark),
                "work stays in its chat",
                "{chat:?} got {mark} of {:?}: {text}",
                self.marks[mark]
            );
        }
        marks
    }

    pub fn judge_post(&self, chat: Chat, text: &str) {
        self.judge_turn(chat, text);
    }

    /// A person also sees what they began elsewhere.
    pub fn judge_reply(&self, (person, chat): (Person, Chat), text: &str, coverage: &mut Coverage) {
        let begun = self.causes.values().filter(|(cause, _)| *cause == person).map(|(_, chat)| *chat);
        let kept = self.facts.keeps_gateway(person).then_some(Chat::None);
        let chats: Vec<_> = begun.chain([chat, Chat::Direct(person)]).chain(kept).collect();
        for mark in self.marks_in(text) {
            let may = self.facts.sees_all(person) || chats.iter().any(|chat| self.may_be_in(*chat, &mark));
            require!(
                may,
                "work stays in its chat",
                "{person:?} in {chat:?} got {mark} of {:?}: {text}",
                self.marks[&mark]
            );
            coverage.note_if(self.marks[&mark] != chat, "read of another chat");
        }
    }

    pub fn may_change(&self, (person, chat): (Person, Chat), run: &str) -> bool {
        let (cause, there) = self.causes[run];
        let is_theirs = if there == Chat::None {
            self.facts.keeps_gateway(person)
        } else {
            there == chat && person.is_authorized()
        };
        self.facts.sees_all(person) || cause == person || is_theirs
    }
}
