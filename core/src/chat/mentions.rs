//! Mentions, in each platform's own form.

use crate::base::chat_text::CROWDS;

/// The name or id in `@name` or `<@id>`.
pub(crate) fn bare_handle(written: &str) -> &str {
    let written = written.trim();
    let tagged = written.strip_prefix("<@").and_then(|rest| rest.strip_suffix('>'));
    tagged.map_or(written.trim_start_matches('@'), |id| id.trim_start_matches('!'))
}

/// What a handle has to look like on a platform whose mentions Troupe can write.
pub(crate) fn handle_form(channel: &str) -> Option<&'static str> {
    match channel {
        "telegram" => Some("a username, such as \"@rex_bot\""),
        "discord" => Some("a user id, all digits"),
        "slack" => Some("a member id, such as \"U024BE7LH\""),
        "feishu" => Some("an open id, which starts with \"ou_\""),
        "irc" => Some("a nick"),
        _ => None,
    }
}

/// None if the platform cannot mention anyone by a handle of this form.
pub(crate) fn mention(channel: &str, handle: &str, name: &str) -> Option<String> {
    let id = bare_handle(handle);
    let first = id.chars().next().filter(|_| !is_crowd(id))?;
    let is_made_of = |others: &str| id.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c));
    match channel {
        "telegram" if first.is_ascii_alphabetic() && is_made_of("_") => Some(format!("@{id}")),
        "discord" if id.chars().all(|c| c.is_ascii_digit()) => Some(format!("<@{id}>")),
        "slack" if "UW".contains(first) && is_made_of("") && id == id.to_ascii_uppercase() => {
            Some(format!("<@{id}>"))
        }
        "feishu" if id.starts_with("ou_") && is_made_of("_-") => {
            Some(format!("<at user_id=\"{id}\">{}</at>", name.replace(['<', '>'], "")))
        }
        "irc" if !first.is_ascii_digit() && is_made_of("_-[]\\`^{}|") => Some(format!("{id}:")),
        _ => None,
    }
}

pub(crate) fn is_crowd(handle: &str) -> bool {
    CROWDS.iter().any(|crowd| crowd.eq_ignore_ascii_case(bare_handle(handle)))
}
