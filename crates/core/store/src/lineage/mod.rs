//! Lineage: what a block, call or pane came from, and what came from it.
//!
//! Every answer comes from the signed records, so no edit of a table or an index can hide a
//! descendant, and writes pay nothing for it.

mod allowances;
mod grants;
pub(crate) mod graph;
mod imports;
mod in_force;
mod node;
mod revoke;
mod source;

pub use allowances::{Allowances, Allowed, ToolAllowance};
pub use grants::LiveGrant;
pub use graph::{Id, Role};
pub use imports::HeldElsewhere;
pub use in_force::{Ground, InForce, Promotion};
pub use node::{Kind, Lineage, Node};
pub use revoke::{Reinstatement, Revocation};
pub use source::Source;

pub(crate) use node::abridged;
