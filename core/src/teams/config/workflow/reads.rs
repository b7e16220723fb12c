//! Finds the names that a formula reads, without running it.

use std::collections::HashSet;
use std::fmt;

use minijinja::machinery::{Span, Token, tokenize};
use minijinja::{Environment, ErrorKind};

use crate::base::text::quoted;

/// The names that Troupe gives values to.
pub(super) const VALUES: [&str; 5] = ["goal", "inputs", "item", "output", "stages"];

/// A name and the keys that follow it, such as `stages["pick-vendor"].output`.
pub(crate) struct Read {
    pub path: Vec<String>,
    /// What is joined to its last key by hyphens, which a formula reads as minus.
    pub hyphened: String,
}

impl fmt::Display for Read {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&spell(&self.path))
    }
}

/// A path as a formula has to write it.
pub(super) fn spell(path: &[String]) -> String {
    let key = |key: &String| match key.chars().all(|c| c.is_alphanumeric() || c == '_') {
        _ if key.parse::<u64>().is_ok() => format!("[{key}]"),
        true if !key.starts_with(|c: char| c.is_numeric()) => format!(".{key}"),
        _ => format!("[\"{key}\"]"),
    };
    path.iter().map(key).collect::<String>().trim_start_matches('.').to_owned()
}

/// `outer` are the names that the formula does not set itself.
pub(super) fn reads_of(
    environment: &Environment<'_>,
    source: &str,
    is_expression: bool,
    outer: &HashSet<String>,
) -> Result<Vec<Read>, String> {
    let (tokens, spans): (Vec<_>, Vec<_>) =
        tokenize(source, is_expression, Default::default()).flatten().unzip();
    let is_built_in = |name: &str| environment.globals().any(|(global, _)| global == name);
    // MiniJinja's own list lacks what is only read before a slice, as in `inputs.names[:3]`.
    let is_set = |name: &str| {
        tokens.windows(2).any(|pair| matches!(pair, [Token::Ident("for" | "set" | "with") | Token::Comma, Token::Ident(it)] if *it == name))
    };
    let given =
        VALUES.map(|name| Some(name).filter(|name| !["item", "output"].contains(name) || !is_set(name)));
    let mut reads = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let Token::Ident(name) = *token else { continue };
        match (&tokens[..at], tokens.get(at + 1)) {
            ([.., Token::Dot], Some(Token::ParenOpen)) => {
                return Err(format!(
                    "There are no methods, such as .{name}(). Use a filter, as in: text | lower"
                ));
            }
            ([.., Token::Dot], _) | (_, Some(Token::Assign)) => {}
            ([.., Token::Pipe], _) => {
                let tried = environment.empty_state().apply_filter(name, &[]);
                if tried.is_err_and(|error| error.kind() == ErrorKind::UnknownFilter) {
                    return Err(format!("There is no filter {}.", quoted(name)));
                }
            }
            ([.., Token::Ident("is")] | [.., Token::Ident("is"), Token::Ident("not")], _)
                if name != "not" =>
            {
                let tried = environment.empty_state().perform_test(name, &[]);
                if tried.is_err_and(|error| error.kind() == ErrorKind::UnknownTest) {
                    return Err(format!("There is no test {}.", quoted(name)));
                }
            }
            _ if given.contains(&Some(name)) || (outer.contains(name) && !is_built_in(name)) => {
                reads.push(read_at(name, &tokens[at..], &spans[at..], source))
            }
            _ => {}
        }
    }
    Ok(reads)
}

fn read_at(name: &str, tokens: &[Token<'_>], spans: &[Span], source: &str) -> Read {
    let (mut path, mut end) = (vec![name.to_owned()], 1);
    loop {
        let (key, length) = match &tokens[end..] {
            [Token::Dot, Token::Ident(key), ..] => (key.to_string(), 2),
            [Token::Dot, Token::Int(index), ..] => (index.to_string(), 2),
            [Token::BracketOpen, Token::Str(key), Token::BracketClose, ..] => (key.to_string(), 3),
            [Token::BracketOpen, Token::String(key), Token::BracketClose, ..] => (key.to_string(), 3),
            [Token::BracketOpen, Token::Int(index), Token::BracketClose, ..] => (index.to_string(), 3),
            _ => break,
        };
        path.push(key);
        end += length;
    }
    let rest = source.get(spans[end - 1].end_offset as usize..).filter(|rest| rest.starts_with('-'));
    let hyphened =
        rest.and_then(|rest| rest.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).next());
    Read { path, hyphened: hyphened.unwrap_or_default().trim_end_matches('-').to_owned() }
}
