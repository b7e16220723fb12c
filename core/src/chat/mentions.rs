//! Mentions, in each platform's own form.

use super::Platform;
use crate::base::chat_text::CROWDS;

/// The name or id in `@name` or `<@id>`.
pub(crate) fn bare_handle(written: &str) -> &str {
    let written = written.trim();
    let tagged = written.strip_prefix("<@").and_then(|rest| rest.strip_suffix('>'));
    tagged.map_or(written.trim_start_matches('@'), |id| id.trim_start_matches('!'))
}

/// What a handle has to look like on a platform whose mentions Troupe can write.
pub(crate) fn handle_form(channel: &str) -> Option<&'static str> {
    Some(Platform::of(channel).mentions.as_ref()?.handle)
}

/// None if the platform cannot mention anyone by a handle of this form.
pub(crate) fn mention(channel: &str, handle: &str, name: &str) -> Option<String> {
    let (id, form) = (bare_handle(handle), Platform::of(channel).mentions.as_ref()?);
    (!id.is_empty() && !is_crowd(id) && (form.fits)(id)).then(|| (form.write)(id, name))
}

pub(crate) fn is_crowd(handle: &str) -> bool {
    CROWDS.iter().any(|crowd| crowd.eq_ignore_ascii_case(bare_handle(handle)))
}
