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

/// None is an error of this one request, which no wait mends.
type Row = (Option<Trouble>, &'static [&'static str]);

/// The first row with a phrase in the text decides. These come before the status, since a 429 can mean an empty
/// balance, and a 402 a limit that passes.
#[rustfmt::skip]
const PHRASES: [Row; 6] = [
    (None, &[
        "prompt is too long", "context length", "context_length", "context window", "context size",
        "context overflow", "request too large", "request_too_large", "content_filter", "failed to parse",
        "the host timed the turn out", "certificate validation", "disk quota",
    ]),
    // Google words a passing limit as others word an empty balance, and Codex offers credits with its limit.
    (Some(Trouble::Limit), &[
        "resource_exhausted", "resource exhausted", "resource has been exhausted", "please retry in",
        "gemini-api/docs/rate-limits", "hit your usage limit", "hit your limit", "hour limit", "session limit",
        "weekly limit", "usage limit exhausted", "usage limit reached", "limit reached, resets",
        "spending limit exceeded", "daily quota", "out of extra usage", "regain access on",
    ]),
    (Some(Trouble::NoCredit), &[
        "insufficient_quota", "insufficient credit", "insufficient balance", "insufficient_balance",
        "insufficient funds", "credit balance", "out of credits", "no credits", "more credits", "billing details",
        "billing issue", "billing hard limit", "payment required", "spend cap", "余额不足",
    ]),
    (Some(Trouble::BadKey), &[
        "invalid api key", "invalid_api_key", "incorrect api key", "invalid x-api-key", "api key not valid",
        "api_key_invalid", "api key expired", "no api key", "authentication failed", "authentication_error",
        "token has expired", "token refresh failed", "has auth issue", "has auth_permanent issue",
        "auth/billing failure", "selected auth profile is unavailable", "(auth)", "(auth_permanent)",
    ]),
    (Some(Trouble::Limit), &[
        "rate limit reached", "rate limit exceeded", "too many requests", "too many concurrent", "daily limit",
        "monthly limit", "spend limit", "throttlingexception", "(rate_limit)",
        // The host's words for a key that it has set aside for a few minutes.
        "in cooldown", "temporarily unavailable for", "auth candidates are temporarily unavailable",
    ]),
    // The host says this of a subscription's limit too, so the provider's own words have come first.
    (Some(Trouble::NoCredit), &["billing error", "(billing)"]),
];

/// These say nothing if the provider has refused the request itself, since its complaint may quote the request.
#[rustfmt::skip]
const HINTS: [Row; 4] = [
    (Some(Trouble::BadKey), &["unauthorized"]),
    (Some(Trouble::Limit), &[
        "rate limit", "rate-limit", "rate_limit", "ratelimit", "usage limit", "usage_limit", "quota", "throttl",
        "limiting requests",
    ]),
    (Some(Trouble::Down), &[
        "overloaded", "at capacity", "high demand", "service unavailable", "temporarily unavailable",
        "bad gateway", "gateway timeout", "gateway time-out", "internal server error", "an internal error",
        "internal error encountered", "temporary internal error", "server_error", "server had an error",
        "api error: 500", "(timeout)",
    ]),
    (Some(Trouble::Down), &[
        "connection error", "connection refused", "connection failed", "connection reset", "fetch failed",
        "econnrefused", "econnreset", "enotfound", "eai_again", "etimedout", "ehostunreach", "enetunreach",
        "socket hang up", "network error", "network connection", "dns lookup", "endpoint is unreachable",
        "llm request timed out", "unable to connect to api", "reach the api server", "stream disconnected",
    ]),
];

/// A bare 500 is left out, since local servers answer so to a request that they cannot handle.
const STATUSES: [Row; 5] = [
    (None, &["400", "404", "413", "422"]),
    (Some(Trouble::Limit), &["429"]),
    (Some(Trouble::Down), &["502", "503", "504", "520", "521", "522", "523", "524", "529"]),
    (Some(Trouble::NoCredit), &["402"]),
    (Some(Trouble::BadKey), &["401"]),
];
/// A number is a status only at the start, or after one of these.
const BEFORE_A_STATUS: [&str; 7] = ["http", "status", "code", "error", "failed", "rejected", "returned"];

impl ProviderError {
    /// Where several models were tried, the one that is likely to be back first counts.
    pub fn read(text: &str, now: Timestamp) -> Option<Self> {
        let text = fold(&clip(text, READ_CHARS));
        let parts =
            if text.contains("all models failed") { Vec::from_iter(text.split(" | ")) } else { vec![&*text] };
        // If the first model answers, and refuses this request, no key for a fallback is worth waiting for.
        let first_answers = Self::of_one_model(parts[0], now).is_none();
        let errors = parts.into_iter().filter_map(|part| Self::of_one_model(part, now));
        let errors = errors.filter(|error| !(first_answers && error.trouble.needs_a_person()));
        errors.min_by_key(|error| (error.trouble.needs_a_person(), error.until, error.trouble))
    }

    fn of_one_model(text: &str, now: Timestamp) -> Option<Self> {
        let status = status_in(text);
        let refusal = status.filter(|(trouble, _)| trouble.is_none());
        let (trouble, _) =
            row_for(text, &PHRASES).or(refusal).or_else(|| row_for(text, &HINTS)).or(status)?;
        let trouble = trouble?;
        Some(Self { trouble, until: stated_time(text, now).filter(|_| !trouble.needs_a_person()) })
    }
}

fn row_for(text: &str, rows: &[Row]) -> Option<Row> {
    rows.iter().copied().find(|(_, phrases)| phrases.iter().any(|phrase| text.contains(phrase)))
}

fn status_in(text: &str) -> Option<Row> {
    // The host puts the provider's words in brackets, or after a model's name.
    text.split(": ").flat_map(|part| part.split(" (")).find_map(|clause| {
        let words =
            Vec::from_iter(clause.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
        let later = words.windows(2).filter(|pair| BEFORE_A_STATUS.contains(&pair[0])).map(|pair| &pair[1]);
        let mut numbers = words.first().into_iter().chain(later);
        numbers.find_map(|number| STATUSES.into_iter().find(|(_, known)| known.contains(number)))
    })
}
