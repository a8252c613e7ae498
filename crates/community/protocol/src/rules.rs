//! The constants that a community is founded with.

use crate::Class;
use serde::{Deserialize, Serialize};

/// How many pools a community can have.
pub const POOLS: usize = 64;
/// A promotion is finalised at this many epoch boundaries after its quorum or vindication.
pub(crate) const WINDOW: u32 = 2;
const SEATS: u32 = 10_000;

/// A community's geometry: its quorums, its panel and its quotas. Backticks give the paper's
/// symbols.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// Members with weight are reviewers: `quorum` of them promote at once, and one withdraws.
    pub curated: bool,
    /// The weight of fresh acceptances that promotes a pair: `N`, or `W`.
    pub quorum: u32,
    /// For each [`Class`]. One below `quorum` has no effect.
    pub class_quorums: [u32; 3],
    /// `Dpool`.
    pub pools: u32,
    /// `k`.
    pub seats: u32,
    /// `m`.
    pub accept_bar: u32,
    /// The seats that one pool may hold.
    pub pool_seats: Option<u32>,
    /// `f`, over the community's life. It is an assumption, as is `hostile_seats`.
    pub hostile: u32,
    /// `fs`.
    pub hostile_seats: u32,
    /// `wmax`.
    pub max_weight: u8,
    /// `ρsub`, for each identity and epoch.
    pub submissions: u32,
    /// `rmax`.
    pub open_disputes: u32,
    /// This many overturned rejections end the right to dispute.
    pub overturns: u32,
    /// `Emax`, for each item and epoch.
    pub finalisations: u32,
    /// The epochs with no fresh verdict after which an item with no live promotion expires.
    pub expiry: u32,
}

/// The paper's panel and quorum, against one hostile identity.
impl Default for Rules {
    fn default() -> Self {
        Self {
            curated: false,
            quorum: 10,
            class_quorums: [0; 3],
            pools: 2,
            seats: 31,
            accept_bar: 20,
            pool_seats: None,
            hostile: 1,
            hostile_seats: 1,
            max_weight: 1,
            submissions: 20,
            open_disputes: 5,
            overturns: 5,
            finalisations: 4,
            expiry: 1000,
        }
    }
}

/// Why a geometry cannot work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("`{name}` is {value}, and must be from {least} to {most}")]
    OutOfRange { name: &'static str, value: u32, least: u32, most: u32 },
    #[error(
        "hostile identities with a weight of {weight} could reach the quorum of {quorum} alone"
    )]
    HostilePromote { weight: u64, quorum: u32 },
    #[error("{seats} hostile seats could reach the accept bar of {bar} alone")]
    HostileVindicate { seats: u32, bar: u32 },
    #[error("{seats} hostile seats could evict an item alone, which takes {bar} rejections")]
    HostileEvict { seats: u32, bar: u32 },
    #[error("{pools} pools with {each} seats each cannot fill a panel of {seats}")]
    PanelUnfillable { pools: u32, each: u32, seats: u32 },
}

impl Flaw {
    pub fn hint(&self) -> &'static str {
        match self {
            Self::OutOfRange { .. } => "Give a value in that range.",
            Self::HostilePromote { .. } => "Raise the quorum above that weight.",
            Self::HostileVindicate { .. } => "Raise the accept bar above the hostile seats.",
            Self::HostileEvict { .. } => "Add seats, or lower the accept bar.",
            Self::PanelUnfillable { .. } => {
                "Raise the cap on a pool's seats, or require more pools."
            }
        }
    }
}

impl Rules {
    pub fn curated(reviewers: u32) -> Self {
        Self { curated: true, quorum: reviewers, pools: 1, ..Self::default() }
    }

    /// `mrej`. With it, a full panel reaches exactly one bar.
    #[inline]
    pub fn reject_bar(&self) -> u32 {
        self.seats.saturating_sub(self.accept_bar).saturating_add(1)
    }

    #[inline]
    pub fn quorum_for(&self, class: Class) -> u32 {
        let [agent, tool, file] = self.class_quorums;
        self.quorum.max(match class {
            Class::Agent => agent,
            Class::Tool => tool,
            Class::File => file,
        })
    }

    /// `Wadv`.
    pub fn hostile_weight(&self) -> u64 {
        u64::from(self.hostile) * u64::from(self.max_weight)
    }

    pub fn check(&self) -> Result<(), Flaw> {
        self.check_ranges()?;
        let seats = self.hostile_seats;
        let weight = self.hostile_weight();
        let unfillable =
            self.pool_seats.filter(|each| each.saturating_mul(self.pools) < self.seats);
        Err(match unfillable {
            _ if self.curated => return Ok(()),
            _ if weight >= self.quorum.into() => {
                Flaw::HostilePromote { weight, quorum: self.quorum }
            }
            _ if seats >= self.accept_bar => Flaw::HostileVindicate { seats, bar: self.accept_bar },
            _ if seats >= self.reject_bar() => Flaw::HostileEvict { seats, bar: self.reject_bar() },
            Some(each) => Flaw::PanelUnfillable { pools: self.pools, each, seats: self.seats },
            None => return Ok(()),
        })
    }

    fn check_ranges(&self) -> Result<(), Flaw> {
        let heaviest = if self.curated { 1 } else { u8::MAX.into() };
        let ranges = [
            ("quorum", self.quorum, 1, u32::MAX),
            ("pools", self.pools, 1, POOLS as u32),
            ("seats", self.seats, 1, SEATS),
            ("accept-bar", self.accept_bar, 1, self.seats),
            ("hostile-seats", self.hostile_seats, self.hostile.min(1), self.hostile),
            ("max-weight", self.max_weight.into(), 1, heaviest),
            ("submissions", self.submissions, 1, u32::MAX),
            ("open-disputes", self.open_disputes, 1, u32::MAX),
            ("overturns", self.overturns, 1, u32::MAX),
            ("finalisations", self.finalisations, 1, u32::MAX),
            ("expiry", self.expiry, WINDOW + 1, u32::MAX),
        ];
        ranges.into_iter().try_for_each(|(name, value, least, most)| {
            let fits = (least..=most).contains(&value);
            fits.then_some(()).ok_or(Flaw::OutOfRange { name, value, least, most })
        })
    }
}
