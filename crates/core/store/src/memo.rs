//! The keys of memos. A memo is a small value that is attested like a block, and found by its key.
//!
//! A key's text is stored, so it never changes. `docs/formats.md` lists them all.

use permit_kernel::{Handle, ReadableId, UntrustedId};
use std::fmt;

/// The key of any memo.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum MemoKey {
    Surface(SurfaceKey),
    /// What is needed to file the results of calls that a client was handed.
    Handover(Handle),
    /// The reply that those results got.
    Delivery(Handle),
    /// Says that running work rests on something erased or revoked.
    Void(Handle),
    /// The copies and pins that went when this block was forgotten.
    Forgotten(ReadableId),
    /// The pins that the revocation with this record number took.
    Unpinned(u64),
    /// Says that the owner wants to hear no more of this block.
    Declined(UntrustedId),
    /// Says that the owner has decided on tidying these two together. The lower id comes first.
    Judged(ReadableId, ReadableId),
    /// Says that this model holds the two to be different facts. The lower id comes first.
    Distinct(String, ReadableId, ReadableId),
    /// The untrusted block that holds a copy of the community's item of this name.
    CommunityCopy(String),
    /// The last measurement of the verifier whose model and prompts have this digest.
    Calibration(String),
    /// The lessons that are on their way to being confirmed and shared.
    LessonQueue,
    /// The day, and how many reviews of other members' lessons began on it.
    LessonReviews,
    /// Says that the community's item of this name has been put to the deciders.
    LessonSeen(String),
    /// How far a reader model has gone through the experience of this name.
    LessonsRead(String),
    /// How far that experience was gone through without a model.
    LessonsSkimmed(String),
}

/// The key of a memo that a surface keeps for itself. These are all that a surface can write.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum SurfaceKey {
    /// The highest number of a chat so far.
    ChatCount,
    /// The chat that a person last wrote in.
    ChatLatest,
    /// A chat's title, length and time.
    Chat(u64),
    /// A chat's message, by its place.
    ChatMessage(u64, usize),
    /// What the model said and was told in answer to one request, by dialect and turn id.
    ProxyTurn(&'static str, String),
    /// The turn that gave an answer, by the digest of the answer and of all before it.
    ProxyAnswer(String),
    /// Likewise by the digest of the answer and of the few items before it.
    ProxyNear(String),
    /// The handles of an item's untrusted parts, by the digest of the item and of all before it.
    ProxyPaste(String),
    /// The first block that held the typed words with this digest.
    ProxyTyped(String),
    /// The block that holds those words as typed after the answer with the second digest.
    ProxyTypedAfter(String, String),
}

impl From<SurfaceKey> for MemoKey {
    fn from(key: SurfaceKey) -> Self {
        Self::Surface(key)
    }
}

impl fmt::Display for MemoKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Surface(key) => key.fmt(f),
            Self::Handover(handle) => write!(f, "handover/{handle}"),
            Self::Delivery(handle) => write!(f, "delivery/{handle}"),
            Self::Void(handle) => write!(f, "void/{handle}"),
            Self::Forgotten(id) => write!(f, "forgotten/{id}"),
            Self::Unpinned(record) => write!(f, "unpinned/{record}"),
            Self::Declined(id) => write!(f, "declined/{id}"),
            Self::Judged(a, b) => write!(f, "judged/{a}/{b}"),
            Self::Distinct(model, a, b) => write!(f, "distinct/{model}/judged/{a}/{b}"),
            Self::CommunityCopy(item) => write!(f, "community/{item}"),
            Self::Calibration(digest) => write!(f, "calibration/{digest}"),
            Self::LessonQueue => write!(f, "learn/queue"),
            Self::LessonReviews => write!(f, "learn/reviews"),
            Self::LessonSeen(item) => write!(f, "learn/seen/{item}"),
            Self::LessonsRead(name) => write!(f, "learn/read/{name}"),
            Self::LessonsSkimmed(name) => write!(f, "learn/skimmed/{name}"),
        }
    }
}

impl fmt::Display for SurfaceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ChatCount => write!(f, "chat/count"),
            Self::ChatLatest => write!(f, "chat/latest"),
            Self::Chat(chat) => write!(f, "chat/c{chat}"),
            Self::ChatMessage(chat, place) => write!(f, "chat/c{chat}/{place}"),
            Self::ProxyTurn(dialect, turn) => write!(f, "proxy/turn/{dialect}/{turn}"),
            Self::ProxyAnswer(digest) => write!(f, "proxy/answer/{digest}"),
            Self::ProxyNear(digest) => write!(f, "proxy/near/{digest}"),
            Self::ProxyPaste(digest) => write!(f, "proxy/paste/{digest}"),
            Self::ProxyTyped(words) => write!(f, "proxy/typed/{words}"),
            Self::ProxyTypedAfter(words, answer) => write!(f, "proxy/typed/{words}/{answer}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{MemoKey::*, SurfaceKey::*, *};
    use std::collections::BTreeSet;

    #[test]
    fn the_keys_are_those_that_the_formats_list() {
        let (handle, a, b) = (Handle(7), ReadableId(3), ReadableId(5));
        let digest = || "DIGEST".to_owned();
        let of_surfaces = [
            ChatCount,
            ChatLatest,
            Chat(2),
            ChatMessage(2, 0),
            ProxyTurn("DIALECT", "TURN".into()),
            ProxyAnswer(digest()),
            ProxyNear(digest()),
            ProxyPaste(digest()),
            ProxyTyped(digest()),
            ProxyTypedAfter(digest(), digest()),
        ];
        let others = [
            Handover(handle),
            Delivery(handle),
            Void(handle),
            Forgotten(a),
            Unpinned(40),
            Declined(UntrustedId(9)),
            Judged(a, b),
            Distinct("MODEL".into(), a, b),
            CommunityCopy("ITEM".into()),
            Calibration(digest()),
            LessonQueue,
            LessonReviews,
            LessonSeen("ITEM".into()),
            LessonsRead("NAME".into()),
            LessonsSkimmed("NAME".into()),
        ];
        let keys = of_surfaces.into_iter().map(Surface).chain(others);
        let keys = BTreeSet::from_iter(keys.map(|key| key.to_string()));

        let page = include_str!("../../../../docs/formats.md");
        let section = page.split("\n## ").find(|section| section.starts_with("Memos")).unwrap();
        let cells = section.lines().filter_map(|row| row.strip_prefix("| `")?.split_once("` |"));
        assert_eq!(BTreeSet::from_iter(cells.map(|(key, _)| key.to_owned())), keys);
    }
}
