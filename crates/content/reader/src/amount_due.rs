//! What is still to be paid. That is the total only while nothing speaks of a payment or a balance.

use crate::boolean::flag;
use crate::fields::{Field, Fields};
use crate::lines::sentences;
use crate::prose::{self, has};
use crate::question::spaced;
use crate::ranking::{Candidate, Fit};
use std::collections::BTreeMap;

/// An amount with one of these says itself that it is to be paid.
const OWED: &[&str] = &["due", "owe", "owes", "owed", "owing", "outstanding", "payable", "pay"];
const SETTLED: &[&str] = &["paid", "prepaid", "settled", "refunded", "credited", "void", "waived"];
#[rustfmt::skip]
const ADJUSTED: &[&str] = &[
    "balance", "outstanding", "remaining", "remainder", "deposit", "prepayment", "partly", "partially",
];
/// More than any other label can score.
const IS_OWED: u32 = 1000;

/// For each record that speaks of a payment or a balance, the first field that may say what is
/// left. `None` if the question is not about that.
pub(crate) struct AmountsDue(Option<BTreeMap<usize, usize>>);

impl AmountsDue {
    pub fn of(fields: &Fields<'_>) -> Self {
        if !fields.question.asks_for(&["owe", "pay"]) {
            return Self(None);
        }
        let in_fields = fields.all.iter().enumerate();
        let in_fields = in_fields.filter_map(|(at, it)| Some((it.group, holds_from(it, at)?)));
        let payments = fields.arrays.iter().filter(|array| {
            !array.elements.is_empty() && has(&spaced(array.name), &["payments", "credits"])
        });
        let mut records = BTreeMap::new();
        for (group, from) in in_fields.chain(payments.map(|array| (array.group, usize::MAX))) {
            let first = records.entry(fields.group(group).record).or_insert(from);
            *first = from.max(*first);
        }
        Self(Some(records))
    }

    /// Puts an amount that is called owed above a total, and withdraws one that a payment has
    /// overtaken. `lead` is the words before it.
    pub fn weigh(
        &self,
        fields: &Fields<'_>,
        field: &Field<'_>,
        lead: &str,
        (fit, value): (Fit, Candidate),
    ) -> (Fit, Candidate) {
        let Some(records) = &self.0 else { return (fit, value) };
        let is_labelled = has(&spaced(field.name), OWED) && !field.in_label.more;
        let is_owed = is_labelled || has(prose::last_words(lead, 4), OWED);
        let holds = records.get(&fields.group(field.group).record).is_none_or(|from| {
            is_owed && fields.all.get(*from).is_some_and(|first| std::ptr::from_ref(first) <= field)
        });
        match holds {
            true => (Fit { score: fit.score + IS_OWED * u32::from(is_labelled), ..fit }, value),
            false => (Fit { score: 0, ..fit }, Err("some or all of the amount may have been paid")),
        }
    }
}

/// If the field at `at` speaks of a payment or a balance, from which field on an amount holds.
fn holds_from(field: &Field<'_>, at: usize) -> Option<usize> {
    let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    let is_zero = has_digit(&field.text) && !field.text.contains(|c| matches!(c, '1'..='9'));
    let label = spaced(field.name);
    if flag(&field.text) == Some(false) || (is_zero && !has(&label, ADJUSTED)) {
        return None;
    }
    let is_amount = !field.is_prose() && crate::numbers::spans(&field.text).next().is_some();
    if is_amount && has(&label, &["payment", "payments", "credit", "credits", "received"]) {
        return (!has(&label, &["card", "terms", "id", "reference", "method"])).then_some(at);
    }
    let stated = sentences(&field.text).filter(|it| prose::is_statement(it) && !prose::denies(it));
    let marks = stated.chain([label.as_str()]).filter_map(|text| {
        let is_thanked = has(text, &["payment"]) && has(text, &["received", "thank", "thanks"]);
        let is_paid = has(text, SETTLED) || is_thanked;
        match has(text, ADJUSTED) || (is_paid && (is_amount || has_digit(text))) {
            true => Some(at),
            // "Status: paid" leaves nothing.
            false => is_paid.then_some(usize::MAX),
        }
    });
    marks.max()
}
