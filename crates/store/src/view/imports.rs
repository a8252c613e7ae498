//! Imports. Each is a head block that names what was imported, and records that derive from it.

use super::View;
use crate::log::sha256_of_parts;
use crate::row::Table;
use permit_kernel::{
    BlockRef, Content, Day, Deposit, Facts, Intake, Origin, Untrusted, UntrustedId,
};
use serde_json::{Map, Value, json};

const HEAD_WORDS: &str = "Import of ";
/// How many records one call for a page looks at.
const LOOKED_AT: usize = 2000;
/// A page with several records holds no more text than this.
const PAGE_BYTES: usize = 64 << 10;

/// A block to import. Its fingerprint is part of its content, so that it goes when that is erased.
pub struct Arrival {
    pub deposit: Deposit,
    fingerprint: String,
}

impl Arrival {
    pub fn head(name: &str) -> Self {
        Self::new(format!("{HEAD_WORDS}{name}"), ["head", ""], name.into(), Map::new())
    }

    /// `key` tells it from other records with its text.
    pub fn record(text: String, key: &str, about: String, claims: Map<String, Value>) -> Self {
        Self::new(text, ["record", key], about, claims)
    }

    pub fn within(mut self, import: UntrustedId) -> Self {
        if let Some(Value::Object(marks)) = &mut self.deposit.claims {
            marks.insert("import".into(), import.0.into());
        }
        self.deposit.parents = vec![BlockRef::Untrusted(import)];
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
        claims: Map<String, Value>,
    ) -> Self {
        let hash = sha256_of_parts([role, key, &text].map(str::as_bytes));
        let fingerprint = hex::encode(hash.split_at(16).0);
        let claims = Some(json!({"fingerprint": fingerprint, "claims": claims}));
        Self {
            deposit: Deposit { claims, ..Deposit::new(Intake::Import, text, about) },
            fingerprint,
        }
    }
}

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

impl View<'_> {
    /// The block as which this was imported before, if that is still held.
    pub fn imported(&self, arrival: &Arrival) -> Option<UntrustedId> {
        let id = UntrustedId(self.noting(self.tables.imported_as(&arrival.fingerprint))?);
        let block = self.untrusted(id).filter(|block| block.origin == Origin::Import)?;
        (block.payload?.datum.text == arrival.deposit.text).then_some(id)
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

    pub fn import_page(
        &self,
        import: UntrustedId,
        after: Option<UntrustedId>,
        limit: usize,
    ) -> ImportPage {
        let ids = self.tables.import_records(import.0, after.map_or(0, |id| id.0), LOOKED_AT);
        let ids = self.noting_all(ids);
        let (mut page, mut bytes) = (ImportPage { records: Vec::new(), next: after }, 0);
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

/// Whether it only names an import.
pub fn is_import_head(block: &Untrusted) -> bool {
    block.origin == Origin::Import && block.parents.is_empty()
}

/// What an imported record's source said of it, from the `extra` of its block.
pub fn claims_in(extra: &str) -> Option<Value> {
    serde_json::from_str::<Value>(extra).ok()?.pointer_mut("/structured/claims").map(Value::take)
}
