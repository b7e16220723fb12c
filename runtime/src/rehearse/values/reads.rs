//! Which input or output a formula reads, and which part of it.

use troupe_core::rehearsal::Outline;

/// An input, or the output of a stage, by its place. For a stage with `for_each` it is one item's output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::rehearse) enum Source {
    Input(usize),
    Stage(usize),
}

/// The source behind a path that a formula of this stage reads, and the rest of the path inside that.
pub(in crate::rehearse) fn locate(
    team: &Outline,
    stage: usize,
    read: &[String],
) -> Option<(Source, Vec<String>)> {
    match Vec::from_iter(read.iter().map(String::as_str))[..] {
        ["inputs", name, ..] => Some((
            Source::Input(team.inputs.iter().position(|input| input.name == name)?),
            read[2..].to_vec(),
        )),
        ["output", ..] => Some((Source::Stage(stage), read[1..].to_vec())),
        ["item", ..] => {
            let list =
                team.stages[stage].for_each.as_ref().filter(|list| !list.splits_text && !list.counts_up)?;
            let list = list.reads.first().filter(|list| list[0] != "item")?;
            locate(team, stage, &[list, &["0".to_owned()][..], &read[1..]].concat())
        }
        ["stages", name, ref rest @ ..] => {
            let place = team.stages.iter().position(|stage| stage.name == name)?;
            let inside = match (team.stages[place].for_each.is_some(), rest) {
                (false, ["output", inside @ ..]) => inside,
                (true, ["output", _, inside @ ..] | ["items", _, "output", inside @ ..]) => inside,
                (true, ["output"] | ["items"]) => &[],
                _ => return None,
            };
            Some((Source::Stage(place), inside.iter().map(|key| (*key).to_owned()).collect()))
        }
        _ => None,
    }
}

pub(super) fn index(key: &str) -> Option<usize> {
    key.parse().ok()
}
