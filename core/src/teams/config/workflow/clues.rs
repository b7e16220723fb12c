//! What a formula's own text says about the values that it expects, for whoever has to make some up.

use minijinja::machinery::{Token, tokenize};
use serde_json::json;

use super::formula::Formula;
use super::output_schema::OutputSchema;
use super::reads::Read;
use super::stages::Stage;

/// What a formula reads, and what it compares that with.
#[derive(Debug, Clone, Default)]
pub struct Clues {
    /// The formula as written.
    pub source: String,
    /// Each value that it reads, such as `["stages", "pick", "output", "risky"]`.
    pub reads: Vec<Vec<String>>,
    /// Those of them that it somewhere reads with no `default`, each also as a formula spells it.
    pub unguarded: Vec<(Vec<String>, String)>,
    /// The texts in it.
    pub texts: Vec<String>,
    /// The numbers in it, but for those in `lengths`.
    pub numbers: Vec<f64>,
    /// The numbers that it compares a length with.
    pub lengths: Vec<usize>,
    /// Whether it cuts a text into a list.
    pub splits_text: bool,
    /// Whether it makes a list from a number.
    pub counts_up: bool,
    /// Whether it only compares values and joins the answers, with no arithmetic, filter or call.
    pub only_compares: bool,
}

impl Formula {
    pub fn clues(&self, is_expression: bool) -> Clues {
        let tokens = tokenize(&self.source, is_expression, Default::default());
        let tokens = Vec::from_iter(tokens.flatten().map(|(token, _)| token));
        let reads = self.reads.iter().map(|read| read.path.clone()).collect();
        let mut clues = Clues { source: self.source.clone(), reads, only_compares: true, ..Clues::default() };
        clues.unguarded = self.unguarded().map(|read| (read.path.clone(), read.to_string())).collect();
        for (at, token) in tokens.iter().enumerate() {
            let before = &tokens[..at];
            let sign = if matches!(before.last(), Some(Token::Minus)) { -1.0 } else { 1.0 };
            match token {
                Token::Str(text) => clues.texts.push((*text).to_owned()),
                Token::String(text) => clues.texts.push(text.to_string()),
                Token::Int(length) if follows_length(before) => clues.lengths.push(*length as usize),
                Token::Int(number) => clues.numbers.push(sign * *number as f64),
                Token::Float(number) => clues.numbers.push(sign * number),
                Token::Ident("split" | "lines") => clues.splits_text = true,
                Token::Ident("range") => (clues.counts_up, clues.only_compares) = (true, false),
                Token::Ident("is") => clues.only_compares = false,
                Token::Ident(_) | Token::Dot | Token::Comma => {}
                Token::Eq | Token::Ne | Token::Lt | Token::Lte | Token::Gt | Token::Gte => {}
                Token::ParenOpen | Token::ParenClose | Token::BracketOpen | Token::BracketClose => {}
                _ => clues.only_compares = false,
            }
        }
        clues
    }

    fn unguarded(&self) -> impl Iterator<Item = &Read> {
        let source = self.source.replace('\'', "\"");
        self.reads.iter().filter(move |read| {
            let after_each = Vec::from_iter(source.split(&read.to_string()).skip(1));
            let is_guarded = |rest: &&str| {
                rest.trim_start().strip_prefix('|').is_some_and(|it| it.trim_start().starts_with("default"))
            };
            after_each.is_empty() || !after_each.iter().all(is_guarded)
        })
    }
}

/// As in `list | length > 3`.
fn follows_length(before: &[Token<'_>]) -> bool {
    let mut back = before.iter().rev().skip(1).skip_while(|token| matches!(token, Token::ParenClose));
    matches!((back.next(), back.next()), (Some(Token::Ident("length" | "count")), Some(Token::Pipe)))
}

impl Stage {
    pub fn take_any_output(&mut self) {
        self.output = OutputSchema::new(json!({})).ok();
    }
}
