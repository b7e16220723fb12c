//! The C API on input past the limits, and on any bytes. What lies behind it is tested in the runtime.

use std::ffi::{CStr, CString, c_char};
use std::ptr::{null, null_mut};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use tempfile::{TempDir, tempdir};
use troupe_c::*;

const MIB: usize = 1 << 20;
const CONFIG: &str =
    "{ teams: { t: { description: 'd', coordination: 'peer', members: { a: { role: 'r' } } } } }";
const START: &str =
    r#"{"type":"tool","origin":{"agent":"a"},"tool":"team_run","args":{"action":"start","goal":"g"}}"#;

type Answer = (TroupeStatus, String);

fn with(
    text: impl Into<Vec<u8>>,
    call: impl FnOnce(*const c_char, *mut *mut c_char) -> TroupeStatus,
) -> Answer {
    let (text, mut out) = (CString::new(text).unwrap(), null_mut());
    let status = call(text.as_ptr(), &raw mut out);
    let words = (!out.is_null()).then(|| unsafe { CStr::from_ptr(out) }.to_str().unwrap().to_owned());
    unsafe { troupe_string_free(out) };
    (status, words.unwrap_or_default())
}

fn load(config: impl Into<Vec<u8>>) -> Answer {
    let mut handle = null_mut();
    let answer = with(config, |text, out| unsafe {
        troupe_simulation_open(text, null(), null(), &raw mut handle, out)
    });
    unsafe { troupe_simulation_free(handle) };
    answer
}

struct Engine {
    handle: *mut Troupe,
    _folder: TempDir,
}

impl Engine {
    fn open() -> Self {
        let (folder, mut handle) = (tempdir().unwrap(), null_mut());
        let state = CString::new(folder.path().to_str().unwrap()).unwrap();
        let opened = with(CONFIG, |text, out| unsafe {
            troupe_open(text, null(), state.as_ptr(), &raw mut handle, out)
        });
        assert_eq!(opened.0, TroupeStatus::Ok);
        Self { handle, _folder: folder }
    }

    fn call(&self, request: impl Into<Vec<u8>>) -> Answer {
        with(request, |text, out| unsafe { troupe_call(self.handle, text, out) })
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        unsafe { troupe_free(self.handle) }
    }
}

#[test]
fn input_past_a_limit_is_turned_down_with_the_cause() {
    let engine = Engine::open();
    let start = |goal: String| engine.call(START.replace("\"g\"", &goal));
    let padded = |size: usize| " ".repeat(size - CONFIG.len()) + CONFIG;
    assert_eq!(load(padded(4 * MIB)).0, TroupeStatus::Ok);
    for ((status, words), wanted, cause) in [
        (load(padded(4 * MIB + 1)), TroupeStatus::Invalid, "larger than 4 MiB"),
        (load("{a:".repeat(100_000)), TroupeStatus::Invalid, "nested more than 64 levels"),
        (start("[".repeat(100_000)), TroupeStatus::Invalid, "nested more than 64 levels"),
        (start("[".repeat(64) + &"]".repeat(64)), TroupeStatus::Refused, "nested more than 64 levels"),
        (start(format!("[{}0]", "0,".repeat(1_100_000))), TroupeStatus::Invalid, "more than 1000000 values"),
        (engine.call(" ".repeat(100 * MIB + 1)), TroupeStatus::Invalid, "larger than 100 MiB"),
    ] {
        assert!(status == wanted && words.contains(cause), "{status:?}: {words}");
    }
    assert!(engine.call(START).1.contains("r0001"));
}

#[test]
fn no_bytes_make_a_call_fail() {
    let engine = Engine::open();
    let effect = r#"{"type":"abort","id":"troupe-x-a0001-1","to":"t/a","attempt":"a0001","session":"s"}"#;
    let mut simulation = null_mut();
    with(CONFIG, |text, out| unsafe {
        troupe_simulation_open(text, null(), null(), &raw mut simulation, out)
    });
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let samples = select(vec![CONFIG, START, effect, r#"{"agent":"a"}"#, r#"{"advance_ms":1}"#]);
    let input = (samples, any::<Index>(), prop::collection::vec(1..=u8::MAX, 0..3), -1..4);
    let outcome = TestRunner::new(config).run(&input, |(sample, at, odd, outcome)| {
        let (before, after) = sample.as_bytes().split_at(at.index(sample.len()));
        let bytes = &*[before, &odd, after].concat();
        for (status, words) in [
            load(bytes),
            engine.call(bytes),
            with(bytes, |text, out| unsafe { troupe_tools(engine.handle, text, out) }),
            with(bytes, |text, out| unsafe {
                troupe_complete(engine.handle, text, outcome, text, u64::MAX, out)
            }),
            with(bytes, |text, out| unsafe { troupe_simulation_play(simulation, text, out) }),
        ] {
            let is_turned_down =
                matches!(status, TroupeStatus::Invalid | TroupeStatus::Refused) && !words.is_empty();
            prop_assert!(status == TroupeStatus::Ok || is_turned_down, "{status:?}: {words}");
        }
        Ok(())
    });
    unsafe { troupe_simulation_free(simulation) };
    outcome.unwrap();
    assert!(!engine.call(START).1.contains("r0001"), "no request reached the engine");
}
