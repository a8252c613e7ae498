//! Inclusion proofs. Their upper hashes are much the same, so those are read only once.

use crate::sql::Tables;
use permit_base::merkle::Frontier;
use std::cell::RefCell;
use std::collections::HashMap;
use tlog_tiles::{
    Error, Hash, HashReader, check_record, prove_record, record_hash, split_stored_hash_index,
};

/// The hashes below this level lie in rows next to the record's own.
const LOWEST_KEPT: u8 = 3;
const KEPT: usize = 1 << 14;

/// Stored hashes that have served in a valid proof. Each proof is still checked up to the root.
#[derive(Default)]
pub(crate) struct Prover(RefCell<HashMap<u64, Hash>>);

impl Prover {
    pub fn includes(&self, tables: Tables<'_>, tree: &Frontier, index: u64, leaf: &[u8]) -> bool {
        let mut kept = self.0.borrow_mut();
        let reader = Reader { tables, kept: &kept, read: RefCell::default() };
        let included = prove_record(tree.size(), index, &reader).and_then(|proof| {
            check_record(&proof, tree.size(), tree.root(), index, record_hash(leaf))
        });
        let read = reader.read.into_inner().into_iter();
        if kept.len() >= KEPT {
            kept.clear();
        }
        if included.is_ok() {
            kept.extend(read.filter(|(index, _)| split_stored_hash_index(*index).0 >= LOWEST_KEPT));
        }
        included.is_ok()
    }
}

struct Reader<'a> {
    tables: Tables<'a>,
    kept: &'a HashMap<u64, Hash>,
    read: RefCell<HashMap<u64, Hash>>,
}

impl HashReader for Reader<'_> {
    fn read_hashes(&self, indexes: &[u64]) -> Result<Vec<Hash>, Error> {
        let missing =
            Vec::from_iter(indexes.iter().copied().filter(|it| !self.kept.contains_key(it)));
        let mut read = self.read.borrow_mut();
        read.extend(missing.iter().copied().zip(self.tables.read_hashes(&missing)?));
        let hashes = indexes.iter().map(|index| self.kept.get(index).or(read.get(index)).copied());
        hashes.collect::<Option<_>>().ok_or(Error::IndexesNotInTree)
    }
}
