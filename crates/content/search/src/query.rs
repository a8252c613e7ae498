//! Chooses the terms to look up for a query.

use crate::fold::script;
use crate::split::{Shape, split};
use icu_properties::props::Script;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// The most terms that one query looks up.
pub const QUERY_TERMS: usize = 32;
/// Beyond this many characters, a longer word is no rarer.
const RARE_LENGTH: usize = 8;

/// The distinct terms to look up, in the query's order. A query has no syntax. Of too many terms,
/// those are kept that are likely to be rare, and then those nearest to either end of the query.
pub fn query_terms(query: &str) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let mut wanted = weighed(query);
    wanted.retain(|(term, _)| seen.insert(term.clone()));

    let count = wanted.len();
    let mut wanted: Vec<_> = wanted.into_iter().enumerate().collect();
    wanted.sort_by_key(|(at, (_, worth))| (Reverse(*worth), (*at).min(count - 1 - at)));
    wanted.truncate(QUERY_TERMS);
    wanted.sort_unstable_by_key(|(at, _)| *at);
    wanted.into_iter().map(|(_, (term, _))| term).collect()
}

/// Like [`query_terms`], but common words count only in a query that has no other.
pub fn keywords(query: &str) -> Vec<String> {
    let mut terms = query_terms(query);
    if !terms.iter().all(|term| is_common(term)) {
        terms.retain(|term| !is_common(term));
    }
    terms
}

/// Each term worth looking up, with a guess at how much it tells.
fn weighed(query: &str) -> Vec<(String, usize)> {
    let mut found = Vec::new();
    split(query, &mut |term, shape| found.push((term.to_owned(), shape)));

    // Backwards, the first character met in a run gives the run's length.
    let mut weighed = Vec::new();
    let mut length = 0;
    for (term, shape) in found.into_iter().rev() {
        let worth = match shape {
            Shape::Word if is_common(&term) => Some(0),
            Shape::Word => Some(1 + term.chars().count().min(RARE_LENGTH)),
            Shape::Pair => Some(RARE_LENGTH),
            Shape::Single { run } => {
                length = run.max(length);
                let is_han = term.chars().next().is_some_and(|c| script(c) == Script::Han);
                // A sentence may hold words of one Han character. A pair alone is one word.
                let worth = match length {
                    1 => Some(RARE_LENGTH),
                    2 => None,
                    _ => is_han.then_some(1),
                };
                if run == 1 {
                    length = 0;
                }
                worth
            }
        };
        weighed.extend(worth.map(|worth| (term, worth)));
    }
    weighed.reverse();
    weighed
}

/// Whether `term` is an English word that says nothing about a text's subject.
#[rustfmt::skip]
pub fn is_common(term: &str) -> bool {
    matches!(
        term,
        "a" | "about" | "an" | "and" | "any" | "are" | "as" | "at" | "be" | "been" | "but" | "by"
            | "can" | "could" | "did" | "do" | "does" | "for" | "from" | "had" | "has" | "have"
            | "he" | "her" | "his" | "how" | "i" | "if" | "in" | "is" | "it" | "its" | "me" | "my"
            | "of" | "on" | "or" | "our" | "please" | "s" | "she" | "should" | "that" | "the"
            | "their" | "them" | "there" | "these" | "they" | "this" | "those" | "to" | "us"
            | "was" | "we" | "were" | "what" | "when" | "where" | "which" | "who" | "whom"
            | "whose" | "why" | "will" | "with" | "would" | "you" | "your"
    )
}
