//! Finds when a provider's error says to try again.

use jiff::SpanRelativeTo;
use jiff::fmt::friendly::SpanParser;
use jiff::fmt::rfc2822;

use crate::base::time::Timestamp;

/// A time comes after one of these. The first is the wrapper's own, which is exact.
const LEADS: [&str; 15] = [
    "try again at",
    "try again in",
    "try again after",
    "retry in",
    "retry after",
    "retry-after",
    "retry_after",
    "retrydelay",
    "resets at",
    "reset at",
    "resets in",
    "reset in",
    "reset after",
    "resets_in_seconds",
    "regain access on",
];
const HEDGES: [&str; 4] = ["about", "around", "approximately", "roughly"];
/// No limit lasts longer than a month, so a later time was misread.
const LONGEST_MS: u64 = 32 * 24 * 3_600_000;
const WORDS_READ: usize = 8;

/// `text` is in lower case. A time of day with no date or zone is not read.
pub(super) fn stated_time(text: &str, now: Timestamp) -> Option<Timestamp> {
    let rests = LEADS.iter().flat_map(|lead| text.split(lead).skip(1));
    let mut times = rests.filter_map(|rest| {
        let words = rest.split(|c: char| c.is_whitespace() || "\"'()~=,;".contains(c));
        let words = words.map(|word| word.trim_matches(['.', ':', '}'])).filter(|word| !word.is_empty());
        let words =
            Vec::from_iter(words.filter(|word| *word != "and" && !HEDGES.contains(word)).take(WORDS_READ));
        moment(&words).or_else(|| Some(now.plus(length_ms(&words)?)))
    });
    times.find(|time| (1..=LONGEST_MS).contains(&time.since(now)))
}

fn moment(words: &[&str]) -> Option<Timestamp> {
    let in_utc = match words {
        [day, "at", time, "utc", ..] | [day, time, "utc", ..] => {
            Timestamp::from_iso(&format!("{day}T{time}Z"))
        }
        // The date of a Retry-After header.
        [weekday, day, month, year, time, "gmt", ..] => {
            let date = format!("{weekday}, {day} {month} {year} {time} GMT");
            rfc2822::DateTimeParser::new().parse_timestamp(date).ok().and_then(from_exact)
        }
        _ => None,
    };
    in_utc.or_else(|| from_exact(words.first()?.parse().ok()?))
}

fn from_exact(time: jiff::Timestamp) -> Option<Timestamp> {
    time.as_millisecond().try_into().ok().map(Timestamp)
}

/// The most words that make a length of time. A number with no unit is seconds, as in the header.
fn length_ms(words: &[&str]) -> Option<u64> {
    let length = |end: usize| {
        let span = SpanParser::new().parse_span(words[..end].join(" ")).ok()?;
        u64::try_from(span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.as_millis()).ok()
    };
    let is_bare = !matches!(words.get(1), Some(&("am" | "pm" | "month" | "months")));
    let seconds = || words.first().filter(|_| is_bare)?.parse::<u64>().ok()?.checked_mul(1000);
    // "3:05" would pass for three hours and five minutes.
    words.first().filter(|word| !word.contains(':'))?;
    (1..=words.len()).rev().find_map(length).or_else(seconds)
}
