//! The first pass over a log: signatures, the tree, and the state that follows from it.

use super::{Finding, despite_damage};
use crate::Result;
use crate::keys::{Keyring, verifies};
use crate::log::{Checkpoint, Head, Ledger, Record, sha256, signed_bytes};
use crate::sql::{Snapshot, Tables};

/// What a log is judged by.
#[derive(Clone, Copy)]
pub(super) struct Standard<'a> {
    pub keys: &'a Keyring,
    pub user: &'a str,
    pub outside: Outside<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Outside<'a> {
    /// A live database must reach its outside checkpoint, and be under a key that still signs.
    Anchor(Option<&'a Checkpoint>),
    /// A backup is older than both.
    Backup,
}

pub(super) struct Replay<'a> {
    /// `None` if the database does not know the user.
    pub tables: Option<Tables<'a>>,
    /// As far as the log verifies.
    pub ledger: Ledger,
    /// Why the replayed log may not be the whole, latest one.
    pub doubt: Option<String>,
    /// Differences that the replayed log can put right.
    pub findings: Vec<Finding>,
    /// The database's own checkpoint, if it is signed.
    pub checkpoint: Option<Checkpoint>,
}

impl<'a> Replay<'a> {
    pub fn of_nothing() -> Self {
        let doubt = Some("the database is missing, emptied or beyond reading".into());
        Self { tables: None, ledger: Ledger::empty(), doubt, findings: vec![], checkpoint: None }
    }

    pub fn run(
        snapshot: &Snapshot<'a>,
        standard: Standard<'_>,
        progress: super::Progress<'_>,
    ) -> Result<Self> {
        let Some(row) = despite_damage(snapshot.user(standard.user))? else {
            return Ok(Self::of_nothing());
        };
        let tables = snapshot.tables(row.number);
        let checkpoint =
            Checkpoint::verify(&row.checkpoint, standard.user, standard.keys.verifiers());
        let mut replay =
            Self { tables: Some(tables), doubt: None, checkpoint, ..Self::of_nothing() };
        replay.fold(tables, standard, progress)?;

        let head = &replay.ledger.head;
        let signs_head = replay.checkpoint.as_ref().is_some_and(|checkpoint| {
            checkpoint.size == replay.ledger.tree.size()
                && checkpoint.head == sha256(row.head.as_bytes())
                && serde_json::from_str::<Head>(&row.head).is_ok_and(|stored| stored == *head)
        });
        if !signs_head {
            replay.find("the signed head", "is not the one that follows from the log");
        }
        if despite_damage(tables.sets())?.as_ref() != Some(&replay.ledger.sets) {
            replay.find("the list of forgotten blocks", "is not the one that follows from the log");
        }
        Ok(replay)
    }

    fn fold(
        &mut self,
        tables: Tables<'_>,
        standard: Standard<'_>,
        progress: super::Progress<'_>,
    ) -> Result<()> {
        let anchor = match standard.outside {
            Outside::Anchor(anchor) => anchor,
            Outside::Backup => None,
        };
        let mut unmet: Vec<Checkpoint> = self.checkpoint.iter().chain(anchor).cloned().collect();
        let extent = despite_damage(tables.log_extent())?;
        // Records past every checkpoint were never acknowledged.
        let end = unmet.iter().map(|checkpoint| checkpoint.size).max().unwrap_or(extent);
        let verifiers: Vec<_> = standard.keys.verifiers().collect();
        for index in 0..end {
            let Some(row) = despite_damage(tables.log_row(index))? else { break };
            let record = Record::from_leaf(&row.leaf).filter(|record| {
                let signer = record.signer(self.ledger.head.key);
                let signed = signed_bytes(standard.user, self.ledger.tree.root(), &row.leaf);
                let key = verifiers.iter().find(|key| *key.as_bytes() == signer.0);
                record.index() == index && key.is_some_and(|k| verifies(k, &signed, &row.signature))
            });
            let Some(record) = record else {
                self.doubt =
                    Some(format!("record {index} is not one that this home's keys signed"));
                break;
            };
            if self.ledger.apply(&record, &row.leaf) != row.hashes {
                self.find(format!("record {index}"), "has hashes that do not follow from the log");
            }
            let (generation, tree) = (self.ledger.head.generation, &self.ledger.tree);
            unmet.retain(|mark| {
                mark.position() != (generation, tree.size()) || mark.root != tree.root()
            });
            progress(index + 1, end);
        }
        self.ledger.settle_sets();

        let (head, size) = (&self.ledger.head, self.ledger.tree.size());
        let missed = unmet.iter().find(|mark| mark.generation >= head.generation);
        let doubt = match (missed, standard.outside) {
            (Some(mark), _) if mark.size > size => Some(format!(
                "it was cut short or rolled back, from {} records to {size}",
                mark.size
            )),
            (Some(_), _) => Some("it is not the log that the latest checkpoint signs".into()),
            (None, Outside::Anchor(None)) if size != 1 => {
                Some("the checkpoint kept outside the database is missing".into())
            }
            (None, Outside::Anchor(_)) if standard.keys.signer(head.key).is_err() => {
                Some("it ends under a key that no longer signs".into())
            }
            (None, _) if self.checkpoint.is_none() && anchor.is_none() => {
                Some("its checkpoint is not signed by this home's keys".into())
            }
            (None, _) => None,
        };
        self.doubt = self.doubt.take().or(doubt);
        if self.doubt.is_none() && extent > size {
            self.find(
                "the log",
                format!("has rows past its last record, {}", size.saturating_sub(1)),
            );
        }
        Ok(())
    }

    fn find(&mut self, subject: impl ToString, problem: impl Into<String>) {
        self.findings.push(Finding::new(subject, problem));
    }
}
