//! Evaluations, which drive the real engine in throwaway homes.

mod agent;
mod arms;
pub mod attention;
pub mod community;
mod error;
mod mailbox;
mod models;
pub mod paired;
pub mod poison;
pub mod recall;
mod run;
mod subject;
mod town;
pub mod utility;

pub use arms::Arm;
pub use error::{Data, Error, Result};
pub use models::Models;
pub use permit_sim::Table;
pub use run::Run;
