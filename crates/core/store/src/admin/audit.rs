//! The audit. It replays and compares, and writes nothing.

use super::replay::{Criteria, LogSource, Replay};
use super::walk::walk;
use super::{Finding, Losses, Progress, default_if_damaged, users};
use crate::anchor::Anchor;
use crate::keys::Keyring;
use crate::sql::{Access, Database, Index, Snapshot};
use crate::vectors::were_changed;
use crate::{Error, OWNER, Result, Site, Store};

/// The result of replaying the logs and comparing the tables with them.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
pub struct Audit {
    /// The records that verify.
    pub records: u64,
    /// The replayed root of the owner's log, or of the one user's, in base64.
    pub root: String,
    pub findings: Vec<Finding>,
    /// Counted in the readable table.
    pub readable_of_untrusted_origin: u64,
    /// Counted in the log: each is one value, accepted on a pane, that backs one block.
    pub accepting_decisions: u64,
    /// What rules and grants let through with no person asked, `found` and outcomes included.
    pub bits_released: u64,
    /// What a repair would take away now.
    #[serde(rename = "repair_would_lose")]
    pub losses: Losses,
}

impl Audit {
    pub fn passed(&self) -> bool {
        self.findings.is_empty() && self.readable_of_untrusted_origin == self.accepting_decisions
    }

    pub(super) fn add_file(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        let integrity_errors = match snapshot.integrity_errors() {
            Err(Error::Damaged(problem)) => vec![problem],
            integrity_errors => integrity_errors?,
        };
        let damage = |message| Finding::new("the database file", format!("is damaged: {message}"));
        self.findings.extend(integrity_errors.into_iter().map(damage));
        if let orphans @ 1.. = default_if_damaged(snapshot.orphans())? {
            self.findings
                .push(Finding::new("the database", format!("has {orphans} rows of no user")));
        }
        Ok(())
    }

    pub(super) fn add_user(
        &mut self,
        snapshot: &Snapshot<'_>,
        criteria: Criteria<'_>,
        progress: Progress<'_>,
    ) -> Result<()> {
        let replay = Replay::run(snapshot, criteria, &mut |done, all| progress(done, 2 * all))?;
        let size = replay.ledger.tree.size();
        let doubt = replay.doubt.as_deref().map(Finding::in_doubt);
        let mut findings: Vec<_> = doubt.into_iter().chain(replay.findings.clone()).collect();
        self.losses.add_log(&replay, criteria.anchor().map(|checkpoint| checkpoint.size));
        if let Some(tables) = replay.tables {
            let walked = walk(tables, &replay.ledger, &mut |derived| {
                progress(size + derived.record.index() + 1, 2 * size);
                self.losses.add_record(&derived, &replay, criteria.user);
                Ok(())
            })?;
            self.losses.add_unvouched(&replay, &walked)?;
            findings.extend(walked.findings);
            for index in [Index::Readable, Index::Untrusted] {
                if default_if_damaged(were_changed(tables, index, criteria.keys, criteria.user))? {
                    let subject = format!("the vectors of the {index} blocks");
                    findings.push(Finding::new(subject, "are not those that were signed"));
                }
            }
            self.readable_of_untrusted_origin += default_if_damaged(tables.count_not_typed())?;
            self.accepting_decisions += walked.allowed;
            self.bits_released += walked.bits_released;
        }
        self.findings.extend(findings.into_iter().map(|finding| finding.about(criteria.user)));
        self.records += size;
        if criteria.user == OWNER || self.root.is_empty() {
            self.root = replay.ledger.tree.root().to_string();
        }
        Ok(())
    }
}

/// Other processes may go on writing meanwhile.
pub fn verify(site: impl Into<Site>, progress: Progress<'_>) -> Result<Audit> {
    verify_some(&site.into(), None, progress)
}

/// One user's log and rows. It says nothing of the others, or of the file.
pub fn verify_user(site: &Site, user: &str, progress: Progress<'_>) -> Result<Audit> {
    verify_some(site, Some(user), progress)
}

fn verify_some(site: &Site, only: Option<&str>, progress: Progress<'_>) -> Result<Audit> {
    let setup = site.lock_setup()?;
    super::check_moved(site)?;
    if !site.keys_path().exists() {
        Store::open_locked(site, OWNER, super::WRITER)?;
    }
    let keys = Keyring::load(&site.keys_path())?;
    let database = Database::open(site)?;
    let names = match only {
        Some(user) => [user.to_owned()].into(),
        None => users(site, Some(&database.begin(Access::Read)?))?,
    };
    let anchors = names.iter().map(|user| Anchor::open(site, user)?.read());
    let anchors = anchors.collect::<Result<Vec<_>>>()?;
    let snapshot = database.begin(Access::Read)?;
    // The first read fixes what the snapshot sees.
    let named = default_if_damaged(snapshot.user_names())?;
    drop(setup);

    let mut audit = Audit::default();
    if only.is_none() {
        audit.add_file(&snapshot)?;
    }
    for (user, anchor) in names.iter().zip(&anchors) {
        let log_source = LogSource::Live(anchor.as_ref());
        audit.add_user(&snapshot, Criteria { keys: &keys, user, log_source }, progress)?;
    }
    let unknown_users = named.into_iter().filter(|name| only.is_none() && !names.contains(name));
    audit
        .findings
        .extend(unknown_users.map(|name| Finding::new(format!("user {name:?}"), "has no log")));
    Ok(audit)
}
