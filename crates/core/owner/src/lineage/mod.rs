//! Where things came from and what they led to, and the two ways to take them back: revocation and
//! erasure.

mod erasure;
mod nodes;
mod operations;
mod revocation;

pub use nodes::{NodeWords, totals};
pub use permit_store::erasure::{BEYOND_REACH, EraseOptions, Erased, Erasure, Reason};
pub use permit_store::lineage::*;

/// How many ids a sentence names before it counts the rest.
pub const LISTED: usize = 12;

fn brought_first(held: &HeldElsewhere) -> String {
    let imports = Vec::from_iter(held.imports.iter().map(Id::to_string)).join(", ");
    format!("Left, since another file brought them first (import {imports})")
}
