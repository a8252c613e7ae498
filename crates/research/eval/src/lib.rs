//! `permit eval`: evaluations, which drive the real engine in throwaway homes.

mod agent;
mod arms;
mod attention;
mod command;
mod community;
mod community_server;
mod error;
mod mailbox;
mod models;
mod paired;
pub mod poison;
pub mod recall;
mod run;
mod subject;
mod utility;

pub use arms::Arm;
pub use command::{Command, Finding};
pub use error::{Data, Error, Result};
pub use permit_sim::Table;

use models::Models;
use run::Run;
