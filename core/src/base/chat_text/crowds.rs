//! Mentions of a whole room or role, however they are spelled.

/// What follows `@` in a mention of a whole room, on any platform.
pub(crate) const CROWDS: [&str; 7] = ["everyone", "here", "channel", "group", "all", "_all", "room"];
/// What follows `<` in one: Slack's commands, Discord's roles and Google Chat's form. Feishu's is `<at`.
const CROWD_TAGS: [&str; 7] = ["!channel", "!here", "!everyone", "!group", "!subteam", "@&", "users/all"];
/// The named entities for the characters that those are made of.
const ENTITIES: [(&str, char); 5] = [("lt", '<'), ("excl", '!'), ("commat", '@'), ("amp", '&'), ("sol", '/')];
const LONGEST_ENTITY: usize = 12;
const PRIVATE_USE: std::ops::RangeInclusive<char> = '\u{e000}'..='\u{f8ff}';
const ZERO_WIDTH_SPACE: char = '\u{200b}';

/// The text, looking the same, with every mention of a whole room or role broken. The host reads the text as
/// Markdown on its way to the platform, so a mention may be spelled with entities, escapes or emphasis.
pub(super) fn without_crowd_mentions(text: &str) -> String {
    let (mut safe, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((c, after)) = first_char(rest) {
        let is_mention = opens_crowd_mention(&safe, c, after);
        safe += &rest[..rest.len() - after.len()];
        safe.extend(is_mention.then_some(ZERO_WIDTH_SPACE));
        rest = after;
    }
    safe
}

fn opens_crowd_mention(before: &str, c: char, after: &str) -> bool {
    let opens_with = |word: &&str| after_word(after, word).is_some();
    let is_whole = |word: &&str| {
        after_word(after, word)
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_'))
    };
    match c {
        // Discord finds these two even inside an e-mail address or a longer word.
        '@' if CROWDS[..2].iter().any(opens_with) => true,
        '@' => !before.ends_with(|c: char| c.is_ascii_alphanumeric()) && CROWDS.iter().any(is_whole),
        '<' => {
            CROWD_TAGS.iter().any(opens_with)
                || after_word(after, "at").is_some_and(|rest| rest.starts_with(char::is_whitespace))
        }
        // For Slack the host writes the link `[all](!channel)` as `<!channel|all>`.
        '!' if CROWD_TAGS.iter().filter_map(|tag| tag.strip_prefix('!')).any(|word| opens_with(&word)) => {
            let before = before.trim_end_matches(|c: char| c.is_whitespace() || c == '\\');
            before.ends_with("](") || before.ends_with("]:")
        }
        _ => false,
    }
}

/// What follows `word`, if the text opens with it once its markup is gone.
fn after_word<'t>(mut text: &'t str, word: &str) -> Option<&'t str> {
    let may_vanish = |c: char| "\\*_~`[]".contains(c) || PRIVATE_USE.contains(&c);
    for wanted in word.chars() {
        loop {
            let (c, rest) = first_char(text)?;
            text = rest;
            match c {
                _ if c.eq_ignore_ascii_case(&wanted) => break,
                _ if may_vanish(c) => {}
                _ => return None,
            }
        }
    }
    Some(text)
}

/// The first character, which may be written as an entity, and the text after it.
fn first_char(text: &str) -> Option<(char, &str)> {
    let entity = text.strip_prefix('&').and_then(|rest| {
        let end = rest.bytes().take(LONGEST_ENTITY).position(|byte| byte == b';')?;
        Some((entity(&rest[..end].to_ascii_lowercase())?, &rest[end + 1..]))
    });
    let mut chars = text.chars();
    entity.or_else(|| Some((chars.next()?, chars.as_str())))
}

fn entity(name: &str) -> Option<char> {
    let code = match (name.strip_prefix("#x"), name.strip_prefix('#')) {
        (Some(hex), _) => u32::from_str_radix(hex, 16).ok(),
        (_, Some(decimal)) => decimal.parse().ok(),
        _ => return ENTITIES.iter().find(|(known, _)| *known == name).map(|(_, c)| *c),
    };
    char::from_u32(code?)
}
