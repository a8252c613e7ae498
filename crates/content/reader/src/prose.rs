//! What a sentence says of a value in it.

use crate::language::has_foreign_negation;
use crate::numbers::is_currency;
use crate::question::{Matches, Question};
use crate::vocabulary::{CHANGES, HEDGES, LINKS, NEGATIONS, OUTDATED, PERIODS, SUPPOSING};
use permit_search::{each_term, is_common, terms};

/// How many words before a value may be attached to it.
const WORDS_BEFORE: usize = 8;

pub(crate) fn has(text: &str, words: &[&str]) -> bool {
    let mut found = false;
    each_term(text, |term| found |= words.contains(&term));
    found
}

/// The last `count` words of `text`.
pub(crate) fn last_words(text: &str, count: usize) -> &str {
    let start = text.trim_end().rmatch_indices(char::is_whitespace).nth(count.saturating_sub(1));
    start.and_then(|(at, _)| text.get(at..)).unwrap_or(text)
}

/// The question's words that lead up to a value with only small words between, as "total" does in
/// "the total is 5", and does not in "the total for room 5".
pub(crate) fn attached_before(question: &Question<'_>, lead: &str) -> Matches {
    let words = last_words(lead, WORDS_BEFORE);
    let words = words.rsplit([';', '|']).next().unwrap_or(words);
    let mut found = Matches::default();
    for term in terms(words).iter().rev() {
        let known = question.look_up(term).copied().unwrap_or_default();
        let is_small = is_common(term) || LINKS.contains(&term.as_str()) || is_currency(term);
        if known.any() == 0 && !is_small {
            break;
        }
        found = found.and(known);
    }
    Matches { same: found.same & question.matches(words).same, ..found }
}

/// The words that name what a number counts: "chairs" in "3 chairs" and "3 new chairs".
pub(crate) fn attached_after(question: &Question<'_>, trail: &str) -> Matches {
    // In "Tax: 5 Total: 45" the word after a number is the next one's label.
    let is_label = trail.get(clause(trail).len()..).is_some_and(|rest| rest.starts_with(':'));
    let words = if is_label { "" } else { clause(trail) }
        .split_whitespace()
        .filter(|word| !is_currency(word))
        .take(2);
    let words = words.take_while(|word| !is_common(&word.to_lowercase()));
    Matches {
        same: words.fold(0, |all, word| all | question.matches(word).same),
        ..Matches::default()
    }
}

/// The start of `trail`, up to where it goes on to something else.
pub(crate) fn clause(trail: &str) -> &str {
    let clause = trail.split([',', ';', '(', '，', ':']).next().unwrap_or_default();
    let end = [" and ", " or ", " but "].iter().filter_map(|word| clause.find(word)).min();
    end.and_then(|end| clause.get(..end)).unwrap_or(clause)
}

/// Whether the words around a value deny it, or say that it no longer holds.
pub(crate) fn is_denied(question: &Question<'_>, lead: &str, trail: &str) -> bool {
    if has_foreign_negation(lead) || has_foreign_negation(trail) {
        return true;
    }
    let lead = lead.rsplit([',', ';']).next().unwrap_or(lead);
    let lead = lead.rsplit(" but ").next().unwrap_or(lead).to_lowercase();
    // These limit a value, or name it.
    let lead = ["no later", "not later", "no.", "no:"]
        .iter()
        .fold(lead, |it, words| it.replace(words, ""));
    let trail = clause(trail);
    let is_outdated = |word: &&str| !question.has(&[word]) && has(&lead, &[word]);
    has(&lead, NEGATIONS)
        || OUTDATED.iter().any(is_outdated)
        || (trail.trim_start().starts_with(['i', 'w', 'h'])
            && (has(trail, NEGATIONS) || has(trail, &["cancelled", "canceled"])))
}

/// Whether it says that something is not so, or not there: "no nuts", "0 errors", "nut-free".
pub(crate) fn denies(text: &str) -> bool {
    let is_zero = |word: &str| word.trim_start_matches('(') == "0";
    has(text, NEGATIONS)
        || has(text, &["zero", "free", "nothing", "nobody", "neither", "nor", "lacks", "lack"])
        || text.split_whitespace().any(is_zero)
        || has_foreign_negation(text)
}

/// Whether the sentence gives a value only for some case, and the question is not about one. A fee
/// is always for some case.
pub(crate) fn is_conditional(question: &Question<'_>, sentence: &str) -> bool {
    has(sentence, SUPPOSING) && !question.has(&["if", "fee", "penalty"])
}

/// Whether the number between these is only a limit: "up to $500", "$500+".
pub(crate) fn is_bound(lead: &str, trail: &str) -> bool {
    let mut words = terms(last_words(lead, 3));
    words.retain(|word| !is_currency(word));
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    trail.starts_with('+')
        || matches!(
            words.as_slice(),
            [.., "up", "to"] | [.., "at", "least" | "most"] | [.., "more" | "less", "than"]
        )
}

/// Whether the date after `lead` is only where a period starts or ends: "30 days after".
pub(crate) fn is_offset(lead: &str) -> bool {
    let words = terms(last_words(lead, WORDS_BEFORE));
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let is_period = |word: &str| PERIODS.contains(&word.trim_end_matches('s'));
    let is_from = |pair: &[&str]| matches!(pair, [unit, "after" | "before" | "from" | "following" | "prior"] if is_period(unit));
    words.windows(2).any(is_from) || matches!(words.as_slice(), [.., unit, "of"] if is_period(unit))
}

/// Whether a sentence with several values may replace one by another.
pub(crate) fn tells_of_change(sentence: &str) -> bool {
    has(sentence, CHANGES)
}

/// Whether a sentence states something, and does not ask, suppose or take it back.
pub(crate) fn is_statement(sentence: &str) -> bool {
    !sentence.contains(['?', '？']) && !has(sentence, HEDGES) && !has(sentence, OUTDATED)
}
