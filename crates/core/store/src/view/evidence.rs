//! Proofs for verifiers that we did not write.

use super::View;
use crate::log::verifier_key;
use crate::{Error, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::VerifyingKey;
use serde::Serialize;
use tlog_tiles::{Hash, check_tree, prove_record, prove_tree, tree_hash};

/// A checkpoint with the proofs that were asked for. Hashes and leaves are in base64.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Evidence {
    pub verifier_key: String,
    pub checkpoint: String,
    pub size: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inclusion: Option<Inclusion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consistency: Option<Consistency>,
}

/// A proof that a record is in the checkpoint's tree.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Inclusion {
    pub index: u64,
    pub leaf: String,
    pub proof: Vec<String>,
}

/// A proof that the checkpoint's tree extends the one of this size and root.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Consistency {
    pub size: u64,
    pub root: String,
    pub proof: Vec<String>,
}

impl View<'_> {
    /// The key that signs the checkpoints now, as tools for signed notes take it.
    pub fn verifier_key(&self) -> String {
        let key = VerifyingKey::from_bytes(&self.known.ledger.head.key.0);
        key.as_ref().map(verifier_key).unwrap_or_default()
    }

    pub fn evidence(&self, record: Option<u64>, since: Option<u64>) -> Result<Evidence> {
        Ok(Evidence {
            verifier_key: self.verifier_key(),
            checkpoint: self.known.note.clone(),
            size: self.size(),
            inclusion: record.map(|index| self.inclusion(index)).transpose()?,
            consistency: since.map(|size| self.consistency(size)).transpose()?,
        })
    }

    fn inclusion(&self, index: u64) -> Result<Inclusion> {
        if index >= self.size() {
            return Err(Error::BeyondLog { wanted: format!("record {index}"), size: self.size() });
        }
        let proof = prove_record(self.size(), index, &self.tables);
        let (Some(_), Some(row), Ok(proof)) =
            (self.record(index)?, self.tables.log_row(index)?, proof)
        else {
            return Error::tampered(format!("record {index} is not the one that was signed"));
        };
        Ok(Inclusion { index, leaf: BASE64_STANDARD.encode(row.leaf), proof: encoded(&proof) })
    }

    fn consistency(&self, size: u64) -> Result<Consistency> {
        if !(1..=self.size()).contains(&size) {
            return Err(Error::BeyondLog { wanted: format!("size {size}"), size: self.size() });
        }
        let prove = || {
            let root = tree_hash(size, &self.tables)?;
            let proof = prove_tree(self.size(), size, &self.tables)?;
            check_tree(&proof, self.size(), self.known.ledger.tree.root(), size, root)?;
            Ok(Consistency { size, root: root.to_string(), proof: encoded(&proof) })
        };
        prove().or_else(|_: tlog_tiles::Error| Error::tampered("the log's hashes were changed"))
    }
}

fn encoded(proof: &[Hash]) -> Vec<String> {
    proof.iter().map(Hash::to_string).collect()
}
