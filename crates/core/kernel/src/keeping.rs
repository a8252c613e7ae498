//! What accepting a call keeps: little, and only for the argument that it was shown at.

use crate::words::{is_one_word, reads_as_number};
use crate::{Argument, Datum, JsonType, Pane, PaneValue, Scope, Subject, Tool};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Where a value of a call goes, and what follows from accepting it there.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// `None` for a key that the schema does not declare, and for all that lies under one.
    pub argument: Option<Argument>,
    /// Whether `accept` keeps the value for that argument.
    pub is_kept: bool,
    /// Whether the argument says what, and not to whom or how much.
    pub is_content: bool,
    /// The servers from whose output the value was taken: none for what the agent wrote. It is `None`
    /// if anything else had a part in the value, such as a paste.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub servers: Option<BTreeSet<String>>,
}

/// Settles what an acceptance of these `rows` calls would keep. A pane freezes it, so that exactly
/// what it announces is kept.
pub(crate) fn mark(tool: Tool<'_>, values: &mut [PaneValue], rows: usize) {
    let mut rows_with = BTreeMap::<_, BTreeSet<usize>>::new();
    for value in values.iter() {
        rows_with.entry((value.argument(), &value.datum)).or_default().insert(value.call);
    }
    let target = |value: &PaneValue| {
        let Some(argument) = value.argument() else { return Target::default() };
        let its_rows = rows_with.get(&(Some(argument), &value.datum));
        let is_in_every_row = its_rows.is_some_and(|its_rows| its_rows.len() == rows);
        let is_worth_keeping = tool.keeps(argument) || (is_small(&value.datum) && is_in_every_row);
        Target {
            argument: Some(argument.clone()),
            is_kept: value.standing.is_gated() && is_worth_keeping,
            is_content: tool.is_content(argument),
            servers: None,
        }
    };
    let targets: Vec<_> = values.iter().map(target).collect();
    values.iter_mut().zip(targets).for_each(|(value, target)| value.target = Some(target));
}

/// Free text could instruct the agent once it is readable, and an amount is meant for one occasion.
fn is_small(datum: &Datum) -> bool {
    match datum.json_type {
        JsonType::Boolean => true,
        JsonType::String => is_one_word(&datum.text) && !reads_as_number(&datum.text),
        JsonType::Number | JsonType::Null | JsonType::Array | JsonType::Object => false,
    }
}

impl PaneValue {
    pub fn argument(&self) -> Option<&Argument> {
        self.target.as_ref()?.argument.as_ref()
    }

    /// As [`Target::servers`].
    pub fn servers(&self) -> Option<&BTreeSet<String>> {
        self.target.as_ref()?.servers.as_ref()
    }
}

impl Pane {
    /// The scope of the copy that accepting this gated value leaves, if it leaves one.
    pub fn kept_scope(&self, value: &PaneValue) -> Option<Scope> {
        let Subject::Call { tool, .. } = &self.subject else { return self.scope() };
        let argument = value.target.as_ref().filter(|target| target.is_kept)?.argument.clone()?;
        Some(Scope::Argument { tool: tool.clone(), argument })
    }

    /// The values that accepting all of it keeps, with their places in `values`.
    pub fn kept(&self) -> impl Iterator<Item = (usize, &PaneValue)> {
        self.gated().filter(|(_, value)| self.kept_scope(value).is_some())
    }
}
