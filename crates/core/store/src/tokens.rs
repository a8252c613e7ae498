//! What the indexes know a block or a pane by. All of it is a hint: a match is checked after.
//!
//! Tokens for exact look-ups start with `_`, which no search term holds.

use crate::row::{Row, Table};
use permit_base::crypto::{sha256, sha256_of_parts};
use permit_kernel::json::each_string;
use permit_kernel::{Content, Datum, Label, Origin, Payload, Request, Scope, words};
use std::collections::BTreeSet;

/// Enough words of a value to narrow its blocks down.
const PHRASE_WORDS: usize = 64;

pub(crate) fn of_readable(label: &Label, datum: &Datum) -> String {
    let mut tokens = permit_search::stems(&datum.text);
    if label.argument().is_some() {
        tokens = tokens.iter().map(|stem| of_kept_stem(stem)).collect();
    }
    match label {
        Label::Typed => tokens.extend(words::cores(&datum.text).map(of_word)),
        Label::Confirmed(scope) => tokens.push(of_confirmed(scope, datum)),
    }
    tokens.join(" ")
}

/// Kept values have terms of their own, so that they neither crowd out facts nor shift their ranks.
pub(crate) fn of_kept_stem(stem: &str) -> String {
    token::<6>(sha256(stem.as_bytes()))
}

pub(crate) fn of_untrusted(origin: &Origin, payload: &Payload) -> Option<String> {
    if origin.repeats_others() {
        return None;
    }
    let mut terms = BTreeSet::new();
    add_terms(&payload.datum.text, &mut terms);
    add_terms(&payload.about, &mut terms);
    // In JSON text, an escape hides a word or sticks to the next one.
    for document in payload.documents() {
        each_string(&document, &mut |text| add_terms(text, &mut terms));
    }
    let stems = BTreeSet::from_iter(terms.iter().map(|term| permit_search::stem(term)));
    Some(Vec::from_iter(stems).join(" "))
}

fn add_terms(text: &str, terms: &mut BTreeSet<String>) {
    permit_search::each_term(text, |term| {
        if !terms.contains(term) {
            terms.insert(term.to_owned());
        }
    });
}

/// A phrase that every typed block holds of which `value` is a typed value.
pub(crate) fn of_typed_value(value: &str) -> String {
    Vec::from_iter(words::cores(value).take(PHRASE_WORDS).map(of_word)).join(" ")
}

/// A phrase that every block with this label and these bytes holds.
pub(crate) fn of_exact(label: &Label, datum: &Datum) -> String {
    match label {
        Label::Typed => of_typed_value(&datum.text),
        Label::Confirmed(scope) => of_confirmed(scope, datum),
    }
}

fn of_confirmed(scope: &Scope, datum: &Datum) -> String {
    let parts = [scope.name(), datum.json_type.name(), &datum.text];
    let keys = scope.argument().into_iter().flat_map(|argument| &argument.0).map(String::as_str);
    token::<8>(sha256_of_parts(parts.into_iter().chain(keys).map(str::as_bytes)))
}

/// What a pane or a memo is looked up by.
pub(crate) fn of_event(row: &Row, content: &Content) -> Option<String> {
    match (content, row.place.table) {
        (Content::Pane(pane), _) => Some(of_request(&pane.request)),
        (_, Table::Events) => row.content.as_ref()?.about.as_deref().map(of_memo),
        _ => None,
    }
}

pub(crate) fn of_request(request: &Request) -> String {
    token::<8>(sha256(&serde_json::to_vec(request).unwrap_or_default()))
}

pub(crate) fn of_memo(key: &str) -> String {
    token::<16>(sha256(key.as_bytes()))
}

fn of_word(core: &str) -> String {
    token::<5>(sha256(core.as_bytes()))
}

fn token<const BYTES: usize>(hash: [u8; 32]) -> String {
    format!("_{}", hex::encode(hash.first_chunk::<BYTES>().unwrap_or(&[0; BYTES])))
}
