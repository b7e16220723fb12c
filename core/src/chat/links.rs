//! Finds the links and e-mail addresses in a message, whose words are not the sender's own.
//!
//! Words inside a link or an e-mail address do not count. So `legal` matches "Is example.org legal?" but not
//! "Translate example.org/legal". A link's label, in Markdown or in Slack's form, is part of the link. A bare
//! domain is a link if it has a path or a real top-level domain, which `contract.pdf` lacks. A phrase that is
//! itself part of an address, such as `github.com` or `.pdf`, matches inside links too.

use std::ops::Range;

use linkify::{LinkFinder, LinkKind};
use unicode_normalization::char::is_combining_mark;

use super::scripts::{is_hangul, is_unspaced};

/// No more of a link's label is looked for.
const LABEL_BYTES: usize = 500;

/// Where they are, with their labels. The ranges are in order, and apart.
pub(super) fn links_in(text: &str) -> Vec<Range<usize>> {
    let (full, mut bare) = (LinkFinder::new(), LinkFinder::new());
    bare.url_must_have_scheme(false).kinds(&[LinkKind::Url]);
    let mut found = Vec::new();
    for run in runs(text).filter(|run| text[run.clone()].contains(['.', ':'])) {
        let piece = &text[run.clone()];
        // In one pass, the `ann.lee` of `ann.lee+news@example.org` would be taken for a domain.
        let links = full.links(piece).chain(bare.links(piece).filter(|link| is_domain(link.as_str())));
        found.extend(links.map(|link| whole(text, run.start + link.start()..run.start + link.end())));
    }
    found.sort_by_key(|link| link.start);
    found.dedup_by(|next, link| {
        let overlaps = next.start <= link.end;
        link.end = if overlaps { link.end.max(next.end) } else { link.end };
        overlaps
    });
    found
}

/// The stretches that a link can fill. Chinese, Japanese and Korean go on after one with no space.
fn runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_eastern = |c: char| is_unspaced(c) || is_hangul(c);
    let is_stop =
        |c: char| c.is_whitespace() || !(c.is_ascii() || c.is_alphanumeric() || is_combining_mark(c));
    let pairs = text.chars().zip(text.char_indices().skip(1));
    let cuts = pairs.filter_map(move |(before, (at, after))| {
        let changes_script = (before.is_ascii_alphanumeric() && is_eastern(after))
            || (is_eastern(before) && after.is_ascii_alphanumeric());
        (changes_script || is_stop(before) || is_stop(after)).then_some(at)
    });
    cuts.chain([text.len()]).scan(0, |start, end| Some(std::mem::replace(start, end)..end))
}

/// Neither a file such as `contract.pdf` nor "Thanks.Nova", with its space left out, is one.
fn is_domain(link: &str) -> bool {
    let host = link.split(['/', '?', ':']).next().unwrap_or_default();
    link.contains('/') || host.rsplit('.').next().is_some_and(tld::exist_case_insensitive)
}

/// With a fragment that follows the host, and the label of `<address|label>` or `[label](address)`.
fn whole(text: &str, Range { start, mut end }: Range<usize>) -> Range<usize> {
    if text[end..].starts_with('#') {
        end += text[end..]
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"#-_/".contains(byte))
            .count();
    }
    let before = &text[..start];
    let before = before.strip_suffix("mailto:").unwrap_or(before);
    let is_on_line = |byte: &u8| *byte != b'\n';
    if before.ends_with('<') && text[end..].starts_with('|') {
        let mut label = text[end..].bytes().take(LABEL_BYTES).take_while(is_on_line);
        end += label.position(|byte| byte == b'>').unwrap_or(0);
    }
    let label = before.strip_suffix('<').unwrap_or(before).strip_suffix("](").and_then(|label| {
        let back =
            label.bytes().rev().take(LABEL_BYTES).take_while(is_on_line).position(|byte| byte == b'[')?;
        Some(label.len() - back)
    });
    label.unwrap_or(before.len())..end
}
