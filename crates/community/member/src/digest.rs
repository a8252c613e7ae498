//! The names that members share: keys, and the digests of items and tools.

use crate::Result;
use ed25519_dalek::{Signer, SigningKey, VerifyingKey};
use permit_base::crypto::{sha256_of_parts, verifies};
use permit_kernel::{Datum, ToolDefinition};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A SHA-256 hash, by which members name an item, a tool or a record.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "hex")] pub [u8; 32]);

/// An Ed25519 public key. The issuer's also names its community.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(#[serde(with = "hex")] pub [u8; 32]);

/// An Ed25519 signing key: a member's, or the issuer's.
#[derive(Clone)]
pub struct Secret(pub(crate) SigningKey);

impl Digest {
    /// Each part is preceded by its length, so that no two lists have one digest.
    pub fn of(parts: &[&[u8]]) -> Self {
        Self(sha256_of_parts(parts.iter().copied()))
    }

    pub fn of_item(datum: &Datum) -> Self {
        Self::of(&[b"permit item", datum.json_type.name().as_bytes(), datum.text.as_bytes()])
    }

    /// By the server's own name for the tool, which is the same for every member.
    pub fn of_tool(
        ToolDefinition { name, description, schema, output: _ }: &ToolDefinition,
    ) -> Self {
        let schema = schema.to_string();
        Self::of(&[b"permit tool", name.as_bytes(), description.as_bytes(), schema.as_bytes()])
    }

    /// Reading counts as a tool.
    pub fn of_reading() -> Self {
        Self::of(&[b"permit read"])
    }
}

impl Key {
    pub(crate) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        self.verifying_key().is_some_and(|key| verifies(&key, message, signature))
    }

    pub(crate) fn verifying_key(&self) -> Option<VerifyingKey> {
        VerifyingKey::from_bytes(&self.0).ok()
    }
}

impl Secret {
    pub fn generate() -> Result<Self> {
        Ok(Self::from_bytes(permit_base::random()?))
    }

    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(SigningKey::from_bytes(&bytes))
    }

    pub fn key(&self) -> Key {
        Key(self.0.verifying_key().to_bytes())
    }

    /// Every caller starts its message with words of its own, so that no signature serves two ends.
    pub(crate) fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.0.sign(message).to_bytes()
    }
}

impl Serialize for Secret {
    fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        hex::serialize(self.0.as_bytes(), out)
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: serde::Deserializer<'de>>(text: D) -> std::result::Result<Self, D::Error> {
        hex::deserialize(text).map(Self::from_bytes)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}
