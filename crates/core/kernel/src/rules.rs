//! The rules that may accept a pane for the owner. Each returns the bits that it would release.

use crate::{
    BlockRef, Datum, JsonType, Operation, Origin, Pane, PaneValue, Request, Rule, Subject, Tool,
    UntrustedId, World,
};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// Enough for any day of the years 1 to 9999.
const DATE_BITS: u64 = 22;
/// JSON writes a number with fewer than 16 different characters.
const BITS_PER_DIGIT: u64 = 4;
const ID_BYTES: usize = 256;

pub(crate) fn accepts(world: World<'_>, rule: Rule, pane: &Pane) -> Option<u64> {
    match rule {
        Rule::SmallAnswers => small_answer(world, pane),
        Rule::RoundTrip => round_trip(world, pane),
    }
}

fn small_answer(world: World<'_>, pane: &Pane) -> Option<u64> {
    let budget = world.facts.policy().settings.small_answer_bits?;
    let (Request::Agent(Operation::Confirm { tool: None, .. }), [value]) =
        (&pane.request, pane.values.as_slice())
    else {
        return None;
    };
    let bits = match (&pane.source(*value.from.first()?)?.origin, value.datum.json_type) {
        (Origin::Reader { choices: count @ 1.., .. }, _) => {
            u64::from(count.next_power_of_two().ilog2().max(1))
        }
        (_, JsonType::Boolean) => 1,
        (_, JsonType::Number) => BITS_PER_DIGIT * value.datum.text.len() as u64,
        _ if value.datum.is_date() => DATE_BITS,
        _ => return None,
    };
    (world.facts.state().bits_spent.saturating_add(bits) <= budget).then_some(bits)
}

fn round_trip(world: World<'_>, pane: &Pane) -> Option<u64> {
    let Subject::Call { tool, .. } = &pane.subject else { return None };
    let policy = world.facts.policy();
    let tool = policy.tool(tool)?;
    if !policy.settings.round_trip.contains(tool.name)
        || !tool.is_data()
        || tool.confirms_every_call()
        || takes_urls(&tool.definition.schema)
    {
        return None;
    }
    let mut outputs = BTreeMap::new();
    let mut bits = 0;
    for (_, value) in pane.gated() {
        let &[block] = value.from.as_slice() else { return None };
        let output = outputs.entry(block).or_insert_with(|| own_output(world, tool, block));
        let (output, datum) = (output.as_ref()?, &value.datum);
        // The reader is not trusted to have taken the value from where it says.
        let is_own_id = output.by_path && is_id(value) && output.leaves.contains(datum);
        let is_own_name = || {
            policy.settings.round_trip_names
                && !output.is_guess
                && is_name(value)
                && (output.leaves.contains(datum)
                    || output.texts.iter().any(|text| text.contains(&datum.text)))
        };
        if !is_own_id && !is_own_name() {
            return None;
        }
        bits += 8 * value.datum.text.len() as u64;
    }
    (bits > 0).then_some(bits)
}

/// What the reader read, all of it from one server.
struct Output {
    by_path: bool,
    /// The agent offered the value, and would learn from a pass that it is there.
    is_guess: bool,
    leaves: BTreeSet<Datum>,
    texts: Vec<String>,
}

fn own_output(world: World<'_>, tool: Tool<'_>, block: UntrustedId) -> Option<Output> {
    let block = world.facts.untrusted(block)?;
    let Origin::Reader { by_path, choices, .. } = block.origin else { return None };
    let mut output =
        Output { by_path, is_guess: choices > 0, leaves: BTreeSet::new(), texts: Vec::new() };
    for parent in block.parents {
        let BlockRef::Untrusted(parent) = parent else { return None };
        let parent = world.facts.untrusted(parent)?;
        let Origin::Tool(producer) = &parent.origin else { return None };
        if world.facts.policy().tool(producer)?.server != tool.server {
            return None;
        }
        let payload = parent.payload?;
        payload.documents().for_each(|document| collect_leaves(&document, &mut output.leaves));
        output.texts.push(payload.datum.text);
    }
    Some(output)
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

fn collect_leaves(document: &Value, leaves: &mut BTreeSet<Datum>) {
    match document {
        Value::Array(elements) => elements.iter().for_each(|each| collect_leaves(each, leaves)),
        Value::Object(members) => members.values().for_each(|each| collect_leaves(each, leaves)),
        leaf => drop(leaves.insert(Datum::of(leaf))),
    }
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
