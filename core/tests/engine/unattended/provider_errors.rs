//! Which errors are outages, and until when. The texts are those of the host, its providers and the agents' programs.

use serde_json::json;

use super::play::*;

/// What the run says of its wait, and how long that is. None for a failed attempt.
fn wait_after(error: &str) -> Option<(String, u64)> {
    let mut world = World::running(workflow(json!({ "max_attempts": 1 })), tasks("web", 1));
    world.turn_fails(error);
    let delay = world.run("r0001")["delay"].as_str().map(str::to_owned);
    assert_eq!(world.state_of("r0001") == "FAILED", delay.is_none(), "{error}");
    Some((delay?.split(" Nothing is lost").next()?.to_owned(), world.await_turn()))
}

#[track_caller]
fn all_mean(words: &str, errors: &[&str]) {
    let misread = errors.iter().map(|error| (error, wait_after(error).map_or("failed".into(), |it| it.0)));
    let misread = Vec::from_iter(misread.filter(|(_, meaning)| !meaning.contains(words)));
    assert!(misread.is_empty(), "{misread:#?}");
}

const SUBSCRIPTION: &str = "⚠️ acme (large) returned a billing error — check your account for subscription or usage limits, then try again.";

#[test]
fn limits_that_pass() {
    all_mean(
        "has reached a limit",
        &[
            "429",
            "⚠️ API rate limit reached. Please try again later. (429 Slow down)",
            "⚠️ The model request was rate-limited. Please try again in a few minutes.",
            "402 weekly usage limit exhausted",
            "402 Payment Required: daily limit reached, resets tomorrow",
            "402 organization spending limit exceeded",
            "Too many concurrent requests",
            "400 ThrottlingException: Too many tokens",
            "400 You have reached your specified API usage limits. You will regain access on 2026-01-02 at 00:00 UTC.",
            "Provider acme is in cooldown (probe already attempted this run)",
            "Auth profile \"acme:default\" is temporarily unavailable for acme/large.",
            "Prepared runtime auth candidates are temporarily unavailable.",
            "Prepared auth profiles are temporarily unavailable for acme/large.",
            "You've hit your limit · resets 3pm (Europe/London)",
            "You've hit your monthly spend limit",
            "You're out of extra usage",
            "API Error: Request rejected (429) · Slow down",
            "API Error: Server is temporarily limiting requests (not your usage limit)",
            "You’ve hit your usage limit. Visit the settings to purchase more credits or try again at 3:05 PM.",
            "exceeded retry limit, last status: 429 Too Many Requests",
            "You have exhausted your daily quota on this model.",
            "429 You exceeded your current quota, please check your plan and billing details. Please retry in 34.5s",
            "429 You exceeded your current quota, please check your plan and billing details. RESOURCE_EXHAUSTED",
            &format!("{SUBSCRIPTION} (400 You're out of extra usage)"),
            &format!("{SUBSCRIPTION} (402 You have reached your monthly limit)"),
            "All models failed (2): a/b: 401 Nope (auth) | c/d: Slow down (rate_limit)",
            "All models failed (2): a/b: 400 prompt is too long | c/d: 429 Slow down",
        ],
    );
}

#[test]
fn providers_that_are_down() {
    all_mean(
        "cannot be reached",
        &[
            "The AI service is temporarily overloaded. Please try again in a moment.",
            "⚠️ Selected model is at capacity. Try a different model, or wait and retry.",
            "LLM request failed: provider returned an internal error. (500 Oops)",
            "⚠️ The model provider returned a temporary internal error before replying.",
            "LLM request timed out.",
            "Connection error.",
            "LLM request failed: connection refused by the provider endpoint.",
            "API Error: Repeated 529 Overloaded errors",
            "API Error: 500 Oops",
            "Unable to connect to API (ENOTFOUND)",
            "Can't reach the API server",
            "We're currently experiencing high demand, which may cause temporary errors.",
            "stream disconnected before completion: error sending request",
            "unexpected status 503 No healthy upstream",
            "Connection failed: error sending request",
            "500 Internal error encountered.",
            "500 exception TypeError: fetch failed sending request",
            "502 <html><body>nginx</body></html>",
            "All models failed (2): a/b: No reply (timeout) | c/d: 402 Pay up (billing)",
        ],
    );
}

#[test]
fn empty_balances() {
    all_mean(
        "has no credit",
        &[
            "402",
            "⚠️ acme (large) returned a billing error — your API key has run out of credits or has an insufficient balance.",
            SUBSCRIPTION,
            &format!("{SUBSCRIPTION} (400 Your credit balance is too low)"),
            "⚠️ API rate limit reached. (429 You exceeded your current quota, please check your plan and billing details.)",
            "429 {\"error\":{\"code\":\"insufficient_quota\"}}",
            "402 Insufficient Balance",
            "Quota exceeded. Check your plan and billing details.",
            "Your workspace is out of credits.",
            "You hit your spend cap.",
            "Provider acme has billing issue (skipping all models)",
            "All models failed (2): a/b: Pay up (billing) | c/d: No such model (model_not_found)",
        ],
    );
}

#[test]
fn bad_keys() {
    all_mean(
        "is missing or was refused",
        &[
            "401 Invalid bearer token",
            "400 API key not valid. Please pass a valid API key.",
            "Authentication failed (provider returned HTTP 401). Your provider token may have expired — try the request again in a moment.",
            "No API key found for provider \"acme\".",
            "OAuth token refresh failed for acme",
            "The selected auth profile is unavailable in this agent's OpenClaw credential store.",
            "Provider acme has auth_permanent issue (skipping all models)",
            "Inline API key for provider \"acme\" is temporarily disabled after a provider auth/billing failure. Retry after about 1 minute.",
            "All models failed (2): a/b: 403 Revoked (auth_permanent) | c/d: 403 Nope (auth)",
        ],
    );
}

#[test]
fn any_other_error_is_a_failed_attempt() {
    all_mean(
        "failed",
        &[
            "",
            "aborted",
            "HTTP 500",
            "500 model requires more system memory (12 GiB) than is available",
            "the host timed the turn out",
            "the host lost track of the turn",
            BAD_REQUEST,
            "429 Request too large for large on tokens per min (TPM): Limit 30000, Requested 50000",
            "The selected model was not found by the provider. (404 No such model)",
            "LLM request failed: TLS certificate validation rejected the endpoint. (Connection error.)",
            "stream disconnected before completion: content_filter",
            "400 Function call is missing a thought_signature. See https://ai.google.dev/gemini-api/docs/thought-signatures",
            "400 Invalid schema for function 'get_quota': 'rate_limit' is not of type 'object'",
            "LLM request rejected (422 Unknown field \"unauthorized\")",
            "EDQUOT: disk quota exceeded, write",
            "All models failed (2): a/b: 400 Bad tool call (format) | c/d: No API key found (auth)",
            "It wrote 429 lines, and 503 more are missing",
            "Unexpected token in JSON at position 401",
            "All models failed (2): a/b: 400 Bad tool call (format) | c/d: 404 No such model (model_not_found)",
        ],
    );
}

#[test]
fn a_stated_time_is_waited_for_and_a_vague_or_absurd_one_is_not() {
    let usual = 10 * SECOND;
    for (error, wait) in [
        (USAGE_LIMIT, 4 * HOUR),
        ("429 Try again in 2 days 3 hours and 5 minutes.", 51 * HOUR + 5 * MINUTE),
        ("429 Please try again in 1m20.5s. Visit the docs.", 80_500),
        ("429 Please retry in 34.5s", 34_500),
        ("429 Try again in ~45 min.", 45 * MINUTE),
        ("429 You have hit your usage limit.; Retry-After: 7200 seconds", 2 * HOUR),
        ("429 Retry-After: 120", 2 * MINUTE),
        ("503 Retry-After: Thu, 01 Jan 2026 07:28:00 GMT", 7 * HOUR + 28 * MINUTE),
        ("429 You have exhausted your capacity on this model.\nSuggested retry after 14400s.", 4 * HOUR),
        ("429 {\"retryDelay\":\"58s\"}", 58 * SECOND),
        ("429 {\"type\":\"usage_limit_reached\",\"resets_in_seconds\":3600}", HOUR),
        ("400 You will regain access on 2026-02-01 at 00:00 UTC.", 31 * DAY),
        (
            "429 Limit · resets 6:19am (Asia/Tokyo). Try again at 2026-01-01T21:19:00.000Z",
            21 * HOUR + 19 * MINUTE,
        ),
        ("429 Wait, or try again at 3:05 PM. Try again at 2026-01-01T14:05:00.000Z", 14 * HOUR + 5 * MINUTE),
        (
            "All models failed (2): a/b: 429 Try again in 4 hours | c/d: 429 Try again in 20 minutes",
            20 * MINUTE,
        ),
        ("All models failed (2): a/b: 429 Try again in 4 hours | c/d: 503 Overloaded", usual),
        ("429 Try again at 3:05 PM.", usual),
        ("429 Try again at 3 PM.", usual),
        ("429 Try again in a few minutes.", usual),
        ("429 Try again at 2025-12-31T23:00:00.000Z", usual),
        ("429 Try again in 400 days", usual),
        ("429 Retry-After: 99999999999999999999", usual),
        ("429 Retry-After: -5", usual),
        ("401 Try again in 4 hours", 5 * MINUTE),
    ] {
        assert_eq!(wait_after(error).map(|it| it.1), Some(wait), "{error}");
    }
}
