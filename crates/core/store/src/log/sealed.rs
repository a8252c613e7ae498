//! A mutation's content as the tables hold it, with the salt of its commitment.

use crate::Result;
use permit_base::crypto::sha256_of_parts;
use permit_base::random;
use permit_kernel::{Content, Datum, Entry, Payload};

/// A record's content with its salt. It is not encrypted: the record commits to its hash.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Sealed {
    pub salt: Vec<u8>,
    pub text: String,
    pub about: Option<String>,
    pub extra: Option<String>,
}

impl Sealed {
    pub fn seal(content: &Content) -> Result<Option<Self>> {
        let (text, about, extra) = match content {
            Content::None => return Ok(None),
            Content::Readable(Datum { text, .. }) | Content::Preview(text) => {
                (text.clone(), None, None)
            }
            Content::Untrusted(Payload { datum, about, extra }) => {
                (datum.text.clone(), Some(about.clone()), extra.clone())
            }
            Content::Calls(calls) => (json(calls)?, None, None),
            Content::Pane(pane) => (json(pane)?, None, None),
            Content::Notice(notice) => (json(notice)?, None, None),
            Content::Policy(policy) => (json(policy)?, None, None),
        };
        Ok(Some(Self { salt: random::<16>()?.into(), text, about, extra }))
    }

    pub fn memo(key: &str, value: &str) -> Result<Self> {
        let text = value.into();
        let about = Some(key.into());
        Ok(Self { salt: random::<16>()?.into(), text, about, extra: None })
    }

    pub fn commitment(&self) -> [u8; 32] {
        let present = [u8::from(self.about.is_some()) | u8::from(self.extra.is_some()) << 1];
        let optional = self.about.iter().chain(&self.extra).map(String::as_bytes);
        sha256_of_parts(
            [&self.salt, &present[..], self.text.as_bytes()].into_iter().chain(optional),
        )
    }

    /// The inverse of [`Sealed::seal`], for the entry that it was sealed with.
    pub fn open(self, entry: &Entry) -> Option<Content> {
        let Self { text, about, extra, .. } = self;
        match *entry {
            Entry::Readable { json_type, .. } => Some(Content::Readable(Datum { json_type, text })),
            Entry::Untrusted { json_type, .. } => {
                let datum = Datum { json_type, text };
                Some(Content::Untrusted(Payload { datum, about: about?, extra }))
            }
            Entry::Preview => Some(Content::Preview(text)),
            Entry::Started { .. } => serde_json::from_str(&text).ok().map(Content::Calls),
            Entry::Opened { .. } => serde_json::from_str(&text).ok().map(Content::Pane),
            Entry::Notice => serde_json::from_str(&text).ok().map(Content::Notice),
            Entry::Policy => serde_json::from_str(&text).ok().map(Content::Policy),
            _ => None,
        }
    }
}

/// The writer nests to any depth and the parser does not, so only what reads back is stored.
fn json<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> Result<String> {
    let text = serde_json::to_string(value)?;
    serde_json::from_str::<T>(&text)?;
    Ok(text)
}
