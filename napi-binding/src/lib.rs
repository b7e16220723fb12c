//! Troupe's Node addon. Values cross as JSON text, and `ts-wrapper/src/native/addon.ts` gives them types.
//! Every export catches panics, so that a fault here cannot take the gateway down.

#![allow(missing_docs, reason = "the napi macros add undocumented items")]
#![cfg_attr(test, allow(dead_code, reason = "napi registers no exports in a test build"))]

mod config;
mod doctor;
mod effects;
mod engine;
mod import;
mod maintenance;
mod simulation;
mod text;

use serde::Serialize;
use serde::de::DeserializeOwned;

fn fault(cause: impl ToString) -> napi::Error {
    napi::Error::from_reason(cause.to_string())
}

fn from_json<T: DeserializeOwned>(text: &str) -> napi::Result<T> {
    troupe_core::parse_request(text).map_err(|cause| fault(format!("The input cannot be read: {cause}")))
}

fn to_json(value: &impl Serialize) -> napi::Result<String> {
    serde_json::to_string(value).map_err(fault)
}

fn reply_json(reply: Result<serde_json::Value, troupe_core::Refusal>) -> String {
    reply.unwrap_or_else(|refusal| serde_json::json!({ "error": refusal.to_string() })).to_string()
}
