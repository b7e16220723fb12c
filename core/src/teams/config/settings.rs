//! All of the config that teams see.

use super::Teams;
use crate::base::problem::Problem;
use crate::chat::host::Platforms;
use crate::chat::rights::{Asker, Rights};
use crate::feature::tools::Tools;
use crate::protocol::Origin;

#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub teams: &'a Teams,
    pub rights: &'a Rights,
    pub platforms: &'a Platforms,
    pub tools: &'a Tools,
    /// Those of the whole config, which `/team` lists.
    pub problems: &'a [Problem],
}

impl<'a> Settings<'a> {
    pub fn asker<'o>(self, origin: &'o Origin) -> Asker<'o>
    where
        'a: 'o,
    {
        self.rights.asker(origin)
    }

    pub fn team_names(self) -> impl Iterator<Item = &'a str> {
        self.teams.valid.iter().map(|team| team.name.as_str())
    }
}
