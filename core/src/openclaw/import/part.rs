//! A team or a section on its way, without what the old plugin ignored.

use serde_json::Value;

use super::{Note, fields, keys};
use crate::base::json::is_comment;
use crate::base::shape::join;

pub(super) struct Part {
    /// Its keys in Troupe's config.
    place: Vec<String>,
    shape: Value,
    pub value: Value,
    pub dropped: Vec<Note>,
}

impl Part {
    pub fn team(name: &str, old: &Value) -> Self {
        let mut part = Self::new(&["teams", name], old, keys::team());
        part.drop_unknown();
        drop_nameless_stages(&mut part);
        part
    }

    pub fn switching(old: &Value) -> Self {
        let mut part = Self::new(&["switching"], old, keys::switching());
        part.drop_unknown();
        let reasons: Vec<_> =
            old["rules"].as_array().into_iter().flatten().map(why_rule_is_dropped).collect();
        part.drop_items(&["rules"], |index, _| reasons[index]);
        part
    }

    pub fn turns(old: &Value) -> Self {
        let mut part = Self::new(&["turns"], old, keys::turns());
        part.drop_unknown();
        renumber(&mut part.value);
        part
    }

    fn new(place: &[&str], old: &Value, shape: Value) -> Self {
        let place = place.iter().map(|key| (*key).to_owned()).collect();
        Self { place, shape, value: old.clone(), dropped: Vec::new() }
    }

    pub fn path(&self) -> String {
        self.place.iter().fold(String::new(), |path, key| join(&path, key))
    }

    pub fn put_in(&self, settings: &mut Value) {
        *self.place.iter().fold(settings, |node, key| &mut node[key]) = self.value.clone();
    }

    /// `fault` says what is wrong at a path.
    pub fn drop_faulty(&mut self, fault: impl Fn(&str) -> Option<String>) {
        let path = self.path();
        self.dropped.extend(keys::drop_faulty(&mut self.value, &self.shape, &path, fault));
    }

    fn drop_unknown(&mut self) {
        let path = self.path();
        self.dropped.extend(keys::drop_unknown(&mut self.value, &self.shape, &path));
    }

    /// Removes the items of a list that `why` gives a reason for.
    fn drop_items(&mut self, list: &[&str], why: impl Fn(usize, &Value) -> Option<&'static str>) {
        let path = format!("{}.{}", self.path(), list.join("."));
        let Some(Value::Array(items)) = self.value.pointer_mut(&format!("/{}", list.join("/"))) else {
            return;
        };
        for (index, item) in std::mem::take(items).into_iter().enumerate() {
            match why(index, &item) {
                Some(why) => self.dropped.push(Note::new(format!("{path}[{index}]"), why)),
                None => items.push(item),
            }
        }
    }
}

fn drop_nameless_stages(team: &mut Part) {
    let is_nameless = |stage: &Value| stage["name"].as_str().is_none_or(str::is_empty);
    let why = |_, stage: &Value| is_nameless(stage).then_some("Agent Teams ignored a stage with no name.");
    team.drop_items(&["workflow", "template", "stages"], why);
    let path = format!("{}.workflow.template", team.path());
    let is_empty = team.value["workflow"]["template"]["stages"].as_array().is_none_or(Vec::is_empty);
    let workflow = team.value.get_mut("workflow").and_then(Value::as_object_mut).filter(|_| is_empty);
    if workflow.and_then(|workflow| workflow.shift_remove("template")).is_some() {
        team.dropped.push(Note::new(path, "Agent Teams ignored a template with no stages."));
    }
}

/// Without a key that Troupe lacks, a rule may take more than it was meant to.
fn why_rule_is_dropped(rule: &Value) -> Option<&'static str> {
    let known = &keys::switching()["rules"][0];
    let is_unknown = |key: &str| known[key].is_null() && !is_comment(key) && key != "enabled";
    if rule["enabled"] == false {
        return Some("The rule is disabled.");
    }
    fields(rule).any(|(key, _)| is_unknown(key)).then_some(
        "It has a key that Troupe does not know, without which it might take more chats. Add it by hand.",
    )
}

/// The old plugin sorts by any numbers, and Troupe's count from 1.
fn renumber(turns: &mut Value) {
    let mut orders: Vec<_> =
        fields(&turns["companions"]).filter_map(|(_, bot)| bot["order"].as_f64()).collect();
    if orders.iter().all(|order| *order >= 1.0 && order.fract() == 0.0) {
        return;
    }
    orders.sort_by(f64::total_cmp);
    for (_, bot) in turns["companions"].as_object_mut().into_iter().flatten() {
        if let Some(order) = bot["order"].as_f64() {
            bot["order"] = (orders.partition_point(|other| *other < order) + 1).into();
        }
    }
}
