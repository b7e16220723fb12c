//! The mentions that a message opens with, which a prefix may follow.

use std::collections::BTreeSet;

/// No more of them are read.
const MOST: usize = 20;

/// Where the folded text goes on after each, and whether one is among the `own` handles.
pub(super) fn opening(text: &str, own: &[String], mentioned: &BTreeSet<String>) -> (Vec<usize>, bool) {
    let (mut ends, mut has_own, mut rest) = (Vec::new(), false, text);
    while let Some((id, after)) = tagged(rest).or_else(|| by_name(rest, own, mentioned))
        && ends.len() < MOST
    {
        has_own |= own.iter().any(|own| own == id);
        // Slack's channel puts the name after the id.
        let after_name = rest.starts_with("<@").then(|| after_brackets(after.strip_prefix(' ')?)).flatten();
        for after in [after].into_iter().chain(after_name) {
            rest = after.trim_start_matches([':', ',', ' ']);
            ends.push(text.len() - rest.len());
        }
    }
    (ends, has_own)
}

/// The id in `<@id>`, `<@id|name>` or `<at user_id="id">name</at>`, and what follows.
fn tagged(text: &str) -> Option<(&str, &str)> {
    if let Some(tag) = text.strip_prefix("<at user_id=\"") {
        return Some((tag.split_once('"')?.0, tag.split_once("</at>")?.1));
    }
    let (tag, after) = text.strip_prefix("<@")?.split_once('>')?;
    Some((tag.trim_start_matches('!').split('|').next()?, after))
}

/// The same for `@name`, which may have spaces in it, and for the bot's own `name:`.
fn by_name<'t>(text: &'t str, own: &[String], mentioned: &BTreeSet<String>) -> Option<(&'t str, &'t str)> {
    let others = mentioned.iter().filter(|_| text.starts_with('@'));
    let text = text.trim_start_matches('@');
    let opens = |name: &&String| {
        !name.is_empty()
            && text.strip_prefix(name.as_str()).is_some_and(|rest| rest.starts_with([':', ',', ' ']))
    };
    Some(text.split_at(own.iter().chain(others).filter(opens).map(String::len).max()?))
}

fn after_brackets(text: &str) -> Option<&str> {
    let (inside, mut depth) = (text.strip_prefix('(')?, 1);
    let closes = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    };
    Some(inside.split_once(closes)?.1)
}
