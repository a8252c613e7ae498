//! What a record says.

use crate::bytes::{Field, choices, fields};
use crate::{Digest, Key};
use permit_protocol::{Class, Rules, Verdict};
use serde::{Deserialize, Serialize};

/// What a community is founded with. It never changes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Charter {
    pub rules: Rules,
    /// The least time between two epoch boundaries.
    pub epoch_ms: u64,
}

/// A pool's or a member's name, or a reason: up to 255 bytes of untrusted text.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name(String);

/// The kind of decider that gave a verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Judge {
    Person,
    Program,
    Verifier,
}

macro_rules! acts {
    ($($(#[$note:meta])* $kind:literal $name:ident { $($field:ident: $type:ty),* })*) => {
        /// What one record of a community's log does.
        #[derive(Debug, Clone, PartialEq, Eq, Serialize)]
        #[serde(tag = "act", rename_all = "snake_case")]
        pub enum Act {
            $($(#[$note])* $name { $($field: $type),* },)*
        }

        impl Field for Act {
            fn put(&self, out: &mut Vec<u8>) {
                match self {
                    $(Self::$name { $($field),* } => {
                        out.push($kind);
                        $($field.put(out);)*
                    })*
                }
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                match u8::take(input)? {
                    $($kind => Some(Self::$name { $($field: Field::take(input)?),* }),)*
                    _ => None,
                }
            }
        }
    };
}

acts! {
    0 Found { charter: Charter, time_ms: u64 }
    /// A ticket admits one identity, once.
    1 Admit { key: Key, ticket: Digest, weight: u8, pool: Name, name: Name }
    2 Epoch { time_ms: u64 }
    3 Revoke { key: Key }
    4 Finding { key: Key, reason: Name }
    5 Pardon { key: Key }
    6 Remove { item: Digest }
    7 SpotCheck { key: Key, item: Digest }
    /// `tool` is where the publisher confirmed it. It only guides those who look at the item.
    16 Submit { item: Digest, tool: Digest, class: Class }
    17 Verdict { item: Digest, tool: Digest, verdict: Verdict, judge: Judge }
    18 Leave {}
}

impl Act {
    pub fn is_the_issuers(&self) -> bool {
        !matches!(self, Self::Submit { .. } | Self::Verdict { .. } | Self::Leave {})
    }
}

impl Name {
    pub fn new(text: &str) -> Option<Self> {
        (text.len() <= u8::MAX.into()).then(|| Self(text.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Field for Name {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(self.0.len() as u8);
        out.extend(self.0.as_bytes());
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        let length = u8::take(input)?.into();
        Self::new(str::from_utf8(input.split_off(..length)?).ok()?)
    }
}

impl Field for [u32; 3] {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|number| number.put(out));
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some([u32::take(input)?, u32::take(input)?, u32::take(input)?])
    }
}

/// Zero stands for none.
impl Field for Option<u32> {
    fn put(&self, out: &mut Vec<u8>) {
        self.unwrap_or(0).put(out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        u32::take(input).map(|number| (number > 0).then_some(number))
    }
}

fields!(Charter: rules, epoch_ms);
fields!(Rules: curated, quorum, class_quorums, pools, seats, accept_bar, pool_seats, hostile,
    hostile_seats, max_weight, submissions, open_disputes, overturns, finalisations, expiry);
choices!(Class: 0 = Class::Agent, 1 = Class::Tool, 2 = Class::File);
choices!(Verdict: 0 = Verdict::Reject, 1 = Verdict::Accept);
choices!(Judge: 0 = Judge::Person, 1 = Judge::Program, 2 = Judge::Verifier);
