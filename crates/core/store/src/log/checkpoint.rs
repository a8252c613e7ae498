//! Checkpoints, as C2SP signed notes.

use ed25519_dalek::{SigningKey, VerifyingKey};
use permit_base::note;
use permit_kernel::Counters;
use tlog_tiles::{Hash, HashReader, check_tree, prove_tree};

const KEY_NAME: &str = "permit";

/// The signed statement of one user's log: its size, its root and its head.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Checkpoint {
    pub user: String,
    /// A restore or salvage starts a new one, whose log need not extend the last.
    pub generation: u64,
    pub size: u64,
    pub root: Hash,
    /// The digest of the [`super::Head`].
    pub head: [u8; 32],
    /// In the clear, so that they outlive the database.
    pub counters: Counters,
}

impl Checkpoint {
    pub fn sign(&self, key: &SigningKey) -> Option<String> {
        let Counters { handles, readable, untrusted, panes } = self.counters;
        let origin = format!("permit/{}/{}", self.user, self.generation);
        let extension = format!(
            "head {}\ncounters {handles} {readable} {untrusted} {panes}\n",
            hex::encode(self.head)
        );
        let text = tlog_tiles::Checkpoint::new(&origin, self.size, self.root, &extension).ok()?;
        note::sign(&text.to_bytes(), KEY_NAME, key)
    }

    /// `None` unless one of `keys` signed it, for this user.
    pub fn verify(
        note: &str,
        user: &str,
        keys: impl Iterator<Item = VerifyingKey>,
    ) -> Option<Self> {
        let text = note::verify(note.as_bytes(), KEY_NAME, keys)?;
        Self::parse_unverified(&text).filter(|checkpoint| checkpoint.user == user)
    }

    /// For a note that was kept as safely as the keys.
    pub fn parse_unverified(mut note: &[u8]) -> Option<Self> {
        let parsed = tlog_tiles::Checkpoint::from_reader(&mut note, false).ok()?;
        let (user, generation) = parsed.origin().strip_prefix("permit/")?.split_once('/')?;
        let mut lines = parsed.extension().lines();
        let head = hex::FromHex::from_hex(lines.next()?.strip_prefix("head ")?).ok()?;
        let mut numbers = lines.next()?.strip_prefix("counters ")?.split(' ');
        let mut next = || numbers.next()?.parse().ok();
        Some(Self {
            user: user.into(),
            generation: generation.parse().ok()?,
            size: parsed.size(),
            root: *parsed.hash(),
            head,
            counters: Counters {
                handles: next()?,
                readable: next()?,
                untrusted: next()?,
                panes: next()?,
            },
        })
    }

    pub fn position(&self) -> (u64, u64) {
        (self.generation, self.size)
    }

    /// Why this checkpoint cannot have come after `earlier`, if it cannot.
    pub fn conflict(&self, earlier: &Self, hashes: &impl HashReader) -> Option<String> {
        if self.position() < earlier.position() {
            return Some(self.rolled_back_from(earlier));
        }
        let extends = || {
            let proof = prove_tree(self.size, earlier.size, hashes)?;
            check_tree(&proof, self.size, self.root, earlier.size, earlier.root)
        };
        (self.generation == earlier.generation && extends().is_err()).then(|| {
            format!("the log does not continue its checkpoint at {} records", earlier.size)
        })
    }

    fn rolled_back_from(&self, earlier: &Self) -> String {
        if self.generation < earlier.generation {
            return "the database was rolled back to before its last restore".into();
        }
        format!("the database was rolled back from {} records to {}", earlier.size, self.size)
    }
}

/// The key as tools that read signed notes take it.
pub(crate) fn verifier_key(key: &VerifyingKey) -> String {
    signed_note::new_ed25519_verifier_key(KEY_NAME, key)
}
