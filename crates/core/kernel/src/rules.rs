//! The rules that may accept a pane for the owner.

use crate::budget::YES_OR_NO;
use crate::roots::roots;
use crate::{
    Charge, Datum, Decider, GrantId, JsonType, Operation, Origin, Pane, PaneValue, Request, Rule,
    Subject, Tool, UntrustedId, World,
};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// Enough for any day of the years 1 to 9999.
const DATE_BITS: u64 = 22;
/// JSON writes a number with fewer than 16 different characters.
const BITS_PER_DIGIT: u64 = 4;
const ID_BYTES: usize = 256;

/// The rule as this pane's decider, and what it costs, if it accepts the pane and the budget allows.
pub(crate) fn accepts(world: World<'_>, rule: Rule, pane: &Pane) -> Option<(Decider, Charge)> {
    let (bits, cost) = match rule {
        Rule::SmallAnswers => small_answer(world, pane).map(|bits| (bits, bits.max(YES_OR_NO)))?,
        // The values go to the tool. The agent learns only that they passed.
        Rule::RoundTrip => (round_trip(world, pane)?, YES_OR_NO),
    };
    within_budget(world, Decider::Rule { rule, bits }, cost)
}

/// Likewise for the oldest live grant that covers the pane and has the uses left.
pub(crate) fn granted(world: World<'_>, pane: &Pane) -> Option<(Decider, Charge)> {
    let Subject::Call { tool, .. } = &pane.subject else { return None };
    let tool = world.facts.policy().tool(tool).filter(|tool| !tool.confirms_every_call())?;
    if has_just_run(world, tool, pane) {
        return None;
    }
    let uses = u32::try_from(pane.rows()).ok()?;
    let covers = |id: GrantId, used_today: u32| {
        let shown = world.facts.pane(id.pane())?;
        let answer = shown.decision?.answer;
        let grant = answer.grant()?;
        let has_uses = used_today.checked_add(uses)? <= grant.per_day;
        let left_out = answer.left_out();
        let is_covered = has_uses && grant.covers(&shown.pane, left_out, pane);
        (is_covered && !pane.repeats_any(&shown.pane, |row| left_out.contains(row))).then_some(id)
    };
    let mut live = world.facts.state().grants.iter().filter(|(_, live)| live.tool == tool.name);
    let grant = live.find_map(|(id, live)| covers(*id, live.used_today))?;
    within_budget(world, Decider::Grant { grant, uses }, YES_OR_NO)
}

/// Whether one of these calls ran on acceptance, and the agent has not collected it. It was last told
/// that nothing ran, so this is likely a retry that is written in another way.
fn has_just_run(world: World<'_>, tool: Tool<'_>, pane: &Pane) -> bool {
    let mut ran = world.facts.state().ran.keys().filter_map(|id| world.facts.pane(*id));
    ran.any(|earlier| {
        matches!(&earlier.pane.subject, Subject::Call { tool: its, .. } if its == tool.name)
            && pane.repeats_any(&earlier.pane, |_| true)
    })
}

fn within_budget(world: World<'_>, decider: Decider, bits: u64) -> Option<(Decider, Charge)> {
    let is_affordable = world.facts.state().affords(&world.facts.policy().settings, bits);
    is_affordable.then_some((decider, Charge::Spends(bits)))
}

/// The bits that the answer would release.
fn small_answer(world: World<'_>, pane: &Pane) -> Option<u64> {
    world.facts.policy().settings.small_answer_bits?;
    let (Request::Agent(Operation::Confirm { tool: None, .. }), [value]) =
        (&pane.request, pane.values.as_slice())
    else {
        return None;
    };
    match (&pane.source(*value.from.first()?)?.origin, value.datum.json_type) {
        (Origin::Reader { choices: count @ 1.., .. }, _) => {
            Some(u64::from(count.next_power_of_two().ilog2().max(1)))
        }
        (_, JsonType::Boolean) => Some(1),
        (_, JsonType::Number) => Some(BITS_PER_DIGIT * value.datum.text.len() as u64),
        _ => value.datum.is_date().then_some(DATE_BITS),
    }
}

/// The bits that would go back to the server.
fn round_trip(world: World<'_>, pane: &Pane) -> Option<u64> {
    let Subject::Call { tool, .. } = &pane.subject else { return None };
    let policy = world.facts.policy();
    let tool = policy.tool(tool)?;
    let is_covered =
        policy.settings.round_trip_all || policy.settings.round_trip.contains(tool.name);
    if !is_covered || !tool.is_data() || tool.confirms_every_call() {
        return None;
    }
    let may_fetch = takes_open_urls(tool);
    let passes = |value: &PaneValue, output: &Output| {
        let text = &value.datum.text;
        // The reader is not trusted to have taken the value from where it says.
        let is_field = output.leaves.contains(text);
        let occurs = || is_field || output.texts.iter().any(|whole| whole.contains(text));
        if is_matched(world, tool, value) {
            return occurs();
        }
        let may_be_name = policy.settings.round_trip_names && !output.is_guess;
        !may_fetch
            && ((output.by_path && is_id(value) && is_field)
                || (may_be_name && is_name(value) && occurs()))
    };
    // Block by block, so that only one block's outputs are in memory.
    let mut by_block = BTreeMap::<_, Vec<_>>::new();
    for (_, value) in pane.gated() {
        let &[block] = value.from.as_slice() else { return None };
        by_block.entry(block).or_default().push(value);
    }
    for (block, values) in by_block {
        let output = own_output(world, tool, block)?;
        if !values.iter().all(|value| passes(value, &output)) {
            return None;
        }
    }
    let bits = pane.gated().map(|(_, value)| 8 * value.datum.text.len() as u64).sum();
    (bits > 0).then_some(bits)
}

/// Whether the value's argument has a `match` setting, and the value fits it.
fn is_matched(world: World<'_>, tool: Tool<'_>, value: &PaneValue) -> bool {
    tool.matches().any(|(name, setting)| {
        value.argument().is_some_and(|argument| argument.lies_within(name))
            && world.validator.matches(setting, &value.datum.text)
    })
}

/// What a value was taken from, all of it one server's output.
struct Output {
    by_path: bool,
    /// The agent offered the value, and would learn from a pass that it is there.
    is_guess: bool,
    /// The text of each leaf, since a number and its digits convert into each other.
    leaves: BTreeSet<String>,
    texts: Vec<String>,
}

fn own_output(world: World<'_>, tool: Tool<'_>, block: UntrustedId) -> Option<Output> {
    let roots = roots(world, block)?;
    if roots.has_own_words || roots.servers.iter().any(|server| server != tool.server) {
        return None;
    }
    let mut leaves = BTreeSet::new();
    let documents = roots.outputs.iter().flat_map(|payload| payload.documents());
    documents.for_each(|document| collect_leaves(&document, &mut leaves));
    let texts = roots.outputs.into_iter().map(|payload| payload.datum.text).collect();
    Some(Output { by_path: roots.by_path, is_guess: roots.is_guess, leaves, texts })
}

fn is_id(value: &PaneValue) -> bool {
    is_made_of(value, is_of_an_id)
}

fn is_name(value: &PaneValue) -> bool {
    is_made_of(value, |it| is_of_an_id(it) || " ',&".contains(it) || is_letter(it))
}

/// Latin, Greek and Cyrillic, kana, Han and Hangul. None of them normalises to punctuation.
fn is_letter(character: char) -> bool {
    matches!(
        u32::from(character),
        0xC0..=0x24F | 0x386..=0x52F | 0x3041..=0x3096 | 0x30A1..=0x30FC | 0x4E00..=0x9FFF | 0xAC00..=0xD7A3
    )
}

fn is_of_an_id(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-_.:@+=".contains(character)
}

fn is_made_of(value: &PaneValue, is_allowed: impl Fn(char) -> bool) -> bool {
    let text = &value.datum.text;
    !value.is_key
        && matches!(value.datum.json_type, JsonType::String | JsonType::Number)
        && (1..=ID_BYTES).contains(&text.len())
        && text.chars().all(is_allowed)
        && !text.contains("..")
}

fn collect_leaves(document: &Value, leaves: &mut BTreeSet<String>) {
    match document {
        Value::Array(elements) => elements.iter().for_each(|each| collect_leaves(each, leaves)),
        Value::Object(members) => members.values().for_each(|each| collect_leaves(each, leaves)),
        leaf => drop(leaves.insert(Datum::of(leaf).text)),
    }
}

/// Whether the tool takes a URL at any argument that is neither fixed nor held by `match`.
fn takes_open_urls(tool: Tool<'_>) -> bool {
    let mut schema = tool.definition.schema.clone();
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        let is_held = |name: &String| tool.matches().any(|(held, _)| held == name);
        properties.retain(|name, _| !tool.is_fixed(name) && !is_held(name));
    }
    takes_urls(&schema)
}

/// Whether the schema names or formats anything as a URL.
fn takes_urls(schema: &Value) -> bool {
    let says_url = |word: &str| {
        let word = word.to_ascii_lowercase();
        let word = word.trim_end_matches('s');
        ["url", "uri", "iri", "href", "link"]
            .iter()
            .any(|name| word.starts_with(name) || word.ends_with(name))
    };
    match schema {
        Value::Array(elements) => elements.iter().any(takes_urls),
        Value::Object(members) => members.iter().any(|(key, member)| {
            says_url(key)
                || (key == "format" && member.as_str().is_some_and(says_url))
                || takes_urls(member)
        }),
        _ => false,
    }
}
