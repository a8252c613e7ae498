//! The owner as a member of a community: joining it, reading its items, and publishing to it.

mod copies;
mod items;
mod membership;
mod publish;

pub use items::{Overview, SharedItem, SharedPair};
pub use permit_member::{ItemState, Synced};
