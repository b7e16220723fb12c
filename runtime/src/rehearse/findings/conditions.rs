//! Shows that a condition can only come out one way, by trying every value that it can be given.

use serde_json::{Value, json};
use troupe_core::rehearsal::{Clues, Condition, holds};

use crate::rehearse::script::Script;
use crate::rehearse::values::{Source, locate};

const MOST_CASES: usize = 4096;

/// The values that a path can have. None among them is a field that is left out.
type Domain = Vec<Option<Value>>;

/// A condition that always comes out the same.
pub(super) struct Constant {
    pub holds: bool,
    /// What each value that it reads can be, in words.
    pub domains: Vec<String>,
}

/// None if it can go both ways, or if it reads something that has no end of values, such as a text.
pub(super) fn constant(script: &Script<'_>, stage: usize, condition: Condition) -> Option<Constant> {
    let clues = match condition {
        Condition::When => script.team.stages[stage].when.as_ref()?,
        Condition::FailIf => script.team.stages[stage].fail_if.as_ref()?,
    };
    let mut reads = Vec::from_iter(&clues.reads);
    reads.sort();
    reads.dedup();
    let (mut cases, mut domains) = (vec![json!({})], Vec::new());
    for read in &reads {
        let (domain, words) = domain_of(script, stage, read, Some(clues).filter(|_| reads.len() == 1))?;
        if cases.len() * domain.len() > MOST_CASES
            || reads.iter().any(|it| it != read && it.starts_with(read))
        {
            return None;
        }
        cases = cases.iter().flat_map(|case| domain.iter().map(|value| with(case, read, value))).collect();
        domains.push(format!("{} is {words}", read.join(".")));
    }
    // A case that cannot be worked out fails the stage, so it does not go the other way either.
    let mut results =
        cases.iter().filter_map(|case| holds(script.config, script.place, stage, condition, case));
    let first = results.next()?;
    results.all(|result| result == first).then_some(Constant { holds: first, domains })
}

fn with(case: &Value, path: &[String], value: &Option<Value>) -> Value {
    let mut case = case.clone();
    if let Some((last, before)) = path.split_last() {
        let parent = before.iter().fold(&mut case, |parent, key| &mut parent[key]);
        if parent.is_null() {
            *parent = json!({});
        }
        value.iter().for_each(|value| parent[last] = value.clone());
    }
    case
}

/// `alone` is the formula, if it reads nothing else.
fn domain_of(
    script: &Script<'_>,
    stage: usize,
    read: &[String],
    alone: Option<&Clues>,
) -> Option<(Domain, String)> {
    let stages = &script.team.stages;
    // A person may skip any stage, which then has no output.
    if matches!(read, [group, _, key] if group == "stages" && key == "skipped") {
        return Some(listed(vec![true.into(), false.into()]));
    }
    let (source, path) = locate(&script.team, stage, read).filter(|_| read[0] != "item")?;
    let place = match source {
        Source::Input(place)
            if path.is_empty() && script.team.inputs[place].default.as_ref()?.is_boolean() =>
        {
            return Some(listed(vec![true.into(), false.into()]));
        }
        Source::Stage(place) if stages[place].for_each.is_none() || read[0] == "output" => place,
        _ => return None,
    };
    let (mut schema, mut may_lack) = (stages[place].schema.as_ref()?, place != stage);
    for key in &path {
        may_lack |= !schema["required"].as_array().is_some_and(|required| required.contains(&json!(key)));
        schema = schema["properties"].get(key)?;
    }
    let (mut domain, words) = match (schema.get("const"), schema["enum"].as_array(), schema["type"].as_str())
    {
        (Some(only), ..) => listed(vec![only.clone()]),
        (_, Some(choices), _) => listed(choices.clone()),
        (.., Some("boolean")) => listed(vec![true.into(), false.into()]),
        (.., Some("integer" | "number")) => numbers(schema, alone)?,
        _ => return None,
    };
    domain.extend(may_lack.then_some(None));
    Some((domain, words))
}

fn listed(values: Vec<Value>) -> (Domain, String) {
    let words = Vec::from_iter(values.iter().map(Value::to_string)).join(" or ");
    (values.into_iter().map(Some).collect(), words)
}

fn numbers(schema: &Value, alone: Option<&Clues>) -> Option<(Domain, String)> {
    let bound = |key: &str, exclusive: &str| schema[key].as_f64().or(schema[exclusive].as_f64());
    let (least, most) = (bound("minimum", "exclusiveMinimum"), bound("maximum", "exclusiveMaximum"));
    let words = match (least, most) {
        (Some(least), Some(most)) => format!("from {least} to {most}"),
        (Some(least), None) => format!("{least} or more"),
        (None, Some(most)) => format!("{most} or less"),
        (None, None) => "a number".to_owned(),
    };
    let (least, most) = (least.unwrap_or(f64::MIN), most.unwrap_or(f64::MAX));
    if schema["type"] == "integer" && most - least < MOST_CASES as f64 {
        return Some((
            (least.ceil() as i64..=most.floor() as i64).map(|it| Some(it.into())).collect(),
            words,
        ));
    }
    // Comparisons can change their answer only at the numbers that they name, and truth only at 0.
    let named = alone.filter(|clues| clues.only_compares)?.numbers.iter().chain(&[0.0]);
    let near = named.flat_map(|number| [number.next_down(), *number, number.next_up()]).chain([least, most]);
    Some((near.filter(|it| (least..=most).contains(it)).map(|it| Some(it.into())).collect(), words))
}
