//! The state folder: its owner, its room to grow, and its database.

use super::facts::Gateway;
use super::{Case, Finding, error, warning};

const MIB: u64 = 1 << 20;
/// One document may be 16 MiB, and is written twice.
const TOO_LITTLE: u64 = 32 * MIB;
const LITTLE: u64 = 500 * MIB;

/// It is an error if another process than the gateway has the state folder open.
pub(super) fn lock(case: &Case<'_>) -> Vec<Finding> {
    let facts = case.facts;
    let Some(lock) = &facts.lock else { return Vec::new() };
    let is_the_gateways = match &facts.gateway {
        Gateway::Answering(health) => lock.pid.map_or(health.failure.is_none(), |pid| pid == health.pid),
        // It may well be, and the gateway's own check has the problem.
        Gateway::Unreachable { .. } => true,
        Gateway::Absent | Gateway::WithoutTroupe => false,
    };
    let holder = lock.pid.map_or("Another process".to_owned(), |pid| format!("Process {pid}"));
    Vec::from_iter((!is_the_gateways).then(|| {
        error(
            format!("{holder} has {} open, and it is not the gateway that this command reaches.", facts.folder),
            "Stop that process, which frees the lock, and restart the gateway. A second gateway needs an OPENCLAW_STATE_DIR of its own.",
        )
    }))
}

/// It is an error if under 32 MiB are free, or if the state folder cannot be written. It is a warning if under
/// 500 MiB are free, or less than the database's size.
pub(super) fn disk(case: &Case<'_>) -> Vec<Finding> {
    let (facts, folder) = (case.facts, &case.facts.folder);
    let fix = "Free some space on that disk.";
    let left = |free: u64| format!("{} MiB are free for {folder}", free / MIB);
    let space = match facts.free_bytes {
        None => Some(warning(
            format!("The free space for {folder} cannot be read."),
            "Check that its disk is mounted.",
        )),
        Some(free) if free < TOO_LITTLE => {
            Some(error(format!("Only {}, so changes may be refused.", left(free)), fix))
        }
        Some(free) if free < LITTLE => Some(warning(format!("Only {}.", left(free)), fix)),
        Some(free) if free < facts.database_bytes => Some(warning(
            format!("Only {}, which is too little for a backup of the database.", left(free)),
            fix,
        )),
        Some(_) => None,
    };
    let access = (!facts.is_writable).then(|| {
        error(
            format!("This user cannot write to {folder}."),
            "Run the command as the gateway's user, or give that user the folder.",
        )
    });
    space.into_iter().chain(access).collect()
}

/// It is an error if the database fails SQLite's integrity check, has a record that cannot be read, or is from
/// a newer release.
pub(super) fn database(case: &Case<'_>) -> Vec<Finding> {
    let report = |fault: &String| match &case.facts.database_remedy {
        Some(fix) => error(fault, format!("Stop the gateway. {fix}")),
        None => error(fault, format!("Check that this user may read all that is in {}.", case.facts.folder)),
    };
    case.facts.database_fault.iter().map(report).collect()
}
