//! A stage of a template, and what can be checked of it without looking at the others.

use std::collections::BTreeSet;

use serde_json::json;

use super::formula::Formula;
use super::gates::{Gate, Verify};
use super::inputs::Input;
use super::output_schema::OutputSchema;
use crate::base::limits::TEXT_BYTES;
use crate::base::name::Name;
use crate::base::shape::join;
use crate::teams::config::Member;
use crate::teams::config::spec::{StageSpec, TemplateSpec};
use crate::teams::config::validate::{Validator, command_problem};

/// The stages of a template.
const MAX_STAGES: usize = 1000;

pub(crate) struct Stage {
    pub name: Name,
    /// Where it is in its team's config.
    pub path: String,
    /// The role as written, and the member who has it.
    pub role: Option<(String, Name)>,
    pub skills: Vec<Name>,
    /// The places, in the template, of the stages that must be completed first.
    pub depends_on: Vec<usize>,
    /// The stage to redo when this one fails.
    pub on_failure: Option<Name>,
    pub instructions: Option<Formula>,
    pub output: Option<OutputSchema>,
    pub for_each: Option<Formula>,
    pub max_parallel: Option<usize>,
    pub max_failures: usize,
    pub when: Option<Formula>,
    pub fail_if: Option<Formula>,
    pub run: Option<Verify>,
    pub is_repeatable: bool,
    /// None if it has just the team's.
    pub gate: Option<Gate>,
}

impl Stage {
    /// Whether it says no more than who does it, and after what.
    pub fn is_plain(&self) -> bool {
        self.formulas().next().is_none() && self.output.is_none() && self.run.is_none() && self.gate.is_none()
    }

    /// Each with its key.
    pub(super) fn formulas(&self) -> impl Iterator<Item = (&'static str, &Formula)> {
        let Self { when, for_each, instructions, fail_if, .. } = self;
        let all =
            [("when", when), ("for_each", for_each), ("instructions", instructions), ("fail_if", fail_if)];
        all.into_iter().filter_map(|(key, formula)| Some((key, formula.as_ref()?)))
    }

    /// How many of its items may be under way. None leaves that to their members.
    pub fn items_at_once(&self) -> Option<usize> {
        self.max_parallel.or(self.run.as_ref().map(|_| 1))
    }
}

impl Validator<'_> {
    pub(super) fn stages(
        &mut self,
        template: TemplateSpec,
        (completion, inputs): (Option<&Gate>, &[Input]),
        lead: Option<&Name>,
        members: &[Member],
    ) -> Vec<Stage> {
        if !(1..=MAX_STAGES).contains(&template.stages.len()) {
            self.error("workflow.template.stages", format!("A template needs 1 to {MAX_STAGES} stages."));
        }
        let (mut names, mut stages, mut written) = (BTreeSet::new(), Vec::new(), Vec::new());
        for (index, mut spec) in template.stages.into_iter().take(MAX_STAGES).enumerate() {
            if self.has_seen_enough() {
                break;
            }
            let at = format!("workflow.template.stages[{index}]");
            let Some(name) = spec.name.take() else {
                self.missing(&join(&at, "name"), "Required. Give the stage a name.");
                continue;
            };
            let name = self.name(&join(&at, "name"), &name, &mut names);
            written.push(spec.depends_on.take());
            self.refuse_idle_keys(&at, &spec);
            let gate = self.gate_of_stage(&at, &mut spec, completion, (lead, members));
            stages.push(Stage { gate, ..self.stage(at, name, spec, members) });
        }
        self.link(&mut stages, written, template.fail_handlers);
        self.check_references(&stages, inputs);
        self.refuse_twin_variables(&stages, inputs);
        stages
    }

    fn stage(&mut self, at: String, name: Name, spec: StageSpec, members: &[Member]) -> Stage {
        let instructions = self.instructions(&at, &spec);
        let role = self.stage_role(&at, &spec, members);
        let mut expression =
            |key: &str, text: Option<String>| self.accept(&join(&at, key), Formula::expression(&text?));
        let for_each = expression("for_each", spec.for_each);
        let (when, fail_if) = (expression("when", spec.when), expression("fail_if", spec.fail_if));
        spec.run.iter().for_each(|command| self.check_command(&join(&at, "run"), command));
        Stage {
            name,
            role,
            skills: spec.skills.into_iter().map(Name::from).collect(),
            depends_on: Vec::new(),
            on_failure: None,
            instructions,
            // One that lets anything through stands in for a bad one, or what reads it would be blamed too.
            output: spec.output.and_then(|schema| {
                self.accept(&join(&at, "output"), OutputSchema::new(schema))
                    .or_else(|| OutputSchema::new(json!({})).ok())
            }),
            for_each,
            max_parallel: spec.max_parallel,
            max_failures: spec.max_failures.unwrap_or(0),
            when,
            fail_if,
            run: spec
                .run
                .map(|command| Verify::new(command, spec.run_cwd, spec.run_timeout, spec.run_on_host)),
            is_repeatable: spec.repeatable == Some(true),
            gate: None,
            path: at,
        }
    }

    fn gate_of_stage(
        &mut self,
        at: &str,
        spec: &mut StageSpec,
        completion: Option<&Gate>,
        (lead, members): (Option<&Name>, &[Member]),
    ) -> Option<Gate> {
        let (at, is_command) = (join(at, "gate"), spec.run.is_some());
        let mut of_team = completion.cloned().unwrap_or_default();
        if is_command {
            // The team asks these of its members. A command may well print nothing.
            (of_team.require_result, of_team.require_deliverables) = (false, false);
        }
        let own = spec.gate.take().or_else(|| is_command.then(Default::default))?;
        if is_command && own.require_deliverables == Some(true) {
            self.error(
                &join(&at, "require_deliverables"),
                "A command hands in only what it prints. Use verify.",
            );
        }
        Some(self.stage_gate(&at, (own, of_team), lead, members))
    }

    fn instructions(&mut self, at: &str, spec: &StageSpec) -> Option<Formula> {
        let (at, text) = match (&spec.instructions, &spec.instructions_file) {
            (None, None) => return None,
            (Some(text), None) => (join(at, "instructions"), Ok(text.clone())),
            (None, Some(file)) => (join(at, "instructions_file"), self.text_file(file)),
            (Some(_), Some(_)) => {
                (join(at, "instructions_file"), Err("Keep only this or instructions.".into()))
            }
        };
        let formula = text.and_then(|text| match text.trim() {
            "" => Err("It is empty. Say what to do, or remove it.".to_owned()),
            long if long.len() > TEXT_BYTES => {
                Err("Instructions may have at most 256 KiB. Shorten them.".into())
            }
            text => Formula::template(&text.replace("\r\n", "\n")),
        });
        self.accept(&at, formula)
    }

    fn check_command(&mut self, at: &str, command: &[String]) {
        command_problem(command).into_iter().for_each(|problem| self.error(at, problem));
        // Other programs have braces of their own, as in `docker inspect -f {{.Id}}`.
        let reads_value = |word: &String| Formula::template(word).is_ok_and(|word| word.reads_a_value());
        if let Some(index) = command.iter().position(|word| word.contains("{{") && reads_value(word)) {
            self.error(
                &format!("{at}[{index}]"),
                "No value is put into a command line. The command gets each as a variable, such as \
                 TROUPE_INPUT_NAME, TROUPE_STAGE_NAME or TROUPE_ITEM.",
            );
        }
    }

    /// A key that would do nothing is a mistake.
    fn refuse_idle_keys(&mut self, at: &str, spec: &StageSpec) {
        let (fans_out, runs) = (spec.for_each.is_some(), spec.run.is_some());
        let (lists, commands) = ("It works only with for_each.", "It works only with run.");
        let models = "A stage with run has no model to read them. Make it two stages.";
        for (key, is_idle, why) in [
            ("max_parallel", spec.max_parallel.is_some() && !fans_out, lists),
            ("max_failures", spec.max_failures.is_some() && !fans_out, lists),
            ("run_timeout", spec.run_timeout.is_some() && !runs, commands),
            ("run_cwd", spec.run_cwd.is_some() && !runs, commands),
            ("run_on_host", spec.run_on_host.is_some() && !runs, commands),
            ("repeatable", spec.repeatable.is_some() && !runs, commands),
            ("instructions", spec.instructions.is_some() && runs, models),
            ("instructions_file", spec.instructions_file.is_some() && runs, models),
        ] {
            if is_idle {
                self.error(&join(at, key), why);
            }
        }
    }
}
