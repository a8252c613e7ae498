//! The second pass over a log: the provenance policy, and each record against its row.

use super::{Finding, default_if_damaged};
use crate::log::{Admission, Bitmap, Ledger, Record, Ruling};
use crate::row::{Place, Row, Table};
use crate::sql::{LogRow, Tables};
use crate::{Error, Result, tokens};
use permit_kernel::budget::ONE_OF_SEVERAL;
use permit_kernel::{Charge, Content, Decider, Entry, Pane, PaneId};
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use tlog_tiles::Hash;

const PAGE: usize = 1024;

/// One record, and what the tables should hold for it.
pub(super) struct Derived {
    pub record: Record,
    pub log_row: LogRow,
    /// Its content is there only if it matches the commitment.
    pub row: Option<Row>,
    pub content: Content,
    /// The block that `recall` should find for it, and by which tokens.
    pub indexed: Option<(u64, String)>,
    /// The root of the tree before it.
    pub root_before: Hash,
}

/// What the second pass found.
#[derive(Default)]
pub(super) struct Walk {
    pub findings: Vec<Finding>,
    /// The records whose content is missing or changed.
    pub lost: Vec<u64>,
    /// The rows of blocks whose text no record vouches for.
    pub unvouched: Vec<Place>,
    pub allowed: u64,
    pub bits_released: u64,
}

struct Walker<'a> {
    tables: Tables<'a>,
    /// The state at the end of the log.
    end: &'a Ledger,
    /// The state before the record in hand.
    ledger: Ledger,
    admission: Admission,
    /// Where each live pane was opened, if its content verifies.
    opened: BTreeMap<PaneId, Place>,
    expected: BTreeMap<Table, Bitmap>,
    postings: PostingsChecksum,
    walk: Walk,
}

/// A keyed checksum of the expected postings, less the stored ones.
#[derive(Default)]
struct PostingsChecksum {
    key: RandomState,
    sum: u64,
}

impl PostingsChecksum {
    fn expect(&mut self, block: u64, place: u64, token: &[u8]) {
        self.sum = self.sum.wrapping_add(self.key.hash_one((block, place, token)));
    }

    fn meet(&mut self, block: u64, place: u64, token: &[u8]) {
        self.sum = self.sum.wrapping_sub(self.key.hash_one((block, place, token)));
    }
}

/// `end` is the result of the first pass over the same snapshot.
pub(super) fn walk(
    tables: Tables<'_>,
    end: &Ledger,
    visit: &mut dyn FnMut(Derived) -> Result<()>,
) -> Result<Walk> {
    let mut walker = Walker {
        tables,
        end,
        ledger: Ledger::default(),
        admission: Default::default(),
        opened: Default::default(),
        expected: Default::default(),
        postings: Default::default(),
        walk: Default::default(),
    };
    let changed = || Error::Tampered("the log changed while it was being replayed".into());
    for index in 0..end.tree.size() {
        let log_row = tables.log_row(index)?.ok_or_else(changed)?;
        visit(walker.derive(Record::from_leaf(&log_row.leaf).ok_or_else(changed)?, log_row)?)?;
    }
    if walker.ledger.tree.root() != end.tree.root() {
        return Err(changed());
    }
    Table::ALL.into_iter().try_for_each(|table| walker.find_strays(table))?;
    let read = tables.each_posting(|id, place, token| walker.postings.meet(id, place, token));
    let is_whole = default_if_damaged(read.map(|()| true))?;
    if !is_whole || walker.postings.sum != 0 {
        walker.find("the search index", "is not the one that follows from the readable blocks");
    }
    Ok(walker.walk)
}

/// What a rule or a grant let through with this entry, to the agent or to a tool.
fn bits_released(entry: &Entry) -> u64 {
    match entry {
        Entry::Decided { decision, .. } => match (&decision.decider, decision.charge) {
            (Decider::Rule { bits, .. }, _) => *bits,
            (Decider::Grant { .. }, Some(Charge::Spends(bits))) => bits,
            _ => 0,
        },
        Entry::Ended { bits, .. } => *bits,
        Entry::Stopped { .. } => ONE_OF_SEVERAL,
        _ => 0,
    }
}

impl Walker<'_> {
    fn derive(&mut self, record: Record, mut log_row: LogRow) -> Result<Derived> {
        let mut row = Row::describing(&record, self.end);
        if let Some(row) = &mut row {
            self.compare(&record, row)?;
        }
        let sealed = row.as_ref().and_then(|row| row.content.clone());
        let content = sealed.zip(record.entry()).and_then(|(sealed, entry)| sealed.open(entry));
        if let Some(entry) = record.entry() {
            self.check_policy(&record, entry, content.as_ref())?;
        }
        let content = content.unwrap_or(Content::None);
        let indexed = match (record.entry(), &content) {
            (Some(Entry::Readable { id, label, .. }), Content::Readable(datum))
                if !self.end.sets.withdrawn.contains(id.0)
                    && !self.end.head.state.has_lapsed(*id, label) =>
            {
                Some((id.0, tokens::of_readable(label, datum)))
            }
            _ => None,
        };
        if let Some((id, tokens)) = &indexed {
            let places = (0..).zip(tokens.split(' '));
            places.for_each(|(place, token)| self.postings.expect(*id, place, token.as_bytes()));
        }
        if let Some(row) = &row
            && let Some(token) = tokens::of_event(row, &content)
            && default_if_damaged(self.tables.event_token(row.place.id))? != Some(token)
        {
            self.find(row.place, "cannot be looked up");
        }
        let root_before = self.ledger.tree.root();
        log_row.hashes = self.ledger.apply(&record, &log_row.leaf);
        Ok(Derived { record, log_row, row, content, indexed, root_before })
    }

    /// Fills `expected` with the stored content, if that is the content that the record commits to.
    fn compare(&mut self, record: &Record, expected: &mut Row) -> Result<()> {
        let place = expected.place;
        self.expected.entry(place.table).or_default().insert(place.id);
        let stored = default_if_damaged(self.tables.row(place))?;
        match stored.as_ref().map(|row| row.difference(record, self.end)) {
            None => self.find(place, "is missing"),
            Some(Some(difference)) => self.find(place, difference),
            Some(None) => {}
        }
        if self.end.keeps_content(record) {
            let content = stored.and_then(|row| row.content);
            let has_text = content.is_some();
            expected.content = content.filter(|content| content.commitment() == record.commitment);
            if expected.content.is_none() {
                self.walk.lost.push(record.index());
                self.walk
                    .unvouched
                    .extend((has_text && place.table != Table::Events).then_some(place));
            }
        }
        Ok(())
    }

    fn check_policy(
        &mut self,
        record: &Record,
        entry: &Entry,
        content: Option<&Content>,
    ) -> Result<()> {
        let provenance = &record.provenance;
        let shown = Admission::needs_pane(entry).map(|pane| self.pane(pane)).transpose()?.flatten();
        let content = if record.has_content() { content } else { Some(&Content::None) };
        let state = &self.ledger.head.state;
        let subject = format!("record {}", record.index());
        match self.admission.admit(state, entry, &provenance.parents, content, shown) {
            Err(violation) => self.find(subject, format!("breaks the policy: {violation}")),
            Ok(class) if class != (provenance.source, provenance.decision.clone()) => {
                self.find(subject, "has another source class or decision than the policy gives");
            }
            Ok((_, ruling)) => {
                self.walk.allowed += u64::from(matches!(ruling, Some(Ruling::Allow { .. })))
            }
        }
        match entry {
            Entry::Opened { pane } if content.is_some() => {
                self.opened.insert(*pane, Table::Events.at(record.index()));
            }
            Entry::Closed { pane, .. } => drop(self.opened.remove(pane)),
            _ => {}
        }
        self.walk.bits_released += bits_released(entry);
        Ok(())
    }

    fn pane(&self, pane: PaneId) -> Result<Option<Pane>> {
        let Some(place) = self.opened.get(&pane) else { return Ok(None) };
        let sealed = self.tables.row(*place)?.and_then(|row| row.content);
        Ok(match sealed.and_then(|sealed| sealed.open(&Entry::Opened { pane })) {
            Some(Content::Pane(pane)) => Some(*pane),
            _ => None,
        })
    }

    fn find_strays(&mut self, table: Table) -> Result<()> {
        let expected = self.expected.remove(&table).unwrap_or_default();
        let mut from = 0;
        loop {
            let ids = default_if_damaged(self.tables.ids_from(table, from, PAGE))?;
            let Some(last) = ids.last() else { return Ok(()) };
            from = last + 1;
            for place in ids.iter().filter(|id| !expected.contains(**id)).map(|id| table.at(*id)) {
                self.find(place, "has no record in the log");
                self.walk.unvouched.extend((table != Table::Events).then_some(place));
            }
        }
    }

    fn find(&mut self, subject: impl ToString, problem: impl Into<String>) {
        self.walk.findings.push(Finding::new(subject, problem));
    }
}
