//! The config of a running gateway: what setup has not yet prepared the host for is held back.

use serde_json::Value;

use super::needs::obstacle;
use super::rooms::{doubts_about_turns, obstacle_to_turns};
use crate::base::problem::Problem;
use crate::engine::config::Config;
use crate::feature::{ConfigFiles, Section};

impl Config {
    /// Loads the config of a running gateway. A team whose agents the host lacks, or has with other
    /// settings than the team declares, refuses to start until setup has run, and rooms take no
    /// turns while the host keeps Troupe from seeing their ends.
    #[doc(hidden)]
    pub fn load_live(host: &Value, files: &dyn ConfigFiles) -> Self {
        let mut config = Self::load(host, files);
        config.teams.is_metered = true;
        for team in &mut config.teams.valid {
            team.not_ready = obstacle(team, host);
        }
        if config.turns.valid().is_some() {
            config
                .problems
                .extend(doubts_about_turns(host).into_iter().map(|why| Problem::warning("turns", why)));
            config.turns = obstacle_to_turns(host).map_or(config.turns, Section::Disabled);
        }
        config
    }
}
