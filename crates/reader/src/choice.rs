//! Picks the one of the agent's choices that the input writes nearest to the question's words.

use crate::ballot::{Ballot, Candidate, Near};
use crate::fields::Fields;
use crate::lines::sentences;
use crate::vocabulary::NEGATIONS;
use crate::{Found, boolean};
use permit_search::terms;
use std::collections::HashMap;

/// A longer choice is found only where it is a whole value.
const CHOICE_TERMS: usize = 12;
const CHOICE_BYTES: usize = 256;
/// How many words back a negation reaches, as in "not yet paid".
const NEGATION_REACH: usize = 2;
/// For a choice that is all of a value, and not a word in prose.
const IS_WHOLE: u32 = 2;

pub(crate) fn find(fields: &Fields<'_>, choices: &[String]) -> Result<Found, String> {
    if let [one, other] = choices
        && let (Some(first), Some(second)) = (boolean::flag(one), boolean::flag(other))
        && first != second
    {
        let found = boolean::find(fields)?;
        let chosen = if found.value == first { one } else { other };
        return Ok(Found { value: chosen.as_str().into(), ..found });
    }
    let exact: HashMap<_, _> = choices.iter().map(|choice| (choice.as_str(), choice)).collect();
    let phrases = Phrases::of(choices);
    let mut ballot = Ballot::default();
    for field in &fields.all {
        let mut cast = |sentence, bonus, candidate| {
            let near = Near { sentence, ..Near::whole(field) };
            if let Some(score) = near.score(fields, field) {
                ballot.cast(score + bonus, field.block, candidate);
            }
        };
        if let Some(choice) = exact.get(field.text.trim()) {
            cast(0, IS_WHOLE, Ok(choice.as_str().into()));
            continue;
        }
        for sentence in sentences(&field.text) {
            let (words, in_sentence) = (terms(sentence), fields.question.matches(sentence).same);
            for (phrase, candidate) in phrases.within(&words) {
                let is_whole = phrase.len() == words.len() && sentence.len() == field.text.len();
                cast(in_sentence, IS_WHOLE * u32::from(is_whole), candidate.clone());
            }
        }
    }
    ballot.winner(fields, "choice")
}

/// The choices by their terms.
struct Phrases {
    choices: HashMap<Vec<String>, Candidate>,
    /// The most terms in a choice that starts with this one.
    longest: HashMap<String, usize>,
}

impl Phrases {
    fn of(choices: &[String]) -> Self {
        let mut phrases = Self { choices: HashMap::new(), longest: HashMap::new() };
        for choice in choices {
            let words = terms(choice);
            let Some(first) = words
                .first()
                .filter(|_| words.len() <= CHOICE_TERMS && choice.len() <= CHOICE_BYTES)
            else {
                continue;
            };
            let longest = phrases.longest.entry(first.clone()).or_default();
            *longest = words.len().max(*longest);
            let candidate = Ok(choice.as_str().into());
            let known = phrases.choices.entry(words).or_insert(candidate.clone());
            if *known != candidate {
                *known = Err("two of the choices differ only in case or punctuation");
            }
        }
        phrases
    }

    /// The longest choice at each place, unless it is negated.
    fn within<'a>(&'a self, words: &'a [String]) -> Vec<(&'a [String], &'a Candidate)> {
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(word) = words.get(at) {
            let longest = self.longest.get(word).copied().unwrap_or(0);
            let phrases = (1..=longest).rev().filter_map(|length| words.get(at..at + length));
            let hit = phrases.filter_map(|phrase| Some((phrase, self.choices.get(phrase)?))).next();
            let before = words.get(at.saturating_sub(NEGATION_REACH)..at).unwrap_or_default();
            let is_negated = || before.iter().any(|word| NEGATIONS.contains(&word.as_str()));
            at += hit.map_or(1, |(phrase, _)| phrase.len());
            found.extend(hit.filter(|_| !is_negated()));
        }
        found
    }
}
