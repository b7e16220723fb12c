//! C programs, built in a folder of their own from the header and the library alone.
#![cfg(unix)]

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::{TempDir, tempdir};

const HEADER: &str = "include/troupe.h";
/// Each has that release's `troupe.h` and `team.c`.
const RELEASES: [&str; 2] = ["../tests/releases/0.1.0/programs", "../tests/releases/0.2.0/programs"];

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn output_of(command: &mut Command) -> String {
    let output =
        command.output().unwrap_or_else(|error| panic!("Install {:?}: {error}", command.get_program()));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn compile(source: &str) -> TempDir {
    compile_with(HEADER, source)
}

fn compile_with(header: &str, source: &str) -> TempDir {
    let (folder, test) = (tempdir().unwrap(), std::env::current_exe().unwrap());
    let library = format!("libtroupe_c{}", std::env::consts::DLL_SUFFIX);
    fs::copy(test.with_file_name(&library), folder.path().join(&library)).unwrap();
    fs::copy(in_crate(header), folder.path().join("troupe.h")).unwrap();
    fs::copy(in_crate(source), folder.path().join("main.c")).unwrap();
    let flags =
        "-std=c99 -Wall -Wextra -Werror -pedantic -pthread main.c -L. -ltroupe_c -Wl,-rpath,. -o main";
    output_of(Command::new("cc").args(flags.split(' ')).current_dir(&folder));
    folder
}

fn command(program: &str, folder: &TempDir) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_remove("LD_LIBRARY_PATH");
    command
}

/// Any invalid access or lost block fails it. Valgrind does not run on macOS.
fn checked(folder: &TempDir) -> Command {
    if cfg!(not(target_os = "linux")) {
        return command("./main", folder);
    }
    let mut valgrind = command("valgrind", folder);
    valgrind.args(["--quiet", "--error-exitcode=9", "--leak-check=full", "--read-inline-info=no", "./main"]);
    valgrind
}

#[test]
fn the_example_runs_a_team_clean_under_valgrind() {
    let output = output_of(checked(&compile("examples/team.c")).arg("state"));
    assert!(output.starts_with("press/writer works on t0001\npress/editor works on t0002\n"), "{output}");
    assert!(output.contains("r0001 is complete") && output.contains("Done by press/editor"), "{output}");
}

#[test]
fn the_contract_is_kept_clean_under_valgrind() {
    assert_eq!(output_of(&mut checked(&compile("tests/contract.c"))), "kept\n");
}

#[test]
fn checks_and_other_programs_are_supervised() {
    let folder = compile("tests/exec.c");
    assert_eq!(output_of(&mut command("./main", &folder)), "kept\n");
}

#[test]
fn a_team_works_in_a_repository() {
    let folder = compile("tests/git.c");
    let mut program = command("./main", &folder);
    program.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", folder.path());
    assert_eq!(output_of(program.env("GIT_CONFIG_NOSYSTEM", "1")), "kept\n");
}

#[test]
fn scenarios_give_the_same_output_as_in_rust() {
    let folder = compile("tests/simulate.c");
    let scenarios =
        Vec::from_iter(fs::read_dir(in_crate("../tests/scenarios")).unwrap().map(|it| it.unwrap().path()));
    assert!(!scenarios.is_empty());
    for scenario in scenarios {
        let read = |name| fs::read_to_string(scenario.join(name)).unwrap();
        let input = File::open(scenario.join("input.jsonl")).unwrap();
        let output = output_of(command("./main", &folder).arg(read("config.json")).stdin(input));
        assert_eq!(output, read("output.jsonl"), "{}", scenario.display());
    }
}

#[test]
fn each_releases_example_runs_with_its_own_header_and_with_this_one() {
    for release in RELEASES {
        for header in [&format!("{release}/troupe.h"), HEADER] {
            let folder = compile_with(header, &format!("{release}/team.c"));
            let output = output_of(command("./main", &folder).arg("state"));
            assert!(output.contains("r0001 is complete"), "{release} with {header}: {output}");
        }
    }
}

#[test]
fn the_header_declares_all_that_each_releases_did() {
    for release in RELEASES {
        let headers = [&format!("{release}/troupe.h"), HEADER];
        let [old, new] = headers.map(|header| fs::read_to_string(in_crate(header)).unwrap());
        let code = old.lines().filter(|line| !line.trim_start().starts_with(['/', '*']));
        assert_eq!(Vec::from_iter(code.filter(|line| !new.contains(line))), [""; 0], "{release}");
    }
}

#[test]
fn files_are_current() {
    let config = cbindgen::Config::from_file(in_crate("cbindgen.toml")).unwrap();
    let mut header = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(in_crate("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut header);
    let path = in_crate(HEADER);
    if std::env::var_os("TROUPE_REGENERATE").is_some() {
        fs::write(&path, &header).unwrap();
    }
    assert!(fs::read(path).unwrap() == header, "troupe.h is out of date. Run scripts/generate.");
}
