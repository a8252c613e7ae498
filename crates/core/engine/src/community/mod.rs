//! A home as a member of a community: what the kernel sees of it, and what goes out.
//!
//! Nothing here writes a readable block. A promotion is a view, which ends when the checks of the
//! server stop passing.

mod copies;
mod items;
mod outgoing;
mod syncing;
mod view;

pub use items::{Overview, SharedItem, SharedPair};
pub use permit_member::{ItemState, Synced};
pub(crate) use view::CommunityView;
