//! The host replaces `${NAME}` in its config. Import copies and prints the references, and
//! validates their values.

use std::collections::BTreeMap;

use serde_json::Value;

use super::fields;

/// Each text that has a reference, with what the host made of it.
#[derive(Default)]
pub(super) struct Environment(BTreeMap<String, String>);

impl Environment {
    /// Learns from one config in both of its forms.
    pub fn learn(&mut self, authored: &Value, resolved: &Value) {
        match (authored, resolved) {
            (Value::String(reference), Value::String(value)) if reference != value => {
                self.0.insert(reference.clone(), value.clone());
            }
            (Value::Array(authored), Value::Array(resolved)) => {
                authored.iter().zip(resolved).for_each(|(authored, resolved)| self.learn(authored, resolved));
            }
            _ => fields(authored).for_each(|(key, authored)| self.learn(authored, &resolved[key])),
        }
    }

    pub fn resolve(&self, authored: &Value) -> Value {
        match authored {
            Value::String(text) => self.0.get(text).unwrap_or(text).as_str().into(),
            Value::Array(items) => items.iter().map(|item| self.resolve(item)).collect(),
            Value::Object(map) => map.iter().map(|(key, item)| (key.clone(), self.resolve(item))).collect(),
            other => other.clone(),
        }
    }
}
