//! What can be wrong with a question. A name in backticks is that of the command's flag.

use permit_protocol::{Flaw, Rules};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("this geometry cannot work: {0}")]
    Geometry(#[from] Flaw),
    #[error("`{name}` is {value}, and must be from {least} to {most}")]
    OutOfRange { name: &'static str, value: f64, least: f64, most: f64 },
    #[error("a curated community claims no statistical bound")]
    Curated,
    #[error("the simulator's model has no cap on a pool's seats")]
    PoolCap,
    #[error("this game has too many positions for the exact solver")]
    TooLarge,
    #[error("it is not the output of `permit calibrate --json`: {0}")]
    Calibration(String),
}

impl Error {
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Geometry(flaw) => flaw.hint(),
            Self::OutOfRange { .. } => "Give a value in that range.",
            Self::Curated => "Give a quorum and a panel.",
            Self::PoolCap => "Leave the cap out. It can only hinder the adversary.",
            Self::TooLarge => {
                "Lower the reach, the seats or the hostile identities. `permit plan` has no such limit."
            }
            Self::Calibration(_) => {
                "Run `permit calibrate --json > FILE`, on panes of both labels."
            }
        }
    }
}

/// Not a number is in no range.
pub(crate) fn within(
    name: &'static str,
    value: impl Into<f64>,
    least: impl Into<f64>,
    most: impl Into<f64>,
) -> Result<()> {
    let (value, least, most) = (value.into(), least.into(), most.into());
    let fits = (least..=most).contains(&value);
    fits.then_some(()).ok_or(Error::OutOfRange { name, value, least, most })
}

pub(crate) fn with_a_panel(rules: &Rules) -> Result<()> {
    rules.check()?;
    if rules.curated { Err(Error::Curated) } else { Ok(()) }
}
