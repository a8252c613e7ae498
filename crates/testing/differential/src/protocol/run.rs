//! One log applied to a new community, written down as it goes. `proofs/Driver/Protocol.lean`
//! writes the same text.

use super::coverage::{Coverage, Seen};
use permit_protocol::{
    Class, Community, Event, Flaw, Item, ItemId, Items, Member, Rules, ToolId, Verdict, Who,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::convert::Infallible;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Opening {
    Found { rules: Rules, sparing: bool },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Event", rename_all = "snake_case")]
enum EventForm {
    Submit { who: Who, item: ItemId, class: Class },
    Judge { who: Who, item: ItemId, tool: ToolId, verdict: Verdict },
    Leave(Who),
    Admit { pool: u8, weight: u8 },
    Epoch,
    Revoke(Who),
    Finding(Who),
    Pardon(Who),
    Remove(ItemId),
    SpotCheck { who: Who, item: ItemId },
}

#[derive(Serialize, Deserialize)]
struct Input(#[serde(with = "EventForm")] Event);

/// Members and items are in their stored form, so that private fields are compared too.
#[derive(Serialize)]
struct StepForm<'a> {
    outcome: String,
    epoch: u32,
    members: Vec<MemberForm<'a>>,
    items: Vec<ItemForm<'a>>,
}

#[derive(Serialize)]
struct MemberForm<'a> {
    who: Who,
    authority: bool,
    member: &'a Member,
}

#[derive(Serialize)]
struct ItemForm<'a> {
    id: ItemId,
    due: Option<u32>,
    promotes: Vec<ToolId>,
    item: &'a Item,
}

/// Gives the protocol as few items as `Items` allows, as a database does. The model visits all.
struct Sparing<'a>(&'a mut BTreeMap<ItemId, Item>, Rules);

impl Sparing<'_> {
    fn those(&self, test: impl Fn(&Item) -> bool) -> Vec<ItemId> {
        self.0.iter().filter(|(_, item)| test(item)).map(|(id, _)| *id).collect()
    }
}

impl Items for Sparing<'_> {
    type Error = Infallible;

    fn item(&mut self, id: ItemId) -> Result<&mut Item, Infallible> {
        self.0.item(id)
    }

    fn due(&mut self, epoch: u32) -> Result<Vec<ItemId>, Infallible> {
        Ok(self.those(|item| item.due(&self.1).is_some_and(|due| due <= epoch)))
    }

    fn present(&mut self) -> Result<Vec<ItemId>, Infallible> {
        Ok(self.those(Item::is_present))
    }
}

/// A community, with the events and steps that led to it as JSON Lines.
pub struct Run {
    pub community: Community,
    pub items: BTreeMap<ItemId, Item>,
    sparing: bool,
    /// JSON Lines: the founding, and then the events.
    pub inputs: Vec<u8>,
    /// One line for each input.
    pub steps: Vec<u8>,
}

impl Run {
    /// Flawed rules are run too, since the theorems do not all assume sound ones.
    pub fn found(rules: Rules, sparing: bool, coverage: &mut Coverage) -> serde_json::Result<Self> {
        let flaw = rules.check().err().map(flaw_name);
        coverage.count_founding(flaw);
        let mut inputs = Vec::new();
        let mut steps = Vec::new();
        write_line(&mut inputs, &Opening::Found { rules: rules.clone(), sparing })?;
        write_line(&mut steps, &serde_json::json!({ "flaw": flaw }))?;
        Ok(Self {
            community: Community::new(rules),
            items: BTreeMap::new(),
            sparing,
            inputs,
            steps,
        })
    }

    pub fn replay(inputs: &str, coverage: &mut Coverage) -> serde_json::Result<Self> {
        let mut lines = inputs.lines().filter(|line| !line.trim().is_empty());
        let Opening::Found { rules, sparing } = serde_json::from_str(lines.next().unwrap_or(""))?;
        let mut run = Self::found(rules, sparing, coverage)?;
        lines.try_for_each(|line| run.feed(serde_json::from_str::<Input>(line)?.0, coverage))?;
        Ok(run)
    }

    pub fn feed(&mut self, event: Event, coverage: &mut Coverage) -> serde_json::Result<()> {
        let before = self.community.clone();
        let earlier = self.items.clone();
        let rules = before.rules();
        let Ok(outcome) = if self.sparing {
            self.community.apply(&mut Sparing(&mut self.items, rules.clone()), event)
        } else {
            self.community.apply(&mut self.items, event)
        };

        let unseen = Item::default();
        let was = |id| earlier.get(id).unwrap_or(&unseen);
        let changed = Vec::from_iter(self.items.iter().filter(|(id, item)| was(*id) != *item));
        let changes = changed.iter().map(|(id, item)| (was(*id), *item)).collect();
        coverage.count(&Seen { community: &before, event, outcome, changes });

        let members = (0..).map(Who).zip(self.community.members());
        let members = members.filter(|(who, member)| before.member(*who) != Some(member)).map(
            |(who, member)| MemberForm { who, authority: member.has_authority(rules), member },
        );
        let items = changed.into_iter().map(|(&id, item)| {
            let tools = item.tallies.iter().map(|tally| tally.tool);
            let promotes = tools.filter(|tool| item.promotes(*tool)).collect();
            ItemForm { id, due: item.due(rules), promotes, item }
        });
        let step = StepForm {
            outcome: format!("{outcome:?}"),
            epoch: self.community.epoch(),
            members: members.collect(),
            items: items.collect(),
        };
        write_line(&mut self.inputs, &Input(event))?;
        write_line(&mut self.steps, &step)
    }
}

fn flaw_name(flaw: Flaw) -> &'static str {
    match flaw {
        Flaw::OutOfRange { .. } => "OutOfRange",
        Flaw::HostilePromote { .. } => "HostilePromote",
        Flaw::HostileVindicate { .. } => "HostileVindicate",
        Flaw::HostileEvict { .. } => "HostileEvict",
        Flaw::PanelUnfillable { .. } => "PanelUnfillable",
    }
}

fn write_line(out: &mut Vec<u8>, value: &impl Serialize) -> serde_json::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.push(b'\n');
    Ok(())
}
