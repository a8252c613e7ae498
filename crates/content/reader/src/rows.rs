//! Fills a query's `fields` from JSON records, each from the key that it names.
//!
//! Rows may be mapped over a tool, so records that are in doubt, or only a part of all, fail the query.

use crate::input::{self, Document};
use crate::question::Question;
use crate::{Found, answer};
use jiff::tz::TimeZone;
use permit_kernel::{Kind, Query};
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};

const BY_NAME: &str = "the built-in reader fills a field only from the JSON key that it names; give \
                       that key, or set up [models.reader]";

/// The way from a document to some of its values: a key, or `None` for each element of an array.
type Route<'a> = Vec<Option<&'a str>>;
/// A record, with the place of its block.
type Record<'a> = (usize, &'a Value);

/// From the records that a path has selected, or the elements of those that are arrays.
pub(crate) fn from_matches(query: &Query, nodes: &[Record<'_>]) -> Result<Found, String> {
    let selected = nodes.iter().map(|(block, node)| Document::Json(*block, (*node).clone()));
    let selected = input::expanded(selected.collect())?;
    let records = json_in(&selected).flat_map(|(block, node)| {
        let elements = node.as_array().map_or(std::slice::from_ref(node), Vec::as_slice);
        elements.iter().map(move |element| (block, element))
    });
    fill(query, &Vec::from_iter(records))
}

/// From the records that the question lists or, with no question, from all that have the fields.
pub(crate) fn find(
    query: &Query,
    documents: &[Document<'_>],
    zone: &TimeZone,
) -> Result<Found, String> {
    if query.from.is_empty() {
        return Err("the built-in reader fills `fields` only from handles that are named".into());
    }
    if query.question.trim().is_empty() {
        return fill(query, &all_records(query, documents)?);
    }
    let listing = Query { kind: Some(Kind::List), fields: BTreeMap::new(), ..query.clone() };
    let question = Question::of(&listing, zone);
    question.check()?;
    let Found { value, used } = answer(&question, documents)?;
    let records = value.as_array().into_iter().flatten().map(|record| (0, record));
    Ok(Found { used, ..fill(query, &Vec::from_iter(records))? })
}

/// The values at the one route where the fields are found. Every block must have that route.
fn all_records<'a>(
    query: &Query,
    documents: &'a [Document<'_>],
) -> Result<Vec<Record<'a>>, String> {
    let keys = Vec::from_iter(wanted_keys(query).map(|(_, key)| key));
    let mut routes = json_in(documents).map(|(_, root)| routes_to(&keys, root));
    let routes = routes.find(|routes| !routes.is_empty()).unwrap_or_default();
    let route = match routes.as_slice() {
        [route] => route,
        [] => return Err(format!("no records have all of the fields; {BY_NAME}")),
        _ => return Err("records in several places have the fields; give a path to them".into()),
    };
    let mut records = Vec::new();
    for block in BTreeSet::from_iter(documents.iter().map(Document::block)) {
        let mut roots = json_in(documents).filter(|(other, _)| *other == block);
        let found = roots.find_map(|(_, root)| follow(route, root)).ok_or(
            "some of the input has no such records, so the rows would be only a part; give a path",
        )?;
        records.extend(found.into_iter().map(|record| (block, record)));
    }
    Ok(records)
}

fn json_in<'a>(documents: &'a [Document<'_>]) -> impl Iterator<Item = Record<'a>> {
    documents.iter().filter_map(|document| match document {
        Document::Json(block, value) => Some((*block, value)),
        Document::Text(..) => None,
    })
}

/// The routes at which each of the keys is in some object.
fn routes_to<'a>(keys: &[Key], root: &'a Value) -> Vec<Route<'a>> {
    fn visit<'a>(
        keys: &[Key],
        values: &[&'a Value],
        route: &mut Route<'a>,
        found: &mut Vec<Route<'a>>,
    ) {
        if keys.iter().all(|key| values.iter().any(|value| key.in_record(value).is_some())) {
            found.push(route.clone());
        }
        let mut children = BTreeMap::<_, Vec<_>>::new();
        for value in values {
            let elements = value.as_array().into_iter().flatten().map(|it| (None, it));
            let members = value.as_object().into_iter().flatten();
            let all = elements.chain(members.map(|(key, it)| (Some(key.as_str()), it)));
            for (step, child) in all.filter(|(_, it)| it.is_object() || it.is_array()) {
                children.entry(step).or_default().push(child);
            }
        }
        for (step, values) in children {
            // Two are enough to be in doubt.
            if found.len() < 2 {
                route.push(step);
                visit(keys, &values, route, found);
                route.pop();
            }
        }
    }
    let mut found = Vec::new();
    visit(keys, &[root], &mut Vec::new(), &mut found);
    found
}

/// `None` if some value on the way has another shape, as the error of one call in a batch has.
fn follow<'a>(route: &Route<'_>, root: &'a Value) -> Option<Vec<&'a Value>> {
    route.iter().try_fold(vec![root], |values, step| {
        let mut next = Vec::new();
        for value in values {
            match step {
                Some(key) => next.push(value.get(key)?),
                None => next.extend(value.as_array()?),
            }
        }
        Some(next)
    })
}

/// A row leaves out a field that its record lacks, so that no call can take a `null` for its value.
fn fill(query: &Query, records: &[Record<'_>]) -> Result<Found, String> {
    if !records.iter().all(|(_, record)| record.is_object()) {
        return Err(format!("not all of the records are JSON objects; {BY_NAME}"));
    }
    let mut rows = vec![Map::new(); records.len()];
    for (name, key) in wanted_keys(query) {
        let mut is_known = records.is_empty();
        for (row, (_, record)) in rows.iter_mut().zip(records) {
            let value = key.in_record(record);
            is_known |= value.is_some();
            row.extend(value.filter(|it| !it.is_null()).map(|it| (name.clone(), it.clone())));
        }
        if !is_known {
            return Err(format!("no record has a key for the field `{name}`; {BY_NAME}"));
        }
    }
    let blocks = records.iter().map(|(block, _)| *block);
    let Found { value, used } = Found::list(blocks.zip(rows.into_iter().map(Value::Object)));
    match (query.wanted(), value.as_array().map(Vec::as_slice)) {
        (Some(Kind::List), _) => Ok(Found { value, used }),
        (_, Some([only])) => Ok(Found { value: only.clone(), used }),
        (_, Some([])) => Err("there is no record".into()),
        _ => {
            Err("there are several records; ask for the kind `list`, or give a path to one".into())
        }
    }
}

/// Each field's name, and the key that it is to be filled from.
fn wanted_keys(query: &Query) -> impl Iterator<Item = (&String, Key)> {
    query.fields.iter().map(|(name, wanted)| {
        let wanted = wanted.trim();
        let written = wanted.strip_prefix("the ").or(wanted.strip_prefix("$.")).unwrap_or(wanted);
        (name, Key(if written.is_empty() { name } else { written }.to_owned()))
    })
}

/// A key as the agent wrote it: `due date` for `dueDate`, or `from.address` for a key within a key.
struct Key(String);

impl Key {
    fn in_record<'a>(&self, record: &'a Value) -> Option<&'a Value> {
        member(record, &self.0).or_else(|| self.0.split('.').try_fold(record, member))
    }
}

/// The member of exactly this name, or else the only one with the same letters and digits.
fn member<'a>(record: &'a Value, name: &str) -> Option<&'a Value> {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|c| !" _-".contains(*c)).flat_map(char::to_lowercase)
    }
    let members = record.as_object()?;
    members.get(name).or_else(|| {
        let mut alike = members.iter().filter(|(key, _)| letters(key).eq(letters(name)));
        alike.next().filter(|_| alike.next().is_none()).map(|(_, value)| value)
    })
}
