//! Keeps the vectors that the engine makes of blocks, for the search by meaning.
//!
//! They are hints, outside the log. An audit has no model to make them anew, so each row is signed.
//! Readable blocks are embedded in order, forgotten ones too, so that when that was done leaves no mark.

use crate::keys::Keyring;
use crate::sql::{Index, Tables, VectorRow};
use crate::view::Fetched;
use crate::{Result, Transaction, View, codes};
use ed25519_dalek::Signer;
use permit_base::crypto::verifies;
use permit_kernel::{BlockRef, Content, Entry, Facts, Payload, ReadableId, UntrustedId};
use permit_search::Vector;
use serde_json::Value;
use std::collections::BTreeSet;
use std::ops::Range;

/// A block, and the texts to embed for it.
pub struct Passages {
    pub block: BlockRef,
    pub texts: Vec<String>,
}

impl View<'_> {
    /// Whether the vectors are those of the model with this fingerprint.
    pub fn has_vectors_of(&self, model: &str) -> bool {
        self.noting(self.tables.vector_model()).is_some_and(|stored| stored == model)
    }

    /// The next readable blocks to embed.
    pub fn unembedded_readable(&self, limit: usize) -> Vec<Passages> {
        let ids = self.noting_all(self.next_readable(limit));
        ids.into_iter().map(|id| self.passages(BlockRef::Readable(ReadableId(id)))).collect()
    }

    /// The newest untrusted blocks among `ids` that are still to be embedded.
    pub fn unembedded_untrusted(&self, ids: Range<u64>, limit: usize) -> Vec<Passages> {
        let ids = self.noting_all(self.tables.unembedded(Index::Untrusted, ids, limit));
        ids.into_iter().map(|id| self.passages(BlockRef::Untrusted(UntrustedId(id)))).collect()
    }

    fn next_readable(&self, limit: usize) -> Result<Vec<u64>> {
        let last = self.state().counters.readable;
        let first = self.tables.last_embedded(last)? + 1;
        self.tables.unembedded(Index::Readable, first..last + 1, limit)
    }

    fn passages(&self, block: BlockRef) -> Passages {
        let text = self.fetch_block(block).and_then(|Fetched { record, content }| {
            match (record.entry()?, content) {
                (_, Content::Readable(datum)) => Some(datum.text),
                (Entry::Untrusted { origin, .. }, Content::Untrusted(payload)) => {
                    (!origin.repeats_others()).then(|| prose_of(&payload))
                }
                _ => None,
            }
        });
        let texts = permit_search::passages(text.as_deref().unwrap_or_default());
        Passages { block, texts: texts.into_iter().map(String::from).collect() }
    }
}

impl Transaction<'_> {
    /// Drops the vectors of any other model.
    pub fn use_model(&mut self, model: &str) -> Result<()> {
        if self.view.has_vectors_of(model) {
            Ok(())
        } else {
            self.view.tables.set_vector_model(model)
        }
    }

    /// Leaves out what is no longer wanted: a block may have been erased while the model ran.
    pub fn keep_vectors(&mut self, model: &str, made: &[(BlockRef, Vec<Vector>)]) -> Result<()> {
        let view = &self.view;
        let tables = self.view.tables;
        if !view.has_vectors_of(model) {
            return Ok(());
        }
        let key = self.author.keys.signer(view.known.ledger.head.key)?;
        let mut kept = Vec::new();
        for (block, vectors) in made {
            let (index, id) = Index::of(*block);
            let wanted = match index {
                Index::Readable => view.next_readable(1)?,
                Index::Untrusted => tables.unembedded(index, id..id + 1, 1)?,
            };
            if wanted == [id] {
                let vectors = Vector::pack(vectors);
                let signed = signed_bytes(self.author.user, model, index, id, &vectors);
                let row = VectorRow { vectors, signature: key.sign(&signed).to_vec() };
                tables.set_vectors(index, id, &row)?;
                kept.push((index, id));
            }
        }
        [Index::Readable, Index::Untrusted].into_iter().try_for_each(|index| {
            let ids = kept.iter().filter(|(tier, _)| *tier == index).map(|(_, id)| *id);
            codes::refresh(tables, index, ids)
        })
    }
}

/// What of a block is written for people: of JSON, the strings of more than one word.
pub fn prose_of(payload: &Payload) -> String {
    let Ok(document @ (Value::Array(_) | Value::Object(_))) =
        serde_json::from_str(&payload.datum.text)
    else {
        return payload.datum.text.clone();
    };
    let mut prose = String::new();
    permit_kernel::json::each_string(&document, &mut |text| {
        if text.trim().contains(' ') {
            prose.extend([text, "\n"]);
        }
    });
    prose
}

/// Whether a tier's vectors and codes are other than we left them.
pub(crate) fn were_changed(
    tables: Tables<'_>,
    index: Index,
    keys: &Keyring,
    user: &str,
) -> Result<bool> {
    let model = tables.vector_model()?.unwrap_or_default();
    let keys = Vec::from_iter(keys.verifiers());
    let mut changed = tables.has_stray_vectors(index)?;
    let mut pages = BTreeSet::new();
    let mut last = 0;
    tables.each_vector_row(index, 0..u64::MAX, |id, row| {
        let signed = signed_bytes(user, &model, index, id, &row.vectors);
        changed |= !keys.iter().any(|key| verifies(key, &signed, &row.signature));
        pages.extend((!row.vectors.is_empty()).then(|| codes::page_of(id)));
        last = id;
        Ok(())
    })?;
    changed |= index == Index::Readable && !tables.unembedded(index, 0..last, 1)?.is_empty();

    let mut compared = Ok(true);
    tables.each_code_page(index, |page, stored| {
        compared = codes::derive(tables, index, page).map(|derived| derived == stored);
        pages.remove(&page);
        matches!(compared, Ok(true))
    })?;
    Ok(changed || !compared? || !pages.is_empty())
}

fn signed_bytes(user: &str, model: &str, index: Index, id: u64, vectors: &[u8]) -> Vec<u8> {
    let head = format!("permit vectors\0{user}\0{model}\0{index}\0{id}\0");
    [head.as_bytes(), vectors].concat()
}
