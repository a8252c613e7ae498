//! The log's formats and what follows from them. Nothing here touches a file.

mod admission;
mod bitmap;
mod checkpoint;
mod ledger;
mod record;
mod rewriting;
mod sealed;
mod tree;
mod usage;

pub(crate) use admission::Admission;
pub use admission::Violation;
pub(crate) use bitmap::Bitmap;
pub use checkpoint::verified_note;
pub(crate) use checkpoint::{Checkpoint, verifier_key};
pub(crate) use ledger::{Head, Ledger, Sets};
pub(crate) use record::{Act, Body, Provenance, Record, Ruling, SourceClass, signed_bytes};
pub use rewriting::rewritten;
pub(crate) use sealed::Sealed;
pub use tree::Frontier;
pub(crate) use usage::{Copies, LARGE_COPY, Sizes, Usage};

use sha2::{Digest, Sha256};

pub(crate) fn sha256(bytes: &[u8]) -> [u8; 32] {
    Sha256::digest(bytes).into()
}

/// A hash of several parts, each after its length, so that no two lists run together.
pub(crate) fn sha256_of_parts<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}
