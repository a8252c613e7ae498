//! The flags that describe a community, and what is assumed of its members.

use crate::Rules;
use crate::risk::{self, Rates, usual_bar};
use clap::Args;
use permit_base::text;
use std::path::PathBuf;

const CALIBRATION_MIB: u64 = 16;

/// The flags that set a community's rules.
#[derive(Args)]
pub struct Geometry {
    /// The fresh acceptances, by weight, that promote an item for a tool [default: 10]
    #[arg(long, value_name = "N")]
    pub quorum: Option<u32>,
    /// The size of the panel that settles a dispute [default: 31]
    #[arg(long, value_name = "K")]
    seats: Option<u32>,
    /// The acceptances that vindicate a disputed item [default: 20 in 31 of the seats]
    #[arg(long, value_name = "M")]
    accept_bar: Option<u32>,
    /// The pools that the endorsers must come from [default: 2, or 1 if curated]
    #[arg(long, value_name = "D")]
    pools: Option<u32>,
    /// The hostile identities that the community must withstand over its life [default: 1, or 2 in `sim`]
    #[arg(long, value_name = "F")]
    hostile: Option<u32>,
    /// The seats of one panel that they are assumed to hold [default: all of them, or 1 of the 2 in `sim`]
    #[arg(long, value_name = "FS")]
    hostile_seats: Option<u32>,
    /// The seats of one panel that one pool may hold [default: any number]
    #[arg(long, value_name = "N", help_heading = "Finer rules", value_parser = clap::value_parser!(u32).range(1..))]
    pool_seats: Option<u32>,
    /// The greatest weight that an identity may have
    #[arg(long, value_name = "W", help_heading = "Finer rules", default_value_t = Rules::default().max_weight)]
    max_weight: u8,
    /// A higher quorum for items that came from a tool's output
    #[arg(long, value_name = "N", help_heading = "Finer rules")]
    tool_quorum: Option<u32>,
    /// A higher quorum for items that came from an import or a paste
    #[arg(long, value_name = "N", help_heading = "Finer rules")]
    file_quorum: Option<u32>,
    /// The items that one identity may submit in an epoch
    #[arg(long, value_name = "N", help_heading = "Finer rules", default_value_t = Rules::default().submissions)]
    submissions: u32,
    /// The disputes that one identity may have open
    #[arg(long, value_name = "N", help_heading = "Finer rules", default_value_t = Rules::default().open_disputes)]
    open_disputes: u32,
    /// The overturned rejections that end an identity's right to dispute
    #[arg(long, value_name = "N", help_heading = "Finer rules", default_value_t = Rules::default().overturns)]
    overturns: u32,
    /// The idle epochs after which an item that is not promoted expires
    #[arg(long, value_name = "N", help_heading = "Finer rules", default_value_t = Rules::default().expiry)]
    expiry: u32,
}

/// The flags that say how often honest members err.
#[derive(Args)]
#[command(next_help_heading = "Honest members")]
pub struct Assumptions {
    /// The least chance that one rejects poison [default: 0.6]
    #[arg(long, value_name = "Q", allow_negative_numbers = true)]
    pub catch: Option<f64>,
    /// The same on a panel, which may judge at any tool [default: as --catch]
    #[arg(long, value_name = "Q", allow_negative_numbers = true)]
    pub panel_catch: Option<f64>,
    /// The least chance that one accepts a benign item [default: 0.9]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    pub benign: Option<f64>,
    /// Take these rates from the output of `permit calibrate --json`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["catch", "panel_catch", "benign"])]
    pub calibration: Option<PathBuf>,
}

/// Why the file of `--calibration` gave no rates.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Unreadable(#[from] text::Error),
    #[error("cannot use {name}: {source}")]
    Unusable { name: String, source: risk::Error },
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Unreadable(error) => error.hint(),
            Self::Unusable { source, .. } => source.hint(),
        }
    }
}

impl Geometry {
    /// `usual` gives whatever no flag does.
    pub fn rules(&self, usual: Rules) -> Rules {
        Rules {
            quorum: self.quorum.unwrap_or(usual.quorum),
            class_quorums: [None, self.tool_quorum, self.file_quorum]
                .map(Option::unwrap_or_default),
            pools: self.pools.unwrap_or(usual.pools),
            seats: self.seats.unwrap_or(usual.seats),
            accept_bar: self.accept_bar.or(self.seats.map(usual_bar)).unwrap_or(usual.accept_bar),
            pool_seats: self.pool_seats,
            hostile: self.hostile.unwrap_or(usual.hostile),
            hostile_seats: self.hostile_seats.or(self.hostile).unwrap_or(usual.hostile_seats),
            max_weight: self.max_weight,
            submissions: self.submissions,
            open_disputes: self.open_disputes,
            overturns: self.overturns,
            expiry: self.expiry,
            ..usual
        }
    }
}

impl Assumptions {
    pub fn rates(&self) -> Result<Rates, Error> {
        if let Some(path) = &self.calibration {
            let rates = Rates::calibrated(&text::read(path, CALIBRATION_MIB)?);
            return rates.map_err(|source| Error::Unusable { name: text::name(path), source });
        }
        let usual = Rates::default();
        let catch = self.catch.unwrap_or(usual.catch);
        let panel_catch = self.panel_catch.unwrap_or(catch);
        Ok(Rates { catch, panel_catch, benign: self.benign.unwrap_or(usual.benign) })
    }
}
