//! A config, written in Rust. Each method sets the key that its documentation names, and the result is
//! validated as a file would be. `docs/reference/config.md` says what the keys mean.
//!
//! ```
//! use troupe_core::settings::{Gate, Member, Settings, Team};
//! use troupe_core::view::TaskStatus;
//!
//! let team = Team::led_by("pm", "Builds features")
//!     .member("pm", Member::new("Plans and reviews"))
//!     .member("web", Member::new("Front end").skills(["react", "css"]))
//!     .gate(TaskStatus::Completed, Gate::default().approver("pm"))
//!     .max_turns(40);
//! let config = Settings::default().team("product", team).build()?;
//! assert_eq!(config.summary(), "Teams: product.");
//! # Ok::<(), troupe_core::Refusal>(())
//! ```

/// Makes a builder. Each row is a method, the kind of its argument, and the dotted path that it sets.
macro_rules! builder {
    ($(#[$doc:meta])* $name:ident { $($method:ident: $kind:ident $(<$type:ty>)? = $path:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, serde::Serialize)]
        #[must_use]
        pub struct $name($crate::api::settings::Keys);

        impl $name {
            $(setter! { #[doc = concat!("Sets `", $path, "`.")] $method $kind $($type)?, $path })*
        }
    };
}

macro_rules! setter {
    (#[$doc:meta] $method:ident ($($parameter:ident: $type:ty),*) => $edit:ident($($argument:expr),*)) => {
        #[$doc]
        pub fn $method(mut self, $($parameter: $type),*) -> Self {
            self.0.$edit($($argument),*);
            self
        }
    };
    (#[$doc:meta] $method:ident text, $path:literal) => {
        setter! { #[$doc] $method (text: impl Into<String>) => set($path, text.into()) }
    };
    (#[$doc:meta] $method:ident texts, $path:literal) => {
        setter! { #[$doc] $method (texts: impl IntoIterator<Item = impl Into<String>>) => set($path, $crate::api::calls::texts(texts)) }
    };
    // Rounded up, because 0 means no limit.
    (#[$doc:meta] $method:ident seconds, $path:literal) => {
        setter! { #[$doc] $method (time: std::time::Duration) => set($path, time.as_secs_f64().ceil() as u64) }
    };
    (#[$doc:meta] $method:ident milliseconds, $path:literal) => {
        setter! { #[$doc] $method (time: std::time::Duration) => set($path, time.as_nanos().div_ceil(1_000_000).min(u64::MAX.into()) as u64) }
    };
    (#[$doc:meta] $method:ident value $type:ty, $path:literal) => {
        setter! { #[$doc] $method (value: $type) => set($path, value) }
    };
    (#[$doc:meta] $method:ident named $type:ty, $path:literal) => {
        setter! { #[$doc] $method (name: &str, value: $type) => insert($path, name, value) }
    };
    (#[$doc:meta] $method:ident added $type:ty, $path:literal) => {
        setter! { #[$doc] $method (next: $type) => push($path, next) }
    };
}

mod chats;
mod teams;
mod unattended;

use serde::Serialize;
use serde_json::{Map, Value, json};

pub use chats::{Companion, Handoff, Rule, Switching, TurnMode, Turns};
pub use teams::{
    CliOptions, EventRetention, Gate, HandIn, Input, LearningRetention, Member, Notify, Project, Stage, Team,
};
pub use unattended::{Budget, Overlap, Schedule};

use crate::base::refusal::Refusal;
use crate::engine::config::Config;
use crate::feature::{ConfigFiles, NoFiles};

builder! {
    /// A whole config. It serialises to what goes under `plugins.entries.troupe.config`.
    #[derive(Default)]
    Settings {
        team: named<Team> = "teams",
        team_dirs: texts = "teamDirs",
        project: named<Project> = "projects",
        schedule: named<Schedule> = "schedules",
        budget: value<Budget> = "budget",
        retention_days: value<u32> = "retention.days",
        switching: value<Switching> = "switching",
        turns: value<Turns> = "turns",
        handoff: value<Handoff> = "handoff",
    }
}

impl Settings {
    /// Validates settings that name no file.
    ///
    /// # Errors
    /// Every error, each with its path.
    pub fn build(&self) -> Result<Config, Refusal> {
        self.build_with(&NoFiles)
    }

    /// Validates the settings, and reads the role files and team folders that they name.
    ///
    /// # Errors
    /// Every error, each with its path.
    pub fn build_with(&self, files: &dyn ConfigFiles) -> Result<Config, Refusal> {
        Config::load(&json!(self), files).checked()
    }
}

#[derive(Debug, Clone, Default, Serialize)]
struct Keys(Map<String, Value>);

impl Keys {
    fn at(&mut self, path: &str) -> &mut Value {
        let mut keys = path.split('.');
        let first = self.0.entry(keys.next().unwrap_or(path)).or_insert(Value::Null);
        keys.fold(first, |value, key| {
            // `tools` may be a word, which its lists then replace.
            if value.is_string() {
                *value = Value::Null;
            }
            &mut value[key]
        })
    }

    fn set(&mut self, path: &str, value: impl Serialize) {
        *self.at(path) = json!(value);
    }

    fn insert(&mut self, path: &str, name: &str, value: impl Serialize) {
        self.at(path)[name] = json!(value);
    }

    fn push(&mut self, path: &str, value: impl Serialize) {
        match self.at(path) {
            Value::Array(items) => items.push(json!(value)),
            unset => *unset = json!([value]),
        }
    }
}

#[cfg(test)]
mod tests;
