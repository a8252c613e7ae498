//! Grants: the person's "always allow calls like this".
//!
//! A grant's exact values are those of the pane on which it was made. They are stored nowhere else,
//! so erasing that pane ends the grant.

use crate::{Argument, Datum, GrantId, Pane, PaneId, PaneValue, Standing, Subject};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A grant's uses a day, unless the person names another number.
pub const DEFAULT_USES: u32 = 10;

/// How later calls may differ from the one that was shown. In all else they must equal it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub tool: String,
    /// Each row of a batch is one use.
    pub per_day: u32,
    /// Arguments that take anything that the agent writes, or takes from `servers`.
    pub free: BTreeSet<Argument>,
    pub servers: BTreeSet<String>,
    pub ceilings: Vec<Ceiling>,
}

/// An argument that takes any amount from 0 to `most`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ceiling {
    pub argument: Argument,
    pub most: u64,
}

/// What the state knows of a live grant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct GrantUse {
    pub tool: String,
    pub used_today: u32,
}

impl GrantId {
    /// The pane on which it was made.
    pub fn pane(self) -> PaneId {
        PaneId(self.0)
    }
}

impl Pane {
    /// The grant that the person is offered: its content arguments are free, and all others exact.
    pub fn default_grant(&self) -> Option<Grant> {
        let is_content = |value: &&PaneValue| {
            value.standing != Standing::Fixed
                && value.target.as_ref().is_some_and(|target| target.is_content)
        };
        let content = self.values.iter().filter(is_content).filter_map(PaneValue::argument);
        self.grant_with_free(content.cloned().collect())
    }

    /// A grant in which these arguments are free, from the servers that their shown values came from.
    pub fn grant_with_free(&self, free: BTreeSet<Argument>) -> Option<Grant> {
        let Subject::Call { tool, .. } = &self.subject else { return None };
        let is_free = |value: &&PaneValue| value.argument().is_some_and(|it| free.contains(it));
        let servers = self.values.iter().filter(is_free).filter_map(PaneValue::servers);
        let servers = servers.flatten().cloned().collect();
        let (tool, ceilings) = (tool.clone(), Vec::new());
        self.takes_grant.then_some(Grant { tool, per_day: DEFAULT_USES, free, servers, ceilings })
    }

    /// Whether one of its rows has the very values of a row of `other` that `counts`.
    pub(crate) fn repeats_any(&self, other: &Self, counts: impl Fn(&usize) -> bool) -> bool {
        let theirs = other.whole_rows().into_iter().enumerate().filter(|(row, _)| counts(row));
        let theirs: BTreeSet<_> = theirs.map(|(_, values)| values).collect();
        self.whole_rows().iter().any(|row| theirs.contains(row))
    }

    fn whole_rows(&self) -> Vec<Vec<(&str, bool, &Datum)>> {
        let mut rows = vec![Vec::new(); self.rows()];
        for value in &self.values {
            if let Some(row) = rows.get_mut(value.call) {
                row.push((value.at.as_str(), value.is_key, &value.datum));
            }
        }
        rows
    }
}

impl Grant {
    /// Whether it can be made on this pane. It may loosen only arguments that the person saw.
    pub fn fits(&self, shown: &Pane) -> bool {
        let values_of = |argument: &Argument| -> Vec<&PaneValue> {
            shown.values.iter().filter(|value| value.argument() == Some(argument)).collect()
        };
        let holds_amounts = |Ceiling { argument, .. }: &Ceiling| {
            let values = values_of(argument);
            !self.free.contains(argument)
                && !values.is_empty()
                && values.iter().all(|value| value.datum.amount().is_some())
        };
        shown.takes_grant
            && matches!(&shown.subject, Subject::Call { tool, .. } if *tool == self.tool)
            && self.per_day > 0
            && self.free.iter().all(|argument| !values_of(argument).is_empty())
            && self.ceilings.iter().all(holds_amounts)
    }

    /// Whether each row of `asked` is like some row of `shown` that the person did not leave out.
    pub(crate) fn covers(&self, shown: &Pane, left_out: &BTreeSet<usize>, asked: &Pane) -> bool {
        let granted = self.bound_rows(shown).into_iter().enumerate();
        let granted = granted.filter(|(row, _)| !left_out.contains(row));
        let granted: Vec<_> = granted.map(|(_, values)| values).collect();
        let is_granted = |row: &Vec<&PaneValue>| {
            granted.iter().any(|like| {
                like.len() == row.len()
                    && like.iter().zip(row).all(|(shown, asked)| self.allows(shown, asked))
            })
        };
        let is_from_listed_servers =
            |value: &PaneValue| value.servers().is_some_and(|it| it.is_subset(&self.servers));
        asked.values.iter().filter(|value| self.frees(value)).all(is_from_listed_servers)
            && self.bound_rows(asked).iter().all(is_granted)
    }

    fn frees(&self, value: &PaneValue) -> bool {
        value.argument().is_some_and(|argument| self.free.contains(argument))
    }

    /// For each row, its values that are not free.
    fn bound_rows<'a>(&self, pane: &'a Pane) -> Vec<Vec<&'a PaneValue>> {
        let mut rows = vec![Vec::new(); pane.rows()];
        for value in pane.values.iter().filter(|value| !self.frees(value)) {
            if let Some(row) = rows.get_mut(value.call) {
                row.push(value);
            }
        }
        rows
    }

    fn allows(&self, shown: &PaneValue, asked: &PaneValue) -> bool {
        let ceiling = self.ceilings.iter().find(|it| shown.argument() == Some(&it.argument));
        let is_within = |Ceiling { most, .. }: &Ceiling| {
            asked.datum.json_type == shown.datum.json_type
                && asked.datum.amount().is_some_and(|amount| amount <= *most)
        };
        (&asked.at, asked.is_key) == (&shown.at, shown.is_key)
            && ceiling.map_or(asked.datum == shown.datum, is_within)
    }
}

impl Datum {
    /// The least whole number that it does not exceed, if it is written as digits, with or without a
    /// decimal point.
    pub fn amount(&self) -> Option<u64> {
        let (whole, fraction) = self.text.split_once('.').unwrap_or((&self.text, "0"));
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        if !is_digits(whole) || !is_digits(fraction) {
            return None;
        }
        whole.parse::<u64>().ok()?.checked_add(u64::from(fraction.bytes().any(|it| it != b'0')))
    }
}
