//! A community's signed log, the state that follows from it, and the member's side.
//!
//! The rules are in `permit-protocol`. A [`Replica`] holds records to their signatures and chains, and
//! feeds them to those rules; the server and each [`Member`] keep one. `docs/community-log.md` has the bytes.

mod act;
mod bytes;
mod checkpoint;
mod credentials;
mod digest;
mod entry;
mod error;
pub mod hygiene;
pub mod key_file;
mod member;
mod replica;

pub use act::{Act, Charter, Judge, Name};
pub use checkpoint::Checkpoint;
pub use credentials::{Application, Grant, Invitation, Pass, Welcome, joining_nonce, ticket_of};
pub use digest::{Digest, Key, Secret};
pub use entry::{Chain, Entry, TEXT_BYTES, Verified};
pub use error::{Error, Refusal, Result};
pub use member::{Member, Membership, Standing, Synced};
pub use permit_protocol as protocol;
pub use replica::{Identity, ItemState, Listed, Replica};

/// The most entries in one write, and in one page of the log.
pub const WRITE_ENTRIES: usize = 256;
pub const PAGE_ENTRIES: usize = 4096;
