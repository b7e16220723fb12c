//! Edits to the host's config that can be listed and undone.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(super) type Path = Vec<String>;

/// A value that was set, or an item that was appended to a list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Edit {
    pub path: Path,
    pub value: Value,
    pub appended: bool,
    pub previous: Option<Value>,
    /// How much of the path was there before. The rest goes again once it is empty.
    pub existing: usize,
}

pub(super) fn at<'v>(root: &'v Value, path: &[String]) -> &'v Value {
    path.iter().fold(root, |node, key| &node[key])
}

fn at_mut<'v>(root: &'v mut Value, path: &[String]) -> Option<&'v mut Value> {
    path.iter().try_fold(root, |node, key| node.get_mut(key))
}

fn existing(root: &Value, path: &[String]) -> usize {
    (1..=path.len()).take_while(|length| !at(root, &path[..*length]).is_null()).count()
}

/// The other lists that setup writes are sets, and `describe` shows no change of their order.
fn is_ordered(path: &[String]) -> bool {
    path.last().is_some_and(|key| key == "fallbacks")
}

fn is_same(path: &[String], one: &Value, other: &Value) -> bool {
    let holds_all = |list: &[Value], items: &[Value]| items.iter().all(|item| list.contains(item));
    match (one, other) {
        (Value::Array(one), Value::Array(other)) if !is_ordered(path) => {
            holds_all(one, other) && holds_all(other, one)
        }
        _ => one == other,
    }
}

impl Edit {
    /// The edit that gives `root` this value or list item, unless it has it already.
    pub fn towards(root: &Value, path: Path, value: Value, appended: bool) -> Option<Self> {
        let current = at(root, &path);
        let is_there = if appended {
            current.as_array().is_some_and(|items| items.contains(&value))
        } else {
            is_same(&path, current, &value)
        };
        let previous = Some(current.clone()).filter(|previous| !appended && !previous.is_null());
        (!is_there).then(|| Self { existing: existing(root, &path), path, value, appended, previous })
    }

    pub fn apply(&self, root: &mut Value) {
        let mut node = root;
        for key in &self.path {
            if !node.is_object() {
                *node = Map::new().into();
            }
            node = &mut node[key];
        }
        match node {
            Value::Array(items) if self.appended => items.push(self.value.clone()),
            _ if self.appended => *node = vec![self.value.clone()].into(),
            _ => *node = self.value.clone(),
        }
    }

    fn is_last_allowed(&self, items: &[Value]) -> bool {
        self.appended
            && self.path.last().is_some_and(|key| key == "allow")
            && items.iter().all(|item| *item == self.value)
    }

    /// Takes the edit back, unless someone has changed that value since.
    pub fn undo(&self, root: &mut Value) {
        match (at_mut(root, &self.path), &self.previous) {
            // The operator has taken all else off this allowlist, and an empty one would allow everything.
            (Some(Value::Array(items)), _) if self.is_last_allowed(items) => {}
            (Some(Value::Array(items)), _) if self.appended => items.retain(|item| *item != self.value),
            (Some(node), Some(previous)) if is_same(&self.path, node, &self.value) => {
                *node = previous.clone()
            }
            (Some(node), None) if is_same(&self.path, node, &self.value) => *node = Map::new().into(),
            _ => {}
        }
        for length in (self.existing + 1..=self.path.len()).rev() {
            let is_empty = |node: &Value| {
                node.as_object().is_some_and(Map::is_empty) || node.as_array().is_some_and(Vec::is_empty)
            };
            if is_empty(at(root, &self.path[..length]))
                && let Some(Value::Object(parent)) = at_mut(root, &self.path[..length - 1])
            {
                parent.shift_remove(&self.path[length - 1]);
            }
        }
    }
}

/// What `after` has that `before` lacks, or has otherwise, as edits to `before`.
pub(super) fn additions(before: &Value, after: &Value) -> Vec<Edit> {
    fn collect(before: &Value, node: &Value, path: &[String], edits: &mut Vec<Edit>) {
        match node {
            Value::Object(fields) if !fields.is_empty() || at(before, path).is_object() => {
                for (key, child) in fields {
                    collect(before, child, &[path, std::slice::from_ref(key)].concat(), edits);
                }
            }
            Value::Array(items)
                if !is_ordered(path) && (!items.is_empty() || at(before, path).is_array()) =>
            {
                edits.extend(
                    items.iter().filter_map(|item| Edit::towards(before, path.to_vec(), item.clone(), true)),
                );
            }
            _ => edits.extend(Edit::towards(before, path.to_vec(), node.clone(), false)),
        }
    }
    let mut edits = Vec::new();
    collect(before, after, &[], &mut edits);
    edits
}

/// The difference between two configs, a line for each value.
pub(super) fn describe(before: &Value, after: &Value) -> Vec<String> {
    let line = |sign: char, edit: &Edit| {
        let is_secret = edit.path.iter().any(|key| key == "discordBotToken");
        let value = if is_secret { "[hidden]".to_owned() } else { edit.value.to_string() };
        format!("{sign} {}{}: {value}", edit.path.join("."), if edit.appended { "[]" } else { "" })
    };
    let (removed, added) = (additions(after, before), additions(before, after));
    let mut lines: Vec<_> =
        removed.iter().map(|edit| ('-', edit)).chain(added.iter().map(|edit| ('+', edit))).collect();
    lines.sort_by_key(|(_, edit)| &edit.path);
    lines.into_iter().map(|(sign, edit)| line(sign, edit)).collect()
}
