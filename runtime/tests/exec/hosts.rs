//! Hosts that die, or that treat signals in their own way. Each is this test program, started again.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use nix::sys::signal::{SigHandler, SigSet, Signal, killpg, signal};
use nix::unistd::Pid;
use troupe_runtime::exec::{self, Input, Outcome};

use crate::witness::{Folder, sh_in, soon};

const AS_HOST: &str = "TROUPE_TEST_AS_HOST";

fn is_host() -> bool {
    std::env::var_os(AS_HOST).is_some()
}

/// The arguments that run the current test alone.
fn this_test() -> [String; 2] {
    ["--exact".to_owned(), std::thread::current().name().unwrap().to_owned()]
}

fn start_host(folder: &Folder) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(this_test()).env(AS_HOST, "1").current_dir(folder.path());
    command.process_group(0).stdout(Stdio::piped()).spawn().unwrap()
}

fn assert_passes(host: Child) {
    let output = soon(|| host.wait_with_output().unwrap());
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("1 passed"), "{}: {report}", output.status);
}

fn kill_with_its_group(mut host: Child) {
    killpg(Pid::from_raw(host.id() as i32), Signal::SIGKILL).unwrap();
    host.wait().unwrap();
}

fn sh(script: &str) -> exec::Command {
    sh_in(Path::new("."), script)
}

#[test]
fn a_host_that_is_killed_takes_the_whole_group_with_it() {
    if is_host() {
        // The shell would die of SIGPIPE when it reports the end of a child.
        sh("exec 2> /dev/null; sh linger child & (sh stubborn grandchild &); exec sh stubborn program").run();
        return;
    }
    let folder = Folder::new(&["program", "child", "grandchild"]);
    let host = start_host(&folder);
    let family = ["program", "child", "grandchild"].map(|name| folder.born(name));
    kill_with_its_group(host);
    assert_eq!(family.map(|member| member.last_words().concat()), ["TERM", "", "TERM"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_host_that_is_killed_takes_daemons_with_it_and_nobody_else() {
    if is_host() {
        sh("setsid --fork env -i sh stubborn daemon > /dev/null 2>&1; cat").stdin(Input::Stream).run();
        return;
    }
    let folder = Folder::new(&["daemon", "other"]);
    let (host, _other) = (start_host(&folder), folder.sh("sh linger other").start().unwrap());
    let (daemon, bystander) = (folder.born("daemon"), folder.born("other"));
    kill_with_its_group(host);
    assert_eq!(daemon.last_words(), ["TERM"]);
    assert!(bystander.is_alive());
}

/// As when a `verify` command runs the tests of a program that uses Troupe.
#[test]
fn a_host_that_is_itself_supervised_leaves_nothing_when_it_is_stopped() {
    if is_host() {
        sh("exec sh stubborn inner 2> /dev/null").run();
        return;
    }
    let folder = Folder::new(&["inner"]);
    let host = exec::Command::new(std::env::current_exe().unwrap(), folder.path()).args(this_test());
    let host = host.envs(exec::inherited_environment()).envs([(AS_HOST, "1")]).grace(Duration::ZERO);
    let host = host.start().unwrap();
    let inner = folder.born("inner");
    drop(host);
    assert_eq!(inner.last_words(), ["TERM"]);
}

#[test]
fn the_way_a_host_treats_signals_harms_neither_it_nor_the_program() {
    if !is_host() {
        return assert_passes(start_host(&Folder::new(&[])));
    }
    // SAFETY: neither is a handler.
    unsafe {
        signal(Signal::SIGPIPE, SigHandler::SigDfl).unwrap();
        signal(Signal::SIGTERM, SigHandler::SigIgn).unwrap();
    }
    SigSet::from(Signal::SIGTERM).thread_block().unwrap();
    assert_eq!(sh("kill -TERM $$").run().outcome, Outcome::Signaled(exec::Signal(15)));
    let unread = sh("exec < /dev/null; sleep 0.1").stdin(Input::Bytes(vec![0; 1 << 22]));
    assert_eq!(unread.run().outcome, Outcome::Exited(0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_host_that_ignores_sigchld_is_told_that_the_status_is_lost() {
    if is_host() {
        // SAFETY: it is no handler.
        unsafe { signal(Signal::SIGCHLD, SigHandler::SigIgn) }.unwrap();
        let finished = sh("sh linger child & sh await child; echo said").run();
        return assert_eq!((finished.outcome, &*finished.stdout.text()), (Outcome::Lost, "said\n"));
    }
    let folder = Folder::new(&["child"]);
    let host = start_host(&folder);
    folder.born("child").last_words();
    assert_passes(host);
}

#[test]
fn no_child_and_no_open_file_is_left_behind() {
    if !is_host() {
        return assert_passes(start_host(&Folder::new(&[])));
    }
    let open_files = || std::fs::read_dir("/dev/fd").unwrap().count();
    let before = open_files();
    sh("cat").run();
    sh("sleep 600").stdin(Input::Stream).timeout(Duration::ZERO).run();
    exec::Command::new("troupe-no-such-program", ".").run();
    assert_eq!(nix::sys::wait::wait(), Err(nix::errno::Errno::ECHILD));
    // The readers of a program that never started end by themselves.
    soon(move || {
        while open_files() > before {
            std::thread::yield_now();
        }
    });
}
