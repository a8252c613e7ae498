//! The Merkle tree of an append-only log, as in RFC 6962.

use tlog_tiles::{EMPTY_HASH, Hash, HashReader, node_hash, record_hash, sub_tree_index};

/// The right edge of a tree: enough to append a leaf and to compute the root.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Frontier {
    size: u64,
    /// The roots of the complete subtrees, largest first.
    peaks: Vec<[u8; 32]>,
}

impl Frontier {
    /// Reads it from stored hashes. The caller must check `root` before it believes the result.
    pub fn read(size: u64, hashes: &impl HashReader) -> Option<Self> {
        let peaks = hashes.read_hashes(&sub_tree_index(0, size, Vec::new())).ok()?;
        Some(Self { size, peaks: peaks.into_iter().map(|peak| peak.0).collect() })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn root(&self) -> Hash {
        let peaks = self.peaks.iter().rev().copied().map(Hash);
        peaks.reduce(|right, left| node_hash(left, right)).unwrap_or(EMPTY_HASH)
    }

    /// Returns the leaf's hash, then that of each subtree that it completes.
    pub fn push(&mut self, leaf: &[u8]) -> Vec<u8> {
        let mut hash = record_hash(leaf);
        let mut completed = hash.0.to_vec();
        for _ in 0..self.size.trailing_ones() {
            hash = node_hash(Hash(self.peaks.pop().unwrap_or_default()), hash);
            completed.extend(hash.0);
        }
        self.peaks.push(hash.0);
        self.size += 1;
        completed
    }
}
