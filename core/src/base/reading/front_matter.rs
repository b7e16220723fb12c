//! The YAML block at the top of a role, as other products' agent files have it.

use saphyr_parser::{Event, Parser};

/// A block with none of these may be prose, such as "Important: be brief".
const USUAL_KEYS: [&str; 9] =
    ["name", "description", "title", "tools", "allowed-tools", "disallowedTools", "model", "color", "tags"];

pub(crate) struct FrontMatter<'a> {
    yaml: &'a str,
    /// The text after the block.
    pub body: &'a str,
}

impl<'a> FrontMatter<'a> {
    /// None also where the dashes are only Markdown rules around some prose.
    pub fn of(text: &'a str) -> Option<Self> {
        let (first, rest) = text.trim_start().split_once('\n')?;
        let mut lines = rest.split_inclusive('\n').take_while(|_| first.trim_end() == "---");
        let mut length = 0;
        let end = lines.find(|line| {
            length += line.len();
            ["---", "..."].contains(&line.trim_end())
        })?;
        let yaml = &rest[..length - end.len()];
        let is_usual = |key: &str| USUAL_KEYS.iter().any(|usual| key.eq_ignore_ascii_case(usual));
        let front = Self { yaml, body: rest[length..].trim() };
        (yaml.trim().is_empty() || front.keys().any(is_usual)).then_some(front)
    }

    pub fn keys(&self) -> impl Iterator<Item = &'a str> {
        self.yaml.lines().filter_map(key_of)
    }

    /// Only this entry is parsed, so a mistake in another does no harm.
    pub fn description(&self) -> Option<String> {
        let is_key = |line: &&str| key_of(line).is_some_and(|key| key.eq_ignore_ascii_case("description"));
        let mut lines = self.yaml.lines().skip_while(|line| !is_key(line));
        let first = lines.next()?;
        let rest = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t']));
        let entry = Vec::from_iter([first].into_iter().chain(rest)).join("\n");
        let events = Parser::new_from_str(&entry).collect::<Result<Vec<_>, _>>().unwrap_or_default();
        let mut scalars = events.iter().filter_map(|(event, _)| match event {
            Event::Scalar(text, ..) => Some(text.as_ref()),
            _ => None,
        });
        // People write "description: Use when: …", which is not YAML, and other products take it.
        let text = scalars.nth(1).or_else(|| Some(entry.split_once(':')?.1))?;
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }
}

fn key_of(line: &str) -> Option<&str> {
    let key = line.split_once(':')?.0.trim_end().trim_matches(['"', '\'']);
    (!key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))).then_some(key)
}
