//! Reading. Every row is checked against its record, and every record against the signed root.

mod browse;
mod days;
mod due;
mod evidence;
mod facts;
mod history;
mod holdings;
mod imports;
mod pages;
mod proving;
mod scan;
mod search;

pub use browse::{BlockCounts, Logged, ReviewState};
pub use days::day_in;
pub use evidence::{Consistency, Evidence, Inclusion};
pub use holdings::Holding;
pub(crate) use imports::{ImportMarks, without_marks};
pub use imports::{
    ImportPage, ImportProgress, ImportSummary, ImportedBlock, ImportedFile, claims_in,
    is_import_head,
};
pub use pages::{BlockGroup, Paged};

use crate::log::{Body, Ledger, Record, Sealed};
use crate::row::{Place, Table};
use crate::sql::Tables;
use crate::{Error, Result, tokens};
use jiff::tz::TimeZone;
use permit_kernel::{Content, Policy};
use proving::Prover;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

const CACHED_RECORDS: usize = 2048;

/// What has been verified, which outlives a transaction.
#[derive(Default)]
pub(crate) struct VerifiedState {
    pub user: i64,
    /// The signed checkpoint.
    pub note: String,
    pub ledger: Ledger,
    pub policy: Policy,
    /// The log only grows, so a record that was in it stays in it.
    pub records: RefCell<HashMap<u64, Arc<Record>>>,
    pub prover: Prover,
}

impl VerifiedState {
    pub fn new(user: i64, ledger: Ledger) -> Self {
        Self { user, ledger, ..Self::default() }
    }

    pub fn remember(&self, record: Arc<Record>) {
        let mut records = self.records.borrow_mut();
        if records.len() >= CACHED_RECORDS {
            records.clear();
        }
        records.insert(record.index(), record);
    }
}

/// What went wrong in reads that cannot return an error.
#[derive(Default)]
pub(crate) struct DeferredErrors {
    /// Rows that were refused. The transaction goes on without them.
    pub alarms: Vec<String>,
    /// The first other error, which voids the transaction.
    pub fatal: Option<Error>,
}

/// One user's state at one moment. As [`permit_kernel::Facts`] it leaves out what does not verify.
pub struct View<'a> {
    pub(crate) tables: Tables<'a>,
    pub(crate) known: VerifiedState,
    pub(crate) errors: RefCell<DeferredErrors>,
    cue: RefCell<permit_search::QueryContext>,
    /// In which its days are shown and searched.
    pub(crate) zone: TimeZone,
}

/// A verified row.
pub(crate) struct Fetched {
    pub record: Arc<Record>,
    /// [`Content::None`] also if the log says that it is gone.
    pub content: Content,
}

impl<'a> View<'a> {
    pub(crate) fn new(tables: Tables<'a>, known: VerifiedState) -> Self {
        Self {
            tables,
            known,
            errors: RefCell::default(),
            cue: RefCell::default(),
            zone: TimeZone::UTC,
        }
    }

    /// How many records the log has.
    pub fn size(&self) -> u64 {
        self.known.ledger.tree.size()
    }

    /// How many records have been erased.
    pub fn erasures(&self) -> u64 {
        self.known.ledger.sets.erased.count()
    }

    /// The record at an index that the log is known to have. Its absence is tampering.
    pub(crate) fn required_record(&self, index: u64) -> Result<Arc<Record>> {
        let missing = || Error::Tampered(format!("record {index} is not the one that was signed"));
        self.record(index)?.ok_or_else(missing)
    }

    /// The record at this index, if it is proved to be in the signed tree.
    pub(crate) fn record(&self, index: u64) -> Result<Option<Arc<Record>>> {
        if let Some(record) = self.known.records.borrow().get(&index) {
            return Ok(Some(record.clone()));
        }
        let Some(row) = self.tables.log_row(index)? else { return Ok(None) };
        if !self.known.prover.includes(self.tables, &self.known.ledger.tree, index, &row.leaf) {
            return Ok(None);
        }
        let record = Arc::new(Record::from_leaf(&row.leaf).ok_or(Error::NewerRecord)?);
        self.known.remember(record.clone());
        Ok(Some(record))
    }

    /// The latest value that was kept under this key. Whoever has the database can hide a memo, or
    /// leave an earlier one in its place, but cannot forge one.
    pub fn memo(&self, key: &crate::MemoKey) -> Option<String> {
        let key = &key.to_string();
        let index = self.noting(self.tables.latest_event_for(&tokens::of_memo(key)))?;
        let (record, sealed) = self.noting(self.verified(Table::Events.at(index)))?;
        let is_ours = |memo: &Sealed| memo.about.as_deref() == Some(key);
        sealed.filter(|memo| record.provenance.body == Body::Memo && is_ours(memo)).map(|m| m.text)
    }

    pub(crate) fn stored_policy(&self) -> Result<Policy> {
        let Some(index) = self.known.ledger.head.policy else { return Ok(Policy::default()) };
        match self.fetch(Table::Events.at(index))? {
            Some(Fetched { content: Content::Policy(policy), .. }) => Ok(*policy),
            _ => Error::tampered("its tool policy is missing"),
        }
    }

    /// `None` if there is no such row.
    pub(crate) fn fetch(&self, place: Place) -> Result<Option<Fetched>> {
        let Some((record, sealed)) = self.verified(place)? else { return Ok(None) };
        let content = sealed.zip(record.entry()).and_then(|(sealed, entry)| sealed.open(entry));
        Ok(Some(Fetched { record, content: content.unwrap_or(Content::None) }))
    }

    fn verified(&self, place: Place) -> Result<Option<(Arc<Record>, Option<Sealed>)>> {
        let Some(row) = self.tables.row(place)? else { return Ok(None) };
        let Some(record) = self.record(row.record)? else {
            return Error::tampered(format!("{place} has no record in the log"));
        };
        let content = row.verified_content(&record, &self.known.ledger)?;
        Ok(Some((record, content)))
    }

    /// Turns an error into `None`, and notes it to be raised when the transaction ends.
    pub(crate) fn noting<T>(&self, result: Result<Option<T>>) -> Option<T> {
        result.unwrap_or_else(|error| {
            let mut errors = self.errors.borrow_mut();
            match error {
                Error::Tampered(problem) => {
                    errors.alarms.push(format!("{problem}, and is refused"))
                }
                fatal => drop(errors.fatal.get_or_insert(fatal)),
            }
            None
        })
    }

    /// Like [`View::noting`], for a list.
    pub(crate) fn noting_all<T>(&self, result: Result<Vec<T>>) -> Vec<T> {
        self.noting(result.map(Some)).unwrap_or_default()
    }
}
