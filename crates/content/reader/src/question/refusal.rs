//! The questions that the reader declines whatever the input holds.

use super::Question;
use super::grammar::unquoted;
use crate::ranking::OTHER_READERS;
use crate::vocabulary::{CALCULATING, COMPOSING, RELATIVE_DAYS};
use permit_kernel::Kind;
use permit_search::terms;

impl Question<'_> {
    /// The error says why it cannot be answered by finding a value, and what can be done.
    pub fn check(&self) -> Result<(), String> {
        let unquoted = terms(&unquoted(&self.query.question));
        let has = |words: &[&str]| unquoted.iter().any(|term| words.contains(&term.as_str()));
        let wording = &self.wording;
        if has(COMPOSING)
            || wording.says(&["a", "short", "brief"], &["summary"])
            || (has(&["summary"]) && (self.is_of_several() || has(&["inbox"])))
            || (wording.says(&["is", "s"], &["in", "new"]) && self.telling == 0)
        {
            return Err("the built-in reader does not summarise or explain; show the handle \
                        itself, or set up [models.reader]"
                .into());
        }
        let cause = if self.asks_sum() {
            "does not calculate"
        } else if wording.is_negated() {
            "cannot follow a negation"
        } else if has(&["or"]) && self.query.choices.is_empty() {
            "cannot follow an \"or\""
        } else if has(RELATIVE_DAYS) || wording.says(&["this"], &["week", "month", "year"]) {
            "does not work out which day is meant"
        } else if wording.is_too_long() {
            "cannot follow so long a question"
        } else {
            return Ok(());
        };
        Err(format!("the built-in reader {cause}; {OTHER_READERS}"))
    }

    /// Whether it asks for a number that is made of several.
    pub fn asks_sum(&self) -> bool {
        let is_list = self.query.wanted() == Some(Kind::List);
        let of_several = self.is_of_several() && !is_list && !self.asks_count;
        self.wording.says(CALCULATING, &["of", "up", "between"])
            || (of_several && (self.money != 0 || self.has(CALCULATING)))
    }
}
