//! Teams that nobody watches: schedules, budgets, outages and waits.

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
