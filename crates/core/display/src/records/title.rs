//! The few fields by which a person knows a record.

use super::search::{Fit, Hit, Trail, key_of, text_of};
use crate::names::words;
use crate::outliers::domains;
use permit_kernel::json::each_string;
use serde_json::Value;
use std::ops::Range;

const NAME_BYTES: usize = 40;
const FIELD_BYTES: usize = 200;
/// How many addresses are kept in the middle of a long field. The rest are counted.
const ADDRESSES: usize = 20;
/// On each side of an `@`. No domain is longer.
const ADDRESS_BYTES: usize = 255;
/// On each side of a value in a longer text.
const CONTEXT_BYTES: usize = 140;
/// Of the value itself, which stands whole above its record.
const FOUND_BYTES: usize = 100;
/// How many members name a record that has none of the usual ones.
const OTHER_FIELDS: usize = 3;

/// With no `title` setting, a record is named by the first that it has of each: who, what, how much
/// and when.
const USUAL: [&str; 4] = [
    "sender from organizer author user payee vendor",
    "subject summary title displayname name filename path",
    "amount total",
    "date start due receiveddatetime createdat modified",
];

/// A member of a record on one line or, with no name, a passage of plain text. Both are abridged, and
/// both are the source's words.
pub(crate) struct Field {
    pub name: Option<String>,
    pub text: String,
    /// Where it holds the value.
    pub highlight: Option<Range<usize>>,
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.text) == (&other.name, &other.text)
    }
}

/// Where a key stands among the usual title fields, if it is one.
pub(crate) fn rank(key: &str) -> Option<(usize, usize)> {
    let key = (key.len() <= NAME_BYTES).then(|| words(key).concat())?;
    let within = |(group, names): (usize, &&str)| {
        Some((group, names.split(' ').position(|name| name == key)?))
    };
    USUAL.iter().enumerate().find_map(within)
}

/// The first `bytes` of a text, on one line.
pub(crate) fn start_of(text: &str, bytes: usize) -> String {
    let start = text.get(..text.floor_char_boundary(bytes)).unwrap_or_default();
    let rest = if start.len() < text.trim_end().len() { " …" } else { "" };
    format!("{}{rest}", one_line(start).trim())
}

/// The object that gives its title to the end of a trail.
pub(super) fn record<'a>(trail: &Trail<'a>, setting: &'a [String]) -> Option<&'a Value> {
    titled(trail, setting).map(|(record, _)| record)
}

/// The domains in the first title field that has any, before it is abridged.
pub(super) fn sender_domains(hit: &Hit<'_>) -> Option<String> {
    let (_, members) = titled(&hit.trail, hit.listing.title)?;
    let mut all = members.iter().map(|(_, member)| domains(&one_line(&plain_text(member))));
    all.find(|domains| !domains.is_empty())
}

/// The title of the record at a hit, and the member that holds the value if that adds to it.
pub(super) fn fields(hit: &Hit<'_>, needle: &str) -> (Vec<Field>, Option<Field>) {
    if hit.trail.is_empty() {
        return (Vec::new(), Some(passage(hit, needle)));
    }
    let members = titled(&hit.trail, hit.listing.title).map(|(_, it)| it).unwrap_or_default();
    let mut is_in_title = false;
    let mut title = Vec::new();
    for (name, member) in members {
        let text = abridged(&plain_text(member));
        let holds_it = hit.trail.iter().any(|(_, node)| std::ptr::eq(*node, member));
        let highlight = text.find(needle).filter(|_| holds_it).map(|at| at..at + needle.len());
        is_in_title |= highlight.is_some();
        title.push(Field { name: Some(start_of(name, NAME_BYTES)), text, highlight });
    }
    let adds_to_it = !is_in_title && (hit.fit != Fit::Id || title.is_empty());
    let name = key_of(&hit.trail).map(|key| start_of(key, NAME_BYTES));
    let is_bare = name.is_none() && hit.fit == Fit::Exact;
    (title, (adds_to_it && !is_bare).then(|| Field { name, ..around(hit, needle) }))
}

type Members<'a> = Vec<(&'a str, &'a Value)>;

fn titled<'a>(trail: &Trail<'a>, setting: &'a [String]) -> Option<(&'a Value, Members<'a>)> {
    nearest(trail, |record| set_members(record, setting))
        .or_else(|| nearest(trail, usual_members))
        .or_else(|| other_members(trail))
}

/// The innermost record on the trail with two title fields, or else with one. So an address in a
/// list of names is credited to its mail, and a mail in a thread is not named by the thread.
fn nearest<'a>(
    trail: &Trail<'a>,
    members: impl Fn(&'a Value) -> Members<'a>,
) -> Option<(&'a Value, Members<'a>)> {
    let mut titles: Vec<_> = trail.iter().rev().map(|(_, node)| (*node, members(node))).collect();
    let with = |least| titles.iter().position(|(_, title)| title.len() >= least);
    with(2).or(with(1)).map(|nearest| titles.swap_remove(nearest))
}

/// A setting names a nested field with dots, as in `from.address`.
fn set_members<'a>(record: &'a Value, setting: &'a [String]) -> Members<'a> {
    let member = |name: &'a String| {
        let nested = || name.split('.').try_fold(record, |node, key| node.get(key));
        Some((name.as_str(), record.get(name).or_else(nested).filter(|it| !it.is_null())?))
    };
    setting.iter().filter_map(member).collect()
}

fn usual_members(record: &Value) -> Members<'_> {
    let members = record.as_object().into_iter().flatten().filter(|(_, it)| !it.is_null());
    let mut ranked: Vec<_> = members.filter_map(|(key, it)| Some((rank(key)?, key, it))).collect();
    ranked.sort_by_key(|(rank, ..)| *rank);
    ranked.dedup_by_key(|((group, _), ..)| *group);
    ranked.into_iter().map(|(_, key, member)| (key.as_str(), member)).collect()
}

fn other_members<'a>(trail: &Trail<'a>) -> Option<(&'a Value, Members<'a>)> {
    let (_, leaf) = *trail.last()?;
    let (_, record) = *trail.iter().rev().find(|(_, node)| node.is_object())?;
    let is_short =
        |it: &Value| it.is_number() || it.as_str().is_some_and(|it| it.len() <= FIELD_BYTES);
    let others =
        record.as_object()?.iter().filter(|(_, it)| is_short(it) && !std::ptr::eq(*it, leaf));
    Some((record, others.take(OTHER_FIELDS).map(|(key, it)| (key.as_str(), it)).collect()))
}

/// Of a field such as `{"name": …, "address": …}`, the strings.
fn plain_text(member: &Value) -> String {
    let mut strings = Vec::new();
    each_string(member, &mut |text| strings.push(text));
    if strings.is_empty() { text_of(member).into_owned() } else { strings.join(", ") }
}

/// The middle goes, except for its addresses, which a long name must not hide.
fn abridged(text: &str) -> String {
    if text.len() <= FIELD_BYTES {
        return start_of(text, FIELD_BYTES);
    }
    let start = 0..text.floor_char_boundary(FIELD_BYTES / 2);
    let end = text.ceil_char_boundary(text.len() - FIELD_BYTES / 2)..text.len();
    let addresses = text.match_indices('@').map(|(at, _)| address_at(text, at));
    let mut hidden = addresses.filter(|it| it.end > start.end && it.start < end.start);
    let mut kept = Vec::from_iter(hidden.by_ref().take(ADDRESSES));
    let more = hidden.count();
    kept.extend([start, end]);
    kept.sort_by_key(|range| range.start);
    let (mut shown, mut until) = (String::new(), 0);
    for range in kept {
        if range.start > until {
            shown.truncate(shown.trim_end().len());
            shown += " … ";
        }
        let piece = one_line(text.get(range.start.max(until)..range.end).unwrap_or_default());
        shown += if range.start > until { piece.trim_start() } else { &piece };
        until = until.max(range.end);
    }
    let more = if more > 0 { format!(" (and up to {more} more with an @)") } else { String::new() };
    format!("{}{more}", shown.trim())
}

/// The word around the `@` at this offset.
fn address_at(text: &str, at: usize) -> Range<usize> {
    let before = text.get(text.ceil_char_boundary(at.saturating_sub(ADDRESS_BYTES))..at);
    let after = text.get(at..text.floor_char_boundary(at + 1 + ADDRESS_BYTES));
    let before = before.and_then(|it| it.rsplit(char::is_whitespace).next()).unwrap_or_default();
    let after = after.and_then(|it| it.split(char::is_whitespace).next()).unwrap_or_default();
    at - before.len()..at + after.len()
}

fn one_line(text: &str) -> String {
    text.replace("\r\n", " ").replace(['\n', '\t'], " ")
}

fn around(hit: &Hit<'_>, needle: &str) -> Field {
    let (before, after) = beside(hit, needle);
    excerpt(before, needle, after, one_line)
}

/// In plain text, a blank line ends a record.
fn passage(hit: &Hit<'_>, needle: &str) -> Field {
    let (before, after) = beside(hit, needle);
    let before = before.rsplit("\n\n").next().unwrap_or_default();
    excerpt(before, needle, after.split("\n\n").next().unwrap_or_default(), str::to_owned)
}

fn beside<'a>(hit: &'a Hit<'_>, needle: &str) -> (&'a str, &'a str) {
    let after = hit.text.get(hit.offset + needle.len()..).unwrap_or_default();
    (hit.text.get(..hit.offset).unwrap_or_default(), after)
}

fn excerpt(before: &str, found: &str, after: &str, tidy: fn(&str) -> String) -> Field {
    let start = before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES));
    let near = before.get(start..).unwrap_or_default().trim_start();
    let mut text = format!("{}{}", if start > 0 { "… " } else { "" }, tidy(near));
    let from = text.len();
    text += &if found.len() > FOUND_BYTES { start_of(found, FOUND_BYTES) } else { tidy(found) };
    if after.trim().is_empty() {
        text.truncate(text.trim_end().len().max(from));
    }
    let highlight = Some(from..text.len());
    let near = after.get(..after.floor_char_boundary(CONTEXT_BYTES)).unwrap_or_default();
    text += tidy(near).trim_end();
    if near.len() < after.trim_end().len() {
        text += " …";
    }
    Field { name: None, text, highlight }
}
