//! Picks the one of the agent's choices that the input writes nearest to the question's words.

use crate::fields::{Class, Fields};
use crate::lines::sentences;
use crate::prose::is_statement;
use crate::question::Words;
use crate::ranking::{Candidate, Fit, Near, Ranking, Reach};
use crate::vocabulary::NEGATIONS;
use crate::{Found, boolean, language};
use permit_search::terms;
use std::collections::HashMap;

/// A longer choice is found only where it is a whole value.
const CHOICE_TERMS: usize = 12;
const CHOICE_BYTES: usize = 256;
/// How many words back a negation reaches, as in "not yet been paid".
const NEGATION_REACH: usize = 3;
const NEARLY: &[&str] = &["far", "almost", "nearly", "hardly", "partly", "partially"];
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
    let question = fields.question;
    // One sentence, or one value, is about nothing but what is asked.
    let is_all = matches!(fields.all.as_slice(), [field]
        if !field.has_label() && !question.query.from.is_empty() && sentences(&field.text).count() == 1);
    let mut ranking = Ranking::default();
    for field in &fields.all {
        let mut cast = |sentence: Words, is_whole: bool, candidate| {
            let near = Near { sentence, ..Near::whole(fields, field) };
            let is_asked = match question.head {
                _ if is_whole && near.titled() & question.telling & !question.records != 0 => true,
                0 => (is_whole && field.class == Class::Other) || sentence & question.telling != 0,
                // In "Is the invoice paid or overdue?" the head is the record.
                head if head & question.records != 0 && is_whole => field.class == Class::Other,
                head => head & (near.titled() | sentence) != 0,
            };
            let fit = match is_all {
                true => Some(Fit { reach: Reach::Close, score: 0 }),
                false => near.fit(fields, field).filter(|_| is_asked),
            };
            if let Some(Fit { reach, score }) = fit {
                let score = score + IS_WHOLE * u32::from(is_whole);
                ranking.add(Fit { reach, score }, fields, field, candidate);
            }
        };
        if let Some(choice) = exact.get(field.text.trim()) {
            cast(0, true, Ok(choice.as_str().into()));
            continue;
        }
        for sentence in sentences(&field.text).filter(|sentence| is_statement(sentence)) {
            let words = terms(sentence);
            let in_sentence = question.matches(sentence).same;
            let found = phrases.within(&words);
            let is_read = found.first().is_some_and(|first| is_read(fields, sentence, first));
            for (phrase, candidate) in found {
                let is_whole = phrase.len() == words.len() && sentence.len() == field.text.len();
                // "Partly paid" is not "paid".
                let is_part = !is_whole && field.class == Class::Other;
                let candidate = match () {
                    () if is_part => Err("the value says more than any of the choices"),
                    () if !is_whole && !is_read => {
                        Err("the sentence is not plain English, and may deny the choice")
                    }
                    () => candidate.clone(),
                };
                cast(in_sentence, is_whole, candidate);
            }
        }
    }
    ranking.winner(fields, "choice")
}

/// Whether a negation of the choice would have been seen in this sentence.
fn is_read(
    fields: &Fields<'_>,
    sentence: &str,
    (phrase, choice): &(&[String], &Candidate),
) -> bool {
    let choice = choice.as_ref().ok().and_then(|choice| choice.as_str()).unwrap_or_default();
    !language::has_foreign_negation(&sentence.replace(choice, ""))
        && (language::is_understood(fields.question, sentence, phrase)
            || language::is_han_or_kana(sentence))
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
        let mut found = Vec::new();
        let mut at = 0;
        while let Some(word) = words.get(at) {
            let longest = self.longest.get(word).copied().unwrap_or(0);
            let phrases = (1..=longest).rev().filter_map(|length| words.get(at..at + length));
            let hit = phrases.filter_map(|phrase| Some((phrase, self.choices.get(phrase)?))).next();
            let before = words.get(at.saturating_sub(NEGATION_REACH)..at).unwrap_or_default();
            let clause = before.iter().rev().take_while(|word| *word != "but");
            let is_negated = || clause.clone().any(|word| NEGATIONS.contains(&word.as_str()));
            at += hit.map_or(1, |(phrase, _)| phrase.len());
            // "0 errors", "error-free" and "far from paid".
            let is_absent = before.last().is_some_and(|word| word == "0" || word == "zero")
                || before.iter().any(|word| NEARLY.contains(&word.as_str()))
                || words.get(at).is_some_and(|word| word == "free");
            found.extend(hit.filter(|_| !is_absent && !is_negated()));
        }
        found
    }
}
