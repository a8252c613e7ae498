//! The log's formats and what follows from them. Nothing here touches a file.

mod admission;
mod bitmap;
mod checkpoint;
mod ledger;
mod record;
mod rewriting;
mod sealed;
mod usage;

pub(crate) use admission::Admission;
pub use admission::Violation;
pub(crate) use bitmap::Bitmap;
pub(crate) use checkpoint::{Checkpoint, verifier_key};
pub(crate) use ledger::{Head, Ledger, Sets};
pub(crate) use record::{Act, Body, Provenance, Record, Ruling, SourceClass, signed_bytes};
pub use rewriting::rewritten;
pub(crate) use sealed::Sealed;
pub(crate) use usage::{Copies, LARGE_COPY, Sizes, Usage};
