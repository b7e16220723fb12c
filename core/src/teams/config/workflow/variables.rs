//! The names under which a stage's command gets its values.

use std::collections::BTreeMap;

use super::inputs::Input;
use super::stages::Stage;
use crate::base::shape::join;
use crate::base::text::quoted;
use crate::teams::config::validate::Validator;

/// Added to a variable's name, it gives the one that holds the path of a file with the value.
pub(crate) const FILE_SUFFIX: &str = "_FILE";

/// `kind` is INPUT or STAGE. A shell takes only ASCII letters, digits and `_` in a name.
pub(crate) fn variable_for(kind: &str, name: &str) -> String {
    let spell = |c: char| match c {
        _ if c.is_ascii_alphanumeric() => c.to_ascii_uppercase().to_string(),
        _ if c.is_ascii() => "_".to_owned(),
        _ => format!("U{:04X}", u32::from(c)),
    };
    format!("TROUPE_{kind}_{}", name.chars().map(spell).collect::<String>())
}

impl Validator<'_> {
    pub(super) fn refuse_twin_variables(&mut self, stages: &[Stage], inputs: &[Input]) {
        if stages.iter().all(|stage| stage.run.is_none()) {
            return;
        }
        let of_inputs =
            inputs.iter().map(|it| (join("workflow.inputs", &it.name), "INPUT", it.name.as_str()));
        let of_stages = stages.iter().map(|it| (join(&it.path, "name"), "STAGE", it.name.as_str()));
        let mut taken = BTreeMap::new();
        for (at, kind, name) in of_inputs.chain(of_stages) {
            let variable = variable_for(kind, name);
            let mut both = [variable.clone(), variable + FILE_SUFFIX].into_iter();
            if let Some((twin, shared)) = both.find_map(|it| Some((taken.insert(it.clone(), name)?, it))) {
                self.error(
                    &at,
                    format!("A command would get both this and {} as {shared}. Rename one.", quoted(twin)),
                );
            }
        }
    }
}
