//! The question's words, and which of them a text holds.

use crate::vocabulary::{GENERAL, NEGATIONS, OCCURS, RANKS, ROLES, Role};
use permit_kernel::{Kind, Query};
use permit_search::{QUERY_TERMS, each_term, is_common, query_terms, terms};
use rust_stemmers::{Algorithm, Stemmer};
use std::collections::{BTreeMap, BTreeSet};

/// A set of the question's words, one bit for each, in their order.
pub(crate) type Words = u32;
const _: () = assert!(QUERY_TERMS <= Words::BITS as usize);

#[derive(Default, Clone, Copy)]
pub(crate) struct Matches {
    pub same: Words,
    /// The words for which the text has another word.
    pub related: Words,
    /// Whether the text says anything that the question does not.
    pub more: bool,
}

impl Matches {
    pub fn any(self) -> Words {
        self.same | self.related
    }
}

pub(crate) struct Question<'a> {
    pub query: &'a Query,
    pub terms: Vec<String>,
    /// The words that tell candidates apart.
    pub telling: Words,
    /// Names and codes, and words of rank: an answer must stand near each.
    pub required: Words,
    pub money: Words,
    pub negated: bool,
    /// Whether it asks if some words occur.
    pub asks_presence: bool,
    /// Whether it starts with "how many".
    pub asks_count: bool,
    roles: Vec<(Words, &'static Role)>,
    stems: BTreeMap<String, Matches>,
    stemmer: Stemmer,
}

impl<'a> Question<'a> {
    pub fn of(query: &'a Query) -> Self {
        let written = terms(&query.question);
        let start: Vec<_> = written.iter().take(2).map(String::as_str).collect();
        let mut question = Self {
            query,
            terms: wanted_terms(query, &written),
            telling: 0,
            required: 0,
            money: 0,
            negated: written.iter().any(|term| NEGATIONS.contains(&term.as_str())),
            asks_presence: matches!(start.as_slice(), ["is" | "are", "there"]),
            asks_count: start == ["how", "many"],
            roles: Vec::new(),
            stems: BTreeMap::new(),
            stemmer: Stemmer::create(Algorithm::English),
        };
        let names = names(&query.question);
        for (place, term) in question.terms.clone().iter().enumerate() {
            question.learn(1 << place, term, names.contains(term));
        }
        question
    }

    fn learn(&mut self, word: Words, term: &str, is_name: bool) {
        let stem = self.stemmer.stem(term).into_owned();
        let among = |words: &[&str]| words.iter().any(|other| self.stemmer.stem(other) == stem);
        self.asks_presence |= among(OCCURS);
        // "Received" and "receiver" share a stem, but not a role.
        let role = ROLES.iter().find(|role| role.asked.contains(&term));
        let role = role.or_else(|| ROLES.iter().find(|role| among(role.asked)));
        if !among(GENERAL) && !among(OCCURS) {
            self.telling |= word;
            if role.is_none() && (is_name || RANKS.contains(&term)) {
                self.required |= word;
            }
        }
        self.stems.entry(stem).or_default().same |= word;
        if let Some(role) = role {
            self.roles.push((word, role));
            self.money |= if role.is_money { word } else { 0 };
            for label in role.labelled {
                self.stems.entry(self.stemmer.stem(label).into_owned()).or_default().related |=
                    word;
            }
        }
    }

    /// The words that a value of this kind must be labelled with.
    pub fn binding(&self, kind: Kind) -> Words {
        let binds = self.roles.iter().filter(|(_, role)| role.binds == Some(kind));
        binds.fold(0, |words, (word, _)| words | word)
    }

    /// Those of the question's words that are among `terms`, or are forms of them.
    pub fn words(&self, terms: &[&str]) -> Words {
        terms.iter().fold(0, |words, term| words | self.matches(term).same)
    }

    /// The terms of `words`, for an error.
    pub fn spell(&self, words: Words) -> String {
        let terms = self.terms.iter().enumerate().filter(|(place, _)| words >> place & 1 == 1);
        terms.map(|(_, term)| format!("\"{term}\"")).collect::<Vec<_>>().join(", ")
    }

    pub fn matches(&self, text: &str) -> Matches {
        let (mut found, mut after_reply) = (Matches::default(), false);
        each_term(text, |term| {
            // "Reply-To" does not name a recipient.
            if std::mem::replace(&mut after_reply, term == "reply") && term == "to" {
                return;
            }
            match self.look_up(term) {
                Some(known) => {
                    found.same |= known.same;
                    found.related |= known.related;
                }
                None => found.more = found.more || !is_common(term),
            }
        });
        found
    }

    /// Like [`Self::matches`], but `dueDate` is two words as well as one.
    pub fn matches_label(&self, label: &str) -> Matches {
        let mut spaced = String::new();
        for c in label.chars() {
            if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
                spaced.push(' ');
            }
            spaced.push(c);
        }
        let parts = self.matches(&spaced);
        let whole = if spaced.len() > label.len() { self.matches(label).same } else { 0 };
        Matches { same: parts.same | whole, ..parts }
    }

    fn look_up(&self, term: &str) -> Option<&Matches> {
        if !term.is_ascii() {
            return self.stems.get(term).or_else(|| self.stems.get(&*self.stemmer.stem(term)));
        }
        // Stemming is slow, and a word starts with all but the last letter of its stem.
        let may_be = |stem: &String| {
            stem.as_bytes()
                .split_last()
                .is_some_and(|(_, start)| term.as_bytes().starts_with(start))
                && stem.as_bytes().first() == term.as_bytes().first()
        };
        self.stems.keys().any(may_be).then(|| self.stems.get(&*self.stemmer.stem(term)))?
    }
}

/// The words to look for. "From" and "to" are among them where they ask for a mail's parties.
fn wanted_terms(query: &Query, written: &[String]) -> Vec<String> {
    let has = |word: &str| written.iter().any(|term| term == word);
    let of_people = has("who") || has("whom") || query.wanted() == Some(Kind::Email);
    let heads = |word: &str| {
        let rest = written.iter().skip_while(|term| *term != word).map(String::as_str);
        matches!(
            rest.take(2).collect::<Vec<_>>().as_slice(),
            [_] | [_, "address" | "addresses" | "field" | "header" | "whom" | "line"]
        )
    };
    let says = |pair: [&str; 2]| written.windows(2).any(|words| words == pair);
    // Where a thing is to be sent is not in the headers of the mail that asks for it.
    let is_errand = says(["be", "sent"]);
    let party = match () {
        () if is_errand => None,
        () if has("reply") || has("sender") || has("recipient") => None,
        () if heads("to") && (of_people || has("sent") || written.len() < 3) => Some("recipient"),
        () if heads("from") || (of_people && has("sent")) => Some("sender"),
        () => None,
    };
    let mut wanted = query_terms(&query.question);
    wanted.retain(|term| {
        (!is_common(term) || term == "where") && !((is_errand || party.is_some()) && term == "sent")
    });
    // A question that lists the choices favours none of them.
    let listed: BTreeSet<_> = query.choices.iter().flat_map(|choice| terms(choice)).collect();
    wanted.retain(|term| !listed.contains(term));
    wanted.splice(0..0, party.map(String::from));
    wanted.truncate(QUERY_TERMS);
    wanted
}

/// The terms that are capitalised within a sentence, or that hold a digit.
fn names(question: &str) -> Vec<String> {
    let (mut names, mut starts_sentence) = (Vec::new(), true);
    for word in question.split_whitespace() {
        let bare = word.trim_start_matches(|c: char| !c.is_alphanumeric());
        let is_capitalised =
            bare.starts_with(char::is_uppercase) && bare.contains(char::is_lowercase);
        let is_code = bare.is_ascii() && bare.contains(|c: char| c.is_ascii_digit() || c == '@');
        let is_possessive = bare.ends_with("'s") || bare.ends_with("’s");
        if is_code || (is_capitalised && (is_possessive || !starts_sentence)) {
            names.extend(terms(bare));
        }
        starts_sentence = word.ends_with(['.', '?', '!', ':']);
    }
    names
}
