//! Checks that each formula reads only what its stage will have.

use std::collections::BTreeSet;

use serde_json::Value;

use super::inputs::Input;
use super::links::earlier;
use super::reads::{Read, spell};
use super::stages::Stage;
use crate::base::shape::join;
use crate::base::text::{quoted, suggest};
use crate::teams::config::validate::Validator;

enum Doubt {
    Wrong(String),
    Unsure(String),
}

type Judged<T = ()> = Result<T, Doubt>;

/// One formula of one stage.
struct Reader<'s> {
    stages: &'s [Stage],
    inputs: &'s [Input],
    place: usize,
    earlier: &'s BTreeSet<usize>,
    key: &'static str,
}

impl Validator<'_> {
    pub(super) fn check_references(&mut self, stages: &[Stage], inputs: &[Input]) {
        for (place, stage) in stages.iter().enumerate().filter(|(_, stage)| stage.formulas().next().is_some())
        {
            let earlier = &earlier(stages, place);
            for (key, formula) in stage.formulas() {
                let (reader, at) = (Reader { stages, inputs, place, earlier, key }, join(&stage.path, key));
                let mut seen = BTreeSet::new();
                for read in
                    formula.reads.iter().filter(|read| seen.insert((&read.path, &read.hyphened))).take(1000)
                {
                    match reader.judge(read) {
                        Ok(()) => {}
                        Err(Doubt::Unsure(why)) => self.warn(&at, why),
                        // What follows a hyphen would be reported as a name of its own.
                        Err(Doubt::Wrong(why)) => {
                            self.error(&at, why);
                            break;
                        }
                    }
                }
                if self.has_seen_enough() {
                    return;
                }
            }
        }
    }
}

impl Reader<'_> {
    fn judge(&self, read: &Read) -> Judged {
        let (own, root) = (&self.stages[self.place], read.path[0].as_str());
        let wrong = |why: &str| Err(Doubt::Wrong(why.to_owned()));
        match root {
            "goal" => Ok(()),
            "inputs" => {
                choose(read, 1, "input", self.inputs.iter().map(|input| input.name.as_str())).map(drop)
            }
            "stages" => self.judge_stage(read),
            "item" if own.for_each.is_none() => wrong("Only a stage with for_each has an item."),
            "item" if ["when", "for_each"].contains(&self.key) => wrong(
                "This is worked out once, before there is an item. To leave items out, filter the list, as in: \
                 stages.pick.output.vendors | selectattr(\"risky\")",
            ),
            "item" => Ok(()),
            "output" if self.key == "fail_if" => judge_output(own, read, 1),
            "output" => {
                wrong("Only fail_if has the stage's own output. For another's, write stages.<name>.output.")
            }
            _ => {
                let is_input = self.inputs.iter().any(|input| input.name == root);
                let is_stage = self.stages.iter().any(|stage| stage.name.as_str() == root);
                let known = match is_input.then_some("inputs").or(is_stage.then_some("stages")) {
                    Some(group) => format!("Write {}.", spell(&[group.into(), root.into()])),
                    None => suggest(root, ["goal", "inputs", "item", "stages"]),
                };
                wrong(&format!("There is no value {}. {known}", quoted(root)))
            }
        }
    }

    fn judge_stage(&self, read: &Read) -> Judged {
        let Some(place) = choose(read, 1, "stage", self.stages.iter().map(|stage| stage.name.as_str()))?
        else {
            return Ok(());
        };
        let (stage, is_own) = (&self.stages[place], place == self.place);
        if is_own && self.key != "fail_if" {
            return Err(Doubt::Wrong(format!("{read} is this stage's own, which it cannot have yet.")));
        }
        if !is_own && !self.earlier.contains(&place) {
            let name = quoted(stage.name.as_str());
            return Err(Doubt::Wrong(format!(
                "It cannot have {read} yet, since it does not depend on that stage. Add {name} to its depends_on."
            )));
        }
        let is_list = stage.for_each.is_some() && !is_own;
        let fields = &["output", "skipped", "items", "failed"][..if is_list { 4 } else { 2 }];
        match (choose(read, 2, "field", fields.iter().copied())?, read.path.get(3)) {
            (Some(0), Some(key)) if is_list && key.parse::<u64>().is_err() => Err(Doubt::Wrong(format!(
                "The output of stage {} is a list, with an entry for each item. Write {} | map(attribute={}).",
                stage.name,
                spell(&read.path[..3]),
                quoted(key)
            ))),
            (Some(0), _) => judge_output(stage, read, if is_list { 4 } else { 3 }),
            _ => Ok(()),
        }
    }
}

/// Which of the known names the key at `depth` is. None if the path ends before it.
fn choose<'k>(
    read: &Read,
    depth: usize,
    what: &str,
    known: impl Iterator<Item = &'k str> + Clone,
) -> Judged<Option<usize>> {
    let Some(key) = read.path.get(depth) else { return Ok(None) };
    let whole = format!("{key}{}", read.hyphened);
    if depth + 1 == read.path.len() && whole != *key && known.clone().any(|name| name == whole) {
        let meant = spell(&[&read.path[..depth], &[whole]].concat());
        return Err(Doubt::Wrong(format!(
            "In {read}{}, a hyphen means minus. Write {meant}.",
            read.hyphened
        )));
    }
    let unknown = || {
        Doubt::Wrong(format!(
            "In {read}, there is no {what} {}. {}",
            quoted(key),
            suggest(key, known.clone())
        ))
    };
    known.clone().position(|name| name == key).map(Some).ok_or_else(unknown)
}

/// The keys of the path from `first` on are looked up in the stage's output.
fn judge_output(stage: &Stage, read: &Read, first: usize) -> Judged {
    let Some(schema) = &stage.output else {
        return match read.path.get(first) {
            Some(key) => Err(Doubt::Wrong(format!(
                "Stage {} has no output schema, so its output is text, with no {}. Give it one.",
                stage.name,
                quoted(key)
            ))),
            None => Ok(()),
        };
    };
    let mut schema = &schema.written;
    for (depth, key) in read.path.iter().enumerate().skip(first) {
        let has_others = ["allOf", "anyOf", "oneOf", "then", "$ref", "patternProperties"]
            .iter()
            .any(|it| !schema[it].is_null());
        schema = match schema["properties"].as_object().filter(|_| !has_others) {
            None if key.parse::<u64>().is_ok() => &schema["items"],
            None => return Ok(()),
            Some(fields) => match (
                choose(read, depth, "field", fields.keys().map(String::as_str)),
                &schema["additionalProperties"],
            ) {
                (Ok(_), _) => &fields[key],
                // The schema lets a member add it, though nothing asks for it.
                (Err(Doubt::Wrong(why)), Value::Null) if read.hyphened.is_empty() => {
                    return Err(Doubt::Unsure(why));
                }
                (Err(doubt), Value::Null | Value::Bool(false)) => return Err(doubt),
                (Err(_), others) => others,
            },
        };
    }
    Ok(())
}
