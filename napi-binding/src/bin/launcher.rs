//! `bin/troupe` in the npm packages. It runs the command that is in the addon, so that a package holds the
//! engine only once. It needs no Node.

use std::error::Error;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use libloading::Library;

/// See `command.rs`.
type Command = unsafe extern "C" fn(args: *const OsString, count: usize) -> u8;

fn main() -> ExitCode {
    run().map(ExitCode::from).unwrap_or_else(|error| {
        let cause = error.source().map(|cause| format!(": {cause}")).unwrap_or_default();
        eprintln!("error: Troupe's engine will not load: {error}{cause}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<u8, Box<dyn Error>> {
    let args = Vec::from_iter(env::args_os());
    // SAFETY: the addon of this package comes from the same build as this program. It is never unloaded,
    // since threads that it started may outlive the call.
    unsafe {
        let addon = Box::leak(Box::new(Library::new(addon()?)?));
        Ok(addon.get::<Command>("troupe_command")?(args.as_ptr(), args.len()))
    }
}

fn addon() -> Result<PathBuf, Box<dyn Error>> {
    let program = env::current_exe()?.canonicalize()?;
    let package = program.ancestors().nth(2).unwrap_or(&program);
    let is_addon = |name: &str| name.starts_with("troupe.") && name.ends_with(".node");
    let mut files = fs::read_dir(package)?.flatten();
    let addon = files.find(|file| file.file_name().to_str().is_some_and(is_addon)).ok_or_else(|| {
        format!(
            "there is no troupe.<platform>.node in {}. This program works only inside its package, so link to \
             it and do not copy it.",
            package.display()
        )
    })?;
    Ok(addon.path())
}
