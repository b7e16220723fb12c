//! What a program is given, and what comes back.

use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Duration;

use troupe_runtime::exec::polled::{Ending, Event, PolledProcess};
use troupe_runtime::exec::{Cancel, Command, Input, Outcome, Output, Signal, StartErrorKind};

use crate::witness::{Folder, soon};

const MIB: usize = 1024 * 1024;

#[test]
fn it_gets_its_words_its_folder_and_its_variables_and_no_others() {
    let folder = Folder::new(&[]);
    let words = Command::new("printf", "/").args(["[%s]", "$HOME; echo *", "", "é ü"]).run();
    assert_eq!((words.outcome, &*words.stdout.text()), (Outcome::Exited(0), "[$HOME; echo *][][é ü]"));
    let env = Command::new("/usr/bin/env", "/").envs([("A", "1"), ("A", "two words")]).run();
    assert_eq!(env.stdout.text(), "A=two words\n");

    std::fs::write(folder.join("tool"), "#!/bin/sh\npwd -P").unwrap();
    // Written here, it could be open in a child that another test is starting, and so refuse to run.
    folder.sh("cp tool own-tool && chmod +x own-tool").run();
    let here = format!("{}\n", folder.path().canonicalize().unwrap().display());
    assert_eq!(Command::new("./own-tool", folder.path()).run().stdout.text(), here);
    let on_path = Command::new("own-tool", folder.path()).envs([("PATH", folder.path())]);
    assert_eq!(on_path.run().stdout.text(), here);
}

#[test]
fn an_exit_code_and_a_signal_are_told_apart() {
    let folder = Folder::new(&[]);
    let finished = folder.sh("echo out; echo error > /dev/stderr; exit 143").run();
    assert_eq!(finished.outcome, Outcome::Exited(143));
    assert_eq!([finished.stdout.text(), finished.stderr.text()], ["out\n", "error\n"]);
    assert_eq!(folder.sh("kill -TERM $$").run().outcome, Outcome::Signaled(Signal(15)));
    assert_eq!([Signal(15).to_string(), Signal(99).to_string()], ["SIGTERM", "signal 99"]);
}

#[test]
fn a_program_that_cannot_start_says_why() {
    let folder = Folder::new(&[]);
    std::fs::set_permissions(folder.join("linger"), PermissionsExt::from_mode(0o644)).unwrap();
    for (command, kind, words) in [
        (Command::new("troupe-no-such-program", "/"), StartErrorKind::NoProgram, "troupe-no-such-program"),
        (Command::new("./linger", folder.path()), StartErrorKind::NotPermitted, "./linger"),
        (Command::new("true", folder.join("gone")), StartErrorKind::NoFolder, "there is no folder"),
        (Command::new("true", folder.join("linger")), StartErrorKind::NoFolder, "there is no folder"),
        (Command::new("", "/"), StartErrorKind::Invalid, "empty"),
        (Command::new("true", "/").args(["a\0b"]), StartErrorKind::Invalid, "nul"),
        (Command::new("true", "/").args(["x".repeat(8 * MIB)]), StartErrorKind::System, "too long"),
    ] {
        let Outcome::NotStarted(error) = command.run().outcome else { panic!("{kind:?} started") };
        assert!(error.kind == kind && error.message.contains(words), "{error:?}");
    }
}

#[test]
fn nothing_starts_after_a_cancel() {
    let (folder, cancel) = (Folder::new(&[]), Cancel::default());
    cancel.cancel();
    assert_eq!(folder.sh(": > ran").canceled_by(&cancel).run().outcome, Outcome::Canceled);
    assert!(!folder.join("ran").exists());
}

#[test]
fn input_larger_than_a_pipe_passes_through_or_may_go_unread() {
    let bytes = Vec::from_iter((0..4 * MIB).map(|index| (index % 251) as u8));
    let given = |program| Command::new(program, "/").stdin(Input::Bytes(bytes.clone()));
    let copy = given("cat").stdout(Output::head(4 * MIB)).run().stdout;
    assert!(copy.bytes == bytes && copy.left_out == 0);
    assert_eq!(given("true").run().outcome, Outcome::Exited(0));
    assert_eq!(Command::new("cat", "/").run().outcome, Outcome::Exited(0));
}

#[test]
fn a_conversation_goes_line_by_line() {
    let (sender, lines) = mpsc::channel();
    let answers = Output::lines(100, move |line| sender.send(line.to_owned()).unwrap());
    let folder = Folder::new(&[]);
    let command = folder.sh("while read -r word; do echo \"$word!\"; done; printf bye");
    let mut process = command.stdin(Input::Stream).stdout(answers).start().unwrap();
    let mut input = process.take_input().unwrap();
    for word in ["one", "two"] {
        writeln!(input, "{word}").unwrap();
        assert_eq!(lines.recv().unwrap(), format!("{word}!"));
    }
    drop(input);
    assert_eq!(process.wait().outcome, Outcome::Exited(0));
    assert_eq!(Vec::from_iter(lines), ["bye"]);
}

#[test]
fn a_write_that_nobody_reads_fails_when_the_program_ends() {
    let mut process = Command::new("head", "/").args(["-c", "1"]).stdin(Input::Stream).start().unwrap();
    let mut input = process.take_input().unwrap();
    assert_eq!(soon(move || input.write_all(&vec![0; 4 * MIB])).unwrap_err().kind(), ErrorKind::BrokenPipe);
    assert_eq!(process.wait().outcome, Outcome::Exited(0));
}

#[test]
fn a_flood_is_cut_to_the_limits() {
    let folder = Folder::new(&[]);
    let flood = "printf first; head -c 50000000 /dev/zero; printf last";
    let both = folder.sh(&format!("{flood}; ({flood}) >&2"));
    let finished = both.stdout(Output::head(5)).stderr(Output::tail(4)).run();
    assert_eq!((&*finished.stdout.text(), finished.stdout.left_out), ("first", 50_000_004));
    assert_eq!((&*finished.stderr.text(), finished.stderr.left_out), ("last", 50_000_005));

    let (sender, lines) = mpsc::channel();
    let output = Output::lines(5, move |line| sender.send(line.to_owned()).unwrap());
    folder.sh(&format!("{flood}; echo; echo next")).stdout(output).run();
    assert_eq!(Vec::from_iter(lines), ["first", "next"]);
}

#[test]
fn merged_output_keeps_its_order() {
    let finished = Folder::new(&[]).sh("echo 1; echo 2 >&2; echo 3").stderr_to_stdout().run();
    assert_eq!([finished.stdout.text(), finished.stderr.text()], ["1\n2\n3\n", ""]);
}

#[test]
fn a_reader_that_is_stuck_holds_up_no_cancel_and_loses_no_line() {
    let folder = Folder::new(&["a"]);
    let ((release, released), (sender, lines)) = (mpsc::channel::<()>(), mpsc::channel());
    let slow = Output::lines(100, move |line| {
        released.recv().ok();
        sender.send(line.to_owned()).unwrap();
    });
    let process = folder.sh("seq 2000; exec sh linger a").stdout(slow).start().unwrap();
    let program = folder.born("a");
    process.cancel();
    program.last_words();
    drop(release);
    assert_eq!(process.wait().outcome, Outcome::Canceled);
    assert_eq!(Vec::from_iter(lines), Vec::from_iter((1..=2000).map(|line| line.to_string())));
}

#[test]
fn a_callback_that_panics_ends_the_program() {
    let command = Command::new("yes", "/").stdout(Output::lines(10, |_| panic!("a bug")));
    assert!(soon(|| catch_unwind(AssertUnwindSafe(|| command.run())).is_err()));
}

#[test]
fn a_program_whose_events_nobody_asks_for_has_to_wait() {
    let spec = serde_json::json!({ "command": ["yes"], "cwd": "/", "timeout_ms": 500 });
    let process = PolledProcess::start(serde_json::from_value(spec).unwrap());
    let pid = nix::unistd::Pid::from_raw(process.id().unwrap() as i32);
    soon(move || {
        while nix::sys::signal::kill(pid, None).is_ok() {
            std::thread::sleep(Duration::from_millis(10));
        }
    });
    let events = std::iter::repeat_with(|| process.poll(1000, Duration::MAX)).flatten();
    let lines = events.take_while(|event| !matches!(event, Event::Ended(Ending::TimedOut))).count();
    // What fits in the queue, one read and the pipe.
    assert!(lines < 120_000, "{lines}");
}

#[test]
fn many_at_once_keep_their_own_output() {
    let threads = (0..8).map(|thread| {
        std::thread::spawn(move || {
            for round in 0..25 {
                let text = format!("{thread} {round}");
                let finished = Command::new("cat", "/").stdin(Input::Bytes(text.clone().into())).run();
                assert_eq!((finished.outcome, &*finished.stdout.text()), (Outcome::Exited(0), &*text));
            }
        })
    });
    Vec::from_iter(threads).into_iter().for_each(|thread| thread.join().unwrap());
}
