//! A turn's last words: an answer, silence, or a tool call that the model wrote out and did not make.

use serde_json::Value;

use crate::base::json::{parse_embedded, unfenced};
use crate::base::limits::TEXT_BYTES;
use crate::base::text::{clip, is_longer_than};

/// The host's word for a reply that is not to be posted.
pub(crate) const SILENCE: &str = "NO_REPLY";
/// A scheduled run's result that is not to be posted. Unlike the others, it counts as a result.
pub(crate) const NOTHING_TO_REPORT: &str = "NOTHING_TO_REPORT";
const SILENCES: [&str; 4] = [SILENCE, "ANNOUNCE_SKIP", "REPLY_SKIP", "HEARTBEAT_OK"];

/// How model families open a call in their own chat formats, in lower case.
const CALL_OPENERS: [&str; 14] = [
    "<tool_call",
    "<toolcall",
    "<tool_use",
    "<tool_code",
    "<function_call",
    "<function=",
    "<function name=",
    "<invoke name=",
    "<|tool_call",
    "<|python_tag|>",
    "<｜tool",
    "[tool_call",
    "<minimax:tool_call",
    "```tool_code",
];
const NAME_KEYS: [&str; 4] = ["name", "tool", "tool_name", "function"];
/// The actions of Troupe's tools that end a turn, for arguments that are written with no tool's name.
const ACTIONS: [&str; 4] = ["update", "create", "complete", "finish"];
const ACTION_KEYS: [&str; 3] = ["result", "task_id", "tasks"];
/// One of these, or a tool's name, comes soon after the opener of a real call.
const CALL_MARKS: [&str; 6] = ["{", "name=", "function=", "<name", "<invoke", "<arg"];
const CALL_HEAD_CHARS: usize = 100;
/// How many places are tried as the start of a call. Each try reads the rest of the text.
const STARTS_TRIED: usize = 50;

pub(crate) struct LastWords {
    /// What is fit to be shown. Of a written call, that is the prose before it and its result.
    pub text: String,
    /// Why they cannot be taken for an answer.
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flaw {
    WrittenCall,
    CutOff,
    TooLong,
}

impl LastWords {
    /// `tools` are Troupe's. A model that has no tools at all may have been asked to write a call to another.
    pub fn read(text: &str, tools: &[&str], has_tools: bool) -> Self {
        let text = without_silence(without_thinking(text));
        if text.len() > TEXT_BYTES {
            return Self { text: clip(text, TEXT_BYTES / 4).into_owned(), flaw: Some(Flaw::TooLong) };
        }
        let is_meant = |at: &usize| has_tools || tools.iter().any(|tool| text[*at..].contains(tool));
        let Some(at) = start_of_call(text, tools).filter(is_meant) else {
            return Self { text: text.to_owned(), flaw: None };
        };
        let parts = [text[..at].trim(), &result_in(&text[at..]).unwrap_or_default()].join("\n\n");
        Self { text: parts.trim().to_owned(), flaw: Some(Flaw::WrittenCall) }
    }

    /// The words, if they can stand as an answer.
    pub fn answer(&self) -> Option<&str> {
        (self.flaw.is_none() && !self.text.is_empty()).then_some(&self.text)
    }
}

impl Flaw {
    pub fn cause(self) -> &'static str {
        match self {
            Self::WrittenCall => "it wrote a tool call as text, and did not make it",
            Self::CutOff => "its reply was cut off at the model's limit of output tokens",
            Self::TooLong => "its reply was over 256 KiB",
        }
    }
}

pub(crate) fn is_silence(text: &str) -> bool {
    let text = text.trim();
    let token = || text.trim_matches(|c: char| c.is_ascii_punctuation() || c.is_whitespace());
    text.is_empty()
        || (!is_longer_than(text, 100) && SILENCES.iter().any(|word| token().eq_ignore_ascii_case(word)))
}

pub(crate) fn reports_nothing(result: &str) -> bool {
    let letters = |text: &str| String::from_iter(text.chars().filter(|c| c.is_alphanumeric()));
    !is_longer_than(result, 100) && letters(result).eq_ignore_ascii_case(&letters(NOTHING_TO_REPORT))
}

/// Takes off a token that stands on a line of its own, before or after the words.
fn without_silence(text: &str) -> &str {
    let text = text.trim();
    let is_token = |line: &str| is_silence(line) && !line.trim_start().starts_with(['-', '+', '>', '|', '"']);
    let text = text.split_once('\n').filter(|(first, _)| is_token(first)).map_or(text, |(_, rest)| rest);
    let text = text.rsplit_once('\n').filter(|(_, last)| is_token(last)).map_or(text, |(rest, _)| rest);
    if is_silence(text) { "" } else { text.trim() }
}

/// Local servers pass a reasoning model's thoughts on as part of its text.
fn without_thinking(text: &str) -> &str {
    let Some(thoughts) = text.trim_start().strip_prefix("<think>") else { return text };
    thoughts.split_once("</think>").map_or("", |(_, answer)| answer)
}

/// Where a text's call begins. JSON in the middle of prose is an example, and so is an opener in backticks.
fn start_of_call(text: &str, tools: &[&str]) -> Option<usize> {
    let lower = text.to_ascii_lowercase();
    let end = lower.trim_end_matches(['`', ';', '\n', ' ']);
    let is_closed = |at: &usize| {
        end.ends_with(['>', '}', ']'])
            || (end.ends_with(')') && starts_with_function(unfenced(&lower[*at..]), tools))
    };
    let is_prose = |at: &usize| text[..*at].matches('`').count().is_multiple_of(2);
    let openers = CALL_OPENERS.iter().flat_map(|opener| lower.match_indices(opener).take(STARTS_TRIED));
    let openers = openers.map(|(at, _)| at).filter(|at| is_closed(at) || text[..*at].ends_with('\n'));
    let lines = text.match_indices('\n').map(|(at, _)| at + 1);
    let mut starts: Vec<_> =
        lines.chain(text.find('{')).filter(is_closed).chain(openers).chain([0]).collect();
    starts.retain(|at| {
        let rest = lower[*at..].trim_start_matches(' ');
        rest.starts_with(['<', '{', '[']) || rest.starts_with("```") || starts_with_function(rest, tools)
    });
    starts.sort_unstable();
    starts.into_iter().take(STARTS_TRIED).filter(is_prose).find(|at| is_call(&lower[*at..], tools))
}

fn starts_with_function(text: &str, tools: &[&str]) -> bool {
    let text = text.strip_prefix("functions.").unwrap_or(text);
    tools
        .iter()
        .filter_map(|tool| text.strip_prefix(tool))
        .any(|rest| rest.trim_start().starts_with(['(', '{']))
}

fn opens_call(text: &str, tools: &[&str]) -> bool {
    let text = text.trim_start_matches(' ');
    CALL_OPENERS.iter().any(|opener| text.starts_with(opener)) && {
        let head = String::from_iter(text.chars().take(CALL_HEAD_CHARS));
        CALL_MARKS.iter().chain(tools).any(|mark| head.contains(mark))
    }
}

fn is_call(text: &str, tools: &[&str]) -> bool {
    let inner = unfenced(text);
    let is_whole = !text.trim_start().starts_with("```") || !inner.contains("\n```");
    // A tool's name counts as a tag, an attribute or a value, and not as a word in a sentence.
    let names_tool = || {
        let marks = ['<', '>', '"', '\'', '=', '.'];
        let mut places = tools.iter().flat_map(|tool| inner.match_indices(tool));
        places.any(|(at, tool)| {
            inner[..at].trim_end().ends_with(marks)
                && inner[at + tool.len()..].trim_start().starts_with(['<', '>', '"', '\'', '{', '(', '/'])
                || inner[..at].ends_with('<')
        })
    };
    match parse_embedded(inner) {
        _ if opens_call(text, tools) || (is_whole && opens_call(inner, tools)) => true,
        _ if starts_with_function(inner, tools) => is_whole,
        Ok(Some(value)) => is_json_call(&value, tools),
        _ => is_whole && (inner.starts_with(['<', '{']) || inner.starts_with("[{")) && names_tool(),
    }
}

fn is_json_call(call: &Value, tools: &[&str]) -> bool {
    let inner = call.get(0).or(call.get("tool_calls")).or(call.get("function").filter(|it| it.is_object()));
    match (inner, NAME_KEYS.iter().find_map(|key| call[key].as_str())) {
        (Some(inner), _) => is_json_call(inner, tools),
        (None, Some(name)) => tools.contains(&name) || call["arguments"].is_object(),
        (None, None) if tools.iter().any(|tool| call[tool].is_object()) => true,
        (None, None) => {
            ACTIONS.iter().any(|action| call["action"] == *action)
                && (ACTION_KEYS.iter().any(|key| call.get(key).is_some())
                    || ["completed", "failed"].iter().any(|status| call["status"] == *status))
        }
    }
}

/// The `result` of a written call, in JSON or in tags.
fn result_in(call: &str) -> Option<String> {
    let as_json = || {
        let value = call.split_once("\"result\"")?.1.trim_start().strip_prefix(':')?;
        serde_json::Deserializer::from_str(value).into_iter::<String>().next()?.ok()
    };
    let in_tags = || {
        let value = ["result\">", "result>"].iter().find_map(|tag| call.split_once(tag))?.1;
        Some(value.split_once("</")?.0.trim().to_owned())
    };
    as_json().or_else(in_tags)
}
