//! The attested store: one user's blocks, panes and policy, backed by a signed Merkle log.
//!
//! [`Transaction::commit`] is the one write path. A [`View`] checks all that it returns against the
//! log, so the tables and indexes are never believed. `docs/formats.md` specifies the bytes.

pub mod admin;
mod alarms;
mod anchor;
mod codes;
mod commit;
pub mod erasure;
mod error;
mod files;
mod indexing;
mod keys;
pub mod lineage;
mod log;
mod quota;
mod registry;
mod row;
mod site;
mod sql;
mod store;
mod tokens;
mod trust;
mod vectors;
mod view;

pub use alarms::{Alarm, alarms};
pub use anchor::is_user_name;
pub use commit::Transaction;
pub use error::{Error, Result};
pub use files::{DATABASE, create_private_folder, write_private};
pub use log::{Frontier, Violation, rewritten, verified_note};
pub use quota::Eviction;
pub use registry::{FOR_EVER, Filed, Kind, Registry};
pub use site::{Lock, Site};
pub use store::Store;
pub use vectors::{Passages, prose_of};
pub use view::{Arrival, Holding, ImportPage, ImportSummary, claims_in, is_import_head};
pub use view::{Census, Consistency, Evidence, Inclusion, Logged, View};
pub use view::{ImportedFile, Paged, Shelf, day_in};

/// How every part of permit connects to PostgreSQL.
pub mod postgres {
    pub use crate::sql::postgres::{DURABLE, address};
}

/// The first user of a home, who also runs it.
pub const OWNER: &str = "owner";

/// Milliseconds since 1970, by the system's clock.
pub fn now_ms() -> u64 {
    let elapsed = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    u64::try_from(elapsed.as_millis()).unwrap_or(u64::MAX)
}

/// Bytes from the system's source of randomness.
pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(Error::Randomness)?;
    Ok(bytes)
}
