//! The error for a request that was understood and turned down.

/// Why a request was turned down, and what to do instead. A refused request changes nothing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub(crate) String);

pub(crate) type Result<T> = std::result::Result<T, Refusal>;

macro_rules! refusal {
    ($($words:tt)*) => { $crate::base::refusal::Refusal(format!($($words)*)) };
}

macro_rules! refuse {
    ($($words:tt)*) => { return Err($crate::base::refusal::refusal!($($words)*)) };
}

pub(crate) use {refusal, refuse};
