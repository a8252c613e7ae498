//! A signed record, and the text that travels beside a submission.
//!
//! The log commits to a text by its digest alone, so that a removed one can be destroyed.

use crate::bytes::{Field, choices, decode, encode, fields};
use crate::{Act, Digest, Key, Refusal, Secret};
use permit_kernel::{Datum, JsonType};
use serde::{Deserialize, Serialize};

/// The most that an item holds.
pub const TEXT_BYTES: usize = 4096;
const RECORD_BYTES: usize = 1024;
const VERSION: u8 = 1;
const PURPOSE: &[u8] = b"permit community record\0";

/// Where an author's next record goes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chain {
    /// How many came before it.
    pub sequence: u64,
    /// The leaf hash of the last of those, or zeros.
    pub previous: Digest,
}

/// A signed record of a community's log, with its text if it submits one. Its signature is not yet
/// checked: see [`Verified`].
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub author: Key,
    pub chain: Chain,
    pub act: Act,
    pub text: Option<Datum>,
    /// The leaf: all but the text.
    record: Vec<u8>,
}

/// An entry whose author signed it for this community.
#[derive(Debug, Clone)]
pub struct Verified(pub(crate) Entry);

struct Body {
    author: Key,
    chain: Chain,
    act: Act,
}

fields!(Chain: sequence, previous);
fields!(Body: author, chain, act);
choices!(JsonType: 0 = JsonType::String, 1 = JsonType::Number, 2 = JsonType::Boolean,
    3 = JsonType::Null, 4 = JsonType::Array, 5 = JsonType::Object);

impl Entry {
    pub fn sign(
        secret: &Secret,
        community: Key,
        chain: Chain,
        act: Act,
        text: Option<Datum>,
    ) -> Verified {
        let body = Body { author: secret.key(), chain, act };
        let mut record = [vec![VERSION], encode(&body)].concat();
        record.extend(secret.sign(&[PURPOSE, &community.0, &record].concat()));
        Verified(Self { author: body.author, chain, act: body.act, text, record })
    }

    /// An empty `text` is none.
    pub fn parse(record: &[u8], text: &[u8]) -> Result<Self, Refusal> {
        if record.len() > RECORD_BYTES || text.len() > 1 + TEXT_BYTES {
            return Err(Refusal::Oversized);
        }
        let (version, rest) = record.split_first().ok_or(Refusal::Malformed)?;
        if *version != VERSION {
            return Err(Refusal::Version(*version));
        }
        let body = rest.split_last_chunk::<64>().and_then(|(body, _)| decode(body));
        let Body { author, chain, act } = body.ok_or(Refusal::Malformed)?;
        let text = match (&act, read_text(text)) {
            _ if text.is_empty() => None,
            (Act::Submit { item, .. }, Some(datum)) if Digest::of_item(&datum) == *item => {
                Some(datum)
            }
            _ => return Err(Refusal::WrongText),
        };
        Ok(Self { author, chain, act, text, record: record.into() })
    }

    /// The entries of a request or a page, of which there may be `most`.
    pub fn parse_all(mut bytes: &[u8], most: usize) -> Result<Vec<Self>, Refusal> {
        let mut entries = Vec::new();
        while !bytes.is_empty() {
            if entries.len() == most {
                return Err(Refusal::Oversized);
            }
            let (record, text) =
                piece(&mut bytes).zip(piece(&mut bytes)).ok_or(Refusal::Malformed)?;
            entries.push(Self::parse(record, text)?);
        }
        Ok(entries)
    }

    pub fn verify(self, community: Key) -> Result<Verified, Refusal> {
        let (signed, signature) = self.record.split_last_chunk::<64>().ok_or(Refusal::Malformed)?;
        let is_signed = self.author.signed(&[PURPOSE, &community.0, signed].concat(), signature);
        if is_signed { Ok(Verified(self)) } else { Err(Refusal::BadSignature) }
    }

    /// For the server's replay of its own log, which its seal on the root then vouches for.
    pub fn verified_before(self) -> Verified {
        Verified(self)
    }

    pub fn record(&self) -> &[u8] {
        &self.record
    }

    pub fn text_bytes(&self) -> Vec<u8> {
        self.text.as_ref().map(write_text).unwrap_or_default()
    }

    /// Where its author's next record goes.
    pub fn next(&self) -> Chain {
        let previous = Digest(tlog_tiles::record_hash(&self.record).0);
        Chain { sequence: self.chain.sequence.saturating_add(1), previous }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        Self::frame(&self.record, &self.text_bytes(), out);
    }

    pub fn frame(record: &[u8], text: &[u8], out: &mut Vec<u8>) {
        for piece in [record, text] {
            u16::try_from(piece.len()).unwrap_or(u16::MAX).put(out);
            out.extend(piece);
        }
    }
}

impl std::ops::Deref for Verified {
    type Target = Entry;

    fn deref(&self) -> &Entry {
        &self.0
    }
}

pub(crate) fn write_text(datum: &Datum) -> Vec<u8> {
    [&encode(&datum.json_type), datum.text.as_bytes()].concat()
}

/// What is not a string must be the very JSON text that the gate would compare.
pub(crate) fn read_text(mut bytes: &[u8]) -> Option<Datum> {
    let datum =
        Datum { json_type: JsonType::take(&mut bytes)?, text: str::from_utf8(bytes).ok()?.into() };
    let is_exact =
        || serde_json::from_str(&datum.text).is_ok_and(|value| Datum::of(&value) == datum);
    (datum.json_type == JsonType::String || is_exact()).then_some(datum)
}

fn piece<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u16::take(bytes)?.into();
    bytes.split_off(..length)
}
