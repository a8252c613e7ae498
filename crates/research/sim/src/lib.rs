//! A community's risk: bounds, an exact solver and a simulator, all over the protocol's own rules.
//!
//! Nothing here decides what a verdict does. The solver and the simulator make events, give them to
//! [`permit_protocol::Community::apply`], and look at the state that results.

mod attempt;
mod calibration;
mod error;
mod estimate;
mod figures;
mod game;
mod lab;
mod planner;
pub mod report;
mod sampler;
mod solver;
mod strategy;
pub mod studies;
mod table;
mod town;

pub use error::{Error, Result};
pub use estimate::Estimate;
pub use figures::{Figures, Rates, TARGET, one_dispute_law, usual_bar};
pub use game::{Game, REACH, Route};
pub use lab::Lab;
pub use planner::{Needs, NoPlan, members_needed};
pub use sampler::{Method, Sample};
pub use solver::Exact;
pub use strategy::Strategy;
pub use table::{Row, Table, chance};
pub use town::Workload;
