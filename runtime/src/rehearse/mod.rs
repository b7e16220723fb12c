//! `troupe rehearse`: plays a config's teams on the real engine and virtual time, with seeded members and faults.
//!
//! It runs no command and opens no file. `play/` is one run, `values/` makes up inputs and outputs, `findings/`
//! judges the plays, and `report/` sums them up.

mod assumptions;
mod dice;
mod findings;
mod play;
mod plays;
mod report;
mod script;
mod values;

use std::sync::Arc;

use troupe_core::{Config, rehearsal};

pub use assumptions::Assumptions;
use plays::Plays;
pub use report::{Replay, Report};
use report::{TeamReport, Timeline};
use script::Script;

/// The teams of a config that are to be played.
pub struct Rehearsal {
    config: Arc<Config>,
    teams: Vec<usize>,
    assumed: Assumptions,
}

impl Rehearsal {
    /// With no team named, it has them all.
    ///
    /// # Errors
    /// The config has an error or no such team, or none of the teams has an input that is given.
    pub fn new(config: Config, team: Option<&str>, assumed: Assumptions) -> Result<Self, String> {
        let mut config = config.checked().map_err(|why| why.to_string())?;
        let teams = match (team, config.team_names().count()) {
            (_, 0) => return Err("The config has no teams, so there is nothing to rehearse.".to_owned()),
            (Some(name), _) => vec![rehearsal::find_team(&config, name).map_err(|why| why.to_string())?],
            (None, count) => Vec::from_iter(0..count),
        };
        let inputs = Vec::from_iter(teams.iter().flat_map(|team| rehearsal::outline(&config, *team).inputs));
        let is_known = |name: &str| inputs.iter().any(|input| values::is_same_name(&input.name, name));
        if let Some((name, _)) = assumed.inputs.iter().find(|(name, _)| !is_known(name)) {
            return Err(format!("No team that is rehearsed has an input \"{name}\"."));
        }
        rehearsal::drop_schedules(&mut config);
        Ok(Self { config: Arc::new(config), teams, assumed })
    }

    /// Plays each team with the seeds from 1 to `plays`.
    ///
    /// # Errors
    /// A run cannot be started.
    pub fn report(mut self, plays: u64) -> Result<Report, String> {
        let teams = self.each_team(|script| {
            let plays = Plays::of(script, plays.max(1))?;
            let judgement = findings::judge(script, &plays)?;
            TeamReport::new(script, &plays.as_written, judgement)
        })?;
        Ok(Report::new(plays, self.assumed, teams))
    }

    /// Plays each team once, and tells all that happens.
    ///
    /// # Errors
    /// A run cannot be started.
    pub fn replay(mut self, seed: u64) -> Result<Replay, String> {
        let teams = self.each_team(|script| Ok(Timeline::new(script, play::play(script, seed, true)?)))?;
        Ok(Replay::new(seed, self.assumed, teams))
    }

    fn each_team<T>(
        &mut self,
        work: impl Fn(&mut Script<'_>) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        self.teams.iter().map(|team| work(&mut Script::new(&mut self.config, *team, &self.assumed))).collect()
    }
}
