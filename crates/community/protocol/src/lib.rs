//! The rules of a community: a pure function from a log of events to a state.
//!
//! It knows no key, text or clock. Whoever follows a log numbers its identities, items and tools in
//! the order in which they appear, and gives [`Community::apply`] the events in those terms.

#[cfg(feature = "arguments")]
pub mod arguments;
mod community;
mod event;
mod item;
mod member;
pub mod risk;
mod roster;
mod rules;
mod verdict;

pub use community::{Community, Items};
pub use event::{Class, Event, Inert, ItemId, Outcome, ToolId, Verdict, Who};
pub use item::{Dispute, Ending, Item, Stage, Tally};
pub use member::{Member, Status};
pub use rules::{Flaw, POOLS, Rules};
