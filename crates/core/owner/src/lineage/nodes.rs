//! The words for a lineage.

use super::{Id, Kind, LISTED, Lineage, Node};
use permit_display::{count, list_at_most};

/// What a surface says of one node, beside its id, standing, time and text.
pub struct NodeWords<'a> {
    pub noun: &'static str,
    /// A preposition, and the tool's name. That is a server's word.
    pub tool: Option<(&'static str, &'a str)>,
    /// Its parents, its pane, its decider, and the grant that was made on it.
    pub origin: Vec<String>,
}

impl<'a> NodeWords<'a> {
    pub fn of(node: &'a Node) -> Self {
        let preposition = match node.kind {
            Kind::Call => "to",
            Kind::Confirmation => "for",
            _ => "of",
        };
        let is_made_here =
            |grant: &Id| matches!(grant, Id::Grant(grant) if node.id == Id::Pane(grant.pane()));
        let origin = [
            (!node.parents.is_empty())
                .then(|| format!("from {}", list_at_most(LISTED, node.parents.iter()))),
            node.pane.map(|pane| format!("on {pane}")),
            node.decider.as_ref().map(|decider| format!("by {decider}")),
            node.grant.filter(is_made_here).map(|grant| format!("who made grant {grant}")),
        ];
        Self {
            noun: noun(node.kind),
            tool: node.tool.as_deref().map(|tool| (preposition, tool)),
            origin: origin.into_iter().flatten().collect(),
        }
    }
}

/// Counts the sources and all that came of them, also what a limit left out.
pub fn totals(lineage: &Lineage) -> String {
    let counts = lineage.counts.iter().map(|(kind, number)| count(number, noun(*kind)));
    match Vec::from_iter(counts).join(", ") {
        none if none.is_empty() => "No block holds that text.".into(),
        all => format!("In all: {all}."),
    }
}

fn noun(kind: Kind) -> &'static str {
    match kind {
        Kind::Confirmation => "confirmation",
        Kind::Call => "call",
        Kind::Note => "note",
        Kind::Pane => "pane",
        Kind::Typed => "typed block",
        Kind::Answer => "reader answer",
        Kind::Output => "output",
        Kind::Paste => "paste",
        Kind::Import => "imported block",
        Kind::Other => "other block",
    }
}
