//! What can be wrong with a geometry or its rates. A name in backticks is that of a flag.

use crate::{Flaw, Rules};

pub type Result<T> = std::result::Result<T, Error>;

/// Why no figures can be given.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("this geometry cannot work: {0}")]
    Geometry(#[from] Flaw),
    #[error("`{name}` is {value}, and must be from {least} to {most}")]
    OutOfRange { name: &'static str, value: f64, least: f64, most: f64 },
    #[error("a curated community claims no statistical bound")]
    Curated,
    #[error("it is not the output of `permit calibrate --json`: {0}")]
    Calibration(String),
}

impl Error {
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Geometry(flaw) => flaw.hint(),
            Self::OutOfRange { .. } => "Give a value in that range.",
            Self::Curated => "Give a quorum and a panel.",
            Self::Calibration(_) => {
                "Run `permit calibrate --json > FILE`, on panes of both labels."
            }
        }
    }
}

/// Refuses a value outside the range, and NaN.
pub fn check_range(
    name: &'static str,
    value: impl Into<f64>,
    least: impl Into<f64>,
    most: impl Into<f64>,
) -> Result<()> {
    let value = value.into();
    let least = least.into();
    let most = most.into();
    let fits = (least..=most).contains(&value);
    fits.then_some(()).ok_or(Error::OutOfRange { name, value, least, most })
}

/// Refuses rules that are flawed, or curated.
pub fn check_has_panel(rules: &Rules) -> Result<()> {
    rules.check()?;
    if rules.curated { Err(Error::Curated) } else { Ok(()) }
}
