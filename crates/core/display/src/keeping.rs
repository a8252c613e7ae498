//! What a pane says, before it is answered, of what accepting it keeps.

use crate::names::{self, count, list};
use permit_kernel::{Pane, PaneValue, Scope, Subject};
use std::collections::BTreeSet;

/// What `accept` keeps beyond `once`, as a sentence. `None` if the two do the same.
pub fn kept(pane: &Pane) -> Option<String> {
    let kept = Vec::from_iter(pane.kept().map(|(_, value)| value));
    let distinct = BTreeSet::from_iter(kept.iter().map(|value| (value.argument(), &value.datum)));
    let (values, it) =
        (count(distinct.len(), "value"), if distinct.len() == 1 { "it" } else { "them" });
    match &pane.subject {
        _ if kept.is_empty() => None,
        Subject::Call { tool, .. } => {
            let arguments = BTreeSet::from_iter(kept.iter().filter_map(|value| value.argument()));
            Some(format!(
                "Accept keeps {values}, at {}, and nothing else. The agent can then read {it}, and \
                 pass {it} there to {} without asking.",
                list(arguments.into_iter().map(names::argument)),
                names::tool(tool),
            ))
        }
        Subject::Release { scope: Scope::Read, .. } => {
            Some("Accept keeps all of it. The agent can then recall it in any conversation.".into())
        }
        Subject::Release { scope, .. } => Some(format!(
            "Accept keeps {values}. The agent can then read {it}, and pass {it} to any argument of {} \
             without asking.",
            names::tool(scope.name()),
        )),
        _ => None,
    }
}

/// That accepting keeps this gated value of a call, if it does.
pub(crate) fn fate(pane: &Pane, value: &PaneValue) -> Option<String> {
    let is_asked = matches!(pane.subject, Subject::Call { .. }) && value.standing.is_gated();
    pane.kept_scope(value).filter(|_| is_asked).map(|_| "Accept keeps it.".into())
}
