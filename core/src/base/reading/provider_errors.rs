//! Tells from the words of a failed turn whether the model's provider is to blame.

use serde::{Deserialize, Serialize};

use super::stated_times::stated_time;
use crate::base::text::{clip, fold};
use crate::base::time::Timestamp;

/// Why a provider serves no turn. Those that pass by themselves come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Trouble {
    /// A rate limit or a usage limit.
    Limit,
    Down,
    NoCredit,
    BadKey,
}

impl Trouble {
    pub fn needs_a_person(self) -> bool {
        matches!(self, Self::NoCredit | Self::BadKey)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ProviderError {
    pub trouble: Trouble,
    /// When the provider says to try again.
    pub until: Option<Timestamp>,
}

const READ_CHARS: usize = 8000;

/// The first row with a phrase in the text decides. None is an error of this one request, which no wait mends.
/// Words come before statuses, since a 429 can mean an empty balance, and a 402 a limit that passes.
#[rustfmt::skip]
const PHRASES: [(Option<Trouble>, &[&str]); 8] = [
    (None, &[
        "prompt is too long", "context length", "context_length", "context window", "context size",
        "context overflow", "request too large", "request_too_large", "content_filter", "failed to parse",
        "the host timed the turn out",
    ]),
    // Google words a passing limit as others word an empty balance, and Codex offers credits with its limit.
    (Some(Trouble::Limit), &[
        "resource_exhausted", "resource exhausted", "resource has been exhausted", "please retry in",
        "ai.google.dev", "hit your usage limit", "hit your limit", "hour limit", "usage limit exhausted", "usage limit reached",
        "limit reached, resets", "spending limit exceeded", "daily quota",
    ]),
    (Some(Trouble::NoCredit), &[
        "insufficient_quota", "insufficient credit", "insufficient balance", "insufficient_balance",
        "insufficient funds", "credit balance", "out of credits", "no credits", "more credits", "billing details",
        "billing error", "billing issue", "billing hard limit", "payment required", "spend cap", "余额不足",
    ]),
    (Some(Trouble::BadKey), &[
        "invalid api key", "invalid_api_key", "incorrect api key", "invalid x-api-key", "api key not valid",
        "api_key_invalid", "api key expired", "no api key", "authentication failed", "authentication_error",
        "unauthorized", "token has expired", "has auth issue", "has auth_permanent issue", "auth/billing failure",
        "selected auth profile is unavailable",
    ]),
    (Some(Trouble::Limit), &[
        "rate limit", "rate-limit", "rate_limit", "ratelimit", "too many requests", "too many concurrent",
        "usage limit", "usage_limit", "session limit", "weekly limit", "daily limit", "monthly limit",
        "spend limit", "out of extra usage", "quota", "throttl", "limiting requests", "in cooldown",
    ]),
    // The host's words for a key that it has set aside for a few minutes.
    (Some(Trouble::Limit), &["temporarily unavailable for", "auth candidates are temporarily unavailable"]),
    (Some(Trouble::Down), &[
        "overloaded", "at capacity", "high demand", "service unavailable", "temporarily unavailable",
        "bad gateway", "gateway timeout", "gateway time-out", "internal server error", "an internal error",
        "temporary internal error", "server_error", "server had an error",
    ]),
    (Some(Trouble::Down), &[
        "connection error", "connection refused", "connection failed", "connection reset", "fetch failed",
        "econnrefused", "econnreset", "enotfound", "eai_again", "etimedout", "ehostunreach", "enetunreach",
        "socket hang up", "network error", "network connection", "dns lookup", "endpoint is unreachable",
        "llm request timed out", "unable to connect to api", "reach the api server", "stream disconnected",
    ]),
];

const STATUSES: [(Trouble, &[&str]); 4] = [
    (Trouble::Limit, &["429"]),
    (Trouble::Down, &["502", "503", "504", "521", "522", "523", "524", "529"]),
    (Trouble::NoCredit, &["402"]),
    (Trouble::BadKey, &["401"]),
];
/// A number is a status only at the start, or after one of these.
const BEFORE_A_STATUS: [&str; 7] = ["http", "status", "code", "error", "failed", "rejected", "returned"];

impl ProviderError {
    /// Where several models were tried, the one that is likely to be back first counts.
    pub fn read(text: &str, now: Timestamp) -> Option<Self> {
        let text = fold(&clip(text, READ_CHARS));
        let parts =
            if text.contains("all models failed") { Vec::from_iter(text.split(" | ")) } else { vec![&*text] };
        let errors = parts.into_iter().filter_map(|part| Self::of_one_model(part, now));
        errors.min_by_key(|error| (error.trouble.needs_a_person(), error.until, error.trouble))
    }

    fn of_one_model(text: &str, now: Timestamp) -> Option<Self> {
        let row = PHRASES.iter().find(|(_, phrases)| phrases.iter().any(|phrase| text.contains(phrase)));
        let trouble = row.map_or_else(|| trouble_by_status(text), |(trouble, _)| *trouble)?;
        Some(Self { trouble, until: stated_time(text, now).filter(|_| !trouble.needs_a_person()) })
    }
}

fn trouble_by_status(text: &str) -> Option<Trouble> {
    // The host puts the provider's words in brackets, or after a model's name.
    text.split(": ").flat_map(|part| part.split(" (")).find_map(|clause| {
        let words =
            Vec::from_iter(clause.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
        let later = words.windows(2).filter(|pair| BEFORE_A_STATUS.contains(&pair[0])).map(|pair| &pair[1]);
        let mut numbers = words.first().into_iter().chain(later);
        numbers
            .find_map(|number| STATUSES.iter().find(|(_, known)| known.contains(number)).map(|(it, _)| *it))
    })
}
