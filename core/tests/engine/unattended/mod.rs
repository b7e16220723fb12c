//! Teams that nobody watches, as docs/schedules.md, docs/money.md and docs/waiting.md describe them.

mod clock;
mod config;
mod costs;
mod cron;
mod limits;
mod long_work;
mod many_runs;
mod only_if;
mod outages;
mod play;
mod provider_errors;
mod restarts;
mod rights;
mod schedules;
mod silence;
