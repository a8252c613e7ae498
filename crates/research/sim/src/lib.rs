//! `permit sim`: an exact solver and a simulator of attacks on a community, over the protocol's own rules.
//!
//! Nothing here decides what a verdict does. The solver and the simulator make events, give them to
//! [`permit_protocol::Community::apply`], and look at the state that results.

mod attempt;
mod command;
mod error;
mod estimate;
mod game;
mod population;
pub mod report;
mod runner;
mod sampler;
mod solver;
mod strategy;
pub mod studies;
mod table;

pub use command::{Command, Finding};
pub use error::{Error, Result};
pub use estimate::Estimate;
pub use game::{Game, REACH, Route, one_dispute_law};
pub use population::Workload;
pub use runner::Runner;
pub use sampler::{Method, Sample};
pub use solver::Exact;
pub use strategy::Strategy;
pub use table::{Row, Table};
