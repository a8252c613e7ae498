//! The question's words, and what each is for.

mod grammar;
mod matching;
mod refusal;

use crate::dates;
use crate::vocabulary::{
    CALCULATING, COMPARING, FILLERS, FORMS, MAILS, OCCURS, PRICE_PARTS, RECORDS, ROLES, Role,
    WEEKDAYS,
};
use grammar::{Wording, codes, is_unspaced, names, unquoted};
use jiff::tz::TimeZone;
pub(crate) use matching::{Matches, spaced};
use permit_kernel::{Kind, Query};
use permit_search::{QUERY_TERMS, terms};
use rust_stemmers::{Algorithm, Stemmer};
use serde_json::Value;
use std::collections::BTreeMap;

/// A set of the question's words, one bit for each, in their order.
pub(crate) type Words = u32;
const _: () = assert!(QUERY_TERMS <= Words::BITS as usize);

const SAYING: &[&str] = &["say", "said", "write"];

/// A query, with its words sorted by the part that each plays.
pub(crate) struct Question<'a> {
    pub query: &'a Query,
    /// The user's, in which a time in UTC has its day.
    pub zone: &'a TimeZone,
    pub terms: Vec<String>,
    /// The words that tell candidates apart.
    pub telling: Words,
    /// Those that an answer must account for: all but the terms of scripts without spaces.
    pub needed: Words,
    /// The pairs of characters among those terms. An answer must account for one.
    pub pairs: Words,
    /// What is asked for: "subject" in "the subject of the lunch mail". If it is not `telling`, it
    /// is only a form, such as "address".
    pub head: Words,
    /// The words that prose elsewhere in a record cannot account for: "net" in "the net total".
    pub modifiers: Words,
    pub names: Words,
    /// Words for what a record is, such as "invoice".
    pub records: Words,
    pub mails: Words,
    pub money: Words,
    /// Words of order, comparison or arithmetic. Only a label can account for them.
    pub label_only: Words,
    /// The words that name whom a mail is from, and to.
    pub senders: Words,
    pub recipients: Words,
    /// The words that name a day.
    pub dated: Words,
    pub asks_count: bool,
    /// Whether it asks if something is there.
    pub asks_presence: bool,
    /// Whether it asks only if some words occur.
    pub asks_mention: bool,
    /// Whether a mail's own date could be what it asks for.
    pub takes_mail_date: bool,
    wording: Wording<'a>,
    roles: Vec<(Words, &'static Role)>,
    codes: Vec<(String, Words)>,
    dates: Vec<(Value, Words)>,
    stems: BTreeMap<String, Matches>,
    stemmer: Stemmer,
}

impl<'a> Question<'a> {
    pub fn of(query: &'a Query, zone: &'a TimeZone) -> Self {
        let wording = Wording::of(query);
        let mut wanted = wording.wanted_terms();
        wanted.truncate(QUERY_TERMS);
        let mut question = Self {
            query,
            zone,
            terms: wanted,
            telling: 0,
            needed: 0,
            pairs: 0,
            head: 0,
            modifiers: 0,
            names: 0,
            records: 0,
            mails: 0,
            money: 0,
            label_only: 0,
            senders: 0,
            recipients: 0,
            dated: 0,
            asks_count: wording.asks_count(),
            asks_presence: wording.asks_presence(),
            asks_mention: wording.asks_presence() && wording.has(&["about"]),
            takes_mail_date: wording.is_about_a_mail(),
            wording,
            roles: Vec::new(),
            codes: Vec::new(),
            dates: Vec::new(),
            stems: BTreeMap::new(),
            stemmer: Stemmer::create(Algorithm::English),
        };
        for (place, term) in question.terms.clone().iter().enumerate() {
            question.learn(1 << place, term);
        }
        question.parse();
        question
    }

    fn learn(&mut self, word: Words, term: &str) {
        let stem = self.stemmer.stem(term).into_owned();
        let among = |words: &[&str]| words.iter().any(|other| self.stemmer.stem(other) == stem);
        // "Received" and "receiver" share a stem, but not a role.
        let role = ROLES.iter().find(|role| role.asked.contains(&term));
        let role = role.or_else(|| ROLES.iter().find(|role| among(role.asked)));
        let form = FORMS.iter().find(|form| among(form.asked));
        let record = RECORDS.iter().find(|(names, _)| among(names));
        let is_mail = among(MAILS);
        let occurs = among(OCCURS);
        if form.is_none() && !is_mail && !occurs && (!among(FILLERS) || self.wording.is_noun(term))
        {
            self.telling |= word;
            match is_unspaced(term) && self.terms.len() > 1 {
                true if term.chars().nth(1).is_some() => self.pairs |= word,
                true => {}
                false => self.needed |= word,
            }
        }
        self.asks_mention |= occurs;
        self.asks_presence |= occurs;
        self.stems.entry(stem).or_default().same |= word;
        if let Some(role) = role.or(form) {
            self.roles.push((word, role));
            self.money |= if role.kind == Some(Kind::Number) { word } else { 0 };
            role.labelled.iter().for_each(|label| self.entry(label).related |= word);
        }
        if let Some((_, labels)) = record {
            self.records |= word;
            labels.iter().for_each(|label| self.entry(label).implied |= word);
        }
        // "Pay at …" gives the payment link.
        if term == "payment" && self.terms.iter().any(|term| term == "link" || term == "url") {
            self.entry("pay").same |= word;
        }
        if is_mail {
            self.mails |= word;
            MAILS.iter().for_each(|label| self.entry(label).related |= word);
            self.entry("email").same |= if term.contains("mail") { word } else { 0 };
        }
    }

    fn entry(&mut self, word: &str) -> &mut Matches {
        self.stems.entry(self.stemmer.stem(word).into_owned()).or_default()
    }

    /// Sorts the words by their place in the question.
    fn parse(&mut self) {
        let question = &self.query.question;
        let known = self.roles.iter().fold(self.records, |words, (word, _)| words | word);
        self.names = self.exactly(names(question)) & self.telling & !known;
        let ordering = terms(&unquoted(question)).into_iter().filter(|term| {
            COMPARING.contains(&term.as_str()) || CALCULATING.contains(&term.as_str())
        });
        self.label_only = self.exactly(ordering) & !self.names;
        self.senders = self.exactly(self.wording.senders()) & self.telling & !known;
        self.recipients = self.exactly(self.wording.recipients()) & self.telling & !known;
        for span in dates::spans(question, self.zone).take(QUERY_TERMS) {
            let words = self.exactly(terms(question.get(span.range).unwrap_or_default()));
            self.dated |= words;
            self.dates.extend(span.value.ok().map(|date| (date, words)));
        }
        let dated = self.dates.iter().fold(0, |all, (_, words)| all | words);
        let codes = codes(question).map(|code| (self.exactly(terms(&code)) & !dated, code));
        let codes = codes.filter(|(words, _)| *words != 0).take(QUERY_TERMS);
        self.codes = codes.map(|(words, code)| (code, words)).collect();
        let coded = self.codes.iter().fold(0, |all, (_, words)| all | words);
        (self.telling, self.needed) = (self.telling | coded, self.needed | coded);
        self.roles.retain(|(word, _)| word & coded == 0);
        self.head = self.find_head();
        let phrase = self.exactly(self.wording.first_phrase());
        if self.head & phrase != 0 {
            self.modifiers = phrase & self.needed & !(self.head | self.names | self.records);
        }
        // Somebody who is only mentioned in a record does not own its values.
        if !self.has(&["about", "regarding", "concerning"]) && !self.asks_mention {
            self.modifiers |= self.names;
        }
        // An event's notes may name a day that it is not on.
        let weekdays = self.exactly(WEEKDAYS);
        (self.modifiers, self.dated) = (self.modifiers | weekdays, self.dated | weekdays);
        let is_sent = self.words(&["sent", "received"]) != 0;
        self.takes_mail_date |= self.telling == 0 || is_sent;
    }

    fn find_head(&self) -> Words {
        let kind = self.query.wanted();
        let phrase = self.wording.first_phrase();
        let in_phrase = self.exactly(phrase);
        let of_kind = |kind| {
            let roles = self.roles(kind) & self.telling;
            let forms = self.roles(kind) & !self.telling;
            [roles & in_phrase, roles, forms].into_iter().find(|words| *words != 0).unwrap_or(0)
        };
        let roles = self.roles.iter().fold(0, |words, (word, _)| words | word);
        let parts = self.exactly(PRICE_PARTS) & in_phrase;
        let asks_price = self.money & in_phrase != 0 || (phrase.is_empty() && self.money != 0);
        let asks_who = self.wording.has(&["who", "whom"]) || in_phrase == 0;
        let sent = self.exactly(["sent", "received"]);
        match kind {
            Some(Kind::Boolean) => 0,
            None | Some(Kind::Text) if self.is_closed() => 0,
            _ if sent != 0 && self.mails != 0 => sent,
            Some(kind @ (Kind::Email | Kind::Url | Kind::Date)) => of_kind(kind),
            _ if self.wording.opens_with(&["when"]) => of_kind(Kind::Date),
            _ if self.wording.opens_with(&["where"]) => self.exactly(["where"]),
            _ if asks_who && self.words(&["sender", "recipient", "wrote"]) != 0 => {
                of_kind(Kind::Email)
            }
            _ if asks_price && parts != 0 => parts | (self.money & self.telling & in_phrase),
            _ if asks_price && !self.asks_count => of_kind(Kind::Number),
            _ if self.wording.has(SAYING) => match self.wording.has(&["about"]) {
                true => 0,
                false => self.exactly(SAYING),
            },
            _ if roles & in_phrase & self.telling != 0 => roles & in_phrase & self.telling,
            _ => {
                let nouns = self.needed & !self.names | roles | self.mails;
                let words = phrase.iter().rev().map(|term| self.exactly([term]) & nouns);
                // In "status invoice" the invoice is the record. In "Ana's email" it is not.
                let is_record = |word: &Words| word & self.records & !self.mails != 0;
                let mut words = words.filter(|word| *word != 0);
                let is_single = kind != Some(Kind::List) && !self.asks_count;
                let field = words.clone().find(|word| is_single && !is_record(word));
                field.filter(|_| kind == Some(Kind::Number)).or(words.next()).unwrap_or(0)
            }
        }
    }

    /// The words for a value of this kind.
    pub fn roles(&self, kind: Kind) -> Words {
        let of_kind = self.roles.iter().filter(|(_, role)| role.kind == Some(kind));
        of_kind.fold(0, |words, (word, _)| words | word)
    }

    /// Whether what is asked for is one of `terms`.
    pub fn asks_for(&self, terms: &[&str]) -> bool {
        self.head & self.words(terms) != 0
    }

    /// Whether one of `terms` is written in the question, common as it may be.
    pub fn has(&self, terms: &[&str]) -> bool {
        self.wording.has(terms)
    }

    /// Whether the sentence has somebody else do what is asked: "Ana owes Bo", for "How much does
    /// Bo owe?".
    pub fn has_other_subject(&self, sentence: &str) -> bool {
        let is_name = |term: &str| self.exactly([term]) & self.names != 0;
        let Some((subject, verb)) = self.wording.subject_and_verb(is_name) else { return false };
        let words = terms(sentence);
        let verb = self.words(&[verb]);
        let Some(at) = words.iter().position(|word| self.words(&[word]) & verb != 0) else {
            return false;
        };
        let (before, after) = words.split_at_checked(at).unwrap_or_default();
        match (subject, after) {
            ("i" | "we", [verb, object, ..]) => verb == "owes" || object == "you",
            _ => {
                let has_subject = |words: &[String]| words.iter().any(|word| word == subject);
                has_subject(after) && !has_subject(before)
            }
        }
    }

    /// Whether it wants a yes or a no.
    pub fn is_closed(&self) -> bool {
        self.wording.is_closed()
    }

    /// Whether it speaks of several records, as "the total of the invoices" does.
    pub fn is_of_several(&self) -> bool {
        self.wording.asks_for_several()
    }

    /// Those of the question's words that are among `terms`, or are forms of them.
    pub fn words(&self, terms: &[&str]) -> Words {
        terms.iter().filter_map(|term| self.look_up(term)).fold(0, |words, it| words | it.same)
    }

    fn exactly(&self, terms: impl IntoIterator<Item = impl AsRef<str>>) -> Words {
        let place = |term: &str| self.terms.iter().position(|own| own == term);
        terms.into_iter().filter_map(|term| place(term.as_ref())).fold(0, |all, at| all | 1 << at)
    }

    /// The terms of `words`, for an error.
    pub fn spell(&self, words: Words) -> String {
        let terms = self.terms.iter().enumerate().filter(|(place, _)| words >> place & 1 == 1);
        terms.map(|(_, term)| format!("\"{term}\"")).collect::<Vec<_>>().join(", ")
    }
}
