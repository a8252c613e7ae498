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
mod indexing;
mod keys;
pub mod lineage;
mod log;
mod memo;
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
pub use log::{Violation, rewritten};
pub use memo::{MemoKey, SurfaceKey};
pub use quota::Eviction;
pub use registry::{FOR_EVER, Kind, Registry, RegistryEntry};
pub use site::{Lock, Site};
pub use store::Store;
pub use vectors::{Passages, prose_of};
pub use view::{BlockCounts, Consistency, Evidence, Inclusion, Logged, View};
pub use view::{BlockGroup, ImportProgress, ImportedFile, Paged, ReviewState, day_in};
pub use view::{Holding, ImportPage, ImportSummary, ImportedBlock, claims_in, is_import_head};

/// The first user of a home, who also runs it.
pub const OWNER: &str = "owner";

/// The database's name within a home.
pub const DATABASE: &str = "memory.db";
