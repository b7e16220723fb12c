//! A person reads and removes what a team has learned.

use super::rights::Permit;
use crate::base::refusal::{Result, refusal};
use crate::base::text::{count, one_line};
use crate::protocol::teams::boards::{Board, ListLearnings, RemoveLearning};
use crate::teams::context::{World, WritesLearnings};
use crate::teams::memory::Learning;
use crate::teams::prompts::pages;

fn visible<'w>(world: &'w World<'_>, permit: &'w Permit<'_>) -> impl Iterator<Item = &'w Learning> {
    world.learnings.of_team(&permit.team().name).rev().filter(|it| permit.asker.may_list(&it.home))
}

pub(super) fn list(
    world: &World<'_>,
    permit: &Permit<'_>,
    ListLearnings { page }: ListLearnings,
) -> Result<Board> {
    let team = &permit.team().name;
    let line = |learning: &Learning| {
        let from = if learning.imported_key.is_some() {
            "imported".to_owned()
        } else {
            format!("from {}", learning.task)
        };
        format!(
            "#{} ({}, {from}): {}",
            learning.serial,
            learning.category.as_str(),
            one_line(&learning.content, usize::MAX)
        )
    };
    let lines = Vec::from_iter(visible(world, permit).map(line));
    let text = match lines.len() {
        0 => format!("{team} has learned nothing here."),
        all => format!(
            "{team} has {}, newest first. /team learnings {team} remove followed by a number removes one.\n{}",
            count(all, "learning"),
            lines.join("\n")
        ),
    };
    Ok(Board { text: pages::page_of("learnings", &text, page, team)? })
}

pub(super) fn remove<'a>(
    cx: &mut impl WritesLearnings<'a>,
    permit: &Permit<'_>,
    RemoveLearning { id }: RemoveLearning,
) -> Result<Board> {
    let team = &permit.team().name;
    let unknown =
        || refusal!(NotFound, "{team} has no learning #{id} here. /team learnings {team} lists them.");
    let learning = visible(cx, permit).find(|learning| learning.serial == id).ok_or_else(unknown)?;
    let text = format!("Removed #{id} from {team}: {}", one_line(&learning.content, 200));
    cx.learnings_mut().remove(id);
    Ok(Board { text })
}
