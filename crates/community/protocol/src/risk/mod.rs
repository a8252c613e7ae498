//! What a community's rules certify: bounds on its risks, and the cheapest rules that meet a target.

mod bounds;
mod calibration;
mod error;
mod figures;
mod planner;

pub use bounds::Bounds;
pub use error::{Error, Result, check_has_panel, check_range};
pub use figures::{Figures, Rates, TARGET, usual_bar};
pub use planner::{Needs, NoPlan, members_needed};

/// A probability to three digits, however small it is.
pub fn format_chance(value: f64) -> String {
    if value == 0.0 || value == 1.0 { value.to_string() } else { format!("{value:.2e}") }
}
