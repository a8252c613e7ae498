//! The audit. It replays and compares, and writes nothing.

use super::replay::{Outside, Replay, Standard};
use super::walk::walk;
use super::{Finding, Progress, despite_damage, users};
use crate::anchor::Anchor;
use crate::files::lock_setup;
use crate::keys::{self, Keyring};
use crate::sql::{Access, Database, Index, Snapshot};
use crate::vectors::were_changed;
use crate::{DATABASE, Error, OWNER, Result, Store};
use std::path::Path;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Audit {
    /// The records that verify.
    pub records: u64,
    /// The replayed root of the owner's log, in base64.
    pub root: String,
    pub findings: Vec<Finding>,
    /// Counted in the readable table.
    pub readable_of_untrusted_origin: u64,
    /// Counted in the log: each is one value, accepted on a pane, that backs one block.
    pub accepting_decisions: u64,
    /// What the rules let through with no person asked.
    pub bits_released: u64,
}

impl Audit {
    pub fn passed(&self) -> bool {
        self.findings.is_empty() && self.readable_of_untrusted_origin == self.accepting_decisions
    }

    pub(super) fn add_file(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        let complaints = match snapshot.complaints() {
            Err(Error::Damaged(problem)) => vec![problem],
            complaints => complaints?,
        };
        let damage =
            |complaint| Finding::new("the database file", format!("is damaged: {complaint}"));
        self.findings.extend(complaints.into_iter().map(damage));
        if let orphans @ 1.. = despite_damage(snapshot.orphans())? {
            self.findings
                .push(Finding::new("the database", format!("has {orphans} rows of no user")));
        }
        Ok(())
    }

    pub(super) fn add_user(
        &mut self,
        snapshot: &Snapshot<'_>,
        standard: Standard<'_>,
        progress: Progress<'_>,
    ) -> Result<()> {
        let replay = Replay::run(snapshot, standard, &mut |done, all| progress(done, 2 * all))?;
        let size = replay.ledger.tree.size();
        let doubt = replay.doubt.as_deref().map(Finding::in_doubt);
        let mut findings: Vec<_> = doubt.into_iter().chain(replay.findings).collect();
        if let Some(tables) = replay.tables {
            let walked = walk(tables, &replay.ledger, &mut |derived| {
                progress(size + derived.record.index() + 1, 2 * size);
                Ok(())
            })?;
            findings.extend(walked.findings);
            for index in [Index::Readable, Index::Untrusted] {
                if despite_damage(were_changed(tables, index, standard.keys, standard.user))? {
                    let subject = format!("the vectors of the {} blocks", index.tier());
                    findings.push(Finding::new(subject, "are not those that were signed"));
                }
            }
            self.readable_of_untrusted_origin += despite_damage(tables.count_not_typed())?;
            self.accepting_decisions += walked.allowed;
            self.bits_released += walked.bits_released;
        }
        self.findings.extend(findings.into_iter().map(|finding| finding.about(standard.user)));
        self.records += size;
        if standard.user == OWNER {
            self.root = replay.ledger.tree.root().to_string();
        }
        Ok(())
    }
}

/// Other processes may go on writing meanwhile.
pub fn verify(home: &Path, progress: Progress<'_>) -> Result<Audit> {
    let setup = lock_setup(home)?;
    if !home.join(keys::FILE).exists() {
        Store::open_locked(home, OWNER, super::WRITER)?;
    }
    let keys = Keyring::load(&home.join(keys::FILE))?;
    let database = Database::open(&home.join(DATABASE))?;
    let names = users(home, Some(&database.begin(Access::Read)?))?;
    let anchors = names.iter().map(|user| Anchor::open(home, user)?.read());
    let anchors = anchors.collect::<Result<Vec<_>>>()?;
    let snapshot = database.begin(Access::Read)?;
    snapshot.version()?;
    drop(setup);

    let mut audit = Audit::default();
    audit.add_file(&snapshot)?;
    for (user, anchor) in names.iter().zip(&anchors) {
        let outside = Outside::Anchor(anchor.as_ref());
        audit.add_user(&snapshot, Standard { keys: &keys, user, outside }, progress)?;
    }
    let strangers =
        despite_damage(snapshot.user_names())?.into_iter().filter(|n| !names.contains(n));
    audit
        .findings
        .extend(strangers.map(|name| Finding::new(format!("user {name:?}"), "has no log")));
    Ok(audit)
}
