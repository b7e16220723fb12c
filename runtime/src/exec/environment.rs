//! Which of this process's variables a child may have. It may run code that a model wrote.

use std::ffi::OsString;

const INHERITED: &[&str] = &[
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "LANG",
    "TZ",
    "TMPDIR",
    "TEMP",
    "TMP",
    "PATHEXT",
    "SYSTEMROOT",
    "USERPROFILE",
];

/// This process's `PATH`, `HOME`, user, shell, locale, time zone and temporary folder. No key or token is
/// among them.
pub fn inherited_environment() -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_inherited))
}

/// Whether [`inherited_environment`] passes on a variable of this name.
pub fn is_inherited(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    INHERITED.contains(&name.as_str()) || name.starts_with("LC_")
}
