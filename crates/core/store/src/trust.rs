//! Deciding whether to believe the database's head, from what is kept outside the database.

use crate::anchor::Anchor;
use crate::keys::Keyring;
use crate::log::{Checkpoint, Head, Ledger};
use crate::sql::{Access, Database, Snapshot};
use crate::view::VerifiedState;
use crate::{Error, Result, Site, View, admin};
use permit_base::crypto::sha256;
use permit_base::merkle::Frontier;

/// What a store checks the database's head against, and what it has verified so far.
pub(crate) struct Trust {
    pub site: Site,
    pub user: String,
    pub keys: Keyring,
    pub anchor: Anchor,
    /// The latest checkpoint that this process has believed.
    pub seen: Option<Checkpoint>,
    /// What was verified when the database had this version.
    pub known: Option<(i64, VerifiedState)>,
}

/// An open transaction whose head is verified.
pub(crate) struct VerifiedSnapshot<'a> {
    pub snapshot: Snapshot<'a>,
    pub version: i64,
    pub view: View<'a>,
}

impl Trust {
    /// The caller gives `known` back once its transaction has ended well.
    pub fn enter<'a>(
        &mut self,
        database: &'a Database,
        access: Access,
    ) -> Result<VerifiedSnapshot<'a>> {
        match self.try_enter(database, access) {
            // A rotation may have retired the key of the head in a reader's snapshot.
            Err(Error::Tampered(_)) => {
                admin::check_not_erased(&self.site, &self.user)?;
                self.try_enter(database, access)
            }
            entered => entered,
        }
    }

    fn try_enter<'a>(
        &mut self,
        database: &'a Database,
        access: Access,
    ) -> Result<VerifiedSnapshot<'a>> {
        // Writers advance the anchor after they commit, so a later snapshot cannot be behind it.
        let anchored = self.anchor.read()?;
        let snapshot = database.begin_for(Some(&self.user), access)?;
        let policy = self.known.as_ref().and_then(|(_, known)| known.ledger.head.policy);
        let version = snapshot.version(&self.user, policy)?;
        let is_behind = |seen: &Checkpoint| {
            anchored.as_ref().is_none_or(|anchored| seen.position() < anchored.position())
        };
        let has_seen_the_anchor = self.seen.as_ref().is_some_and(|seen| !is_behind(seen));
        let view = match self.known.take() {
            Some((at, known)) if at == version && has_seen_the_anchor => {
                View::new(snapshot.tables(known.user), known)
            }
            earlier => {
                let loaded = self.load(&snapshot, anchored, earlier.map(|(_, known)| known));
                snapshot.check_connection().and(loaded)?
            }
        };
        Ok(VerifiedSnapshot { snapshot, version, view })
    }

    fn load<'a>(
        &mut self,
        snapshot: &Snapshot<'a>,
        anchored: Option<Checkpoint>,
        earlier: Option<VerifiedState>,
    ) -> Result<View<'a>> {
        self.keys.refresh()?;
        let Some(row) = snapshot.user(&self.user)? else {
            return Error::tampered("the database was emptied or removed, though it had a log");
        };
        let tables = snapshot.tables(row.number);
        let signers = self.keys.signers().map(ed25519_dalek::SigningKey::verifying_key);
        let Some(checkpoint) = Checkpoint::verify(&row.checkpoint, &self.user, signers) else {
            return Error::tampered("its checkpoint is not signed by this home's key");
        };
        // Only a crash during the very first commit leaves no anchor.
        let is_first_commit = checkpoint.generation == 0 && checkpoint.size == 1;
        if anchored.is_none() && !is_first_commit {
            return Error::tampered("the checkpoint kept outside the database is missing");
        }
        let mut before = anchored.iter().chain(&self.seen);
        if let Some(conflict) = before.find_map(|earlier| checkpoint.conflict(earlier, &tables)) {
            return Error::tampered(conflict);
        }
        if sha256(row.head.as_bytes()) != checkpoint.head {
            return Error::tampered("its counters, panes or policy are not the signed ones");
        }
        let head: Head = serde_json::from_str(&row.head).map_err(|_| Error::NewerRecord)?;
        let tree = Frontier::read(checkpoint.size, &tables);
        let Some(tree) = tree.filter(|tree| tree.root() == checkpoint.root) else {
            return Error::tampered("the log was cut short or its hashes were changed");
        };

        // A change with no new head is nothing of ours, so everything is checked again.
        let earlier = earlier.filter(|known| {
            known.ledger.head.generation == head.generation
                && known.ledger.tree.size() < tree.size()
        });
        let (sets, policy, records, prover) = match earlier {
            Some(VerifiedState { ledger, policy, records, prover, .. }) => (
                (ledger.head.sets == head.sets).then_some(ledger.sets),
                (ledger.head.policy == head.policy).then_some(policy),
                records,
                prover,
            ),
            None => Default::default(),
        };
        let sets = match sets {
            Some(sets) => Some(sets),
            None => tables.sets()?.filter(|sets| sets.digest() == head.sets),
        };
        let Some(sets) = sets else {
            return Error::tampered("its list of forgotten blocks is not the signed one");
        };
        let known = VerifiedState::new(row.number, Ledger::new(tree, head, sets));
        let mut view =
            View::new(tables, VerifiedState { note: row.checkpoint, records, prover, ..known });
        view.known.policy = policy.map_or_else(|| view.stored_policy(), Ok)?;
        self.seen = Some(checkpoint);
        Ok(view)
    }
}
