//! Troupe's Node addon. Values cross as JSON text, and `ts-wrapper/src/native/addon.ts` gives them types.
//! Every export catches panics, so that a fault here cannot take the gateway down.

#![allow(missing_docs, reason = "the napi macros add undocumented items")]
#![cfg_attr(test, allow(dead_code, reason = "napi registers no exports in a test build"))]

mod command;
mod config;
mod doctor;
mod effects;
mod engine;
mod exec;
mod git;
mod import;
mod maintenance;
mod simulation;
mod text;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use troupe_core::Refusal;
use troupe_runtime::{Error, ErrorKind};

/// What is thrown. Its status becomes the error's `code`, which is an [`ErrorKind`]'s.
type Fault = napi::Error<&'static str>;
type Result<T> = std::result::Result<T, Fault>;

fn fault(error: impl Into<Error>) -> Fault {
    let error = error.into();
    fault_of(error.kind(), error)
}

fn fault_of(kind: ErrorKind, words: impl ToString) -> Fault {
    Fault::new(kind.code(), words)
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    troupe_core::parse_request(text)
        .map_err(|cause| fault_of(cause.kind().into(), format!("The input cannot be read: {cause}")))
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| fault_of(ErrorKind::Internal, error))
}

fn reply_json(reply: std::result::Result<Value, Refusal>) -> String {
    let refused =
        |why: Refusal| json!({ "error": why.to_string(), "code": ErrorKind::from(why.kind()).code() });
    reply.unwrap_or_else(refused).to_string()
}
