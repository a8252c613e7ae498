//! A whole community at work: members need benign items, by Zipf's law, and judge those they meet.

use crate::Result;
use crate::runner::{Probability, Rng};
use permit_protocol::risk::check_range;
use permit_protocol::{
    Class, Community, Event, Item, ItemId, Items, Outcome, Rules, ToolId, Verdict, Who,
};
use std::collections::BTreeSet;
use std::convert::Infallible;

const TOOL: ToolId = ToolId(0);
const REQUESTS: u32 = 20_000_000;

/// A community's size, and its members' demand for benign items.
#[derive(Debug, Clone, Copy, clap::Args)]
pub struct Workload {
    /// The honest members
    #[arg(long, value_name = "N", default_value_t = Workload::default().members)]
    pub members: u32,
    /// The benign items that they need
    #[arg(long, value_name = "N", default_value_t = Workload::default().items)]
    pub items: u32,
    /// The exponent of the items' popularity
    #[arg(long, value_name = "S", default_value_t = Workload::default().zipf, allow_negative_numbers = true)]
    pub zipf: f64,
    /// For each member, on average
    #[arg(long, value_name = "N", default_value_t = Workload::default().requests)]
    pub requests: u32,
    /// The length of a run
    #[arg(long, value_name = "N", default_value_t = Workload::default().epochs)]
    pub epochs: u32,
}

/// The size is the paper's. Its summary gives no workload, so the rest is ours.
impl Default for Workload {
    fn default() -> Self {
        Self { members: 120, items: 200, zipf: 1.1, requests: 20, epochs: 100 }
    }
}

impl Workload {
    pub(crate) fn check(&self) -> Result<()> {
        check_range("members", self.members, 1, 1_000_000)?;
        check_range("items", self.items, 1, 100_000)?;
        check_range("zipf", self.zipf, 0, 10)?;
        check_range("requests", self.requests, 1, (REQUESTS / self.members).min(1000))?;
        Ok(check_range("epochs", self.epochs, 1, 1_000_000)?)
    }

    pub(crate) fn in_words(&self) -> String {
        let Self { members, items, zipf, requests, epochs } = self;
        format!(
            "{members} members each make {requests} requests on average, over {epochs} epochs, for \
             {items} benign items whose demand follows Zipf's law with an exponent of {zipf}."
        )
    }
}

/// Which items the hostile identities dispute first, at every epoch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Campaign {
    Popular,
    Obscure,
}

/// What a run has cost its members since the start.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Counts {
    /// Panes that members would have answered with no community: one for each item that they need.
    pub alone: u64,
    pub panes: u64,
    /// Panes that ask whether to publish.
    pub consents: u64,
    pub hostile_disputes: u64,
    /// Of those, the ones that are open now, and the most that ever were.
    pub held: u32,
    pub most_held: u32,
}

/// One run of a community under a workload.
pub(crate) struct Population {
    community: Community,
    store: ItemStore,
    workload: Workload,
    accepts: Probability,
    /// The demand for all items up to each.
    demand: Vec<f64>,
    /// For each member, the items that it has needed, and whether it has answered a pane on each.
    needed: Vec<Vec<(ItemId, bool)>>,
    rng: Rng,
    pub counts: Counts,
}

impl Population {
    /// Nothing expires, since epochs stand for different times in different runs.
    pub fn new(rules: &Rules, workload: Workload, benign: f64, rng: Rng) -> Self {
        let rules = Rules { expiry: u32::MAX, ..rules.clone() };
        let demand = (1..=workload.items).scan(0.0, |sum, rank| {
            *sum += f64::from(rank).powf(-workload.zipf);
            Some(*sum)
        });
        let mut population = Self {
            community: Community::new(rules.clone()),
            store: ItemStore::new(&rules),
            workload,
            accepts: benign.into(),
            demand: demand.collect(),
            needed: vec![Vec::new(); workload.members as usize],
            rng,
            counts: Counts::default(),
        };
        for number in 0..workload.members + rules.hostile {
            population.apply(Event::Admit {
                pool: (number % rules.pools) as u8,
                weight: rules.max_weight,
            });
        }
        population
    }

    pub fn run_epoch(&mut self, campaign: Option<Campaign>) {
        let Workload { members, requests, epochs, .. } = self.workload;
        let made_by =
            |epoch: u32| u64::from(members * requests) * u64::from(epoch) / u64::from(epochs);
        for _ in made_by(self.community.epoch())..made_by(self.community.epoch() + 1) {
            self.request();
        }
        if let Some(campaign) = campaign {
            self.freeze(campaign);
        }
        self.apply(Event::Epoch);
    }

    /// The first member to confirm an item publishes it. That decision is no verdict.
    fn request(&mut self) {
        let who = Who((self.rng.fraction() * f64::from(self.workload.members)) as u32);
        let point = self.rng.fraction() * self.demand.last().copied().unwrap_or_default();
        let item = ItemId(self.demand.partition_point(|sum| *sum <= point) as u32);
        let (is_present, passes) =
            self.store.get(item).map_or((false, false), |it| (it.is_present(), it.promotes(TOOL)));
        let Some(needed) = self.needed.get_mut(who.0 as usize) else { return };
        match needed.iter_mut().find(|(other, _)| *other == item) {
            Some((_, true)) => return,
            Some((_, has_answered)) => *has_answered = !passes,
            None => {
                needed.push((item, !passes));
                self.counts.alone += 1;
            }
        }
        if passes {
            return;
        }
        self.counts.panes += 1;
        let verdict =
            if self.rng.happens(self.accepts) { Verdict::Accept } else { Verdict::Reject };
        if is_present {
            self.apply(Event::Judge { who, item, tool: TOOL, verdict });
        } else if verdict == Verdict::Accept {
            self.counts.consents += 1;
            self.apply(Event::Submit { who, item, class: Class::Agent });
        }
    }

    /// Each tries every item that is not frozen. Only the protocol stops it.
    fn freeze(&mut self, campaign: Campaign) {
        let Workload { members, items, .. } = self.workload;
        for who in (members..members + self.community.rules().hostile).map(Who) {
            for nth in 0..items {
                let item =
                    ItemId(if campaign == Campaign::Popular { nth } else { items - 1 - nth });
                if self.store.get(item).is_some_and(|it| it.is_present() && it.dispute.is_none()) {
                    let verdict = Verdict::Reject;
                    let outcome = self.apply(Event::Judge { who, item, tool: TOOL, verdict });
                    self.counts.hostile_disputes += u64::from(outcome == Outcome::Froze);
                }
            }
        }
        let disputes = self.store.items.iter().filter_map(|(item, _)| item.dispute.as_ref());
        self.counts.held = disputes.filter(|it| it.opener.0 >= members).count() as u32;
        self.counts.most_held = self.counts.most_held.max(self.counts.held);
    }

    fn apply(&mut self, event: Event) -> Outcome {
        let Ok(outcome) = self.community.apply(&mut self.store, event);
        outcome
    }
}

/// The items, with a calendar, so that an epoch costs only what is due in it.
struct ItemStore {
    rules: Rules,
    /// Each with whether it may have changed since the calendar was made up.
    items: Vec<(Item, bool)>,
    touched: Vec<ItemId>,
    calendar: BTreeSet<(u32, ItemId)>,
}

impl ItemStore {
    fn new(rules: &Rules) -> Self {
        let (items, touched, calendar) = Default::default();
        Self { rules: rules.clone(), items, touched, calendar }
    }

    fn get(&self, id: ItemId) -> Option<&Item> {
        self.items.get(id.0 as usize).map(|(item, _)| item)
    }
}

impl Items for ItemStore {
    type Error = Infallible;

    #[expect(clippy::indexing_slicing, reason = "the list has just been made long enough")]
    fn item(&mut self, id: ItemId) -> std::result::Result<&mut Item, Infallible> {
        self.items.resize_with(self.items.len().max(id.0 as usize + 1), Default::default);
        let (item, is_touched) = &mut self.items[id.0 as usize];
        self.touched.extend((!std::mem::replace(is_touched, true)).then_some(id));
        Ok(item)
    }

    fn due(&mut self, epoch: u32) -> std::result::Result<Vec<ItemId>, Infallible> {
        for id in self.touched.drain(..) {
            if let Some((item, is_touched)) = self.items.get_mut(id.0 as usize) {
                *is_touched = false;
                self.calendar.extend(item.due(&self.rules).map(|due| (due, id)));
            }
        }
        let later = self.calendar.split_off(&(epoch.saturating_add(1), ItemId(0)));
        let due = std::mem::replace(&mut self.calendar, later).into_iter().map(|(_, id)| id);
        Ok(BTreeSet::from_iter(due).into_iter().collect())
    }

    fn present(&mut self) -> std::result::Result<Vec<ItemId>, Infallible> {
        Ok((0..self.items.len() as u32).map(ItemId).collect())
    }
}
