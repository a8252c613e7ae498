//! A community's server: the issuer, and the sequencer of its log.
//!
//! A process keeps nothing that the database does not give it again, so any number may share one. Each
//! follows the log in a replica, and appends under the database's lock.

mod admission;
mod error;
mod http;
mod issuer;
mod log;
pub mod report;
mod sequencer;
mod worker;

pub use admission::{Admission, Pool};
pub use error::{Error, Result};
pub use http::{Limits, Server};
pub use issuer::Issuer;
pub use sequencer::{LockedLog, Sequencer};
