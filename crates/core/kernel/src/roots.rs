//! Following a value back, through the reader's answers and the agent's notes, to where it came in.

use crate::limits::TRACED_BLOCKS;
use crate::{BlockRef, Origin, Payload, UntrustedId, World};
use std::collections::BTreeSet;

/// The tool outputs that a block was made from, and how.
pub(crate) struct Roots {
    /// The servers of those tools.
    pub servers: BTreeSet<String>,
    /// The outputs that are not evicted.
    pub outputs: Vec<Payload>,
    /// Whether every query on the way named a path.
    pub by_path: bool,
    /// Whether a query on the way picked among the agent's own choices.
    pub is_guess: bool,
    /// Whether a note or a readable block had a part in it.
    pub has_own_words: bool,
}

/// `None` if anything else had a part in it, such as a paste, an import or a tool that is gone.
pub(crate) fn roots(world: World<'_>, block: UntrustedId) -> Option<Roots> {
    let mut roots = Roots {
        servers: BTreeSet::new(),
        outputs: Vec::new(),
        by_path: true,
        is_guess: false,
        has_own_words: false,
    };
    let mut seen = BTreeSet::from([block]);
    let mut waiting = vec![block];
    while let Some(id) = waiting.pop() {
        let block = world.facts.untrusted(id)?;
        match block.origin {
            Origin::Tool(name) => {
                roots.servers.insert(world.facts.policy().tool(&name)?.server.to_owned());
                roots.outputs.extend(block.payload);
                continue;
            }
            Origin::Reader { by_path, choices, .. } if !block.parents.is_empty() => {
                roots.by_path &= by_path;
                roots.is_guess |= choices > 0;
            }
            Origin::Note | Origin::Notes => roots.has_own_words = true,
            _ => return None,
        }
        for parent in block.parents {
            match parent {
                BlockRef::Readable(_) => roots.has_own_words = true,
                BlockRef::Untrusted(id) if seen.insert(id) => waiting.push(id),
                BlockRef::Untrusted(_) => {}
            }
        }
        if seen.len() > TRACED_BLOCKS {
            return None;
        }
    }
    Some(roots)
}
