//! How state is kept: tables of rows, the ledger, the outbox and the archive.

pub(crate) mod alarms;
pub mod copies;
mod given_files;
pub(crate) mod ledger;
pub(crate) mod no_archive;
pub(crate) mod outbox;
pub(crate) mod pending;
pub(crate) mod saves;
pub mod storage;
pub(crate) mod table;
