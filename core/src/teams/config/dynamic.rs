//! What the orchestrator of a dynamic team may spawn.

use super::spec::DynamicSpec;
use super::validate::Validator;
use super::{Member, Player};
use crate::base::limits::MEMBERS;
use crate::base::name::Name;
use crate::base::text::quoted;

const DEFAULT_PLACES: usize = 4;

#[derive(Clone)]
pub(crate) struct Spawning {
    /// How many members a run may have at once, the configured ones included.
    pub max_members: usize,
    /// The models that it may grant besides its own.
    pub models: Vec<String>,
}

impl Validator<'_> {
    /// Gives the orchestrator its right to spawn.
    pub(super) fn dynamic(&mut self, spec: DynamicSpec, orchestrator: Option<&Name>, members: &mut [Member]) {
        let configured = members.len();
        let max_members = spec.max_members.unwrap_or(MEMBERS.min(configured + DEFAULT_PLACES));
        if max_members <= configured {
            let message =
                format!("It counts the {configured} configured members too, so it leaves no room. Raise it.");
            self.error("dynamic.max_members", message);
        }
        let is_whole = |model: &str| {
            model.split_once('/').is_some_and(|(provider, id)| !provider.is_empty() && !id.is_empty())
        };
        for model in spec.models.iter().filter(|model| !is_whole(model) || model.contains('*')) {
            self.error("dynamic.models", format!("Write {} as one \"provider/model\".", quoted(model)));
        }
        match members.iter_mut().find(|member| Some(&member.name) == orchestrator) {
            None => self.error("dynamic", "Only an orchestrator spawns members. Give the team one, or remove this."),
            Some(Member { player: Player::Cli(_), .. }) => self.error(
                "dynamic",
                "The host cannot hold members to the rights of a command-line orchestrator. Remove this, or its \"cli\".",
            ),
            Some(lead) => lead.spawning = Some(Spawning { max_members, models: spec.models }),
        }
    }
}
