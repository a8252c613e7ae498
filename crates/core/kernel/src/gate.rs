//! The gate: which values a call carries, and which of them need a decision.

use crate::conversation::TypedWords;
use crate::limits::CALL_VALUES;
use crate::schema::Place;
use crate::template::{Budget, Resolved, pointer};
use crate::{
    Argument, Datum, Obstacle, PaneValue, ReadableId, Scope, Standing, Target, Tool, UntrustedId,
    World, keeping,
};
use serde_json::Value;
use std::cell::LazyCell;
use std::collections::BTreeMap;

/// Whether the tool is gated as a sensitive one.
fn is_guarded(world: World<'_>, tool: Tool<'_>) -> bool {
    !tool.is_data() || world.facts.policy().settings.strict_data_tools
}

/// The live copy that is confirmed for all of `tool`, or else for this value's argument.
fn confirmation(world: World<'_>, tool: Tool<'_>, value: &PaneValue) -> Option<ReadableId> {
    let for_argument = || {
        let (tool, argument) = (tool.name.to_owned(), value.argument()?.clone());
        world.confirmed(&Scope::Argument { tool, argument }, &value.datum)
    };
    world.confirmed(&Scope::Tool(tool.name.to_owned()), &value.datum).or_else(for_argument)
}

/// The standing of a literal on its way to a guarded `tool`.
fn literal_standing(
    world: World<'_>,
    typed: &TypedWords,
    tool: Tool<'_>,
    value: &PaneValue,
) -> Standing {
    if let Some(id) = confirmation(world, tool, value) {
        return Standing::Confirmed(id);
    }
    if world.community.promotes(tool.name, &value.datum) {
        return Standing::Community;
    }
    match typed.find(&value.datum.text) {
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
        let (schema, argument) = (&tool.definition.schema, Some(Argument::default()));
        let root = Spot { pointer: String::new(), place: Place::root(schema), argument };
        leaves.members(walk, &call.arguments, &root, &[])?;
    }
    let scope = Scope::Tool(tool.name.to_owned());
    let typed = LazyCell::new(|| TypedWords::of(world));
    let judge = |value: &PaneValue| match is_guarded(world, tool) {
        true => literal_standing(world, &typed, tool, value),
        false => Standing::DataLiteral,
    };
    // A batch repeats its literals in every call.
    let mut literals = BTreeMap::new();
    for value in &mut leaves.values {
        if value.from.is_empty() {
            let literal = literals.entry((value.argument().cloned(), value.datum.clone()));
            value.standing = *literal.or_insert_with(|| judge(value));
            value.confirmed_before = matches!(value.standing, Standing::Confirmed(_));
        } else {
            value.confirmed_before = confirmation(world, tool, value).is_some();
        }
        if value.standing.is_gated() {
            value.listing = world.community.listing(&scope, &value.datum);
        }
    }
    keeping::mark(tool, &mut leaves.values, calls.len());
    Ok(leaves.values)
}

/// Says of each unknown literal where the user once wrote it, if they did. That takes a search of the
/// whole memory, so it is done only for a pane.
pub(crate) fn note_written(world: World<'_>, values: &mut [PaneValue]) {
    let mut found = BTreeMap::new();
    for value in values.iter_mut().filter(|value| value.standing == Standing::Unknown) {
        let text = &value.datum.text;
        value.written = found.entry(text.clone()).or_insert_with(|| world.written(text)).clone();
    }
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
    let root = Spot { pointer: String::new(), place: Place::root(&Value::Null), argument: None };
    match scope.tool() {
        None => leaves.push(walk, &root, false, datum.clone(), &[from])?,
        Some(_) => leaves.value(walk, &datum.to_json(), &root, &[from])?,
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

/// A place in a call's arguments.
struct Spot<'a> {
    pointer: String,
    place: Place<'a>,
    /// `None` from the first key on that the schema does not declare.
    argument: Option<Argument>,
}

impl Spot<'_> {
    fn member(&self, key: &str) -> Self {
        let declared = self.argument.as_ref().filter(|_| self.place.declares(key));
        let argument = declared.map(|argument| argument.member(key));
        Self { pointer: pointer(&self.pointer, key), place: self.place.member(key), argument }
    }

    fn element(&self, index: usize) -> Self {
        let pointer = format!("{}/{index}", self.pointer);
        Self { pointer, place: self.place.element(index), argument: self.argument.clone() }
    }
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
        spot: &Spot<'_>,
        from: &[UntrustedId],
    ) -> Result<(), Obstacle> {
        let from = walk.marks.get(&spot.pointer).map_or(from, Vec::as_slice);
        match value {
            Value::Object(members) if !members.is_empty() => {
                self.members(walk, members, spot, from)
            }
            Value::Array(elements) if !elements.is_empty() => {
                elements.iter().enumerate().try_for_each(|(index, element)| {
                    self.value(walk, element, &spot.element(index), from)
                })
            }
            leaf => self.push(walk, spot, false, Datum::of(leaf), from),
        }
    }

    fn members(
        &mut self,
        walk: Walk<'_>,
        members: &crate::Arguments,
        spot: &Spot<'_>,
        from: &[UntrustedId],
    ) -> Result<(), Obstacle> {
        members.iter().try_for_each(|(key, member)| {
            let inner = spot.member(key);
            if !spot.place.declares(key) {
                self.push(walk, &inner, true, Datum::string(key), from)?;
            }
            self.value(walk, member, &inner, from)
        })
    }

    fn push(
        &mut self,
        walk: Walk<'_>,
        spot: &Spot<'_>,
        is_key: bool,
        datum: Datum,
        from: &[UntrustedId],
    ) -> Result<(), Obstacle> {
        if self.values.len() == CALL_VALUES {
            return Err(Obstacle::TooLarge);
        }
        self.budget.spend(spot.pointer.len() + datum.text.len())?;
        let target = |argument| Target { argument: Some(argument), ..Target::default() };
        self.values.push(PaneValue {
            call: walk.call,
            at: spot.pointer.clone(),
            is_key,
            target: spot.argument.clone().map(target),
            ..PaneValue::new(datum, Standing::FromHandle, from.to_vec())
        });
        Ok(())
    }
}
