//! The one write path.

use crate::keys::Keyring;
use crate::log::{
    Act, Admission, Body, Checkpoint, LARGE_COPY, Provenance, Record, Ruling, Sealed, SourceClass,
    signed_bytes,
};
use crate::row::Row;
use crate::sql::{Index, LogRow};
use crate::{Error, Result, View, Violation, tokens};
use ed25519_dalek::Signer;
use permit_base::crypto::sha256;
use permit_kernel::{
    BlockRef, Change, Content, Entry, EvictionClass, Facts, Label, Notice, Readable, ReadableId,
    UntrustedId,
};
use std::collections::BTreeSet;
use std::sync::Arc;

const PAGE: usize = 256;

/// Who writes, and when.
#[derive(Clone, Copy)]
pub(crate) struct Author<'a> {
    pub keys: &'a Keyring,
    pub user: &'a str,
    pub writer: &'a str,
    pub time_ms: u64,
}

/// Writes that land together with their records and the new checkpoint, or not at all.
pub struct Transaction<'a> {
    pub(crate) view: View<'a>,
    pub(crate) author: Author<'a>,
    /// The classes of which it has stored a block.
    pub(crate) grown: BTreeSet<EvictionClass>,
    first_index: u64,
    failed: bool,
}

impl<'a> Transaction<'a> {
    pub(crate) fn new(view: View<'a>, author: Author<'a>) -> Self {
        Self { first_index: view.size(), view, author, grown: BTreeSet::new(), failed: false }
    }

    /// The state with this transaction's writes so far.
    pub fn view(&self) -> &View<'a> {
        &self.view
    }

    /// Attests and writes one step's changes. After an error, nothing of the transaction lands.
    pub fn commit(&mut self, changes: Vec<Change>) -> Result<()> {
        // The changes may rest on a read that failed.
        let fatal = self.view.errors.get_mut().fatal.take();
        let mut admission = Admission::default();
        let result = match fatal {
            Some(fatal) => Err(fatal),
            None => changes.into_iter().try_for_each(|change| self.admit(&mut admission, change)),
        };
        self.failed |= result.is_err();
        result
    }

    /// Lets the reader's index see more of the untrusted tier, and says whether that was all.
    /// It is built on demand, so that tool calls do not pay for it.
    pub fn index_untrusted(&mut self) -> Result<bool> {
        let view = &self.view;
        let tables = self.view.tables;
        let seen = tables.untrusted_indexed()?.max(view.state().evicted_through);
        let ids = tables.held_after(seen, None, PAGE)?;
        for id in &ids {
            if let Some(tokens) = untrusted_tokens(view, *id)
                && !tables.is_indexed(Index::Untrusted, *id)?
            {
                tables.index(Index::Untrusted, *id, &tokens)?;
            }
        }
        ids.last().map_or(Ok(()), |last| tables.set_untrusted_indexed(*last))?;
        Ok(ids.len() < PAGE)
    }

    /// Attests and writes a memo, which [`View::memo`] reads.
    pub fn keep(&mut self, key: &crate::MemoKey, value: &str) -> Result<()> {
        self.keep_as(&key.to_string(), value)
    }

    /// For a key that was read from the store.
    pub(crate) fn keep_as(&mut self, key: &str, value: &str) -> Result<()> {
        let class = (SourceClass::InternalAgent, None);
        let kept = Sealed::memo(key, value)
            .and_then(|memo| self.append(Body::Memo, class, vec![], Some(memo), &Content::None));
        self.failed |= kept.is_err();
        kept
    }

    pub(crate) fn act(&mut self, act: Act) -> Result<()> {
        let class = (SourceClass::OperatorSigned, None);
        self.append(Body::Act(act), class, Vec::new(), None, &Content::None)
    }

    pub(crate) fn notify(&mut self, message: String) -> Result<()> {
        let content = Content::Notice(Notice { message, quote: None });
        self.commit(vec![Change { entry: Entry::Notice, parents: Vec::new(), content }])
    }

    /// Signs the new head. `None` if nothing was written.
    pub(crate) fn sign_head(&mut self) -> Result<Option<Checkpoint>> {
        if let Some(fatal) = self.view.errors.get_mut().fatal.take() {
            return Err(fatal);
        }
        if self.failed {
            return Err(Violation::PartlyRefused.into());
        }
        if self.view.size() == self.first_index {
            return Ok(None);
        }
        let View { tables, known, .. } = &mut self.view;
        if known.ledger.settle_sets() {
            tables.set_sets(&known.ledger.sets)?;
        }
        let head = &known.ledger.head;
        let tree = &known.ledger.tree;
        let head_text = serde_json::to_string(head)?;
        let checkpoint = Checkpoint {
            user: self.author.user.into(),
            generation: head.generation,
            size: tree.size(),
            root: tree.root(),
            head: sha256(head_text.as_bytes()),
            counters: head.state.counters,
        };
        let note = checkpoint.sign(self.author.keys.signer(head.key)?);
        known.note = note.ok_or_else(|| Error::UserName(self.author.user.into()))?;
        tables.set_head(&known.note, &head_text)?;
        Ok(Some(checkpoint))
    }

    fn admit(&mut self, admission: &mut Admission, change: Change) -> Result<()> {
        let Change { entry, parents, content } = change;
        let shown = match Admission::needs_pane(&entry) {
            Some(pane) => Some(self.view.pane(pane).ok_or(Violation::PaneNotOpen)?.pane),
            None => None,
        };
        let class = admission.admit(self.view.state(), &entry, &parents, Some(&content), shown)?;
        self.follow(&entry)?;
        if let Entry::Untrusted { origin, handle, .. } = &entry {
            self.grown.extend(EvictionClass::of(origin, *handle));
        }
        self.append(Body::Entry(entry), class, parents, Sealed::seal(&content)?, &content)?;
        if let Content::Policy(policy) = content {
            self.view.known.policy = *policy;
        }
        Ok(())
    }

    fn append(
        &mut self,
        body: Body,
        (source, decision): (SourceClass, Option<Ruling>),
        parents: Vec<BlockRef>,
        sealed: Option<Sealed>,
        content: &Content,
    ) -> Result<()> {
        let Author { keys, user, writer, time_ms } = self.author;
        let View { tables, known, .. } = &mut self.view;
        let index = known.ledger.tree.size();
        let writer = writer.to_owned();
        let is_copy = matches!(content, Content::Preview(_) | Content::Pane(_));
        let size = sealed.as_ref().map(|sealed| sealed.text.len() as u64);
        let copy = size.filter(|size| is_copy && *size > LARGE_COPY);
        let record = Record {
            commitment: sealed.as_ref().map(Sealed::commitment).unwrap_or_default(),
            provenance: Provenance {
                index,
                time_ms,
                writer,
                source,
                decision,
                parents,
                body,
                copy,
            },
        };
        let leaf = record.to_leaf()?;
        let key = keys.signer(record.signer(known.ledger.head.key))?;
        let signature = key.sign(&signed_bytes(user, known.ledger.tree.root(), &leaf)).to_vec();
        let hashes = known.ledger.apply(&record, &leaf);
        tables.append_log_row(index, &LogRow { leaf, signature, hashes })?;
        if let Some(row) = Row::describing(&record, &known.ledger) {
            let row = Row { content: sealed, ..row };
            tables.insert(&row, tokens::of_event(&row, content).as_deref())?;
        }
        if let (Some(Entry::Readable { id, label, .. }), Content::Readable(datum)) =
            (record.entry(), content)
        {
            tables.index(Index::Readable, id.0, &tokens::of_readable(label, datum))?;
        }
        known.remember(Arc::new(record));
        Ok(())
    }

    /// Brings earlier rows and the indexes in line with an entry that is about to be applied.
    fn follow(&self, entry: &Entry) -> Result<()> {
        let view = &self.view;
        let tables = self.view.tables;
        let state = view.state();
        match entry {
            Entry::Withdrawn { id, .. } => {
                self.set_indexed(view.readable(*id), false)?;
                tables.set_withdrawn(id.0, true)
            }
            Entry::Restored { id } => {
                self.set_indexed(view.readable(*id), true)?;
                tables.set_withdrawn(id.0, false)
            }
            Entry::Lapsed { through } => {
                (state.lapsed_through + 1..=through.0).try_for_each(|id| {
                    let block = view.readable(ReadableId(id));
                    self.set_indexed(block.filter(|block| block.label != Label::Typed), false)
                })
            }
            Entry::Evicted { through, only, .. } => self.clear_evicted(*through, *only),
            _ => Ok(()),
        }
    }

    fn set_indexed(&self, block: Option<Readable>, wanted: bool) -> Result<()> {
        let Some(Readable { id, label, datum, .. }) = block else { return Ok(()) };
        let tables = self.view.tables;
        let tokens = tokens::of_readable(&label, &datum);
        match (tables.is_indexed(Index::Readable, id.0)?, wanted) {
            (false, true) => tables.index(Index::Readable, id.0, &tokens),
            (true, false) => tables.unindex(Index::Readable, id.0, &tokens),
            _ => Ok(()),
        }
    }
}

fn untrusted_tokens(view: &View<'_>, id: u64) -> Option<String> {
    let block = view.untrusted(UntrustedId(id))?;
    tokens::of_untrusted(&block.origin, &block.payload?)
}
