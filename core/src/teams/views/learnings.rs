//! What a team has learned.

use crate::base::refusal::Result;
use crate::protocol::view;
use crate::teams::context::World;
use crate::teams::memory::Learning;

pub(crate) fn view_learnings(world: &World<'_>, team: &str) -> Result<view::Learnings> {
    let view_of = |learning: &Learning| view::Learning {
        id: learning.serial,
        category: learning.category.as_str().to_owned(),
        content: learning.content.to_string(),
        task: learning.imported_key.is_none().then(|| learning.task.into()),
    };
    let team = &world.config.teams.find(team)?.name;
    Ok(view::Learnings { learnings: world.learnings.of_team(team).rev().map(view_of).collect() })
}
