//! What the views share.

use crate::base::refusal::{Result, refusal};
use crate::base::text::{Text, clip, quoted};
use crate::teams::context::World;
use crate::teams::runs::Run;

pub(super) fn names(ids: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    ids.into_iter().map(|id| id.to_string()).collect()
}

pub(super) fn cut(text: &Option<Text>, most: usize) -> Option<String> {
    text.as_ref().map(|text| clip(text, most).into_owned())
}

pub(super) fn required_run(world: &World<'_>, id: &str) -> Result<Run> {
    world.load_named_run(id)?.ok_or_else(|| no_such("run", id))
}

pub(super) fn no_such(what: &str, id: &str) -> crate::base::refusal::Refusal {
    refusal!(NotFound, "There is no {what} {}. It may have been pruned.", quoted(id))
}
