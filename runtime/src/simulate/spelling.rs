//! Forgives in a line what a config forgives: a choice in any letter case, and a whole number as
//! `900.0` or `"900"`. A tool's arguments are left to the engine.

use serde_json::Value;

const LOWER_CASE: [&str; 6] =
    ["/tool", "/outcome", "/view/of", "/room/channel", "/chat/channel", "/said/channel"];
const CALLERS: [&str; 3] = ["/as", "/turn_ended", "/finish"];
const NUMBERS: [&str; 7] = [
    "/advance_ms",
    "/tokens",
    "/cached_tokens",
    "/exit_code",
    "/view/limit",
    "/view/after",
    "/view/max_chars",
];
/// Past this, a number with a point no longer says which whole number it is.
const LARGEST_EXACT: f64 = 9_007_199_254_740_991.0;

pub(super) fn respell(line: &mut Value) {
    let mut edit = |pointers: &[&str], respelled: &dyn Fn(&Value) -> Option<Value>| {
        for pointer in pointers {
            if let Some(value) = line.pointer_mut(pointer)
                && let Some(new) = respelled(value)
            {
                *value = new;
            }
        }
    };
    edit(&LOWER_CASE, &|value| Some(value.as_str()?.trim().to_ascii_lowercase().into()));
    edit(&["/view/status"], &|value| Some(value.as_str()?.trim().to_ascii_uppercase().into()));
    edit(&CALLERS, &|value| caller(value.as_str()?.trim()).map(Value::from));
    edit(&NUMBERS, &|value| {
        whole_number(value).or_else(|| value.as_str()?.trim().parse().ok()).map(Value::from)
    });
}

/// A member's name keeps its spelling, which the engine matches by itself.
fn caller(text: &str) -> Option<String> {
    let lower = text.to_ascii_lowercase();
    (lower == "requester" || lower.starts_with("agent:")).then_some(lower)
}

pub(super) fn whole_number(value: &Value) -> Option<i64> {
    let number = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() <= LARGEST_EXACT)?;
    Some(number as i64)
}
