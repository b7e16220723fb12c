//! Whose models serve each member, so that an outage holds up only those whom it concerns.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Member, Player};
use crate::base::text::fold;
use crate::chat::host::{self, Catalog};
use crate::chat::rights::strings;

/// Members with the same supply fail together.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Supply {
    /// A model and its fallbacks, in words. A turn fails only once the host has tried them all.
    pub models: String,
    /// Whose keys are used. None stands for anyone's.
    pub account: Option<String>,
}

/// What the host's config says of models.
#[derive(Default)]
pub(crate) struct Models {
    default: Choice,
    /// Of the agents that name a model.
    own: BTreeMap<String, Choice>,
    /// The agents that setup writes use this one's keys.
    pub default_agent: String,
}

#[derive(Default)]
struct Choice {
    primary: Option<String>,
    fallbacks: Vec<String>,
}

impl Choice {
    fn read(model: &Value) -> Self {
        let primary = model.as_str().or(model["primary"].as_str()).map(str::to_owned);
        Self { primary, fallbacks: strings(&model["fallbacks"]).map(str::to_owned).collect() }
    }
}

impl Models {
    pub fn load(host: Option<&Value>, catalog: &Catalog) -> Self {
        let host = host.unwrap_or(&Value::Null);
        let named = host::agents(host).into_iter().filter(|(_, entry)| !entry["model"].is_null());
        Self {
            default: Choice::read(&host["agents"]["defaults"]["model"]),
            own: named.map(|(id, entry)| (fold(id), Choice::read(&entry["model"]))).collect(),
            default_agent: catalog.route(None).to_owned(),
        }
    }

    pub fn supply_of(&self, member: &Member) -> Supply {
        let of_agent = self.own.get(&fold(&member.agent)).unwrap_or(&self.default);
        let (primary, fallbacks) = match &member.player {
            Player::Cli(cli) => {
                let models = [Some(cli.kind.command()), cli.model.as_deref()].into_iter().flatten();
                let account = Some(format!("{} {}", cli.command, cli.env.join(" ")));
                return Supply { models: Vec::from_iter(models).join(" "), account };
            }
            Player::Generated { model, fallbacks, .. } => {
                (model.as_ref(), fallbacks.as_ref().unwrap_or(&self.default.fallbacks))
            }
            Player::Spawned(grant) => {
                (grant.model.as_ref().or(of_agent.primary.as_ref()), &of_agent.fallbacks)
            }
            Player::Existing => (of_agent.primary.as_ref(), &of_agent.fallbacks),
        };
        let primary =
            primary.or(self.default.primary.as_ref()).map_or("the default model".to_owned(), |it| fold(it));
        let others = fallbacks.iter().map(|model| fold(model)).filter(|model| *model != primary);
        let account =
            if host::is_generated_agent(&member.agent) { &self.default_agent } else { &member.agent };
        Supply {
            models: others.fold(primary.clone(), |all, next| format!("{all} or {next}")),
            account: Some(account.clone()),
        }
    }
}
