//! What crosses between C and Rust: strings, handles, errors, and no panic.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use troupe_core::{Config, Refusal, parse_document};
use troupe_runtime::{Error, ErrorKind, FilesIn};

/// How a call went. Later releases may add failures.
#[repr(i32)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TroupeStatus {
    /// It was done.
    Ok = 0,
    /// The engine turned it down. The words say what to do instead, and suit a model.
    Refused = 1,
    /// An argument is NULL, not UTF-8 or malformed, or the config has errors.
    Invalid = 2,
    /// No effect came in time.
    Timeout = 3,
    /// The engine has been closed.
    Closed = 4,
    /// Another process or handle owns the state folder.
    Locked = 5,
    /// The disk, the database or Troupe itself failed. Nothing was changed.
    Failed = 6,
}

pub(crate) struct Failure {
    pub status: TroupeStatus,
    pub kind: Option<ErrorKind>,
    pub words: String,
}

thread_local! {
    /// The last call's, with a NUL. It owns no memory, so a thread that ends leaves none behind.
    static LAST_CODE: Cell<[u8; CODE_BYTES]> = const { Cell::new([0; CODE_BYTES]) };
}

const CODE_BYTES: usize = 32;

pub(crate) fn note_kind(kind: Option<ErrorKind>) {
    let (code, mut bytes) = (kind.map_or("", ErrorKind::code).as_bytes(), [0; CODE_BYTES]);
    bytes[..code.len()].copy_from_slice(code);
    LAST_CODE.set(bytes);
}

/// The kind of error that this thread's last call with an `out` parameter met, such as "not_found", or ""
/// if it met none. docs/reference/errors.md lists them, and later releases may add some. The string is
/// Troupe's, and lasts until this thread's next call.
#[unsafe(no_mangle)]
pub extern "C" fn troupe_error_code() -> *const c_char {
    LAST_CODE.with(|code| code.as_ptr().cast_const().cast())
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Refused(_) => TroupeStatus::Refused,
            Error::Misuse(_) => TroupeStatus::Invalid,
            Error::Closed => TroupeStatus::Closed,
            Error::Locked(_) => TroupeStatus::Locked,
            _ => TroupeStatus::Failed,
        };
        Self { status, kind: Some(error.kind()), words: error.to_string() }
    }
}

pub(crate) fn invalid(cause: impl ToString) -> Failure {
    Error::Misuse(cause.to_string()).into()
}

/// An argument that the core would not take.
pub(crate) fn unusable(refusal: &Refusal, words: impl ToString) -> Failure {
    Failure { kind: Some(refusal.kind().into()), ..invalid(words) }
}

/// Runs the body of an export, and writes its result or its failure to `out`.
pub(crate) unsafe fn answer(
    out: *mut *mut c_char,
    work: impl FnOnce() -> Result<Option<String>, Failure>,
) -> TroupeStatus {
    note_kind(None);
    let done = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let words = "Troupe hit an internal error.".to_owned();
        Err(Failure { status: TroupeStatus::Failed, kind: Some(ErrorKind::Internal), words })
    });
    let (status, text) = match done {
        Ok(text) => (TroupeStatus::Ok, text),
        Err(Failure { status, kind, words }) => {
            note_kind(kind);
            (status, Some(words))
        }
    };
    if !out.is_null() {
        // JSON escapes a NUL, but a refusal may quote one.
        let text = text.and_then(|text| CString::new(text.replace('\0', "\u{fffd}")).ok());
        // SAFETY: the caller gives NULL or a place for one pointer, which need not be initialised.
        unsafe { out.write(text.map_or(std::ptr::null_mut(), CString::into_raw)) };
    }
    status
}

/// Runs the body of an export that has no `out`. Cleaning up after an error leaves its code as it is.
pub(crate) fn quietly(work: impl FnOnce() -> Result<(), Failure>) {
    catch_unwind(AssertUnwindSafe(work)).ok();
}

pub(crate) unsafe fn optional_text<'a>(text: *const c_char, name: &str) -> Result<Option<&'a str>, Failure> {
    // SAFETY: the caller gives NULL or a string that ends with a NUL and outlasts the call.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    text.transpose().map_err(|_| invalid(format!("{name} is not UTF-8.")))
}

pub(crate) unsafe fn required_text<'a>(text: *const c_char, name: &str) -> Result<&'a str, Failure> {
    unsafe { optional_text(text, name) }?.ok_or_else(|| invalid(format!("{name} is NULL.")))
}

pub(crate) unsafe fn load_config(config: *const c_char, base: *const c_char) -> Result<Config, Failure> {
    let (config, base) = unsafe { (required_text(config, "config")?, optional_text(base, "base_folder")?) };
    let load = |document| Config::load(&document, &FilesIn(base.unwrap_or(".").into())).checked();
    parse_document(config).and_then(load).map_err(|why| unusable(&why, &why))
}

/// Writes a new handle to `place`, or NULL if there is none to be had.
pub(crate) unsafe fn create<T>(
    place: *mut *mut T,
    open: impl FnOnce() -> Result<T, Failure>,
) -> Result<Option<String>, Failure> {
    if place.is_null() {
        return Err(invalid("The place for the handle is NULL."));
    }
    // SAFETY: the caller gives a place for one pointer, which need not be initialised.
    unsafe {
        place.write(std::ptr::null_mut());
        place.write(Box::into_raw(Box::new(open()?)));
    }
    Ok(None)
}

pub(crate) unsafe fn borrow<'a, T>(handle: *const T) -> Result<&'a T, Failure> {
    // SAFETY: the caller gives NULL or a handle from `create` that has not been freed.
    unsafe { handle.as_ref() }.ok_or_else(|| invalid("The handle is NULL."))
}

pub(crate) unsafe fn destroy<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: the caller gives a handle from `create`, and nobody uses it any more.
        catch_unwind(AssertUnwindSafe(|| drop(unsafe { Box::from_raw(handle) }))).ok();
    }
}

/// Frees a string that Troupe wrote to an `out` parameter. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_string_free(text: *mut c_char) {
    if !text.is_null() {
        // SAFETY: it came from `CString::into_raw`, in `answer`.
        drop(unsafe { CString::from_raw(text) });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answered(work: impl FnOnce() -> Result<Option<String>, Failure>) -> (TroupeStatus, String) {
        let mut out = std::ptr::null_mut();
        unsafe { (answer(&raw mut out, work), CString::from_raw(out).into_string().unwrap()) }
    }

    #[test]
    fn a_panic_becomes_a_failure() {
        assert_eq!(
            answered(|| panic!("a bug")),
            (TroupeStatus::Failed, "Troupe hit an internal error.".into())
        );
        assert_eq!(unsafe { CStr::from_ptr(troupe_error_code()) }, c"internal");
    }

    #[test]
    fn a_nul_does_not_cut_the_words_short() {
        assert_eq!(answered(|| Err(invalid("a\0b"))), (TroupeStatus::Invalid, "a\u{fffd}b".into()));
    }
}
