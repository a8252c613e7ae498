//! Replaying a log: how far it is vouched for, and the state that follows from that much.

use super::signatures::{SignedRecord, signers};
use super::{Finding, Progress, default_if_damaged};
use crate::keys::Keyring;
use crate::log::{Checkpoint, Head, Ledger, Record, signed_bytes};
use crate::sql::{Snapshot, Tables};
use crate::{Error, Result};
use ed25519_dalek::{SigningKey, VerifyingKey};
use permit_base::crypto::sha256;
use permit_base::merkle::Frontier;
use std::collections::BTreeSet;
use tlog_tiles::Hash;

/// How much of the log has its signatures checked at once.
const PAGE_BYTES: usize = 1 << 20;

/// What a log is judged by.
#[derive(Clone, Copy)]
pub(super) struct Criteria<'a> {
    pub keys: &'a Keyring,
    pub user: &'a str,
    pub log_source: LogSource<'a>,
}

/// Where a replayed log comes from.
#[derive(Clone, Copy)]
pub(super) enum LogSource<'a> {
    /// A live database must reach its outside checkpoint, and be under a key that still signs.
    Live(Option<&'a Checkpoint>),
    /// A backup may be older than both.
    Backup,
}

impl<'a> Criteria<'a> {
    /// The outside checkpoint that the log must reach.
    pub fn anchor(&self) -> Option<&'a Checkpoint> {
        match self.log_source {
            LogSource::Live(anchor) => anchor,
            LogSource::Backup => None,
        }
    }

    /// The keys whose word is enough. A retired one may have been stolen.
    fn authorities(&self) -> Vec<VerifyingKey> {
        match self.log_source {
            LogSource::Live(_) => self.keys.signers().map(SigningKey::verifying_key).collect(),
            LogSource::Backup => self.keys.verifiers().collect(),
        }
    }
}

/// The first pass over a log: its signatures, and the state that follows from it.
#[derive(Default)]
pub(super) struct Replay<'a> {
    /// `None` if the database does not know the user.
    pub tables: Option<Tables<'a>>,
    /// As far as the log is vouched for.
    pub ledger: Ledger,
    /// Why the replayed log may not be the whole, latest one.
    pub doubt: Option<String>,
    /// Differences that the replayed log can put right.
    pub findings: Vec<Finding>,
    /// The database's own checkpoint, if it is signed.
    pub checkpoint: Option<Checkpoint>,
    /// Records whose own signature is damaged.
    pub unsigned: BTreeSet<u64>,
}

impl<'a> Replay<'a> {
    pub fn of_nothing() -> Self {
        let doubt = Some("the database is missing, emptied or beyond reading".into());
        Self { doubt, ..Self::default() }
    }

    pub fn run(
        snapshot: &Snapshot<'a>,
        criteria: Criteria<'_>,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let Some(row) = default_if_damaged(snapshot.user(criteria.user))? else {
            return Ok(Self::of_nothing());
        };
        let tables = snapshot.tables(row.number);
        let authorities = criteria.authorities().into_iter();
        let checkpoint = Checkpoint::verify(&row.checkpoint, criteria.user, authorities);
        let mut replay = Self { tables: Some(tables), checkpoint, ..Self::of_nothing() };
        let (size, root) = replay.vouch(tables, criteria, progress)?;
        replay.fold(tables, size)?;
        // A database server can give other rows the second time.
        if replay.ledger.tree.root() != root {
            return Error::tampered("the log changed while it was being replayed");
        }
        let is_live = matches!(criteria.log_source, LogSource::Live(_));
        if is_live && criteria.keys.signer(replay.ledger.head.key).is_err() {
            replay.doubt.get_or_insert_with(|| "its signing key is lost".into());
        }
        if replay.doubt.is_none() {
            replay.compare_head(tables, &row.head)?;
        }
        Ok(replay)
    }

    /// Returns how many records are vouched for, and their root. A checkpoint, or a record's
    /// signature, covers all that came before it. Nothing is parsed until then.
    fn vouch(
        &mut self,
        tables: Tables<'_>,
        criteria: Criteria<'_>,
        progress: Progress<'_>,
    ) -> Result<TreeHead> {
        let marks: Vec<&Checkpoint> = self.checkpoint.iter().chain(criteria.anchor()).collect();
        let latest = marks.iter().copied().max_by_key(|mark| mark.position());
        // A restore that was cut off leaves an outside checkpoint of the generation before.
        let is_current =
            |mark: &&Checkpoint| latest.is_some_and(|l| l.generation == mark.generation);
        let mut unmet: Vec<&Checkpoint> = marks.iter().copied().filter(is_current).collect();
        // Records past the latest checkpoint were never acknowledged.
        let end = latest.map_or(default_if_damaged(tables.log_extent())?, |mark| mark.size);

        let authorities = criteria.authorities();
        let keys = Vec::from_iter(criteria.keys.verifiers());
        let mut tree = Frontier::default();
        let mut vouched = 0;
        let mut root = tree.root();
        while let (records, heads) = next_page(tables, criteria.user, &mut tree, end)?
            && !records.is_empty()
        {
            for (signer, head) in signers(&keys, &records).into_iter().zip(heads) {
                let signer = signer.and_then(|place| keys.get(place));
                self.unsigned.extend(signer.is_none().then_some(head.0 - 1));
                let met = unmet.extract_if(.., |mark| (mark.size, mark.root) == head).count();
                if met > 0 || signer.is_some_and(|key| authorities.contains(key)) {
                    (vouched, root) = head;
                }
            }
            progress(tree.size(), end);
        }
        self.unsigned.split_off(&vouched);

        self.doubt = match (unmet.first(), criteria.log_source) {
            (Some(mark), _) => Some(format!(
                "it was cut short, changed or rolled back: the latest checkpoint signs {} records, \
                 and {} verify",
                mark.size, vouched
            )),
            _ if latest.is_none() => {
                Some("its checkpoint is not signed by this home's keys".into())
            }
            (_, LogSource::Live(None)) if vouched != 1 => {
                Some("the checkpoint kept outside the database is missing".into())
            }
            _ => None,
        };
        Ok((vouched, root))
    }

    fn fold(&mut self, tables: Tables<'_>, size: u64) -> Result<()> {
        for index in 0..size {
            let row = tables.log_row(index)?.ok_or(Error::Replaced)?;
            let record = Record::from_leaf(&row.leaf).ok_or(Error::NewerRecord)?;
            if self.ledger.apply(&record, &row.leaf) != row.hashes {
                self.find(format!("record {index}"), "has hashes that do not follow from the log");
            }
            if self.unsigned.contains(&index) {
                self.find(format!("record {index}"), "has a damaged signature");
            }
        }
        self.ledger.settle_sets();
        Ok(())
    }

    fn compare_head(&mut self, tables: Tables<'_>, stored: &str) -> Result<()> {
        let size = self.ledger.tree.size();
        let is_signed = self.checkpoint.as_ref().is_some_and(|checkpoint| {
            checkpoint.size == size && checkpoint.head == sha256(stored.as_bytes())
        });
        if !is_signed
            || serde_json::from_str::<Head>(stored).ok().as_ref() != Some(&self.ledger.head)
        {
            self.find("the signed head", "is not the one that follows from the log");
        }
        if default_if_damaged(tables.sets())?.as_ref() != Some(&self.ledger.sets) {
            self.find("the list of forgotten blocks", "is not the one that follows from the log");
        }
        if default_if_damaged(tables.log_extent())? > size {
            self.find("the log", format!("has rows past its {size} records"));
        }
        Ok(())
    }

    fn find(&mut self, subject: impl ToString, problem: impl Into<String>) {
        self.findings.push(Finding::new(subject, problem));
    }
}

/// A tree's size and root.
type TreeHead = (u64, Hash);

/// Adds the next records to `tree`, up to `end` or a missing one. Gives each with the head after it.
fn next_page(
    tables: Tables<'_>,
    user: &str,
    tree: &mut Frontier,
    end: u64,
) -> Result<(Vec<SignedRecord>, Vec<TreeHead>)> {
    let mut records = Vec::new();
    let mut heads = Vec::new();
    let mut bytes = 0;
    let mut root = tree.root();
    while tree.size() < end
        && bytes < PAGE_BYTES
        && let Some(row) = default_if_damaged(tables.log_row(tree.size()))?
    {
        let signed = signed_bytes(user, root, &row.leaf);
        bytes += signed.len() + row.signature.len();
        records.push(SignedRecord { bytes: signed, signature: row.signature });
        tree.push(&row.leaf);
        root = tree.root();
        heads.push((tree.size(), root));
    }
    Ok((records, heads))
}
