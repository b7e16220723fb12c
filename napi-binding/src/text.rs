//! For text that the wrapper adds to a chat by itself, such as a program's log.

use napi_derive::napi;

#[napi(catch_unwind)]
pub fn as_chat_text(text: String) -> String {
    troupe_core::as_chat_text(&text)
}
