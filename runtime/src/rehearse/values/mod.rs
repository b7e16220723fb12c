//! Made-up inputs and outputs.

mod invent;
mod reads;
mod shape;

use serde_json::Value;
use troupe_core::Config;
use troupe_core::rehearsal::{Input, Outline, fits, waive_schema};

use self::invent::invent;
pub(super) use self::reads::{Source, locate};
use self::shape::{Shape, schema_like};
use super::assumptions::Assumptions;
use super::dice::Dice;

/// How many values are tried for one that fits a schema.
const TRIES: usize = 50;

/// Those of a team's inputs and of its stages' outputs, in the config's order.
pub(super) struct Shapes {
    inputs: Vec<Shape>,
    /// Each with a value that is known to fit, unless its schema had to be waived.
    outputs: Vec<(Shape, Option<Value>)>,
}

impl Shapes {
    /// A schema that no made-up value fits is waived, so that the stages after it can still be played.
    pub fn new(config: &mut Config, place: usize, team: &Outline, assumed: &Assumptions) -> Self {
        let input = |(at, input): (usize, &Input)| {
            Shape::of(team, Source::Input(at), input.default.as_ref().map(schema_like).unwrap_or_default())
        };
        let mut outputs = Vec::new();
        for (at, stage) in team.stages.iter().enumerate() {
            let shape = Shape::of(team, Source::Stage(at), stage.schema.clone().unwrap_or_default());
            let spare = fitting(config, place, at, &shape, &mut Dice::new(0, assumed, None));
            if spare.is_none() {
                waive_schema(config, place, at);
            }
            outputs.push((shape, spare));
        }
        Self { inputs: team.inputs.iter().enumerate().map(input).collect(), outputs }
    }

    /// None leaves it to its default.
    pub fn input(&self, place: usize, input: &Input, dice: &mut Dice<'_>) -> Option<Value> {
        let shape = &self.inputs[place];
        let keeps_default = input.default.is_some() && (shape.hints.is_empty() || dice.toss());
        (!keeps_default).then(|| invent(shape, dice))
    }

    pub fn output(&self, config: &Config, team: usize, stage: usize, dice: &mut Dice<'_>) -> Value {
        let (shape, spare) = &self.outputs[stage];
        fitting(config, team, stage, shape, dice).or_else(|| spare.clone()).unwrap_or_default()
    }

    /// Whether anything is decided by this stage's output.
    pub fn matters(&self, stage: usize) -> bool {
        !self.outputs[stage].0.hints.is_empty()
    }

    pub fn is_waived(&self, stage: usize) -> bool {
        self.outputs[stage].1.is_none()
    }
}

fn fitting(config: &Config, team: usize, stage: usize, shape: &Shape, dice: &mut Dice<'_>) -> Option<Value> {
    (0..TRIES).map(|_| invent(shape, dice)).find(|output| fits(config, team, stage, output))
}

/// A value as a person types it, or a member with no schema writes it.
pub(super) fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub(super) fn is_same_name(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}
