//! The home's signing keys, kept outside the database.

use crate::{Error, Result};
use ed25519_dalek::{SigningKey, VerifyingKey};
use permit_base::crypto::sha256_of_parts;
use permit_base::{random, write_private};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

pub(crate) const FILE: &str = "keys.json";
const FORMAT: u64 = 1;

/// An Ed25519 public key, as the log and `keys.json` write it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PublicKey(#[serde(with = "hex")] pub [u8; 32]);

impl PublicKey {
    pub fn of(key: &SigningKey) -> Self {
        Self(key.verifying_key().to_bytes())
    }
}

#[derive(Serialize, Deserialize)]
struct KeyFile {
    format: u64,
    signing: Vec<KeyPair>,
    retired: Vec<PublicKey>,
}

#[derive(Serialize, Deserialize)]
struct KeyPair {
    #[serde(with = "hex")]
    secret: [u8; 32],
    public: PublicKey,
}

/// The keys of `keys.json`: the one that signs now, and the earlier ones.
pub(crate) struct Keyring {
    path: PathBuf,
    /// The file as it was last read or written.
    bytes: Vec<u8>,
    current: SigningKey,
    /// Keys that still sign for users whom a rotation has not reached.
    outgoing: Vec<SigningKey>,
    /// These vouch for old records, never for a head.
    retired: Vec<VerifyingKey>,
}

impl Keyring {
    /// A new key, not saved yet.
    pub fn generate(path: &Path) -> Result<Self> {
        let current = SigningKey::from_bytes(&random()?);
        Ok(Self { path: path.into(), bytes: vec![], current, outgoing: vec![], retired: vec![] })
    }

    pub fn load(path: &Path) -> Result<Self> {
        let bytes = read(path)?;
        let damaged = |problem: &str| Error::Keys { path: path.into(), problem: problem.into() };
        // The parser's own message could quote a secret.
        let file: KeyFile =
            serde_json::from_slice(&bytes).map_err(|_| damaged("the file is damaged"))?;
        if file.format > FORMAT {
            return Err(
                permit_base::Error::NewerFormat { path: path.into(), found: file.format }.into()
            );
        }
        let pair = |pair: &KeyPair| {
            Some(SigningKey::from_bytes(&pair.secret))
                .filter(|key| PublicKey::of(key) == pair.public)
        };
        let outgoing: Option<Vec<_>> = file.signing.iter().map(pair).collect();
        let mut outgoing = outgoing.ok_or_else(|| damaged("a secret key is damaged"))?;
        let current = outgoing.pop().ok_or_else(|| damaged("there is no signing key"))?;
        let retired: Option<_> =
            file.retired.iter().map(|key| VerifyingKey::from_bytes(&key.0).ok()).collect();
        let retired = retired.ok_or_else(|| damaged("a retired key is damaged"))?;
        Ok(Self { path: path.into(), bytes, current, outgoing, retired })
    }

    /// Follows a rotation by another process.
    pub fn refresh(&mut self) -> Result<()> {
        if read(&self.path)? != self.bytes {
            *self = Self::load(&self.path)?;
        }
        Ok(())
    }

    pub fn save(&mut self) -> Result<()> {
        let pair =
            |key: &SigningKey| KeyPair { secret: key.to_bytes(), public: PublicKey::of(key) };
        let signing = self.signers().map(pair).collect();
        let retired = self.retired.iter().map(|key| PublicKey(key.to_bytes())).collect();
        self.bytes = serde_json::to_vec_pretty(&KeyFile { format: FORMAT, signing, retired })?;
        Ok(write_private(&self.path, &self.bytes)?)
    }

    pub fn current(&self) -> PublicKey {
        PublicKey::of(&self.current)
    }

    /// A hash that nobody can compute or test without the current key.
    pub fn keyed_digest(&self, bytes: &[u8]) -> [u8; 32] {
        sha256_of_parts([b"permit keyed digest", self.current.as_bytes().as_slice(), bytes])
    }

    pub fn signers(&self) -> impl Iterator<Item = &SigningKey> {
        self.outgoing.iter().chain([&self.current])
    }

    pub fn signer(&self, public: PublicKey) -> Result<&SigningKey> {
        self.signers().find(|key| PublicKey::of(key) == public).ok_or_else(|| Error::Keys {
            path: self.path.clone(),
            problem: "the log's signing key is not among them".into(),
        })
    }

    /// The keys that sign now, and those that once did.
    pub fn verifiers(&self) -> impl Iterator<Item = VerifyingKey> {
        self.signers().map(SigningKey::verifying_key).chain(self.retired.iter().copied())
    }

    pub fn begin_rotation(&mut self) -> Result<()> {
        let next = SigningKey::from_bytes(&random()?);
        self.outgoing.push(std::mem::replace(&mut self.current, next));
        self.save()
    }

    /// Destroys the secrets that no log uses any more.
    pub fn end_rotation(&mut self) -> Result<()> {
        self.retired.extend(self.outgoing.drain(..).map(|key| key.verifying_key()));
        self.save()
    }

    /// Lets another home's keys vouch for old records. Their secrets are not taken over.
    pub fn adopt(&mut self, other: &Self) {
        let known: Vec<_> = self.verifiers().collect();
        self.retired.extend(other.verifiers().filter(|key| !known.contains(key)));
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => {
            Error::Keys { path: path.into(), problem: "the file is missing".into() }
        }
        _ => Error::file(path)(error),
    })
}
