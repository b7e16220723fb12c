//! What a rehearsal cannot know without a model, and takes as given.

use clap::Args;
use clap::builder::RangedU64ValueParser;
use serde::Serialize;

/// How long a person takes to answer.
pub(super) const PERSON_SECONDS: u64 = 300;
/// How many times more a turn with tools uses than one without, since it carries the host's prompt.
pub(super) const WEIGHT_OF_TOOLS: u64 = 10;

/// What is taken as given.
#[derive(Debug, Clone, Args, Serialize)]
#[command(next_help_heading = "Assumptions", allow_negative_numbers = true)]
pub struct Assumptions {
    /// The longest that a turn takes.
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = within(1, 86_400))]
    pub turn_seconds: u64,
    /// The tokens of a turn. A member with no tools uses a tenth.
    #[arg(long, value_name = "TOKENS", default_value_t = 20_000, value_parser = within(1, 100_000_000))]
    pub turn_tokens: u64,
    /// The price of a turn in US dollars. A member with no tools costs a tenth.
    #[arg(long, value_name = "USD", default_value_t = 0.05, value_parser = price)]
    pub turn_usd: f64,
    /// The longest that a verify, run or setup command takes.
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = within(1, 43_200))]
    pub command_seconds: u64,
    /// The most tasks in a plan, and items in a list, unless a schema, a default or a condition asks for more.
    #[arg(long, value_name = "COUNT", default_value_t = 3, value_parser = within(1, 1000))]
    pub tasks: u64,
    /// The share of turns that go wrong: by an error, silence, a stall, a rate limit, giving up, or a question.
    #[arg(long, value_name = "PERCENT", default_value_t = 10.0, value_parser = percent)]
    pub faults: f64,
    /// The share of reviews, checks and stages with a fail handler that send work back.
    #[arg(long, value_name = "PERCENT", default_value_t = 15.0, value_parser = percent)]
    pub rejections: f64,
    /// The share of turns and commands in which the gateway crashes.
    #[arg(long, value_name = "PERCENT", default_value_t = 1.0, value_parser = percent)]
    pub crashes: f64,
    /// A value for one of the workflow's inputs, in place of made-up ones.
    #[arg(long = "input", value_name = "NAME=VALUE", value_parser = named_value)]
    pub inputs: Vec<(String, String)>,
}

fn within(least: u64, most: u64) -> RangedU64ValueParser {
    RangedU64ValueParser::new().range(least..=most)
}

fn price(text: &str) -> Result<f64, &'static str> {
    let usd = text.parse().ok().filter(|usd| (0.0..=1000.0).contains(usd));
    usd.ok_or("give an amount from 0 to 1000, such as 0.05")
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let share = text.trim_end_matches('%').parse().ok().filter(|share| (0.0..=100.0).contains(share));
    share.ok_or("give a percentage from 0 to 100, such as 2.5")
}

fn named_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as name=value")?;
    Ok((name.to_owned(), value.to_owned()))
}
