//! The gate: which values a call carries, and which of them need a decision.

use crate::conversation::TypedWords;
use crate::limits::CALL_VALUES;
use crate::roots::roots;
use crate::schema::Place;
use crate::template::{Budget, Resolved, pointer};
use crate::{
    Argument, Datum, JsonType, Obstacle, PaneValue, ReadableId, Scope, Standing, Target, Tool,
    UntrustedId, World, keeping,
};
use serde_json::Value;
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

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
        || (values.iter().all(|value| value.standing == Standing::Fixed)
            && is_guarded(world, tool)
            && !tool.allows_empty_calls())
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
        let root = Spot::root(&tool.definition.schema, true);
        leaves.members(walk, &call.arguments, &root, &[])?;
    }
    leaves.check_matches(world, tool)?;
    let scope = Scope::Tool(tool.name.to_owned());
    let typed = LazyCell::new(|| TypedWords::of(world));
    let judge = |value: &PaneValue| match is_guarded(world, tool) {
        true => literal_standing(world, &typed, tool, value),
        false => Standing::DataLiteral,
    };
    // A batch repeats its literals in every call.
    let mut literals = BTreeMap::new();
    for (value, keys) in leaves.values.iter_mut().zip(&leaves.keys) {
        if keys.0.first().is_some_and(|name| tool.is_fixed(name)) {
            value.standing = Standing::Fixed;
        } else if value.from.is_empty() {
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

/// Says of each value from which servers it was taken. Only a grant needs that, so it is done only for
/// a pane.
pub(crate) fn note_servers(world: World<'_>, values: &mut [PaneValue]) {
    let mut known = BTreeMap::new();
    for value in values {
        let Some(target) = &mut value.target else { continue };
        target.servers = value.from.iter().try_fold(BTreeSet::new(), |mut all, block| {
            let servers = || roots(world, *block).map(|roots| roots.servers);
            all.extend(known.entry(*block).or_insert_with(servers).clone()?);
            Some(all)
        });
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
    let root = Spot::root(&Value::Null, false);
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
    /// The keys that lead to it.
    keys: Argument,
    /// Whether the schema declares all of them, so that they name an argument.
    is_declared: bool,
}

impl<'a> Spot<'a> {
    fn root(schema: &'a Value, is_declared: bool) -> Self {
        let (pointer, keys) = Default::default();
        Self { pointer, place: Place::root(schema), keys, is_declared }
    }

    fn member(&self, key: &str) -> Self {
        Self {
            pointer: pointer(&self.pointer, key),
            place: self.place.member(key),
            keys: self.keys.member(key),
            is_declared: self.is_declared && self.place.declares(key),
        }
    }

    fn element(&self, index: usize) -> Self {
        Self {
            pointer: format!("{}/{index}", self.pointer),
            place: self.place.element(index),
            keys: self.keys.clone(),
            is_declared: self.is_declared,
        }
    }
}

/// Collects leaves and undeclared keys. Each starts out gated.
struct Leaves {
    values: Vec<PaneValue>,
    /// For each value, the keys that lead to it, declared or not.
    keys: Vec<Argument>,
    budget: Budget,
}

impl Leaves {
    fn new() -> Self {
        Self { values: Vec::new(), keys: Vec::new(), budget: Budget::new() }
    }

    /// `null` and an empty array or object name nothing, so they fit any `match`.
    fn check_matches(&self, world: World<'_>, tool: Tool<'_>) -> Result<(), Obstacle> {
        for (name, setting) in tool.matches() {
            let fails = |(value, keys): &(&PaneValue, &Argument)| {
                let Datum { json_type, text } = &value.datum;
                !value.is_key
                    && matches!(json_type, JsonType::String | JsonType::Number | JsonType::Boolean)
                    && keys.lies_within(name)
                    && !world.validator.matches(setting, text)
            };
            if let Some((value, _)) = self.values.iter().zip(&self.keys).find(fails) {
                return Err(Obstacle::Unmatched(name.clone()).in_row(value.call));
            }
        }
        Ok(())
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
        let target = || Target { argument: Some(spot.keys.clone()), ..Target::default() };
        self.keys.push(spot.keys.clone());
        self.values.push(PaneValue {
            call: walk.call,
            at: spot.pointer.clone(),
            is_key,
            target: spot.is_declared.then(target),
            ..PaneValue::new(datum, Standing::FromHandle, from.to_vec())
        });
        Ok(())
    }
}
