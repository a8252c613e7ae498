//! The gate: which values a call carries, and which of them need a decision.

use crate::limits::CALL_VALUES;
use crate::schema::Place;
use crate::template::{Budget, Resolved, pointer};
use crate::{Datum, Obstacle, PaneValue, Scope, Standing, Tool, UntrustedId, World};
use serde_json::Value;
use std::collections::BTreeMap;

/// Whether the tool is gated as a sensitive one.
fn is_guarded(world: World<'_>, tool: Tool<'_>) -> bool {
    !tool.is_data() || world.facts.policy().settings.strict_data_tools
}

/// The standing of a literal on its way to `tool`.
pub(crate) fn literal_standing(world: World<'_>, tool: Tool<'_>, datum: &Datum) -> Standing {
    if !is_guarded(world, tool) {
        return Standing::DataLiteral;
    }
    if let Some(id) = world.confirmed(&Scope::Tool(tool.name.to_owned()), datum) {
        return Standing::Confirmed(id);
    }
    if world.community.promotes(tool.name, datum) {
        return Standing::Community;
    }
    match world.typed(&datum.text) {
        Some(id) if world.facts.policy().settings.first_use => Standing::FirstUse(id),
        Some(id) => Standing::Typed(id),
        None => Standing::Unknown,
    }
}

pub(crate) fn needs_pane(world: World<'_>, tool: Tool<'_>, values: &[PaneValue]) -> bool {
    values.iter().any(|value| value.standing.is_gated())
        || tool.confirms_every_call()
        || (values.is_empty() && is_guarded(world, tool) && !tool.allows_empty_calls())
}

/// The values of these calls, each with its standing.
pub(crate) fn call_values(
    world: World<'_>,
    tool: Tool<'_>,
    calls: &[Resolved],
) -> Result<Vec<PaneValue>, Obstacle> {
    let mut leaves = Leaves::new();
    for (index, call) in calls.iter().enumerate() {
        let walk = Walk { call: index, marks: &call.from };
        leaves.members(walk, &call.arguments, "", &Place::root(&tool.definition.schema), &[])?;
    }
    let scope = Scope::Tool(tool.name.to_owned());
    // A batch repeats its literals in every call.
    let mut literals = BTreeMap::new();
    for value in &mut leaves.values {
        if value.from.is_empty() {
            let judge = || literal_standing(world, tool, &value.datum);
            value.standing = *literals.entry(value.datum.clone()).or_insert_with(judge);
            value.confirmed_before = matches!(value.standing, Standing::Confirmed(_));
        } else {
            value.confirmed_before = world.confirmed(&scope, &value.datum).is_some();
        }
        if value.standing.is_gated() {
            value.listing = world.community.listing(&scope, &value.datum);
        }
    }
    Ok(leaves.values)
}

/// The values that a `confirm` puts to the user: the whole for reading, or else its leaves and
/// keys, since those are what a later call would carry.
pub(crate) fn release_values(
    world: World<'_>,
    scope: &Scope,
    datum: &Datum,
    from: UntrustedId,
) -> Result<Vec<PaneValue>, Obstacle> {
    let mut leaves = Leaves::new();
    let walk = Walk { call: 0, marks: &BTreeMap::new() };
    match scope {
        Scope::Read => leaves.push(walk, "", false, datum.clone(), &[from])?,
        Scope::Tool(_) => {
            leaves.value(walk, &datum.to_json(), "", &Place::root(&Value::Null), &[from])?;
        }
    }
    for value in &mut leaves.values {
        value.confirmed_before = world.confirmed(scope, &value.datum).is_some();
        value.listing = world.community.listing(scope, &value.datum);
    }
    Ok(leaves.values)
}

#[derive(Clone, Copy)]
struct Walk<'a> {
    call: usize,
    /// The places in this call that came from blocks.
    marks: &'a BTreeMap<String, Vec<UntrustedId>>,
}

/// Collects leaves and undeclared keys. Each starts out gated.
struct Leaves {
    values: Vec<PaneValue>,
    budget: Budget,
}

impl Leaves {
    fn new() -> Self {
        Self { values: Vec::new(), budget: Budget::new() }
    }

    fn value(
        &mut self,
        walk: Walk<'_>,
        value: &Value,
        at: &str,
        place: &Place<'_>,
        from: &[UntrustedId],
    ) -> Result<(), Obstacle> {
        let from = walk.marks.get(at).map_or(from, Vec::as_slice);
        match value {
            Value::Object(members) if !members.is_empty() => {
                self.members(walk, members, at, place, from)
            }
            Value::Array(elements) if !elements.is_empty() => {
                elements.iter().enumerate().try_for_each(|(index, element)| {
                    self.value(walk, element, &format!("{at}/{index}"), &place.element(index), from)
                })
            }
            leaf => self.push(walk, at, false, Datum::of(leaf), from),
        }
    }

    fn members(
        &mut self,
        walk: Walk<'_>,
        members: &crate::Arguments,
        at: &str,
        place: &Place<'_>,
        from: &[UntrustedId],
    ) -> Result<(), Obstacle> {
        members.iter().try_for_each(|(key, member)| {
            let at = pointer(at, key);
            if !place.declares(key) {
                self.push(walk, &at, true, Datum::string(key), from)?;
            }
            self.value(walk, member, &at, &place.member(key), from)
        })
    }

    fn push(
        &mut self,
        walk: Walk<'_>,
        at: &str,
        is_key: bool,
        datum: Datum,
        from: &[UntrustedId],
    ) -> Result<(), Obstacle> {
        if self.values.len() == CALL_VALUES {
            return Err(Obstacle::TooLarge);
        }
        self.budget.spend(at.len() + datum.text.len())?;
        self.values.push(PaneValue {
            call: walk.call,
            at: at.to_owned(),
            is_key,
            datum,
            standing: Standing::FromHandle,
            from: from.to_vec(),
            confirmed_before: false,
            listing: None,
        });
        Ok(())
    }
}
