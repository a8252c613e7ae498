//! The owner as a member of a community: joining it, reading its items, and publishing to it.

mod copies;
mod items;
mod membership;
mod overview;
mod publish;

pub use items::{SharedItem, SharedPair};
pub use overview::{Identity, Overview, state_name};
pub use permit_member::{ItemState, Synced};
