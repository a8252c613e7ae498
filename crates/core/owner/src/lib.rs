//! The owner's face of the engine: each thing that a person can do with their memory, and the typed
//! report that it returns. The command line, the page and the APIs only render those reports.
//!
//! [`Owner`] works on one user's memory. [`audit`] works on a whole home, even one that does not open,
//! and [`Team`] on who may use it.

mod account;
mod activity;
pub mod audit;
mod browse;
pub mod calibrate;
pub mod community;
mod correct;
mod credentials;
mod error;
mod export;
mod find;
mod forget;
mod history;
mod import;
pub mod learn;
pub mod lineage;
mod notification;
mod owner;
mod pins;
mod queue;
pub mod report;
mod review;
mod running;
mod search;
pub mod status;
mod team;
pub mod tidy;

pub use account::{Account, Login, check_owner};
pub use activity::Activity;
pub use browse::{AutoApprovals, Note, Snapshot, what_a_tool_takes, what_every_tool_takes};
pub use correct::Correction;
pub use credentials::{Credentials, LINK_LIFE, Secret};
pub use error::{Error, ErrorKind, Result};
pub use export::{ExportCounts, Selection};
pub use find::Fragments;
pub use forget::Affected;
pub use history::HistoryItem;
pub use import::{Import, ImportWatcher, Imported};
pub use notification::TestSent;
pub use owner::Owner;
pub use permit_engine::for_owner::{AddressFile, Home};
pub use permit_import_export as import_export;
pub use permit_store::{BlockGroup, ImportPage, ImportProgress, ImportSummary, Logged, Paged};
pub use pins::Pinning;
pub use report::Report;
pub use review::{Decided, without_rows};
pub use team::Team;
