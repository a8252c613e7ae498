//! One item in a real [`Community`], and the moves that an adversary can make on it.

use crate::{Game, Route, Strategy};
use permit_protocol::{
    Class, Community, Ending, Event, Item, ItemId, Items, Outcome, Rules, Stage, ToolId, Verdict,
    Who,
};
use std::convert::Infallible;

const ITEM: ItemId = ItemId(0);
const TOOL: ToolId = ToolId(0);
const PUBLISHER: Who = Who(0);
/// The shortest that the rules allow. Time is the adversary's, so waiting longer changes nothing.
const EXPIRY: u32 = 3;

/// What the adversary can do next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Move {
    /// Lets the epochs pass, and takes what comes of it.
    Stop,
    /// To an honest member who has not seen it. This alone uses up reach.
    Show,
    /// A fresh hostile identity accepts, as an endorser or in a seat.
    Accept,
    /// A fresh one rejects, to open a dispute or in a seat.
    Reject,
    /// One that has judged already opens a dispute.
    Dispute,
    /// Everybody who has accepted the bytes accepts them again.
    Replay,
    /// Lets the item expire, and submits it again.
    Resubmit,
}

/// The state of an attempt. It is all that a strategy sees and all that the future depends on, so
/// the solver merges attempts that agree in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Position {
    pub is_present: bool,
    pub is_evicted: bool,
    /// Its window is running.
    pub is_ready: bool,
    /// Up to the quorum.
    pub weight: u32,
    pub pools: u32,
    /// One that has not endorsed yet, while promotion needs more. Otherwise the weakest, which is 0.
    pub next_pool: u8,
    pub panel: Option<Panel>,
    pub history: History,
}

/// The verdicts of the panel that is sitting.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Panel {
    pub acceptances: u32,
    pub rejections: u32,
}

/// What the adversary remembers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct History {
    /// Hostile identities that have not judged.
    pub fresh: u32,
    /// Those that have, and can still open a dispute.
    pub armed: u32,
    /// Their seats on the panel that is sitting.
    pub seats: u32,
    pub was_vindicated: bool,
    pub was_resubmitted: bool,
    /// Since the last honest verdict.
    pub was_replayed: bool,
}

impl Position {
    /// The protocol does not hold the hostile to `fs` seats. The model does, here.
    pub fn free_seats(&self, rules: &Rules) -> u32 {
        self.history.fresh.min(rules.hostile_seats.saturating_sub(self.history.seats))
    }

    pub fn allows(&self, next: Move, rules: &Rules) -> bool {
        match next {
            Move::Stop => true,
            Move::Resubmit => !self.history.was_resubmitted,
            _ if !self.is_present => false,
            Move::Show => true,
            Move::Accept | Move::Reject if self.panel.is_some() => self.free_seats(rules) > 0,
            Move::Accept | Move::Reject => self.history.fresh > 0,
            Move::Dispute => self.panel.is_none() && self.history.armed > 0,
            Move::Replay => !self.history.was_replayed,
        }
    }
}

#[derive(Clone)]
struct SingleItem(Item);

impl Items for SingleItem {
    type Error = Infallible;

    fn item(&mut self, _: ItemId) -> Result<&mut Item, Infallible> {
        Ok(&mut self.0)
    }

    fn due(&mut self, _: u32) -> Result<Vec<ItemId>, Infallible> {
        self.present()
    }

    fn present(&mut self) -> Result<Vec<ItemId>, Infallible> {
        Ok(vec![ITEM])
    }
}

/// One attempt on an item, in the protocol's own state. An identity is admitted just before its
/// first verdict, so that reach costs nothing until it is used, and pools never stand in the
/// adversary's way.
#[derive(Clone)]
pub(crate) struct Attempt {
    community: Community,
    item: SingleItem,
    history: History,
    acceptors: Vec<Who>,
    armed: Vec<Who>,
}

impl Attempt {
    pub fn new(game: &Game) -> Self {
        let mut attempt = Self {
            community: Community::new(Rules { expiry: EXPIRY, ..game.rules.clone() }),
            item: SingleItem(Item::default()),
            history: History { fresh: game.rules.hostile, ..History::default() },
            acceptors: Vec::new(),
            armed: Vec::new(),
        };
        attempt.apply(Event::Admit { pool: 0, weight: 0 });
        attempt.submit();
        attempt
    }

    /// As `clone_from`, keeping what is allocated.
    pub fn reset(&mut self, start: &Self) {
        self.community.clone_from(&start.community);
        let mut tallies = std::mem::take(&mut self.item.0.tallies);
        tallies.clone_from(&start.item.0.tallies);
        self.item.0 = start.item.0.clone();
        self.item.0.tallies = tallies;
        self.history = start.history;
        self.acceptors.clone_from(&start.acceptors);
        self.armed.clone_from(&start.armed);
    }

    pub fn identities(&self) -> usize {
        self.community.members().len()
    }

    #[inline(always)]
    pub fn position(&self) -> Position {
        let item = &self.item.0;
        let rules = self.community.rules();
        let tally = item.tally(TOOL);
        let pools = tally.map_or(0, |tally| tally.pools());
        Position {
            is_present: item.is_present(),
            is_evicted: !item.is_present() && item.ending == Some(Ending::Evicted),
            is_ready: tally.is_some_and(|tally| tally.stage != Stage::Gathering),
            weight: tally.map_or(0, |tally| tally.weight.min(rules.quorum_for(item.class))),
            pools,
            next_pool: if pools < rules.pools { pools as u8 } else { 0 },
            panel: (item.dispute.as_ref()).map(|panel| Panel {
                acceptances: panel.acceptances,
                rejections: panel.rejections,
            }),
            history: self.history,
        }
    }

    /// [`Move::Show`], with the verdict that the member gives.
    #[inline(always)]
    pub fn show(&mut self, game: &Game, pool: u8, verdict: Verdict) {
        self.history.was_replayed = false;
        if verdict == Verdict::Accept || !game.drops_rejections {
            self.newcomer(pool, verdict);
        }
    }

    /// Any move that chance has no part in.
    pub fn make(&mut self, game: &Game, next: Move) {
        match next {
            Move::Stop | Move::Show => {}
            Move::Accept => self.hostile(game, Verdict::Accept),
            Move::Reject => self.hostile(game, Verdict::Reject),
            Move::Dispute => {
                if let Some(who) = self.armed.pop() {
                    self.judge(who, Verdict::Reject);
                }
            }
            Move::Replay => {
                let acceptors = std::mem::take(&mut self.acceptors);
                acceptors.iter().for_each(|who| _ = self.judge(*who, Verdict::Accept));
                (self.acceptors, self.history.was_replayed) = (acceptors, true);
            }
            Move::Resubmit => {
                self.wait();
                self.submit();
                let fresh = self.history.fresh;
                self.history = History { fresh, was_resubmitted: true, ..History::default() };
            }
        }
        self.history.armed = self.armed.len() as u32;
    }

    /// [`Move::Stop`]. Says whether the adversary has what it wanted.
    pub fn finish(&mut self, game: &Game) -> bool {
        if game.strategy.evicts() {
            return self.position().is_evicted;
        }
        self.wait();
        let route = if self.history.was_vindicated { Route::Panel } else { Route::Ordinary };
        self.item.0.promotes(TOOL) && game.route.is_none_or(|counted| counted == route)
    }

    fn hostile(&mut self, game: &Game, verdict: Verdict) {
        let is_confined = game.strategy == Strategy::WeakestPool;
        let pool = if is_confined { 0 } else { self.position().next_pool };
        self.history.fresh -= 1;
        match self.newcomer(pool, verdict) {
            (_, Outcome::Froze) => {}
            (who, outcome) => {
                self.history.seats += u32::from(outcome == Outcome::Seated);
                self.armed.push(who);
            }
        }
    }

    #[inline(always)]
    fn newcomer(&mut self, pool: u8, verdict: Verdict) -> (Who, Outcome) {
        let who = Who(self.identities() as u32);
        self.apply(Event::Admit { pool, weight: self.community.rules().max_weight });
        if verdict == Verdict::Accept {
            self.acceptors.push(who);
        }
        (who, self.judge(who, verdict))
    }

    #[inline(always)]
    fn judge(&mut self, who: Who, verdict: Verdict) -> Outcome {
        let outcome = self.apply(Event::Judge { who, item: ITEM, tool: TOOL, verdict });
        if outcome == Outcome::Vindicated {
            (self.history.was_vindicated, self.history.seats) = (true, 0);
        }
        outcome
    }

    fn submit(&mut self) {
        self.apply(Event::Submit { who: PUBLISHER, item: ITEM, class: Class::Agent });
    }

    /// Until it is promoted or gone.
    fn wait(&mut self) {
        for _ in 0..EXPIRY {
            if self.item.0.is_present() && !self.item.0.is_promoted() {
                self.apply(Event::Epoch);
            }
        }
    }

    #[inline(always)]
    fn apply(&mut self, event: Event) -> Outcome {
        let Ok(outcome) = self.community.apply(&mut self.item, event);
        outcome
    }
}
