//! Imports. Each is a head block that names what was imported, and records that derive from it.

use super::{ReviewState, View};
use crate::log::{Record, Sealed};
use crate::row::Table;
use permit_base::crypto::sha256_of_parts;
use permit_kernel::{
    BlockRef, Content, Day, Deposit, Entry, Facts, Intake, Origin, Untrusted, UntrustedId,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;

const HEAD_WORDS: &str = "Import of ";
/// How many records one call for a page looks at.
const LOOKED_AT: usize = 2000;
/// How many records one call for an import's progress counts.
const COUNTED: usize = 500;
/// A page with several records holds no more text than this.
const PAGE_BYTES: usize = 64 << 10;

/// The paths of a file or folder.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ImportedFile {
    /// As the owner wrote it.
    pub given: String,
    /// Absolute, with no link in it.
    pub real: String,
}

/// What an imported block's content says of where it belongs.
#[derive(Deserialize)]
pub(crate) struct ImportMarks {
    pub file: ImportedFile,
    /// In a list of known records: their ids, and the head of the import that met them again.
    #[serde(default)]
    pub known: Vec<u64>,
    pub known_to: Option<u64>,
}

impl ImportMarks {
    pub fn in_extra(extra: &str) -> Option<Self> {
        Self::deserialize(serde_json::from_str::<Value>(extra).ok()?.get("structured")?).ok()
    }
}

/// A block to import. Its marks are part of its content, so that they go when that is erased.
pub struct ImportedBlock {
    pub deposit: Deposit,
    pub file: ImportedFile,
    fingerprint: String,
}

impl ImportedBlock {
    pub fn head(file: ImportedFile) -> Self {
        let name = file.real.clone();
        Self::new(format!("{HEAD_WORDS}{name}"), ["head", ""], name, file, Map::new())
    }

    /// `key` tells it from other records with its text.
    pub fn record(
        text: String,
        key: &str,
        about: String,
        file: ImportedFile,
        claims: Map<String, Value>,
    ) -> Self {
        Self::new(text, ["record", key], about, file, claims)
    }

    /// Lists the records of a file that other files brought first, so that its erasure can name
    /// them. Like a head it has no parent, since it is nobody's words.
    pub fn known(file: ImportedFile, records: &BTreeSet<UntrustedId>, import: UntrustedId) -> Self {
        let ids = json!(Vec::from_iter(records.iter().map(|id| id.0)));
        let text = format!("Records of {} that were here already: {}", file.real, records.len());
        let key = format!("{import} {ids}");
        let list = Self::new(text, ["known", &key], file.real.clone(), file, Map::new());
        list.marked("known", ids).marked("known_to", import.0.into())
    }

    pub fn within(mut self, import: UntrustedId) -> Self {
        self.deposit.parents = vec![BlockRef::Untrusted(import)];
        self.marked("import", import.0.into())
    }

    fn marked(mut self, name: &str, value: Value) -> Self {
        if let Some(Value::Object(marks)) = &mut self.deposit.claims {
            marks.insert(name.into(), value);
        }
        self
    }

    /// The most that it can take of the untrusted tier's quota.
    pub fn bytes(&self) -> u64 {
        const MARKS: usize = 64;
        let Deposit { text, about, claims, .. } = &self.deposit;
        let claims = claims.as_ref().map_or(0, |claims| claims.to_string().len());
        (text.len() + about.len() + claims + MARKS) as u64
    }

    fn new(
        text: String,
        [role, key]: [&str; 2],
        about: String,
        file: ImportedFile,
        claims: Map<String, Value>,
    ) -> Self {
        let hash = sha256_of_parts([role, key, &text].map(str::as_bytes));
        let fingerprint = hex::encode(hash.split_at(16).0);
        let claims = Some(json!({"fingerprint": fingerprint, "file": file, "claims": claims}));
        Self {
            deposit: Deposit { claims, ..Deposit::new(Intake::Import, text, about) },
            file,
            fingerprint,
        }
    }
}

/// One import, as a listing shows it.
#[derive(Debug, Clone, PartialEq)]
pub struct ImportSummary {
    /// Its head, from which each of its records derives.
    pub id: UntrustedId,
    pub name: String,
    pub day: Day,
    /// Those that the untrusted tier still holds. Like any count of rows, it is not verified.
    pub records: u64,
}

/// Records that await the owner, few enough for one pane.
#[derive(Debug, Clone, PartialEq)]
pub struct ImportPage {
    /// Oldest first. There may be none before the end, since the work for one page is bounded.
    pub records: Vec<Untrusted>,
    /// What the next page comes after; `None` at the end.
    pub next: Option<UntrustedId>,
}

/// How far the review of some of an import's records has got.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ImportProgress {
    pub confirmed: u64,
    pub waiting: u64,
    pub rejected: Vec<UntrustedId>,
    /// What the uncounted records come after; `None` at the end.
    pub next: Option<UntrustedId>,
}

impl View<'_> {
    /// The block as which this was imported before, if that is still held, and the file that
    /// brought it.
    pub fn imported(&self, arrival: &ImportedBlock) -> Option<(UntrustedId, ImportedFile)> {
        let id = UntrustedId(self.noting(self.tables.imported_as(&arrival.fingerprint))?);
        let payload = self.untrusted(id).filter(|block| block.origin == Origin::Import)?.payload?;
        let file = ImportMarks::in_extra(&payload.extra?)?.file;
        (payload.datum.text == arrival.deposit.text).then_some((id, file))
    }

    /// Newest first, without those that were revoked.
    pub fn imports(&self) -> Vec<ImportSummary> {
        let sizes = self.noting_all(self.tables.import_sizes()).into_iter();
        let summaries = sizes.filter_map(|(id, records)| {
            let head = self.untrusted(UntrustedId(id)).filter(is_import_head)?;
            let is_kept = || {
                let row = self.noting(self.fetch(Table::Untrusted.at(id)));
                row.is_some_and(|row| row.content != Content::None)
            };
            // Only revocation withholds content that is kept.
            if head.payload.is_none() && is_kept() {
                return None;
            }
            let text = head.payload.as_ref().map(|payload| &payload.datum.text);
            let name = text.and_then(|text| text.strip_prefix(HEAD_WORDS));
            let name = name.unwrap_or("(its name is no longer kept)").into();
            Some(ImportSummary { id: head.id, name, day: head.day, records })
        });
        summaries.collect()
    }

    pub fn import_progress(
        &self,
        import: UntrustedId,
        after: Option<UntrustedId>,
    ) -> ImportProgress {
        let ids = self.tables.import_records(import.0, after.map_or(0, |id| id.0), COUNTED);
        let ids = Vec::from_iter(self.noting_all(ids).into_iter().map(UntrustedId));
        let next = ids.get(COUNTED - 1).copied();
        let mut progress = ImportProgress { next, ..ImportProgress::default() };
        let blocks = ids.into_iter().filter_map(|id| self.untrusted(id));
        for block in blocks.filter(|block| block.parents == [BlockRef::Untrusted(import)]) {
            match self.review_state(&block) {
                Some(ReviewState::Confirmed) => progress.confirmed += 1,
                Some(ReviewState::Waiting) => progress.waiting += 1,
                Some(ReviewState::Rejected) => progress.rejected.push(block.id),
                None => {}
            }
        }
        progress
    }

    pub fn import_page(
        &self,
        import: UntrustedId,
        after: Option<UntrustedId>,
        limit: usize,
    ) -> ImportPage {
        let ids = self.tables.import_records(import.0, after.map_or(0, |id| id.0), LOOKED_AT);
        let ids = self.noting_all(ids);
        let mut page = ImportPage { records: Vec::new(), next: after };
        let mut bytes = 0;
        for id in ids.iter().copied().map(UntrustedId) {
            let is_wanted = |block: &Untrusted| {
                block.parents == [BlockRef::Untrusted(import)] && self.is_waiting(block)
            };
            if let Some(block) = self.untrusted(id).filter(is_wanted) {
                bytes += block.payload.as_ref().map_or(0, |payload| payload.datum.text.len());
                if !page.records.is_empty() && (page.records.len() >= limit || bytes > PAGE_BYTES) {
                    return page;
                }
                page.records.push(block);
            }
            page.next = Some(id);
        }
        page.next.take_if(|_| ids.len() < LOOKED_AT);
        page
    }
}

/// Whether it only names an import, or lists its known records.
pub fn is_import_head(block: &Untrusted) -> bool {
    block.origin == Origin::Import && block.parents.is_empty()
}

/// What an imported record's source said of it, from the `extra` of its block.
pub fn claims_in(extra: &str) -> Option<Value> {
    serde_json::from_str::<Value>(extra).ok()?.pointer_mut("/structured/claims").map(Value::take)
}

/// An imported block's marks are ours, so a search for words must not find every record by them.
pub(crate) fn without_marks(record: &Record, block: Sealed) -> Sealed {
    match record.entry() {
        Some(Entry::Untrusted { origin: Origin::Import, .. }) => {
            let claims = block.extra.as_deref().and_then(claims_in);
            Sealed { extra: claims.map(|claims| claims.to_string()), ..block }
        }
        _ => block,
    }
}
