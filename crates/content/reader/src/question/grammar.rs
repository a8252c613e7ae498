//! What the order of a question's words says: what is asked for, and of which record.

use crate::vocabulary::{ALSO_NOUNS, FILLERS, FORMS, MAILS, NEGATIONS, RECORDS, ROLES};
use permit_kernel::{Kind, Query};
use permit_search::{QUERY_TERMS, is_common, query_terms, terms};
use std::collections::BTreeSet;

/// A question with this many terms is declined, unless it goes with a path.
const WRITTEN_TERMS: usize = 256;

/// A question's terms, in order.
pub(super) struct Wording<'a> {
    query: &'a Query,
    pub written: Vec<String>,
}

impl<'a> Wording<'a> {
    pub fn of(query: &'a Query) -> Self {
        let mut written = terms(&query.question);
        written.truncate(WRITTEN_TERMS);
        // "In my calendar" says where to look, and not which record.
        let is_place = |words: &[String]| match words {
            [lead, owner, place] => {
                is(lead, &["in", "on"]) && is(owner, &["my", "the"]) && place == "calendar"
            }
            _ => false,
        };
        if let Some(at) = written.windows(3).position(is_place) {
            written.drain(at..at + 3);
        }
        Self { query, written }
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.written.iter().any(|term| is(term, words))
    }

    /// Whether one of `first` is directly followed by one of `second`.
    pub fn says(&self, first: &[&str], second: &[&str]) -> bool {
        self.written.windows(2).any(|pair| matches!(pair, [a, b] if is(a, first) && is(b, second)))
    }

    pub fn opens_with(&self, words: &[&str]) -> bool {
        self.written.first().is_some_and(|term| is(term, words))
    }

    /// Whether a word that may be a filler narrows the noun after it. "Full text" narrows nothing.
    pub fn is_noun(&self, term: &str) -> bool {
        let nouns = ROLES.iter().chain(FORMS).filter(|role| !role.asked.contains(&"text"));
        is(term, ALSO_NOUNS)
            && (self.says(&[term], &["fee", "size"])
                || nouns.into_iter().any(|role| self.says(&[term], role.asked)))
    }

    /// Whether it wants a yes or a no.
    pub fn is_closed(&self) -> bool {
        self.opens_with(&["is", "are", "was", "were", "does", "did", "has", "have", "am"])
    }

    /// The words to look for, with one for what the question asks and does not name: "sender" for
    /// "Who is it from?", or "when" for a date.
    pub fn wanted_terms(&self) -> Vec<String> {
        let kind = self.query.wanted();
        let is_text = matches!(kind, None | Some(Kind::Text));
        let asks_when = kind == Some(Kind::Date) || (is_text && self.opens_with(&["when"]));
        let asks_date = asks_when || self.has(&["date", "time", "day"]);
        let mut wanted = query_terms(&self.query.question);
        // A question that lists the choices favours none of them.
        let listed: BTreeSet<_> = self.query.choices.iter().flat_map(|it| terms(it)).collect();
        wanted.retain(|term| {
            let is_wanted = match term.as_str() {
                "where" => is_text,
                "sent" | "received" => asks_date,
                "wrote" => self.opens_with(&["who"]),
                "calendar" => self.has(&["calendar"]),
                "contain" | "contains" | "include" | "includes" => !self.asks_presence(),
                _ => !is_common(term),
            };
            is_wanted && !listed.contains(term)
        });
        for term in &mut wanted {
            // An amount that is due is owed.
            if term == "due" && !asks_date && self.asks_for_money() {
                *term = "owe".into();
            }
            // The id of a message is the one that its server takes, and not its Message-ID.
            if is(term, &["message", "messages"])
                && self.says(&["id", "ids"], &["of", "for"])
                && !self.says(&["message"], &["id", "ids"])
            {
                *term = "email".into();
            }
        }
        let form = match kind {
            Some(Kind::Email) => Some("address"),
            Some(Kind::Url) => Some("url"),
            _ => asks_when.then_some("when"),
        };
        let implied = self.party().into_iter().chain(form).map(String::from);
        let implied: Vec<_> = implied.filter(|term| !wanted.contains(term)).collect();
        wanted.splice(0..0, implied);
        wanted
    }

    /// "Bo" and "owe" in "How much does Bo Ruiz owe?". The subject is a name, "I" or "we".
    pub fn subject_and_verb(&self, is_name: impl Fn(&str) -> bool) -> Option<(&str, &str)> {
        let words = self.written.iter().map(String::as_str);
        let mut rest = words.skip_while(|term| !is(term, &["do", "does", "did"])).skip(1);
        let subject = rest.next().filter(|term| is_name(term) || is(term, &["i", "we"]))?;
        Some((subject, rest.find(|term| !is_name(term))?))
    }

    pub fn is_too_long(&self) -> bool {
        let words: BTreeSet<_> = self.written.iter().filter(|term| !is_common(term)).collect();
        self.written.len() >= WRITTEN_TERMS - 3
            || words.iter().filter(|term| !is_unspaced(term)).count() > QUERY_TERMS - 2
    }

    /// The first noun phrase, which names what is asked for. "What does Bo like?" has none.
    pub fn first_phrase(&self) -> &[String] {
        let is_padding =
            |term: &&String| is_common(term) || (is(term, FILLERS) && !self.is_noun(term));
        let start = self.written.iter().take_while(is_padding).count();
        let (opening, rest) = self.written.split_at_checked(start).unwrap_or_default();
        if opening.iter().any(|term| is(term, &["do", "does", "did", "about", "of"])) {
            return &[];
        }
        let is_counted = |term: &String| is(term, &["number", "count", "total"]);
        let skipped = rest.iter().take_while(|term| is_counted(term)).count();
        let rest = match rest.get(skipped..) {
            Some([of, counted @ ..]) if of == "of" && self.asks_count() => counted,
            _ => rest,
        };
        let length = rest.iter().take_while(|term| !is_common(term) || *term == "s").count();
        // "Files modified in May" lists files.
        let is_plural =
            |term: &String| term.len() > 2 && term.ends_with('s') && !term.ends_with("ss");
        let is_list = self.query.wanted() == Some(Kind::List) || self.asks_count();
        let plural = rest.iter().take(length).rposition(is_plural).filter(|_| is_list);
        rest.get(..plural.map_or(length, |at| at + 1)).unwrap_or_default()
    }

    /// "How many …", or "the number of mails".
    pub fn asks_count(&self) -> bool {
        let is_plural = |term: &String| term.ends_with('s') && !is_common(term);
        let rest = self.written.iter().skip_while(|term| is_common(term) || *term == "total");
        self.says(&["how"], &["many"])
            || match rest.take(4).collect::<Vec<_>>().as_slice() {
                [number, of, rest @ ..] if is(number, &["number", "count"]) && *of == "of" => {
                    rest.iter().any(|term| is_plural(term))
                }
                [count, _, ..] => *count == "count",
                _ => false,
            }
    }

    /// "Is there …", or "Does it contain …". "Does the price include tax?" asks more.
    pub fn asks_presence(&self) -> bool {
        (self.opens_with(&["is", "are"]) && self.says(&["is", "are"], &["there"]))
            || self.says(&["it", "text", "mail", "email", "message"], &["contain", "include"])
    }

    /// "The total of the invoices", unlike "the total of the invoice".
    pub fn asks_for_several(&self) -> bool {
        let is_record = |term: &str| RECORDS.iter().any(|(names, _)| names.contains(&term));
        let mut singulars = self.written.iter().filter_map(|term| term.strip_suffix('s'));
        self.has(&["all", "both", "each", "every"]) || singulars.any(is_record)
    }

    pub fn is_negated(&self) -> bool {
        let question = unquoted(&self.query.question).to_lowercase();
        question.split_whitespace().any(|word| {
            let bare = word.trim_matches(['?', ',', '!']);
            (bare != "t" && NEGATIONS.contains(&bare))
                || ["n't", "n’t"].iter().any(|ending| bare.ends_with(ending))
        })
    }

    /// The words that name whom a mail is from: "from Ana", "Ana's mail", "did Ana send".
    pub fn senders(&self) -> Vec<&String> {
        let mut found = self.after(|_, word| is(word, &["from", "by"]));
        for (at, term) in self.written.iter().enumerate() {
            let rest = self.written.get(at + 1..).unwrap_or_default();
            let is_sender = match rest {
                // "Ana's email" may be her address.
                [s, mail, rest @ ..] if s == "s" && is(mail, MAILS) => {
                    rest.first().is_none_or(|next| next != "address")
                        && !self.first_phrase().ends_with(std::slice::from_ref(mail))
                }
                [verb, ..] => is(verb, &["sent", "wrote", "send", "write", "say"]),
                [] => false,
            };
            found.extend(is_sender.then_some(term));
        }
        found
    }

    /// The words that name whom a mail is to: "the mail to Bo", "sent to Bo".
    pub fn recipients(&self) -> Vec<&String> {
        let is_mail = |term: &str| is(term.trim_end_matches('s'), MAILS) || term == "sent";
        self.after(|before, word| word == "to" && is_mail(before))
    }

    /// Whether it is about a mail, and not about something that is in one.
    pub fn is_about_a_mail(&self) -> bool {
        let Some(at) = self.written.iter().position(|it| is(it.trim_end_matches('s'), MAILS))
        else {
            return false;
        };
        let mut lead = self.written.iter().take(at).rev();
        lead.find(|term| is(term, &["in", "from", "to", "per", "of"])).is_none_or(|it| it == "of")
    }

    /// The words up to the next common one, after each pair of words that `leads` accepts.
    fn after(&self, leads: impl Fn(&str, &str) -> bool) -> Vec<&String> {
        let mut found = Vec::new();
        let mut is_open = false;
        let mut before = "";
        for term in &self.written {
            is_open = (is_open && !is_common(term)) || leads(before, term);
            found.extend((is_open && !is_common(term)).then_some(term));
            before = term;
        }
        found
    }

    fn asks_for_money(&self) -> bool {
        self.query.wanted() == Some(Kind::Number) || self.has(&["total", "amount", "much"])
    }

    fn party(&self) -> Option<&'static str> {
        let of_people = self.has(&["who", "whom"]) || self.query.wanted() == Some(Kind::Email);
        let heads = |word: &str| {
            let rest = self.written.iter().skip_while(|term| *term != word).map(String::as_str);
            matches!(
                rest.take(2).collect::<Vec<_>>().as_slice(),
                [_] | [_, "address" | "addresses" | "field" | "header" | "whom" | "line"]
            )
        };
        let was_sent = self.has(&["sent", "addressed"]);
        match () {
            // Where a thing is to be sent is not in the headers of the mail that asks for it.
            () if self.says(&["be"], &["sent"]) => None,
            () if self.has(&["reply", "sender", "recipient"]) => None,
            () if heads("to") && (of_people || was_sent || self.written.len() < 3) => {
                Some("recipient")
            }
            () if heads("from") || (of_people && was_sent) => Some("sender"),
            () => None,
        }
    }
}

fn is(term: &str, words: &[&str]) -> bool {
    words.contains(&term)
}

/// Whether the term is of a script without spaces, where it may be half of two words.
pub(super) fn is_unspaced(term: &str) -> bool {
    !term.is_ascii() && terms(&term.repeat(2)).len() > 1
}

/// The question without what it has in double quotes, which is only to be searched for.
pub(super) fn unquoted(question: &str) -> String {
    question.split(['"', '“', '”']).step_by(2).collect::<Vec<_>>().join(" ")
}

/// The terms that are capitalised within a sentence, or that hold a digit.
pub(super) fn names(question: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut starts_sentence = true;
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

/// The words of several terms that only match whole: `INV-2026-04`, `a@example.com`, `plan.pdf`.
pub(super) fn codes(question: &str) -> impl Iterator<Item = String> {
    let words = question.split_whitespace().map(|word| word.trim_end_matches("'s"));
    let words = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let is_code = |word: &&str| {
        word.is_ascii()
            && word.contains(|c: char| c.is_ascii_digit() || c == '@' || c == '.')
            && terms(word).len() > 1
    };
    words.filter(is_code).map(str::to_ascii_lowercase)
}
