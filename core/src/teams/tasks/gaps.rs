//! A long text that many tasks' instructions quote is stored once. Each task keeps only where it goes.

use serde::{Deserialize, Serialize};

use crate::base::text::Text;

/// A shorter text is not worth a look-up.
pub(crate) const SHARED_BYTES: usize = 1000;

/// Where a text is kept. None of these changes once it is there.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    Goal,
    Input(String),
    /// Its place in the `shared` texts of the item's stage.
    Stage(usize),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gap {
    /// In bytes of what is left.
    at: usize,
    source: Source,
}

/// What is left of a text without the long ones that it quotes, and where those were.
pub(crate) fn cut_out(text: &str, quotable: &[(Source, &str)]) -> (Text, Vec<Gap>) {
    let mut found = Vec::new();
    for (source, quoted) in quotable.iter().filter(|(_, it)| (SHARED_BYTES..=text.len()).contains(&it.len()))
    {
        found.extend(text.match_indices(quoted).map(|(start, _)| (start, start + quoted.len(), source)));
    }
    found.sort_by_key(|(start, end, _)| (*start, std::cmp::Reverse(*end)));
    let (mut left, mut gaps, mut done) = (String::new(), Vec::new(), 0);
    for (start, end, source) in found {
        if start >= done {
            left += &text[done..start];
            gaps.push(Gap { at: left.len(), source: source.clone() });
            done = end;
        }
    }
    ((left + &text[done..]).into(), gaps)
}

/// The text that [`cut_out`] was given. None if the records do not fit together.
pub(crate) fn fill<'t>(
    left: &str,
    gaps: &[Gap],
    text_of: impl Fn(&Source) -> Option<&'t str>,
) -> Option<Text> {
    let (mut text, mut done) = (String::new(), 0);
    for Gap { at, source } in gaps {
        text += left.get(done..*at)?;
        text += text_of(source)?;
        done = *at;
    }
    Some((text + left.get(done..)?).into())
}
