//! Which untrusted blocks are evicted together.

use crate::{Handle, Origin};
use serde::{Deserialize, Serialize};

/// An eviction takes the oldest blocks of one class, so that no class pushes another out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EvictionClass {
    /// What tools gave, and what only repeats other blocks.
    Output,
    Notes,
    /// What came into a conversation as somebody else's words.
    Pastes,
}

impl EvictionClass {
    /// `None` for what the owner brought in outside any conversation, which stays.
    pub fn of(origin: &Origin, handle: Option<Handle>) -> Option<Self> {
        match origin {
            Origin::Tool(_)
            | Origin::Reader { .. }
            | Origin::Notes
            | Origin::Tidy
            | Origin::Community => Some(Self::Output),
            Origin::Note | Origin::Lesson => Some(Self::Notes),
            Origin::Paste => handle.map(|_| Self::Pastes),
            Origin::Import | Origin::Edit | Origin::Salvage => None,
        }
    }
}
