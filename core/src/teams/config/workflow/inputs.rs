//! The values that a run is started with.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use crate::base::json::{parse_embedded, parse_losslessly};
use crate::base::limits::{INPUTS_PER_TEAM, TEXT_BYTES};
use crate::base::name::Name;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::shape::join;
use crate::base::text::{fold, list, one_line, quoted, suggest};
use crate::teams::config::Team;
use crate::teams::config::spec::InputSpec;
use crate::teams::config::validate::Validator;

pub(crate) type Inputs = Map<String, Value>;

pub(crate) struct Input {
    pub name: String,
    pub description: Option<String>,
    /// None if it is required.
    pub default: Option<Value>,
    /// A stage goes through it, so it has to be a list.
    pub(super) is_list: bool,
}

/// For whoever starts a run.
impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let need = self
            .default
            .as_ref()
            .map_or("required".into(), |it| format!("default {}", one_line(&it.to_string(), 60)));
        let about =
            self.description.as_ref().map(|text| format!("{}; ", one_line(text.trim_end_matches('.'), 300)));
        write!(f, "{} ({}{need})", self.name, about.unwrap_or_default())
    }
}

impl Input {
    /// It gets the type of the default. With none, it is text unless it is written exactly as JSON writes
    /// some other value.
    fn read(&self, text: &str) -> Result<Value> {
        if text.len() > TEXT_BYTES {
            refuse!(Limit, "The input {} is over 256 KiB. Put it in a file, and give the path.", self.name);
        }
        let written = || parse_embedded(text).ok().flatten();
        let (value, wanted) = match self
            .default
            .as_ref()
            .or(self.is_list.then_some(&Value::Array(Vec::new())))
        {
            None => {
                let value = parse_losslessly(text).filter(|value| !value.is_string() && !value.is_null());
                return Ok(value.unwrap_or_else(|| text.into()));
            }
            Some(Value::String(_) | Value::Null) => return Ok(text.into()),
            Some(Value::Bool(_)) => (truth_of(text).map(Value::from), "true or false"),
            Some(Value::Number(_)) => (text.trim().parse().ok().map(Value::Number), "a number, such as 2.5"),
            Some(Value::Array(_)) if text.trim().is_empty() => return Ok(Value::Array(Vec::new())),
            Some(Value::Array(_)) => (written().filter(Value::is_array), r#"a list, such as ["a", "b"]"#),
            Some(Value::Object(_)) => (written().filter(Value::is_object), r#"an object, such as {"a": 1}"#),
        };
        value.ok_or_else(|| {
            refusal!(Invalid, "The input {} must be {wanted}, and is {}.", self.name, quoted(text))
        })
    }
}

fn truth_of(text: &str) -> Option<bool> {
    match fold(text).as_str() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

impl Team {
    /// The inputs of a new run, from the operator's command line or else from a call.
    pub fn read_inputs(&self, given: &BTreeMap<String, String>, is_operator: bool) -> Result<Inputs> {
        let (team, declared, mut values) = (&self.name, &self.workflow.inputs, Inputs::new());
        for (name, text) in given {
            match declared.iter().find(|input| Name::new(&input.name) == Name::new(name)) {
                Some(input) if values.insert(input.name.clone(), input.read(text)?).is_some() => {
                    refuse!(Invalid, "The input {} is given twice. Keep one.", input.name)
                }
                Some(_) => {}
                // A model fills in the inputs of every team that its tool lists.
                None if text.is_empty() && !is_operator => {}
                None if declared.is_empty() => {
                    refuse!(Invalid, "Team {team} takes no inputs. Put {} in the goal.", quoted(name))
                }
                None => {
                    let known = suggest(name, declared.iter().map(|input| input.name.as_str()));
                    refuse!(Invalid, "Team {team} has no input {}. {known}", quoted(name))
                }
            }
        }
        let missing = Vec::from_iter(
            declared.iter().filter(|it| it.default.is_none() && !values.contains_key(&it.name)),
        );
        if !missing.is_empty() {
            let how = match is_operator {
                true => "with --input name=value",
                false => "in \"inputs\", and ask the user for what you do not know",
            };
            refuse!(Invalid, "Team {team} needs these inputs: {}. Give each {how}.", list(missing));
        }
        let value_of =
            |input: &Input| Some((input.name.clone(), values.remove(&input.name).or(input.default.clone())?));
        Ok(declared.iter().filter_map(value_of).collect())
    }

    /// A run's inputs, and the defaults of those that the config has gained since it began.
    pub fn with_defaults<'v>(&'v self, values: &'v Inputs) -> impl Iterator<Item = (&'v String, &'v Value)> {
        let gained = self.workflow.inputs.iter().filter(|input| !values.contains_key(&input.name));
        values.iter().chain(gained.filter_map(|input| Some((&input.name, input.default.as_ref()?))))
    }
}

impl Validator<'_> {
    pub(super) fn inputs(&mut self, specs: IndexMap<String, InputSpec>) -> Vec<Input> {
        if specs.len() > INPUTS_PER_TEAM {
            self.error("workflow.inputs", format!("A team has at most {INPUTS_PER_TEAM} inputs."));
        }
        let mut names = BTreeSet::new();
        let input = |(key, InputSpec { description, default }): (String, InputSpec)| {
            let at = join("workflow.inputs", &key);
            if key.contains('=') {
                self.error(&at, "An input's name cannot contain =, which ends it in --input name=value.");
            }
            Input { name: self.name(&at, &key, &mut names).to_string(), description, default, is_list: false }
        };
        specs.into_iter().take(INPUTS_PER_TEAM).map(input).collect()
    }
}
