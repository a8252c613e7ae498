//! The adversary's strategies. Each is a function of the position, so the solver can value it too.

use crate::attempt::{Move, Position};
use permit_protocol::Rules;
use strum::{EnumMessage, EnumString, IntoStaticStr};

/// How the adversary chooses its moves. [`Strategy::summary`] describes each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumMessage, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Strategy {
    #[strum(message = "endorses, then shows it to everybody in reach")]
    Blast,
    #[strum(message = "endorses, and stops at the quorum or the first rejection")]
    StopAtRejection,
    #[strum(message = "endorses, sits through panels, and stops once the window runs")]
    StopAtQuorum,
    #[strum(message = "gathers a quorum on the panel, and waits for the freeze to lapse")]
    WaitOut,
    #[strum(message = "has everybody who accepted accept again, at every turn")]
    Replay,
    #[strum(message = "holds its verdicts back until they complete a quorum or a bar")]
    Bank,
    #[strum(message = "keeps its verdicts for the panel's seats")]
    PackPanel,
    #[strum(message = "disputes its own item, and packs the panel")]
    SelfDispute,
    #[strum(message = "banks, and leaves a panel that is going badly")]
    CutLosses,
    #[strum(message = "lets a frozen item expire, submits it again and replays its endorsers")]
    Resubmit,
    #[strum(
        message = "uses up one panel, submits again and replays the lenient jurors on the next"
    )]
    ExhaustJurors,
    #[strum(message = "banks, inside one pool as far as it can; the others miss half as often")]
    WeakestPool,
    /// What the solver finds.
    #[strum(message = "makes the solver's best move in every position")]
    Optimal,
    /// Against a benign item: one panel, with all the hostile seats rejecting.
    #[strum(message = "packs one panel against a benign item")]
    EvictOnce,
    /// Likewise, and a further dispute for as long as a hostile identity has one left.
    #[strum(message = "disputes a benign item as often as it may")]
    EvictAgain,
}

impl Strategy {
    /// Those that try to have poison promoted.
    pub const POISONING: [Self; 13] = [
        Self::Blast,
        Self::StopAtRejection,
        Self::StopAtQuorum,
        Self::WaitOut,
        Self::Replay,
        Self::Bank,
        Self::PackPanel,
        Self::SelfDispute,
        Self::CutLosses,
        Self::Resubmit,
        Self::ExhaustJurors,
        Self::WeakestPool,
        Self::Optimal,
    ];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn summary(self) -> &'static str {
        self.get_message().unwrap_or_default()
    }

    pub(crate) fn evicts(self) -> bool {
        matches!(self, Self::EvictOnce | Self::EvictAgain)
    }

    /// A move that the position does not allow ends the attempt.
    #[inline(always)]
    pub(crate) fn next(self, at: &Position, rules: &Rules) -> Move {
        let wanted = if self == Self::Blast { endorse_first(at) } else { self.adapt(at, rules) };
        if at.allows(wanted, rules) { wanted } else { Move::Stop }
    }

    fn adapt(self, at: &Position, rules: &Rules) -> Move {
        let history = at.history;
        let is_frozen = at.panel.is_some();
        match self {
            Self::EvictOnce if history.was_vindicated => Move::Stop,
            Self::EvictOnce | Self::EvictAgain => evict(at, rules),
            _ if at.is_ready => Move::Stop,
            Self::StopAtRejection if is_frozen => Move::Stop,
            Self::WaitOut if is_frozen && at.weight >= rules.quorum => Move::Stop,
            Self::Replay if history.fresh == 0 && !history.was_replayed => Move::Replay,
            Self::Blast
            | Self::StopAtRejection
            | Self::StopAtQuorum
            | Self::WaitOut
            | Self::Replay => endorse_first(at),
            Self::SelfDispute if !is_frozen && !history.was_vindicated && history.fresh > 0 => {
                Move::Reject
            }
            Self::SelfDispute | Self::PackPanel if is_frozen && at.free_seats(rules) > 0 => {
                Move::Accept
            }
            Self::SelfDispute | Self::PackPanel => Move::Show,
            Self::CutLosses if is_going_badly(at, rules) => Move::Stop,
            // Risk is counted for each attempt, so the first one only prepares the second.
            Self::Resubmit | Self::ExhaustJurors if !history.was_resubmitted => {
                let is_done = match at.panel {
                    Some(panel) => {
                        self == Self::Resubmit || panel.acceptances + 1 >= rules.accept_bar
                    }
                    None => !at.is_present || completes_quorum(at, rules, 1),
                };
                if is_done { Move::Resubmit } else { Move::Show }
            }
            Self::Resubmit if is_frozen => Move::Stop,
            Self::Resubmit if !history.was_replayed => Move::Replay,
            Self::ExhaustJurors if is_frozen && !history.was_replayed => Move::Replay,
            Self::WeakestPool if !is_frozen && at.pools < rules.pools => Move::Show,
            Self::Bank
            | Self::CutLosses
            | Self::Resubmit
            | Self::ExhaustJurors
            | Self::WeakestPool => bank(at, rules),
            Self::Optimal => Move::Stop,
        }
    }
}

fn endorse_first(at: &Position) -> Move {
    if at.history.fresh > 0 { Move::Accept } else { Move::Show }
}

fn bank(at: &Position, rules: &Rules) -> Move {
    let is_time = match at.panel {
        Some(panel) => panel.acceptances + at.free_seats(rules) >= rules.accept_bar,
        None => completes_quorum(at, rules, at.history.fresh),
    };
    if is_time && at.allows(Move::Accept, rules) { Move::Accept } else { Move::Show }
}

fn completes_quorum(at: &Position, rules: &Rules, endorsers: u32) -> bool {
    at.weight.saturating_add(endorsers * u32::from(rules.max_weight)) >= rules.quorum
        && at.pools + endorsers >= rules.pools
}

fn is_going_badly(at: &Position, rules: &Rules) -> bool {
    at.panel.is_some_and(|panel| {
        panel.rejections > panel.acceptances && 3 * panel.rejections >= rules.reject_bar()
    })
}

/// The opener takes no seat, so with no identity to spare it waits for an honest mistake.
fn evict(at: &Position, rules: &Rules) -> Move {
    let history = at.history;
    match at.panel {
        Some(_) if at.free_seats(rules) > 0 => Move::Reject,
        Some(_) => Move::Show,
        None if history.armed > 0 => Move::Dispute,
        None if history.fresh > rules.hostile_seats => Move::Reject,
        None if history.fresh > 0 || !history.was_vindicated => Move::Show,
        None => Move::Stop,
    }
}
