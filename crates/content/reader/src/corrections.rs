//! What other sentences say of a value: a reply may overrule what it quotes, and a correction what
//! came before it.

use crate::extract::Occurrence;
use crate::fields::{Class, Field, Fields};
use crate::prose::has;
use std::collections::{BTreeMap, BTreeSet};

#[rustfmt::skip]
const CORRECTIONS: &[&str] = &[
    "sorry", "mean", "meant", "correction", "corrected", "actually", "oops", "typo", "mistake",
    "rather", "instead", "revised",
];

/// A value's place among those of its kind.
#[derive(Clone, Copy)]
pub(crate) struct Mention {
    number: usize,
    /// Its record, and whether it is money. Only a like value can replace it.
    sort: (usize, bool),
}

/// The corrections and replies that have been met, by which earlier values may be overruled.
#[derive(Default)]
pub(crate) struct Corrections {
    seen: usize,
    last_corrections: BTreeMap<(usize, bool), usize>,
    /// The blocks that have a value in prose outside their quotations.
    replies: BTreeSet<usize>,
}

impl Corrections {
    /// Takes each value in turn, whether it fits the question or not.
    pub fn note(&mut self, fields: &Fields<'_>, found: &Occurrence<'_>) -> Mention {
        let field = found.field;
        self.seen += 1;
        let sort = (fields.group(field.group).record, found.span.is_money);
        if has(found.lead, CORRECTIONS) || has(field.name, CORRECTIONS) {
            self.last_corrections.insert(sort, self.seen);
            // "I mean 80" need not repeat the currency.
            self.last_corrections.insert((sort.0, true), self.seen);
        }
        if field.is_prose() && !is_quoted(field) {
            self.replies.insert(field.block);
        }
        Mention { number: self.seen, sort }
    }

    /// Why a value may no longer hold, once all have been noted.
    pub fn about(&self, field: &Field<'_>, mention: Mention) -> Option<&'static str> {
        let is_header = matches!(field.class, Class::Sender | Class::Recipient | Class::Date);
        let is_corrected =
            self.last_corrections.get(&mention.sort).is_some_and(|at| *at > mention.number);
        if is_corrected && !is_header {
            return Some("a later sentence may correct the value");
        }
        (is_quoted(field) && self.replies.contains(&field.block))
            .then_some("the value is quoted, and the reply has another")
    }
}

fn is_quoted(field: &Field<'_>) -> bool {
    field.line.starts_with('>')
}
