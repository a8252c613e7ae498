//! Search terms and ranking, in any script. It does no I/O: a store lends it an [`Index`].
//!
//! A term has at most [`TERM_BYTES`] bytes, and each of its characters is an ASCII lower-case
//! letter, an ASCII digit, or not ASCII at all. So no term is syntax to a query language.
//! Indexes store terms: a change to how they are made needs the indexes rebuilt.

mod find;
mod fold;
mod fragments;
mod period;
mod query;
mod rank;
mod split;
mod stem;
mod vector;

pub use find::{Index, QueryContext, ReadableIndex, SIMILAR, recall, search};
pub use fragments::Fragments;
pub use period::Period;
pub use query::{QUERY_TERMS, is_common, keywords, query_terms};
pub use rank::{idf, rank};
pub use split::{TERM_BYTES, each_term, terms};
pub use stem::{stem, stems};
pub use vector::{Code, Vector, distance, passages};
