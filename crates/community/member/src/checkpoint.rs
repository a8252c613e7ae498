//! The server's word on its log, as a C2SP signed note.

use crate::{Digest, Key, Secret};
use permit_base::note;
use tlog_tiles::Hash;

const KEY_NAME: &str = "permit-community";
const SEAL: &[u8] = b"permit community head\0";

/// The size and root of a community's log, as its server signs them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Checkpoint {
    pub size: u64,
    pub root: Digest,
    /// When this was the whole log, by the server's clock.
    pub time_ms: u64,
}

impl Checkpoint {
    pub fn sign(&self, issuer: &Secret) -> Option<String> {
        let origin = origin(issuer.key());
        let time = format!("time {}\n", self.time_ms);
        let text =
            tlog_tiles::Checkpoint::new(&origin, self.size, Hash(self.root.0), &time).ok()?;
        note::sign(&text.to_bytes(), KEY_NAME, &issuer.0)
    }

    /// `None` unless this community signed it.
    pub fn verify(note: &[u8], community: Key) -> Option<Self> {
        let text = note::verify(note, KEY_NAME, community.verifying_key())?;
        let parsed = tlog_tiles::Checkpoint::from_bytes(&text).ok()?;
        let time_ms = parsed.extension().lines().next()?.strip_prefix("time ")?.parse().ok()?;
        let checkpoint = Self { size: parsed.size(), root: Digest(parsed.hash().0), time_ms };
        (parsed.origin() == origin(community)).then_some(checkpoint)
    }

    /// Lets a server know its own log in the database. It is made before the commit, which may fail, so
    /// it must be no checkpoint.
    pub fn seal(issuer: &Secret, size: u64, root: Digest) -> Vec<u8> {
        issuer.sign(&[SEAL, &size.to_be_bytes(), &root.0].concat()).into()
    }
}

fn origin(community: Key) -> String {
    format!("{KEY_NAME}/{community}")
}
